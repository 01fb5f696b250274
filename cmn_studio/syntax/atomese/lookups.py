"""The goals that match a stored atom."""

from collections.abc import Iterator
from functools import cached_property

from cmn_studio.logic.terms import Indicator, Struct, Term, Var, indicator, join, make_list
from cmn_studio.syntax.atomese import naming
from cmn_studio.syntax.atomese.arguments import (
    Arguments,
    Match,
    by_argument_list,
    equal,
    predicate_of,
)
from cmn_studio.syntax.atomese.atoms import NODES, Atom
from cmn_studio.syntax.atomese.clauses import Implied, Stated

_NO_EVALUATIONS = frozenset({*naming.LINK_NAMES.values(), "concept", "predicate", "number_node"})


class Lookups:
    def __init__(self, arguments: Arguments) -> None:
        self._arguments, self._predicates = arguments, arguments.predicates

    def goal(self, atom: Atom, *, at_any_strength: bool = False) -> Term:
        """``at_any_strength``, a stored link counts as certain."""
        found = list(self._matches(atom))
        if at_any_strength:
            certain = (
                Match((*m.terms[:-1], naming.as_stored(m.terms[-1])), m.after) for m in found
            )
            found += [m for m in certain if indicator(m.terms[-1]) in self._predicates]
        return join([join((*m.terms, *m.after), ",") for m in found] or ["fail"], ";")

    def reads_facts_only(self, goal: Term) -> bool:
        clauses = self._predicates.get(indicator(goal), ())
        return bool(clauses) and all(clause.is_fact for clause in clauses)

    def _matches(self, atom: Atom) -> Iterator[Match]:
        """The last term of each is the fact that is looked up."""
        if atom.type in NODES:
            yield Match((self._node(atom),))
        elif atom.type == "Evaluation":
            for evaluation in by_argument_list(atom):
                yield from self._evaluations(evaluation)
        else:
            is_mirrored = atom.type in naming.SYMMETRIC and self._is_mirrored(atom)
            arguments = self._arguments
            each = (
                arguments.matches(atom.children, atom) if is_mirrored else arguments.children(atom)
            )
            yield from (Match((naming.link_goal(atom, m.terms),), m.after) for m in each)

    def _node(self, node: Atom) -> Term:
        """The fact of its truth value, if it has one."""
        term = naming.node_term(node)
        fact = Struct("concept", (term,)) if node.type == "Concept" else term
        has_truth = any(c.heads[0] == fact for c in self._predicates.get(indicator(fact), ()))
        return fact if has_truth else Struct(naming.NODE[0], (term,), node.position)

    def _is_mirrored(self, link: Atom) -> bool:
        """Whether both orders are stored, as they are for links written in Atomese."""
        clauses = self._predicates.get((naming.LINK_NAMES[link.type], 2), ())
        return len(link.children) == 2 and all(isinstance(c, Stated | Implied) for c in clauses)

    def _evaluations(self, atom: Atom) -> Iterator[Match]:
        head, *rest = atom.children
        takes_list = len(rest) == 1 and rest[0].type == "Variable"
        for match in self._arguments.matches((head, *atom.arguments), atom):
            predicate, *args = match.terms
            for name, arity in self._candidates(atom, predicate, len(args), takes_list=takes_list):
                chosen = equal(predicate, naming.typed_node("Predicate", name))
                before: tuple[Term, ...] = (chosen,) if type(predicate) is Var else ()
                own = args
                if arity != len(args):
                    own = [self._arguments.fresh() for _ in range(arity)]
                    before = (*before, equal(args[0], make_list(own)))
                yield Match((*before, naming.applied(name, own, atom.position)), match.after)

    def _candidates(
        self, atom: Atom, predicate: Term, arity: int, *, takes_list: bool
    ) -> list[Indicator]:
        """A lone variable without a List also stands for the List of several arguments."""
        if type(predicate) is Var:
            return [key for key in self._evaluated if takes_list or key[1] == arity]
        name = predicate_of(atom, predicate)
        others = [key for key in self._evaluated if key[0] == name] if takes_list else []
        return others or [(name, arity)]

    @cached_property
    def _evaluated(self) -> list[Indicator]:
        named = ((key, (naming.predicate_name(key), key[1])) for key in self._predicates)
        return [
            plain
            for key, plain in named
            if key[0] not in _NO_EVALUATIONS and (key != plain or not naming.is_taken(key))
        ]
