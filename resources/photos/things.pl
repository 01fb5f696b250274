% Everyday things and their attributes. Add your own: is_a(poodle, dog).

% People
is_a(man, person).
is_a(woman, person).
is_a(child, person).
is_a(pedestrian, person).
is_a(player, person).
is_a(skier, person).
is_a(surfer, person).
is_a(skateboarder, person).
is_a(cyclist, person).
is_a(boy, child).
is_a(girl, child).
is_a(baby, child).
is_a(guy, man).
is_a(lady, woman).

% Animals
is_a(dog, animal).
is_a(cat, animal).
is_a(horse, animal).
is_a(cow, animal).
is_a(sheep, animal).
is_a(goat, animal).
is_a(pig, animal).
is_a(donkey, animal).
is_a(elephant, animal).
is_a(bear, animal).
is_a(zebra, animal).
is_a(giraffe, animal).
is_a(deer, animal).
is_a(camel, animal).
is_a(lion, animal).
is_a(tiger, animal).
is_a(monkey, animal).
is_a(rabbit, animal).
is_a(squirrel, animal).
is_a(bird, animal).
is_a(fish, animal).
is_a(turtle, animal).
is_a(butterfly, animal).
is_a(puppy, dog).
is_a('polar bear', bear).
is_a(duck, bird).
is_a(goose, bird).
is_a(pigeon, bird).
is_a(seagull, bird).
is_a(parrot, bird).
is_a(owl, bird).

% Vehicles
is_a(car, vehicle).
is_a(truck, vehicle).
is_a(van, vehicle).
is_a(bus, vehicle).
is_a(train, vehicle).
is_a(tram, vehicle).
is_a(bicycle, vehicle).
is_a(motorcycle, vehicle).
is_a(scooter, vehicle).
is_a(tractor, vehicle).
is_a(airplane, vehicle).
is_a(helicopter, vehicle).
is_a(boat, vehicle).
is_a(taxi, car).
is_a(suv, car).
is_a('pickup truck', truck).
is_a('fire truck', truck).
is_a(ship, boat).
is_a(sailboat, boat).
is_a(canoe, boat).

% Food and drink
is_a(fruit, food).
is_a(vegetable, food).
is_a(dessert, food).
is_a(sandwich, food).
is_a('hot dog', food).
is_a(pizza, food).
is_a(bread, food).
is_a(meat, food).
is_a(cheese, food).
is_a(egg, food).
is_a(rice, food).
is_a(pasta, food).
is_a(salad, food).
is_a(soup, food).
is_a('french fries', food).
is_a(sauce, food).
is_a(apple, fruit).
is_a(banana, fruit).
is_a(orange, fruit).
is_a(lemon, fruit).
is_a(pear, fruit).
is_a(grape, fruit).
is_a(strawberry, fruit).
is_a(pineapple, fruit).
is_a(watermelon, fruit).
is_a(raspberry, fruit).
is_a(broccoli, vegetable).
is_a(carrot, vegetable).
is_a(tomato, vegetable).
is_a(potato, vegetable).
is_a(onion, vegetable).
is_a(lettuce, vegetable).
is_a(cucumber, vegetable).
is_a('bell pepper', vegetable).
is_a(mushroom, vegetable).
is_a(cake, dessert).
is_a(donut, dessert).
is_a(cookie, dessert).
is_a(pie, dessert).
is_a('ice cream', dessert).
is_a(cupcake, cake).
is_a(hamburger, sandwich).
is_a(sausage, meat).
is_a(bacon, meat).
is_a(steak, meat).
is_a(ham, meat).
is_a(bun, bread).
is_a(coffee, drink).
is_a(juice, drink).
is_a(milk, drink).
is_a(beer, drink).
is_a(wine, drink).

