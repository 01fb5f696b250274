; left(X, Y) :- right(Y, X). There is no left module: the one named right answers.
(ImplicationScope
  (VariableList (Variable "$X") (Variable "$Y"))
  (Evaluation (GroundedPredicate "py:right") (List (Variable "$Y") (Variable "$X")))
  (Evaluation (Predicate "left") (List (Variable "$X") (Variable "$Y"))))
