"""Puts ground rules before clingo's solver."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import clingo

from cmn_studio.progress import checkpoint
from cmn_studio.syntax.asp.ground_program import Rule

_SECONDS_PER_LOOK = 0.02


def new_solver(*options: str) -> clingo.Control:
    # In clingo 5.8, merging equivalent atoms can lose stable models of a disjunctive program.
    return clingo.Control(["--eq=0", *options])


class Loader:
    """Numbers the atoms afresh, so that a small part of a large program stays small."""

    def __init__(self, backend: clingo.Backend) -> None:
        self.backend = backend
        self.atoms: defaultdict[int, int] = defaultdict(backend.add_atom)

    def literals(self, literals: Iterable[int]) -> list[int]:
        return [self.atoms[each] if each > 0 else -self.atoms[-each] for each in literals]

    def add(self, rule: Rule) -> None:
        heads, body = self.literals(rule.heads), self.literals(rule.body)
        if rule.weights is None:
            self.backend.add_rule(heads, body, rule.is_choice)
        else:
            weighted = list(zip(body, rule.weights, strict=True))
            self.backend.add_weight_rule(heads, rule.bound, weighted, rule.is_choice)

    def add_variable(self, atoms: Sequence[int], size: int) -> list[int]:
        """A literal for each of ``size`` values, of which exactly one holds."""
        values = [self.backend.add_atom() for _ in range(size)]
        self.backend.add_rule(values, [], choice=True)
        self.backend.add_rule([], [-value for value in values])
        self.backend.add_weight_rule([], 2, [(value, 1) for value in values])
        for atom, value in zip(self.literals(atoms), values, strict=False):
            self.backend.add_rule([atom], [value])
        return values


def finished(handle: clingo.SolveHandle, seconds: float) -> bool:
    """Waits for a search, unless that takes too long or is cancelled."""
    for _ in range(round(seconds / _SECONDS_PER_LOOK)):
        if handle.wait(_SECONDS_PER_LOOK):
            return True
        checkpoint()
    return False
