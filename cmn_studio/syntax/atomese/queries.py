"""Turns Bind, Get, Satisfaction and bare patterns into goals."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from cmn_studio.errors import Position
from cmn_studio.logic import goals
from cmn_studio.logic.terms import Struct, Term, Var, arguments, indicator, join, make_list
from cmn_studio.syntax.atomese.arguments import equal
from cmn_studio.syntax.atomese.atoms import ARITHMETIC, QUERIES, Atom, link_of
from cmn_studio.syntax.atomese.catalogue import Catalogue, Predicates
from cmn_studio.syntax.atomese.declarations import Types, declared, declared_inside, free_names
from cmn_studio.syntax.atomese.patterns import Patterns

MAX_ATOMS = 20_000
_RESULT = Var("_#result")


class Asked(NamedTuple):
    """An Atomese query. Each answer shows as ``result``, or as the goal where that is None."""

    goal: Term
    result: Term | None

    def variables(self, defined: Predicates) -> list[Var]:
        """Those of an answer, in the order of the result."""
        return goals.answer_variables(
            self.goal if self.result is None else make_list([self.result]), defined
        )


def as_query(goal: Term, result: Term = _RESULT, position: Position | None = None) -> Term:
    return Struct(",", (goal, equal(_RESULT, result)), position)


def asked(query: Term) -> Asked | None:
    """Takes apart what was read from Atomese, whose last conjunct names its result."""
    if indicator(query) != goals.AND or indicator(last := arguments(query)[1]) != ("=", 2):
        return None
    mark, result = arguments(last)
    shown = None if result == _RESULT else result
    return Asked(arguments(query)[0], shown) if mark == _RESULT else None


def goal_of(query: Term) -> Term:
    """What a query in any notation has to prove."""
    return (asked(query) or Asked(query, None)).goal


def compile_query(atom: Atom, catalogue: Catalogue) -> Term:
    if atom.type in ARITHMETIC or atom.type == "ExecutionOutput":
        atom = link_of("Bind", link_of("And"), atom, position=atom.position)
    kind = atom.type if atom.type in QUERIES else None
    declaration, (pattern, *rewrite) = parts_of(atom)
    outer = scope_variables(atom, declaration, [pattern, *rewrite])
    shown = free_names(rewrite[0]) if rewrite else [] if kind == "Satisfaction" else list(outer)
    patterns = Patterns(catalogue, declared_inside(pattern) | outer, shown)
    conjuncts, bound = patterns.goals(pattern)
    result: Term = _RESULT
    if rewrite:
        result = patterns.arguments.value(rewrite[0], conjuncts, _value_names(outer).__next__)
        check_bound(rewrite[0], {variable.name for variable in bound})
    elif kind in ("Get", "Meet"):
        used = {*bound, *goals.free_variables(join(conjuncts, ","), negated=False)}
        named = [Var(name) for name in shown if Var(name) in used]
        result = named[0] if len(named) == 1 else make_list(named) if named else _RESULT
    return as_query(join(conjuncts, ","), result, atom.position)


def parts_of(query: Atom) -> tuple[Atom | None, list[Atom]]:
    """Its declaration, if it has one, and its pattern and any rewrite."""
    if query.type not in QUERIES:
        return None, [query]
    return split_scope(query, 2 if query.type in ("Bind", "Query") else 1)


def split_scope(atom: Atom, parts: int) -> tuple[Atom | None, list[Atom]]:
    """Its declaration, if it has one, and its other ``parts``."""
    return atom.children[0] if len(atom.children) > parts else None, list(atom.children[-parts:])


def scope_variables(atom: Atom, declaration: Atom | None, parts: list[Atom]) -> dict[str, Types]:
    if atom.size > MAX_ATOMS:
        raise atom.fault(f"a query or rule of more than {MAX_ATOMS:,} atoms is not supported")
    if declaration:
        return declared(declaration)
    return {name: () for part in parts for name in free_names(part)}


def check_bound(atom: Atom, bound: set[str]) -> None:
    for part in atom.walk():
        if part.type == "Variable" and part.name not in bound:
            raise part.fault(f"{part.name} is in the result, but the pattern gives it no value")


def _value_names(taken: dict[str, Types]) -> Iterator[Var]:
    """For what a rewrite computes."""
    names = (f"$value{number if number > 1 else ''}" for number in count(1))
    return (Var(name) for name in names if name not in taken)
