% Each image of a sample is one region, and region/1 lists them in reading order.
object(X) :- region(X).
nn(digit_net, [X], D, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]) :: digit(X, D) :- object(X).

% Places count from 0.
place(X, Place) :- in_order(All), nth0(Place, All, X).
digit_at(Place, D) :- place(X, Place), digit(X, D).

% 4, 0, 7 sum to 11 and spell 407.
sum(Sum) :- in_order(All), sum_of(All, Sum).
spells(Number) :- in_order(All), number_of(All, Number).

% The first half of the digits plus the second: 1, 2, 3, 4 give 12 + 34, and 1, 2, 3 give 1 + 23.
addition(Sum) :- halves(First, Second), reverse(First, A), reverse(Second, B), columns(A, B, Sum).

in_order(All) :- findall(X, region(X), All).

halves(First, Second) :-
    in_order(All), length(All, Count), Half is Count // 2,
    length(First, Half), append(First, Second, All).

sum_of([], 0).
sum_of([X | Rest], Sum) :- digit(X, D), sum_of(Rest, Others), Sum is D + Others.

number_of(Regions, Number) :- reverse(Regions, Reversed), columns([], Reversed, Number).

% Adds two numbers that are given units first. The first may be the shorter.
columns([], [], 0).
columns([], [Y | Ys], Sum) :- digit(Y, B), columns([], Ys, Tens), Sum is B + 10 * Tens.
columns([X | Xs], [Y | Ys], Sum) :-
    sum_of([X, Y], Units), columns(Xs, Ys, Tens), Sum is Units + 10 * Tens.
