% What Present and Absent match. Under pln, these leave out the deduced and inverted links.
'$stated is_a'(A, B) :- is_a(A, B).
'$stated implies'(A, B) :- implies(A, B).
