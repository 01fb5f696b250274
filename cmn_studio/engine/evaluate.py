"""Evaluates a circuit as one differentiable torch operation."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from cmn_studio.engine import kernels, sweep
from cmn_studio.engine.circuit import FIRST_WEIGHT, ONE, Circuit

_SMALLEST_SAFE = 1e-150
"""The product of two values this large cannot underflow."""


def evaluate(circuit: Circuit, weights: Tensor, *, fused: bool = True) -> tuple[Tensor, Tensor]:
    """The roots and their logarithms, ``[batch, roots]``, from float64 ``[batch, weights]``.

    The logarithms stay right where the values underflow. ``fused=False`` runs the plain sweep
    on the CPU too.
    """
    fused = fused and weights.is_cpu
    values, logs = _Evaluate.apply(weights, circuit, fused)  # type: ignore[no-untyped-call]
    return values, logs


class _Evaluate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, circuit: Circuit, fused: bool) -> tuple[Tensor, Tensor]:
        ctx.circuit, ctx.values = circuit, None
        if fused:
            values = np.zeros((circuit.first_row + circuit.rows, len(weights)))
            values[ONE] = 1
            values[FIRST_WEIGHT : circuit.first_row] = weights.detach().numpy().T
            kernels.forward(values, circuit.starts, circuit.left, circuit.right)
            if not _may_have_underflowed(values, circuit):
                ctx.values = values
                roots = torch.from_numpy(values[circuit.roots].T.copy())
                return roots, roots.log()
        ctx.logs = sweep.forward(circuit, weights)
        logs = ctx.logs[circuit.roots.tolist()].T.contiguous()
        return logs.exp(), logs

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_value: Tensor, by_log: Tensor) -> tuple[Tensor, None, None]:
        circuit = ctx.circuit
        if ctx.values is None:
            return _backward_in_logs(circuit, ctx.logs, by_value.T, by_log.T), None, None
        roots = ctx.values[circuit.roots]
        # An impossible root's logarithm is constant, so it passes nothing on.
        seeds = np.divide(by_log.numpy().T, roots, out=np.zeros_like(roots), where=roots > 0)
        gradients = np.zeros_like(ctx.values)
        np.add.at(gradients, circuit.roots, seeds + by_value.numpy().T)
        kernels.backward(ctx.values, gradients, circuit.starts, circuit.left, circuit.right)
        return torch.from_numpy(gradients[FIRST_WEIGHT : circuit.first_row].T.copy()), None, None


def _may_have_underflowed(values: kernels.Values, circuit: Circuit) -> bool:
    """What underflow loses is nothing beside a root of ordinary size."""
    if (values[circuit.roots] >= _SMALLEST_SAFE).all():
        return False
    return bool(((values > 0) & (values < _SMALLEST_SAFE)).any())


def _backward_in_logs(circuit: Circuit, logs: Tensor, by_value: Tensor, by_log: Tensor) -> Tensor:
    roots = logs[circuit.roots.tolist()]
    inverse = torch.where(roots > -math.inf, -roots, -math.inf)
    # Logarithms have no sign, so what pushes up and what pushes down travel side by side.
    seeds = [
        torch.logaddexp((sign * by_value).relu().log(), (sign * by_log).relu().log() + inverse)
        for sign in (1, -1)
    ]
    up, down = sweep.backward(circuit, logs.repeat(1, 2), torch.cat(seeds, dim=1)).chunk(2)
    return up - down
