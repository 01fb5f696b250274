"""Estimates probabilities by running gates on sampled worlds, 64 to a machine word."""

import math
from typing import Any

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable

from cmn_studio.engine.gates import ASSIGN, CONSTANT, ITE, LEAF, Gates, Indices
from cmn_studio.engine.kernels import Values
from cmn_studio.progress import checkpoint

Bits = NDArray[np.uint64]

WORLDS = 65_536
"""Enough for an interval narrower than 0.02."""
CONFIDENCE = 0.9999
_WORDS = 16
WORLDS_PER_ROUND = 64 * _WORDS
_ALL = np.uint64(0xFFFFFFFFFFFFFFFF)


def sample(gates: Gates, weights: Tensor, worlds: int = WORLDS) -> Tensor:
    """The share of worlds in which each root holds, ``[batch, roots]``.

    Its gradient comes from setting one choice at a time to each value, in fewer worlds. Only
    training draws new worlds on each call, so that a displayed number does not flicker.
    """
    seed = int(torch.randint(1 << 62, ())) if weights.requires_grad else 0
    shares: Tensor = _Sample.apply(weights, gates, worlds, seed)  # type: ignore[no-untyped-call]
    return shares


def interval(shares: Tensor, worlds: Tensor | int) -> tuple[Tensor, Tensor]:
    """Chernoff's bounds at ``CONFIDENCE``, which hold near 0 and 1 too."""
    share = shares.detach().cpu().numpy()
    with np.errstate(divide="ignore", invalid="ignore"):
        allowed = math.log(2 / (1 - CONFIDENCE)) / torch.as_tensor(worlds).cpu().double().numpy()
        inner = np.stack([share, share])
        outer = np.stack([np.zeros_like(share), np.ones_like(share)])
        for _ in range(26):
            middle = (inner + outer) / 2
            hits = np.where(share > 0, share * np.log(share / middle), 0)
            misses = np.where(share < 1, (1 - share) * np.log((1 - share) / (1 - middle)), 0)
            plausible = hits + misses <= allowed
            inner, outer = np.where(plausible, middle, inner), np.where(plausible, outer, middle)
    low, high = torch.from_numpy(outer).to(shares.device)
    return low, high


class _Sample(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, gates: Gates, worlds: int, seed: int) -> Tensor:
        ctx.gates, ctx.seed, ctx.rows = gates, seed, weights.detach().cpu().contiguous().numpy()
        hits = np.zeros((len(weights), len(gates.roots)))
        for number, (row, row_hits) in enumerate(zip(ctx.rows, hits, strict=True)):
            state, leaves, bits = _workspace(gates, seed + number)
            for _ in range(worlds // WORLDS_PER_ROUND):
                checkpoint()
                _draw(row, gates.offsets, state, leaves)
                _run(gates.code, gates.offsets, gates.roots, leaves, bits, row_hits)
        return torch.from_numpy(hits / worlds).to(weights.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_share: Tensor) -> tuple[Tensor, None, None, None]:
        gates, gradients = ctx.gates, np.zeros_like(ctx.rows)
        for number, seeds in enumerate(by_share.cpu().contiguous().numpy()):
            checkpoint()
            state, leaves, bits = _workspace(gates, ctx.seed + number)
            _draw(ctx.rows[number], gates.offsets, state, leaves)
            _flip(gates.code, gates.offsets, gates.roots, leaves, bits, seeds, gradients[number])
        return torch.from_numpy(gradients).to(by_share.device), None, None, None


def _workspace(gates: Gates, seed: int) -> tuple[Bits, Bits, Bits]:
    state = np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)
    leaves = np.empty((gates.offsets[-1], _WORDS), np.uint64)
    return state, leaves, np.empty((len(gates.code), _WORDS), np.uint64)


@njit(cache=True, nogil=True)
def _draw(weights: Values, offsets: Indices, state: Bits, leaves: Bits) -> None:
    """Offer each value of a choice in turn to the worlds that have none yet."""
    counter = state[0]
    for choice in range(len(offsets) - 1):
        start, stop = offsets[choice], offsets[choice + 1]
        for word in range(_WORDS):
            free, rest = _ALL, 1.0
            for column in range(start, stop - 1):
                chance = weights[column] / rest if rest > weights[column] else 1.0
                rest -= weights[column]
                # Compare 64 uniform numbers with the chance, one binary digit at a time.
                taken, undecided = np.uint64(0), free
                while undecided and chance > 0:
                    counter += np.uint64(0x9E3779B97F4A7C15)  # SplitMix64
                    digits = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                    digits = (digits ^ (digits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                    digits ^= digits >> np.uint64(31)
                    chance *= 2
                    if chance >= 1:
                        chance -= 1
                        taken |= undecided & ~digits
                        undecided &= digits
                    else:
                        undecided &= ~digits
                leaves[column, word] = taken
                free &= ~taken
            leaves[stop - 1, word] = free
    state[0] = counter


@njit(cache=True, nogil=True)
def _run(
    code: Indices, offsets: Indices, roots: Indices, leaves: Bits, bits: Bits, hits: Values
) -> None:
    gate, changed = 0, False
    while gate < len(code):
        operation, a, b, c = code[gate, 0], code[gate, 1], code[gate, 2], code[gate, 3]
        if operation == ITE:
            for word in range(_WORDS):
                bits[gate, word] = bits[a, word] & bits[b, word] | ~bits[a, word] & bits[c, word]
        elif operation == LEAF:
            for word in range(_WORDS):
                bits[gate, word] = leaves[offsets[a] + b, word]
        elif operation == CONSTANT:
            for word in range(_WORDS):
                bits[gate, word] = _ALL if a else np.uint64(0)
        elif operation == ASSIGN:
            for word in range(_WORDS):
                changed |= bits[a, word] != bits[b, word]
                bits[a, word] = bits[b, word]
        elif changed:
            gate, changed = a - 1, False
        gate += 1
    for index, root in enumerate(roots):
        for word in range(_WORDS):
            hits[index] += _ones(bits[root, word])


@njit(cache=True, nogil=True)
def _ones(word: np.uint64) -> np.uint64:
    """LLVM knows this loop, and emits one instruction for it."""
    count = np.uint64(0)
    while word:
        word &= word - np.uint64(1)
        count += np.uint64(1)
    return count


@njit(cache=True, nogil=True)
def _flip(
    code: Indices,
    offsets: Indices,
    roots: Indices,
    leaves: Bits,
    bits: Bits,
    seeds: Values,
    gradient: Values,
) -> None:
    """A probability is linear in each weight, whose derivative is so the chance given its value."""
    flipped = leaves.copy()
    for choice in range(len(offsets) - 1):
        start, stop = offsets[choice], offsets[choice + 1]
        for chosen in range(start, stop + 1):  # The last round puts the drawn values back.
            for column in range(start, stop):
                for word in range(_WORDS):
                    forced = _ALL if column == chosen else np.uint64(0)
                    flipped[column, word] = forced if chosen < stop else leaves[column, word]
            if chosen < stop:
                hits = np.zeros(len(roots))
                _run(code, offsets, roots, flipped, bits, hits)
                for index in range(len(roots)):
                    gradient[chosen] += hits[index] * seeds[index] / WORLDS_PER_ROUND
