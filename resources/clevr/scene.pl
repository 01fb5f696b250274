% What the modules see. region/1 lists the boxes of the current image.
nn(object_net, [X]) :: object(X) :- region(X).

nn(color_net, [X], V, [gray, red, blue, green, brown, purple, cyan, yellow]) ::
    color(X, V) :- object(X).
nn(shape_net, [X], V, [cube, sphere, cylinder]) :: shape(X, V) :- object(X).
nn(size_net, [X], V, [small, large]) :: size(X, V) :- object(X).
nn(material_net, [X], V, [rubber, metal]) :: material(X, V) :- object(X).

% left(X, Y) reads "X is left of Y". A close pair can be neither left nor right.
nn(left_net, [X, Y]) :: left(X, Y) :- object(X), object(Y), X \= Y.
nn(front_net, [X, Y]) :: front(X, Y) :- object(X), object(Y), X \= Y.
right(X, Y) :- left(Y, X).
behind(X, Y) :- front(Y, X).
