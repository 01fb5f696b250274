"""Splits a conjunction into its goals, and finds which of them hang together."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass

from cmn_studio.logic import goals
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    join,
    operands,
    variables,
)
from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.ui.canvas.model.binding import binds, order_matters


class UnreadableError(Exception):
    """Links cannot express these goals, so they have to be shown as text."""


@dataclass(frozen=True, eq=False)
class Conjunct:
    goal: Term
    rank: int
    connective: Indicator | None
    shared: tuple[Var, ...]
    """Its variables, without those that a connective keeps to itself."""
    bound: frozenset[Var]
    alike: tuple[str, Var, Var, Var] | None = None
    """For "same colour as" and its like: the predicate, the object, the other and the value."""


def split(
    body: Term, given: set[Var], outer: set[Var], defined: Mapping[Indicator, Predicate]
) -> list[Conjunct]:
    """``given`` is bound already, and ``outer`` is also known outside."""
    parts = operands(body, ",")
    if order_matters(parts, given, defined):
        raise UnreadableError
    free = [goals.free_variables(part, defined) for part in parts]
    bound = [frozenset(binds(part, defined)) for part in parts]
    uses = Counter(variable for each in free for variable in each)
    visible = given | outer | {v for each in bound for v in each if uses[v] > 1}
    found: list[Conjunct] = []
    rank = 0
    while rank < len(parts):
        alike = _alike(parts[rank : rank + 3], defined)
        if alike and uses[alike[3]] == 2 and alike[3] not in given | outer:
            goal, pair = join(parts[rank : rank + 3], ","), alike[1:3]
            found.append(Conjunct(goal, rank, None, pair, frozenset(pair), alike))
            rank += 3
            continue
        kind = goals.connective(parts[rank], defined)
        results = bound[rank] if kind in (goals.COUNT, goals.UNIQUE) else ()
        shared = tuple(v for v in free[rank] if kind is None or v in visible or v in results)
        found.append(Conjunct(parts[rank], rank, kind, shared, bound[rank]))
        rank += 1
    return found


def _alike(
    parts: list[Term], defined: Mapping[Indicator, Predicate]
) -> tuple[str, Var, Var, Var] | None:
    """Match ``p(Other, V), p(X, V), X \\= Other``."""
    if len(parts) < 3 or not (predicate := defined.get(indicator(parts[0]))):
        return None
    found = list(dict.fromkeys(variables(*parts)))
    if len(found) != 3 or not is_attribute(predicate):
        return None
    (other, value, member), name = found, predicate.name
    pattern = [(name, (other, value)), (name, (member, value)), ("\\=", (member, other))]
    return (name, member, other, value) if parts == [Struct(*each) for each in pattern] else None


def is_attribute(predicate: Predicate) -> bool:
    """Whether it gives an object a value, as ``color(X, red)`` does."""
    return [argument.kind == "region" for argument in predicate.arguments] == [True, False]


def clusters(conjuncts: Iterable[Conjunct], held: Container[Var]) -> list[list[Conjunct]]:
    """The groups of goals that share variables other than the ``held`` ones, in text order."""
    groups: list[tuple[set[Var], list[Conjunct]]] = []
    for conjunct in conjuncts:
        loose = {variable for variable in conjunct.shared if variable not in held}
        members = [conjunct]
        for group in [group for group in groups if group[0] & loose]:
            groups.remove(group)
            loose, members = loose | group[0], members + group[1]
        groups.append((loose, sorted(members, key=lambda member: member.rank)))
    return sorted((members for _, members in groups), key=lambda members: members[0].rank)


def region_variables(query: Term, defined: Mapping[Indicator, Predicate]) -> Collection[Term]:
    return {
        term
        for call in goals.calls(query, defined)
        if (predicate := defined.get(indicator(call)))
        for term, argument in zip(arguments(call), predicate.arguments, strict=True)
        if argument.kind == "region"
    }
