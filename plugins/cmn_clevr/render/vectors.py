"""Three-vectors as tuples, which numba keeps in registers."""

import math
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba

from cmn_clevr.camera import Floats

Vector = tuple[float, float, float]
P = ParamSpec("P")
R = TypeVar("R")

# Without _nrt=False, counting references to the tables would cost more than the arithmetic.
_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "nogil": True, "_nrt": False}


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    return cast(Callable[P, R], numba.njit(function, **_OPTIONS))


@compiled
def vector_at(table: Floats, row: int, column: int) -> Vector:
    return table[row, column], table[row, column + 1], table[row, column + 2]


@compiled
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@compiled
def plus_scaled(a: Vector, b: Vector, factor: float) -> Vector:
    return a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor


@compiled
def tinted(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def unit(a: Vector) -> Vector:
    return scaled(a, 1 / math.sqrt(dot(a, a) + 1e-18))


@compiled
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@compiled
def smoothstep(low: float, high: float, value: float) -> float:
    share = clamp((value - low) / (high - low), 0.0, 1.0)
    return share * share * (3 - 2 * share)
