"""The min-max and Łukasiewicz semantics: gates as operations on degrees of truth."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from cmn_studio.engine.circuit import Indices, Values
from cmn_studio.engine.gates import CONSTANT, FALSE, ITE, LEAF, TRUE, Gates
from cmn_studio.engine.jit import inner, kernel


def degrees(gates: Gates, weights: Tensor, *, lukasiewicz: bool) -> Tensor:
    """The roots' degrees of truth, ``[batch, roots]``. The gates must have no loop."""
    found: Tensor = _Degrees.apply(weights, gates, lukasiewicz)  # type: ignore[no-untyped-call]
    return found


class _Degrees(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, gates: Gates, lukasiewicz: bool) -> Tensor:
        rows = np.ascontiguousarray(weights.numpy(force=True))
        ctx.run = partial(_run, *gates.arrays, lukasiewicz, rows)
        return torch.from_numpy(ctx.run(np.zeros((len(rows), 0)))[0]).to(weights.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_degree: Tensor) -> tuple[Tensor, None, None]:
        seeds = np.ascontiguousarray(by_degree.numpy(force=True))
        return torch.from_numpy(ctx.run(seeds)[1]).to(by_degree.device), None, None


@inner
def _both(a: float, b: float, lukasiewicz: bool) -> tuple[float, float, float]:
    """The conjunction, and its derivatives by ``a`` and by ``b``."""
    if lukasiewicz:
        return (a + b - 1, 1.0, 1.0) if a + b > 1 else (0.0, 0.0, 0.0)
    return (a, 1.0, 0.0) if a <= b else (b, 0.0, 1.0)


@inner
def _either(a: float, b: float, lukasiewicz: bool) -> tuple[float, float, float]:
    if lukasiewicz:
        return (a + b, 1.0, 1.0) if a + b < 1 else (1.0, 0.0, 0.0)
    return (a, 1.0, 0.0) if a >= b else (b, 0.0, 1.0)


@inner
def _gate(values: Values, a: int, b: int, c: int, luk: bool) -> tuple[float, float, float, float]:
    """If ``a`` then ``b`` else ``c``, and its three derivatives. And, or and not are its cases."""
    if b == FALSE and c == TRUE:
        return 1 - values[a], -1.0, 0.0, 0.0
    if c == FALSE:
        value, by_a, by_b = _both(values[a], values[b], luk)
        return value, by_a, by_b, 0.0
    if b == TRUE:
        value, by_a, by_c = _either(values[a], values[c], luk)
        return value, by_a, 0.0, by_c
    then, then_by_a, by_b = _both(values[a], values[b], luk)
    otherwise, else_by_a, by_c = _both(1 - values[a], values[c], luk)
    value, by_then, by_else = _either(then, otherwise, luk)
    return value, by_then * then_by_a - by_else * else_by_a, by_then * by_b, by_else * by_c


@kernel
def _run(
    code: Indices, offsets: Indices, roots: Indices, luk: bool, weights: Values, seeds: Values
) -> tuple[Values, Values]:
    """The roots, and the weights' gradient if ``seeds`` has columns."""
    found, gradient = np.empty((len(weights), len(roots))), np.zeros_like(weights)
    values, slopes = np.empty(len(code)), np.empty((len(code), 3))
    for sample in range(len(weights)):
        for gate in range(len(code)):
            operation, a, b, c = code[gate, 0], code[gate, 1], code[gate, 2], code[gate, 3]
            if operation == ITE:
                value, slopes[gate, 0], slopes[gate, 1], slopes[gate, 2] = _gate(
                    values, a, b, c, luk
                )
                values[gate] = value
            else:
                values[gate] = a if operation == CONSTANT else weights[sample, offsets[a] + b]
        flows = np.zeros(len(code))
        for index, root in enumerate(roots):
            found[sample, index] = values[root]
            flows[root] += seeds[sample, index] if seeds.shape[1] else 0.0
        for gate in range(len(code) - 1 if seeds.shape[1] else 0, TRUE, -1):
            if code[gate, 0] == LEAF:
                gradient[sample, offsets[code[gate, 1]] + code[gate, 2]] += flows[gate]
            else:
                for operand in range(3):
                    flows[code[gate, operand + 1]] += flows[gate] * slopes[gate, operand]
    return found, gradient
