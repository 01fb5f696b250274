"""Arithmetic circuits: rows of ``slot = sum of a * b``."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int32]
Values = NDArray[np.float64]

ZERO, ONE, FIRST_WEIGHT = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Circuit:
    """Slots hold zero, one, the ``weights`` inputs, and then a row each.

    Row ``r`` sums ``slot[left[t]] * slot[right[t]]`` for ``t`` from ``starts[r]`` up to
    ``starts[r + 1]``, and reads only earlier slots.

    The last ``paired`` rows are pairs of a chance and its complement, and are scaled to sum to 1.
    They do in theory, but rounding errors would multiply with every reuse of a row.
    """

    weights: int
    starts: Indices
    left: Indices
    right: Indices
    roots: Indices
    paired: int = 0

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    @property
    def arrays(self) -> tuple[Indices, Indices, Indices, Indices]:
        return self.starts, self.left, self.right, self.roots

    @cached_property
    def for_kernel(self) -> tuple[Indices, Indices, Indices, Indices, int]:
        return *self.arrays, self.paired

    @property
    def first_row(self) -> int:
        return FIRST_WEIGHT + self.weights


def concatenate(circuits: Sequence[Circuit]) -> Circuit:
    """One circuit that evaluates different ones at once, with their weights and roots in turn."""
    weights = sum(circuit.weights for circuit in circuits)
    first_weights = np.cumsum([FIRST_WEIGHT, *(circuit.weights for circuit in circuits)])
    row, term = FIRST_WEIGHT + weights, 0
    parts, roots = [], {}
    for number, circuit in sorted(enumerate(circuits), key=lambda entry: entry[1].paired > 0):
        own_rows = np.arange(row, row := row + circuit.rows)
        moved = np.concatenate(
            [[ZERO, ONE], np.arange(*first_weights[number : number + 2]), own_rows]
        )
        parts.append((circuit.starts[1:] + term, moved[circuit.left], moved[circuit.right]))
        roots[number] = moved[circuit.roots]
        term += len(circuit.left)
    ends, left, right = (np.concatenate(part, dtype=np.int32) for part in zip(*parts, strict=True))
    outputs = np.concatenate([roots[number] for number in sorted(roots)], dtype=np.int32)
    paired = sum(circuit.paired for circuit in circuits)
    return Circuit(weights, np.insert(ends, 0, 0), left, right, outputs, paired)


def compose(inner: Circuit, outer: Circuit) -> Circuit:
    """``outer``, with the roots of ``inner`` as its weights."""
    own_rows = np.arange(outer.rows) + inner.first_row + inner.rows
    moved = np.concatenate([[ZERO, ONE], inner.roots, own_rows], dtype=np.int32)
    return Circuit(
        inner.weights,
        np.concatenate([inner.starts, outer.starts[1:] + len(inner.left)], dtype=np.int32),
        np.concatenate([inner.left, moved[outer.left]]),
        np.concatenate([inner.right, moved[outer.right]]),
        moved[outer.roots],
        outer.paired,
    )