% The home. As in COCO, toilets and potted plants are furniture and a sink is an appliance.
is_a(chair, furniture).
is_a(couch, furniture).
is_a(bed, furniture).
is_a(table, furniture).
is_a(dresser, furniture).
is_a(wardrobe, furniture).
is_a(bookcase, furniture).
is_a(toilet, furniture).
is_a('potted plant', furniture).
is_a(armchair, chair).
is_a('office chair', chair).
is_a(stool, chair).
is_a(sofa, couch).
is_a('dining table', table).
is_a('coffee table', table).
is_a(desk, table).
is_a(nightstand, table).
is_a(oven, appliance).
is_a(microwave, appliance).
is_a(toaster, appliance).
is_a(refrigerator, appliance).
is_a(sink, appliance).
is_a(dishwasher, appliance).
is_a('washing machine', appliance).
is_a(blender, appliance).
is_a('coffee maker', appliance).
is_a(stove, oven).
is_a(tv, electronic).
is_a(computer, electronic).
is_a(keyboard, electronic).
is_a(mouse, electronic).
is_a(remote, electronic).
is_a(phone, electronic).
is_a(tablet, electronic).
is_a(camera, electronic).
is_a(printer, electronic).
is_a(loudspeaker, electronic).
is_a(headphones, electronic).
is_a(television, tv).
is_a('computer monitor', tv).
is_a(laptop, computer).
is_a('desktop computer', computer).
is_a('computer mouse', mouse).
is_a('remote control', remote).
is_a('game controller', remote).
is_a('cell phone', phone).
is_a(telephone, phone).
is_a(smartphone, 'cell phone').
is_a(cabinet, fixture).
is_a(drawer, fixture).
is_a(shelf, fixture).
is_a(countertop, fixture).
is_a(faucet, fixture).
is_a(bathtub, fixture).
is_a(shower, fixture).
is_a(mirror, fixture).
is_a(fireplace, fixture).
is_a(radiator, fixture).
is_a('light switch', fixture).
is_a('power outlet', fixture).
is_a('ceiling fan', fixture).
is_a('ceiling light', fixture).
is_a(counter, countertop).
is_a(lamp, furnishing).
is_a(pillow, furnishing).
is_a(blanket, furnishing).
is_a(curtain, furnishing).
is_a(rug, furnishing).
is_a(towel, furnishing).
is_a(tablecloth, furnishing).
is_a(picture, furnishing).
is_a(poster, furnishing).
is_a(clock, furnishing).
is_a(vase, furnishing).
is_a(candle, furnishing).
is_a(statue, furnishing).
is_a(carpet, rug).
is_a(painting, picture).
is_a(blinds, furnishing).
is_a(plate, kitchenware).
is_a(bowl, kitchenware).
is_a(cup, kitchenware).
is_a('wine glass', kitchenware).
is_a('drinking glass', kitchenware).
is_a(cutlery, kitchenware).
is_a(pan, kitchenware).
is_a('cooking pot', kitchenware).
is_a(kettle, kitchenware).
is_a(pitcher, kitchenware).
is_a(tray, kitchenware).
is_a('cutting board', kitchenware).
is_a(spatula, kitchenware).
is_a(napkin, kitchenware).
is_a(mug, cup).
is_a(fork, cutlery).
is_a(knife, cutlery).
is_a(spoon, cutlery).
is_a(chopsticks, cutlery).
is_a(bottle, container).
is_a(jar, container).
is_a('tin can', container).
is_a(box, container).
is_a(basket, container).
is_a(bucket, container).
is_a('trash can', container).
is_a(flowerpot, container).
is_a(toothbrush, toiletry).
is_a(toothpaste, toiletry).
is_a(soap, toiletry).
is_a('hair drier', toiletry).
is_a(hairbrush, toiletry).
is_a('toilet paper', toiletry).
is_a(book, stationery).
is_a(newspaper, stationery).
is_a(magazine, stationery).
is_a('sheet of paper', stationery).
is_a(pen, stationery).
is_a(pencil, stationery).
is_a(scissors, tool).
is_a(hammer, tool).
is_a(screwdriver, tool).
is_a(broom, tool).
is_a(shovel, tool).
is_a(ladder, tool).
is_a(rope, tool).
is_a(cable, tool).
is_a(cord, cable).
is_a(wire, cable).
is_a('teddy bear', toy).
is_a(doll, toy).
is_a(balloon, toy).
is_a(kite, toy).
is_a(guitar, 'musical instrument').
is_a(piano, 'musical instrument').
is_a(drum, 'musical instrument').
is_a(violin, 'musical instrument').

