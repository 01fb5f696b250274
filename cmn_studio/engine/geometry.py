"""Exact inference once a sample's geometry is known.

With every pair of regions uncertain, no diagram fits. But geometry says exactly 0 or 1, and what
is left is small if the objects are taken in the order that the relation puts them in.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import torch

from cmn_studio.engine import diagram
from cmn_studio.engine.circuit import Indices, Values
from cmn_studio.engine.gates import CONSTANT, FALSE, LEAF, TRUE, Gates
from cmn_studio.engine.jit import kernel
from cmn_studio.engine.orders import subjects

STEPS_PER_SAMPLE = 1 << 15
_SMALLEST = 1e-290
"""Nearer to underflow than this, a probability is left to the circuit's careful numbers."""
_SAMPLES_PER_THREAD = 16


class Geometry:
    """Which of the gates' choices are geometry, and the first two objects of each."""

    def __init__(self, gates: Gates) -> None:
        self._gates = gates
        numbers: dict[object, int] = {}
        about = [
            [numbers.setdefault(subject, len(numbers) + 1) for subject in subjects(choice)]
            for choice in gates.choices
        ]
        self._about = np.array(
            [
                (choice.is_geometry, *own, 0, 0)[:3]
                for choice, own in zip(gates.choices, about, strict=True)
            ],
            np.int32,
        )

    def settled(self, weights: Values) -> tuple[Gates, Indices]:
        """The gates with one sample's geometry as constants, and a variable order for them."""
        gates = self._gates
        code = gates.code.copy()
        order = _settle(gates.code, gates.offsets, self._about, weights, code)
        rest = np.setdiff1d(np.arange(len(gates.choices), dtype=np.int32), order)
        return replace(gates, code=code), np.concatenate([order, rest])

    def probabilities(self, weights: Values) -> Values:
        """``[batch, roots]``, from a diagram for each sample; NaN where that does not fit."""
        gates, found = self._gates, np.empty((len(weights), len(self._gates.roots)))
        threads = max(min(torch.get_num_threads(), len(weights) // _SAMPLES_PER_THREAD), 1)

        def solve(own: Values, roots: Values) -> None:
            store = diagram.new_store(np.diff(gates.offsets), STEPS_PER_SAMPLE)
            _solve_each(store, *gates.arrays, self._about, own, roots)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(solve, np.array_split(weights, threads), np.array_split(found, threads)))
        return found


@kernel
def _settle(
    code: Indices, offsets: Indices, about: Indices, weights: Values, settled: Indices
) -> Indices:
    """Fill in ``settled``. Returns the open choices, by how many relations their objects lead."""
    is_known = np.zeros(len(about), np.bool_)
    leads = np.zeros(about.max() + 1, np.int64)
    for choice in range(len(about)):
        for column in range(offsets[choice], offsets[choice + 1] if about[choice, 0] else 0):
            is_known[choice] |= weights[column] == 1
        if is_known[choice] and weights[offsets[choice]] == 1:
            leads[about[choice, 1]] += 1
    for gate in range(len(code)):
        if code[gate, 0] == LEAF:
            choice, value = code[gate, 1], code[gate, 2]
            holds = weights[offsets[choice] + value] == 1
            settled[gate, 0] = CONSTANT if is_known[choice] else LEAF
            settled[gate, 1] = int(holds) if is_known[choice] else choice
    ranks = leads * len(leads) + np.arange(len(leads))
    ranks[0] = -1
    remaining = np.flatnonzero(~is_known)
    keys = np.empty(len(remaining), np.int64)
    for place in range(len(remaining)):
        first, second = about[remaining[place], 1], about[remaining[place], 2]
        keys[place] = 2 * max(ranks[first], ranks[second]) + (second > 0)
    return remaining[np.argsort(keys, kind="mergesort")].astype(np.int32)


@kernel
def _solve_each(
    store: diagram.Store,
    code: Indices,
    offsets: Indices,
    roots: Indices,
    about: Indices,
    weights: Values,
    found: Values,
) -> None:
    settled, live = code.copy(), diagram.live_gates(code, roots)
    level_of, nodes = np.zeros(len(about), np.int32), np.zeros(len(code), np.int32)
    chances = np.empty(len(store.level))
    chances[FALSE], chances[TRUE] = 0, 1
    for sample in range(len(weights)):
        order = _settle(code, offsets, about, weights[sample], settled)
        for level in range(len(order)):
            choice = order[level]
            level_of[choice], store.sizes[level] = level, offsets[choice + 1] - offsets[choice]
        diagram.clear(store)
        nodes[:] = 0
        if diagram.run(store, settled, live, level_of, nodes) < len(code):
            found[sample] = np.nan
            continue
        for node in range(TRUE + 1, store.counters[diagram.NODES]):
            column, chance = offsets[order[store.level[node]]], 0.0
            for value in range(store.sizes[store.level[node]]):
                chance += (
                    weights[sample, column + value] * chances[store.pool[store.first[node] + value]]
                )
            chances[node] = chance
        for index, root in enumerate(roots):
            chance = chances[nodes[root]]
            found[sample, index] = np.nan if nodes[root] != FALSE and chance < _SMALLEST else chance
