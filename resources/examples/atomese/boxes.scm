; Knowledge for fat_zebra.atomese. Each box names an input of the model: its features.
(Inheritance (Concept "box1") (Concept "BoundingBox"))
(Inheritance (Concept "box2") (Concept "BoundingBox"))

; runNN runs the module that is attached to a concept.
(ImplicationScope
  (VariableList (Variable "$Box") (Variable "$Class"))
  (Evaluation (GroundedPredicate "py:CogModule.callMethod")
    (List (Variable "$Class") (Concept "call_forward_tv") (List (Variable "$Box"))))
  (Evaluation (Predicate "runNN") (List (Variable "$Box") (Variable "$Class"))))
