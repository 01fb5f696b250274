"""The fused CPU sweep: from module outputs to roots, and back, ``LANES`` samples at a time.

A block's slots fit in the cache, so the backward pass computes them again rather than store
them. ``rows`` and ``intake`` are the arrays of a ``Circuit`` and of an ``Intake``.
"""

from typing import Any

import numpy as np

from cmn_studio.engine.circuit import FIRST_WEIGHT, ONE, ZERO, Indices, Values
from cmn_studio.engine.intake import SUM_TOLERANCE
from cmn_studio.engine.jit import helper, inner, kernel
from cmn_studio.engine.numbers import (
    Slots,
    from_floats,
    get,
    inverse_or_zero,
    multiply_add,
    new_slots,
    parts,
    put,
    to_floats,
)
from cmn_studio.engine.simd import LANES, any_bit, if_greater, load, new_rows, splat, store

Rows = tuple[Indices, Indices, Indices, Indices, int]
IntakeArrays = tuple[Indices, Indices, Values, Values]

DONE, HAS_ZERO, UNDERFLOW, INVALID, STEEP = range(5)
_STEEPEST_SAFE = 6e4
"""The largest gradient that every floating type can hold."""
_SMALLEST_SAFE = 1e-150
"""The product of two values this large cannot underflow."""


@kernel
def forward(
    kind: Any, rows: Rows, intake: IntakeArrays, raw: Values, mantissas: Values, exponents: Indices
) -> int:
    """Fill in the roots, ``[batch, roots]``. Only extended numbers write ``exponents``."""
    roots, weights = rows[3], len(intake[1])
    slot_count = FIRST_WEIGHT + weights + len(rows[0]) - 1
    slots = new_slots(kind, slot_count)
    lanes, totals = new_rows(max(raw.shape[1] + 1, len(roots)), np.float64), _new_totals(intake)
    powers = new_rows(len(roots), np.int64)
    status = DONE
    for first in range(0, len(raw), LANES):
        if not _take_in(kind, intake, raw[first:], lanes, totals, slots):
            return INVALID
        _sweep(kind, rows, weights, slots)
        small = splat(0)
        for index, root in enumerate(roots):
            mantissa, exponent = parts(get(slots, root))
            store(lanes, index, mantissa)
            store(powers, index, exponent)
            small = if_greater(splat(_SMALLEST_SAFE), mantissa, splat(1), small)
        _from_lanes(lanes, mantissas[first:])
        if kind is not None:
            _from_lanes(powers, exponents[first:])
        # What underflow loses is nothing beside roots of ordinary size.
        elif any_bit(small):
            if _holds_tiny_value(slots, slot_count):
                return UNDERFLOW
            status = HAS_ZERO
    return status


@kernel
def backward(
    kind: Any,
    rows: Rows,
    intake: IntakeArrays,
    raw: Values,
    by_value: Values,
    by_log: Values,
    gradient: Values,
) -> int:
    """Fill in the gradient of ``raw``. ``by_value`` or ``by_log`` may be empty."""
    steep = splat(0)
    starts, left, right, roots, _ = rows
    weights = len(intake[1])
    first_row = FIRST_WEIGHT + weights
    slot_count = first_row + len(starts) - 1
    slots, flows = new_slots(kind, slot_count), new_slots(kind, slot_count)
    lanes, totals = new_rows(max(raw.shape[1] + 1, len(roots)), np.float64), _new_totals(intake)
    for first in range(0, len(raw), LANES):
        _take_in(kind, intake, raw[first:], lanes, totals, slots)
        _sweep(kind, rows, weights, slots)
        for slot in range(slot_count):
            put(flows, slot, get(slots, ZERO))
        for seeds, of_log in ((by_value, False), (by_log, True)):
            _to_lanes(seeds[first:], lanes)
            for index in range(seeds.shape[1]):
                root, seed = roots[index], from_floats(kind, load(lanes, index))
                # An impossible root's logarithm is constant, so it passes nothing on.
                slope = inverse_or_zero(get(slots, root)) if of_log else get(slots, ONE)
                put(flows, root, multiply_add(seed, slope, get(flows, root)))
        for row in range(len(starts) - 2, -1, -1):
            if _ends_pair(rows, row):
                _rescale_flows(kind, slots, flows, first_row + row)
            flow = get(flows, first_row + row)
            for term in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
                a, b = left[term], right[term]
                put(flows, a, multiply_add(flow, get(slots, b), get(flows, a)))
                put(flows, b, multiply_add(flow, get(slots, a), get(flows, b)))
        _give_back(intake, slots, flows, totals, lanes)
        _from_lanes(lanes, gradient[first:])
        for column in range(raw.shape[1]):
            square = load(lanes, column) * load(lanes, column)
            steep = if_greater(square, splat(_STEEPEST_SAFE**2), splat(1), steep)
    return STEEP if any_bit(steep) else DONE


