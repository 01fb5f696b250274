"""The limits within which a query is grounded."""

import time

from cmn_studio.logic.clauses import Clause
from cmn_studio.progress import checkpoint

GROUNDING_BUDGET = 6_000_000
"""Steps per query. A step takes one row through one goal, and stands for about 80 bytes."""
MAX_DEPTH = 350_000
"""An unfinished call holds about 2 kB."""
TABLE_COST = 9
ANSWER_COST = 1
SOLUTION_COST = 3
LOOSE_COST = 8
"""For each subterm of a call or answer that has to be renamed whenever it is used."""

_SECONDS_PER_STEP = 6.5 / GROUNDING_BUDGET
_LEAST_SECONDS = 5.0
_SECONDS_PER_LOOK = 0.02


class Exhausted(Exception):
    """Says what the rule at fault does. ``clause`` is the one that was running."""

    clause: Clause | None = None


class Budget:
    """Steps bound the memory. Processor time bounds what is left: steps that grow ever slower."""

    __slots__ = ("_deadline", "_limit", "_next_look", "_seconds", "spent", "steps")

    def __init__(self, steps: int) -> None:
        self.steps = steps
        self.spent = 0
        self._seconds = max(steps * _SECONDS_PER_STEP, _LEAST_SECONDS)
        self.renew()

    def renew(self) -> None:
        self._limit = self.spent + self.steps
        self._deadline = time.thread_time() + self._seconds
        self._next_look = 0.0

    def excuse(self, seconds: float) -> None:
        """Time spent on work that is known to end does not count."""
        self._deadline += seconds

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self._limit:
            raise Exhausted(f"was still making new goals or answers after {self.steps:,} steps")
        # The wall clock is much cheaper to read than the processor's.
        if (now := time.monotonic()) > self._next_look:
            self._next_look = now + _SECONDS_PER_LOOK
            checkpoint()
            if time.thread_time() > self._deadline:
                raise Exhausted(
                    f"was still making new goals or answers after {self._seconds:.3g} s"
                )
