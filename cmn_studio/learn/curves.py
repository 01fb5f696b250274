"""What training reports as it goes."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class CurvePoint:
    """The ``detail`` of training's progress. Accuracies are on the training examples."""

    step: int
    loss: float
    answer_accuracy: float | None
    """The share of answered questions whose answer has more than half of the probability."""
    concept_accuracy: float | None
    gradient_norms: Mapping[str, float]
