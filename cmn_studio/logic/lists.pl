% The list predicates that are relations or take a goal. A program may define any of them itself,
% so each calls only itself, built-ins, and helpers whose names have a space in them.
member(X, List) :- nth0(_, List, X).

append([], List, List).
append([X | Front], Back, [X | Joined]) :- append(Front, Back, Joined).

append([], []).
append([List | Lists], Joined) :- 'begins with'(Joined, List, Rest), append(Lists, Rest).

prefix(Front, List) :- 'begins with'(List, Front, _).

'begins with'(Rest, [], Rest).
'begins with'([X | List], [X | Front], Rest) :- 'begins with'(List, Front, Rest).

nextto(X, Y, [X, Y | _]).
nextto(X, Y, [_ | Tail]) :- nextto(X, Y, Tail).

select(X, [X | Tail], Tail).
select(X, [Other | Tail], [Other | Rest]) :- select(X, Tail, Rest).

select(X, [X | Tail], Y, [Y | Tail]).
select(X, [Other | Tail], Y, [Other | Rest]) :- select(X, Tail, Y, Rest).

selectchk(X, [X | Tail], Tail).
selectchk(X, [Other | Tail], [Other | Rest]) :- X \= Other, selectchk(X, Tail, Rest).

selectchk(X, [X | Tail], Y, [Y | Tail]).
selectchk(X, [Other | Tail], Y, [Other | Rest]) :- X \= Other, selectchk(X, Tail, Y, Rest).

subset([], _).
subset([X | Tail], Set) :- memberchk(X, Set), subset(Tail, Set).

% Random selection. Calls with the same Id and lists make the same choice.
select_uniform(Id, Values, Value, Rest) :-
    length(Values, Count), Count > 0, Share is 1 / Count,
    findall(Share, between(1, Count, _), Weights),
    'draw from'(Id, Weights, Values, Value, Rest).

select_weighted(Id, Weights, Values, Value, Rest) :- 'draw from'(Id, Weights, Values, Value, Rest).

select_weighted(Id, Pairs, Value, Rest) :-
    findall(Weight, nth0(_, Pairs, (Weight, _)), Weights),
    findall(Item, nth0(_, Pairs, (_, Item)), Values),
    'draw from'(Id, Weights, Values, Value, Rest).

'draw from'(_, [Weight], [X], X, []) :- Weight > 0.
'draw from'(Id, Weights, [X, Y | Tail], X, [Y | Tail]) :- 'draws first'(Id, Weights, [X, Y | Tail]).
'draw from'(Id, [Weight | Weights], [X | Tail], Value, [X | Rest]) :-
    'draw from'(Id, Weights, Tail, Value, Rest), \+ 'draws first'(Id, [Weight | Weights], [X | Tail]).

Chance::'draws first'(_, [Weight | Weights], _) :-
    Weight > 0, sum_list(Weights, Others), Chance is Weight / (Weight + Others).

maplist(_, []).
maplist(Goal, [A | As]) :- call(Goal, A), maplist(Goal, As).

maplist(_, [], []).
maplist(Goal, [A | As], [B | Bs]) :- call(Goal, A, B), maplist(Goal, As, Bs).

maplist(_, [], [], []).
maplist(Goal, [A | As], [B | Bs], [C | Cs]) :- call(Goal, A, B, C), maplist(Goal, As, Bs, Cs).

maplist(_, [], [], [], []).
maplist(Goal, [A | As], [B | Bs], [C | Cs], [D | Ds]) :-
    call(Goal, A, B, C, D), maplist(Goal, As, Bs, Cs, Ds).

foldl(_, [], Result, Result).
foldl(Goal, [A | As], Before, Result) :- call(Goal, A, Before, After), foldl(Goal, As, After, Result).

foldl(_, [], [], Result, Result).
foldl(Goal, [A | As], [B | Bs], Before, Result) :-
    call(Goal, A, B, Before, After), foldl(Goal, As, Bs, After, Result).

include(Goal, List, Passed) :- 'sort out'(Goal, List, Passed, _).
exclude(Goal, List, Failed) :- 'sort out'(Goal, List, _, Failed).
partition(Goal, List, Passed, Failed) :- 'sort out'(Goal, List, Passed, Failed).

'sort out'(_, [], [], []).
'sort out'(Goal, [X | Tail], [X | Passed], Failed) :-
    call(Goal, X), 'sort out'(Goal, Tail, Passed, Failed).
'sort out'(Goal, [X | Tail], Passed, [X | Failed]) :-
    \+ call(Goal, X), 'sort out'(Goal, Tail, Passed, Failed).