% What people wear and carry
is_a(shirt, clothing).
is_a(sweater, clothing).
is_a(jacket, clothing).
is_a(coat, clothing).
is_a(vest, clothing).
is_a(suit, clothing).
is_a(dress, clothing).
is_a(skirt, clothing).
is_a(pants, clothing).
is_a(shorts, clothing).
is_a(swimsuit, clothing).
is_a(wetsuit, clothing).
is_a(apron, clothing).
is_a(tie, clothing).
is_a(scarf, clothing).
is_a(glove, clothing).
is_a(sock, clothing).
is_a(belt, clothing).
is_a(shoe, clothing).
is_a(hat, clothing).
is_a(helmet, clothing).
is_a(jeans, pants).
is_a(boot, shoe).
is_a(sandal, shoe).
is_a(sneaker, shoe).
is_a(cap, hat).
is_a('t-shirt', shirt).
is_a(bag, accessory).
is_a(umbrella, accessory).
is_a(glasses, accessory).
is_a(watch, accessory).
is_a(necklace, accessory).
is_a(bracelet, accessory).
is_a(backpack, bag).
is_a(handbag, bag).
is_a(suitcase, bag).
is_a('plastic bag', bag).
is_a(purse, handbag).
is_a(sunglasses, glasses).
is_a('sports ball', 'sports equipment').
is_a('baseball bat', 'sports equipment').
is_a('baseball glove', 'sports equipment').
is_a('tennis racket', 'sports equipment').
is_a(frisbee, 'sports equipment').
is_a(skateboard, 'sports equipment').
is_a(surfboard, 'sports equipment').
is_a(snowboard, 'sports equipment').
is_a(skis, 'sports equipment').
is_a('ski pole', 'sports equipment').
is_a(net, 'sports equipment').
is_a('soccer ball', 'sports ball').
is_a('tennis ball', 'sports ball').
is_a(baseball, 'sports ball').
is_a(basketball, 'sports ball').

% Outdoors
is_a('traffic light', 'street fixture').
is_a('street light', 'street fixture').
is_a(sign, 'street fixture').
is_a('fire hydrant', 'street fixture').
is_a('parking meter', 'street fixture').
is_a(bench, 'street fixture').
is_a(pole, 'street fixture').
is_a('traffic cone', 'street fixture').
is_a(mailbox, 'street fixture').
is_a(flag, 'street fixture').
is_a('stop sign', sign).
is_a('street sign', sign).
is_a(billboard, sign).
is_a(post, pole).
is_a(building, structure).
is_a(bridge, structure).
is_a(fence, structure).
is_a(tent, structure).
is_a(dock, structure).
is_a(house, building).
is_a(tower, building).
is_a(church, building).
is_a(tree, plant).
is_a(bush, plant).
is_a(flower, plant).
is_a(grass, plant).
is_a(leaf, plant).
is_a(branch, plant).
is_a('palm tree', tree).
is_a(sky, scenery).
is_a(cloud, scenery).
is_a(mountain, scenery).
is_a(hill, scenery).
is_a(rock, scenery).
is_a(water, scenery).
is_a(wave, scenery).
is_a(sand, scenery).
is_a(snow, scenery).
is_a(field, scenery).
is_a(ground, scenery).
is_a(road, scenery).
is_a(sidewalk, scenery).
is_a('railway track', scenery).
is_a(dirt, ground).
is_a(gravel, ground).
is_a(pavement, ground).
is_a('parking lot', ground).
is_a(street, road).
is_a(beach, scenery).
is_a(shore, scenery).
is_a(ocean, water).
is_a(river, water).
is_a(lake, water).

