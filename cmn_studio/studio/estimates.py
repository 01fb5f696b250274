"""Probabilities in words, with what is known of their error."""

import math

from cmn_studio.explain.views import Answer
from cmn_studio.studio.views import Hit


def probability(value: float) -> str:
    """Never rounds a possibility to 0 or a doubt to 1."""
    if 0 < value < 0.001:
        return f"{value:.0e}".replace("e-0", "e-")
    if 0.999 < value < 1 - 1e-12:
        return ">0.999"
    return f"{value:.3f}"


def is_unbounded(answer: Answer | Hit) -> bool:
    """Whether it is an approximation whose interval says nothing."""
    return not answer.exact and answer.low <= 0 and answer.high >= 1


def estimate(answer: Answer | Hit) -> str:
    """An inexact number comes with its interval, rounded outwards, or else is marked ≈.

    A strength comes with its confidence.
    """
    if answer.confidence is not None:
        return f"{probability(answer.probability)} · conf. {answer.confidence:.2f}"
    if is_unbounded(answer):
        return f"≈ {probability(answer.probability)}"
    if not answer.exact:
        low, high = math.floor(answer.low * 1000) / 1000, math.ceil(answer.high * 1000) / 1000
        return f"{probability(answer.probability)} [{low:.3f}, {high:.3f}]"
    if answer.probability == 0 and answer.rank > -math.inf:
        return f"1e{round(answer.rank / math.log(10))}"
    return probability(answer.probability)
