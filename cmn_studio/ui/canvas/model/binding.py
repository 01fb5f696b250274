"""Goals run from left to right: which variables each one binds, and which it needs bound."""

from collections.abc import Container

from cmn_studio.logic import goals
from cmn_studio.logic.terms import Indicator, Term, Var, arguments, indicator, variables

TESTS = frozenset(
    (name, 2) for name in ("\\=", "==", "\\==", "<", ">", "=<", ">=", "=:=", "=\\=")
) | frozenset((name, 2) for name in ("@<", "@>", "@=<", "@>="))
_IS: Indicator = ("is", 2)


def binds(goal: Term, defined: Container[Indicator] = ()) -> set[Var]:
    """The variables that are certain to have a value once the goal has held."""
    kind, args = goals.connective(goal, defined), arguments(goal)
    if kind == goals.NOT or indicator(goal) in TESTS:
        return set()
    if kind == goals.UNIQUE or indicator(goal) == _IS:
        return set(variables(args[0]))
    if kind == goals.COUNT:
        return set(variables(args[2]))
    if kind is None:
        return set(variables(goal))
    parts = [binds(part, defined) for part in goals.subgoals(goal, defined)]
    return set.intersection(*parts) if kind == goals.OR else set.union(*parts)


def needs(goal: Term, defined: Container[Indicator] = ()) -> set[Var]:
    """The variables that the goal reads, so that whatever binds them has to come first."""
    kind = goals.connective(goal, defined)
    needed = set(goals.free_variables(goal, defined)) - binds(goal, defined)
    if kind in (goals.AND, goals.OR):
        bound: set[Var] = set()
        for part in goals.subgoals(goal, defined):
            needed |= needs(part, defined) - bound
            if kind == goals.AND:
                bound |= binds(part, defined)
    return needed


def order_matters(conjuncts: list[Term], given: set[Var], defined: Container[Indicator]) -> bool:
    """Whether a goal reads a shared variable that is still open, which no link can express."""
    bound = set(given)
    for index, goal in enumerate(conjuncts):
        if goals.connective(goal, defined) == goals.UNIQUE and binds(goal, defined) & bound:
            return True
        if loose := needs(goal, defined) - bound:
            others = conjuncts[:index] + conjuncts[index + 1 :]
            if _escapes(loose, goal, others, defined):
                return True
        bound |= binds(goal, defined)
    return False


def _escapes(
    loose: set[Var], goal: Term, others: list[Term], defined: Container[Indicator]
) -> bool:
    exposed = loose.intersection(goals.free_variables(goal, defined, negated=False))
    return any(not variable.name.startswith("_") for variable in exposed) or any(
        loose.intersection(goals.free_variables(other, defined, negated=False))
        or exposed.intersection(goals.free_variables(other, defined))
        for other in others
    )
