"""Prepares a program's clauses for grounding, each when it is first needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cmn_studio.engine import aggregates, joins, steps
from cmn_studio.engine.frames import Arguments, Frame, Layout, Pattern
from cmn_studio.engine.graph import Shorthand
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic import arithmetic, builtins, goals, lists
from cmn_studio.logic.checks import check_reachable
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.index import Head
from cmn_studio.logic.modes import wrong_argument
from cmn_studio.logic.program import Program, is_from_library, library
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    compound,
    indicator,
    is_ground,
    operands,
    position_of,
    renamed,
    variables,
)


@dataclass(slots=True, eq=False)
class Rule:
    """One head of a clause, with the steps of its body."""

    clause: Clause
    blank: Frame
    head: Pattern
    body: list[steps.Direct | steps.Call]
    lookups: Sequence[steps.Call] = ()
    """The first steps of the body, where their best order depends on what a call binds."""
    _orders: dict[frozenset[int], Rule] = field(default_factory=dict)

    def ordered_for(self, frame: Frame) -> Rule:
        bound = frozenset(s for s, term in enumerate(frame) if term is not None and is_ground(term))
        if bound not in self._orders:
            body = [*joins.most_bound_first(self.lookups, bound), *self.body[len(self.lookups) :]]
            self._orders[bound] = Rule(self.clause, self.blank, self.head, body)
        return self._orders[bound]


class RuleBase:
    """A program and the library, together with the predicates that stand for nested goals."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.shorthands: dict[Indicator, Shorthand] = {}
        self._named: dict[tuple[Shorthand, Position | None], Indicator] = {}
        self._branches: dict[Indicator, list[Head]] = {}
        self._callers: dict[tuple[bool, Arguments], Clause] = {}
        self.rules: dict[tuple[Clause, int], Rule] = {}
        self._checked: set[Indicator] = set()

    def check(self, query: Term) -> None:
        check_reachable(self.program, query, self._checked)

    def candidates(self, predicate: Indicator, args: Arguments) -> Sequence[Head]:
        if predicate in self.program.predicates:
            return self.program.index.candidates(predicate, args)
        if predicate in goals.CALLERS:
            return [(self._caller(args), 0)]
        return self._branches.get(predicate) or library().index.candidates(predicate, args)

    def compile(self, clause: Clause, head: int) -> Rule:
        """Adds to ``rules``."""
        rule = self.rules[clause, head] = _Compiler(self, clause).rule(head)
        return rule

    def shorthand(self, goal: Term, parameters: Sequence[Term], at: Position | None) -> Indicator:
        """A predicate over ``parameters`` that holds when ``goal`` does."""
        shorthand = Shorthand(goal, tuple(parameters))
        if (key := self._named.get((shorthand, at))) is None:
            key = self._named[shorthand, at] = f"${len(self._named)}", len(parameters)
            head = compound(key[0], parameters)
            inner = arguments(goal)[0] if indicator(goal) == goals.SOME else goal
            branches = operands(inner, ";")
            self._branches[key] = [(Clause((head,), body, position=at), 0) for body in branches]
            self.shorthands[key] = shorthand
        return key

    def _caller(self, args: Arguments) -> Clause:
        """The clause of ``call/N`` for one goal: ``call(p(A), B) :- p(A, B).``"""
        closure = args[0]
        if not isinstance(closure, Struct | str):
            raise wrong_argument("something to call", closure)
        name, own = indicator(closure)
        arity = own + len(args) - 1
        # Unless it has goals inside, one clause serves every call of the predicate.
        is_nested = goals.takes_goals((name, arity))
        key = is_nested, args if is_nested else (name, own, arity)
        if (clause := self._callers.get(key)) is None:
            names = [Var("A", place) for place in range(arity)]
            terms = renamed(args) if is_nested else (compound(name, names[:own]), *names[own:])
            body = goals.called_goal(Struct("call", terms))
            assert body is not None
            self.check(body)
            clause = self._callers[key] = Clause((Struct("$call", terms),), body)
        return clause


