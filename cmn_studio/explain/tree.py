"""Chooses the part of a proof graph to show as the inference tree."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from cmn_studio.engine.graph import Atom, Count, Leaf, Node
from cmn_studio.engine.links import LinkRule, is_partial
from cmn_studio.explain.proofs import FlatProof, ProofRanking
from cmn_studio.explain.tensors import shortened
from cmn_studio.explain.views import NodeKind, Proof, Tree, TreeNode
from cmn_studio.logic import goals
from cmn_studio.logic.bookkeeping import STATED, UNVALUED, readable
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Term, Var, indicator, substitute
from cmn_studio.logic.vocabulary import REGION
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax.writer import write

MAX_NODES = 400
"""Past this many, nodes stay folded until they are asked for."""
_MAX_MEMBERS = 12
_MADE_NAME = re.compile(r"'\$([a-z_]+)'")
"""The mark that keeps a reader's own predicates apart from a program's would be noise here."""
_NEAR_MISS = 0.02

Degree = tuple[float, float | None]
"""A probability, or a strength with its confidence."""


class TreeOutline:
    """The shown ``nodes``, breadth first, which wait only for their probabilities."""

    def __init__(
        self,
        situation: Situation,
        ranking: ProofRanking,
        root: Atom,
        root_term: Term,
        limit: int,
        unfolded: Mapping[str, int],
    ) -> None:
        self._situation, self._ranking = situation, ranking
        self._queue: list[tuple[str, Term, Atom | Count]] = []
        self._known: set[str] = set()
        if only := _only_premise(root, root_term):
            self._root = self._name(only)
        else:
            self._root = f"?- {write(situation.shown(root_term), spaced=True)}"
            self._queue.append((self._root, root_term, root))
        self._views: dict[str, TreeNode] = {}
        for name, term, node in self._queue:
            shown = unfolded.get(name, limit if len(self._queue) < MAX_NODES else 0)
            self._views[name] = self._view(term, node, shown, is_root=node is root)
        self.nodes: list[Node] = [node for _, _, node in self._queue]

    def tree(self, degree: Callable[[Node], Degree], method: str) -> Tree:
        views = zip(self._views.items(), map(degree, self.nodes), strict=True)
        nodes = {name: replace(view, probability=p, confidence=c) for (name, view), (p, c) in views}
        return Tree(self._root, nodes, method)

    def _view(self, term: Term, node: Atom | Count, limit: int, *, is_root: bool) -> TreeNode:
        shown_as = self._situation.shown
        text = caption(shown_as(term))
        regions = tuple(str(shown_as(name)) for name in self._situation.regions_in(term))
        if isinstance(node, Count):
            negated = goals.connective(node.goal) == goals.NOT or goals.meta_call(node.goal)
            proofs = (self._count_proof(node),) if limit else ()
            return TreeNode(text, "not" if negated else "count", 0.0, regions, None, proofs, 1)
        best = self._ranking.best(node, max(limit, 1))
        kind, module = ("query", None) if is_root else self._kind(node, best[0])
        shown = tuple(self._proof(proof) for proof in best[:limit])
        count, revised = self._ranking.count(node), node in self._ranking.revised
        return TreeNode(text, kind, 0.0, regions, module, shown, count, revised=revised)

    def _kind(self, atom: Atom, proof: FlatProof) -> tuple[NodeKind, str | None]:
        clause = proof.clause
        if atom.shorthand and not is_partial(atom):
            return "or" if indicator(atom.shorthand.goal) == goals.OR else "rule", None
        if clause.neural and proof.premises and type(leaf := proof.premises[-1]) is Leaf:
            allowed = self._situation.labelling.allowed(leaf.choice)
            if allowed and (len(allowed) == 1 or leaf.value not in allowed):
                return "label", None
            return "module", leaf.choice.module
        if clause.is_fact and (clause.position or atom.name == UNVALUED[0]):
            return "fact", None
        if not (clause.is_fact and clause.is_written):
            return "rule", None
        return "label", None

    def _proof(self, proof: FlatProof) -> Proof:
        clause = proof.clause
        named = {
            variable.name: write(shortened(self._situation.shown(value)), spaced=True)
            for variable, value in proof.bindings.items()
            if variable.name != "_" and type(value) is not Var
        }
        if clause.origin:
            named = {name: write(value, spaced=True) for name, value in clause.origin.bindings}
        children = [
            self._name(node)
            for node in proof.premises
            if isinstance(node, Count) or (isinstance(node, Atom) and not _is_guard(node, clause))
        ]
        shown = tuple(dict.fromkeys(children))
        if isinstance(clause, LinkRule):
            return Proof(clause.formula, None, {}, shown)
        if not (clause.is_written and clause.position):
            return Proof(None, None, named, shown)
        return Proof(self._ranking.wording(proof), clause.position, named, shown)

    def _count_proof(self, count: Count) -> Proof:
        """The likeliest members, against those others that come nearest to holding."""
        ranked = sorted(count.members, key=self._ranking.strength, reverse=True)
        inside, outside = ranked[: count.number], ranked[count.number :]
        near = [m for m in outside if self._ranking.strength(m) > _NEAR_MISS] or outside[:1]
        names = (tuple(map(self._name, some[:_MAX_MEMBERS])) for some in (inside, near))
        return Proof(None, None, {}, *names)

    def _name(self, node: Atom | Count) -> str:
        """The node's id; a new node joins the queue. Atoms of different calls are one node here."""
        term = _term(node)
        if isinstance(node, Atom) and (node.shorthand or node.name.startswith(STATED)):
            node = _only_premise(node, term) or node
        name = write(self._situation.shown(term), spaced=True)
        if isinstance(node, Atom) and is_partial(node):
            name += f" as {node.name}"
        if name not in self._known:
            self._known.add(name)
            self._queue.append((name, term, node))
        return name


def caption(term: Term) -> str:
    return _MADE_NAME.sub(r"\1", write(shortened(term), spaced=True))


def _is_guard(atom: Atom, clause: Clause) -> bool:
    """Whether it only lists the regions, admits a word to a module, or is a term with no value."""
    if isinstance(clause, LinkRule):
        return atom.certain and not is_partial(atom)
    if (atom.name, len(atom.args)) == REGION:
        return atom.derivations[0][0].position is None
    reads_word = bool(clause.neural and clause.neural.words)
    return reads_word and atom.certain and atom.derivations[0][0].body is not None


def _only_premise(atom: Atom, term: Term) -> Atom | Count | None:
    """What a query or shorthand of one goal stands for, if it adds nothing to that."""
    if len(atom.derivations) != 1 or len(premises := atom.derivations[0][2]) != 1:
        return None
    if not isinstance(only := premises[0], Atom | Count) or _term(only) != term:
        return None
    if isinstance(only, Atom) and only.name.startswith(STATED):
        return _only_premise(only, term) or only
    return only


def _term(node: Atom | Count) -> Term:
    return readable(substitute(node.goal, node.values) if isinstance(node, Count) else node.term)
