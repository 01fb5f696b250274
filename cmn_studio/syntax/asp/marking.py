"""Rewrites each rule so that its ground instances say where they came from.

``Head :- Body`` becomes ``mark(Variables) :- Body`` and ``Head :- mark(Variables)``. That keeps the
stable models, and facts stay facts, so grounding simplifies as much as before.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import clingo
from clingo import ast
from clingo.ast import AST, ASTType

from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import Origin
from cmn_studio.syntax.asp.parsing import descendants
from cmn_studio.syntax.asp.reading import NN, head_atom

PREFIX = "$rule"
"""No program can write a name that starts so."""
ALWAYS = "$always"
"""An external that is later taken as true. It keeps a mark from vanishing as a fact."""

Kind = Literal["atom", "constraint", "network", "other"]


class Mark(NamedTuple):
    """Its atoms have the values of ``variables``, and then the head if that is one atom."""

    origin: Origin
    kind: Kind
    variables: list[str]


class Marker:
    def __init__(self) -> None:
        self.marks: dict[str, Mark] = {}

    def rewritten(self, rule: AST, origin: Origin) -> Iterator[AST]:
        """``rule`` has no pools. Its grounding calls ``@at`` with the name of its mark."""
        write, head = _Writer(rule.location), head_atom(rule)
        name, kind, names = f"{PREFIX}{len(self.marks)}", _kind(rule, head), _globals(rule)
        self.marks[name] = Mark(origin, kind, names)
        values = [write.variable(variable) for variable in names]
        body = [write.announcement(name), *rule.body]
        body += [write.literal(ALWAYS, [])] * (kind == "other")
        yield rule.update(head=write.literal(name, [*values, head] if head else values), body=body)
        if kind == "other":
            yield rule.update(body=[write.literal(name, values)])
        elif head and kind == "network":
            yield from write.externals(name, values, head, origin)
        elif head:
            general = write.general(head)
            yield ast.Rule(
                rule.location, write.holds(general), [write.literal(name, [*values, general])]
            )


def _kind(rule: AST, head: AST | None) -> Kind:
    if head:
        is_function = head.ast_type == ASTType.Function
        return "network" if is_function and (head.name, len(head.arguments)) == NN else "atom"
    return "constraint" if str(rule.head) == "#false" else "other"


def _globals(rule: AST) -> list[str]:
    parts = []
    for literal in rule.body:
        if literal.ast_type != ASTType.Literal:
            continue
        if (atom := literal.atom).ast_type in (ASTType.Aggregate, ASTType.BodyAggregate):
            parts += [guard for guard in (atom.left_guard, atom.right_guard) if guard]
        else:
            parts.append(atom)
    names = (variable.name for part in parts for variable in descendants(part, ASTType.Variable))
    return [name for name in dict.fromkeys(names) if name != "_"]


class _Writer:
    def __init__(self, location: ast.Location) -> None:
        self._at = location

    def variable(self, name: str) -> AST:
        return ast.Variable(self._at, name)

    def holds(self, term: AST) -> AST:
        return ast.Literal(self._at, ast.Sign.NoSign, ast.SymbolicAtom(term))

    def literal(self, name: str, args: list[AST]) -> AST:
        return self.holds(ast.Function(self._at, name, args, 0))

    def general(self, atom: AST) -> AST:
        """With a variable for each argument."""
        if atom.ast_type == ASTType.UnaryOperation:
            return atom.update(argument=self.general(atom.argument))
        return atom.update(arguments=[self.variable(f"A.{n}") for n in range(len(atom.arguments))])

    def announcement(self, name: str) -> AST:
        call = ast.Function(self._at, "at", [self._constant(clingo.String(name))], 1)
        return self._equal(self.variable("At."), call)

    def externals(self, mark: str, values: list[AST], head: AST, origin: Origin) -> Iterator[AST]:
        """The atoms ``m(I, T, V)`` of ``nn(m(E, T), (V, ...))``, one statement for each value."""
        call, listed = head.arguments
        is_sound = call.ast_type == listed.ast_type == ASTType.Function and call.name
        if not is_sound or listed.name or min(len(call.arguments), len(listed.arguments)) < 2:
            message = "write nn(module(choices, input), [values]), and list at least two values"
            raise StudioError(message, origin.position)
        call, index = self.general(call), self.variable("I.")
        count, *inputs = call.arguments
        listed = listed.update(
            arguments=[self.variable(f"V.{n}") for n in range(len(listed.arguments))]
        )
        zero, one = (self._constant(clingo.Number(n)) for n in (0, 1))
        last = ast.BinaryOperation(self._at, ast.BinaryOperator.Minus, count, one)
        body = [
            self.literal(mark, [*values, head.update(arguments=[call, listed])]),
            self._equal(index, ast.Interval(self._at, zero, last)),
        ]
        for value in listed.arguments:
            atom = ast.SymbolicAtom(call.update(arguments=[index, *inputs, value]))
            yield ast.External(self._at, atom, body, self._constant(clingo.Function("false")))

    def _constant(self, symbol: clingo.Symbol) -> AST:
        return ast.SymbolicTerm(self._at, symbol)

    def _equal(self, left: AST, right: AST) -> AST:
        comparison = ast.Comparison(left, [ast.Guard(ast.ComparisonOperator.Equal, right)])
        return ast.Literal(self._at, ast.Sign.NoSign, comparison)
