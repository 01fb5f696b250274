"""What a file says, as clauses."""

from collections.abc import Iterable
from typing import Any

from cmn_studio.errors import Position
from cmn_studio.logic.bookkeeping import NODE, UNVALUED
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Real, Struct, Term, Var, fresh_variable, make_list
from cmn_studio.syntax.atomese import naming
from cmn_studio.syntax.atomese.atoms import NODES, PATTERNS_ONLY, QUERIES, Atom, Truth
from cmn_studio.syntax.atomese.clauses import Implied, Stated, Unlinked
from cmn_studio.syntax.atomese.expansion import Said

_PREDICATES = "Predicate", "GroundedPredicate"
_CLAIMS = "Evaluation", "Inheritance", "Member", "Subset", "Similarity", "And"
_CLAIMING_NODES = NODES - {"Variable", "GroundedPredicate", "GroundedSchema"}
_DEFAULT_TRUTH = Implied((Struct(UNVALUED[0], (Var("_"),)),), confidence=0.0)


def clauses_of(said: Iterable[Said]) -> list[Clause]:
    store = _Store()
    for atom, how in said:
        if how != "run" and _is_rule(atom):
            store.rule(atom)
        elif how != "run" and not _is_pattern(atom):
            store.state(atom, is_named=how == "named")
        elif how != "named" and (how == "run" or atom.type not in NODES):
            store.later.append(_unlinked("query", atom))
    return [*store.facts.values(), *store.later, *[_DEFAULT_TRUTH] * bool(store.facts)]


def weighed(truth: Truth | None) -> dict[str, Any]:
    """The fields of a clause that hold a truth value."""
    if truth is None:
        return {"confidence": 0.0}
    return {
        "weights": (Real(truth.strength),),
        "confidence": truth.confidence,
        "learnable": (truth.learnable,) if truth.learnable else (),
    }


def replaces(new: Clause, old: Clause | None) -> bool:
    """Writing an atom again without a truth value leaves the one that it has."""
    return old is None or bool(new.weights) or (type(old) is Implied and type(new) is Stated)


def _unlinked(name: str, atom: Atom) -> Unlinked:
    body = None if name == "query" else "true"
    return Unlinked((Struct(name, (fresh_variable(),)),), body, position=atom.position, atom=atom)


def _is_pattern(atom: Atom) -> bool:
    if atom.type in PATTERNS_ONLY or (atom.type == "Evaluation" and atom.is_call):
        return True
    return any(map(_is_pattern, atom.children))


def _is_rule(atom: Atom) -> bool:
    if atom.type != "Implication":
        return atom.type == "ImplicationScope"
    premise, conclusion = atom.children
    if is_between_predicates(atom):
        return True
    if premise.type in NODES and (premise.type not in _CLAIMING_NODES or _is_pattern(conclusion)):
        return False
    is_claim = conclusion.type in _CLAIMS or conclusion.type in _CLAIMING_NODES
    return is_claim and not any(part.type in QUERIES for part in atom.walk())


def is_between_predicates(rule: Atom) -> bool:
    premise, conclusion = rule.children[-2:]
    are_predicates = premise.type in _PREDICATES and conclusion.type == "Predicate"
    return rule.type == "Implication" and are_predicates


class _Store:
    def __init__(self) -> None:
        self.facts: dict[Term, Clause] = {}
        self.later: list[Clause] = []
        self._nodes: set[Term] = set()

    def state(self, atom: Atom, *, is_named: bool = False) -> None:
        if atom.type == "Not" and atom.children[0].type not in NODES:
            if is_named:
                return
            raise atom.fault("a stated NotLink is not supported; give its link (stv 0 1) instead")
        self._term(atom)

    def rule(self, atom: Atom) -> None:
        """A link in it is stored only with a truth value, or it would hold without a premise."""
        sides = atom.children[-2:]
        if atom.type == "Implication" and all(side.type in NODES for side in sides):
            self._term(atom)
        for side in sides:
            for part in side.walk():
                if (part.truth or (part is side and part.type in NODES)) and not _is_pattern(part):
                    self.state(part)
        self.later.append(_unlinked("$rule", atom))

    def _term(self, atom: Atom) -> Term:
        """Stores the atom and all that it holds."""
        if atom.type in NODES:
            return self._node(atom)
        if atom.type == "Evaluation":
            return self._evaluation(atom)
        children = naming.in_stored_order(atom, [self._term(child) for child in atom.children])
        self._link(goal := naming.link_goal(atom, children), atom)
        if atom.type in naming.SYMMETRIC and len(set(children)) == len(children) == 2:
            mirrored = naming.link_goal(atom, children[::-1])
            self._add(Implied((mirrored,), goal, position=atom.position))
        return make_list(children) if atom.type == "List" else goal

    def _node(self, node: Atom) -> Term:
        if (term := naming.node_term(node)) not in self._nodes:
            self._nodes.add(term)
            self._imply(Struct(NODE[0], (term,)), node.position)
        if node.truth:
            fact = naming.node_goal(node)
            self._add(Stated((fact,), position=node.position, **weighed(node.truth)))
        return term

    def _evaluation(self, atom: Atom) -> Term:
        predicate, *rest = atom.children
        if predicate.type != "Predicate":
            message = f"an Evaluation of a {predicate.full_type} is not supported; use a Predicate"
            raise predicate.fault(message)
        self._node(predicate)
        args = [self._term(argument) for argument in atom.arguments]
        if len(rest) == 1 and rest[0].type == "List":
            self._imply(naming.link_goal(rest[0], args), rest[0].position)
        self._link(goal := naming.applied(str(predicate.name), args, atom.position), atom)
        return goal

    def _link(self, goal: Term, link: Atom) -> None:
        self._add(Stated((goal,), position=link.position, **weighed(link.truth)))
        if link.truth and (link.truth.strength < 1 or link.truth.learnable):
            self._imply(naming.as_stored(goal), link.position)

    def _imply(self, fact: Term, position: Position | None) -> None:
        if fact not in self.facts:
            self.facts[fact] = Implied((fact,), position=position)

    def _add(self, clause: Clause) -> None:
        if replaces(clause, self.facts.get(clause.heads[0])):
            self.facts[clause.heads[0]] = clause
