"""Recognises two queries that differ only in spacing, hidden names or harmless order."""

from collections.abc import Container

from cmn_studio.logic import goals
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    join,
    map_variables,
    operands,
    substitute,
    variables,
)
from cmn_studio.syntax.writer import write
from cmn_studio.ui.canvas.model.binding import binds, order_matters


def renaming(old: Term, new: Term, defined: Container[Indicator]) -> dict[Var, Term] | None:
    """What ``new`` calls each variable of ``old``, or None unless they surely mean the same."""
    old, new = _sorted(old, set(), defined), _sorted(new, set(), defined)
    before, after = (list(dict.fromkeys(variables(term))) for term in (old, new))
    if len(before) != len(after):
        return None
    names: dict[Var, Term] = dict(zip(before, after, strict=True))
    same_answers = all(_blind(one) == _blind(other) for one, other in names.items())
    return names if same_answers and substitute(old, names) == new else None


def _sorted(goal: Term, given: set[Var], defined: Container[Indicator]) -> Term:
    conjuncts, bound = operands(goal, ","), set(given)
    parts = []
    for conjunct in conjuncts:
        parts.append(_sorted_inside(conjunct, bound, defined))
        bound |= binds(conjunct, defined)
    if order_matters(conjuncts, given, defined):
        # Marked, or it could equal the sorted form of the same goals in a sound order.
        return Struct("$in_order", tuple(parts))
    return join(sorted(parts, key=_blind), ",")


def _sorted_inside(goal: Term, given: set[Var], defined: Container[Indicator]) -> Term:
    kind = goals.connective(goal, defined)
    if kind is None:
        return goal
    parts = [_sorted(part, given, defined) for part in goals.subgoals(goal, defined)]
    if kind in (goals.COUNT, goals.UNIQUE):
        first, _, *rest = arguments(goal)
        return Struct(kind[0], (first, *parts, *rest))
    return join(parts, ";") if kind == goals.OR else Struct(kind[0], tuple(parts))


def _blind(term: Term) -> str:
    """The term's text without the names of hidden variables."""
    return write(map_variables(term, lambda each: Var("_") if each.name[0] == "_" else each))
