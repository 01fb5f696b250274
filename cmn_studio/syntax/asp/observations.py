"""Reads an observation, which is some constraints, as the goal that none of them is broken."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clingo import ast
from clingo.ast import AST, ASTType

from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.terms import (
    Struct,
    Term,
    Var,
    arguments,
    compound,
    fresh_variable,
    indicator,
    join,
    variables,
)
from cmn_studio.syntax.asp.parsing import Sources, unsafe
from cmn_studio.syntax.asp.scanning import Scanner
from cmn_studio.syntax.asp.symbols import to_term, tuple_term

_COMPARE, _BINARY = ast.ComparisonOperator, ast.BinaryOperator
_COMPARISONS = {
    _COMPARE.Equal: "=",
    _COMPARE.NotEqual: "\\=",
    _COMPARE.LessThan: "@<",
    _COMPARE.LessEqual: "@=<",
    _COMPARE.GreaterThan: "@>",
    _COMPARE.GreaterEqual: "@>=",
}
_OPERATORS = {_BINARY.Plus: "+", _BINARY.Minus: "-", _BINARY.Multiplication: "*"}
_ADVICE = "define an atom for it in the program, and observe that"


class _Step(NamedTuple):
    """A goal that can run once all variables of one of ``needs`` are bound."""

    goal: Term
    needs: tuple[frozenset[Var], ...] = (frozenset(),)


def read_observation(text: str) -> Term:
    scanner = Scanner(text, "query")
    file = scanner.file
    if not file.text.rstrip().endswith("."):
        file = file._replace(text=file.text.rstrip() + ".")
    sources, found = Sources([file]), []
    only_constraints = "an observation has only constraints, such as :- not addition(a, b, 5)."
    for alternatives in scanner.probabilistic:
        raise StudioError(only_constraints, alternatives[0].position)
    for statement in sources.statements()[1:]:
        if statement.ast_type != ASTType.Rule or str(statement.head) != "#false":
            raise StudioError(only_constraints, sources.position(statement))
        for rule in statement.unpool():
            found.append(_negated(_Body(sources, rule).goal(rule.body, set())))
    return join(found, ",")


def _negated(goal: Term) -> Term:
    """Two negations cancel, unless that would make an answer of a variable."""
    if indicator(goal) == goals.NOT and not goals.answer_variables(inner := arguments(goal)[0]):
        return inner
    return Struct(goals.NOT[0], (goal,))


def _named(*terms: Term) -> frozenset[Var]:
    return frozenset(variable for variable in variables(*terms) if variable.name != "_")


class _Body:
    def __init__(self, sources: Sources, rule: AST) -> None:
        self._sources, self._position = sources, sources.position(rule)
        self._steps: list[_Step] = []
        self._made = 0

    def goal(self, literals: Iterable[AST], bound: set[Var], *results: AST) -> Term:
        """The literals in an order in which they can run. ``results`` are given to ``_Item``."""
        outer, self._steps = self._steps, []
        counts = [literal for literal in literals if not self._add_plain(literal)]
        if results:
            item = tuple_term(map(self._term, results))
            self._steps.append(_Step(Struct("=", (Var("_Item"), item)), (_named(item),)))
        known = bound.union(*(variables(step.goal) for step in self._steps))
        for literal in counts:
            self._add_count(literal, known)
        steps, self._steps = self._steps, outer
        return join(self._ordered(steps, set(bound)), ",")

    def _ordered(self, steps: list[_Step], bound: set[Var]) -> Iterator[Term]:
        while steps:
            step = next((s for s in steps if any(needed <= bound for needed in s.needs)), None)
            if step is None:
                unbound = frozenset().union(*(n for s in steps for n in s.needs)) - bound
                raise unsafe(min(unbound).name, self._position)
            steps.remove(step)
            bound.update(variables(step.goal))
            yield step.goal

    def _add_plain(self, literal: AST) -> bool:
        if literal.ast_type != ASTType.Literal:
            raise self._unsupported("a conditional literal", literal)
        atom = literal.atom
        if atom.ast_type == ASTType.SymbolicAtom:
            steps = [_Step(self._term(atom.symbol))]
        elif atom.ast_type == ASTType.BooleanConstant:
            steps = [_Step(Struct("=", (1, int(atom.value))))]
        elif atom.ast_type == ASTType.Comparison:
            sides = [self._term(atom.term), *(self._term(guard.term) for guard in atom.guards)]
            steps = list(map(_comparison, sides, atom.guards, sides[1:]))
        else:
            return False
        goal = join([step.goal for step in steps], ",")
        for _ in range(literal.sign):
            goal = Struct(goals.NOT[0], (goal,))
            steps = [_Step(goal, (_named(goal),))]
        self._steps += steps
        return True

    def _add_count(self, literal: AST, known: set[Var]) -> None:
        atom = literal.atom
        is_count = atom.ast_type == ASTType.BodyAggregate and atom.function == 0
        if not is_count or literal.sign or not all(element.terms for element in atom.elements):
            raise self._unsupported("an aggregate other than a plain #count", literal)
        ways = [self.goal(each.condition, known, *each.terms) for each in atom.elements]
        number = self._variable() if ways else 0
        if ways:
            count = Struct(goals.COUNT[0], (Var("_Item"), join(ways, ";"), number))
            self._steps.append(_Step(count, (_named(*ways) & known,)))
        if left := atom.left_guard:
            self._steps.append(_comparison(self._term(left.term), left, number))
        if right := atom.right_guard:
            self._steps.append(_comparison(number, right, self._term(right.term)))

    def _term(self, node: AST) -> Term:
        """Arithmetic becomes a variable, and a step that computes it."""
        kind = node.ast_type
        if kind == ASTType.SymbolicTerm:
            return to_term(node.symbol, {})
        if kind == ASTType.Variable:
            return fresh_variable() if node.name == "_" else Var(node.name)
        if kind == ASTType.Function:
            args = [self._term(arg) for arg in node.arguments]
            return compound(node.name, args) if node.name else tuple_term(args)
        if kind == ASTType.UnaryOperation:
            return self._unary(node)
        left, right = self._term(node.left), self._term(node.right)
        if kind == ASTType.Interval:
            goal = Struct("between", (left, right, value := self._variable()))
            self._steps.append(_Step(goal, (_named(left, right),)))
            return value
        return self._computed(self._binary(node, left, right))

    def _unary(self, node: AST) -> Term:
        inner = self._term(node.argument)
        name = ("-", "\\", "abs")[node.operator_type]
        if name == "-" and not isinstance(inner, Var):
            return -inner if isinstance(inner, int) else Struct("-", (inner,))
        return self._computed(Struct(name, (inner,)))

    def _binary(self, node: AST, left: Term, right: Term) -> Term:
        if name := _OPERATORS.get(operator := _BINARY(node.operator_type)):
            return Struct(name, (left, right))
        quotient = Struct("truncate", (Struct("/", (left, right)),))  # clingo rounds towards 0.
        if operator not in (_BINARY.Division, _BINARY.Modulo):
            raise self._unsupported("this operator", node)
        remainder = Struct("-", (left, Struct("*", (right, quotient))))
        return quotient if operator == _BINARY.Division else remainder

    def _computed(self, expression: Term) -> Var:
        goal = Struct("is", (value := self._variable(), expression))
        self._steps.append(_Step(goal, (_named(expression),)))
        return value

    def _variable(self) -> Var:
        self._made += 1
        return Var(f"_{self._made}")

    def _unsupported(self, what: str, node: AST) -> StudioError:
        message = f"{what} is not supported in an observation; {_ADVICE}"
        return StudioError(message, self._sources.position(node))


def _comparison(left: Term, guard: AST, right: Term) -> _Step:
    name = _COMPARISONS[_COMPARE(guard.comparison)]
    needs = (_named(left), _named(right)) if name == "=" else (_named(left, right),)
    return _Step(Struct(name, (left, right)), needs)
