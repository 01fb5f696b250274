"""Goal-directed grounding by tabled resolution.

Each call is solved once, into a table. A body runs over all of its rows at a time, and yields
the tables that it needs to a driver, so that recursion uses no Python stack. Tables that need
one another are completed together by the oldest of them, as in Tarjan's algorithm.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from cmn_studio.engine import steps
from cmn_studio.engine.diagnosis import endless_grounding, negative_cycle
from cmn_studio.engine.frames import Arguments, Frame, are_plain
from cmn_studio.engine.graph import Atom, Node
from cmn_studio.engine.index import ClauseIndex
from cmn_studio.engine.rules import Rule, RuleBase
from cmn_studio.engine.tables import Row, Table, Waiter
from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Indicator, Term, arguments, is_ground
from cmn_studio.progress import checkpoint

GROUNDING_BUDGET = 4_000_000
"""Steps per query; one step takes one row through one goal."""
_TABLE_COST = 6
_ANSWER_COST = 2
_STEPS_PER_CHECKPOINT = 10_000


class Grounder:
    """Grounds queries about one situation: a rule base plus the ``facts`` of a sample."""

    def __init__(
        self, base: RuleBase, facts: Iterable[Clause] = (), budget: int = GROUNDING_BUDGET
    ) -> None:
        self.base = base
        self._muted: Clause | None = None
        self.steps = 0
        self._budget = budget
        self._limit = self._next_checkpoint = 0
        self._indexes = base.index, ClauseIndex(Program(facts).predicates)
        self._choices: steps.Choices = {}
        self._tables: defaultdict[Indicator, dict[Arguments, Table]] = defaultdict(dict)
        self._open: list[Table] = []
        self._unserved: list[int] = []
        self._running: list[tuple[Table, Iterator[Table]]] = []

    def without(self, clause: Clause) -> "Grounder":
        """A grounder for the same situation that never uses ``clause``."""
        other = Grounder(self.base, budget=self._budget)
        other._indexes, other._muted = self._indexes, clause
        return other

    def solve(self, goal: Term, parameters: Sequence[Term]) -> list[Atom]:
        """An atom for each binding of ``parameters`` under which the goal can hold."""
        predicate = self.base.shorthand(goal, parameters, None)
        args = (None,) * len(parameters)
        if (table := self._tables[predicate].get(args)) is None:
            self._limit = self.steps + self._budget
            table = self._new_table(predicate, args, None)
            try:
                self._drive(table)
            except RecursionError:
                error = endless_grounding(self._open, None, "builds terms that nest too deeply")
                raise error from None
            finally:
                self._drop_incomplete()
        return table.answers

    def _drive(self, table: Table) -> None:
        running = self._running
        running.append((table, self._fill(table)))
        while running:
            if (needed := next(running[-1][1], None)) is None:
                running.pop()
            else:
                running.append((needed, self._fill(needed)))

    def _drop_incomplete(self) -> None:
        for table in self._open:
            del self._tables[table.predicate][table.args]
        self._open.clear()
        self._unserved.clear()
        self._running.clear()

    def _new_table(
        self, predicate: Indicator, args: Arguments, caller: tuple[Table, Clause] | None
    ) -> Table:
        index = len(self._open)
        table = Table(predicate, args, self.base.shorthands.get(predicate), caller, index, index)
        self._tables[predicate][args] = table
        self._open.append(table)
        self.steps += _TABLE_COST
        return table

    def _fill(self, table: Table) -> Iterator[Table]:
        args = table.args
        plain = are_plain(args)
        for index in self._indexes:
            for clause, head in index.candidates(table.predicate, args):
                if clause is self._muted:
                    continue
                if plain and _is_plain_fact(clause):
                    values = arguments(clause.heads[0])
                    if all(a is None or a == v for a, v in zip(args, values, strict=True)):
                        self._derive(table, values, clause, [], ())
                    continue
                rule = self.base.rule(clause, head)
                if (frame := rule.head.match(rule.blank, args)) is not None:
                    yield from self._run(table, rule, 0, [(frame, ())])
        if self._unserved:
            yield from self._serve_waiters(table)
        if table.low == table.index:
            for member in self._open[table.index :]:
                member.complete, member.caller = True, None
                member.waiting.clear()
                member.by_args.clear()
            del self._open[table.index :]

    def _serve_waiters(self, leader: Table) -> Iterator[Table]:
        unserved = self._unserved
        while unserved and leader.low == leader.index <= -unserved[0]:
            source = self._open[-heapq.heappop(unserved)]
            source.queued = False
            for waiter in source.waiting:
                if answers := source.answers[waiter.served :]:
                    waiter.served += len(answers)
                    rows: list[Row] = []
                    call = waiter.rule.body[waiter.position]
                    assert isinstance(call, steps.Call)
                    call.extend(waiter.row, answers, source.all_ground, rows)
                    self._spend(len(rows) + _TABLE_COST, waiter.rule)
                    yield from self._run(waiter.table, waiter.rule, waiter.position + 1, rows)

    def _run(self, table: Table, rule: Rule, start: int, rows: list[Row]) -> Iterator[Table]:
        for position in range(start, len(rule.body)):
            step = rule.body[position]
            before, rows = rows, []
            try:
                if isinstance(step, steps.Direct):
                    room = max(self._limit - self.steps, 0) + 1
                    rows.extend(islice(step.advance(before, self._choices), room))
                    self._spend(len(rows), rule)
                else:
                    yield from self._call(table, rule, position, step, before, rows)
            except StudioError as error:
                error.position = error.position or step.position
                raise
            if not rows:
                return
        for frame, premises in rows:
            self._derive(table, rule.head.canonical(frame), rule.clause, frame, premises)

    def _call(
        self,
        table: Table,
        rule: Rule,
        position: int,
        call: steps.Call,
        before: list[Row],
        rows: list[Row],
    ) -> Iterator[Table]:
        known = self._tables[call.predicate]
        is_aggregate = type(call) is not steps.Call
        for row in before:
            key = call.key(row[0])
            if (callee := known.get(key)) is None:
                callee = self._new_table(call.predicate, key, (table, rule.clause))
                self._spend(0, rule)
                yield callee
            if callee.complete:
                if callee.answers or is_aggregate:
                    call.extend(row, callee.answers, callee.all_ground, rows)
                self._spend(len(callee.answers) or 1, rule)
            elif is_aggregate:
                raise negative_cycle(self._open, table, rule.clause, callee)
            else:
                callee.waiting.append(Waiter(table, rule, position, row))
                self._enqueue(callee)
                running = self._running[-1][0]
                running.low = min(running.low, callee.low)

    def _derive(
        self,
        table: Table,
        args: tuple[Term, ...],
        clause: Clause,
        frame: Frame,
        premises: tuple[Node, ...],
    ) -> None:
        if (atom := table.by_args.get(args)) is None:
            atom = table.by_args[args] = Atom(table.predicate[0], args, table.shorthand)
            table.answers.append(atom)
            table.all_ground = table.all_ground and are_plain(args)
            self.steps += _ANSWER_COST * bool(premises)
            if table.waiting:
                self._enqueue(table)
        atom.derivations.append((clause, frame, premises))
        for premise in premises:
            if not premise.certain:
                break
        else:
            atom.certain = True

    def _enqueue(self, table: Table) -> None:
        if not table.queued:
            table.queued = True
            heapq.heappush(self._unserved, -table.index)

    def _spend(self, cost: int, rule: Rule) -> None:
        self.steps += cost
        if self.steps > self._next_checkpoint or self.steps > self._limit:
            self._next_checkpoint = self.steps + _STEPS_PER_CHECKPOINT
            checkpoint()
            if self.steps > self._limit:
                fault = f"was still making new goals or answers after {self._budget:,} steps"
                raise endless_grounding(self._open, rule.clause, fault)


def _is_plain_fact(clause: Clause) -> bool:
    return clause.is_fact and not clause.weights and is_ground(clause.heads[0])
