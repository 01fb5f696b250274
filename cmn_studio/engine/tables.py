"""The answers to one call, gathered once and shared by every caller."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from cmn_studio.engine.frames import Arguments, Frame
from cmn_studio.engine.graph import Atom, Node, Shorthand
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Term

if TYPE_CHECKING:
    from cmn_studio.engine.rules import Rule

Row: TypeAlias = tuple[Frame, tuple[Node, ...]]
"""One way through the goals of a body so far: its bindings and its premises."""


@dataclass(slots=True, eq=False)
class Table:
    """``index`` counts tables as they open; ``low`` is the oldest open one that this one needs."""

    predicate: Indicator
    args: Arguments
    shorthand: Shorthand | None
    caller: tuple[Table, Clause] | None
    index: int
    low: int
    complete: bool = False
    all_ground: bool = True
    queued: bool = False
    answers: list[Atom] = field(default_factory=list)
    by_args: dict[tuple[Term, ...], Atom] = field(default_factory=dict)
    waiting: list[Waiter] = field(default_factory=list)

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
