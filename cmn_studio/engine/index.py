"""Finds the clauses that a call can match, without looking at the others."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cmn_studio.engine.frames import Arguments
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Term, arguments, indicator, is_ground

Head = tuple[Clause, int]
SCAN_LIMIT = 6
"""So few heads are quicker to try than to look up."""


class _Column(NamedTuple):
    by_value: dict[Term, list[Head]]
    unground: list[Head]


class ClauseIndex:
    """Each argument of a predicate is indexed when a call first binds it."""

    def __init__(self, predicates: Mapping[Indicator, Sequence[Clause]]) -> None:
        self._clauses = dict(predicates)
        self._heads: dict[Indicator, list[Head]] = {}
        self._columns: dict[tuple[Indicator, int], _Column] = {}

    def define(self, predicate: Indicator, clauses: Sequence[Clause]) -> None:
        self._clauses[predicate] = clauses

    def candidates(self, predicate: Indicator, args: Arguments) -> list[Head]:
        best = self._all_heads(predicate)
        for place, value in enumerate(args):
            if len(best) <= SCAN_LIMIT:
                break
            if value is not None and is_ground(value):
                column = self._column(predicate, place)
                found = column.by_value.get(value, [])
                if len(found) + len(column.unground) < len(best):
                    best = found + column.unground if column.unground else found
        return best

    def _all_heads(self, predicate: Indicator) -> list[Head]:
        if (heads := self._heads.get(predicate)) is None:
            heads = self._heads[predicate] = [
                (clause, number)
                for clause in self._clauses.get(predicate, ())
                for number, head in enumerate(clause.heads)
                if len(clause.heads) == 1 or indicator(head) == predicate
            ]
        return heads

    def _column(self, predicate: Indicator, place: int) -> _Column:
        if (column := self._columns.get((predicate, place))) is None:
            column = self._columns[predicate, place] = _Column({}, [])
            for head in self._all_heads(predicate):
                value = arguments(head[0].heads[head[1]])[place]
                if is_ground(value):
                    column.by_value.setdefault(value, []).append(head)
                else:
                    column.unground.append(head)
        return column
