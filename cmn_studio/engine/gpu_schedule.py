"""Lays a circuit and its derivative out as tiles of rows that a GPU computes side by side.

The derivative is a circuit too: a slot's gradient sums, over the terms that read it, the row's
gradient times the other factor. So both passes only gather, and need no atomic additions.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cmn_studio.engine.circuit import FIRST_WEIGHT, ONE, ZERO, Circuit
from cmn_studio.engine.kernels import row_levels

WIDTHS = (32, 128, 512)
"""Rows in a tile, one to a thread. They are few because each is compiled separately."""

_LONGEST_ROW = 16
"""A tile waits for its longest row, and a weight's gradient may have thousands of terms."""
_STAGES_PER_LEVEL = 8
"""Enough rounds of partial sums for any row that 32 bits can count."""

_Array = NDArray[np.signedinteger[Any]]


class Sweep(NamedTuple):
    """One pass over a tape of ``slots`` numbers. A tile reads only what earlier ones wrote.

    Each row of ``tiles`` is (first target, rows, first operand, depth). Term ``k`` of the tile's
    row ``r`` is at ``operands[first operand + k * rows + r]``, its left slot in the low 32 bits
    and its right slot in the high ones. Rows shorter than the depth are filled with 0 * 0.
    """

    tiles: Tensor
    targets: Tensor
    operands: Tensor
    slots: int


class Schedule(NamedTuple):
    """The gradients' tape numbers slots as the circuit does, up to ``first_seed``.

    From there it holds the gradients at the roots, then those that come through the roots'
    logarithms. Backward, a term's left slot is on that tape and its right slot among the values.
    """

    forward: Sweep
    backward: Sweep
    roots: Tensor
    weights: int
    first_seed: int
    width: int


def schedule(circuit: Circuit, device: torch.device) -> Schedule:
    slots, left, right = circuit.first_row + circuit.rows, circuit.left, circuit.right
    level = np.zeros(slots, np.int32)
    level[circuit.first_row :] = row_levels(circuit.first_row, circuit.starts, left, right)
    row = np.repeat(np.arange(circuit.first_row, slots), np.diff(circuit.starts))
    width = _width(circuit.rows / max(int(level.max()), 1))

    seeded = np.tile(circuit.roots, 2)
    seeds = (seeded, slots + np.arange(len(seeded)), np.full_like(seeded, ONE))
    values = _terms([(row, left, right)], circuit.first_row, level)
    gradients = _terms([(left, row, right), (right, row, left), seeds], FIRST_WEIGHT, -level)
    return Schedule(
        _tile(*_shorten(values, slots), width, device),
        _tile(*_shorten(gradients, slots + len(seeded)), width, device),
        torch.tensor(circuit.roots, dtype=torch.int32, device=device),
        circuit.weights,
        slots,
        width,
    )


def _width(rows_per_level: float) -> int:
    """The widest tile that an average level fills to more than a third."""
    return max((width for width in WIDTHS if width < 3 * rows_per_level), default=WIDTHS[0])


def _terms(parts: list[tuple[_Array, _Array, _Array]], first: int, level: _Array) -> _Array:
    """Columns of (target, left, right, stage), by target, for every slot from ``first`` on."""
    terms = np.concatenate(parts, axis=1, dtype=np.int32)
    # The tape is never cleared, so a slot with no terms must still be written.
    empty = np.flatnonzero(np.bincount(terms[0], minlength=len(level)) == 0)
    zeros = np.full_like(empty, ZERO)
    terms = np.concatenate([terms, [empty, zeros, zeros]], axis=1, dtype=np.int32)
    terms = terms[:, terms[0] >= first]
    terms = terms[:, np.argsort(terms[0], kind="stable")]
    return np.vstack([terms, level[terms[0]] * _STAGES_PER_LEVEL])


def _runs(keys: _Array) -> tuple[_Array, _Array, _Array]:
    """Each run of equal keys' start and length, and each key's place within its run."""
    starts = np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))
    lengths = np.diff(starts, append=len(keys))
    return starts, lengths, np.arange(len(keys)) - np.repeat(starts, lengths)


def _shorten(terms: _Array, slots: int) -> tuple[_Array, int]:
    """Turn each long row into a tree of partial sums in new slots. Returns the new slot count."""
    done = [terms]
    while terms.size:
        _, lengths, place = _runs(terms[0])
        is_long = np.repeat(lengths > _LONGEST_ROW, lengths)
        opens_part = is_long & (place % _LONGEST_ROW == 0)
        part = slots + np.cumsum(opens_part) - 1
        totals = terms[:, opens_part]
        totals[1], totals[2], totals[3] = part[opens_part], ONE, totals[3] + 1
        terms[0, is_long] = part[is_long]
        slots += totals.shape[1]
        done.append(terms := totals)
    return np.concatenate(done, axis=1), slots


def _tile(terms: _Array, slots: int, width: int, device: torch.device) -> Sweep:
    target, left, right, stage = terms
    starts, lengths, place = _runs(target)
    # Rows of like length share a tile, and its first is its longest.
    order = np.lexsort((-lengths, stage[starts]))
    lane = _runs(stage[starts[order]])[2] % width
    tile = np.cumsum(lane == 0) - 1
    first_target, rows, _ = _runs(tile)
    depth = lengths[order[first_target]]
    first_operand = np.cumsum(depth * rows) - depth * rows

    of_term = np.repeat(np.argsort(order), lengths)
    operands = np.full((depth * rows).sum(), ZERO, np.int64)
    positions = (first_operand[tile] + lane)[of_term] + place * rows[tile][of_term]
    operands[positions] = left | right.astype(np.int64) << 32
    tiles = np.stack([first_target, rows, first_operand, depth], axis=1, dtype=np.int32)
    arrays = (tiles, target[starts[order]], operands)
    on_device = [torch.from_numpy(array).contiguous().to(device) for array in arrays]
    return Sweep(on_device[0], on_device[1], on_device[2], slots)
