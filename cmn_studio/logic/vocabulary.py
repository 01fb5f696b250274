"""What a program can be asked: its predicates, with what their arguments stand for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from networkx.utils import UnionFind

from cmn_studio.errors import Position
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import EVIDENCE, QUERY, Program
from cmn_studio.logic.terms import Indicator, Term, Var, arguments, indicator, split_list

REGION: Indicator = ("region", 1)
"""Lists the regions of the current image."""

Kind = Literal["region", "number", "name", "any"]
MAX_LISTED_VALUES = 200


@dataclass(frozen=True)
class Argument:
    kind: Kind
    values: tuple[str | int | float, ...]
    """Values that it is known to take; there may be others."""


@dataclass(frozen=True)
class Predicate:
    name: str
    arguments: tuple[Argument, ...]
    module: str | None
    position: Position | None


def vocabulary(program: Program) -> list[Predicate]:
    """Arguments that a rule joins with one variable are taken to be of one kind."""
    same: UnionFind[object] = UnionFind()
    own: dict[object, dict[Term, None]] = {}
    for clause in program.clauses:
        for place, term in _places(clause, program):
            if type(term) is Var:
                same.union(place, (clause, term))
                if clause.neural and term == clause.neural.output and clause.neural.values:
                    listed = split_list(clause.neural.values)[0]
                    own.setdefault(place, {}).update(dict.fromkeys(listed))
            else:
                own.setdefault(place, {})[term] = None
    pooled: dict[object, dict[Term, None]] = {}
    for known_place, terms in own.items():
        pooled.setdefault(same[known_place], {}).update(terms)

    def argument(place: tuple[Indicator, int]) -> Argument:
        if same[place] == same[REGION, 0]:
            return Argument("region", ())
        terms = own.get(place) or pooled.get(same[place], {})
        values = [term for term in terms if isinstance(term, str | int | float)]
        names = sum(isinstance(value, str) for value in values)
        kind: Kind = "name" if names == len(values) else "any" if names else "number"
        plain = [str(v) if isinstance(v, str) else v for v in values[:MAX_LISTED_VALUES]]
        return Argument(kind if values else "any", tuple(plain))

    return [
        Predicate(
            key[0],
            tuple(argument((key, index)) for index in range(key[1])),
            next((str(c.neural.module) for c in clauses if c.neural), None),
            clauses[0].position if clauses else None,
        )
        for key, clauses in program.predicates.items()
        if key not in (QUERY, *EVIDENCE, goals.NOT, goals.DIRECTIVE)
    ]


def _places(clause: Clause, program: Program) -> Iterator[tuple[tuple[Indicator, int], Term]]:
    body = () if clause.body is None else goals.calls(clause.body, program.predicates)
    for atom in (*clause.heads, *body):
        if (key := indicator(atom)) in program.predicates:
            for index, term in enumerate(arguments(atom)):
                yield (key, index), term
