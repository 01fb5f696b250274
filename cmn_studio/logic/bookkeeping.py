"""The predicates by which Atomese keeps track of what is stored, and how people are shown them."""

from collections.abc import Mapping, Sequence

from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Struct, Term, arguments, compound, join, operands

NODE: Indicator = ("$node", 1)
"""Lists the stored nodes."""
UNVALUED: Indicator = ("$unvalued", 1)
"""Holds of anything, with the truth value of a node that was given none."""
STORED = "$stored "
"""Before a predicate's name: its links that are stored with a strength, as certain facts."""
SHARE = "$share"
"""Divides a world among its stable models."""
STATED = "$stated "
"""Before the name of one of ``LINKS``: those that are neither deduced nor inverted."""
LINKS = {"is_a": "concept", "implies": "predicate"}
"""For each kind of link, the predicate whose weighted facts are its terms' truth values."""

_NESTING = goals.NOT, goals.COUNT, goals.UNIQUE, goals.SOME


def has_valued_links(predicates: Mapping[Indicator, Sequence[Clause]], kind: str) -> bool:
    """Whether ``pln`` adds links of that kind."""
    links, terms = (predicates.get(key, ()) for key in ((kind, 2), (LINKS[kind], 1)))
    has_valued_link = any(clause.is_random for clause in links)
    return has_valued_link or (bool(links) and any(clause.weights for clause in terms))


def readable(goal: Term) -> Term:
    """For display: without the names above."""
    if not isinstance(goal, Struct | str):
        return goal
    name, args = goal.name if isinstance(goal, Struct) else goal, arguments(goal)
    if (key := (name, len(args))) in (goals.AND, goals.OR):
        return join(map(readable, operands(goal, name)), name)
    if key in _NESTING:
        return Struct(name, tuple(map(readable, args)))
    if key in (NODE, UNVALUED):
        return Struct("stored", args) if key == NODE else args[0]
    if name.startswith(STORED):
        return Struct("stored", (compound(name.removeprefix(STORED), args),))
    return compound(name.removeprefix(STATED), args) if name.startswith(STATED) else goal
