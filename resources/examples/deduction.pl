% cmn-studio solve deduction.pl --semantics pln
% A term's strength is the share of all things that it covers.
stv(0.1, 0.9) :: concept(owl).
stv(0.2, 0.9) :: concept(bird).
stv(0.4, 0.9) :: concept(flier).

stv(0.9, 0.8) :: is_a(owl, bird).
stv(0.8, 0.7) :: is_a(bird, flier).

query(is_a(owl, flier)).  % By deduction: strength 0.75, confidence 0.63.
query(is_a(bird, owl)).   % By inversion: strength 0.45, confidence 0.72.
