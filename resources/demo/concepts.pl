% A hierarchy of concepts. The modules know only its leaves; the rest is knowledge.
is_a(red, warm_color).
is_a(brown, warm_color).
is_a(yellow, warm_color).
is_a(green, cool_color).
is_a(cyan, cool_color).
is_a(blue, cool_color).
is_a(purple, cool_color).
is_a(warm_color, hue).
is_a(cool_color, hue).

is_a(sphere, round_shape).
is_a(cylinder, round_shape).
is_a(cylinder, flat_topped_shape).
is_a(cube, flat_topped_shape).

% kind_of/2 follows is_a/2 any number of steps: red is a kind of hue, and gray is not.
kind_of(A, B) :- is_a(A, B).
kind_of(A, C) :- is_a(A, B), kind_of(B, C).

% What the hierarchy says about an object.
warm(X) :- kind_of(C, warm_color), color(X, C).
cool(X) :- kind_of(C, cool_color), color(X, C).
colorful(X) :- kind_of(C, hue), color(X, C).
can_roll(X) :- kind_of(S, round_shape), shape(X, S).
flat_topped(X) :- kind_of(S, flat_topped_shape), shape(X, S).

% Comparing two objects.
same_color(X, Y) :- color(X, C), color(Y, C), X \= Y.
same_shape(X, Y) :- shape(X, S), shape(Y, S), X \= Y.
can_stack_on(X, Y) :- size(X, small), flat_topped(X), size(Y, large), flat_topped(Y).

% Places, as the camera sees them. in_between(X, A, B) reads "X is between A and B".
in_between(X, A, B) :- left(A, X), left(X, B).
in_between(X, A, B) :- left(B, X), left(X, A).
leftmost(X) :- object(X), \+ something_left_of(X).
rightmost(X) :- object(X), \+ something_right_of(X).
nearest(X) :- object(X), \+ something_in_front_of(X).

something_left_of(X) :- left(_, X).
something_right_of(X) :- right(_, X).
something_in_front_of(X) :- front(_, X).
