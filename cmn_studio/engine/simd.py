"""Vectors of ``LANES`` numbers for numba kernels.

The kernels read and write rows of one array, so LLVM cannot prove that a loop over a row is safe
to vectorise, and spends more on checking than on arithmetic. These stay in registers instead.
Operators work lane by lane, and ``>>`` shifts in zeros.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic
from numba.extending import models, overload, register_model

from cmn_studio.engine.jit import helper

LANES = 16
Vector: TypeAlias = Any
_ALIGNMENT = 64

# Kernels call an intrinsic without the first parameter that it is defined with.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _intrinsic


class _VectorType(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Vector({element})")


_FLOATS, _INTEGERS = _VectorType(types.float64), _VectorType(types.int64)
_LLVM = {
    _FLOATS: ir.VectorType(ir.DoubleType(), LANES),
    _INTEGERS: ir.VectorType(ir.IntType(64), LANES),
}


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, _LLVM[vector])  # type: ignore[no-untyped-call]


def _vector_of(element: Any) -> _VectorType:
    return _FLOATS if isinstance(element, types.Float) else _INTEGERS


def _emits(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda _context, builder, _signature, args: emit(builder, *args)


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array_type, row_type = signature.args[:2]
    row = context.cast(builder, args[1], row_type, types.intp)
    data = context.make_array(array_type)(context, builder, args[0]).data
    start = builder.gep(data, [builder.mul(row, row.type(LANES))])
    return builder.bitcast(start, _LLVM[_vector_of(array_type.dtype)].as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any) -> Vector:
    """A row of an array made by ``new_rows``."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_row(context, builder, *call), align=8)

    return _vector_of(array.dtype)(array, row), emit


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=8)

    return types.void(array, row, _vector_of(array.dtype)), emit


@intrinsic
def splat(_: Any, number: Any) -> Vector:
    """The number in every lane."""
    vector = _vector_of(number)
    empty, first = ir.Constant(_LLVM[vector], None), ir.IntType(32)(0)
    zeros = ir.Constant(ir.VectorType(first.type, LANES), None)

    def emit(builder: Any, value: Any) -> Any:
        return builder.shuffle_vector(builder.insert_element(empty, value, first), empty, zeros)

    return _emits(vector(vector.element), emit)


@intrinsic
def reinterpret(_: Any, vector: Any) -> Vector:
    """The bits of floats as integers, or the reverse."""
    other = _INTEGERS if vector == _FLOATS else _FLOATS
    return _emits(other(vector), lambda builder, bits: builder.bitcast(bits, _LLVM[other]))


@intrinsic
def if_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Vector:
    def emit(builder: Any, x: Any, y: Any, *options: Any) -> Any:
        compare = builder.fcmp_ordered if a == _FLOATS else builder.icmp_signed
        return builder.select(compare(">", x, y), *options)

    return _emits(then(a, b, then, otherwise), emit)


def _call(builder: Any, name: str, result: Any, vector: Any) -> Any:
    kind = ir.FunctionType(result, [vector.type])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}i64")
    return builder.call(function, [vector])


@intrinsic
def any_bit(_: Any, vector: Any) -> Any:
    def emit(builder: Any, bits: Any) -> Any:
        joined = _call(builder, "vector.reduce.or", ir.IntType(64), bits)
        return builder.icmp_signed("!=", joined, joined.type(0))

    return _emits(types.boolean(_INTEGERS), emit)


@intrinsic
def count_bits(_: Any, vector: Any) -> Any:
    def emit(builder: Any, bits: Any) -> Any:
        counts = _call(builder, "ctpop", bits.type, bits)
        return _call(builder, "vector.reduce.add", ir.IntType(64), counts)

    return _emits(types.int64(_INTEGERS), emit)


def _define(symbol: Callable[..., Any], on_integers: str, on_floats: str = "") -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(builder: Any, a: Any, b: Any) -> Any:
            if left == _INTEGERS:
                return getattr(builder, on_integers)(a, b)
            return getattr(builder, on_floats)(a, b, flags=["contract"])

        return _emits(left(left, right), emit)

    @overload(symbol)
    def choose(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, _VectorType):
            if left == right:
                return lambda left, right: apply(left, right)
            return lambda left, right: apply(left, splat(right))
        return None


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "sdiv", "fdiv")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")


@helper
def new_rows(count: int, dtype: Any) -> Any:
    """An uninitialised ``[count, LANES]`` array whose rows start on cache lines."""
    memory = np.empty(count * LANES + _ALIGNMENT // 8, dtype)
    skipped = -np.int64(memory.ctypes.data) % _ALIGNMENT // 8
    return memory[skipped : skipped + count * LANES].reshape(count, LANES)
