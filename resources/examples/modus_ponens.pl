% Apples are mostly green. Under pln, labels on green alone train the apple network through
% modus ponens, and the rule's strength, which starts at 0.5, is learnt with it.
nn(apple_net, [X]) :: apple(X).
stv(t(0.5), 0.9) :: green(X) :- apple(X).
