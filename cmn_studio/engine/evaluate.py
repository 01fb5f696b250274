"""Evaluates a circuit as one differentiable torch operation."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cmn_studio.engine import gpu, kernels, sweep
from cmn_studio.engine.circuit import Circuit, Values
from cmn_studio.engine.intake import Feed, is_capturing, width, within_range
from cmn_studio.engine.numbers import EXTENDED, PLAIN
from cmn_studio.engine.simd import LANES

_TERMS_PER_THREAD = 200_000
"""About what starting a thread costs, in terms of a block of samples."""
_NUMPY_TYPES = {torch.float32: np.float32, torch.float64: np.float64}
_LEAST_EXPONENT = -2000
_NO_EXPONENTS, _NO_SEEDS = np.empty((0, 0), np.int64), np.empty((0, 0))


def evaluate(
    circuit: Circuit,
    weights: Feed | Tensor,
    dtype: torch.dtype = torch.float64,
    *,
    fused: bool = True,
) -> tuple[Tensor, Tensor]:
    """The roots and their logarithms, ``[batch, roots]``, which stay right where those underflow.

    ``fused=False`` runs the plain sweep, which the kernels are checked against.
    """
    feed = Feed.of(weights)
    if fused and feed.device.type == "cpu":
        values, logs = _Fused.apply(circuit, feed, dtype, *feed.parts)  # type: ignore[no-untyped-call]
    elif circuit.paired or (fused and feed.size == 1 and not is_capturing(feed.device)):
        # Only the CPU kernel scales pairs. And one sample cannot fill a GPU, while its circuit is
        # often used once, too seldom to repay the check of the GPU kernel.
        on_cpu = evaluate(circuit, feed.weights().cpu(), dtype)
        values, logs = (roots.to(feed.device) for roots in on_cpu)
    else:
        ready = feed.weights()
        found = gpu.evaluate(circuit, ready) if fused and feed.device.type == "cuda" else None
        values, logs = (roots.to(dtype) for roots in found or sweep.evaluate(circuit, ready))
    return values, logs


class _Fused(torch.autograd.Function):
    """A small circuit takes microseconds, so every numpy call here counts."""

    @staticmethod
    def forward(
        ctx: Any, circuit: Circuit, feed: Feed, dtype: torch.dtype, *parts: Tensor
    ) -> tuple[Tensor, Tensor]:
        size, intake = feed.size, feed.intake.arrays
        if len(parts) == 1:
            raw = _rows(parts[0], size)
        else:
            raw = np.hstack([np.empty((size, 0)), *(_rows(part, size) for part in parts)])
        values = np.empty((size, len(circuit.roots)))
        kind: object = PLAIN
        status = _run(kernels.forward, kind, circuit, intake, raw, values, _NO_EXPONENTS)
        if status == kernels.DONE:
            logs = np.log(values)
        else:
            kind, values, logs = _carefully(status, circuit, feed, raw, values)
        ctx.set_materialize_grads(False)
        ctx.call = kind, circuit, intake, raw, parts
        return _tensor(values, dtype), _tensor(logs, dtype)

    @staticmethod
    def backward(
        ctx: Any, by_value: Tensor | None, by_log: Tensor | None
    ) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError("the reasoner has first derivatives only")
        kind, circuit, intake, raw, parts = ctx.call
        size, gradient = len(raw), np.empty_like(raw)
        values = _NO_SEEDS if by_value is None else _rows(by_value, size)
        logs = _NO_SEEDS if by_log is None else _rows(by_log, size)
        status = _run(kernels.backward, kind, circuit, intake, raw, values, logs, gradient)
        found: list[Tensor | None] = [None, None, None]
        start = 0
        for part in parts:
            own = gradient[:, start : (start := start + width(part, size))].reshape(part.shape)
            if not part.requires_grad:
                found.append(None)
            elif status == kernels.STEEP:
                found.append(within_range(part.dtype, torch.from_numpy(own)).to(part.dtype))
            else:
                found.append(_tensor(own, part.dtype))
        return tuple(found)


def _carefully(
    status: int, circuit: Circuit, feed: Feed, raw: Values, values: Values
) -> tuple[object, Values, Values]:
    """The kind of number, the roots and their logarithms, where the first pass met a problem."""
    kind: object = PLAIN
    exponents = np.zeros(values.shape, np.int64)
    if status == kernels.UNDERFLOW:
        kind = EXTENDED
        status = _run(kernels.forward, kind, circuit, feed.intake.arrays, raw, values, exponents)
    if status == kernels.INVALID:
        feed.weights()  # Raises, naming the module.
    with np.errstate(divide="ignore"):
        logs = np.log(values)
    if kind is PLAIN:
        return kind, values, logs
    powers = exponents.clip(_LEAST_EXPONENT).astype(np.int32)
    return kind, np.ldexp(values, powers), logs + exponents * math.log(2)


def _run(
    kernel: Callable[..., int], kind: object, circuit: Circuit, intake: object, *batch: Any
) -> int:
    """Share the samples, in whole blocks, among as many threads as torch may use."""
    rows, size = circuit.for_kernel, len(batch[0])
    blocks = -(-size // LANES)
    useful = blocks * (len(circuit.left) + 4 * circuit.weights) // _TERMS_PER_THREAD
    if useful < 2 or (threads := min(blocks, useful, torch.get_num_threads())) < 2:
        return kernel(kind, rows, intake, *batch)
    share = -(-blocks // threads) * LANES

    def run_from(first: int) -> int:
        return kernel(kind, rows, intake, *(array[first : first + share] for array in batch))

    with ThreadPoolExecutor(threads) as pool:
        return max(pool.map(run_from, range(0, size, share)))


def _rows(tensor: Tensor, size: int) -> Values:
    """A float64 copy with a row per sample."""
    known = tensor if tensor.dtype in _NUMPY_TYPES else tensor.double()
    return known.numpy(force=True).astype(np.float64, "C").reshape(size, -1)


def _tensor(array: Values, dtype: torch.dtype) -> Tensor:
    if dtype in _NUMPY_TYPES:
        return torch.from_numpy(np.ascontiguousarray(array, _NUMPY_TYPES[dtype]))
    return torch.from_numpy(np.ascontiguousarray(array)).to(dtype)
