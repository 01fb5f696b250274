"""Evaluates a circuit with the Triton kernels, once they have matched the plain sweep on it."""

import warnings
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from cmn_studio.engine.circuit import Circuit
from cmn_studio.engine.gpu_check import Probe
from cmn_studio.engine.gpu_schedule import Schedule, schedule
from cmn_studio.engine.intake import is_capturing

_WARP = 32

_Tape = tuple[Tensor, Tensor]
"""Mantissas and exponents, ``[batch, slots]``."""

_checked: WeakKeyDictionary[Circuit, dict[torch.device, Schedule | None]] = WeakKeyDictionary()
_distrusted: set[torch.device] = set()


def evaluate(circuit: Circuit, weights: Tensor) -> tuple[Tensor, Tensor] | None:
    """The roots and their logarithms, ``[batch, roots]``, from float64 ``[batch, weights]``.

    Returns None where the kernels cannot be used. The first call for a circuit and device checks
    them against the plain sweep. Later calls never wait for the device, so a CUDA graph can
    capture them.
    """
    if weights.dtype != torch.float64 or weights.shape[1:] != (circuit.weights,):
        # The kernels would read past the end of it.
        found = f"{weights.dtype} {list(weights.shape)}"
        raise ValueError(f"the weights must be float64 [batch, {circuit.weights}], not {found}")
    device = weights.device
    if device in _distrusted or not _has_triton():
        return None
    known = _checked.setdefault(circuit, {})
    if device not in known:
        if is_capturing(device):
            return None
        known[device] = _first_use(circuit, device)
    if (plan := known[device]) is None:
        return None
    values, logs = _Evaluate.apply(weights, plan)  # type: ignore[no-untyped-call]
    return values, logs


class _Evaluate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, plan: Schedule) -> tuple[Tensor, Tensor]:
        values, logs, tape = _forward(plan, weights)
        ctx.plan = plan
        ctx.save_for_backward(*tape)
        return values, logs

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_values: Tensor, by_logs: Tensor) -> tuple[Tensor, None]:
        return _backward(ctx.plan, ctx.saved_tensors, by_values, by_logs), None


@cache
def _has_triton() -> bool:
    return find_spec("triton") is not None


@cache
def _kernels() -> ModuleType:
    """Imported late: Triton may be absent, and is slow to load."""
    return import_module("cmn_studio.engine.gpu_kernels")


def _first_use(circuit: Circuit, device: torch.device) -> Schedule | None:
    try:
        if device.type != "cuda" and not _kernels().INTERPRETED:
            return None
        probe = Probe(circuit, device)
        if probe.smallest_log < _kernels().SMALLEST_LOG:
            return None
        plan = schedule(circuit, device)
        values, logs, tape = _forward(plan, probe.weights)
        fault = probe.fault(values, logs, _backward(plan, tape, probe.by_values, probe.by_logs))
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # Triton's compiler, its C compiler and the driver share no class.
        fault = f"{type(error).__name__}: {error}"
    if fault is None:
        return plan
    _distrusted.add(device)
    message = f"the fused kernel is not used on {device}, so reasoning will be slower: {fault}"
    warnings.warn(message, RuntimeWarning, stacklevel=1)
    return None


def _new_tape(like: Tensor, slots: int) -> _Tape:
    shape = len(like), slots
    return like.new_empty(shape), like.new_empty(shape, dtype=torch.int32)


def _forward(plan: Schedule, weights: Tensor) -> tuple[Tensor, Tensor, _Tape]:
    sweep, roots = plan.forward, len(plan.roots)
    values, logs = weights.new_empty(len(weights), roots), weights.new_empty(len(weights), roots)
    tape = _new_tape(weights, sweep.slots)
    tensors = weights.contiguous(), values, logs, *tape, plan.roots, *sweep[:3]
    sizes = len(sweep.tiles), sweep.slots, plan.weights, roots
    _launch(_kernels().forward, tensors, sizes, plan.width)
    return values, logs, tape


def _backward(plan: Schedule, tape: _Tape, by_values: Tensor, by_logs: Tensor) -> Tensor:
    sweep, roots = plan.backward, len(plan.roots)
    seeds = by_values.contiguous(), by_logs.contiguous()
    by_weights = by_values.new_empty(len(by_values), plan.weights)
    tensors = *seeds, by_weights, *_new_tape(by_values, sweep.slots), *tape, plan.roots, *sweep[:3]
    sizes = len(sweep.tiles), sweep.slots, plan.forward.slots, plan.first_seed, plan.weights, roots
    _launch(_kernels().backward, tensors, sizes, plan.width)
    return by_weights


def _launch(kernel: Any, tensors: tuple[Tensor, ...], sizes: tuple[int, ...], width: int) -> None:
    """One program for each row of the first tensor, on that tensor's device."""
    with torch.cuda.device_of(tensors[0]):
        kernel[(len(tensors[0]),)](*tensors, *sizes, width, num_warps=width // _WARP, num_stages=1)
