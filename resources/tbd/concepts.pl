% Each value of an attribute has an attend module of the same name.
is_a(color, attribute).
is_a(gray, color).
is_a(red, color).
is_a(blue, color).
is_a(green, color).
is_a(brown, color).
is_a(purple, color).
is_a(cyan, color).
is_a(yellow, color).

is_a(shape, attribute).
is_a(cube, shape).
is_a(sphere, shape).
is_a(cylinder, shape).

is_a(size, attribute).
is_a(small, size).
is_a(large, size).

is_a(material, attribute).
is_a(rubber, material).
is_a(metal, material).

% Groups are knowledge alone: add your own.
is_a(warm_color, group).
is_a(red, warm_color).
is_a(brown, warm_color).
is_a(yellow, warm_color).

is_a(cool_color, group).
is_a(green, cool_color).
is_a(cyan, cool_color).
is_a(blue, cool_color).
is_a(purple, cool_color).

is_a(round_shape, group).
is_a(sphere, round_shape).
is_a(cylinder, round_shape).

is_a(flat_topped_shape, group).
is_a(cube, flat_topped_shape).
is_a(cylinder, flat_topped_shape).

% The first of each pair has a module.
opposite(right, left).
opposite(front, behind).
