"""The limits within which a query is grounded."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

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

_BASE_SECONDS = 3.5
_SECONDS_PER_STEP = 1e-6
_TIMED_SHARE = 0.75
"""Only this share of the steps earns time, so that the default budget ends within 8 s."""
_SECONDS_PER_LOOK = 0.02


class Exhausted(Exception):
    """Says what the rule at fault does. ``clause`` is the one that was running."""

    clause: Clause | None = None


class Budget:
    """Steps bound the memory. Processor time, which steps earn, stops steps that grow slower."""

    __slots__ = ("_excused", "_limit", "_next_look", "_started", "spent", "steps")

    def __init__(self, steps: int) -> None:
        self.steps = steps
        self.spent = 0
        self.renew()

    def renew(self) -> None:
        self._limit = self.spent + self.steps
        self._started = time.thread_time()
        self._excused = self._next_look = 0.0

    @contextmanager
    def excused(self) -> Iterator[None]:
        """Time does not count in work that happens once for each clause, and so must end."""
        started = time.thread_time()
        yield
        self._excused += time.thread_time() - started

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self._limit:
            raise Exhausted(f"was still making new goals or answers after {self.steps:,} steps")
        # The wall clock is much cheaper to read than the processor's.
        if (now := time.monotonic()) > self._next_look:
            self._next_look = now + _SECONDS_PER_LOOK
            checkpoint()
            self._check_time()

    def _check_time(self) -> None:
        seconds = time.thread_time() - self._started
        earning = min(self.spent - (self._limit - self.steps), _TIMED_SHARE * self.steps)
        if seconds - self._excused > _BASE_SECONDS + earning * _SECONDS_PER_STEP:
            raise Exhausted(f"was still making new goals or answers after {seconds:.0f} s")
