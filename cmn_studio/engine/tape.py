"""Records arithmetic on numbers, and replays it on batches as one differentiable operation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from cmn_studio.engine.circuit import Indices, Values
from cmn_studio.engine.jit import inner, kernel

CONSTANT, INPUT, SHARED, ADD, SUBTRACT, MULTIPLY, DIVIDE, LESS, MIN, MAX, WHERE, SIGMOID = range(12)


@dataclass(frozen=True, eq=False)
class Tape:
    """A row of ``code`` is an operation and three earlier rows, or else a column to read.

    ``INPUT`` reads one of a sample's ``width`` numbers, and ``SHARED`` one common to all samples.
    """

    code: Indices
    constants: Values
    outputs: Indices
    width: int

    def __call__(self, inputs: Tensor, shared: Tensor) -> Tensor:
        """Float64 ``[batch, outputs]``, on the inputs' device."""
        found: Tensor = _Replay.apply(self, inputs.cpu().double(), shared.cpu().double())  # type: ignore[no-untyped-call]
        return found.to(inputs.device)


def side_by_side(tapes: Sequence[Tape]) -> Tape:
    """One tape with their inputs and outputs in turn."""
    codes, outputs, row, column = [], [], 0, 0
    for tape in tapes:
        code = tape.code.copy()
        code[code[:, 0] > SHARED, 1:] += row
        code[code[:, 0] == INPUT, 1] += column
        codes.append(code)
        outputs.append(tape.outputs + row)
        row, column = row + len(code), column + tape.width
    constants = np.concatenate([tape.constants for tape in tapes])
    return Tape(np.concatenate(codes), constants, np.concatenate(outputs), column)


class Recorder:
    """Equal operations are recorded once, and those on constants not at all."""

    def __init__(self) -> None:
        self._rows: dict[tuple[int, int, int, int] | float, Number] = {}

    def read(self, operation: int, column: int) -> Number:
        return self._number((operation, column, 0, 0))

    def record(self, operation: int, a: Scalar, b: Scalar, c: Scalar) -> Number:
        return self._number((operation, self._row(a), self._row(b), self._row(c)))

    def finish(self, outputs: Sequence[Scalar], width: int) -> Tape:
        rows = np.array([self._row(output) for output in outputs], np.int32)
        code = [key if isinstance(key, tuple) else (CONSTANT, 0, 0, 0) for key in self._rows]
        constants = np.array([0 if isinstance(key, tuple) else key for key in self._rows], float)
        return Tape(np.array(code, np.int32).reshape(-1, 4), constants, rows, width)

    def _row(self, value: Scalar) -> int:
        return (value if isinstance(value, Number) else self._number(value)).row

    def _number(self, key: tuple[int, int, int, int] | float) -> Number:
        if (number := self._rows.get(key)) is None:
            number = self._rows[key] = Number(self, len(self._rows))
        return number


@dataclass(slots=True, eq=False)
class Number:
    """A value that is known only on replay."""

    recorder: Recorder
    row: int

    def __add__(self, other: Scalar) -> Scalar:
        return self if other == 0 else _apply(ADD, self, other)

    def __mul__(self, other: Scalar) -> Scalar:
        return self if other == 1 else 0.0 if other == 0 else _apply(MULTIPLY, self, other)

    def __sub__(self, other: Scalar) -> Scalar:
        return self if other == 0 else _apply(SUBTRACT, self, other)

    def __rsub__(self, other: Scalar) -> Scalar:
        return _apply(SUBTRACT, other, self)

    __radd__, __rmul__ = __add__, __mul__


Scalar: TypeAlias = Number | float


def ratio(a: Scalar, b: Scalar) -> Scalar:
    """0 where ``b`` is."""
    return _apply(DIVIDE, a, b)


def less(a: Scalar, b: Scalar) -> Scalar:
    """1 or 0."""
    return _apply(LESS, a, b)


def least(a: Scalar, b: Scalar) -> Scalar:
    return a if a is b else _apply(MIN, a, b)


def most(a: Scalar, b: Scalar) -> Scalar:
    return a if a is b else _apply(MAX, a, b)


