% What the modules see. region/1 lists the boxes of the current image.
nn(object_net, [X]) :: object(X) :- region(X).

% Any word names a class. Only the words that a query demands are computed.
nn(name_net, [X, word(W)]) :: name(X, W) :- noun(W), object(X).
nn(attr_net, [X, word(W)]) :: attr(X, W) :- adjective(W), object(X).

% rel(X, holding, Y) reads "X is holding Y". It knows the relations of relation/1.
nn(rel_net, [X, Y, word(R)]) :: rel(X, R, Y) :- verb(R), object(X), object(Y), X \= Y.
nn(similar_net, [X, Y]) :: similar(X, Y) :- object(X), object(Y), X \= Y.

% Geometry, from the boxes alone. left(X, Y) reads "X is left of Y".
nn(left_of, [box(X), box(Y)]) :: left(X, Y) :- object(X), object(Y), X \= Y.
nn(above_of, [box(X), box(Y)]) :: above(X, Y) :- object(X), object(Y), X \= Y.
nn(inside_of, [box(X), box(Y)]) :: inside(X, Y) :- object(X), object(Y), X \= Y.
nn(near_to, [box(X), box(Y)]) :: near(X, Y) :- object(X), object(Y), X \= Y.
right(X, Y) :- left(Y, X).
below(X, Y) :- above(Y, X).

% The half of the image that a box's centre is in.
nn(across, [box(X)], S, [left, right]) :: hposition(X, S) :- object(X).
nn(down, [box(X)], S, [top, bottom]) :: vposition(X, S) :- object(X).

% A dog is an animal, so asking for an animal asks for each of its kinds.
name(X, W) :- nonvar(W), narrower(W, Kind), name(X, Kind).
name(X, W) :- var(W), noun(W), narrower(W, Kind), name(X, Kind).
attr(X, W) :- nonvar(W), narrower(W, Kind), attr(X, Kind).
attr(X, W) :- var(W), adjective(W), narrower(W, Kind), attr(X, Kind).

% traffic_light and 'Traffic Light' mean 'traffic light'.
name(X, W) :- respelt(W, Plain), name(X, Plain).
attr(X, W) :- respelt(W, Plain), attr(X, Plain).
rel(X, R, Y) :- respelt(R, Plain), rel(X, Plain, Y).

% The most specific names of an object: dog, but not animal.
called(X, W) :- name(X, W), \+ (narrower(W, Kind), name(X, Kind)).

% kind_of/2 follows is_a/2 any number of steps: a dog is a kind of animal.
% It walks from whichever end is known.
kind_of(Kind, W) :- var(Kind), narrower(W, Kind).
kind_of(Kind, W) :- var(Kind), narrower(W, Between), kind_of(Kind, Between).
kind_of(Kind, W) :- nonvar(Kind), broader(Kind, W).
kind_of(Kind, W) :- nonvar(Kind), broader(Kind, Between), kind_of(Between, W).

narrower(W, Kind) :- is_a(Kind, W), Kind \= W.
narrower(W, Kind) :- other_spelling(W, Other), is_a(Kind, Other).
broader(Kind, W) :- is_a(Kind, W), Kind \= W.
broader(Kind, W) :- other_spelling(Kind, Other), is_a(Other, W).

respelt(W, Plain) :- nonvar(W), plain_word(W, Plain), Plain \= W.
respelt(W, Usual) :- nonvar(W), same_word(W, Usual).

% In labels and queries, the first word means the second. These are Pascal VOC's.
same_word(aeroplane, airplane).
same_word(diningtable, 'dining table').
same_word(motorbike, motorcycle).
same_word(pottedplant, 'potted plant').
same_word(tvmonitor, tv).

% A word that is given can be any word. One that is asked for comes from the knowledge.
noun(W) :- nonvar(W), plain_word(W, W), \+ same_word(W, _).
noun(W) :- var(W), is_a(C, Parent), is_thing(Parent), plain_word(C, W).
noun(W) :- var(W), is_a(_, C), is_thing(C), plain_word(C, W).
adjective(W) :- nonvar(W), plain_word(W, W), W \= attribute, \+ is_a(W, attribute).
adjective(W) :- var(W), kind_of(Kind, attribute), \+ is_a(Kind, attribute), plain_word(Kind, W).
verb(R) :- nonvar(R), plain_word(R, R).
verb(R) :- var(R), relation(R).

is_thing(C) :- C \= attribute, \+ kind_of(C, attribute).