% Parts of things
is_a(head, 'body part').
is_a(face, 'body part').
is_a(hair, 'body part').
is_a(eye, 'body part').
is_a(ear, 'body part').
is_a(nose, 'body part').
is_a(mouth, 'body part').
is_a(neck, 'body part').
is_a(arm, 'body part').
is_a(hand, 'body part').
is_a(finger, 'body part').
is_a(leg, 'body part').
is_a(foot, 'body part').
is_a(tail, 'body part').
is_a(paw, 'body part').
is_a(wing, 'body part').
is_a(horn, 'body part').
is_a(fur, 'body part').
is_a(mane, 'body part').
is_a(wrist, 'body part').
is_a(thumb, finger).
is_a(wall, 'building part').
is_a(floor, 'building part').
is_a(ceiling, 'building part').
is_a(roof, 'building part').
is_a(door, 'building part').
is_a(window, 'building part').
is_a(stairs, 'building part').
is_a(balcony, 'building part').
is_a(railing, 'building part').
is_a(chimney, 'building part').
is_a(tile, 'building part').
is_a(wheel, 'vehicle part').
is_a(tire, 'vehicle part').
is_a(windshield, 'vehicle part').
is_a(headlight, 'vehicle part').
is_a('license plate', 'vehicle part').
is_a(handlebar, 'vehicle part').
is_a(letter, marking).
is_a(number, marking).
is_a(logo, marking).
is_a(label, marking).
is_a(graffiti, marking).
is_a(word, marking).
is_a(symbol, marking).

% Several of a thing, as annotators often put them in one box
is_a(people, person).
is_a(trees, tree).
is_a(bushes, bush).
is_a(plants, plant).
is_a(flowers, flower).
is_a(leaves, leaf).
is_a(branches, branch).
is_a(clouds, cloud).
is_a(rocks, rock).
is_a(buildings, building).
is_a(windows, window).
is_a(tiles, tile).
is_a(letters, letter).
is_a(wheels, wheel).
is_a(shoes, shoe).
is_a(socks, sock).
is_a(gloves, glove).
is_a(legs, leg).
is_a(feet, foot).
is_a(hands, hand).
is_a(eyes, eye).
is_a(vegetables, vegetable).

% Attributes
is_a(color, attribute).
is_a(material, attribute).
is_a(size, attribute).
is_a(shape, attribute).
is_a(pattern, attribute).
is_a(pose, attribute).
is_a(age, attribute).
is_a(state, attribute).
is_a(white, color).
is_a(black, color).
is_a(gray, color).
is_a(red, color).
is_a(orange, color).
is_a(yellow, color).
is_a(green, color).
is_a(blue, color).
is_a(purple, color).
is_a(pink, color).
is_a(brown, color).
is_a(tan, color).
is_a(silver, color).
is_a(gold, color).
is_a(beige, color).
is_a(blond, color).
is_a(wood, material).
is_a(metal, material).
is_a(glass, material).
is_a(plastic, material).
is_a(brick, material).
is_a(concrete, material).
is_a(stone, material).
is_a(paper, material).
is_a(leather, material).
is_a(cloth, material).
is_a(ceramic, material).
is_a(small, size).
is_a(large, size).
is_a(tall, size).
is_a(short, size).
is_a(long, size).
is_a(round, shape).
is_a(square, shape).
is_a(rectangular, shape).
is_a(triangular, shape).
is_a(striped, pattern).
is_a(plaid, pattern).
is_a(spotted, pattern).
is_a(floral, pattern).
is_a(standing, pose).
is_a(sitting, pose).
is_a(lying, pose).
is_a(walking, pose).
is_a(running, pose).
is_a(jumping, pose).
is_a(flying, pose).
is_a(young, age).
is_a(old, age).
is_a(open, state).
is_a(closed, state).
is_a(empty, state).
is_a(full, state).
is_a(wet, state).
is_a(dirty, state).
is_a(broken, state).
is_a(sliced, state).
is_a(parked, state).

% The relations that rel_net has learnt
relation('to the left of').
relation('to the right of').
relation(on).
relation(wearing).
relation(in).
relation(of).
relation(near).
relation('on top of').
relation(behind).
relation('in front of').
relation(with).
relation(holding).
relation(below).
relation('next to').
relation(above).
relation(by).
relation(beside).
relation('sitting on').
relation(under).
