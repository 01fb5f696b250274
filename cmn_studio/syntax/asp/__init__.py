"""NeurASP: answer-set programs with ``nn`` atoms. clingo is loaded only when one is met."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Term, replace_names
from cmn_studio.syntax.asp.ground_program import Unlinked, linked_part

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


def recognises(text: str) -> bool:
    return bool(_OBSERVATION.match(text))


def read_query(text: str, predicates: Mapping[Indicator, Sequence[Clause]]) -> Term:
    """The goal that holds where the constraints of an observation do."""
    from cmn_studio.syntax.asp.observations import read_observation

    goal, part = read_observation(text), linked_part(predicates)
    return replace_names(goal, part.ground.constants) if part and part.ground.constants else goal