def sigmoid(a: Scalar) -> Scalar:
    return _apply(SIGMOID, a)


def where(condition: Scalar, then: Scalar, otherwise: Scalar) -> Scalar:
    if isinstance(condition, Number) and then != otherwise:
        return _apply(WHERE, condition, then, otherwise)
    return then if condition else otherwise


def _apply(operation: int, a: Scalar, b: Scalar = 0.0, c: Scalar = 0.0) -> Scalar:
    for operand in (a, b, c):
        if isinstance(operand, Number):
            return operand.recorder.record(operation, a, b, c)
    return _operate(operation, a, b, c)[0]  # type: ignore[arg-type]


def _operate(operation: int, a: float, b: float, c: float) -> tuple[float, float, float, float]:
    """The result and its three derivatives. A tie goes to the first operand."""
    if operation == MIN:
        return (a, 1.0, 0.0, 0.0) if a <= b else (b, 0.0, 1.0, 0.0)
    if operation == MAX:
        return (a, 1.0, 0.0, 0.0) if a >= b else (b, 0.0, 1.0, 0.0)
    if operation == ADD:
        return a + b, 1.0, 1.0, 0.0
    if operation == SUBTRACT:
        return a - b, 1.0, -1.0, 0.0
    if operation == MULTIPLY:
        return a * b, b, a, 0.0
    if operation == DIVIDE:
        return (a / b, 1 / b, -a / b / b, 0.0) if b else (0.0, 0.0, 0.0, 0.0)
    if operation == LESS:
        return 1.0 if a < b else 0.0, 0.0, 0.0, 0.0
    if operation == WHERE:
        return (b, 0.0, 1.0, 0.0) if a else (c, 0.0, 0.0, 1.0)
    value = 1 / (1 + math.exp(-a))
    return value, value * (1 - value), 0.0, 0.0


_compiled = inner(_operate)


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, tape: Tape, inputs: Tensor, shared: Tensor) -> Tensor:
        arrays = (tensor.numpy(force=True).copy() for tensor in (inputs, shared))
        ctx.run = partial(_run, tape.code, tape.constants, tape.outputs, *arrays)
        return torch.from_numpy(ctx.run(np.zeros((len(inputs), 0)))[0])

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, seeds: Tensor) -> tuple[None, Tensor, Tensor]:
        _, by_input, by_shared = ctx.run(seeds.numpy(force=True).copy())
        return None, torch.from_numpy(by_input), torch.from_numpy(by_shared)


@kernel
def _run(
    code: Indices,
    constants: Values,
    outputs: Indices,
    inputs: Values,
    shared: Values,
    seeds: Values,
) -> tuple[Values, Values, Values]:
    """The outputs, and both gradients if ``seeds`` has columns."""
    found = np.empty((len(inputs), len(outputs)))
    by_input, by_shared = np.zeros_like(inputs), np.zeros_like(shared)
    values, slopes = constants.copy(), np.zeros((len(code), 3))
    for sample in range(len(inputs)):
        for row in range(len(code)):
            operation, a, b, c = code[row, 0], code[row, 1], code[row, 2], code[row, 3]
            if operation > SHARED:
                values[row], slopes[row, 0], slopes[row, 1], slopes[row, 2] = _compiled(
                    operation, values[a], values[b], values[c]
                )
            elif operation != CONSTANT:
                values[row] = inputs[sample, a] if operation == INPUT else shared[a]
        flows = np.zeros(len(code))
        for index, row in enumerate(outputs):
            found[sample, index] = values[row]
            flows[row] += seeds[sample, index] if seeds.shape[1] else 0.0
        for row in range(len(code) - 1 if seeds.shape[1] else -1, -1, -1):
            if code[row, 0] == INPUT:
                by_input[sample, code[row, 1]] += flows[row]
            elif code[row, 0] == SHARED:
                by_shared[code[row, 1]] += flows[row]
            elif flows[row]:
                for operand in range(3):
                    flows[code[row, operand + 1]] += flows[row] * slopes[row, operand]
    return found, by_input, by_shared
