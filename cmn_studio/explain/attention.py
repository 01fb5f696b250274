"""The steps of a query, each as a query of its own about the region in focus."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cmn_studio.engine.graph import Atom
from cmn_studio.engine.queries import ground
from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.arithmetic import COMPARISONS
from cmn_studio.logic.bookkeeping import readable
from cmn_studio.logic.terms import (
    Indicator,
    Term,
    Var,
    arguments,
    fresh_variable,
    indicator,
    is_ground,
    join,
    operands,
    substitute,
    variables,
)
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax.writer import write

MAX_STEPS = 40
_CAPTIONS = {goals.UNIQUE: "the one", goals.OR: "either", ("\\=", 2): "another"}


class Focus(NamedTuple):
    """For each region, the atom that holds if ``variable`` can be that region after ``goal``."""

    goal: str
    caption: str
    variable: str
    atoms: dict[str, Atom]


def foci(situation: Situation, query: Term) -> list[Focus]:
    """Goals that say nothing about a region, such as comparisons, have no step."""
    defined = situation.grounder.base.program.predicates
    found: list[Focus] = []
    for goal, earlier in _goals_in_turn(query, [], defined) if situation.regions else ():
        # The start of a query need not be answerable alone, as when it leaves a number unbound.
        with suppress(StudioError):
            if len(found) < MAX_STEPS and (focus := _focus(situation, goal, earlier, defined)):
                found.append(focus)
    return found


def _goals_in_turn(
    query: Term, earlier: list[Term], defined: Container[Indicator]
) -> Iterator[tuple[Term, list[Term]]]:
    for goal in operands(query, ","):
        kind = goals.connective(goal, defined)
        if kind in (goals.COUNT, goals.UNIQUE, goals.OR):
            counted = variables(arguments(goal)[0]) if kind != goals.OR else ()
            apart: dict[Var, Term] = {variable: fresh_variable() for variable in counted}
            outside = [substitute(other, apart) for other in earlier]
            for inner in goals.subgoals(goal, defined):
                yield from _goals_in_turn(inner, outside, defined)
        if kind != goals.COUNT and indicator(goal)[0] not in (*COMPARISONS, "is"):
            yield goal, earlier
        earlier = [*earlier, goal]


def _focus(
    situation: Situation, goal: Term, earlier: Sequence[Term], defined: Container[Indicator]
) -> Focus | None:
    own = goals.free_variables(goal, defined)
    related, linked = _related(earlier, set(own), defined)
    if goals.connective(goal, defined) == goals.UNIQUE:
        own = list(variables(arguments(goal)[0]))
    regions = dict(situation.named) | {name: name for name in situation.regions}
    for variable in sorted(own, key=linked.__contains__):
        answers = ground(situation.grounder, join([*related, goal], ","), [variable]).answers
        if all(answer.args[0] in regions for answer in answers):
            atoms = {regions[answer.args[0]]: answer for answer in answers}
            shown = readable(goal)
            return Focus(write(shown, spaced=True), _caption(shown, defined), variable.name, atoms)
    return None


def _related(
    earlier: Sequence[Term], wanted: set[Var], defined: Container[Indicator]
) -> tuple[list[Term], set[Var]]:
    """The earlier goals that variables link to ``wanted``, and their variables."""
    free = [set(goals.free_variables(goal, defined)) for goal in earlier]
    linked: set[Var] = set()
    while more := {v for used in free if used & (wanted | linked) for v in used} - linked:
        linked |= more
    return [goal for goal, used in zip(earlier, free, strict=True) if used & linked], linked


def _caption(goal: Term, defined: Container[Indicator]) -> str:
    kind = goals.connective(goal, defined)
    if kind == goals.NOT:
        return f"not {_caption(arguments(goal)[0], defined)}"
    if kind == goals.AND:
        return " ".join(_caption(part, defined) for part in operands(goal, ","))
    values = " ".join(write(arg) for arg in arguments(goal) if is_ground(arg))
    name = indicator(goal)[0].replace("_", " ")
    return _CAPTIONS.get(indicator(goal), f"{name} {values}".strip())
