; Apples are mostly green. Under pln, labels on green alone train the apple network through
; modus ponens, and the link's strength, which starts at 0.5, is learnt with it.
(ImplicationScope (stv (t 0.5) 0.9)
  (Variable "$X")
  (Evaluation (GroundedPredicate "py:apple_net") (Variable "$X"))
  (Evaluation (Predicate "green") (Variable "$X")))
