% The sum of two digit images. A label is an observation, such as :- not total(5).
image(digits(0..1)).
nn(digit_net(1, X), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]) :- image(X).

total(A + B) :- digit_net(0, digits(0), A), digit_net(0, digits(1), B).
