"""Says why an answer is missing or improbable."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import torch

from cmn_studio.engine.inference import EXACT
from cmn_studio.engine.questions import NO, YES, Posed
from cmn_studio.engine.semantics import brief_budget
from cmn_studio.errors import StudioError
from cmn_studio.explain.answers import ask
from cmn_studio.explain.attempts import Attempts
from cmn_studio.explain.clashes import clashing
from cmn_studio.explain.hints import unknown_names, unknown_values
from cmn_studio.explain.near_misses import Search
from cmn_studio.explain.tree import caption
from cmn_studio.explain.why_not_views import LIKELY, Attempt, Cause, Finding, WhyNot
from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.program import Program, library
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    arguments,
    compound,
    indicator,
    is_ground,
    join,
    renamed,
)
from cmn_studio.logic.unify import Substitution
from cmn_studio.logic.vocabulary import MAX_LISTED_VALUES, vocabulary
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax.asp.ground_program import MARK
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.problog import read_term

_CUT = "The search was cut short, so a closer proof or a deeper cause may exist."
_CLINGO = "Clingo drops the instances of an answer-set rule that cannot hold, so none is shown."


@torch.no_grad()
def why_not(
    situation: Situation,
    query: str,
    answer: str | None,
    semantics: str,
    knowledge: Program,
    labels: Iterable[Term],
) -> WhyNot:
    """``answer`` is spelt as an option is, if it is one. ``labels`` are those in use that hold."""
    situation = situation.under(semantics)
    read = _read_by(knowledge, read_query(query, knowledge.predicates))
    conflicts = tuple(
        Finding(caption(label), "holds", 1.0, situation.regions_in(label), source="label")
        for pair in clashing(knowledge, (label for label in labels if indicator(label) in read))
        for label in pair
    )
    try:
        found = _explained(situation, query, answer, semantics, knowledge)
    except StudioError as error:
        if error.message.startswith("unknown predicate"):
            cause: Cause = "misspelt" if "did you mean" in error.message else "no_rule"
            in_rule = error.position and error.position.file != "query"
            return WhyNot(answer, None, cause, str(error) if in_rule else error.message)
        if not (conflicts and error.message.endswith("exclude each other")):
            raise
        return WhyNot(answer, None, "conflicting_labels", error.message, conflicts=conflicts)
    if not conflicts:
        return found
    summary = f"the labels {conflicts[0].term} and {conflicts[1].term} exclude each other"
    notes = (found.summary, *found.notes)
    return replace(
        found, cause="conflicting_labels", summary=summary, conflicts=conflicts, notes=notes
    )


def _read_by(program: Program, query: Term) -> set[Indicator]:
    found: set[Indicator] = set()
    bodies = [query]
    for body in bodies:
        for key in set(map(indicator, goals.calls(body, program.predicates))) - found:
            found.add(key)
            bodies += (rule.body for rule in program.rules.get(key, ()) if rule.body is not None)
    return found


def _explained(
    situation: Situation, query: str, answer: str | None, semantics: str, knowledge: Program
) -> WhyNot:
    result = ask(situation, query, semantics, brief_budget(semantics))
    posed = situation.pose(query)
    answer = answer if answer or result.variables else YES
    if not result.variables and answer not in (YES, NO):
        raise StudioError(f"the answer to this query is yes or no, not {answer!r}")
    own = [option for option in result.options if answer in (None, option.term)]
    chance = own[0].probability if own else 0.0
    if chance >= LIKELY:
        summary = f"{own[0].term} holds, with {chance:.3g}"
        return WhyNot(answer, chance, "holds", summary, method=result.method)
    search = Search(situation, semantics, posed.given)
    goal, bound = _claim(posed, answer, search.program)
    attempts = Attempts(situation, search, knowledge).of_query(goal, bound)
    goal = search.instance(goal, bound)
    faults = [*unknown_names(situation, goal), *unknown_values(knowledge, goal)]
    faults += () if chance or faults else _near_names(search, knowledge, goal)
    clash = () if chance and result.method == EXACT else _contradiction(attempts)
    undefined = () if chance else _undefined(search, goal)
    cause, summary = _verdict(faults, clash, undefined, attempts[0])
    has_answer_sets = MARK in (name for name, _ in search.program.predicates)
    notes = dict.fromkeys(
        [*faults, *result.hints, *[_CUT] * search.is_cut, *[_CLINGO] * has_answer_sets]
    )
    notes.pop(summary, None)
    method = next((m for m in search.methods if m != EXACT), result.method)
    return WhyNot(answer, chance, cause, summary, attempts, (), method, tuple(notes))


def _claim(posed: Posed, answer: str | None, program: Program) -> tuple[Term, Substitution]:
    goal, names = posed.grounding.goal, posed.grounding.variables
    if not names and answer == NO:
        applies = goals.presupposition(goal, program.predicates)
        return join([*applies, Struct(goals.NOT[0], (goal,))], ","), {}
    if not names or answer is None:
        return goal, {}
    if atom := posed.options.get(answer):
        return goal, dict(zip(names, renamed(atom.args), strict=True))
    if len(names) > 1:
        asked = " and ".join(name.name for name in names)
        raise StudioError(
            f"the query asks for {asked}; write their values into it, or start all but one with _"
        )
    with suppress(StudioError):
        if is_ground(value := read_term(answer)):
            return goal, {names[0]: value}
    return goal, {names[0]: answer}


def _verdict(
    faults: Sequence[str], clash: Sequence[str], undefined: Iterable[str], closest: Attempt
) -> tuple[Cause, str]:
    if faults:
        return "misspelt", faults[0]
    if clash:
        return "contradiction", f"{' and '.join(clash)} cannot hold together"
    for name in undefined:
        return "no_rule", f"no fact, label or rule says anything of {name}"
    if (culprit := _culprit(closest)) is None:
        if any(each.status == "untried" for each in closest.literals):
            return "closest", "the search was cut short before it found a goal that breaks"
        return "closest", "no one goal breaks the closest proof, but they rarely hold together"
    if culprit.status == "failed":
        return "closest", f"the closest proof breaks at {culprit.term}, which fails"
    source = f" from {culprit.source}" if culprit.source not in (None, "fact", "label") else ""
    chance = f"{culprit.probability:.3g}{source}"
    return "closest", f"the closest proof breaks at {culprit.term}, which has only {chance}"


def _contradiction(attempts: Sequence[Attempt]) -> tuple[str, ...]:
    """That of the closest proof, if each has one."""
    found = [
        attempt.clash
        or next(filter(None, (_contradiction(each.attempts) for each in attempt.literals)), ())
        for attempt in attempts
    ]
    return found[0] if found and all(found) else ()


def _culprit(attempt: Attempt) -> Finding | None:
    broken = [each for each in attempt.literals if each.status in ("failed", "improbable")]
    if not broken:
        return None
    weakest = min(broken, key=lambda each: each.probability or 0)
    # A count that is out of reach is not the fault of its nearest further member.
    is_deeper = weakest.attempts and not (weakest.instead and weakest.status == "failed")
    return (_culprit(weakest.attempts[0]) if is_deeper else None) or weakest


def _needed(search: Search, goal: Term) -> Iterator[Term]:
    """The query's own plain goals that have no answer, whatever their variables are."""
    for part in goals.subgoals(goal) if indicator(goal) == goals.AND else [goal]:
        is_plain = goals.connective(part) is None and not goals.meta_call(part)
        if is_plain and search.answers(part) == []:
            yield part


def _undefined(search: Search, goal: Term) -> Iterator[str]:
    for part in _needed(search, goal):
        name, arity = key = indicator(part)
        is_given = key in BUILT_IN or key in library().predicates
        is_empty = not (is_given or search.program.predicates.get(key))
        if is_empty and search.answers(compound(name, renamed([None] * arity))) == []:
            yield f"{name}/{arity}"


def _near_names(search: Search, knowledge: Program, goal: Term) -> Iterator[str]:
    if not (failing := list(_needed(search, goal))):
        return
    known = {(p.name, len(p.arguments)): p.arguments for p in vocabulary(knowledge)}
    for part in failing:
        for place, given in zip(known.get(indicator(part), ()), arguments(part), strict=False):
            is_listed = len(place.values) < MAX_LISTED_VALUES and not place.takes_any_word
            if is_listed and isinstance(given, str) and given not in place.values:
                for near in difflib.get_close_matches(given, list(map(str, place.values)), 1, 0.8):
                    yield f"{indicator(part)[0]} has no value {given}; did you mean {near}?"
