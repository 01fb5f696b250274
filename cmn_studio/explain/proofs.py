"""Ranks the proofs of a proof graph's nodes."""

import heapq
import math
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from cmn_studio.engine import pln
from cmn_studio.engine.graph import (
    Atom,
    Choice,
    Count,
    Derivation,
    Leaf,
    Node,
    breadth_first,
    choices_in,
    components,
)
from cmn_studio.engine.semantics import Variant, pln_variant
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Term, Var, indicator
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax.writer import write_clause

_MAX_ROUNDS = 20


class FlatProof(NamedTuple):
    """A derivation, with the engine's own groupings of goals spliced back in."""

    strength: float
    clause: Clause
    bindings: dict[Var, Term]
    premises: tuple[Node, ...]


class ProofRanking:
    """A proof's strength is the product of its leaves' weights. It orders; it is never shown."""

    revised: Container[Node] = ()

    def __init__(
        self, children_first: Iterable[list[Node]], weights: Mapping[Choice, Sequence[float]]
    ) -> None:
        self._weights = weights
        self._strengths: dict[Node, float] = {}
        self._counts: dict[Atom, int] = {}
        self._best: dict[tuple[Atom, int], list[FlatProof]] = {}
        for component in children_first:
            for _ in range(min(len(component), _MAX_ROUNDS)):
                for node in component:
                    self._strengths[node] = self._estimate(node)

    def strength(self, node: Node) -> float:
        return 1.0 if node.certain else self._strengths.get(node, 0.0)

    def count(self, atom: Atom) -> int:
        if atom not in self._counts:
            self._counts[atom] = sum(
                math.prod(self.count(part) for part in _groupings(premises))
                for _, _, premises in self._derivations(atom)
            )
        return self._counts[atom]

    def best(self, atom: Atom, limit: int) -> list[FlatProof]:
        """Among equals the oldest comes first, so the strongest proof never runs in a circle."""
        if (atom, limit) not in self._best:
            self._best[atom, limit] = self._choose(self._derivations(atom), limit)
        return self._best[atom, limit]

    def wording(self, proof: FlatProof) -> str:
        """Its clause, with the value that a learnable weight has now."""
        text = write_clause(proof.clause)
        for leaf in proof.premises if proof.clause.learnable else ():
            if type(leaf) is Leaf and leaf.choice.clause is proof.clause:
                text += f"  % now {self.strength(leaf):.3f}"
        return text

    def _derivations(self, atom: Atom) -> list[Derivation]:
        if not atom.certain:
            return atom.derivations
        return [way for way in atom.derivations if all(premise.certain for premise in way[2])]

    def _choose(self, derivations: list[Derivation], limit: int) -> list[FlatProof]:
        chosen = heapq.nlargest(limit, derivations, key=self._product)
        return _strongest([proof for way in chosen for proof in self._flatten(way, limit)], limit)

    def _flatten(self, derivation: Derivation, limit: int) -> list[FlatProof]:
        clause, frame, premises = derivation
        values = zip(clause.variables(), frame, strict=False)
        bindings = {var: value for var, value in values if value is not None}
        proofs = [FlatProof(1.0, clause, bindings, ())]
        for premise in premises:
            parts = [FlatProof(self.strength(premise), clause, {}, (premise,))]
            for grouping in _groupings([premise]):
                parts = self.best(grouping, limit)
            joined = [
                FlatProof(
                    a.strength * b.strength,
                    clause,
                    a.bindings | b.bindings,
                    a.premises + b.premises,
                )
                for a, b in product(proofs, parts)
            ]
            proofs = _strongest(joined, limit)
        return proofs

    def _product(self, derivation: Derivation) -> float:
        return math.prod(map(self.strength, derivation[2]))

    def _estimate(self, node: Node) -> float:
        if type(node) is Leaf:
            return self._weights[node.choice][node.value]
        if type(node) is Count:
            # The likeliest members hold and the others do not.
            chances = sorted(map(self.strength, node.members), reverse=True)
            others = (1 - chance for chance in chances[node.number :])
            return math.prod(chances[: node.number]) * math.prod(others)
        assert type(node) is Atom
        return max(map(self._product, node.derivations), default=0.0)


class _ByTruthValue(ProofRanking):
    """Under ``pln``, the first proof is the one whose conclusion is kept."""

    def __init__(self, situation: Situation, root: Atom, variant: Variant) -> None:
        super().__init__((), {})
        truths = pln.Truths([root], variant)
        tape = truths.tape([*truths.merits.values(), *truths.of.values()])
        found = pln.evaluate(tape, situation.feed(truths.choices))
        strengths, confidences = (tensor[0].tolist() for tensor in found)
        merits = zip(confidences, strengths, strict=True)
        self._merits = dict(zip(truths.merits, merits, strict=False))
        self._strengths = dict(zip(truths.of, strengths[len(truths.merits) :], strict=True))
        self.revised = truths.revised

    def wording(self, proof: FlatProof) -> str:
        return "modus ponens: " * pln.is_implication(proof.clause) + super().wording(proof)

    def _derivations(self, atom: Atom) -> list[Derivation]:
        weighed = [way for way in atom.derivations if id(way) in self._merits]
        return weighed or super()._derivations(atom)

    def _choose(self, derivations: list[Derivation], limit: int) -> list[FlatProof]:
        chosen = heapq.nlargest(limit, derivations, key=lambda way: self._merits.get(id(way), ()))
        return [proof for way in chosen for proof in self._flatten(way, limit)][:limit]


def ranking_of(situation: Situation, root: Atom, semantics: str = "auto") -> ProofRanking:
    if variant := pln_variant(semantics):
        return _ByTruthValue(situation, root, variant)
    order, choices = _below(root)
    weights = iter(situation.weights(choices)[0].tolist())
    return ProofRanking(order, {choice: list(islice(weights, choice.size)) for choice in choices})


@lru_cache(maxsize=8)
def _below(root: Atom) -> tuple[list[list[Node]], list[Choice]]:
    graph = breadth_first([root])
    return list(components(graph)), choices_in(graph)


def _groupings(premises: Sequence[Node]) -> list[Atom]:
    return [
        node
        for node in premises
        if type(node) is Atom and node.shorthand and indicator(node.shorthand.goal) == goals.SOME
    ]


def _strongest(proofs: list[FlatProof], limit: int) -> list[FlatProof]:
    return heapq.nlargest(limit, proofs, key=lambda proof: proof.strength)
