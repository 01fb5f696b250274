"""Finds faults in a program before anything runs."""

import difflib
from collections.abc import Iterator

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.cycles import evident_cycles
from cmn_studio.logic.program import EVIDENCE, QUERY, Program, library
from cmn_studio.logic.terms import Indicator, Term, Var, arguments, indicator, position_of
from cmn_studio.logic.unsupported import refusal


def problems(program: Program) -> Iterator[StudioError]:
    """Every faulty call in a program, and the negative cycles that its text makes certain."""
    for clause in program.clauses:
        asked = (
            arguments(clause.heads[0]) if indicator(clause.heads[0]) in (QUERY, *EVIDENCE) else ()
        )
        for body in (*asked[:1], clause.body):
            for goal in () if body is None else goals.calls(body, program.predicates):
                if error := _fault(program, goal, clause.position):
                    yield error
    yield from evident_cycles(program)


def check_reachable(program: Program, query: Term, checked: set[Indicator]) -> None:
    """Raise the first fault that a query can reach. ``checked`` gathers the sound predicates."""
    seen: set[Indicator] = set()
    bodies: list[tuple[Term, Position | None]] = [(query, position_of(query))]
    for body, position in bodies:
        for goal in goals.calls(body, program.predicates):
            if error := _fault(program, goal, position):
                raise error
            key = indicator(goal)
            for reached in (key, goals.NOT) if key in program.denied else (key,):
                if reached not in checked and reached not in seen:
                    seen.add(reached)
                    rules = program.rules.get(reached, ())
                    bodies.extend((c.body, c.position) for c in rules if c.body is not None)
    checked |= seen


def _fault(program: Program, goal: Term, position: Position | None) -> StudioError | None:
    position = position_of(goal) or position
    name, arity = key = indicator(goal)
    if isinstance(goal, int | float):
        return StudioError(f"the number {goal} is not a goal", position)
    known = program.predicates, BUILT_IN, goals.REDEFINABLE, library().predicates
    if type(goal) is Var or any(key in predicates for predicates in known):
        return None
    keys = [other for predicates in known for other in predicates]
    is_own_name = any(name == other for other, _ in program.predicates)
    if not is_own_name and (message := refusal(key)):
        return StudioError(message, position)
    if program.unknown_fails:
        return None
    nearest = difflib.get_close_matches(name, {other for other, _ in keys}, n=1, cutoff=0.7)
    meant = " or ".join(
        f"{other}/{count}" for other, count in sorted({*keys}) if [other] == nearest
    )
    hint = f"; did you mean {meant}?" if meant else ""
    return StudioError(f"unknown predicate {name}/{arity}{hint}", position)
