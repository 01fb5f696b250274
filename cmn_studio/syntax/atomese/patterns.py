"""Turns a pattern into a goal."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from cmn_studio.errors import Position
from cmn_studio.logic import goals
from cmn_studio.logic.terms import (
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    join,
    make_list,
    variables,
)
from cmn_studio.syntax.atomese import declarations
from cmn_studio.syntax.atomese.arguments import Arguments
from cmn_studio.syntax.atomese.atoms import COMPARISONS, PATTERNS_ONLY, Atom
from cmn_studio.syntax.atomese.catalogue import Catalogue
from cmn_studio.syntax.atomese.evaluations import call, comparison, equality
from cmn_studio.syntax.atomese.lookups import Lookups
from cmn_studio.syntax.atomese.ordering import NONE, Part, Variables, next_part, union

MAX_CLAUSES = 300
OPPOSITES = {("=", 2): "\\=", ("<", 2): ">=", (">", 2): "=<", ("=:=", 2): "=\\="}


class Patterns:
    """Compiles the patterns of one query or rule.

    Only the ``shown`` variables keep their names; the others get a ``_``. The caller of a rule
    may bind those that are ``passed``.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        types: Mapping[str, declarations.Types],
        shown: Container[str],
        passed: Container[str] = (),
    ) -> None:
        self._names = {name: Var(name if name in shown else f"_{name}") for name in types}
        self._types = {self._names[name]: kinds for name, kinds in types.items()}
        self._shown = {self._names[name] for name in types if name in shown}
        self._passed = {self._names[name] for name in types if name in passed}
        self.arguments = Arguments(catalogue, self._variable)
        self._lookups = Lookups(self.arguments)

    def _variable(self, atom: Atom) -> Var:
        if atom.name not in self._names:
            raise atom.fault(f"{atom.name} is not declared; add it to the VariableList")
        return self._names[str(atom.name)]

    def goals(self, pattern: Atom) -> tuple[list[Term], Variables]:
        """Its conjuncts, and the variables that they bind."""
        part = self._all([pattern], pattern)
        return part.goals(NONE), part.gives

    def _part(self, atom: Atom, *, literal: bool = False, absent: bool = False) -> Part:
        kind, children = atom.type, atom.children
        if kind == "Present" and len(children) == 1:
            return self._part(children[0], literal=True, absent=absent)
        if kind == "Present" or (kind in ("And", "SequentialAnd") and not literal):
            in_order = kind == "SequentialAnd"
            return self._all(
                children, atom, literal=kind == "Present", absent=absent, in_order=in_order
            )
        if kind == "Choice" or (kind in ("Or", "SequentialOr") and not literal):
            return self._any([self._all([c], c, literal=literal, absent=absent) for c in children])
        if kind == "Variable":
            variable = frozenset({self._variable(atom)})
            return Part(lambda _: [], variable, variable, [variable])
        if not literal and (evaluated := self._evaluated(atom)):
            return evaluated
        if kind in PATTERNS_ONLY:
            raise atom.fault(f"{atom.full_type} is not supported in this place of a pattern")
        goal = self._lookups.goal(atom, literal=literal, at_any_strength=absent)
        used = self._variables(atom)
        gives = used if goal == "fail" else used & _always_bound(goal)
        return Part(
            lambda _: [goal],
            gives,
            is_lookup=self.arguments.catalogue.has_only_facts(indicator(goal)),
        )

    def _evaluated(self, atom: Atom) -> Part | None:
        match atom.type:
            case "Not" | "Absent":
                return self._negation(atom)
            case "Exists":
                return self._part(atom.children[1])
            case "Count" | "ExactlyOne":
                return self._tally(atom)
            case "True" | "False":
                return Part(lambda _: ["true" if atom.type == "True" else "fail"])
            case "Equal" | "Identical":
                return equality(atom, self.arguments)
            case "Evaluation" if atom.is_call:
                return call(atom, self.arguments)
        return comparison(atom, self.arguments) if atom.type in COMPARISONS else None

    def _variables(self, atom: Atom) -> Variables:
        return frozenset(self._variable(part) for part in atom.walk() if part.type == "Variable")

    def _all(
        self,
        atoms: Sequence[Atom],
        owner: Atom,
        *,
        literal: bool = False,
        absent: bool = False,
        in_order: bool = False,
    ) -> Part:
        clauses = [c for atom in atoms for c in (_clauses(atom) if not literal else [atom])]
        if len(clauses) > MAX_CLAUSES:
            raise owner.fault(f"a pattern of more than {MAX_CLAUSES} clauses is not supported")
        parts = [
            self._part(c, literal=literal, absent=absent) for c in (atoms if in_order else clauses)
        ]
        needs = union(part.lacks(NONE) for part in parts)
        return Part(
            lambda bound: self._scheduled(parts, set(bound), in_order=in_order),
            union(part.gives for part in parts),
            union(p.wants for p in parts) - union(p.gives - p.wants for p in parts),
            [NONE if in_order else needs - union(p.gives - p.lacks(NONE) for p in parts)],
        )

    def _scheduled(self, parts: Sequence[Part], bound: set[Var], *, in_order: bool) -> list[Term]:
        pending, found, untested = list(parts), [], list[Var]()
        while pending:
            waiting = pending[:1] if in_order else pending
            if part := next_part(waiting, bound):
                pending.remove(part)
            else:
                part = self._domain(waiting, bound)
            if not part.is_lookup:  # Tests between lookups would keep the engine from joining them.
                found += self._type_tests(untested)
            found += part.goals(bound)
            untested += sorted(part.gives - bound)
            bound |= part.gives
        return [*found, *self._type_tests(untested)]

    def _type_tests(self, untested: list[Var]) -> list[Term]:
        typed = [
            (variable, self._types[variable]) for variable in untested if self._types.get(variable)
        ]
        untested.clear()
        return [declarations.type_test(*pair, self.arguments) for pair in typed]

    def _domain(self, waiting: Sequence[Part], bound: Variables) -> Part:
        """Lists the values of a variable that no clause gives one."""
        lacking = sorted(union(part.lacks(bound) for part in waiting))
        solved = union(part.gives - part.lacks(bound) for part in waiting)
        modules = self.arguments.modules
        variable = min(
            lacking, key=lambda v: (v in solved, v not in self._passed, v not in modules)
        )
        if variable in self._passed:
            found: list[Term] = []
        elif variable in modules:
            found = [Struct("attached", (variable,))]
        else:
            kinds = self._types.get(variable, ())
            found = [declarations.stored_atoms(variable, kinds, self.arguments)]
        if found and variable in self.arguments.numbers and not self._types.get(variable):
            found.append(Struct("number", (variable,)))
        return Part(lambda _: [*found], frozenset({variable}))

    def _any(self, branches: Sequence[Part]) -> Part:
        def either(bound: Variables) -> list[Term]:
            return [join([join(branch.goals(bound), ",") for branch in branches] or ["fail"], ";")]

        some = union(branch.gives for branch in branches)
        gives = frozenset(v for v in some if all(v in branch.gives for branch in branches))
        wants = union(branch.wants for branch in branches) | (some - gives)
        return Part(either, gives, wants, [union(branch.lacks(NONE) for branch in branches)])

    def _negation(self, atom: Atom) -> Part:
        (child,) = atom.children
        absent = atom.type == "Absent" or child.type == "Present"
        inner, used = self._all([child], child, absent=absent), self._variables(child)

        def negated(bound: Variables) -> list[Term]:
            return [negation(join(inner.goals(bound), ","), atom.position)]

        # Not is a test, so it needs what the answer shows. Absent searches.
        free = {self._names[name] for name in declarations.free_names(child)}
        needs = NONE if absent else (free & self._shown) - self._passed
        return Part(negated, needs, used, [needs])

    def _tally(self, atom: Atom) -> Part:
        declaration, pattern, *number = atom.children
        own = [self._names[name] for name in declarations.declared(declaration)]
        counted = own[0] if len(own) == 1 else make_list(own)
        inner = self._all([pattern], pattern)
        result = [self.arguments.value(part, before := list[Term]()) for part in number]
        if number and before:
            raise number[0].fault("a Count ends with a Variable or a Number")

        def tallied(bound: Variables) -> list[Term]:
            goal = join(inner.goals(bound - set(own)), ",")
            return [
                Struct("count" if number else "unique", (counted, goal, *result), atom.position)
            ]

        part = replace(inner, goals=tallied, wants=self._variables(pattern) - set(own))
        gives = (inner.gives - set(own)) | set(variables(*result or own))
        return replace(part, gives=gives, ways=[inner.lacks(NONE) - set(own)])


def negation(goal: Term, position: Position | None = None) -> Term:
    if opposite := OPPOSITES.get(indicator(goal)):
        return Struct(opposite, arguments(goal), position)
    return Struct(goals.NOT[0], (goal,), position)


def _clauses(atom: Atom) -> list[Atom]:
    """Those of nested Ands, as one list."""
    if atom.type == "Exists":
        return _clauses(atom.children[1])
    if atom.type == "Present" and len(atom.children) > 1:
        return [replace(atom, children=(child,)) for child in atom.children]
    return [c for child in atom.children for c in _clauses(child)] if atom.type == "And" else [atom]


def _always_bound(goal: Term) -> set[Var]:
    branches = goals.subgoals(goal) if indicator(goal) == goals.OR else [goal]
    return set.intersection(*(set(variables(branch)) for branch in branches))
