"""Estimates probabilities by running gates on sampled worlds, one world to a bit."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable

from cmn_studio.engine.circuit import Indices, Values
from cmn_studio.engine.gates import ASSIGN, CONSTANT, ITE, LEAF, REPEAT, Gates
from cmn_studio.engine.jit import helper, inner, kernel
from cmn_studio.engine.simd import LANES, any_bit, count_bits, load, new_rows, splat, store
from cmn_studio.progress import checkpoint

Bits = NDArray[np.int64]

WORLDS_PER_ROUND = 64 * LANES
WORLDS = 50 * WORLDS_PER_ROUND
"""Enough for an interval narrower than 0.02."""
CONFIDENCE = 0.9999
_ALL = -1


def sample(gates: Gates, weights: Tensor, worlds: int = WORLDS, rounds: int = 1) -> Tensor:
    """The share of worlds in which each root holds, ``[batch, roots]``.

    Its gradient comes from setting one choice at a time to each value, in ``rounds`` of worlds.
    Only training draws new worlds on each call, so that a displayed number does not flicker.
    """
    seed = int(torch.randint(1 << 62, ())) if weights.requires_grad else 0
    shares: Tensor = _Sample.apply(weights, gates, worlds, rounds, seed)  # type: ignore[no-untyped-call]
    return shares


def interval(shares: Tensor, worlds: Tensor | int) -> tuple[Tensor, Tensor]:
    """Chernoff's bounds at ``CONFIDENCE``, which hold near 0 and 1 too."""
    share = shares.numpy(force=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        allowed = math.log(2 / (1 - CONFIDENCE)) / torch.as_tensor(worlds).double().numpy(
            force=True
        )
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
    def forward(
        ctx: Any, weights: Tensor, gates: Gates, worlds: int, rounds: int, seed: int
    ) -> Tensor:
        ctx.rows = np.ascontiguousarray(weights.numpy(force=True))
        ctx.gates, ctx.rounds = gates, rounds
        ctx.state = np.random.SeedSequence(seed).generate_state(2 * LANES, np.uint64)
        ctx.state = ctx.state.view(np.int64).reshape(2, LANES)
        hits = np.zeros((len(weights), len(gates.roots)))
        for row, own in zip(ctx.rows, hits, strict=True):
            for done in range(0, worlds, WORLDS):
                checkpoint()
                _count(
                    *gates.arrays,
                    row,
                    ctx.state,
                    min(worlds - done, WORLDS) // WORLDS_PER_ROUND,
                    own,
                )
        return torch.from_numpy(hits / worlds).to(weights.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, by_share: Tensor) -> tuple[Tensor, None, None, None, None]:
        gates: Gates = ctx.gates
        gradients = np.zeros_like(ctx.rows)
        seeds = np.ascontiguousarray(by_share.numpy(force=True))
        for row, own_seeds, gradient in zip(ctx.rows, seeds, gradients, strict=True):
            for _ in range(ctx.rounds if own_seeds.any() else 0):
                checkpoint()
                _flip(*gates.arrays, row, ctx.state, own_seeds, gradient)
        return torch.from_numpy(gradients / ctx.rounds).to(by_share.device), None, None, None, None


@kernel
def _count(
    code: Indices,
    offsets: Indices,
    roots: Indices,
    weights: Values,
    state: Bits,
    rounds: int,
    hits: Values,
) -> None:
    leaves, bits = new_rows(len(weights), np.int64), new_rows(len(code), np.int64)
    everything = np.arange(len(code))
    for _ in range(rounds):
        _draw(weights, offsets, state, leaves)
        _run(code, offsets, everything, leaves, bits)
        for index, root in enumerate(roots):
            hits[index] += count_bits(load(bits, root))


@kernel
def _flip(
    code: Indices,
    offsets: Indices,
    roots: Indices,
    weights: Values,
    state: Bits,
    seeds: Values,
    gradient: Values,
) -> None:
    """A probability is linear in each weight, so its derivative is the chance given that value."""
    drawn, bits = new_rows(len(weights), np.int64), new_rows(len(code), np.int64)
    _draw(weights, offsets, state, drawn)
    leaves, everything = drawn.copy(), np.arange(len(code))
    _run(code, offsets, everything, leaves, bits)
    has_loop = (code[:, 0] == REPEAT).any()
    for choice in range(len(offsets) - 1):
        affected = everything if has_loop else _gates_reading(code, choice)
        start, stop = offsets[choice], offsets[choice + 1]
        for chosen in range(start, stop + 1):  # The last round puts the drawn values back.
            for column in range(start, stop):
                forced = splat(_ALL if column == chosen else 0)
                store(leaves, column, forced if chosen < stop else load(drawn, column))
            _run(code, offsets, affected, leaves, bits)
            for index in range(len(roots) if chosen < stop else 0):
                share = count_bits(load(bits, roots[index])) / WORLDS_PER_ROUND
                gradient[chosen] += share * seeds[index]


@helper
def _gates_reading(code: Indices, choice: int) -> Bits:
    reads = np.zeros(len(code), np.bool_)
    for gate in range(len(code)):
        a, b, c = np.uint32(code[gate, 1]), np.uint32(code[gate, 2]), np.uint32(code[gate, 3])
        if code[gate, 0] == ITE:
            reads[gate] = reads[a] | reads[b] | reads[c]
        else:
            reads[gate] = code[gate, 0] == LEAF and a == choice
    return np.flatnonzero(reads)


@inner
def _draw(weights: Values, offsets: Indices, state: Bits, leaves: Bits) -> None:
    """Offer each value of a choice in turn to the worlds that have none yet."""
    s0, s1 = load(state, 0), load(state, 1)
    for choice in range(len(offsets) - 1):
        free, rest = splat(_ALL), 1.0
        for column in range(offsets[choice], offsets[choice + 1] - 1):
            chance = weights[column] / rest if rest > weights[column] else 1.0
            rest -= weights[column]
            # Compare each world's uniform number with the chance, one binary digit at a time.
            taken, undecided = splat(0), free
            while chance > 0 and any_bit(undecided):
                for _ in range(4):
                    total, mixed = s0 + s1, s0 ^ s1  # xoroshiro128++, by Blackman and Vigna
                    differs = (total << 17 | total >> 47) + s0
                    s0, s1 = (
                        (s0 << 49 | s0 >> 15) ^ mixed ^ (mixed << 21),
                        mixed << 28 | mixed >> 36,
                    )
                    digit = int(chance >= 0.5)
                    chance = 2 * chance - digit
                    taken = taken | (undecided & differs & -digit)
                    undecided = undecided & (differs ^ _ALL)
            store(leaves, column, taken)
            free = free ^ taken
        store(leaves, offsets[choice + 1] - 1, free)
    store(state, 0, s0)
    store(state, 1, s1)


@inner
def _run(code: Indices, offsets: Indices, schedule: Bits, leaves: Bits, bits: Bits) -> None:
    """Run the scheduled gates. Where there is a loop, that must be all of them."""
    place, changed = 0, False
    while place < len(schedule):
        gate = np.uint32(schedule[place])
        operation, a, b, c = code[gate, 0], code[gate, 1], code[gate, 2], code[gate, 3]
        place += 1
        if operation == ITE:
            otherwise = load(bits, c)
            store(bits, gate, otherwise ^ (load(bits, a) & (load(bits, b) ^ otherwise)))
        elif operation == LEAF:
            store(bits, gate, load(leaves, offsets[a] + b))
        elif operation == CONSTANT:
            store(bits, gate, splat(_ALL if a else 0))
        elif operation == ASSIGN:
            changed |= any_bit(load(bits, a) ^ load(bits, b))
            store(bits, a, load(bits, b))
        elif changed:
            place, changed = a, False
