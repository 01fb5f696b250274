"""The atoms that say what a goal says."""

from collections.abc import Iterable, Mapping

from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.terms import (
    NIL,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    operands,
    split_list,
    variables,
)
from cmn_studio.syntax.atomese import naming
from cmn_studio.syntax.atomese.arguments import PROBLOG
from cmn_studio.syntax.atomese.atoms import ARITHMETIC, COMPARISONS, Atom, link_of
from cmn_studio.syntax.atomese.evaluations import is_arithmetic
from cmn_studio.syntax.atomese.patterns import OPPOSITES

_LINKS = {(naming.LINK_NAMES[kind], 2): kind for kind in ("Inheritance", "Member", "Subset")}
_OPERATORS = {(operator, 2): kind for kind, operator in ARITHMETIC.items()}
_COMPARISONS = {(operator, 2): kind for kind, operator in COMPARISONS.items()}
_NEGATED = {(opposite, 2): key[0] for key, opposite in OPPOSITES.items()}


def declaration(declared: Iterable[Atom]) -> Atom:
    first, *others = declared
    return link_of("VariableList", first, *others) if others else first


def constant(value: str | int | float) -> Atom:
    if isinstance(value, str):
        return Atom("Concept", str(value))
    return Atom("Real" if isinstance(value, float) and value.is_integer() else "Number", value)


def fact_atom(fact: Struct) -> Atom:
    return GoalAtoms({}, "And").stored(fact)


class GoalAtoms:
    """``conjunction`` is the type of link that joins goals."""

    def __init__(self, names: Mapping[Var, str], conjunction: str) -> None:
        self._names, self._conjunction = names, conjunction

    def goal(self, goal: Term) -> Atom:
        key, args = goals.connective(goal) or indicator(goal), arguments(goal)
        if key in (goals.AND, goals.OR):
            kind = self._conjunction if key == goals.AND else "Or"
            return link_of(kind, *map(self.goal, operands(goal, key[0])))
        if key == goals.NOT:
            return link_of("Not", self.goal(args[0]))
        if key in _NEGATED and not (test := self.goal(Struct(_NEGATED[key], args))).is_call:
            return link_of("Not", test)
        if key in (goals.COUNT, goals.UNIQUE) and (own := dict.fromkeys(variables(args[0]))):
            parts = declaration(map(self.term, own)), self.goal(args[1]), *map(self.term, args[2:])
            return link_of("Count" if key == goals.COUNT else "ExactlyOne", *parts)
        if key in BUILT_IN or key in goals.REDEFINABLE or naming.is_taken(key):
            return self._built_in(goal) or self.literal(goal)
        return self.stored(goal)

    def stored(self, goal: Term) -> Atom:
        key, args = indicator(goal), map(self.term, arguments(goal))
        if key in _LINKS:
            return link_of(_LINKS[key], *args)
        return link_of("Evaluation", Atom("Predicate", key[0]), link_of("List", *args))

    def literal(self, goal: Term) -> Atom:
        """The goal just as ProbLog has it."""
        predicate = Atom("GroundedPredicate", PROBLOG + indicator(goal)[0])
        return link_of("Evaluation", predicate, link_of("List", *map(self._sum, arguments(goal))))

    def _built_in(self, goal: Term) -> Atom | None:
        key, args = indicator(goal), arguments(goal)
        if goal in ("true", "fail"):
            return link_of("True" if goal == "true" else "False")
        if key == ("=", 2):
            is_plain = not any(isinstance(side, Struct) for side in args)
            return link_of("Equal" if is_plain else "Identical", *map(self.term, args))
        if key in _COMPARISONS:
            return link_of(_COMPARISONS[key], *map(self._sum, args))
        if key == ("=:=", 2) or (key == ("is", 2) and type(args[0]) is Var):
            sides = [self._sum(side) for side in args]
            return link_of("Equal", *sides) if any(map(is_arithmetic, sides)) else None
        return None

    def _sum(self, term: Term) -> Atom:
        """As ``term``, where Plus and its kin mean arithmetic."""
        if kind := _OPERATORS.get(indicator(term)):
            return link_of(kind, *map(self._sum, arguments(term)))
        return self.term(term)

    def term(self, term: Term) -> Atom:
        if isinstance(term, Var):
            return Atom("Variable", self._names[term])
        items, tail = split_list(term)
        if tail == NIL:
            return link_of("List", *map(self.term, items))
        if not isinstance(term, Struct):
            return constant(term)
        schema = Atom("GroundedSchema", PROBLOG + term.name)
        return link_of("ExecutionOutput", schema, link_of("List", *map(self.term, term.args)))
