"""Variable orders worth trying. The order decides whether a diagram is tiny or enormous."""

from collections.abc import Iterator, Sequence

import numpy as np

from cmn_studio.engine.circuit import Indices
from cmn_studio.engine.gates import FALSE, ITE, LEAF, Gates
from cmn_studio.engine.graph import Choice
from cmn_studio.engine.jit import kernel
from cmn_studio.logic.clauses import WORD
from cmn_studio.logic.terms import Struct, Term, arguments, indicator, split_list, standard_order

_LONGEST_BODY = 32


def candidate_orders(gates: Gates) -> Iterator[Indices]:
    """Each different order, worked out only when the ones before it have failed."""
    seen = set()
    for order in map(tuple, _orders(gates)):
        if order not in seen:
            seen.add(order)
            yield np.array(order, np.int32)


def _orders(gates: Gates) -> Iterator[Sequence[int]]:
    yield range(len(gates.choices))  # Breadth-first from the query: sums, grids, puzzles.
    yield (by_object := _by_object(gates))
    yield _private_after_shared(gates, by_object)
    yield list(dict.fromkeys(gates.code[gates.code[:, 0] == LEAF, 1].tolist()))


def _by_object(gates: Gates) -> list[int]:
    """What is said of an object, then its relations to the objects before it."""
    about = [subjects(choice) for choice in gates.choices]
    known = sorted({subject for some in about for subject in some}, key=standard_order)
    rank = {subject: place for place, subject in enumerate(known)}
    keys = [sorted((rank[subject] for subject in some), reverse=True) for some in about]
    return sorted(range(len(keys)), key=keys.__getitem__)


def subjects(choice: Choice) -> list[Term]:
    """The objects that a choice is about."""
    if choice.call:
        terms = [t for t in split_list(choice.call.args[1])[0] if indicator(t) != WORD]
        # colors(3) and shapes(3) are about one object.
        parts = (part for t in terms for part in (t.args if type(t) is Struct else (t,)))
        return list(dict.fromkeys(parts))
    return list(set.intersection(*(set(arguments(atom)) for atom in choice.atoms)))


def _private_after_shared(gates: Gates, order: Sequence[int]) -> list[int]:
    """Move a choice that only one conjunction reads to just after the last shared one in it."""
    bodies, choices = _conjunctions(gates.code, gates.roots).T
    is_shared = np.bincount(choices, minlength=len(order))[choices] > 1
    place = np.argsort(order).astype(float)
    last_shared = np.full(len(gates.code), -1.0)
    np.maximum.at(last_shared, bodies[is_shared], place[choices[is_shared]])
    moved = ~is_shared & (last_shared[bodies] >= 0)
    place[choices[moved]] = last_shared[bodies[moved]] + 0.5
    return sorted(order, key=place.tolist().__getitem__)


@kernel
def _conjunctions(code: Indices, roots: Indices) -> Indices:
    """Rows of a gate and a choice: the nearest leaves of each conjunction that stands alone."""
    alone = np.zeros(len(code), np.bool_)
    for root in roots:
        alone[root] = True
    for operation, a, b, c in code:
        if operation == ITE and c != FALSE:
            alone[a] = alone[b] = alone[c] = True
    found = [(0, 0)][:0]
    for gate in np.flatnonzero(alone):
        parts = [gate]
        for part in parts:
            operation, a, b, c = code[part]
            if operation == LEAF:
                found.append((int(gate), a + 0))
            elif operation == ITE and c == FALSE and len(parts) < _LONGEST_BODY:
                parts.extend((a + 0, b + 0))
    return np.array(found, np.int32).reshape(-1, 2)
