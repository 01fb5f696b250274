"""Variable orders worth trying. The order decides whether a diagram is tiny or enormous."""

import numpy as np

from cmn_studio.engine.gates import LEAF, Gates, Indices
from cmn_studio.engine.graph import Choice
from cmn_studio.logic.terms import Struct, Term, arguments, split_list, standard_order


def candidate_orders(gates: Gates) -> list[Indices]:
    """Breadth-first from the query, object by object, and in order of first use."""
    first_use = dict.fromkeys(gates.code[gates.code[:, 0] == LEAF, 1].tolist())
    orders = [range(len(gates.choices)), _by_object(gates), first_use]
    return [np.array(order, np.int32) for order in dict.fromkeys(map(tuple, orders))]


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
