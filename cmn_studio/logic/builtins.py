"""Built-in predicates.

Each takes its arguments, where None is an unbound variable, and gives rows to unify them with.
"""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.logic.arithmetic import COMPARISONS, evaluate
from cmn_studio.logic.terms import (
    NIL,
    Indicator,
    Struct,
    Term,
    Text,
    Var,
    fresh_variable,
    is_ground,
    make_list,
    split_list,
    standard_order,
)
from cmn_studio.logic.unify import unify

Argument = Term | None
Rows = Iterable[tuple[Argument, ...]]


def _is_unbound(term: Argument) -> bool:
    return term is None or type(term) is Var


def _term(argument: Argument) -> Term:
    return fresh_variable() if argument is None else argument


def _integer(term: Argument, predicate: str) -> int:
    if type(term) is not int:
        raise StudioError(f"{predicate} needs a whole number here")
    return term


def _items(term: Argument, predicate: str) -> list[Term]:
    items, tail = split_list(_term(term))
    if tail != NIL:
        raise StudioError(f"{predicate} needs a complete list")
    return items


def _equal(left: Argument, right: Argument) -> Rows:
    value = _term(right if left is None else left)
    return [(value, value)]


def _differ(left: Argument, right: Argument) -> bool:
    if left is None or right is None:
        return False
    if is_ground(left) and is_ground(right):
        return left != right
    return unify((left,), (right,)) is None


def _between(low: Argument, high: Argument, value: Argument) -> Rows:
    first = _integer(low, "between/3")
    last = None if high in ("inf", "infinite") else _integer(high, "between/3")
    if _is_unbound(value):
        numbers = itertools.count(first) if last is None else range(first, last + 1)
        return ((low, high, number) for number in numbers)
    number = _integer(value, "between/3")
    return [(low, high, value)] if first <= number and (last is None or number <= last) else []


def _succ(before: Argument, after: Argument) -> Rows:
    number = _integer(after, "succ/2") - 1 if _is_unbound(before) else _integer(before, "succ/2")
    return [(number, number + 1)] if number >= 0 else []


def _plus(left: Argument, right: Argument, total: Argument) -> Rows:
    if _is_unbound(total):
        return [(left, right, _integer(left, "plus/3") + _integer(right, "plus/3"))]
    if _is_unbound(left):
        return [(_integer(total, "plus/3") - _integer(right, "plus/3"), right, total)]
    return [(left, _integer(total, "plus/3") - _integer(left, "plus/3"), total)]


def _length(term: Argument, length: Argument) -> Rows:
    items, tail = split_list(_term(term))
    if type(tail) is not Var:
        return [(term, len(items))] if tail == NIL else []
    missing = _integer(length, "length/2 of an open list") - len(items)
    padded = make_list([*items, *(fresh_variable() for _ in range(missing))])
    return [(padded, length)] if missing >= 0 else []


def _sort(term: Argument, _: Argument) -> Rows:
    return [(term, make_list(sorted(set(_items(term, "sort/2")), key=standard_order)))]


def _msort(term: Argument, _: Argument) -> Rows:
    return [(term, make_list(sorted(_items(term, "msort/2"), key=standard_order)))]


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    return lambda left, right: compare(standard_order(_term(left)), standard_order(_term(right)))


def _numeric(compare: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    return lambda left, right: compare(evaluate(left), evaluate(right))


TESTS: dict[Indicator, Callable[..., bool]] = {
    ("true", 0): lambda: True,
    ("fail", 0): lambda: False,
    ("false", 0): lambda: False,
    ("\\=", 2): _differ,
    ("==", 2): lambda left, right: left is not None and left == right,
    ("\\==", 2): lambda left, right: left is None or left != right,
    ("var", 1): _is_unbound,
    ("nonvar", 1): lambda term: not _is_unbound(term),
    ("ground", 1): lambda term: is_ground(_term(term)),
    ("atom", 1): lambda term: isinstance(term, str) and type(term) is not Text,
    ("atomic", 1): lambda term: isinstance(term, str | int | float),
    ("number", 1): lambda term: isinstance(term, int | float),
    ("integer", 1): lambda term: isinstance(term, int),
    ("float", 1): lambda term: isinstance(term, float),
    ("compound", 1): lambda term: isinstance(term, Struct),
    ("is_list", 1): lambda term: split_list(_term(term))[1] == NIL,
    **{(name, 2): _numeric(compare) for name, compare in COMPARISONS.items()},
    **{(f"@{name}", 2): _ordered(COMPARISONS[name]) for name in ("<", ">", "=<", ">=")},
}
RELATIONS: dict[Indicator, Callable[..., Rows]] = {
    ("=", 2): _equal,
    ("between", 3): _between,
    ("succ", 2): _succ,
    ("plus", 3): _plus,
    ("length", 2): _length,
    ("sort", 2): _sort,
    ("msort", 2): _msort,
}
IS: Indicator = ("is", 2)
BUILT_IN = frozenset({*TESTS, *RELATIONS, IS})
