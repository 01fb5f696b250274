% List predicates that every program can call, unless it defines its own.
member(X, [X | _]).
member(X, [_ | Tail]) :- member(X, Tail).

append([], List, List).
append([X | Front], Back, [X | Joined]) :- append(Front, Back, Joined).

select(X, [X | Tail], Tail).
select(X, [Other | Tail], [Other | Rest]) :- select(X, Tail, Rest).

delete([], _, []).
delete([X | Tail], Unwanted, Rest) :- \+ X \= Unwanted, delete(Tail, Unwanted, Rest).
delete([X | Tail], Unwanted, [X | Rest]) :- X \= Unwanted, delete(Tail, Unwanted, Rest).

subset([], _).
subset([X | Tail], Set) :- member(X, Set), subset(Tail, Set).
