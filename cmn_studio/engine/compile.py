"""Compiles gates to circuits: exactly through a decision diagram, or as the product semantics."""

from collections.abc import Iterator

import numpy as np
from numba import njit

from cmn_studio.engine import diagram
from cmn_studio.engine.circuit import FIRST_WEIGHT, ONE, ZERO, Circuit
from cmn_studio.engine.gates import CONSTANT, FALSE, LEAF, TRUE, Gates, Indices
from cmn_studio.engine.orders import candidate_orders
from cmn_studio.progress import checkpoint

_FIRST_BUDGET = 1 << 14
_STEPS_PER_GATE = 16
_GROWTH = 8


def compile_exact(gates: Gates, budget: int) -> Circuit | None:
    """Try each variable order under growing budgets. None if none fits in ``budget`` steps."""
    weights = int(gates.offsets[-1])
    if (gates.roots <= TRUE).all():
        nothing = np.zeros(0, np.int32)
        return Circuit(weights, np.zeros(1, np.int32), nothing, nothing, gates.roots)
    sizes = np.diff(gates.offsets)
    orders = candidate_orders(gates)
    for steps in _budgets(max(_FIRST_BUDGET, _STEPS_PER_GATE * len(gates.code)), budget):
        for order in orders:
            checkpoint()
            if built := diagram.build(gates.code, gates.roots, order, sizes, steps):
                columns = gates.offsets[order] + np.int32(FIRST_WEIGHT)
                return Circuit(weights, *_flatten(*built, sizes[order], columns, weights))
    return None


def compile_product(gates: Gates) -> Circuit:
    """Treat the operands of every gate as independent. The gates must have no loop.

    Each gate gets a row for its truth and one for its falsehood, so nothing is subtracted.
    """
    return Circuit(int(gates.offsets[-1]), *_product_rows(gates.code, gates.roots, gates.offsets))


def _budgets(first: int, last: int) -> Iterator[int]:
    while first * 2 <= last:
        yield first
        first *= _GROWTH
    yield last


@njit(cache=True, nogil=True)
def _flatten(
    level: Indices,
    first: Indices,
    pool: Indices,
    roots: Indices,
    sizes: Indices,
    columns: Indices,
    weights: int,
) -> tuple[Indices, Indices, Indices, Indices]:
    """A row per node that the roots reach. Skipping a level is right as its weights sum to 1."""
    slot = np.zeros(len(level), np.int32)
    for root in roots:
        slot[root] = 1
    rows, terms = 0, 0
    for node in range(len(level) - 1, TRUE, -1):
        if slot[node]:
            rows += 1
            for child in pool[first[node] : first[node] + sizes[level[node]]]:
                slot[child] = 1
                terms += child != FALSE
    starts = np.zeros(rows + 1, np.int32)
    left, right = np.empty(terms, np.int32), np.empty(terms, np.int32)
    slot[FALSE], slot[TRUE] = ZERO, ONE
    row, term = 0, 0
    for node in range(TRUE + 1, len(level)):
        if slot[node]:
            for value in range(sizes[level[node]]):
                child = pool[first[node] + value]
                if child != FALSE:
                    left[term], right[term] = columns[level[node]] + value, slot[child]
                    term += 1
            slot[node] = FIRST_WEIGHT + weights + row
            row += 1
            starts[row] = term
    outputs = np.empty(len(roots), np.int32)
    for index, root in enumerate(roots):
        outputs[index] = slot[root]
    return starts, left, right, outputs


def _product_rows(
    code: Indices, roots: Indices, offsets: Indices
) -> tuple[Indices, Indices, Indices, Indices]:
    first_row = FIRST_WEIGHT + int(offsets[-1])
    bounds = (offsets + FIRST_WEIGHT).tolist()
    rows: list[list[tuple[int, int]]] = []
    for operation, a, b, c in code.tolist():
        if operation == CONSTANT:
            rows += [[(ONE if a else ZERO, ONE)], [(ZERO if a else ONE, ONE)]]
        elif operation == LEAF:
            own = bounds[a] + b
            others = [(slot, ONE) for slot in range(bounds[a], bounds[a + 1]) if slot != own]
            rows += [[(own, ONE)], others or [(ZERO, ONE)]]
        else:
            a, b, c = (first_row + 2 * gate for gate in (a, b, c))
            rows += [[(a, b), (a + 1, c)], [(a, b + 1), (a + 1, c + 1)]]
    left, right = np.array([term for row in rows for term in row], np.int32).T.copy()
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return starts, left, right, first_row + 2 * roots