@inner
def _sweep(kind: Any, rows: Rows, weights: int, slots: Slots) -> None:
    starts, left, right, _, _ = rows
    zero = from_floats(kind, splat(0.0))
    put(slots, ZERO, zero)
    put(slots, ONE, from_floats(kind, splat(1.0)))
    for row in range(len(starts) - 1):
        total = zero
        for term in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            total = multiply_add(get(slots, left[term]), get(slots, right[term]), total)
        slot = FIRST_WEIGHT + weights + row
        if _ends_pair(rows, row):
            other = get(slots, slot - 1)
            scale = inverse_or_zero(multiply_add(other, get(slots, ONE), total))
            put(slots, slot - 1, multiply_add(other, scale, zero))
            total = multiply_add(total, scale, zero)
        put(slots, slot, total)


@inner
def _ends_pair(rows: Rows, row: int) -> bool:
    later = len(rows[0]) - 2 - row
    return later < rows[4] and later % 2 == 0


@inner
def _rescale_flows(kind: Any, slots: Slots, flows: Slots, slot: int) -> None:
    """The derivative of scaling a pair to sum to 1: only the difference of their flows counts."""
    zero, minus = get(slots, ZERO), from_floats(kind, splat(-1.0))
    difference = multiply_add(get(flows, slot - 1), minus, get(flows, slot))
    put(flows, slot, multiply_add(difference, get(slots, slot - 1), zero))
    put(
        flows, slot - 1, multiply_add(multiply_add(difference, minus, zero), get(slots, slot), zero)
    )


@helper
def _new_totals(intake: IntakeArrays) -> Any:
    return new_rows(len(intake[0]), np.float64)


@inner
def _take_in(
    kind: Any, intake: IntakeArrays, raw: Values, lanes: Values, totals: Values, slots: Slots
) -> bool:
    """``Feed.weights``, into the slots. False if the numbers are no probabilities."""
    offsets, columns, signs, bases = intake
    _to_lanes(raw, lanes)
    store(lanes, raw.shape[1], splat(0.0))
    faults, fault = splat(0), splat(1)
    for choice in range(len(offsets) - 1):
        total = splat(0.0)
        for value in range(offsets[choice], offsets[choice + 1]):
            weight = load(lanes, columns[value]) * signs[value] + bases[value]
            faults = if_greater(splat(0.0), weight, fault, faults)
            total = total + weight
        off = (total - 1.0) * (total - 1.0)
        faults = if_greater(splat(SUM_TOLERANCE**2), off, faults, fault)
        store(totals, choice, total)
        scale = splat(1.0) / total
        for value in range(offsets[choice], offsets[choice + 1]):
            weight = load(lanes, columns[value]) * signs[value] + bases[value]
            put(slots, FIRST_WEIGHT + value, from_floats(kind, weight * scale))
    for value in range(offsets[-1], len(columns)):
        put(slots, FIRST_WEIGHT + value, from_floats(kind, load(lanes, columns[value])))
    return not any_bit(faults)


@helper
def _give_back(
    intake: IntakeArrays, slots: Slots, flows: Slots, totals: Values, lanes: Values
) -> None:
    """The derivative of ``_take_in``, into ``lanes``."""
    offsets, columns, signs, _ = intake
    lanes[:] = 0
    for choice in range(len(offsets) - 1):
        mean, scale = splat(0.0), splat(1.0) / load(totals, choice)
        for slot in range(FIRST_WEIGHT + offsets[choice], FIRST_WEIGHT + offsets[choice + 1]):
            mean = (
                to_floats(multiply_add(get(flows, slot), get(slots, slot), get(slots, ZERO))) + mean
            )
        for value in range(offsets[choice], offsets[choice + 1]):
            slope = (to_floats(get(flows, FIRST_WEIGHT + value)) - mean) * scale
            store(lanes, columns[value], load(lanes, columns[value]) + slope * signs[value])
    for value in range(offsets[-1], len(columns)):
        store(lanes, columns[value], to_floats(get(flows, FIRST_WEIGHT + value)))


@inner
def _to_lanes(samples: Any, lanes: Any) -> None:
    """Transpose the first samples. Spare lanes repeat the first, so that they are valid too."""
    if len(samples) < LANES:
        for column in range(samples.shape[1]):
            store(lanes, column, splat(samples[0, column]))
    for lane in range(min(LANES, len(samples))):
        for column in range(samples.shape[1]):
            lanes[column, lane] = samples[lane, column]


@inner
def _from_lanes(lanes: Any, samples: Any) -> None:
    for lane in range(min(LANES, len(samples))):
        for column in range(samples.shape[1]):
            samples[lane, column] = lanes[column, lane]


@inner
def _holds_tiny_value(slots: Slots, count: int) -> bool:
    found = splat(0)
    for slot in range(count):
        value = to_floats(get(slots, slot))
        positive = if_greater(value, splat(0.0), splat(1), found)
        found = if_greater(splat(_SMALLEST_SAFE), value, positive, found)
    return bool(any_bit(found))


@kernel
def row_levels(first_row: int, starts: Indices, left: Indices, right: Indices) -> Indices:
    """Rows of one level do not read each other, so a device can compute them together."""
    level = np.zeros(first_row + len(starts) - 1, np.int32)
    for row in range(len(starts) - 1):
        for term in range(starts[row], starts[row + 1]):
            deepest = max(level[left[term]], level[right[term]]) + 1
            level[first_row + row] = max(level[first_row + row], deepest)
    return level[first_row:]
