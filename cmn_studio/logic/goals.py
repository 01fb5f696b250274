"""The structure of goals: connectives, and which variables they keep to themselves."""

from collections.abc import Container, Iterator

from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    operands,
    position_of,
    variables,
)

AND: Indicator = (",", 2)
OR: Indicator = (";", 2)
NOT: Indicator = ("\\+", 1)
COUNT: Indicator = ("count", 3)
UNIQUE: Indicator = ("unique", 2)
SOME: Indicator = ("$some", 1)
"""Holds when its goal does. The engine uses it to merge proofs that differ in local variables."""

FORALL: Indicator = ("forall", 2)
FINDALL: Indicator = ("findall", 3)
ALL: Indicator = ("all", 3)
ALL_OR_NONE: Indicator = ("all_or_none", 3)
SCOPE: Indicator = (":", 2)
DIRECTIVE: Indicator = (":-", 1)

GATHERERS = frozenset({FINDALL, ALL, ALL_OR_NONE})
CALLERS = frozenset(("call", arity) for arity in range(1, 10))
_CONNECTIVES = frozenset({AND, OR, NOT, COUNT, UNIQUE, SOME})
_META_CALLS = frozenset({FORALL, *GATHERERS, *CALLERS})
REDEFINABLE = frozenset({COUNT, UNIQUE, *_META_CALLS})
"""What takes a goal as an argument, unless a program defines a predicate of that name."""


def connective(goal: Term, defined: Container[Indicator] = ()) -> Indicator | None:
    """The goal's connective, unless the program has ``defined`` a predicate of that name."""
    key = indicator(goal)
    key = NOT if key == ("not", 1) else key
    return key if key == NOT or (key in _CONNECTIVES and key not in defined) else None


def meta_call(goal: Term, defined: Container[Indicator] = ()) -> Indicator | None:
    """As ``connective``, for ``call``, ``forall``, and ``findall`` and its kin."""
    key = indicator(goal)
    return key if key in _META_CALLS and key not in defined else None


def takes_goals(predicate: Indicator) -> bool:
    return predicate in _CONNECTIVES or predicate in _META_CALLS or predicate == ("not", 1)


def called_goal(goal: Term) -> Term | None:
    """What a meta-call tries to prove, or None where that is not known before it runs.

    For ``forall`` it is a counterexample.
    """
    key, (first, *rest) = indicator(goal), arguments(goal)
    if key == FORALL:
        return Struct(",", (first, Struct(NOT[0], (rest[0],))))
    if key in GATHERERS:
        return rest[0]
    if not isinstance(first, Struct | str):
        return None
    args = (*arguments(first), *rest)
    return Struct(indicator(first)[0], args, position_of(first)) if rest else first


def subgoals(goal: Term, defined: Container[Indicator] = ()) -> list[Term]:
    kind = connective(goal, defined)
    if kind is None:
        return []
    if kind in (AND, OR):
        return operands(goal, kind[0])
    return [arguments(goal)[1 if kind in (COUNT, UNIQUE) else 0]]


def calls(goal: Term, defined: Container[Indicator] = ()) -> Iterator[Term]:
    """The plain goals inside all connectives and meta-calls."""
    if meta_call(goal, defined) and (inner := called_goal(goal)) is not None:
        yield from calls(inner, defined)
    elif parts := subgoals(goal, defined):
        for part in parts:
            yield from calls(part, defined)
    else:
        yield goal


def free_variables(
    goal: Term, defined: Container[Indicator] = (), *, negated: bool = True
) -> list[Var]:
    """The variables that a goal can share with others, in order, without what a count counts.

    Without ``negated``, leave out what occurs only under negation or in the goal of a
    ``findall``, which bind nothing.
    """
    kind, args = connective(goal, defined), arguments(goal)
    if kind is None:
        meta = None if negated else meta_call(goal, defined)
        binding = () if meta == FORALL else args[2:] if meta in GATHERERS else (goal,)
        return list(dict.fromkeys(variables(*binding)))
    if kind == NOT and not negated:
        return []
    found = [
        variable
        for part in subgoals(goal, defined)
        for variable in free_variables(part, defined, negated=negated)
    ]
    if kind == COUNT:
        counted = set(variables(args[0]))
        found = [*(variable for variable in found if variable not in counted), *variables(args[2])]
    elif kind == UNIQUE:
        found = [*variables(args[0]), *found]
    return list(dict.fromkeys(found))


def answer_variables(goal: Term, defined: Container[Indicator] = ()) -> list[Var]:
    """The variables whose values make up an answer to a query."""
    bound = free_variables(goal, defined, negated=False)
    return [variable for variable in bound if not variable.name.startswith("_")]


def presupposition(goal: Term, defined: Container[Indicator] = ()) -> list[Term]:
    """The conjuncts that must hold for a query to apply: each ``unique`` and what feeds it."""
    conjuncts = operands(goal, ",")
    first_use: dict[Var, int] = {}
    for index, conjunct in enumerate(conjuncts):
        for variable in free_variables(conjunct, defined, negated=False):
            first_use.setdefault(variable, index)
    needed = {i for i, part in enumerate(conjuncts) if connective(part, defined) == UNIQUE}
    for index in reversed(range(len(conjuncts))):
        if index in needed:
            used = free_variables(conjuncts[index], defined)
            needed.update(min(index, first_use.get(variable, index)) for variable in used)
    return [conjuncts[index] for index in sorted(needed)]
