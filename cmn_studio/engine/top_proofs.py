"""The top-k semantics: each gate keeps its k likeliest proofs, and its k likeliest refutations.

A proof is a bit set of the values that it rules out, then of the choices that it speaks of, so
joining two is an or. The union of a
root's proofs is a lower bound, and that of its refutations gives an upper one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from cmn_studio.engine.circuit import Indices, Values, concatenate
from cmn_studio.engine.compile import compile_exact
from cmn_studio.engine.evaluate import evaluate
from cmn_studio.engine.gates import CONSTANT, FALSE, ITE, LEAF, TRUE, Gates
from cmn_studio.engine.jit import helper, inner, kernel
from cmn_studio.engine.semantics import EXACT_BUDGET
from cmn_studio.errors import BudgetError
from cmn_studio.progress import checkpoint

Bits = NDArray[np.int64]

_MAX_BYTES = 2 << 30
_LEAST_WEIGHT = 1e-300


class _Proofs(NamedTuple):
    """List ``2 * gate + 1`` proves the gate and ``2 * gate`` refutes it, likeliest first."""

    counts: Indices
    logs: Values
    ruled_out: Bits
    offsets: Indices
    owners: Indices
    weights: Values


def bounds(gates: Gates, weights: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    """The lower bound, its logarithm and the upper bound. The gates must have no loop."""
    shape = 2 * len(gates.code), k, (weights.shape[1] // 64 + 1) + (len(gates.choices) // 64 + 1)
    if 8 * np.prod(shape, dtype=float) > _MAX_BYTES:
        raise BudgetError(f"the top {k} proofs of this query need too much memory; use auto")
    owners = np.repeat(np.arange(len(gates.choices), dtype=np.int32), np.diff(gates.offsets))
    lists = np.empty(shape[0], np.int32), np.empty(shape[:2]), np.empty(shape, np.int64)
    circuits = []
    for row in np.ascontiguousarray(weights.numpy(force=True).clip(_LEAST_WEIGHT)):
        checkpoint()
        code, roots = _unions(gates.code, gates.roots, _Proofs(*lists, gates.offsets, owners, row))
        circuit = compile_exact(Gates(code, roots, gates.choices, gates.offsets), EXACT_BUDGET)
        if circuit is None:
            raise BudgetError(f"the union of the top {k} proofs is too large to count; use auto")
        circuits.append(circuit)
    found = evaluate(concatenate(circuits), weights.reshape(1, -1))
    values, logs = (tensor.view(len(weights), -1, 2) for tensor in found)
    return values[..., 1], logs[..., 1], 1 - values[..., 0].detach()


@kernel
def _unions(code: Indices, roots: Indices, proofs: _Proofs) -> tuple[Indices, Indices]:
    """New gates, for the union of each root's refutations and then of its proofs."""
    _search(code, proofs)
    offsets = proofs.offsets
    gates: list[Any] = [(CONSTANT, FALSE, 0, 0), (CONSTANT, TRUE, 0, 0)]
    for column, choice in enumerate(proofs.owners):
        gates.append((LEAF, np.int64(choice), np.int64(column - offsets[choice]), 0))
    unions = np.full(2 * len(roots), FALSE, np.int32)
    for index in range(len(unions)):
        own = 2 * roots[index // 2] + index % 2
        for ruled_out in proofs.ruled_out[own, : proofs.counts[own]]:
            below = TRUE
            for choice in range(len(offsets) - 2, -1, -1):
                if _has(ruled_out, _choice_bits(proofs) + choice):
                    here = FALSE
                    for column in range(offsets[choice], offsets[choice + 1]):
                        if not _has(ruled_out, column):
                            gates.append((ITE, np.int64(TRUE + 1 + column), below, here))
                            here = len(gates) - 1
                    below = here
            gates.append((ITE, below, TRUE, np.int64(unions[index])))
            unions[index] = len(gates) - 1
    return np.array(gates, np.int32), unions


@helper
def _search(code: Indices, proofs: _Proofs) -> None:
    proofs.counts[:] = 0
    scratch = np.zeros(proofs.ruled_out.shape[2], np.int64)
    always = 2 * TRUE + 1
    for gate in range(len(code)):
        operation, a, b, c = code[gate, 0], code[gate, 1], code[gate, 2], code[gate, 3]
        for truth in range(2):
            own = 2 * gate + truth
            scratch[:] = 0
            if operation == ITE:
                # Where one branch always gives this truth, the other needs no condition.
                _join(proofs, own, always if c == truth else 2 * a + 1, 2 * b + truth, scratch)
                _join(proofs, own, always if b == truth else 2 * a, 2 * c + truth, scratch)
            elif operation == LEAF:
                for column in range(proofs.offsets[a], proofs.offsets[a + 1]):
                    if (column == proofs.offsets[a] + b) != truth:
                        _set(scratch, column)
                _set(scratch, _choice_bits(proofs) + a)
                mass = _mass(proofs, scratch, a)
                if mass > 0:
                    _offer(proofs, own, scratch, np.log(mass))
            elif a == truth:
                _offer(proofs, own, scratch, 0.0)


@inner
def _join(proofs: _Proofs, target: int, first: int, second: int, joined: Bits) -> None:
    """Offer each consistent pair of a proof from ``first`` and one from ``second``."""
    k, start = proofs.logs.shape[1], _choice_bits(proofs)
    for i in range(proofs.counts[first]):
        for j in range(proofs.counts[second]):
            log = proofs.logs[first, i]
            worst = proofs.logs[target, k - 1] if proofs.counts[target] == k else -np.inf
            if min(log, proofs.logs[second, j]) <= worst:
                break
            a, b = proofs.ruled_out[first, i], proofs.ruled_out[second, j]
            log += proofs.logs[second, j]
            for word in range(len(joined)):
                joined[word] = a[word] | b[word]
            # Only a choice of which both speak is not independent.
            for word in range(start // 64, len(joined)):
                both, choice = np.uint64(a[word] & b[word]), 64 * word - start
                while both and log > -np.inf:
                    if both & np.uint64(1):
                        share = _mass(proofs, joined, choice) / _mass(proofs, a, choice)
                        log += np.log(share / _mass(proofs, b, choice))
                    both, choice = both >> np.uint64(1), choice + 1
            if log > worst:
                _offer(proofs, target, joined, log)


@inner
def _offer(proofs: _Proofs, target: int, ruled_out: Bits, log: float) -> None:
    logs, kept = proofs.logs[target], proofs.ruled_out[target]
    is_new = True
    for other in range(proofs.counts[target]):
        difference = 0
        for word in range(len(ruled_out)):
            difference |= kept[other, word] ^ ruled_out[word]
        is_new &= difference != 0
    if is_new:
        place = min(proofs.counts[target], len(logs) - 1)
        proofs.counts[target] = place + 1
        while place and logs[place - 1] < log:
            logs[place] = logs[place - 1]
            for word in range(len(ruled_out)):
                kept[place, word] = kept[place - 1, word]
            place -= 1
        logs[place] = log
        for word in range(len(ruled_out)):
            kept[place, word] = ruled_out[word]


@inner
def _mass(proofs: _Proofs, ruled_out: Bits, choice: int) -> float:
    mass = 0.0
    for column in range(proofs.offsets[choice], proofs.offsets[choice + 1]):
        mass += 0.0 if _has(ruled_out, column) else proofs.weights[column]
    return mass


@inner
def _choice_bits(proofs: _Proofs) -> int:
    return 64 * (len(proofs.weights) // 64 + 1)


@inner
def _set(bits: Bits, place: int) -> None:
    bits[place >> 6] |= 1 << (place & 63)


@inner
def _has(bits: Bits, column: int) -> bool:
    return bool(bits[column >> 6] >> (column & 63) & 1)
