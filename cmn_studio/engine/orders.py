"""Variable orders worth trying. The order decides whether a diagram is tiny or enormous."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from cmn_studio.engine.circuit import Indices
from cmn_studio.engine.gates import FALSE, ITE, LEAF, Gates
from cmn_studio.engine.graph import Choice
from cmn_studio.logic.terms import Struct, Term, arguments, split_list, standard_order

_LONGEST_BODY = 16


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
    subjects = [_subjects(choice) for choice in gates.choices]
    known = sorted({subject for some in subjects for subject in some}, key=standard_order)
    rank = {subject: place for place, subject in enumerate(known)}
    keys = [sorted((rank[subject] for subject in some), reverse=True) for some in subjects]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _subjects(choice: Choice) -> set[Term]:
    if choice.call:
        terms = split_list(choice.call.args[1])[0]
        # colors(3) and shapes(3) are about one object.
        return {part for t in terms for part in (t.args if type(t) is Struct else (t,))}
    return set.intersection(*(set(arguments(atom)) for atom in choice.atoms))


def _private_after_shared(gates: Gates, order: Sequence[int]) -> list[int]:
    """Move a choice that only one conjunction reads to just after the last shared one in it."""
    bodies = _conjunctions(gates)
    uses = Counter(choice for body in bodies for choice in body)
    place = {choice: float(number) for number, choice in enumerate(order)}
    for body in bodies:
        if shared := [place[choice] for choice in body if uses[choice] > 1]:
            place.update({choice: max(shared) + 0.5 for choice in body if uses[choice] == 1})
    return sorted(order, key=place.__getitem__)


def _conjunctions(gates: Gates) -> list[frozenset[int]]:
    """The choices in each short conjunction of leaves that is not just part of a longer one."""
    bodies: dict[int, frozenset[int]] = {}
    whole = set(gates.roots.tolist())
    for gate, (operation, a, b, c) in enumerate(gates.code.tolist()):
        if operation == LEAF:
            bodies[gate] = frozenset([a])
        elif operation == ITE:
            body = bodies.get(a, frozenset()) | bodies.get(b, frozenset())
            if c == FALSE and len(body) <= _LONGEST_BODY:
                bodies[gate] = body
            else:
                whole.update((a, b, c))
    return [bodies[gate] for gate in sorted(whole) if gate in bodies]
