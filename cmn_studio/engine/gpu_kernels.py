"""The fused GPU sweep, in Triton: one program per sample, one thread per row of a tile.

A number is a float64 mantissa with an int32 power of two of its own. Like a logarithm it does not
underflow, but it keeps its sign and all its digits, and adding two needs no exponential.
"""

import math

import triton
import triton.language as tl

from cmn_studio.engine import circuit

INTERPRETED: bool = triton.knobs.runtime.interpret
"""Whether ``TRITON_INTERPRET=1`` has the kernels run on the CPU, slowly, for checking."""

SMALLEST_LOG = -(2**28) * math.log(2)
"""Below this, about 1e-80,000,000, a number becomes zero, so that exponents cannot overflow."""

_SMALLEST_EXPONENT = tl.constexpr(-(2**28))
_ZERO_EXPONENT = tl.constexpr(-(2**29))
_LOG_TWO = tl.constexpr(math.log(2))
_ONE, _FIRST_WEIGHT = tl.constexpr(circuit.ONE), tl.constexpr(circuit.FIRST_WEIGHT)
_TERMS_AT_ONCE = tl.constexpr(4)
"""The loads of these terms are in flight together, which hides most of their latency."""

# Triton would compile anew for sizes of 1, multiples of 16 and unaligned tensors. With that off,
# the code that passed the check on first use is the code that runs ever after.
_SIZES = ["weight_count", "root_count", "tile_count", "slots", "gradient_slots", "first_seed"]
_kernel = triton.jit(do_not_specialize=[*_SIZES, "weights", "by_values", "by_logs"])


@triton.jit
def _power_of_two(exponent: tl.tensor) -> tl.tensor:
    """Exact up to 1023, and zero below -1022."""
    return (tl.maximum(exponent + 1023, 0).to(tl.int64) << 52).to(tl.float64, bitcast=True)


@triton.jit
def _to_float(mantissa: tl.tensor, exponent: tl.tensor) -> tl.tensor:
    """In two steps, to reach the subnormal numbers and infinity."""
    exponent = tl.minimum(exponent, 2046)
    half = exponent >> 1
    return mantissa * _power_of_two(half) * _power_of_two(exponent - half)


@triton.jit
def _store(
    mantissas: tl.tensor,
    exponents: tl.tensor,
    slot: tl.tensor,
    value: tl.tensor,
    exponent: tl.tensor,
    mask: tl.tensor,
) -> None:
    """Write ``value * 2 ** exponent`` with its mantissa brought near 1. A NaN stays a NaN."""
    own = ((value.to(tl.int64, bitcast=True) >> 52) & 0x7FF).to(tl.int32) - 1023
    own = tl.minimum(own, 1022)
    exponent = exponent + own
    is_zero = (value == 0) | (exponent < _SMALLEST_EXPONENT)
    tl.store(mantissas + slot, value * _power_of_two(tl.where(is_zero, -1023, -own)), mask)
    tl.store(exponents + slot, tl.where(is_zero, _ZERO_EXPONENT, exponent), mask)


@triton.jit
def _sweep(
    mantissas: tl.tensor,
    exponents: tl.tensor,
    right_mantissas: tl.tensor,
    right_exponents: tl.tensor,
    tiles: tl.tensor,
    targets: tl.tensor,
    operands: tl.tensor,
    tile_count: tl.tensor,
    width: tl.constexpr,
) -> None:
    """Fill the first tape. Each barrier lets a thread read what the others have written."""
    lane = tl.arange(0, width)
    tl.debug_barrier()
    for tile in range(tile_count):
        header = tiles + 4 * tile
        rows, depth = tl.load(header + 1), tl.load(header + 3)
        is_row = lane < rows
        target = tl.load(targets + tl.load(header) + lane, is_row, 0)
        terms = operands + tl.load(header + 2) + lane
        total = tl.full([width], 0, tl.float64)
        largest = tl.full([width], _ZERO_EXPONENT, tl.int32)
        for first in range(0, depth, _TERMS_AT_ONCE):
            for step in tl.static_range(_TERMS_AT_ONCE):
                term = first + step
                both = tl.load(terms + term * rows, is_row & (term < depth), 0)
                left, right = both.to(tl.int32), (both >> 32).to(tl.int32)
                product = tl.load(mantissas + left) * tl.load(right_mantissas + right)
                exponent = tl.load(exponents + left) + tl.load(right_exponents + right)
                scale = _power_of_two(-tl.abs(exponent - largest))
                leads = exponent > largest
                total = tl.where(leads, total, product) * scale + tl.where(leads, product, total)
                largest = tl.maximum(largest, exponent)
        _store(mantissas, exponents, target, total, largest, is_row)
        tl.debug_barrier()


