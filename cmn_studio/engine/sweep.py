"""The plain torch sweep, level by level and in logarithms: for any device and any magnitude."""

import math
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from cmn_studio.engine.circuit import FIRST_WEIGHT, ONE, Circuit
from cmn_studio.engine.kernels import row_levels


class _Targets(NamedTuple):
    """Some slots, and for each term the one among them that it adds to."""

    slots: Tensor
    of_term: Tensor


class _Level(NamedTuple):
    left: Tensor
    right: Tensor
    row: Tensor
    rows: _Targets
    operands: _Targets


_schedules: WeakKeyDictionary[Circuit, dict[torch.device, list[_Level]]] = WeakKeyDictionary()


def evaluate(circuit: Circuit, weights: Tensor) -> tuple[Tensor, Tensor]:
    """The roots and their logarithms, from float64 ``[batch, weights]``."""
    values, logs = _Sweep.apply(weights, circuit)  # type: ignore[no-untyped-call]
    return values, logs


class _Sweep(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, circuit: Circuit) -> tuple[Tensor, Tensor]:
        ctx.circuit, ctx.logs = circuit, forward(circuit, weights)
        logs = ctx.logs[circuit.roots.tolist()].T.contiguous()
        return logs.exp(), logs

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_value: Tensor, by_log: Tensor) -> tuple[Tensor, None]:
        roots = ctx.logs[ctx.circuit.roots.tolist()]
        # An impossible root's logarithm is constant, so it passes nothing on.
        inverse = torch.where(roots > -math.inf, -roots, -math.inf)
        # Logarithms have no sign, so what pushes up and what pushes down travel side by side.
        seeds = [
            torch.logaddexp((s * by_value.T).relu().log(), (s * by_log.T).relu().log() + inverse)
            for s in (1, -1)
        ]
        up, down = backward(ctx.circuit, ctx.logs.repeat(1, 2), torch.cat(seeds, dim=1)).chunk(2)
        return up - down, None


def forward(circuit: Circuit, weights: Tensor) -> Tensor:
    """The logarithm of every slot, ``[slots, batch]``."""
    logs = weights.new_full((circuit.first_row + circuit.rows, len(weights)), -math.inf)
    logs[ONE] = 0
    logs[FIRST_WEIGHT : circuit.first_row] = weights.T.log()
    for level in _schedule(circuit, weights.device):
        _accumulate(logs, level.rows, logs[level.left] + logs[level.right])
    return logs


def backward(circuit: Circuit, logs: Tensor, log_seeds: Tensor) -> Tensor:
    """The gradient at the weights, for positive gradients ``exp(log_seeds)`` at the roots."""
    flows = torch.full_like(logs, -math.inf)
    _accumulate(flows, _targets(torch.from_numpy(circuit.roots).to(logs.device).long()), log_seeds)
    for level in reversed(_schedule(circuit, logs.device)):
        incoming = flows[level.row]
        sent = torch.cat([incoming + logs[level.right], incoming + logs[level.left]])
        _accumulate(flows, level.operands, sent)
    return flows[FIRST_WEIGHT : circuit.first_row].exp().T


def _accumulate(logs: Tensor, targets: _Targets, terms: Tensor) -> None:
    before = logs[targets.slots]
    places = targets.of_term[:, None].expand_as(terms)
    largest = before.scatter_reduce(0, places, terms, "amax").nan_to_num(neginf=0.0)
    scaled = (terms - largest[targets.of_term]).exp()
    logs[targets.slots] = (before - largest).exp().index_add(
        0, targets.of_term, scaled
    ).log() + largest


def _targets(slots: Tensor) -> _Targets:
    return _Targets(*torch.unique(slots, return_inverse=True))


def _schedule(circuit: Circuit, device: torch.device) -> list[_Level]:
    known = _schedules.setdefault(circuit, {})
    if device not in known:
        row = np.repeat(np.arange(circuit.rows), np.diff(circuit.starts))
        level = row_levels(circuit.first_row, circuit.starts, circuit.left, circuit.right)[row]
        terms = np.stack([circuit.left, circuit.right, row + circuit.first_row])
        ordered = torch.from_numpy(terms[:, np.argsort(level, kind="stable")]).to(device)
        counts = np.bincount(level)[1:].tolist()
        known[device] = [
            _Level(part[0], part[1], part[2], _targets(part[2]), _targets(part[:2].flatten()))
            for part in (ordered.split(counts, dim=1) if counts else ())
        ]
    return known[device]
