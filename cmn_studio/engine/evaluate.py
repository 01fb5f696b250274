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
from cmn_studio.engine.intake import Feed, width
from cmn_studio.engine.numbers import EXTENDED, PLAIN
from cmn_studio.engine.simd import LANES

_TERMS_PER_THREAD = 200_000
"""About what starting a thread costs, in terms of a block of samples."""
_NUMPY_TYPES = {torch.float32: np.float32, torch.float64: np.float64}
_LEAST_EXPONENT = -2000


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
    elif circuit.paired:
        # Only the CPU kernel scales pairs.
        on_cpu = evaluate(circuit, feed.weights().cpu(), dtype)
        values, logs = (roots.to(feed.device) for roots in on_cpu)
    else:
        ready = feed.weights()
        found = gpu.evaluate(circuit, ready) if fused and feed.device.type == "cuda" else None
        values, logs = (roots.to(dtype) for roots in found or sweep.evaluate(circuit, ready))
    return values, logs


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, circuit: Circuit, feed: Feed, dtype: torch.dtype, *parts: Tensor
    ) -> tuple[Tensor, Tensor]:
        size = feed.size
        rows = [_numpy(part).reshape(size, -1) for part in parts] or [np.empty((size, 0))]
        raw = np.ascontiguousarray(np.concatenate(rows, axis=1, dtype=np.float64))
        values = np.empty((size, len(circuit.roots)))
        exponents = np.empty(values.shape, np.int64)
        fixed = circuit, feed.intake.arrays
        kind: object = PLAIN
        if (
            status := _run(kernels.forward, kind, *fixed, raw, values, exponents)
        ) == kernels.UNDERFLOW:
            status = _run(kernels.forward, kind := EXTENDED, *fixed, raw, values, exponents)
        if status == kernels.INVALID:
            feed.weights()  # Raises, naming the module.
        ctx.set_materialize_grads(False)
        ctx.call = kind, *fixed, raw
        ctx.parts = [(part.shape, width(part, size), part.dtype) for part in parts]
        with np.errstate(divide="ignore", under="ignore"):
            logs = np.log(values)
            if kind is EXTENDED:
                logs += exponents * math.log(2)
                values = np.ldexp(values, exponents.clip(_LEAST_EXPONENT).astype(np.int32))
            return _tensor(values, dtype), _tensor(logs, dtype)

    @staticmethod
    def backward(ctx: Any, *by_roots: Tensor | None) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError("the reasoner has first derivatives only")
        raw = ctx.call[-1]
        seeds = [
            np.empty((len(raw), 0)) if seed is None else np.array(_numpy(seed), float, order="C")
            for seed in by_roots
        ]
        gradient = np.empty_like(raw)
        _run(kernels.backward, *ctx.call, *seeds, gradient)
        found: list[Tensor | None] = [None, None, None]
        start = 0
        for needed, (shape, columns, dtype) in zip(
            ctx.needs_input_grad[3:], ctx.parts, strict=True
        ):
            own = gradient[:, start : (start := start + columns)]
            found.append(_tensor(own, dtype).view(shape) if needed else None)
        return tuple(found)


def _run(
    kernel: Callable[..., int], kind: object, circuit: Circuit, intake: object, *batch: Any
) -> int:
    """Share the samples, in whole blocks, among as many threads as torch may use."""
    rows = *circuit.arrays, circuit.paired
    blocks = -(-len(batch[0]) // LANES)
    work = blocks * (len(circuit.left) + 4 * circuit.weights)
    if (threads := min(blocks, work // _TERMS_PER_THREAD, torch.get_num_threads())) < 2:
        return kernel(kind, rows, intake, *batch)
    share = -(-blocks // threads) * LANES

    def run_from(first: int) -> int:
        return kernel(kind, rows, intake, *(array[first : first + share] for array in batch))

    with ThreadPoolExecutor(threads) as pool:
        return max(pool.map(run_from, range(0, len(batch[0]), share)))


def _numpy(tensor: Tensor) -> Values:
    return (tensor if tensor.dtype in _NUMPY_TYPES else tensor.double()).numpy(force=True)


def _tensor(array: Values, dtype: torch.dtype) -> Tensor:
    if dtype in _NUMPY_TYPES:
        return torch.from_numpy(np.ascontiguousarray(array, _NUMPY_TYPES[dtype]))
    return torch.from_numpy(np.ascontiguousarray(array)).to(dtype)