@_kernel
def forward(
    weights: tl.tensor,
    values: tl.tensor,
    logs: tl.tensor,
    mantissas: tl.tensor,
    exponents: tl.tensor,
    roots: tl.tensor,
    tiles: tl.tensor,
    targets: tl.tensor,
    operands: tl.tensor,
    tile_count: tl.tensor,
    slots: tl.tensor,
    weight_count: tl.tensor,
    root_count: tl.tensor,
    width: tl.constexpr,
) -> None:
    """From ``weights``, fill the tape and write the roots' ``values`` and ``logs``."""
    sample, lane = tl.program_id(0).to(tl.int64), tl.arange(0, width)
    mantissas, exponents = mantissas + sample * slots, exponents + sample * slots
    for start in range(0, weight_count + _FIRST_WEIGHT, width):
        slot = start + lane
        is_input = slot < weight_count + _FIRST_WEIGHT
        place = weights + sample * weight_count + (slot - _FIRST_WEIGHT)
        given = tl.load(place, is_input & (slot >= _FIRST_WEIGHT), 0)
        _store(mantissas, exponents, slot, tl.where(slot == _ONE, 1, given), 0, is_input)
    _sweep(mantissas, exponents, mantissas, exponents, tiles, targets, operands, tile_count, width)
    for start in range(0, root_count, width):
        root = start + lane
        is_root = root < root_count
        slot = tl.load(roots + root, is_root, _ONE)
        mantissa, exponent = tl.load(mantissas + slot), tl.load(exponents + slot)
        log = tl.log(mantissa) + exponent.to(tl.float64) * tl.full([], _LOG_TWO, tl.float64)
        tl.store(values + sample * root_count + root, _to_float(mantissa, exponent), is_root)
        tl.store(logs + sample * root_count + root, log, is_root)


@_kernel
def backward(
    by_values: tl.tensor,
    by_logs: tl.tensor,
    by_weights: tl.tensor,
    mantissas: tl.tensor,
    exponents: tl.tensor,
    value_mantissas: tl.tensor,
    value_exponents: tl.tensor,
    roots: tl.tensor,
    tiles: tl.tensor,
    targets: tl.tensor,
    operands: tl.tensor,
    tile_count: tl.tensor,
    gradient_slots: tl.tensor,
    slots: tl.tensor,
    first_seed: tl.tensor,
    weight_count: tl.tensor,
    root_count: tl.tensor,
    width: tl.constexpr,
) -> None:
    """From the gradients at the roots and the forward tape, write those at the weights."""
    sample, lane = tl.program_id(0).to(tl.int64), tl.arange(0, width)
    mantissas += sample * gradient_slots
    exponents += sample * gradient_slots
    value_mantissas += sample * slots
    value_exponents += sample * slots
    _store(mantissas, exponents, lane, tl.full([width], 0, tl.float64), 0, lane < _FIRST_WEIGHT)
    for start in range(0, root_count, width):
        root = start + lane
        is_root = root < root_count
        by_value = tl.load(by_values + sample * root_count + root, is_root, 0)
        _store(mantissas, exponents, first_seed + root, by_value, 0, is_root)
        by_log = tl.load(by_logs + sample * root_count + root, is_root, 0)
        slot = tl.load(roots + root, is_root, _ONE)
        mantissa, exponent = tl.load(value_mantissas + slot), tl.load(value_exponents + slot)
        # An impossible root's logarithm is constant, so it passes nothing on.
        seed = tl.where(mantissa == 0, 0, by_log / mantissa)
        _store(mantissas, exponents, first_seed + root_count + root, seed, -exponent, is_root)
    _sweep(
        mantissas,
        exponents,
        value_mantissas,
        value_exponents,
        tiles,
        targets,
        operands,
        tile_count,
        width,
    )
    for start in range(0, weight_count, width):
        weight = start + lane
        is_weight = weight < weight_count
        slot = tl.where(is_weight, weight + _FIRST_WEIGHT, 0)
        gradient = _to_float(tl.load(mantissas + slot), tl.load(exponents + slot))
        tl.store(by_weights + sample * weight_count + weight, gradient, is_weight)
