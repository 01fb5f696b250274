"""Lists the proofs of a goal one by one, in ProbLog's order, for ``findall``.

ProbLog numbers the nodes of its ground program as it makes them, and sorts proofs by their
newest node. A fact or a built-in goal has one node however often it is used, a conjunction a new
one each time, and a body of one goal none. Here ``stamps`` stand for those numbers. The negation
of a goal without proofs is *void*: it has no node, and an answer that follows from void goals
alone is void too, and listed once whatever other proofs it has.
"""

from collections import Counter
from collections.abc import Generator, Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

from cmn_studio.engine.budget import SOLUTION_COST
from cmn_studio.engine.graph import Atom, Count, Derivation, Node
from cmn_studio.engine.tables import Ledger, Table
from cmn_studio.logic.program import is_from_library
from cmn_studio.logic.terms import operands, substitute
from cmn_studio.trampoline import unwind

Literal: TypeAlias = tuple[Node, bool]
"""A node, and whether it holds."""
Condition: TypeAlias = frozenset[Literal]

_ALWAYS: Condition = frozenset()


class Element(NamedTuple):
    """An answer, and a node that holds just when it is listed. So does the ``condition``."""

    answer: Atom
    node: Atom
    condition: Condition


class _Proof(NamedTuple):
    stamp: int | None
    """None for a proof that does nothing but run in a circle."""
    node: Node
    condition: Condition


class _Way(NamedTuple):
    """A derivation with one proof of each premise."""

    stamp: int | None
    derivation: Derivation
    condition: Condition


def each_answer(table: Table) -> list[Element]:
    return [Element(atom, atom, _condition(atom)) for atom in table.answers]


def each_proof(table: Table, ledger: Ledger) -> list[Element]:
    lister = _Lister(ledger)
    unwind(lister.stamp(table), lister.stamp)
    proofs = [
        (proof.stamp, Element(atom, proof.node, proof.condition))
        for atom in table.answers
        for proof in unwind(lister.proofs(atom), lister.proofs)
        if proof.stamp is not None and isinstance(proof.node, Atom)
    ]
    return [element for _, element in sorted(proofs, key=lambda pair: pair[0])]


class _Lister:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._stamps: dict[Hashable, int] = {}
        self._stamped: set[Table] = set()
        self._void: set[Atom] = set()
        self._own: dict[int, int] = {}
        self._known: dict[Atom, list[_Proof]] = {}
        self._ancestors: set[Atom] = set()
        self._circles = 0

    def stamp(self, table: Table) -> Generator[Table, None, None]:
        """Number the derivations as a depth-first search would come upon them."""
        self._stamped.add(table)
        seen: Counter[Atom] = Counter()
        for atom in table.derived:
            self._ledger.budget.spend(1)
            derivation = atom.derivations[seen[atom]]
            seen[atom] += 1
            for premise in derivation[2]:
                home = self._ledger.homes.get(premise) if isinstance(premise, Atom) else None
                if home and home not in self._stamped:
                    yield home
            if not self._nodes(derivation):
                self._void.add(atom)
            self._own[id(derivation)] = self._own_stamp(derivation)

    def proofs(self, atom: Atom) -> Generator[Atom, list[_Proof], list[_Proof]]:
        if atom in self._known:
            return self._known[atom]
        if atom in self._void:
            return [_Proof(0, atom, _ALWAYS)]
        if atom in self._ancestors:
            self._circles += 1
            return [_Proof(None, atom, _condition(atom))]
        self._ancestors.add(atom)
        circles = self._circles
        ways: list[_Way] = []
        for derivation in atom.derivations:
            options = []
            for premise in derivation[2]:
                if isinstance(premise, Atom):
                    options.append((yield premise))
                else:
                    options.append([_Proof(0, premise, _condition(premise))])
            ways.extend(self._ways(derivation, options))
        self._ancestors.remove(atom)
        found = [
            _Proof(way.stamp, atom if len(ways) == 1 else _node(atom, number, way), way.condition)
            for number, way in enumerate(ways, 1)
        ]
        if circles == self._circles:
            self._known[atom] = found
        return found

    def _ways(self, derivation: Derivation, options: list[list[_Proof]]) -> Iterator[_Way]:
        if (stamp := self._own.get(id(derivation))) is None:
            stamp = self._own_stamp(derivation)
        for parts in product(*options):
            condition = _joined(parts)
            self._ledger.budget.spend(SOLUTION_COST + len(condition or ()) // 4)
            if condition is not None:
                passed_on = next((part.stamp for part in parts if part.stamp != 0), 0)
                narrowed = *derivation[:2], tuple([part.node for part in parts])
                yield _Way(stamp or passed_on, narrowed, condition)

    def _is_void(self, node: Node) -> bool:
        return node in self._void or (isinstance(node, Count) and not node.members)

    def _nodes(self, derivation: Derivation) -> int:
        """How many nodes ProbLog joins for a derivation."""
        clause, _, premises = derivation
        written = 1 if clause.body is None else len(operands(clause.body, ",")) + clause.is_random
        return written - sum(map(self._is_void, premises))

    def _own_stamp(self, derivation: Derivation) -> int:
        """Zero where the derivation only passes on the proofs of its one goal."""
        clause, frame, premises = derivation
        kept = [premise for premise in premises if not self._is_void(premise)]
        key: Hashable
        sign = 1
        if clause.is_ground_fact and clause.is_written:
            key = clause
        elif (
            clause.is_random
            or self._nodes(derivation) > 1
            or not (clause.is_written or clause.body)
        ):
            key = (id(derivation),)
        elif kept and isinstance(kept[0], Atom):
            return 0
        elif clause.body is None or is_from_library(clause):
            key = "true"  # The body of a fact with variables, in which ProbLog's member/2 ends.
        else:
            values = zip(clause.variables(), frame, strict=False)
            key = substitute(clause.body, {var: term for var, term in values if term is not None})
            sign = -1 if kept else 1  # A negation has minus the number of its goal.
        return sign * self._stamps.setdefault(key, len(self._stamps) + 1)


def _node(atom: Atom, number: int, way: _Way) -> Atom:
    """One of an atom's several proofs, named apart from the atom for the inference tree."""
    premises = way.derivation[2]
    if atom.shorthand and len(premises) == 1 and isinstance(premises[0], Atom):
        return premises[0]
    return Atom("proof", (number, atom.term), None, [way.derivation], not way.condition)


def _joined(parts: Sequence[_Proof]) -> Condition | None:
    """None where the parts contradict each other."""
    conditions = [part.condition for part in parts if part.condition]
    if len(conditions) < 2:
        return conditions[0] if conditions else _ALWAYS
    *smaller, largest = sorted(conditions, key=len)
    joined = largest.union(*smaller)
    clashes = any((node, not holds) in joined for other in smaller for node, holds in other)
    return None if clashes else joined


def _condition(node: Node) -> Condition:
    """Look through what only renames or negates one node, so that like conditions are equal."""
    holds, passed = True, set()
    while not node.certain and node not in passed:
        passed.add(node)
        if isinstance(node, Count) and node.number == 0 and len(node.members) == 1:
            node, holds = node.members[0], not holds
        elif isinstance(node, Atom) and len(node.derivations) == 1:
            uncertain = [premise for premise in node.derivations[0][2] if not premise.certain]
            node = uncertain[0] if len(uncertain) == 1 else node
    return _ALWAYS if node.certain else frozenset({(node, holds)})
