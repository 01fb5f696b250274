"""Built-in predicates. A test says whether it holds; a relation gives its solutions."""

import itertools
import math
from collections.abc import Callable
from typing import Any

from cmn_studio.errors import BudgetError
from cmn_studio.logic import lists
from cmn_studio.logic.arithmetic import COMPARISONS, evaluate
from cmn_studio.logic.modes import (
    Argument,
    Rows,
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
    Real,
    Struct,
    Term,
    Text,
    Var,
    compound,
    is_ground,
    make_list,
    split_list,
    standard_order,
    variables,
)
from cmn_studio.logic.unify import resolve, unifiable, unify
from cmn_studio.words import plain_word, spellings


def _equal(left: Argument, right: Argument) -> Rows:
    value = term_of(right if left is None else left)
    return [(value, value)]


def _subsumes(general: Argument, specific: Argument) -> bool:
    special = term_of(specific)
    if (bound := unify((term_of(general),), (special,))) is None:
        return False
    after = [resolve(variable, bound) for variable in set(variables(special))]
    return all(type(term) is Var for term in after) and len(set(after)) == len(after)


def _between(low: Argument, high: Argument, value: Argument) -> Rows:
    first = integer_of(low)
    last = None if high in ("inf", "infinite") else integer_of(high)
    if is_unbound(value):
        numbers = itertools.count(first) if last is None else range(first, last + 1)
        return ((low, high, number) for number in numbers)
    number = integer_of(value)
    return [(low, high, value)] if first <= number and (last is None or number <= last) else []


def _succ(before: Argument, after: Argument) -> Rows:
    number = integer_of(after) - 1 if is_unbound(before) else integer_of(before)
    return [(number, number + 1)]


def _plus(left: Argument, right: Argument, total: Argument) -> Rows:
    if is_unbound(total):
        return [(left, right, integer_of(left) + integer_of(right))]
    if is_unbound(left):
        return [(integer_of(total) - integer_of(right), right, total)]
    return [(left, integer_of(total) - integer_of(left), total)]


def _parts(term: Term) -> tuple[Term, ...]:
    return (term.name, *term.args) if isinstance(term, Struct) else (term,)


def _assembled(name: Argument, args: list[Term]) -> Term:
    if isinstance(name, str):
        return compound(str(name), args)
    if args or not isinstance(name, int | float):
        raise wrong_argument("a name", name)
    return name


def _univ(term: Argument, parts: Argument) -> Rows:
    if not is_unbound(term):
        return [(term, make_list(_parts(term_of(term))))]
    name, *args = items_of(parts) or [NIL]
    return [(_assembled(name, args), parts)]


def _functor(term: Argument, name: Argument, arity: Argument) -> Rows:
    if is_unbound(term):
        term = _assembled(name, fresh_variables(integer_of(arity)))
    name, *args = _parts(term_of(term))
    return [(term, name, len(args))]


def _arg(index: Argument, term: Argument, _: Argument) -> Rows:
    if is_unbound(term):
        raise wrong_argument("a compound term", term)
    wanted = None if is_unbound(index) else integer_of(index)
    args = enumerate(_parts(term_of(term))[1:], 1)
    return [(place, term, arg) for place, arg in args if wanted in (None, place)]


def _compare(_: Argument, left: Argument, right: Argument) -> Rows:
    first, second = standard_order(term_of(left)), standard_order(term_of(right))
    return [("<" if first < second else ">" if first > second else "=", left, right)]


def _atom_number(name: Argument, number: Argument) -> Rows:
    if is_unbound(name) and isinstance(number, int | float):
        return [(repr(number), number)]
    if not isinstance(name, str):
        raise wrong_argument("a name or a number", name)
    try:
        value = int(name) if name.lstrip("+-").isdigit() else Real(name)
    except ValueError:
        return []
    return [(name, value)] if isinstance(value, int) or math.isfinite(value) else []


def _plain_word(word: Argument, _: Argument) -> Rows:
    if is_unbound(word):
        raise wrong_argument("a name", word)
    if isinstance(word, Struct):
        return []
    return [(word, plain_word(word) if isinstance(word, str) else word)]


def _other_spelling(word: Argument, _: Argument) -> Rows:
    others = spellings(word) if isinstance(word, str) else ()
    return [(word, other) for other in others if other != word]


def _is_list(term: Argument) -> bool:
    """As in ProbLog, a list may end in a variable."""
    items, tail = split_list(term_of(term))
    return tail == NIL or (bool(items) and type(tail) is Var)


def _is_atom(term: Argument) -> bool:
    return isinstance(term, str) and type(term) is not Text


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    return lambda *sides: compare(*(standard_order(term_of(side)) for side in sides))


def _numeric(compare: Callable[[Any, Any], bool]) -> Callable[..., bool]:
    return lambda left, right: compare(evaluate(left), evaluate(right))


def _refuse(reason: Term) -> bool:
    """Stands for what a reader could not translate within its limits."""
    raise BudgetError(str(reason))


TESTS: dict[Indicator, Callable[..., bool]] = {
    ("$refuse", 1): _refuse,
    ("true", 0): lambda: True,
    ("fail", 0): lambda: False,
    ("false", 0): lambda: False,
    ("\\=", 2): lambda left, right: not unifiable(left, right),
    ("==", 2): lambda left, right: left is not None and left == right,
    ("\\==", 2): lambda left, right: left is None or left != right,
    ("subsumes_term", 2): _subsumes,
    ("var", 1): is_unbound,
    ("nonvar", 1): lambda term: not is_unbound(term),
    ("ground", 1): lambda term: is_ground(term_of(term)),
    ("atom", 1): _is_atom,
    ("atomic", 1): lambda term: isinstance(term, str | int | float),
    ("simple", 1): lambda term: not isinstance(term, Struct),
    ("number", 1): lambda term: isinstance(term, int | float),
    ("integer", 1): lambda term: isinstance(term, int),
    ("float", 1): lambda term: isinstance(term, float),
    ("compound", 1): lambda term: isinstance(term, Struct),
    ("callable", 1): lambda term: isinstance(term, Struct) or _is_atom(term),
    ("is_list", 1): _is_list,
    **{(name, 2): _numeric(compare) for name, compare in COMPARISONS.items()},
    **{(f"@{name}", 2): _ordered(COMPARISONS[name]) for name in ("<", ">", "=<", ">=")},
}
RELATIONS: dict[Indicator, Callable[..., Rows]] = {
    ("=", 2): _equal,
    ("between", 3): _between,
    ("succ", 2): _succ,
    ("plus", 3): _plus,
    ("=..", 2): _univ,
    ("functor", 3): _functor,
    ("arg", 3): _arg,
    ("compare", 3): _compare,
    ("atom_number", 2): _atom_number,
    ("plain_word", 2): _plain_word,
    ("other_spelling", 2): _other_spelling,
    **lists.RELATIONS,
}
IS: Indicator = ("is", 2)
BUILT_IN = frozenset({*TESTS, *RELATIONS, IS})
