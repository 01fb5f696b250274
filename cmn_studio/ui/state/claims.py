"""Splits a query that several answers can satisfy into one yes-or-no query for each."""

from collections.abc import Sequence
from typing import NamedTuple

from cmn_studio.explain.views import Answer, Result
from cmn_studio.logic import goals
from cmn_studio.logic.terms import Term, Var, arguments, substitute, variables
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.writer import write
from cmn_studio.ui.state.inspection import canonical


class Claim(NamedTuple):
    """That ``title`` is among the answers. ``answer`` is None where nothing proves it."""

    title: str
    query: str
    answer: Answer | None


def claims(result: Result, regions: Sequence[str]) -> list[Claim]:
    """Likeliest first; none if the query has one right answer."""
    goal = read_query(result.query)
    if not result.variables or _ranges_over(goal, {Var(name) for name in result.variables}):
        return []
    pairs = zip(result.options, result.answers, strict=True)
    found = [Claim(option.term, canonical(whole.term), option) for option, whole in pairs]
    if len(result.variables) > 1:
        return found
    titles = {claim.title for claim in found}
    if titles and titles <= set(regions):
        asked = Var(result.variables[0])
        unproved = (name for name in regions if name not in titles)
        return found + [
            Claim(name, write(substitute(goal, {asked: name}), spaced=True), None)
            for name in unproved
        ]
    # Answers that exclude each other cannot both be likelier than not.
    return found if sum(each.probability > 0.5 for each in result.options) > 1 else []


def _ranges_over(goal: Term, asked: set[Var]) -> bool:
    """Whether a count or unique runs through one of ``asked``, so that no value can replace it."""
    ranging = goals.connective(goal) in (goals.COUNT, goals.UNIQUE)
    if ranging and asked & set(variables(arguments(goal)[0])):
        return True
    return any(_ranges_over(part, asked) for part in goals.subgoals(goal))
