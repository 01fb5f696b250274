"""The two kinds of number that the CPU sweep is compiled for.

A plain number is a vector of floats. An extended one pairs it with a vector of integer exponents,
and so never underflows, at a few times the cost. Each function here takes either kind.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import overload

from cmn_studio.engine.jit import inner
from cmn_studio.engine.simd import Vector, if_greater, load, new_rows, reinterpret, splat, store

Number: TypeAlias = Any
Slots: TypeAlias = Any

_BIAS, _FRACTION_BITS, _EXPONENT_MASK = 1023, 52, 0x7FF
_ZERO_EXPONENT = -(1 << 40)


def _either(plain: Callable[..., Any], extended: Callable[..., Any]) -> Callable[..., Any]:
    """A function for kernels that is ``extended`` where its first argument is a pair."""

    def function(*args: Any) -> Any:
        raise TypeError("only kernels can call this")

    @overload(function, strict=False)
    def choose(*args):  # type: ignore[no-untyped-def]
        return extended if isinstance(args[0], types.BaseTuple) else plain

    return function


@inner
def _power_of_two(exponent: Vector) -> Vector:
    """Zero below the range of floats, and infinite above."""
    field = exponent + _BIAS
    field = if_greater(field, splat(0), field, splat(0))
    field = if_greater(field, splat(_EXPONENT_MASK), splat(_EXPONENT_MASK), field)
    return reinterpret(field << _FRACTION_BITS)


@inner
def _put_normalised(slots: Slots, slot: int, number: Number) -> None:
    mantissa, exponent = _normalised(number[0], number[1])
    store(slots[0], slot, mantissa)
    store(slots[1], slot, exponent)


@inner
def _normalised(mantissa: Vector, exponent: Vector) -> Number:
    """With a mantissa from 1 to 2 in size, or zero with an exponent that loses to every other."""
    bits = reinterpret(mantissa)
    field = (bits >> _FRACTION_BITS) & _EXPONENT_MASK
    scaled = reinterpret(bits - ((field - _BIAS) << _FRACTION_BITS))
    return (
        if_greater(field, splat(0), scaled, splat(0.0)),
        if_greater(field, splat(0), exponent + field - _BIAS, splat(_ZERO_EXPONENT)),
    )


def _multiply_add(a: Number, b: Number, c: Number) -> Number:
    exponent = a[1] + b[1]
    top = if_greater(exponent, c[1], exponent, c[1])
    return a[0] * b[0] * _power_of_two(exponent - top) + c[0] * _power_of_two(c[1] - top), top


@inner
def _inverse(vector: Vector) -> Vector:
    return if_greater(vector, splat(0.0), splat(1.0) / vector, splat(0.0))


PLAIN, EXTENDED = None, (0,)
new_slots = _either(
    lambda kind, count: new_rows(count, np.float64),
    lambda kind, count: (new_rows(count, np.float64), new_rows(count, np.int64)),
)
get = _either(
    lambda slots, slot: load(slots, slot),
    lambda slots, slot: (load(slots[0], slot), load(slots[1], slot)),
)
put = _either(
    lambda slots, slot, number: store(slots, slot, number),
    lambda slots, slot, number: _put_normalised(slots, slot, number),
)
from_floats = _either(
    lambda kind, vector: vector,
    lambda kind, vector: _normalised(vector, splat(0)),
)
to_floats = _either(lambda number: number, lambda number: number[0] * _power_of_two(number[1]))
parts = _either(lambda number: (number, splat(0)), lambda number: number)
"""The mantissas and the exponents."""
multiply_add = _either(lambda a, b, c: a * b + c, _multiply_add)
inverse_or_zero = _either(
    lambda number: _inverse(number),
    lambda number: _normalised(_inverse(number[0]), splat(0) - number[1]),
)
