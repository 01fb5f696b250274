"""Rewrites gates so that a condition shared by all of a disjunction is tested once.

Every relation of a region repeats that the region is an object. Left inside each pair, that
would be most of the work of compiling a query about pairs.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cmn_studio.engine.circuit import Indices
from cmn_studio.engine.gates import FALSE, LEAF, TRUE, GateList, Gates, pairwise
from cmn_studio.engine.graph import Choice

_MOST_CONDITIONS = 16


class _Conjunction(NamedTuple):
    """Some choices each take one of a set of values, and a gate of the new list holds."""

    values: dict[int, frozenset[int]]
    rest: int = TRUE


class Factoring:
    """Is told what each old gate is, in order, and then gives the new gates."""

    def __init__(self) -> None:
        self._new = GateList()
        self._old = {FALSE: _Conjunction({}, FALSE), TRUE: _Conjunction({})}
        self._leaves: dict[tuple[int, int], int] = {}

    def read(self, gate: int, choice: int, size: int, values: Iterable[int]) -> None:
        """The old ``gate`` holds when a choice of the new list takes one of these values."""
        own = frozenset(values)
        self._old[gate] = _Conjunction({} if len(own) == size else {choice: own})

    def ite(self, gate: int, condition: int, then: int, otherwise: int) -> None:
        a, b, c = self._old[condition], self._old[then], self._old[otherwise]
        if otherwise == FALSE:
            self._old[gate] = self._both(a, b)
        elif then == TRUE:
            self._old[gate] = self._either(a, c)
        else:
            self._old[gate] = _Conjunction({}, self._new.ite(*map(self._emit, (a, b, c))))

    def gates(self, roots: Indices, choices: Sequence[Choice]) -> Gates:
        return self._new.finish([self._emit(self._old[root]) for root in roots.tolist()], choices)

    def _both(self, a: _Conjunction, b: _Conjunction) -> _Conjunction:
        values = a.values | b.values
        for choice in a.values.keys() & b.values.keys():
            values[choice] = a.values[choice] & b.values[choice]
        joined = _Conjunction(values, self._new.both(a.rest, b.rest))
        return joined if len(values) <= _MOST_CONDITIONS else _Conjunction({}, self._emit(joined))

    def _either(self, a: _Conjunction, b: _Conjunction) -> _Conjunction:
        shared = {choice: own for choice, own in a.values.items() if b.values.get(choice) == own}
        sides = (
            _Conjunction({c: own for c, own in side.values.items() if c not in shared}, side.rest)
            for side in (a, b)
        )
        return _Conjunction(shared, self._new.either(*map(self._emit, sides)))

    def _emit(self, conjunction: _Conjunction) -> int:
        tests = [
            pairwise([self._leaf(choice, value) for value in sorted(own)], self._new.either, FALSE)
            for choice, own in sorted(conjunction.values.items())
        ]
        return self._new.both(pairwise(tests, self._new.both, TRUE), conjunction.rest)

    def _leaf(self, choice: int, value: int) -> int:
        if (choice, value) not in self._leaves:
            self._leaves[choice, value] = self._new.emit(LEAF, choice, value)
        return self._leaves[choice, value]
