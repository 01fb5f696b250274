"""The random choice of one among K stable models, for every K that a component can have."""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import pairwise

from cmn_studio.logic.bookkeeping import SHARE
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Real, Struct, Term

_WIDEST_CHOICE = 64
"""A diagram takes time in the square of a choice's values."""


def pick(component: int, count: int, place: int) -> Term:
    """Holds for just one place, each with the probability 1 / ``count``."""
    return Struct("$pick", (component, count, place))


def pick_clauses(component: int, counts: Collection[int]) -> list[Clause]:
    """One point on a line decides for all counts, as a choice for each would multiply a diagram."""
    if not counts:
        return []
    cuts = sorted({Fraction(place, count) for count in counts for place in range(count + 1)})
    clauses, shares = _shares(component, [high - low for low, high in pairwise(cuts)])
    for count in sorted(counts):
        ends = [bisect_left(cuts, Fraction(place, count)) for place in range(count + 1)]
        for place, (low, high) in enumerate(pairwise(ends)):
            clauses += [Clause((pick(component, count, place),), s) for s in shares[low:high]]
    return clauses


def _shares(component: int, widths: Sequence[Fraction]) -> tuple[list[Clause], Sequence[Term]]:
    """Choices, and for each width a goal with that probability. The goals exclude one another."""
    if len(widths) <= _WIDEST_CHOICE:
        return [choice := _choice(widths, component, 0)], choice.heads
    size = math.isqrt(len(widths))
    blocks = [widths[start : start + size] for start in range(0, len(widths), size)]
    coarse = _choice([sum(block, Fraction()) for block in blocks], component, 0)
    fine = [_choice(block, component, number) for number, block in enumerate(blocks, 1)]
    pairs = zip(coarse.heads, fine, strict=True)
    return [coarse, *fine], [Struct(",", (a, b)) for a, choice in pairs for b in choice.heads]


def _choice(widths: Sequence[Fraction], component: int, block: int) -> Clause:
    heads = tuple(Struct(SHARE, (component, block, place)) for place in range(len(widths)))
    total = sum(widths)
    return Clause(heads, None, tuple(Real(width / total) for width in widths))
