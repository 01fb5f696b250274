"""Sums out the many facts about one object before reasoning about several objects.

To the rest of a query, fifty words about a region matter only through a few gates, such as "is an
animal". The truth table of those gates is one choice, and a small circuit gives its weights.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from cmn_studio.engine.circuit import FIRST_WEIGHT, ZERO, Circuit
from cmn_studio.engine.compile import compile_exact
from cmn_studio.engine.factoring import Factoring
from cmn_studio.engine.gates import FALSE, ITE, LEAF, TRUE, Gates
from cmn_studio.engine.graph import Choice
from cmn_studio.engine.orders import subjects
from cmn_studio.engine.semantics import MODEL_BUDGET

_MOST_OUTLETS = 6
_CONSTANT, _SEVERAL = -1, -2


class Condensed(NamedTuple):
    """The roots of ``weights`` are the weights of the choices of ``gates``."""

    weights: Circuit
    gates: Gates
    is_separable: bool
    """No gate reads two objects, so a diagram grows only with the number of words."""


class _Merged(NamedTuple):
    """An object's gates that others read, and for each row of their truth table a gate."""

    outlets: list[int]
    rows: dict[tuple[bool, ...], int]


def condense(gates: Gates) -> Condensed | None:
    """None where the gates have a loop, or the objects' own circuit would be too large."""
    if gates.has_loop:
        return None
    code: list[list[int]] = gates.code.tolist()
    objects = _objects(gates.choices)
    owners = _owners(code, objects)
    merged = {
        owner: _Merged(outlets, _truth_table(code, outlets))
        for owner, outlets in _outlets(code, owners, gates.roots.tolist()).items()
        if len(outlets) <= _MOST_OUTLETS
    }
    rows = np.array([row for each in merged.values() for row in each.rows.values()], np.int32)
    inner = compile_exact(replace(gates, code=np.array(code, np.int32), roots=rows), MODEL_BUDGET)
    if inner is None:
        return None
    slots = dict(zip(rows.tolist(), inner.roots.tolist(), strict=True))
    outer, choices, weights = Factoring(), list[Choice](), list[int]()
    for owner, (outlets, table) in merged.items():
        possible = {truths: slots[row] for truths, row in table.items() if slots[row] != ZERO}
        for place, outlet in enumerate(outlets):
            values = [value for value, truths in enumerate(possible) if truths[place]]
            outer.read(outlet, len(choices), len(possible), values)
        choices.append(replace(gates.choices[owner], size=len(possible)))
        weights += possible.values()
    numbers = {}
    for number, choice in enumerate(gates.choices):
        if objects[number] not in merged:
            numbers[number] = len(choices)
            choices.append(choice)
            weights += range(*(gates.offsets[number : number + 2] + FIRST_WEIGHT))
    for gate, ((operation, a, b, c), owner) in enumerate(zip(code, owners, strict=False)):
        if operation == LEAF and owner not in merged:
            outer.read(gate, numbers[a], gates.choices[a].size, [b])
        elif operation == ITE and owner not in merged:
            outer.ite(gate, a, b, c)
    circuit = replace(inner, roots=np.array(weights, np.int32))
    return Condensed(circuit, outer.gates(gates.roots, choices), _SEVERAL not in owners)


def _objects(choices: tuple[Choice, ...]) -> list[int]:
    """For each choice that a module makes of one object, the first such choice."""
    first: dict[object, int] = {}
    return [
        first.setdefault(about[0], number)
        if choice.call and len(about := subjects(choice)) == 1 and not choice.is_geometry
        else _SEVERAL
        for number, choice in enumerate(choices)
    ]


def _owners(code: list[list[int]], objects: list[int]) -> list[int]:
    """The one object that each gate depends on."""
    owners = [_CONSTANT, _CONSTANT]
    for operation, a, b, c in code[2:]:
        if operation == LEAF:
            owners.append(objects[a])
        else:
            read = {owners[a], owners[b], owners[c]} - {_CONSTANT}
            owners.append(read.pop() if len(read) == 1 else _SEVERAL)
    return owners


def _outlets(code: list[list[int]], owners: list[int], roots: list[int]) -> dict[int, list[int]]:
    read = set(roots)
    for (operation, *operands), owner in zip(code, owners, strict=True):
        if operation == ITE and owner == _SEVERAL:
            read.update(operands)
    outlets = defaultdict(list)
    for gate in sorted(read):
        if owners[gate] >= 0:
            outlets[owners[gate]].append(gate)
    return outlets


def _truth_table(code: list[list[int]], outlets: list[int]) -> dict[tuple[bool, ...], int]:
    """Adds the rows' gates to ``code``."""
    rows: dict[tuple[bool, ...], int] = {(): TRUE}
    for outlet in outlets:
        before, rows = rows, {}
        for (truths, gate), truth in product(before.items(), (False, True)):
            rows[*truths, truth] = len(code)
            code.append([ITE, outlet, gate, FALSE] if truth else [ITE, outlet, FALSE, gate])
    return rows
