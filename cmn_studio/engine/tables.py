"""The answers to one call, gathered once and shared by every caller."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from cmn_studio.engine.budget import Budget
from cmn_studio.engine.frames import Arguments, Frame
from cmn_studio.engine.graph import Atom, Choice, Node, Shorthand
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Term, looseness

if TYPE_CHECKING:
    from cmn_studio.engine.rules import Rule

Row: TypeAlias = tuple[Frame, tuple[Node, ...]]
"""One way through the goals of a body so far: its bindings and its premises."""


class Table:
    """``index`` counts tables as they open; ``low`` is the oldest open one that this one needs.

    ``loose`` is zero where each argument is ground or None. ``derived`` has an answer once for
    each of its derivations, in the order in which they were found.
    """

    __slots__ = (
        *("predicate", "args", "loose", "shorthand", "caller", "index", "low"),
        *("complete", "all_ground", "queued", "answers", "by_args", "derived", "waiting"),
    )

    def __init__(
        self,
        predicate: Indicator,
        args: Arguments,
        shorthand: Shorthand | None,
        caller: tuple[Table, Clause] | None,
        index: int,
    ) -> None:
        self.predicate, self.args, self.loose = predicate, args, looseness(args)
        self.shorthand, self.caller = shorthand, caller
        self.index = self.low = index
        self.complete = self.queued = False
        self.all_ground = True
        self.answers: list[Atom] = []
        self.by_args: dict[tuple[Term, ...], Atom] = {}
        self.derived: list[Atom] = []
        self.waiting: list[Waiter] = []

    def close(self) -> None:
        """Let go of what only an incomplete table needs."""
        self.complete, self.caller = True, None
        self.waiting.clear()
        self.by_args.clear()

    def dependents(self) -> list[tuple[Table, Clause]]:
        waiting = [(waiter.table, waiter.rule.clause) for waiter in self.waiting]
        return [self.caller, *waiting] if self.caller else waiting


@dataclass(slots=True)
class Waiter:
    """A row that stopped at a call to an incomplete table, and how many answers it has had."""

    table: Table
    rule: Rule
    position: int
    row: Row
    served: int = 0


@dataclass(slots=True)
class Ledger:
    """What the steps of all rules share. ``homes`` has the table of each answer.

    ``terms`` has the truth values that deduction and inversion read.
    """

    budget: Budget
    choices: dict[tuple[Clause, tuple[Term, ...]], Choice] = field(default_factory=dict)
    homes: dict[Atom, Table] = field(default_factory=dict)
    terms: dict[Term, Atom] = field(default_factory=dict)
