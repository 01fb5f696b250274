"""Goals that cannot hold together, whatever the image shows."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from cmn_studio.logic import goals
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Term, Var, arguments, compound, indicator, is_ground

_VALUE = Var("Value")


def any_value(program: Program, goal: Term) -> Term | None:
    """The goal with its value left open, where one module alone chooses among exclusive values."""
    clauses = program.predicates.get(indicator(goal), ())
    if len(clauses) != 1 or not (neural := clauses[0].neural) or neural.values is None:
        return None
    pairs = list(zip(arguments(clauses[0].heads[0]), arguments(goal), strict=True))
    if not all(is_ground(given) for place, given in pairs if place == neural.output):
        return None
    return compound(indicator(goal)[0], (_VALUE if p == neural.output else a for p, a in pairs))


def clashing(program: Program, literals: Iterable[Term]) -> list[tuple[Term, Term]]:
    """Two values of one choice, or a goal and its negation."""
    distinct = dict.fromkeys(literals)
    choices: defaultdict[Term | None, list[Term]] = defaultdict(list)
    for literal in distinct:
        choices[any_value(program, literal)].append(literal)
    choices.pop(None, None)
    negations = (goal for goal in distinct if goals.connective(goal) == goals.NOT)
    return [
        *(pair for values in choices.values() for pair in combinations(values, 2)),
        *((arguments(goal)[0], goal) for goal in negations if arguments(goal)[0] in distinct),
    ]
