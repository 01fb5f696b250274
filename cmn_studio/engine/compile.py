"""Compiles gates to circuits: exactly through a decision diagram, or as the product semantics."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from cmn_studio.engine import diagram
from cmn_studio.engine.circuit import FIRST_WEIGHT, ONE, ZERO, Circuit, Indices
from cmn_studio.engine.gates import CONSTANT, FALSE, ITE, LEAF, TRUE, Gates
from cmn_studio.engine.jit import kernel
from cmn_studio.engine.orders import candidate_orders
from cmn_studio.engine.semantics import Budget
from cmn_studio.progress import checkpoint

_FIRST_BUDGET = 1 << 14
_STEPS_PER_GATE = 16
_GROWTH = 8


def compile_exact(gates: Gates, budget: Budget, order: Indices | None = None) -> Circuit | None:
    """Try ``order``, or else each variable order, under growing budgets. None if none fits."""
    weights = int(gates.offsets[-1])
    if (gates.roots <= TRUE).all():
        nothing = np.zeros(0, np.int32)
        return Circuit(weights, np.zeros(1, np.int32), nothing, nothing, gates.roots)
    sizes = np.diff(gates.offsets)
    orders: Iterable[Indices] = candidate_orders(gates) if order is None else [order]
    first = max(_FIRST_BUDGET, _STEPS_PER_GATE * len(gates.code))
    last = budget.for_gates(len(gates.code))
    for attempt, steps in enumerate(_budgets(first, last)):
        failed = []
        for order in islice(orders, budget.finalists if attempt and steps == last else None):
            checkpoint()
            built = diagram.build(gates.code, gates.roots, order, sizes, steps)
            if isinstance(built, diagram.Diagram):
                columns = gates.offsets[order] + np.int32(FIRST_WEIGHT)
                return Circuit(weights, *_flatten(*built, sizes[order], columns, weights))
            failed.append((built, order))
        # The order that got furthest goes first next time.
        orders = [order for _, order in sorted(failed, key=lambda result: -result[0])]
    return None


def compile_product(gates: Gates) -> Circuit:
    """Treat the operands of every gate as independent. The gates must have no loop.

    Each gate gets a row for its truth and one for its falsehood, so nothing is subtracted.
    """
    rows = _product_rows(gates.code, gates.roots, gates.offsets)
    return Circuit(int(gates.offsets[-1]), *rows, paired=2 * len(gates.code))


def _budgets(first: int, last: int) -> list[int]:
    """Counted down from the last, so that the failures before it cost little beside it."""
    budgets = [last]
    while budgets[0] // _GROWTH >= first // 2:
        budgets.insert(0, budgets[0] // _GROWTH)
    return budgets


@kernel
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


@kernel
def _product_rows(
    code: Indices, roots: Indices, offsets: Indices
) -> tuple[Indices, Indices, Indices, Indices]:
    """Row ``2 * gate + 1`` is the gate's truth, and ``2 * gate`` its falsehood."""
    first_row = FIRST_WEIGHT + offsets[-1]
    starts = np.zeros(2 * len(code) + 1, np.int32)
    left, right = [ZERO][:0], [ZERO][:0]
    for row in range(2 * len(code)):
        operation, a, b, c = code[row // 2]
        truth = row % 2
        if operation == ITE:
            left.extend((first_row + 2 * a + 1, first_row + 2 * a))
            right.extend((first_row + 2 * b + truth, first_row + 2 * c + truth))
        elif operation == LEAF:
            for column in range(offsets[a], offsets[a + 1]):
                if (column == offsets[a] + b) == truth:
                    left.append(FIRST_WEIGHT + column)
                    right.append(ONE)
        if len(left) == starts[row]:
            left.append(ONE if operation == CONSTANT and a == truth else ZERO)
            right.append(ONE)
        starts[row + 1] = len(left)
    outputs = (first_row + 2 * roots + 1).astype(np.int32)
    return starts, np.array(left, np.int32), np.array(right, np.int32), outputs
