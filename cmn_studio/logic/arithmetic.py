"""The meaning of arithmetic expressions."""

import math
import operator
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import Indicator, Real, Term, Var, arguments, indicator

MAX_INTEGER_BITS = 12_000
"""Repeated squaring would otherwise fill the memory long before any budget of steps ran out."""
_SMALL = 1e-4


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


_FROM_MATH = """
    sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
    gamma lgamma erf erfc"""
_UNARY: dict[str, Callable[..., Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "\\": operator.invert,
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "float_integer_part": math.trunc,
    "float_fractional_part": lambda x: x - math.trunc(x),
    "integer": int,
    "float": float,
    "truncate": math.trunc,
    "round": round,
    "floor": math.floor,
    "ceiling": math.ceil,
    **{name: getattr(math, name) for name in _FROM_MATH.split()},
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
    "><": operator.xor,
    "exp": math.pow,
    "atan": math.atan2,
    "atan2": math.atan2,
}
FUNCTIONS: dict[Indicator, Callable[..., Any]] = {
    ("pi", 0): lambda: math.pi,
    ("e", 0): lambda: math.e,
    ("epsilon", 0): lambda: sys.float_info.epsilon,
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
    return operation(function)(*values)


@lru_cache(maxsize=256)
def operation(function: Indicator) -> Callable[..., int | float]:
    """The function with its faults put in the user's terms. An unknown one fails when called."""
    name, arity = function
    compute = FUNCTIONS.get(function)

    def checked(*values: int | float) -> int | float:
        if compute is None:
            what = f"{name}/{arity} is not an arithmetic function" if arity else None
            raise StudioError(what or f"{name} is not a number")
        try:
            result: int | float = compute(*values)
            if type(result) is int and result.bit_length() > MAX_INTEGER_BITS:
                raise OverflowError
        except OverflowError:
            raise StudioError(f"the result of {name} is too large") from None
        except (ArithmeticError, TypeError, ValueError) as error:
            shown = " and ".join(map(str, values))
            raise StudioError(f"{name} is not defined for {shown}: {error}") from None
        return result

    return checked


def as_term(number: int | float) -> Term:
    """As in ProbLog a float keeps 15 decimals, so 0.1 + 0.2 is 0.3; a small one keeps 15 digits."""
    if type(number) is int:
        return number
    return Real(round(number, 15) if abs(number) >= _SMALL else f"{number:.15g}")
