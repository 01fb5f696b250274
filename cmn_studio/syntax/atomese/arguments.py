"""The terms that the atoms of a pattern stand for, and the goals that come with them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from cmn_studio.logic.bookkeeping import NODE
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    compound,
    indicator,
    is_ground,
    make_list,
)
from cmn_studio.syntax.atomese import naming
from cmn_studio.syntax.atomese.atoms import ARITHMETIC, NODES, UNORDERED, Atom, unlisted
from cmn_studio.syntax.atomese.catalogue import Catalogue

MAX_ALTERNATIVES = 1000
MAX_MODULE_INPUTS = 4
PROBLOG, PYTHON = "pl:", "py:"
_CALL_METHOD = "CogModule.callMethod"
_METHODS = "call_forward", "call_forward_tv"


class Match(NamedTuple):
    """One way to match: some terms, and the goals that must follow."""

    terms: tuple[Term, ...]
    after: tuple[Term, ...] = ()


class Callee(NamedTuple):
    """A ``module``, or else the ``name`` of a predicate or a function."""

    name: str
    module: Atom | None
    arguments: tuple[Atom, ...]


def equal(left: Term, right: Term) -> Term:
    return Struct("=", (left, right))


class Arguments:
    def __init__(self, catalogue: Catalogue, variable: Callable[[Atom], Var]) -> None:
        self.catalogue, self.variable = catalogue, variable
        self.modules: set[Term] = set()
        """What is called as a module."""
        self.numbers: set[Term] = set()
        """What is computed with."""
        self.concluded: Indicator | None = None
        """The head of the rule, where a grounded predicate of that name is the module."""
        self._made = itertools.count(1)

    def fresh(self) -> Var:
        """Its serial keeps it apart from any written variable."""
        return Var(f"_V{(number := next(self._made))}", number)

    def matches(self, atoms: Sequence[Atom], owner: Atom) -> list[Match]:
        """Each way for the children of ``owner`` to match, one for each Choice and order."""
        each = [self._matches(atom) for atom in atoms]
        _check_number(math.prod(map(len, each)), owner)
        return [
            Match(tuple(m.terms[0] for m in chosen), tuple(g for m in chosen for g in m.after))
            for chosen in itertools.product(*each)
        ]

    def children(self, link: Atom) -> list[Match]:
        found = self.matches(link.children, link)
        if link.type == "Implication":
            return [self._by_name(match) for match in found]
        if link.type not in UNORDERED:
            return found
        orders = (order for match in found for order in _orders(link, match))
        ordered = list(itertools.islice(orders, MAX_ALTERNATIVES + 1))
        _check_number(len(ordered), link)
        return list(dict.fromkeys(ordered))

    def _by_name(self, match: Match) -> Match:
        """An Implication is stored with bare names, which may be those of predicates."""
        terms, after = list(match.terms), list(match.after)
        for place, term in enumerate(terms):
            if type(term) is Var and NODE in self.catalogue.predicates:
                terms[place] = name = self.fresh()
                stored = Struct(NODE[0], (typed := naming.typed_node("Predicate", name),))
                other = Struct(",", (Struct("\\+", (stored,)), equal(term, name)))
                after.append(Struct(";", (Struct(",", (stored, equal(term, typed))), other)))
        return Match(tuple(terms), tuple(after))

    def _matches(self, atom: Atom) -> list[Match]:
        if atom.type in NODES or self._is_problog(atom):
            return [Match((self.value(atom, []),))]
        if atom.type == "Choice":
            return [match for child in atom.children for match in self._matches(child)]
        if atom.type == "Evaluation":
            each = (self.matches((e.children[0], *e.arguments), e) for e in by_argument_list(atom))
            return [self._evaluation(atom, match) for found in each for match in found]
        return [Match((naming.link_term(atom, m.terms),), m.after) for m in self.children(atom)]

    def _evaluation(self, atom: Atom, match: Match) -> Match:
        predicate, *args = match.terms
        if type(predicate) is not Var:
            return Match((naming.applied(predicate_of(atom, predicate), args),), match.after)
        whole, name = self.fresh(), self.fresh()
        parts = Struct("=..", (whole, make_list([name, *args])))
        named = equal(predicate, naming.typed_node("Predicate", name))
        return Match((whole,), (*match.after, parts, named))

    def _is_problog(self, atom: Atom) -> bool:
        return atom.is_call and str(atom.children[0].name).startswith(PROBLOG)

    def expression(self, atom: Atom, before: list[Term]) -> Term:
        if atom.type not in ARITHMETIC:
            if self._is_problog(atom):
                parts = [self.expression(part, before) for part in atom.arguments]
                return compound(self.callee(atom).name, parts)
            return self.value(atom, before)
        operator, parts = ARITHMETIC[atom.type], [self.operand(c, before) for c in atom.children]
        if len(parts) == 1 and operator in "-/":
            return Struct(operator, (parts[0],) if operator == "-" else (1, parts[0]))
        return reduce(lambda left, right: Struct(operator, (left, right), atom.position), parts)

    def operand(self, atom: Atom, before: list[Term]) -> Term:
        self.numbers.add(term := self.expression(atom, before))
        return term

    def assignment(self, variable: Term, expression: Term, atom: Atom) -> list[Term]:
        """Numbers go by value, so a quotient such as 6 / 2 must come out as 3 and not 3.0."""
        if not any(part.type == "Divide" or isinstance(part.name, float) for part in atom.walk()):
            return [Struct("is", (variable, expression), atom.position)]
        whole = Struct("truncate", (exact := self.fresh(),))
        cases = (
            Struct(",", (Struct(test, (exact, whole)), Struct("is", (variable, value))))
            for test, value in (("=:=", whole), ("=\\=", exact))
        )
        return [Struct("is", (exact, expression), atom.position), Struct(";", tuple(cases))]

    def value(self, atom: Atom, before: list[Term], name: Callable[[], Var] | None = None) -> Term:
        """The atom once it is executed. Adds the goals that compute it to ``before``."""
        if atom.type in NODES:
            return self.variable(atom) if atom.type == "Variable" else naming.node_term(atom)
        if atom.type in ARITHMETIC:
            computed = self.expression(atom, before)
            before += self.assignment(result := (name or self.fresh)(), computed, atom)
            return result
        if atom.is_call:
            return self._output(atom, before, name)
        if atom.type != "Evaluation":
            children = [self.value(child, before, name) for child in atom.children]
            is_fixed = all(map(is_ground, children))
            ordered = naming.in_stored_order(atom, children) if is_fixed else children
            return naming.link_term(atom, ordered)
        head, *args = (
            self.value(part, before, name) for part in (atom.children[0], *atom.arguments)
        )
        if type(head) is Var:
            return Struct("evaluation", (head, *args))
        return naming.applied(predicate_of(atom, head), args, atom.position)

    def _output(self, call: Atom, before: list[Term], name: Callable[[], Var] | None) -> Term:
        if self._is_problog(call):
            return self.expression(call, before)
        callee = self.callee(call, results=1)
        args = [self.value(argument, before) for argument in callee.arguments]
        if callee.module is None:
            before.append(
                Struct(callee.name, (*args, out := (name or self.fresh)()), call.position)
            )
            return out
        module = self.module(callee.module)
        # What is called with no argument supplies data: it is the input of that name.
        return Struct("nn", (module, make_list(args)), call.position) if args else module

    def module(self, atom: Atom) -> Term:
        if atom.type not in NODES:
            raise atom.fault(f"a module is attached to a node, not to a {atom.full_type}")
        self.modules.add(module := naming.bare(self.value(atom, [])))
        return module

    def callee(self, call: Atom, results: int = 0) -> Callee:
        """By name alone. The text of a grounded node is never run."""
        head, args = call.children[0], call.arguments
        if head.type not in ("GroundedPredicate", "GroundedSchema"):
            raise head.fault(f"calling a {head.full_type} is not supported; use a GroundedSchema")
        language, name = str(head.name)[:3], str(head.name)[3:]
        if language == PROBLOG:
            return Callee(name, None, args)
        if language != PYTHON or not (name := name.strip()):
            raise head.fault(
                f'the {head.full_type} "{head.name}" is not supported: no code is run; '
                'write "py:name" for a predicate or a module of that name'
            )
        key = name, len(args) + results
        if name != _CALL_METHOD and self.catalogue.defines(key) and key != self.concluded:
            return Callee(name, None, args)
        if name != _CALL_METHOD:
            return Callee(name, Atom("Concept", name, position=head.position), args)
        if len(args) < 2 or str(args[1].name).replace(" ", "_") not in _METHODS:
            raise call.fault(
                f"{_CALL_METHOD} takes a module's concept, then call_forward_tv or call_forward, "
                "then the arguments; another method is not supported"
            )
        return Callee(name, args[0], unlisted(args[2:]))


def by_argument_list(evaluation: Atom) -> list[Atom]:
    """An Evaluation for each alternative, where a Choice stands for all of its arguments."""
    head, *rest = evaluation.children
    if len(rest) != 1 or rest[0].type != "Choice":
        return [evaluation]
    each = (replace(evaluation, children=(head, choice)) for choice in rest[0].children)
    return [plain for one in each for plain in by_argument_list(one)]


def predicate_of(evaluation: Atom, predicate: Term) -> str:
    if indicator(predicate) not in (("predicate", 1), ("grounded_predicate", 1)):
        raise evaluation.fault("an Evaluation starts with a Predicate, or with a Variable for one")
    return str(naming.bare(predicate))


def _orders(link: Atom, match: Match) -> itertools.chain[Match]:
    if all(map(is_ground, match.terms)) and len(match.terms) > 2:
        return itertools.chain([Match(tuple(naming.in_stored_order(link, match.terms)))])
    return itertools.chain(
        Match(order, match.after) for order in itertools.permutations(match.terms)
    )


def _check_number(alternatives: int, atom: Atom) -> None:
    if alternatives > MAX_ALTERNATIVES:
        raise atom.fault(
            f"this {atom.full_type} can match in more than {MAX_ALTERNATIVES:,} ways, "
            "by its choices and orders, which is not supported"
        )
