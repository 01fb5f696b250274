"""Walks a body goal by goal on the real grounder, and goes on past the goals that fail."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cmn_studio.engine.graph import Atom
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.semantics import brief_budget
from cmn_studio.errors import BudgetError, StudioError
from cmn_studio.explain.answers import rows_of
from cmn_studio.logic import goals
from cmn_studio.logic.terms import Term, Var, indicator, numbered, renamed, substitute
from cmn_studio.logic.unify import Substitution, resolve, unify
from cmn_studio.modules.situation import Situation
from cmn_studio.progress import checkpoint

MAX_GOALS = 5_000
MAX_STEPS = 1_000_000
MAX_ANSWERS = 200
"""Of one goal."""
BEAM = 100


class Tried(NamedTuple):
    """A goal that was run has failed if it has no ``atom``."""

    goal: Term
    atom: Atom | None
    was_run: bool = True


class Walk(NamedTuple):
    bound: Substitution
    tried: tuple[Tried, ...] = ()


class Search:
    """``is_cut`` says that a limit has left out something that might have come closer."""

    def __init__(self, situation: Situation, semantics: str, given: Atom | None) -> None:
        self._situation, self._semantics, self._given = situation, semantics, given
        self.program = situation.grounder.base.program
        self.chances: dict[Atom, float] = {}
        self.methods: dict[str, None] = {}
        self.is_cut = False
        self._solved: dict[tuple[Term, ...], list[Atom] | None] = {}
        self._last_step = situation.grounder.steps + MAX_STEPS

    @property
    def is_spent(self) -> bool:
        spent = len(self._solved) >= MAX_GOALS or self._situation.grounder.steps > self._last_step
        self.is_cut |= spent
        return spent

    def walks(self, body: Sequence[Term], bound: Substitution) -> list[Walk]:
        """Closest first."""
        walks = [Walk(start) for start in (bound, *self._starts(body, bound))]
        dropped: list[tuple[int, float]] = []
        for goal in body:
            walks = [after for walk in walks for after in self._advance(walk, goal)]
            self.weigh(walk.tried[-1].atom for walk in walks)
            walks.sort(key=self.distance)
            dropped += map(self.distance, walks[BEAM : BEAM + 1])
            del walks[BEAM:]
        # A walk only gets further away, so one dropped beyond the best could not have won.
        self.is_cut |= any(distance < self.distance(walks[0]) for distance in dropped)
        distinct: dict[tuple[Term, ...], Walk] = {}
        for walk in walks:
            distinct.setdefault(tuple(self.instance(goal, walk.bound) for goal in body), walk)
        return list(distinct.values())

    def distance(self, walk: Walk) -> tuple[int, float]:
        """A test that fails counts double, since no fact can mend it."""
        failed = (each.goal for each in walk.tried if each.atom is None)
        count = sum(1 + (indicator(goal) not in self.program.predicates) for goal in failed)
        chances = (self.chances[each.atom] for each in walk.tried if each.atom)
        return count, -sum(math.log(max(chance, 1e-300)) for chance in chances)

    def instance(self, goal: Term, bound: Substitution) -> Term:
        """What a count counts stays its own."""
        free = goals.free_variables(goal, self.program.predicates)
        return substitute(goal, {variable: resolve(variable, bound) for variable in free})

    def answers(self, goal: Term) -> list[tuple[Substitution, Atom]] | None:
        """None if the goal cannot be run as it stands."""
        names = self._binds(goal)
        if (key := numbered((goal, *names))) not in self._solved:
            if self.is_spent:
                return None
            self._solved[key] = self._solve(key[0], key[1:])
        if (atoms := self._solved[key]) is None:
            return None
        self.is_cut |= len(atoms) > MAX_ANSWERS
        return [(unify(renamed(a.args), tuple(names)) or {}, a) for a in atoms[:MAX_ANSWERS]]

    def weigh(self, atoms: Iterable[Atom | None]) -> None:
        new = [atom for atom in dict.fromkeys(atoms) if atom and atom not in self.chances]
        if new:
            inference, chances = self.estimate(new, self._semantics)
            self.methods[inference.method] = None
            self.chances.update(zip(new, chances, strict=True))

    def estimate(self, atoms: Sequence[Atom], semantics: str) -> tuple[Inference, list[float]]:
        situation, budget = self._situation, brief_budget(semantics)
        inference = situation.settle(Inference(atoms, self._given, semantics, budget))
        (row,) = rows_of(inference(situation.feed(inference.choices)))
        return inference, row[:, 0].tolist()

    def _solve(self, goal: Term, names: Sequence[Term]) -> list[Atom] | None:
        checkpoint()
        try:
            return self._situation.grounder.solve(goal, names)
        except StudioError as error:
            # The query itself never came this far with such values, so the fault is not its own.
            self.is_cut |= isinstance(error, BudgetError)
            return None

    def _binds(self, goal: Term) -> list[Var]:
        return goals.free_variables(goal, self.program.predicates, negated=False)

    def _starts(self, body: Sequence[Term], bound: Substitution) -> Iterator[Substitution]:
        """The values that a later goal would choose, which an earlier one may have ruled out."""
        defined = self.program.predicates
        is_plain: dict[Var, bool] = {}
        for goal in (self.instance(goal, bound) for goal in body):
            shared = [variable for variable in self._binds(goal) if is_plain.get(variable)]
            if shared and indicator(goal) in defined:
                answers = self.answers(goal) or ()
                found = (tuple(resolve(v, own) for v in shared) for own, _ in answers)
                for values in dict.fromkeys(found):
                    yield bound | (unify(values, tuple(shared)) or {})
            for variable in goals.free_variables(goal, defined):
                is_plain.setdefault(variable, indicator(goal) in defined)

    def _advance(self, walk: Walk, written: Term) -> list[Walk]:
        goal = self.instance(written, walk.bound)
        found = None if self._lacks_a_value(walk, goal) else self.answers(goal)
        if not found:
            return [Walk(walk.bound, (*walk.tried, Tried(written, None, found is not None)))]
        return [Walk(walk.bound | own, (*walk.tried, Tried(written, atom))) for own, atom in found]

    def _lacks_a_value(self, walk: Walk, goal: Term) -> bool:
        """A test, a negation or a count means something else without what a failed goal binds."""
        if indicator(goal) in self.program.predicates:
            return False
        failed = (self.instance(each.goal, walk.bound) for each in walk.tried if not each.atom)
        owed = {variable for each in failed for variable in self._binds(each)}
        return not owed.isdisjoint(goals.free_variables(goal, self.program.predicates))
