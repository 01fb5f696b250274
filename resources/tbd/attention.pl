% Modules that pass attention maps to one another. Here A, B and C stand for maps.
% The image is one region, and its features are a map too.
image(I) :- findall(R, region(R), [I | _]).

% scene(A): A shows everything.
nn(scene, [I], A) :: scene(A) :- image(I).

% attend(A, Concept, B): B shows what in A fits the concept, whose own module decides.
nn(Concept, [I, A], B) :: attend(A, Concept, B) :-
    is_a(Concept, Kind), is_a(Kind, attribute), image(I).
% A group has no module, and stands for any of its members.
attend(A, Group, B) :-
    is_a(Group, group), findall(Concept, is_a(Concept, Group), Members), attend_any(A, Members, B).

attend_any(A, [Concept], B) :- attend(A, Concept, B).
attend_any(A, [Concept, Next | Rest], B) :-
    attend(A, Concept, One), attend_any(A, [Next | Rest], Others), or(One, Others, B).

% relate(A, Side, B): B shows what lies on that side of something in A.
nn(relate, [I, A, Pairs], B) :: relate(A, Side, B) :- relation(Side, Pairs), image(I).

% Pairs scores every two places X and Y. Only right and front have a module.
nn(Side, [I], Pairs) :: relation(Side, Pairs) :- opposite(Side, _), image(I).
% This is left(X, Y) :- right(Y, X), for all pairs at once.
nn(converse, [Swapped], Pairs) :: relation(Side, Pairs) :-
    opposite(Other, Side), relation(Other, Swapped).

% same(A, Attribute, B): B shows the other things that share it with the one in A.
nn(same_color, [I, A], B) :: same(A, color, B) :- image(I).
nn(same_shape, [I, A], B) :: same(A, shape, B) :- image(I).
nn(same_size, [I, A], B) :: same(A, size, B) :- image(I).
nn(same_material, [I, A], B) :: same(A, material, B) :- image(I).

nn(and, [A, B], C) :: and(A, B, C).
nn(or, [A, B], C) :: or(A, B, C).
nn(without, [A, B], C) :: without(A, B, C).

% extreme(A, Side, B): B shows the thing in A that is furthest to that side.
extreme(A, Side, B) :-
    (opposite(Side, Other) ; opposite(Other, Side)), relate(A, Other, Rest), without(A, Rest, B).

% in_between(A, B, C): from left to right, C shows what lies between those in A and B.
in_between(A, B, C) :-
    or(A, B, Ends), relate(Ends, right, After), relate(Ends, left, Before), and(After, Before, C).

% These turn maps into answers.
nn(exist, [I, A]) :: exist(A) :- ground(A), image(I).
nn(count, [I, A], N, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]) :: count(A, N) :- ground(A), image(I).

% query(A, Attribute, Value): the thing in A has that value.
nn(query_color, [I, A], V, [gray, red, blue, green, brown, purple, cyan, yellow]) ::
    query(A, color, V) :- ground(A), image(I).
nn(query_shape, [I, A], V, [cube, sphere, cylinder]) :: query(A, shape, V) :- ground(A), image(I).
nn(query_size, [I, A], V, [small, large]) :: query(A, size, V) :- ground(A), image(I).
nn(query_material, [I, A], V, [rubber, metal]) :: query(A, material, V) :- ground(A), image(I).

% compare(A, Attribute, B): the things in A and B share it.
nn(compare_color, [I, A, B]) :: compare(A, color, B) :- ground(A-B), image(I).
nn(compare_shape, [I, A, B]) :: compare(A, shape, B) :- ground(A-B), image(I).
nn(compare_size, [I, A, B]) :: compare(A, size, B) :- ground(A-B), image(I).
nn(compare_material, [I, A, B]) :: compare(A, material, B) :- ground(A-B), image(I).
