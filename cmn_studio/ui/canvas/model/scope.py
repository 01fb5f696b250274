"""A conjunction in the making, which puts its goals in an order that can run."""

from collections.abc import Container
from typing import NamedTuple

from cmn_studio.logic.terms import Indicator, Struct, Term, Var, join
from cmn_studio.ui.canvas.model.binding import binds, needs
from cmn_studio.ui.canvas.model.graph import NodeId

OBJECT = "object"


class UnfinishedError(Exception):
    """The graph is no query yet. ``lack`` completes a sentence about the ``node``."""

    def __init__(self, node: NodeId | None, lack: str) -> None:
        super().__init__(node, lack)
        self.node = node
        self.lack = lack


class Origin(NamedTuple):
    node: NodeId
    is_region: bool


class Scope:
    """``own`` holds the variables that begin here, which this conjunction has to bind."""

    def __init__(self, defined: Container[Indicator]) -> None:
        self.own: dict[Var, Origin] = {}
        self.guards: list[tuple[NodeId, Term]] = []
        self._defined = defined
        self._goals: list[tuple[int | None, Term]] = []

    def add(self, goal: Term, rank: int | None) -> None:
        self._goals.append((rank, goal))

    def conjunction(self) -> Term:
        """Tests wait for what binds their variables; ``object(X)`` steps in where nothing does."""
        pending = [(goal, needs(goal, self._defined) & self.own.keys()) for goal in self._ranked()]
        ordered: list[Term] = []
        bound: set[Var] = set()
        while pending:
            ready = next((entry for entry in pending if entry[1] <= bound), None)
            if ready:
                pending.remove(ready)
            ordered.append(ready[0] if ready else self._guard(pending[0][1] - bound))
            bound |= binds(ordered[-1], self._defined)
        ordered.extend(self._guard({each}) for each in self.own if each not in bound)
        return join(ordered, ",")

    def _ranked(self) -> list[Term]:
        if any(rank is None for rank, _ in self._goals):
            return [goal for _, goal in self._goals]
        return [goal for _, goal in sorted(self._goals, key=lambda entry: entry[0] or 0)]

    def _guard(self, unbound: set[Var]) -> Term:
        variable = next(each for each in self.own if each in unbound)
        origin = self.own[variable]
        if not origin.is_region:
            raise UnfinishedError(origin.node, "needs a goal that gives it values")
        guard = Struct(OBJECT, (variable,))
        self.guards.append((origin.node, guard))
        return guard
