"""Finds calls to predicates that nothing defines, before anything runs."""

import difflib
from collections.abc import Iterator

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.program import Program, library
from cmn_studio.logic.terms import Indicator, Term, Var, indicator, position_of

_UNSUPPORTED = frozenset(
    [
        "!",
        "->",
        "=..",
        "aggregate_all",
        "assert",
        "asserta",
        "assertz",
        "bagof",
        "call",
        "clause",
        "consult",
        "findall",
        "forall",
        "once",
        "retract",
        "setof",
        "subquery",
    ]
)


def problems(program: Program) -> Iterator[StudioError]:
    """Every faulty call in a program."""
    for clause in program.clauses:
        if clause.body is not None:
            for goal in goals.calls(clause.body, program.predicates):
                if error := _fault(program, goal, clause.position):
                    yield error


def check_reachable(program: Program, query: Term, checked: set[Indicator]) -> None:
    """Raise the first fault that a query can reach. ``checked`` gathers the sound predicates."""
    seen: set[Indicator] = set()
    bodies: list[tuple[Term, Position | None]] = [(query, position_of(query))]
    for body, position in bodies:
        for goal in goals.calls(body, program.predicates):
            if error := _fault(program, goal, position):
                raise error
            if (key := indicator(goal)) not in checked and key not in seen:
                seen.add(key)
                clauses = program.predicates.get(key, ())
                bodies.extend((c.body, c.position) for c in clauses if c.body is not None)
    checked |= seen


def _fault(program: Program, goal: Term, position: Position | None) -> StudioError | None:
    position = position_of(goal) or position
    if type(goal) is Var:
        return StudioError(f"calling a variable ({goal.name}) is not supported", position)
    name, arity = key = indicator(goal)
    if key in program.predicates or key in BUILT_IN or key in library().predicates:
        return None
    if name in _UNSUPPORTED:
        return StudioError(f"{name}/{arity} is not supported", position)
    known = [*program.predicates, *BUILT_IN, *library().predicates, goals.COUNT, goals.UNIQUE]
    nearest = difflib.get_close_matches(name, {other for other, _ in known}, n=1, cutoff=0.7)
    meant = " or ".join(f"{other}/{count}" for other, count in known if [other] == nearest)
    hint = f"; did you mean {meant}?" if meant else ""
    return StudioError(f"unknown predicate {name}/{arity}{hint}", position)
