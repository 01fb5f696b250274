"""Lowers a proof graph to a straight list of if-then-else gates over its leaves.

The diagram compiler, the sampler and the product semantics all run this list. Gate 0 is false
and gate 1 true. Only a cycle that cannot be eliminated needs a loop.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from cmn_studio.engine.circuit import Indices
from cmn_studio.engine.graph import (
    Atom,
    Choice,
    Count,
    Leaf,
    Node,
    breadth_first,
    choices_in,
    components,
)
from cmn_studio.progress import checkpoint

FALSE, TRUE = 0, 1
CONSTANT, LEAF, ITE, ASSIGN, REPEAT = range(5)
"""(CONSTANT, value), (LEAF, choice, value), (ITE, if, then, else), (ASSIGN, gate, source), and
(REPEAT, gate), which jumps back if any assignment since the last jump changed something."""

_ELIMINATION_GATES = 200_000
_FEWEST_ROUNDS = 8


@dataclass(frozen=True)
class Gates:
    """``choices`` are in breadth-first order. Choice ``c`` has weights from ``offsets[c]`` on."""

    code: Indices
    roots: Indices
    choices: tuple[Choice, ...]
    offsets: Indices

    @property
    def arrays(self) -> tuple[Indices, Indices, Indices]:
        return self.code, self.offsets, self.roots

    @property
    def has_loop(self) -> bool:
        return bool((self.code[:, 0] == REPEAT).any())


def lower(roots: Sequence[Node], given: Node | None = None, *, unroll: bool = False) -> Gates:
    """Gates for the roots. With ``given``, each is joined with it, and it is the last root.

    With ``unroll`` there is no loop: a cycle that needs one gets a fixed number of rounds.
    """
    graph = breadth_first([*roots, given] if given else roots)
    builder = _Builder(graph, unroll)
    for component in components(graph):
        builder.add(component)
    outputs = [builder.gate[root] for root in roots]
    if given:
        evidence = builder.gate[given]
        outputs = [*(builder.both(output, evidence) for output in outputs), evidence]
    return builder.finish(outputs, list(builder.numbers))


class GateList:
    """Gates as they are being made. Equal ones are made once."""

    def __init__(self) -> None:
        self.code = [(CONSTANT, FALSE, 0, 0), (CONSTANT, TRUE, 0, 0)]
        self._known: dict[tuple[int, int, int, int], int] = {}

    def ite(self, condition: int, then: int, otherwise: int) -> int:
        if condition == TRUE or then == otherwise:
            return then
        if condition == FALSE:
            return otherwise
        if then == TRUE and otherwise == FALSE:
            return condition
        key = ITE, condition, then, otherwise
        if (gate := self._known.get(key)) is None:
            gate = self._known[key] = len(self.code)
            self.code.append(key)
        return gate

    def both(self, left: int, right: int) -> int:
        return self.ite(left, right, FALSE)

    def either(self, left: int, right: int) -> int:
        return self.ite(left, TRUE, right)

    def emit(self, operation: int, first: int, second: int = 0) -> int:
        self.code.append((operation, first, second, 0))
        return len(self.code) - 1

    def finish(self, roots: Sequence[int], choices: Sequence[Choice]) -> Gates:
        offsets = np.cumsum([0, *(choice.size for choice in choices)], dtype=np.int32)
        return Gates(
            np.array(self.code, np.int32), np.array(roots, np.int32), tuple(choices), offsets
        )


class _Builder(GateList):
    def __init__(self, graph: dict[Node, list[Node]], unroll: bool) -> None:
        super().__init__()
        self.graph, self.unroll = graph, unroll
        self.gate: dict[Node, int] = {}
        self.numbers = {choice: number for number, choice in enumerate(choices_in(graph))}
        self._tallies: dict[tuple[int, ...], list[list[int]]] = {}
        self._nearness: dict[Node, int] = {}

    def add(self, component: list[Node]) -> None:
        node = component[0]
        if len(component) > 1 or node in self.graph[node]:
            self._add_cycle(cast("list[Atom]", component))
        elif node.certain:
            self.gate[node] = TRUE
        elif type(node) is Leaf:
            self.gate[node] = self.emit(LEAF, self.numbers[node.choice], node.value)
        elif type(node) is Count:
            self.gate[node] = self._exactly(node)
        else:
            self.gate[node] = self._any_derivation(cast("Atom", node))

    def _all_of(self, premises: Sequence[Node]) -> int:
        return pairwise([self.gate[premise] for premise in premises], self.both, TRUE)

    def _any_derivation(self, atom: Atom) -> int:
        ways = [self._all_of(premises) for _, _, premises in atom.derivations]
        return pairwise(ways, self.either, FALSE)

    def _exactly(self, count: Count) -> int:
        members = tuple([self.gate[member] for member in count.members if not member.certain])
        number = count.number - (len(count.members) - len(members))
        if number <= 0:
            none = self.ite(pairwise(list(members), self.either, FALSE), FALSE, TRUE)
            return none if number == 0 else FALSE
        # tally[k][j]: exactly k of the last j members hold.
        tally = self._tallies.setdefault(members, [])
        while len(tally) <= number:
            checkpoint()
            row = [FALSE if tally else TRUE]
            for seen, member in enumerate(reversed(members)):
                row.append(self.ite(member, tally[-1][seen] if tally else FALSE, row[seen]))
            tally.append(row)
        return tally[number][-1]

    def _add_cycle(self, atoms: list[Atom]) -> None:
        checkpoint()
        self._nearness = self._nearness or {node: i for i, node in enumerate(self.graph)}
        atoms.sort(key=self._nearness.__getitem__, reverse=True)
        if self._eliminate(atoms):
            return
        if self.unroll:
            self.gate.update(dict.fromkeys(atoms, FALSE))
            affordable = _ELIMINATION_GATES // sum(len(self.graph[atom]) for atom in atoms)
            # Each round that changes anything proves another atom, so that many are enough.
            for _ in range(min(len(atoms), max(affordable, _FEWEST_ROUNDS))):
                for atom in atoms:
                    self.gate[atom] = self._any_derivation(atom)
        else:
            self.gate.update({atom: self.emit(CONSTANT, FALSE) for atom in atoms})
            start = len(self.code)
            for atom in atoms:
                self.emit(ASSIGN, self.gate[atom], self._any_derivation(atom))
            self.emit(REPEAT, start)

    def _eliminate(self, atoms: list[Atom]) -> bool:
        """Solve a linear cycle as Gauss would, or return False and leave no trace."""
        inside: set[Node] = set(atoms)
        derivations = [(atom, way[2]) for atom in atoms for way in atom.derivations]
        if any(sum(premise in inside for premise in way) > 1 for _, way in derivations):
            return False
        start = len(self.code)
        # equations[x][y] is the condition under which y gives x; y is None for no atom at all.
        equations: dict[Node, dict[Node | None, int]] = {atom: {} for atom in atoms}
        users: defaultdict[Node | None, dict[Node, None]] = defaultdict(dict)

        def add_term(atom: Node, source: Node | None, condition: int) -> None:
            if source is not atom:  # An atom never supports itself.
                equations[atom][source] = self.either(equations[atom].get(source, FALSE), condition)
                users[source][atom] = None

        for atom, way in derivations:
            source = next((premise for premise in way if premise in inside), None)
            add_term(atom, source, self._all_of([p for p in way if p is not source]))
        room = _ELIMINATION_GATES + 4 * len(derivations)
        for atom in atoms:
            inside.remove(atom)
            for user in [user for user in users[atom] if user in inside]:
                through = equations[user].pop(atom)
                for source, condition in equations[atom].items():
                    add_term(user, source, self.both(through, condition))
                if (room := room - 2 * len(equations[atom])) < 0:
                    for key in self.code[start:]:
                        del self._known[key]
                    del self.code[start:]
                    return False
        for atom in reversed(atoms):
            terms = equations[atom].items()
            ways = [self.both(c, self.gate[source] if source else TRUE) for source, c in terms]
            self.gate[atom] = pairwise(ways, self.either, FALSE)
        return True


def pairwise(gates: list[int], combine: Callable[[int, int], int], empty: int) -> int:
    """Combine as a balanced tree: a chain would take quadratic time under the wrong order."""
    while len(gates) > 1:
        gates = [*map(combine, gates[::2], gates[1::2]), *gates[len(gates) & ~1 :]]
    return gates[0] if gates else empty
