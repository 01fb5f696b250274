"""Splits a query that several answers can satisfy into one yes-or-no query for each."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cmn_studio.errors import StudioError
from cmn_studio.explain.views import Answer, Result, Value
from cmn_studio.logic import goals
from cmn_studio.logic.terms import Term, Var, arguments, substitute, variables
from cmn_studio.syntax import atomese
from cmn_studio.syntax.atomese.claims import can_take_values, with_values
from cmn_studio.syntax.atomese.layout import write_atom
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.writer import write
from cmn_studio.ui.state.inspection import canonical

_Claimant = Callable[[Mapping[str, Value], str | None], str]
"""Gives the query for an answer's values, and its term if it has a proof."""


class Claim(NamedTuple):
    """That ``title`` is among the answers. ``answer`` is None where nothing proves it."""

    title: str
    query: str
    answer: Answer | None


def claims(result: Result, regions: Sequence[str]) -> list[Claim]:
    """Likeliest first; none if the query has one right answer."""
    if not result.variables or not (claim_of := _claimant(result)):
        return []
    pairs = zip(result.options, result.answers, strict=True)
    found = [Claim(o.term, claim_of(o.bindings, whole.term), o) for o, whole in pairs]
    if len(result.variables) > 1:
        return found
    titles = {claim.title for claim in found}
    if titles and titles <= set(regions):
        unproved = (name for name in regions if name not in titles)
        asked = result.variables[0]
        return found + [Claim(name, claim_of({asked: name}, None), None) for name in unproved]
    # Answers that exclude each other cannot both be likelier than not.
    return found if sum(each.probability > 0.5 for each in result.options) > 1 else []


def _claimant(result: Result) -> _Claimant | None:
    if atomese.recognises(result.query):
        return _atomese_claimant(result)
    goal = read_query(result.query)

    def claim(values: Mapping[str, Value], term: str | None) -> str:
        named: dict[Var, Term] = {Var(name): value for name, value in values.items()}
        return canonical(term) if term else write(substitute(goal, named), spaced=True)

    return None if _ranges_over(goal, {Var(name) for name in result.variables}) else claim


def _atomese_claimant(result: Result) -> _Claimant | None:
    try:
        query = atomese.read_atom(result.query, {})
    except StudioError:  # It uses what a knowledge file defines.
        return None

    def claim(values: Mapping[str, Value], _: str | None) -> str:
        return write_atom(with_values(query, values))

    return claim if can_take_values(query, set(result.variables)) else None


def _ranges_over(goal: Term, asked: set[Var]) -> bool:
    """Whether a count or unique runs through one of ``asked``, so that no value can replace it."""
    ranging = goals.connective(goal) in (goals.COUNT, goals.UNIQUE)
    if ranging and asked & set(variables(arguments(goal)[0])):
        return True
    return any(_ranges_over(part, asked) for part in goals.subgoals(goal))
