"""The ``pln`` semantics: a proof graph as formulas over strengths and confidences."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from typing import cast

import torch
from torch import Tensor

from cmn_studio.engine import formulas
from cmn_studio.engine.formulas import NOTHING, STARTING_WEIGHTS, TRUE, Truth
from cmn_studio.engine.graph import (
    NEGATION,
    Atom,
    Choice,
    Count,
    Derivation,
    Leaf,
    Node,
    breadth_first,
    components,
)
from cmn_studio.engine.intake import Feed
from cmn_studio.engine.links import LinkRule
from cmn_studio.engine.semantics import Variant
from cmn_studio.engine.tape import INPUT, SHARED, Recorder, Scalar, Tape, least, most
from cmn_studio.logic.clauses import Clause
from cmn_studio.progress import checkpoint

_LARGEST_EXACT_CYCLE = 8
_CYCLE_PREMISES = 200_000
_FEWEST_ROUNDS = 8

Lookup = Callable[[Node], Truth]


def evaluate(tape: Tape, feed: Feed) -> tuple[Tensor, Tensor]:
    """Strengths and confidences, float64 ``[batch, roots]``."""
    weights = feed.weights()
    confidences = torch.ones_like(weights) if feed.confidences is None else feed.confidences
    formula = weights.new_tensor(STARTING_WEIGHTS) if feed.formula is None else feed.formula
    found = tape(torch.stack([weights, confidences], dim=2).flatten(1), formula)
    return found[:, ::2], found[:, 1::2]


def is_implication(clause: Clause) -> bool:
    is_rule = clause.body is not None and not clause.neural
    return is_rule and (bool(clause.weights) or clause.confidence < 1)


def is_definition(clause: Clause) -> bool:
    if isinstance(clause, LinkRule) or clause.is_random or clause.confidence < 1:
        return False
    return clause.body is not None or not clause.is_written


class Truths:
    """The truth value ``of`` each node that the roots depend on.

    ``merits`` has, by a derivation's id, its strength and the confidence that it competes with.
    """

    def __init__(self, roots: Sequence[Node], variant: Variant) -> None:
        self._variant, self._recorder = variant, Recorder()
        places = range(len(STARTING_WEIGHTS) * variant.learnable)
        self._formula = [self._recorder.read(SHARED, place) for place in places]
        self._offsets: dict[Choice, int] = {}
        self._tallies: dict[tuple[Atom, ...], list[list[Scalar]]] = {}
        self.width = 0
        self.of: dict[Node, Truth] = {}
        self.merits: dict[int, Truth] = {}
        self.revised: set[Node] = set()
        graph = _uncertain_part(roots)
        for component in components(graph):
            checkpoint()
            if len(component) > 1 or component[0] in graph[component[0]]:
                self._add_cycle(cast("list[Atom]", component), graph)
            else:
                self.of[component[0]] = self._of_node(component[0], bool(graph[component[0]]))
        self.choices = tuple(self._offsets)

    def tape(self, truths: Iterable[Truth]) -> Tape:
        outputs = [number for truth in truths for number in (truth.strength, truth.confidence)]
        return self._recorder.finish(outputs, 2 * self.width)

    def _of_node(self, node: Node, has_premises: bool) -> Truth:
        if isinstance(node, Leaf):
            return self._of_leaf(node)
        if isinstance(node, Count):
            return self._of_count(node) if has_premises or not node.certain else TRUE
        if node.certain and not has_premises and not _is_doubtful(node):
            return TRUE
        return self._of_atom(node, self.of.__getitem__, self._variant)

    def _of_leaf(self, leaf: Leaf) -> Truth:
        choice, read = leaf.choice, self._recorder.read
        if choice not in self._offsets:
            self._offsets[choice], self.width = self.width, self.width + choice.size
        column = 2 * (self._offsets[choice] + leaf.value)
        confidence = read(INPUT, column + 1) if choice.call else choice.clause.confidence
        return Truth(read(INPUT, column), confidence)

    def _of_count(self, count: Count) -> Truth:
        members = [self.of[member] for member in count.members]
        # The answer "no" is only as confident as "yes"; a negated goal closes the world.
        members = members if count.goal == NEGATION else list(map(formulas.or_false, members))
        if not count.number:
            either = partial(formulas.either, independent=self._variant.independent)
            return formulas.negated(reduce(either, members)) if members else TRUE
        confidence = reduce(least, [member.confidence for member in members])
        return Truth(self._exactly(count), confidence)

    def _exactly(self, count: Count) -> Scalar:
        strengths = [self.of[member].strength for member in count.members]
        unsure = [strength for strength in strengths if strength != 1]
        number = count.number - (len(strengths) - len(unsure))
        # tally[k][j]: exactly k of the first j members hold.
        tally = self._tallies.setdefault(count.members, [])
        while len(tally) <= number:
            checkpoint()
            row: list[Scalar] = [0.0 if tally else 1.0]
            for seen, member in enumerate(unsure):
                row.append(self._branch(member, tally[-1][seen] if tally else 0.0, row[seen]))
            tally.append(row)
        return tally[number][-1] if number >= 0 else 0.0

    def _branch(self, condition: Scalar, then: Scalar, otherwise: Scalar) -> Scalar:
        if self._variant.independent:  # The two cases exclude each other.
            return condition * then + (1 - condition) * otherwise
        return most(least(condition, then), least(1 - condition, otherwise))

    def _of_atom(self, atom: Atom, truth: Lookup, variant: Variant) -> Truth:
        """The ways of one conclusion are alternatives, and the conclusions compete."""
        conclusions: defaultdict[object, list[Derivation]] = defaultdict(list)
        for way in atom.derivations:
            key = id(way) if isinstance(way[0], LinkRule) else way[0]
            conclusions[None if is_definition(way[0]) else key].append(way)
        apart: list[Truth] = []
        sharing: list[Truth] = []
        for ways in conclusions.values():
            found = [self._of_way(way, truth) for way in ways]
            joint = reduce(partial(formulas.either, independent=variant.independent), found)
            for way, own in zip(ways, found, strict=True):
                self.merits[id(way)] = Truth(own.strength, joint.confidence)
            if joint != NOTHING:
                may_share = isinstance(rule := ways[0][0], LinkRule) and rule.may_share
                (sharing if may_share or not variant.revision else apart).append(joint)
        if sum(each.confidence != 0 for each in apart) > 1:
            self.revised.add(atom)
        revised = reduce(formulas.revision, apart) if apart else NOTHING
        return reduce(formulas.more_confident, sharing, revised)

    def _of_way(self, way: Derivation, truth: Lookup) -> Truth:
        clause, _, premises = way
        values = list(map(truth, premises))
        if isinstance(clause, LinkRule):
            is_deduction = clause.formula == "deduction"
            return formulas.deduction(*values) if is_deduction else formulas.inversion(*values)
        if not (clause.weights or clause.confidence == 1):
            values.append(Truth(1.0, clause.confidence))
        if is_implication(clause):
            place = next((i for i, p in enumerate(premises) if type(p) is Leaf), len(premises))
            fired = formulas.modus_ponens(self._all(values[:place]), values[place], self._formula)
            values = [fired, *values[place + 1 :]]
        return self._all(values)

    def _all(self, values: Sequence[Truth]) -> Truth:
        return reduce(partial(formulas.both, independent=self._variant.independent), values, TRUE)

    def _add_cycle(self, atoms: list[Atom], graph: dict[Node, list[Node]]) -> None:
        if len(atoms) <= _LARGEST_EXACT_CYCLE:
            self._add_small_cycle(atoms)
            return
        self.of |= dict.fromkeys(atoms, NOTHING)
        affordable = _CYCLE_PREMISES // sum(len(graph[atom]) for atom in atoms)
        for _ in range(min(len(atoms), max(affordable, _FEWEST_ROUNDS))):
            checkpoint()
            # The plain Or and the higher confidence gain nothing from meeting a proof twice.
            self.of |= {a: self._of_atom(a, self.of.__getitem__, Variant()) for a in atoms}

    def _add_small_cycle(self, atoms: list[Atom]) -> None:
        """By the proofs in which no atom supports itself."""

        @cache
        def truth(above: frozenset[Node], node: Node) -> Truth:
            if node in above or node not in atoms:
                return NOTHING if node in above else self.of[node]
            checkpoint()
            return self._of_atom(node, partial(truth, above | {node}), self._variant)

        for atom in atoms:
            truth(frozenset(), atom)
        # Once more, from the cache, so that the merits are not those of some inner use.
        self.revised -= set(atoms)
        for atom in atoms:
            self.of[atom] = self._of_atom(atom, partial(truth, frozenset([atom])), self._variant)


def _uncertain_part(roots: Sequence[Node]) -> dict[Node, list[Node]]:
    """As ``breadth_first``, but a certain node keeps its premises if its confidence needs them."""
    graph = breadth_first(roots)
    certain = breadth_first([node for node in graph if node.certain], _premises)
    if not (doubtful := list(filter(_is_doubtful, certain))):
        return graph
    users: defaultdict[Node, list[Node]] = defaultdict(list)
    for node, premises in certain.items():
        for premise in premises:
            users[premise].append(node)
    doubted = breadth_first(doubtful, users.__getitem__)
    return breadth_first(roots, lambda n: [] if n.certain and n not in doubted else _premises(n))


def _premises(node: Node) -> list[Node]:
    if isinstance(node, Atom):
        return [premise for _, _, premises in node.derivations for premise in premises]
    return list(node.members) if isinstance(node, Count) else []


def _is_doubtful(node: Node) -> bool:
    return isinstance(node, Atom) and any(way[0].confidence < 1 for way in node.derivations)