class _Compiler:
    def __init__(self, base: RuleBase, clause: Clause) -> None:
        self.base, self.clause = base, clause
        # The library means its own predicates and the built-ins, whatever a program redefines.
        self.defined = (library() if is_from_library(clause) else base.program).predicates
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
        if indicator(clause.heads[head]) in self.base.program.denied:
            body.append(self._denial_step(clause.heads[head]))
        pattern = self.layout.pattern(arguments(clause.heads[head]))
        lookups = joins.opening_lookups(body, self.base.program)
        return Rule(clause, self.layout.blank, pattern, body, lookups)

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

    def _denial_step(self, head: Term) -> steps.Call:
        """A clause for ``\\+ a`` is filed under ``\\+``, and overrules those for ``a``."""
        names, pattern = list(dict.fromkeys(variables(head))), self.layout.pattern
        goal = Struct(goals.NOT[0], (Struct(goals.NOT[0], (head,)),))
        at = self.clause.position
        return aggregates.Negate(at, goals.NOT, pattern([head]), goal, names, pattern(names))

    def _step(self, goal: Term, shared: Collection[Var]) -> steps.Direct | steps.Call:
        at = position_of(goal) or self.clause.position
        key, args = indicator(goal), arguments(goal)
        if type(goal) is Var:
            return steps.Call(at, ("call", 1), self.layout.pattern([goal]))
        if kind := goals.connective(goal, self.defined):
            return self._nested_step(kind, goal, shared, at)
        if goals.meta_call(goal, self.defined) and (inner := goals.called_goal(goal)) is not None:
            if key in goals.CALLERS:
                return self._step(inner, shared)
            if key == goals.FORALL:
                return self._negation_step(goal, inner, shared, at)
            return self._gathering_step(goal, shared, at)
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
        return steps.Relate(at, pattern, builtins.RELATIONS[key], key in lists.RELATIONS)

    def _nested_step(
        self, kind: Indicator, goal: Term, shared: Collection[Var], at: Position | None
    ) -> steps.Call:
        if kind == goals.NOT:
            return self._negation_step(goal, arguments(goal)[0], shared, at)
        if kind in (goals.COUNT, goals.UNIQUE):
            return self._tally_step(goal, shared, at)
        names = [variable for variable in self._free([goal]) if variable in shared]
        return steps.Call(at, self._shorthand(goal, names), self.layout.pattern(names))

    def _shorthand(self, goal: Term, parameters: Sequence[Term]) -> Indicator:
        return self.base.shorthand(goal, parameters, self.clause.position)

    def _negation_step(
        self, goal: Term, inner: Term, shared: Collection[Var], at: Position | None
    ) -> steps.Call:
        names = [variable for variable in self._free([inner]) if variable in shared]
        pattern = self.layout.pattern(names)
        return aggregates.Negate(at, self._shorthand(inner, names), pattern, goal, names, pattern)

    def _tally_step(self, goal: Term, shared: Collection[Var], at: Position | None) -> steps.Call:
        (counted, inner, *number), pattern = arguments(goal), self.layout.pattern
        own = set(variables(counted))
        if missing := own - set(self._free([inner], negated=False)):
            raise StudioError(f"{min(missing).name} is counted, but no goal gives it a value", at)
        names = [v for v in self._free([inner]) if v in shared and v not in own]
        predicate = self._shorthand(inner, [*names, counted])
        shown = list(dict.fromkeys([*names, *variables(*number)]))
        result = pattern(number or [counted])
        return aggregates.Tally(
            at, predicate, pattern(names), goal, shown, pattern(shown), result, not number
        )

    def _gathering_step(
        self, goal: Term, shared: Collection[Var], at: Position | None
    ) -> steps.Call:
        """As in ProbLog, answers differ by all that the goal binds, not only by the template."""
        (template, inner, result), pattern = arguments(goal), self.layout.pattern
        tallies = goals.COUNT, goals.UNIQUE  # Their own variables must stay their own.
        parts = [
            p for p in operands(inner, ",") if goals.connective(p, self.defined) not in tallies
        ]
        outer = [variable for variable in self._free([inner]) if variable in shared]
        names = list(
            dict.fromkeys([*variables(template), *outer, *self._free(parts, negated=False)])
        )
        shown = list(dict.fromkeys([*outer, *variables(result)]))
        predicate = self._shorthand(inner, names)
        return aggregates.Gather(
            at,
            predicate,
            pattern(names),
            goal,
            shown,
            pattern(shown),
            pattern([template]),
            pattern([result]),
        )

    def _expression(self, term: Term) -> steps.Expression:
        if type(term) is Var:
            slot = self.layout.slots[term]
            return lambda f: value if type(value := f[slot]) is int else arithmetic.evaluate(value)
        if type(term) is int:
            return lambda _: term
        if type(term) is not Struct:
            return lambda _: arithmetic.evaluate(term)
        function = arithmetic.operation(indicator(term))
        parts = [self._expression(arg) for arg in term.args]
        if len(parts) == 2:
            left, right = parts
            return lambda frame: function(left(frame), right(frame))
        return lambda frame: function(*[part(frame) for part in parts])
