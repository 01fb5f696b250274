"""The list predicates that walk a whole list. As rules, they would make a table per item."""

import itertools
from collections.abc import Callable, Iterable
from functools import partial

from cmn_studio.logic.arithmetic import apply, as_term, evaluate
from cmn_studio.logic.modes import (
    Argument,
    Rows,
    checked_size,
    fresh_variables,
    integer_of,
    is_unbound,
    items_of,
    term_of,
    wrong_argument,
)
from cmn_studio.logic.terms import (
    NIL,
    Indicator,
    Term,
    Var,
    make_list,
    split_list,
    standard_order,
)
from cmn_studio.logic.unify import unifiable

Relation = Callable[..., Rows]


def _length(term: Argument, length: Argument) -> Rows:
    items, tail = split_list(term_of(term))
    if type(tail) is not Var:
        return [(term, len(items))] if tail == NIL else []
    if is_unbound(length):
        raise wrong_argument("a complete list or a length", term)
    missing = integer_of(length) - len(items)
    return [(make_list([*items, *fresh_variables(missing)]), length)] if missing >= 0 else []


def _proper_length(term: Argument, _: Argument) -> Rows:
    items, tail = split_list(term_of(term))
    return [(term, len(items))] if tail == NIL else []


def _places(base: int, index: Argument, term: Argument) -> tuple[list[Term], Iterable[int]]:
    """A list's items, and the places among them that ``index`` can mean, counted from 0."""
    items, tail = split_list(term_of(term))
    place = None if is_unbound(index) else integer_of(index) - base
    if place is not None and place < len(items):
        return items, [place] if place >= 0 else []
    if type(tail) is Var:
        raise wrong_argument("a complete list", term)
    return items, range(len(items)) if place is None else []


def _nth(base: int, index: Argument, term: Argument, _: Argument) -> Rows:
    items, places = _places(base, index, term)
    return ((place + base, term, items[place]) for place in places)


def _nth_and_rest(base: int, index: Argument, term: Argument, _: Argument, rest: Argument) -> Rows:
    if is_unbound(term):
        term = make_list(fresh_variables(len(items_of(rest)) + 1))
    items = items_of(term)
    for place in _places(base, index, term)[1]:
        yield place + base, term, items[place], make_list(items[:place] + items[place + 1 :])


def _memberchk(wanted: Argument, term: Argument) -> Rows:
    items, tail = split_list(term_of(term))
    for item in items:
        if unifiable(wanted, item):
            return [(item, term)]
    if type(tail) is Var:
        wanted = term_of(wanted)
        return [(wanted, make_list([*items, wanted], term_of(None)))]
    return []


def _numlist(low: Argument, high: Argument, _: Argument) -> Rows:
    first, last = integer_of(low), integer_of(high)
    checked_size(last - first)
    return [(low, high, make_list(range(first, last + 1)))] if first <= last else []


def _flatten(term: Argument, _: Argument) -> Rows:
    flat, pending, visited = [], [term_of(term)], 0
    while pending:
        items, tail = split_list(pending.pop())
        if items:
            pending += [tail, *reversed(items)]
            visited = checked_size(visited + len(items))
        elif tail != NIL:
            flat.append(tail)
    return [(term, make_list(flat))]


def _mapping(function: Callable[[list[Term]], Iterable[Term]]) -> Relation:
    """Relates a list to the list that ``function`` makes of its items."""
    return lambda term, _: [(term, make_list(function(items_of(term))))]


def _summary(function: Callable[[list[Term]], Term]) -> Relation:
    """Relates a list that is not empty to one term."""
    return lambda term, _: [(term, function(items))] if (items := items_of(term)) else []


def _symmetric(variants: Callable[[list[Term]], Iterable[Iterable[Term]]]) -> Relation:
    """Relates two lists, of which either may be given."""

    def relation(left: Argument, right: Argument) -> Rows:
        if split_list(term_of(left))[1] == NIL:
            return ((left, make_list(items)) for items in variants(items_of(left)))
        return ((make_list(items), right) for items in variants(items_of(right)))

    return relation


def _fold(operator: str, items: list[Term]) -> Term:
    total, *others = map(evaluate, items)
    for number in others:
        total = apply((operator, 2), total, number)
    return as_term(total)


def _filtered(term: Argument, others: list[Term], *, shared: bool) -> list[Term]:
    return [
        item for item in items_of(term) if any(unifiable(item, other) for other in others) == shared
    ]


def _subtract(term: Argument, other: Argument, _: Argument) -> Rows:
    return [(term, other, make_list(_filtered(term, items_of(other), shared=False)))]


def _intersection(term: Argument, other: Argument, _: Argument) -> Rows:
    return [(term, other, make_list(_filtered(term, items_of(other), shared=True)))]


def _union(term: Argument, other: Argument, _: Argument) -> Rows:
    return [
        (term, other, make_list(_filtered(term, items_of(other), shared=False), term_of(other)))
    ]


def _delete(term: Argument, unwanted: Argument, _: Argument) -> Rows:
    return [(term, unwanted, make_list(_filtered(term, [term_of(unwanted)], shared=False)))]


def _is_set(term: Argument) -> Rows:
    items, tail = split_list(term_of(term))
    return [(term,)] if tail == NIL and len(set(items)) == len(items) else []


RELATIONS: dict[Indicator, Relation] = {
    ("proper_length", 2): _proper_length,
    ("nth0", 3): partial(_nth, 0),
    ("nth1", 3): partial(_nth, 1),
    ("memberchk", 2): _memberchk,
    ("is_set", 1): _is_set,
    ("last", 2): _summary(lambda items: items[-1]),
    ("sum_list", 2): lambda term, _: [(term, _fold("+", [0, *items_of(term)]))],
    ("max_list", 2): _summary(partial(_fold, "max")),
    ("min_list", 2): _summary(partial(_fold, "min")),
    ("max_member", 2): _summary(lambda items: max(items, key=standard_order)),
    ("min_member", 2): _summary(lambda items: min(items, key=standard_order)),
    ("length", 2): _length,
    ("nth0", 4): partial(_nth_and_rest, 0),
    ("nth1", 4): partial(_nth_and_rest, 1),
    ("numlist", 3): _numlist,
    ("flatten", 2): _flatten,
    ("sort", 2): _mapping(lambda items: sorted(set(items), key=standard_order)),
    ("msort", 2): _mapping(lambda items: sorted(items, key=standard_order)),
    ("list_to_set", 2): _mapping(dict.fromkeys),
    ("reverse", 2): _symmetric(lambda items: [reversed(items)]),
    ("permutation", 2): _symmetric(itertools.permutations),
    ("same_length", 2): _symmetric(lambda items: [fresh_variables(len(items))]),
    ("subtract", 3): _subtract,
    ("intersection", 3): _intersection,
    ("union", 3): _union,
    ("delete", 3): _delete,
}
