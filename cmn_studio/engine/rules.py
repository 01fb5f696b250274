"""Prepares a program's clauses for grounding, each when it is first needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from cmn_studio.engine import steps
from cmn_studio.engine.frames import Frame, Layout, Pattern
from cmn_studio.engine.graph import Shorthand
from cmn_studio.engine.index import ClauseIndex
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic import arithmetic, builtins, goals
from cmn_studio.logic.checks import check_reachable
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import Program, library
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    compound,
    indicator,
    operands,
    position_of,
    variables,
)


@dataclass(slots=True, eq=False)
class Rule:
    """One head of a clause, with the steps of its body."""

    clause: Clause
    blank: Frame
    head: Pattern
    body: list[steps.Direct | steps.Call]


class RuleBase:
    """A program, indexed, together with the predicates that stand for its nested goals."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.index = ClauseIndex({**library().predicates, **program.predicates})
        self.shorthands: dict[Indicator, Shorthand] = {}
        self._named: dict[tuple[Shorthand, Position | None], Indicator] = {}
        self._rules: dict[tuple[Clause, int], Rule] = {}
        self._checked: set[Indicator] = set()

    def check(self, query: Term) -> None:
        check_reachable(self.program, query, self._checked)

    def rule(self, clause: Clause, head: int) -> Rule:
        if (rule := self._rules.get((clause, head))) is None:
            rule = self._rules[clause, head] = _Compiler(self, clause).rule(head)
        return rule

    def shorthand(self, goal: Term, parameters: Sequence[Term], at: Position | None) -> Indicator:
        """A predicate over ``parameters`` that holds when ``goal`` does."""
        shorthand = Shorthand(goal, tuple(parameters))
        if (key := self._named.get((shorthand, at))) is None:
            key = self._named[shorthand, at] = f"${len(self._named)}", len(parameters)
            head = compound(key[0], parameters)
            inner = arguments(goal)[0] if indicator(goal) == goals.SOME else goal
            branches = operands(inner, ";")
            self.index.define(key, [Clause((head,), body, position=at) for body in branches])
            self.shorthands[key] = shorthand
        return key


class _Compiler:
    def __init__(self, base: RuleBase, clause: Clause) -> None:
        self.base, self.clause = base, clause
        self.defined = base.program.predicates
        self.layout = Layout(clause.variables())

    def rule(self, head: int) -> Rule:
        clause = self.clause
        conjuncts = [] if clause.body is None else operands(clause.body, ",")
        outer = list(dict.fromkeys(variables(*clause.heads, *clause.annotation)))
        if clause.is_random:
            outer = list(dict.fromkeys([*outer, *self._free(conjuncts, negated=False)]))
        uses = Counter([*outer, *self._free(conjuncts)])
        shared = {variable for variable, count in uses.items() if count > 1}
        body = [self._step(conjunct, shared) for conjunct in conjuncts]
        if clause.neural or clause.weights:
            body.append(self._annotation_step(head, outer))
        pattern = self.layout.pattern(arguments(clause.heads[head]))
        return Rule(clause, self.layout.blank, pattern, body)

    def _free(self, conjuncts: Iterable[Term], *, negated: bool = True) -> Iterator[Var]:
        for conjunct in conjuncts:
            yield from goals.free_variables(conjunct, self.defined, negated=negated)

    def _annotation_step(self, head: int, identity: list[Var]) -> steps.Direct:
        clause, pattern = self.clause, self.layout.pattern
        output = clause.neural.output if clause.neural else None
        if output is not None and not clause.is_random:
            return steps.Embed(clause.position, pattern(clause.annotation[:-1]), pattern([output]))
        return steps.Choose(
            clause.position,
            clause,
            head,
            pattern([variable for variable in identity if variable != output]),
            pattern(clause.heads),
            pattern(clause.annotation),
            None if output is None else pattern([output]),
        )

    def _step(self, goal: Term, shared: Collection[Var]) -> steps.Direct | steps.Call:
        at = position_of(goal) or self.clause.position
        key, args = indicator(goal), arguments(goal)
        if kind := goals.connective(goal, self.defined):
            return self._nested_step(kind, goal, shared, at)
        if key in self.defined or key not in builtins.BUILT_IN:
            return steps.Call(at, key, self.layout.pattern(args))
        if key == builtins.IS:
            return steps.Evaluate(at, self.layout.pattern(args[:1]), self._expression(args[1]))
        if compare := arithmetic.COMPARISONS.get(key[0]):
            left, right = map(self._expression, args)
            return steps.Test(at, lambda frame: compare(left(frame), right(frame)))
        pattern = self.layout.pattern(args)
        if test := builtins.TESTS.get(key):
            return steps.Test(at, lambda f: test(*(pattern.plain(f) or pattern.open(f)[1])))
        return steps.Relate(at, pattern, builtins.RELATIONS[key])

    def _nested_step(
        self, kind: Indicator, goal: Term, shared: Collection[Var], at: Position | None
    ) -> steps.Call:
        args, pattern = arguments(goal), self.layout.pattern
        is_tally = kind in (goals.COUNT, goals.UNIQUE)
        inner = goal if kind in (goals.OR, goals.SOME) else args[is_tally]
        counted = args[:is_tally]
        own = set(variables(*counted))
        names = [v for v in self._free([inner]) if v in shared and v not in own]
        if is_tally and (missing := own - set(self._free([inner], negated=False))):
            name = min(missing).name
            raise StudioError(f"{name} is counted, but no goal gives it a value", at)
        predicate = self.base.shorthand(inner, [*names, *counted], self.clause.position)
        if kind == goals.NOT:
            return steps.Negate(at, predicate, pattern(names), goal, names, pattern(names))
        if not is_tally:
            return steps.Call(at, predicate, pattern(names))
        unique = kind == goals.UNIQUE
        shown = names if unique else list(dict.fromkeys([*names, *variables(args[2])]))
        result = pattern([args[0] if unique else args[2]])
        return steps.Tally(
            at, predicate, pattern(names), goal, shown, pattern(shown), result, unique
        )

    def _expression(self, term: Term) -> steps.Expression:
        if type(term) is Var:
            slot = self.layout.slots[term]
            return lambda frame: arithmetic.evaluate(frame[slot])
        if type(term) is not Struct:
            return lambda _: arithmetic.evaluate(term)
        function, parts = indicator(term), [self._expression(arg) for arg in term.args]
        if len(parts) == 2:
            left, right = parts
            return lambda frame: arithmetic.apply(function, left(frame), right(frame))
        return lambda frame: arithmetic.apply(function, *[part(frame) for part in parts])
