"""Puts the clauses of an And in an order in which they can run."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import takewhile

from cmn_studio.logic.terms import Term, Var

Variables = Set[Var]
NONE: Variables = frozenset()


@dataclass(frozen=True, eq=False)
class Part:
    """A clause of a pattern. ``goals`` makes its goals, given the variables bound by then.

    It can run once the variables of one of its ``ways`` are bound, and then all of ``gives`` are.
    It waits for those of ``wants`` that another part gives.
    """

    goals: Callable[[Variables], list[Term]]
    gives: Variables = NONE
    wants: Variables = NONE
    ways: Sequence[Variables] = (NONE,)
    is_lookup: bool = False
    """Whether it only reads facts."""

    def lacks(self, bound: Variables) -> Variables:
        return min((way - bound for way in self.ways), key=len)


def union(sets: Iterable[Variables]) -> Variables:
    return frozenset().union(*sets)


def next_part(pending: Sequence[Part], bound: Variables) -> Part | None:
    """The first as written that need not wait. None if each lacks a variable."""
    able = [part for part in pending if not part.lacks(bound)]
    for part in able:
        waits = part.wants - bound
        if not (waits and any(waits & other.gives for other in pending if other is not part)):
            return _best_lookup(able[able.index(part) :], bound) if part.is_lookup else part
    return next((part for part in able if part.gives - bound), None)


def _best_lookup(parts: Sequence[Part], bound: Variables) -> Part:
    """One that joins with what is bound, or two large predicates would be multiplied."""

    def cost(part: Part) -> tuple[bool, int]:
        new = len(part.gives - bound)
        return new == len(part.gives) > 0, new

    return min(takewhile(lambda part: part.is_lookup, parts), key=cost)
