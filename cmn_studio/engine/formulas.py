"""The formulas of Probabilistic Logic Networks, on plain numbers or on those of a tape."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cmn_studio.engine.tape import Scalar, least, less, most, ratio, sigmoid, where

_UNLESS = 0.2
"""Stands in for the strength of the conclusion where the condition does not hold."""
_DISCOUNT = 0.9
_NEARLY_ONE = 0.99
_UNKNOWN_TERM = 0.25
_LOOKAHEAD = 800
_MOST_CONFIDENCE = 0.9999998
_OVERLAP = 0.2
_ROUNDING = 1e-9

_LOGIT_UNLESS = math.log(_UNLESS / (1 - _UNLESS))
STARTING_WEIGHTS = 5.0, -2.5 - _LOGIT_UNLESS, 0.0, _LOGIT_UNLESS
"""With these the learnable modus ponens is near the fixed one."""


class Truth(NamedTuple):
    """``concluded`` is 0 where no rule applies, and then so are the other two."""

    strength: Scalar
    confidence: Scalar
    concluded: Scalar = 1.0


TRUE, NOTHING = Truth(1.0, 1.0), Truth(0.0, 0.0, 0.0)


def both(a: Truth, b: Truth, independent: bool) -> Truth:
    if TRUE in (a, b) or NOTHING in (a, b):
        return b if a == TRUE or b == NOTHING else a
    strength = a.strength * b.strength if independent else least(a.strength, b.strength)
    return Truth(strength, least(a.confidence, b.confidence), a.concluded * b.concluded)


def either(a: Truth, b: Truth, independent: bool) -> Truth:
    if NOTHING in (a, b):
        return b if a == NOTHING else a
    x, y = a.strength, b.strength
    strength = x + y - x * y if independent else most(x, y)
    lower = where(b.concluded, least(a.confidence, b.confidence), a.confidence)
    return Truth(strength, where(a.concluded, lower, b.confidence), most(a.concluded, b.concluded))


def negated(a: Truth) -> Truth:
    return Truth(1 - a.strength, a.confidence)


def or_false(a: Truth) -> Truth:
    """In a closed world, what nothing concludes is false for sure."""
    return Truth(a.strength, where(a.concluded, a.confidence, 1.0))


def modus_ponens(a: Truth, link: Truth, weights: Sequence[Scalar] = ()) -> Truth:
    """The learnable formula, if it is given its four ``weights``."""
    x, y = a.strength, link.strength
    if weights:
        strength = sigmoid(weights[0] * x * y + weights[1] * x + weights[2] * y + weights[3])
    else:
        strength = x * y + _UNLESS * (1 - x)
    return _conclusion(strength, least(a.confidence, link.confidence), 1.0)


def deduction(ab: Truth, bc: Truth, a: Truth, b: Truth, c: Truth) -> Truth:
    a, b, c = map(_as_term, (a, b, c))
    chained = ab.strength * bc.strength
    rest = (1 - ab.strength) * ratio(c.strength - b.strength * bc.strength, 1 - b.strength)
    strength = where(less(_NEARLY_ONE, b.strength), c.strength, chained + rest)
    strength = where(most(_is_sure(ab), _is_sure(bc)), chained, strength)
    lower = least(ab.confidence, bc.confidence)
    confidence = where(less(lower, _NEARLY_ONE), _DISCOUNT * lower, lower)
    return _conclusion(
        _clipped(where(_is_sure(b), c.strength, strength)),
        where(_is_sure(b), _DISCOUNT * a.confidence * c.confidence, confidence),
        _may_chain(a, b, ab) * _may_chain(b, c, bc),
    )


def inversion(ab: Truth, a: Truth, b: Truth) -> Truth:
    return _conclusion(
        _clipped(ratio(ab.strength * a.strength, b.strength)),
        _DISCOUNT * _least_confidence(a, b, ab),
        _is_consistent(a, b, ab) * less(0.0, b.strength),
    )


def more_confident(a: Truth, b: Truth) -> Truth:
    """Of two that are as confident, the stronger."""
    if NOTHING in (a, b):
        return b if a == NOTHING else a
    tied = where(less(b.confidence, a.confidence), a.strength, most(a.strength, b.strength))
    strength = where(less(a.confidence, b.confidence), b.strength, tied)
    return Truth(strength, most(a.confidence, b.confidence), most(a.concluded, b.concluded))


def revision(a: Truth, b: Truth) -> Truth:
    first, second = _evidence(a), _evidence(b)
    strength = ratio(first * a.strength + second * b.strength, first + second)
    total = first + second - _OVERLAP * least(first, second)
    has_two, alone = less(0.0, least(a.confidence, b.confidence)), more_confident(a, b)
    confidence = where(has_two, ratio(total, total + _LOOKAHEAD), alone.confidence)
    return Truth(where(has_two, strength, alone.strength), confidence, alone.concluded)


def _evidence(a: Truth) -> Scalar:
    confidence = least(a.confidence, _MOST_CONFIDENCE)
    return ratio(_LOOKAHEAD * confidence, 1 - confidence)


def _conclusion(strength: Scalar, confidence: Scalar, applies: Scalar) -> Truth:
    concluded = applies * less(0.0, confidence)
    return Truth(where(concluded, strength, 0.0), where(concluded, confidence, 0.0), concluded)


def _as_term(term: Truth) -> Truth:
    is_default = less(_NEARLY_ONE, term.strength) * (1 - less(0.0, term.confidence))
    return Truth(where(is_default, _UNKNOWN_TERM, term.strength), term.confidence)


def _is_sure(a: Truth) -> Scalar:
    return less(_NEARLY_ONE, a.strength * a.confidence)


def _may_chain(a: Truth, b: Truth, ab: Truth) -> Scalar:
    if (is_tested := less(0.0, _least_confidence(a, b, ab))) == 0:
        return ab.concluded
    return ab.concluded * where(is_tested, _is_consistent(a, b, ab), 1.0)


def _is_consistent(a: Truth, b: Truth, ab: Truth) -> Scalar:
    """Whether the overlap of A and B that the link claims is possible."""
    overlap = ab.strength * a.strength
    enough = less(a.strength + b.strength - 1, overlap + _ROUNDING)
    return less(0.0, a.strength) * enough * less(overlap, b.strength + _ROUNDING)


def _least_confidence(a: Truth, b: Truth, ab: Truth) -> Scalar:
    return least(least(a.confidence, b.confidence), ab.confidence)


def _clipped(strength: Scalar) -> Scalar:
    return least(most(strength, 0.0), 1.0)
