"""Finds the clauses that a call can match, without looking at the others."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Term, arguments, indicator, is_ground

Head = tuple[Clause, int]
"""A clause, and which of its heads is meant."""

_LARGE_PREDICATE = 500
_FEW_ROWS = 50
_TRY_COST = 10
"""Trying a clause takes about as long as looking up this many rows in a set."""


class ClauseIndex:
    """Large predicates are indexed at once, so that no query waits; others when first called."""

    def __init__(self, predicates: Mapping[Indicator, Sequence[Clause]]) -> None:
        self._clauses = predicates
        self._indexed = {
            key: _Predicate(key, clauses)
            for key, clauses in predicates.items()
            if len(clauses) > _LARGE_PREDICATE
        }

    def candidates(self, predicate: Indicator, args: Sequence[Term | None]) -> Sequence[Head]:
        """A superset of the heads that unify with ``args``, where None is a variable."""
        indexed = self._indexed.get(predicate) or self._index(predicate)
        return indexed.candidates(args) if indexed else ()

    def has_only_ground_heads(self, predicate: Indicator) -> bool:
        indexed = self._indexed.get(predicate) or self._index(predicate)
        return indexed is not None and indexed.is_ground

    def _index(self, predicate: Indicator) -> "_Predicate | None":
        if clauses := self._clauses.get(predicate):
            self._indexed[predicate] = _Predicate(predicate, clauses)
        return self._indexed.get(predicate)


class _Column(NamedTuple):
    by_value: dict[Term, int | list[int]]
    """A lone row goes without a list, which would take more memory than its entry."""
    unground: list[int]


class _Predicate:
    def __init__(self, key: Indicator, clauses: Sequence[Clause]) -> None:
        self._heads = [
            (clause, number)
            for clause in clauses
            for number, head in enumerate(clause.heads)
            if len(clause.heads) == 1 or indicator(head) == key
        ]
        self._columns = [_Column({}, []) for _ in range(key[1])]
        for row, (clause, number) in enumerate(self._heads):
            for column, value in zip(self._columns, arguments(clause.heads[number]), strict=True):
                if not is_ground(value):
                    column.unground.append(row)
                elif (rows := column.by_value.get(value)) is None:
                    column.by_value[value] = row
                elif isinstance(rows, int):
                    column.by_value[value] = [rows, row]
                else:
                    rows.append(row)
        self.is_ground = not any(column.unground for column in self._columns)

    def candidates(self, args: Sequence[Term | None]) -> Sequence[Head]:
        """In the order in which ProbLog tries them, since ``findall`` shows it.

        That is as written, but those that spell out the last bound argument come first.
        """
        heads = self._heads
        if len(heads) == 1:
            return heads
        matches, last = [], 0
        for place, value in enumerate(args):
            if value is not None and is_ground(value):
                by_value, unground = self._columns[last := place]
                rows = by_value.get(value)
                rows = [rows] if isinstance(rows, int) else rows
                matches.append(rows + unground if rows and unground else rows or unground)
        if not matches:
            return heads
        if len(matches) == 1:
            return [heads[row] for row in matches[0]]
        found = [heads[row] for row in sorted(_narrowest(matches))]
        if len(found) > 1 and self._columns[last].unground:
            found.sort(key=lambda head: not is_ground(arguments(head[0].heads[head[1]])[last]))
        return found


def _narrowest(matches: list[list[int]]) -> list[int]:
    rows, *others = sorted(matches, key=len)
    for other in others:
        if len(rows) > _FEW_ROWS and len(other) < _TRY_COST * len(rows):
            rows = list(set(rows).intersection(other))
    return rows
