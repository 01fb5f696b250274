"""The fused CPU sweep. Arrays are ``[slots, batch]``, so that the inner loop is vectorised."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from cmn_studio.engine.gates import Indices

Values = NDArray[np.float64]


@njit(cache=True, nogil=True)
def forward(values: Values, starts: Indices, left: Indices, right: Indices) -> None:
    """Fill in the rows, which must be zero."""
    first_row = len(values) - (len(starts) - 1)
    for row in range(len(starts) - 1):
        out = values[first_row + row]
        for term in range(starts[row], starts[row + 1]):
            a, b = values[left[term]], values[right[term]]
            for lane in range(len(out)):
                out[lane] += a[lane] * b[lane]


@njit(cache=True, nogil=True)
def backward(
    values: Values, gradients: Values, starts: Indices, left: Indices, right: Indices
) -> None:
    """Carry the gradients at the roots down to the weights."""
    first_row = len(values) - (len(starts) - 1)
    for row in range(len(starts) - 2, -1, -1):
        incoming = gradients[first_row + row]
        for term in range(starts[row], starts[row + 1]):
            a, b = values[left[term]], values[right[term]]
            to_a, to_b = gradients[left[term]], gradients[right[term]]
            for lane in range(len(incoming)):
                to_a[lane] += incoming[lane] * b[lane]
            for lane in range(len(incoming)):
                to_b[lane] += incoming[lane] * a[lane]


@njit(cache=True, nogil=True)
def row_levels(first_row: int, starts: Indices, left: Indices, right: Indices) -> Indices:
    """Rows of one level do not read each other, so a device can compute them together."""
    level = np.zeros(first_row + len(starts) - 1, np.int32)
    for row in range(len(starts) - 1):
        for term in range(starts[row], starts[row + 1]):
            deepest = max(level[left[term]], level[right[term]]) + 1
            level[first_row + row] = max(level[first_row + row], deepest)
    return level[first_row:]
