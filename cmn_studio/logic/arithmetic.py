"""The meaning of arithmetic expressions."""

import math
import operator
from collections.abc import Callable
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import Indicator, Real, Term, Var, arguments, indicator

MAX_INTEGER_BITS = 12_000
"""Repeated squaring would otherwise fill the memory long before any budget of steps ran out."""


def _power(base: float, exponent: float) -> float:
    if isinstance(base, int) and isinstance(exponent, int) and exponent >= 0:
        if (abs(base).bit_length() - 1) * exponent > MAX_INTEGER_BITS:
            raise OverflowError
        return int(base**exponent)
    return math.pow(base, exponent)


def _shift_left(number: int, places: int) -> int:
    if places > MAX_INTEGER_BITS:
        raise OverflowError
    return number << places


_UNARY: dict[str, Callable[..., Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "\\": operator.invert,
    "abs": abs,
    "sign": lambda x: type(x)((x > 0) - (x < 0)),
    "integer": int,
    "float": float,
    "truncate": math.trunc,
    "round": round,
    "floor": math.floor,
    "ceiling": math.ceil,
    **{
        name: getattr(math, name)
        for name in ("sqrt", "exp", "log", "log10", "sin", "cos", "tan", "asin", "acos", "atan")
    },
}
# Division and remainders round as ProbLog's do, which is as Python's.
_BINARY: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "div": operator.floordiv,
    "mod": operator.mod,
    "rem": operator.mod,
    "**": _power,
    "^": _power,
    "<<": _shift_left,
    ">>": operator.rshift,
    "/\\": operator.and_,
    "\\/": operator.or_,
    "xor": operator.xor,
    "min": min,
    "max": max,
    "atan2": math.atan2,
}
FUNCTIONS: dict[Indicator, Callable[..., Any]] = {
    ("pi", 0): lambda: math.pi,
    ("e", 0): lambda: math.e,
    ("inf", 0): lambda: math.inf,
    **{(name, 1): function for name, function in _UNARY.items()},
    **{(name, 2): function for name, function in _BINARY.items()},
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=<": operator.le,
    ">=": operator.ge,
    "=:=": operator.eq,
    "=\\=": operator.ne,
}


def evaluate(term: Term | None) -> int | float:
    """The value of an expression, as a plain Python number. None is an unbound variable."""
    if type(term) is int:
        return term
    if isinstance(term, float):
        return float(term)
    if term is None or type(term) is Var:
        raise StudioError("arithmetic needs a value for each variable; bind them earlier")
    return apply(indicator(term), *map(evaluate, arguments(term)))


def apply(function: Indicator, *values: int | float) -> int | float:
    name, arity = function
    if function not in FUNCTIONS:
        what = f"{name}/{arity} is not an arithmetic function" if arity else None
        raise StudioError(what or f"{name} is not a number")
    try:
        result: int | float = FUNCTIONS[function](*values)
        if type(result) is int and result.bit_length() > MAX_INTEGER_BITS:
            raise OverflowError
    except OverflowError:
        raise StudioError(f"the result of {name} is too large") from None
    except (ArithmeticError, TypeError, ValueError) as error:
        shown = " and ".join(map(str, values))
        raise StudioError(f"{name} is not defined for {shown}: {error}") from None
    return result


def as_term(number: int | float) -> Term:
    return number if type(number) is int else Real(number)
