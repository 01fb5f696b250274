"""The goals that match a stored atom."""

from collections.abc import Iterator

from cmn_studio.logic.bookkeeping import NODE, STATED, UNVALUED
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    join,
    make_list,
)
from cmn_studio.syntax.atomese import naming
from cmn_studio.syntax.atomese.arguments import (
    Arguments,
    Match,
    by_argument_list,
    equal,
    predicate_of,
)
from cmn_studio.syntax.atomese.atoms import NODES, Atom


class Lookups:
    def __init__(self, arguments: Arguments) -> None:
        self._arguments, self._catalogue = arguments, arguments.catalogue

    def goal(self, atom: Atom, *, literal: bool = False, at_any_strength: bool = False) -> Term:
        """A ``literal`` link is not deduced. ``at_any_strength``, a stored one is certain."""
        if atom.type in NODES:
            return self._node(atom, at_any_strength=at_any_strength)
        matches = list(self._matches(atom))
        found = list(map(self._undeduced, matches) if literal or at_any_strength else matches)
        if at_any_strength:
            certain = (
                Match((*m.terms[:-1], naming.as_stored(m.terms[-1])), m.after) for m in matches
            )
            found += [m for m in certain if indicator(m.terms[-1]) in self._catalogue.predicates]
        return join([join((*m.terms, *m.after), ",") for m in found] or ["fail"], ";")

    def _matches(self, atom: Atom) -> Iterator[Match]:
        """The last term of each is the fact that is looked up."""
        if atom.type == "Evaluation":
            for evaluation in by_argument_list(atom):
                yield from self._evaluations(evaluation)
        else:
            is_mirrored = atom.type in naming.SYMMETRIC and self._is_mirrored(atom)
            own = self._arguments
            each = own.matches(atom.children, atom) if is_mirrored else own.children(atom)
            yield from (Match((naming.link_goal(atom, m.terms),), m.after) for m in each)

    def _undeduced(self, match: Match) -> Match:
        *before, link = match.terms
        if not self._catalogue.is_deducible(key := indicator(link)):
            return match
        return Match((*before, Struct(STATED + key[0], arguments(link))), match.after)

    def _node(self, node: Atom, *, at_any_strength: bool) -> Term:
        """The fact of its truth value, unless it is stored and nothing gives it one."""
        fact, stored = naming.node_goal(node), Struct(NODE[0], (naming.node_term(node),))
        if stored not in self._catalogue.heads(NODE):
            return fact
        if at_any_strength:
            return stored
        has_truth = fact in self._catalogue.heads(indicator(fact))
        return fact if has_truth else Struct(UNVALUED[0], (fact,), node.position)

    def _is_mirrored(self, link: Atom) -> bool:
        """Whether both orders are stored, as they are for links written in Atomese."""
        key = naming.LINK_NAMES[link.type], 2
        return len(link.children) == 2 and self._catalogue.is_all_atomese(key)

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
        arities = self._catalogue.arities
        if type(predicate) is Var:
            every = ((name, number) for name in arities for number in arities[name])
            return [key for key in every if takes_list or key[1] == arity]
        name = predicate_of(atom, predicate)
        return [(name, number) for number in (takes_list and arities.get(name)) or [arity]]
