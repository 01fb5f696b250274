"""Arithmetic circuits: rows of ``slot = sum of a * b``."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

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
    """

    weights: int
    starts: Indices
    left: Indices
    right: Indices
    roots: Indices

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    @property
    def arrays(self) -> tuple[Indices, Indices, Indices, Indices]:
        return self.starts, self.left, self.right, self.roots

    @property
    def first_row(self) -> int:
        return FIRST_WEIGHT + self.weights


def concatenate(circuits: Sequence[Circuit]) -> Circuit:
    """One circuit that evaluates different ones at once, with their weights and roots in turn."""
    weights = sum(circuit.weights for circuit in circuits)
    weight, row, term = FIRST_WEIGHT, FIRST_WEIGHT + weights, 0
    parts = []
    for circuit in circuits:
        own_weights = np.arange(weight, weight := weight + circuit.weights)
        own_rows = np.arange(row, row := row + circuit.rows)
        moved = np.concatenate([[ZERO, ONE], own_weights, own_rows])
        ends = circuit.starts[1:] + term
        parts.append((ends, moved[circuit.left], moved[circuit.right], moved[circuit.roots]))
        term += len(circuit.left)
    ends, left, right, roots = (np.concatenate(p, dtype=np.int32) for p in zip(*parts, strict=True))
    return Circuit(weights, np.insert(ends, 0, 0), left, right, roots)
