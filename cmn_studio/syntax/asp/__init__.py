"""NeurASP: answer-set programs with ``nn`` atoms. clingo is loaded only when one is met."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Struct, Term, indicator, join, operands, replace_names
from cmn_studio.syntax.asp.ground_program import Unlinked, linked_part

_Predicates = Mapping[Indicator, Sequence[Clause]]
_OWN_SYNTAX = re.compile(
    r"^\s*(?:#(?:const|show)|nn\(\w+\(|@?\d\.\d+\s+[a-z]|\d*\s*\{)|\d\.\.\w", re.MULTILINE
)
_OBSERVATION = re.compile(r"(?:\s|%\*.*?\*%|%[^\n]*\n)*+:-", re.DOTALL)


def read_clauses(text: str, file: str) -> list[Clause]:
    """The probabilistic rules, and one clause that holds the rest until ``link`` grounds it."""
    from cmn_studio.syntax.asp.reading import read_file

    return read_file(text, file)


def link(clauses: list[Clause]) -> list[Clause]:
    """Ground all answer-set files together, with the facts that they read from other files."""
    if not (files := [clause for clause in clauses if type(clause) is Unlinked]):
        return clauses
    from cmn_studio.syntax.asp.linking import linked

    return linked(files, [clause for clause in clauses if type(clause) is not Unlinked])


def mentioned(clauses: list[Clause]) -> Iterator[Indicator]:
    """The predicates that ``link`` will define."""
    return (key for clause in clauses if type(clause) is Unlinked for key in clause.mentions)


def notes(predicates: _Predicates) -> tuple[str, ...]:
    """What clingo would warn of."""
    return part.notes if (part := linked_part(predicates)) else ()


def resembles_program(text: str) -> bool:
    return bool(_OWN_SYNTAX.search(text))


def recognises(text: str) -> bool:
    return bool(_OBSERVATION.match(text))


def read_query(text: str, predicates: _Predicates) -> Term:
    """The goal that holds where the constraints of an observation do."""
    from cmn_studio.syntax.asp.observations import read_observation

    return with_constants(read_observation(text), predicates)


def with_constants(goal: Term, predicates: _Predicates) -> Term:
    """With the values of ``#const``, except in goals that only other notations know."""
    part, key = linked_part(predicates), indicator(goal)
    if not (part and part.ground.constants and isinstance(goal, Struct)):
        return goal
    if key in (goals.AND, goals.OR):
        return join((with_constants(g, predicates) for g in operands(goal, key[0])), key[0])
    if key in predicates and key not in part.predicates:
        return goal
    inner, constants = goals.subgoals(goal, predicates), part.ground.constants
    args = (
        with_constants(a, predicates) if a in inner else replace_names(a, constants)
        for a in goal.args
    )
    return Struct(goal.name, tuple(args), goal.position)
