"""Reorders the goals that open a body, where they only look up facts and some have very many.

``parent(X, Y), parent(Y, ann)`` would otherwise read every fact of ``parent/2``. Lookups among
ground facts give the same rows in any order.
"""

from collections.abc import Sequence
from itertools import takewhile

from cmn_studio.engine.steps import Call, Direct
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import variables

MANY_FACTS = 10_000


def opening_lookups(body: Sequence[Direct | Call], program: Program) -> list[Call]:
    """The steps that are worth reordering; usually none."""

    def is_lookup(step: Call) -> bool:
        return program.index.has_only_ground_heads(step.predicate) and not (
            step.predicate in program.rules or step.predicate in program.denied
        )

    calls = takewhile(lambda step: type(step) is Call and is_lookup(step), body)
    lookups = [step for step in calls if isinstance(step, Call)]
    sizes = [len(program.predicates[step.predicate]) for step in lookups]
    return lookups if len(lookups) > 1 and max(sizes) > MANY_FACTS else []


def most_bound_first(lookups: Sequence[Call], bound_slots: frozenset[int]) -> list[Call]:
    """Each next lookup is the one with the most arguments bound by then; the first among equals."""
    bound, left, ordered = set(bound_slots), list(lookups), []

    def bound_arguments(step: Call) -> int:
        return sum(all(v.serial in bound for v in variables(term)) for term in step.args.terms)

    while left:
        ordered.append(step := max(left, key=bound_arguments))
        left = [other for other in left if other is not step]
        bound.update(variable.serial for variable in variables(*step.args.terms))
    return ordered
