"""Goal-directed grounding by tabled resolution.

Each call is solved once, into a table. A body runs over all of its rows at a time, and yields
the tables that it needs to a driver, so that recursion uses no Python stack. Tables that need
one another are completed together by the oldest of them, as in Tarjan's algorithm.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import groupby

from cmn_studio.engine import diagnosis
from cmn_studio.engine.aggregates import Aggregate
from cmn_studio.engine.budget import (
    ANSWER_COST,
    GROUNDING_BUDGET,
    LOOSE_COST,
    MAX_DEPTH,
    TABLE_COST,
    Budget,
    Exhausted,
)
from cmn_studio.engine.frames import Arguments, Frame
from cmn_studio.engine.graph import Atom, Node, choices_in
from cmn_studio.engine.links import with_links
from cmn_studio.engine.rules import Rule, RuleBase
from cmn_studio.engine.semantics import pln_variant
from cmn_studio.engine.steps import Call, Direct, fact_leaf
from cmn_studio.engine.tables import Ledger, Row, Table, Waiter
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.index import Head
from cmn_studio.logic.program import Program, is_from_library
from cmn_studio.logic.terms import Indicator, Term, arguments, looseness, operands, position_of

_MANY_CLAUSES = 1000


class Grounder:
    """Grounds queries about one situation: a rule base plus the ``facts`` of a sample."""

    def __init__(
        self, base: RuleBase, facts: Iterable[Clause] = (), budget: int = GROUNDING_BUDGET
    ) -> None:
        self.base = base
        self._facts = Program(facts)
        self._muted: Clause | None = None
        self._budget = Budget(budget)
        self._ledger = Ledger(self._budget)
        self._tables: defaultdict[Indicator, dict[Arguments, Table]] = defaultdict(dict)
        self._open: list[Table] = []
        self._unserved: list[int] = []
        self._running: list[Table] = []
        self._linked: Grounder | None = None
        self._asked_at: Position | None = None

    @property
    def steps(self) -> int:
        """Spent on all queries so far; a measure of the memory held."""
        return self._budget.spent + (self._linked.steps if self._linked else 0)

    def under(self, semantics: str) -> "Grounder":
        """Under ``pln``, a grounder for the same situation that also deduces and inverts links."""
        if not pln_variant(semantics) or (base := with_links(self.base)) is self.base:
            return self
        if self._linked is None:
            self._linked = Grounder(base, budget=self._budget.steps)
            self._linked._facts, self._linked._muted = self._facts, self._muted
        return self._linked

    def without(self, clause: Clause) -> "Grounder":
        """A grounder for the same situation that never uses ``clause``."""
        other = Grounder(self.base, budget=self._budget.steps)
        other._facts, other._muted = self._facts, clause
        return other

    def solve(self, goal: Term, parameters: Sequence[Term]) -> list[Atom]:
        """An atom for each binding of ``parameters`` under which the goal can hold."""
        predicate = self.base.shorthand(goal, parameters, None)
        args = (None,) * len(parameters)
        if (table := self._tables[predicate].get(args)) is None:
            self._budget.renew()
            self._asked_at = next(
                filter(None, map(position_of, (goal, *operands(goal, ",")))), None
            )
            try:
                self._drive(table := self._new_table(predicate, args, None))
            except RecursionError:
                fault = "builds terms that nest too deeply"
                raise diagnosis.endless_grounding(self._open, None, fault) from None
            except Exhausted as stop:
                raise diagnosis.endless_grounding(self._open, stop.clause, str(stop)) from None
            except StudioError as error:
                diagnosis.locate(error, self._running, self._asked_at)
                raise
            finally:
                self._drop_incomplete()
        return table.answers

    def _drive(self, table: Table) -> None:
        running, fills = self._running, [self._fill(table)]
        running.append(table)
        try:
            while running:
                if (needed := next(fills[-1], None)) is None:
                    running.pop()
                    fills.pop()
                elif len(running) < MAX_DEPTH:
                    running.append(needed)
                    fills.append(self._fill(needed))
                else:
                    raise Exhausted(f"was still making new goals {MAX_DEPTH:,} calls deep")
        finally:
            fills.clear()  # The traceback of a fault would keep them all alive.

    def _drop_incomplete(self) -> None:
        for table in self._open:
            del self._tables[table.predicate][table.args]
            for atom in table.answers:
                del self._ledger.homes[atom]
                atom.derivations.clear()
            table.answers.clear()
            table.derived.clear()
            table.close()
        self._open.clear()
        self._unserved.clear()
        self._running.clear()

    def _new_table(
        self, predicate: Indicator, args: Arguments, caller: tuple[Table, Clause] | None
    ) -> Table:
        shorthand = self.base.shorthands.get(predicate)
        table = Table(predicate, args, shorthand, caller, len(self._open))
        self._tables[predicate][args] = table
        self._open.append(table)
        self._budget.spend(TABLE_COST + table.loose * LOOSE_COST)
        return table

    def _fill(self, table: Table) -> Iterator[Table]:
        heads = self.base.candidates(table.predicate, table.args)
        if table.predicate in self._facts.predicates:
            heads = [*heads, *self._facts.index.candidates(table.predicate, table.args)]
        is_scan = len(heads) > _MANY_CLAUSES and not any(arg is not None for arg in table.args)
        is_simple = not table.loose and table.predicate not in self.base.program.denied
        for clause, head in self._excused(heads) if is_scan else heads:
            if self._muted and clause.statement == self._muted.statement:
                continue
            if is_simple and clause.body is None and clause.is_ground_fact:
                self._try_fact(table, clause)
                continue
            rule = self.base.rules.get((clause, head)) or self._compile(clause, head)
            if (frame := rule.head.match(rule.blank, table.args)) is not None:
                rule = rule.ordered_for(frame) if rule.lookups else rule
                yield from self._run(table, rule, 0, [(frame, ())])
                if clause.neural and is_from_library(clause):
                    self._place_choices(table)
        if self._unserved:
            yield from self._serve_waiters(table)
        if table.low == table.index:
            while len(self._open) > table.index:
                self._open.pop().close()

    def _place_choices(self, table: Table) -> None:
        premises = (node for atom in table.answers for node in atom.derivations[-1][2])
        for choice in choices_in(premises):
            choice.position = diagnosis.first_own_place(None, self._running, self._asked_at)

    def _excused(self, heads: Sequence[Head]) -> Iterator[Head]:
        """Reading all facts of a predicate happens once, so it is no sign of an endless rule."""
        for is_fact, run in groupby(heads, key=lambda head: head[0].body is None):
            with self._budget.excused() if is_fact else nullcontext():
                yield from run

    def _compile(self, clause: Clause, head: int) -> Rule:
        # A clause without a position was made while grounding, and there may be no end to those.
        with self._budget.excused() if clause.position else nullcontext():
            return self.base.compile(clause, head)

    def _try_fact(self, table: Table, clause: Clause) -> None:
        values = arguments(clause.heads[0])
        for wanted, value in zip(table.args, values, strict=True):
            if wanted is not None and wanted != value:
                return
        premises = (fact_leaf(clause, self._ledger),) if clause.weights else ()
        self._derive(table, values, clause, [], premises)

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
                    assert isinstance(call, Call)
                    call.extend(waiter.row, source, answers, rows)
                    self._budget.spent += len(rows) + TABLE_COST
                    yield from self._run(waiter.table, waiter.rule, waiter.position + 1, rows)

    def _run(self, table: Table, rule: Rule, start: int, rows: list[Row]) -> Iterator[Table]:
        """Take rows through the rest of a body, and make answers of those that are left."""
        for position in range(start, len(rule.body)):
            step = rule.body[position]
            try:
                if isinstance(step, Direct):
                    rows = step.advance(rows, self._ledger)
                    self._budget.spent += len(rows)
                else:
                    before, rows = rows, []
                    known = self._tables[step.predicate]
                    for row in before:
                        key = step.key(row[0])
                        if (callee := known.get(key)) is None:
                            callee = self._new_table(step.predicate, key, (table, rule.clause))
                            yield callee
                        if callee.complete:
                            self._read(step, row, callee, rows)
                        else:
                            self._wait(Waiter(table, rule, position, row), callee)
            except StudioError as error:
                error.position = error.position or step.position
                raise
            except Exhausted as stop:
                stop.clause = rule.clause
                raise
            if not rows:
                return
        for frame, premises in rows:
            self._derive(table, rule.head.answer(frame, table.args), rule.clause, frame, premises)
        self._budget.spend(len(rows))

    def _read(self, call: Call, row: Row, callee: Table, rows: list[Row]) -> None:
        self._budget.spend(len(callee.answers) or 1)
        if isinstance(call, Aggregate):
            rows.extend(call.conclude(row, callee, self._ledger))
        elif callee.answers:
            call.extend(row, callee, callee.answers, rows)

    def _wait(self, waiter: Waiter, callee: Table) -> None:
        if isinstance(waiter.rule.body[waiter.position], Aggregate):
            raise diagnosis.negative_cycle(self._open, waiter.table, waiter.rule.clause, callee)
        callee.waiting.append(waiter)
        self._enqueue(callee)
        self._budget.spend(1)
        running = self._running[-1]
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
            atom = table.by_args[args] = Atom(table.predicate[0], args, table.shorthand, [])
            table.answers.append(atom)
            self._ledger.homes[atom] = table
            if loose := looseness(args):
                table.all_ground = False
            self._budget.spent += ANSWER_COST + loose * LOOSE_COST
            if table.waiting:
                self._enqueue(table)
        atom.derivations.append((clause, frame, premises))
        table.derived.append(atom)
        for premise in premises:
            if not premise.certain:
                break
        else:
            atom.certain = True

    def _enqueue(self, table: Table) -> None:
        if not table.queued:
            table.queued = True
            heapq.heappush(self._unserved, -table.index)
