"""The most probable stable model of an answer-set program, and what it overruled."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import islice

import torch
from torch import Tensor, nn

from cmn_studio.engine.gates import lower
from cmn_studio.engine.graph import Choice, module_call
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.queries import evidence_goals, ground
from cmn_studio.engine.rules import RuleBase
from cmn_studio.errors import StudioError
from cmn_studio.explain.stable_search import Observation, search
from cmn_studio.explain.stable_views import NO_ANSWER_SETS, Overruled, StableModel
from cmn_studio.logic.arithmetic import evaluate
from cmn_studio.logic.clauses import Clause, distribution
from cmn_studio.logic.program import EVIDENCE, QUERY, Program
from cmn_studio.logic.terms import Real, Term, indicator, join, standard_order
from cmn_studio.modules.calls import Weigher, batch_size
from cmn_studio.modules.learnable import LearnableWeights
from cmn_studio.modules.situation import Situation
from cmn_studio.progress import track
from cmn_studio.syntax.asp.ground_program import Linked, linked_part
from cmn_studio.syntax.asp.linking import never
from cmn_studio.syntax.atomese import goal_of
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.writer import write

_Regions = Callable[[Term], tuple[str, ...]]


@torch.no_grad()
def of_batch(
    program: Program,
    modules: Mapping[str, nn.Module],
    inputs: Mapping[str, Tensor],
    device: torch.device,
    observation: str | Sequence[str | None] | None = None,
    learnable: LearnableWeights | None = None,
) -> list[StableModel]:
    """One for each sample. ``observation`` is constraints or a goal, about the program's atoms."""
    if not (part := linked_part(program.predicates)):
        raise StudioError(NO_ANSWER_SETS)
    problem = _problem(part)
    size = batch_size(inputs)
    texts = [observation] * size if isinstance(observation, str | None) else observation
    if (
        not isinstance(texts, Sequence)
        or len(texts) != size
        or not all(isinstance(text, str | None) for text in texts)
    ):
        raise StudioError("give one observation as text, or a list with one for each sample")
    observed = list(map(cache(partial(problem.observed, Grounder(RuleBase(program)))), texts))
    weights = Weigher(problem.choices, learnable=learnable)(modules, inputs, device).weights()
    rows = track(weights.tolist(), "Searching stable models")
    return [problem.solve(row, own, lambda _: ()) for row, own in zip(rows, observed, strict=True)]


@torch.no_grad()
def of_situation(situation: Situation, observation: str | None = None) -> StableModel | None:
    if not (part := linked_part(situation.grounder.base.program.predicates)):
        return None
    problem = _problem(part)
    (row,) = situation.weights(problem.choices).tolist()
    return problem.solve(
        row, problem.observed(situation.grounder, observation), situation.regions_in
    )


class _Problem:
    """``choices`` has one for each of the ground program's variables."""

    def __init__(self, part: Linked) -> None:
        self._part, self._ground = part, part.ground
        self.choices = list(map(self._choice, part.random, part.ground.variables))

    def observed(self, grounder: Grounder, observation: str | None) -> Observation | None:
        """With the evidence, it is grounded over the atoms that may hold in some model."""
        required = evidence_goals(grounder)
        if observation is not None:
            required.append(goal_of(read_query(observation, grounder.base.program.predicates)))
        if not required:
            return None
        base, atoms = self._possible
        try:
            gates = lower(ground(Grounder(base), join(required, ","), []).answers)
        except StudioError as error:
            message = f"evidence and observations see only the atoms of .lp files: {error.message}"
            raise StudioError(message, error.position) from None
        return Observation(gates, [atoms[choice.clause] for choice in gates.choices])

    def solve(
        self, row: list[float], observed: Observation | None, regions: _Regions
    ) -> StableModel:
        numbers = iter(row)
        weights = [list(islice(numbers, choice.size)) for choice in self.choices]
        found, proved = search(self._ground, weights, observed)
        counted, notes = self._ground.refusal is None, self._part.notes
        if found is None:
            return StableModel((), (), None, 0.0, proved, counted, notes)
        terms, shown = [self._ground.terms[atom] for atom in found.atoms], self._ground.shown
        terms = [term for term in terms if shown is None or indicator(term) in shown]
        terms = [term for term in terms if indicator(term) not in (QUERY, *EVIDENCE)]
        terms.sort(key=lambda term: (indicator(term), standard_order(term)))
        overruled = tuple(self._overruled(weights, found.values, regions))
        log = found.log_probability
        atoms = tuple(map(write, terms))
        return StableModel(atoms, overruled, log, math.exp(log), proved, counted, notes)

    def _overruled(
        self, weights: list[list[float]], values: list[int], regions: _Regions
    ) -> Iterator[Overruled]:
        for choice, atoms, own, value in zip(
            self.choices, self._ground.variables, weights, values, strict=True
        ):
            if choice.module and own[value] < (best := max(own)):
                favourite, chosen = (self._ground.terms[atoms[v]] for v in (own.index(best), value))
                yield Overruled(
                    write(favourite),
                    best,
                    write(chosen),
                    own[value],
                    choice.module,
                    regions(chosen),
                )

    def _choice(self, clause: Clause, atoms: tuple[int, ...]) -> Choice:
        terms: tuple[Term, ...] = tuple(self._ground.terms[atom] for atom in atoms)
        if neural := clause.neural:
            call = module_call(neural.module, neural.inputs)
            return Choice(clause, terms if neural.values else terms[:1], len(terms), call)
        weights = distribution([evaluate(weight) for weight in clause.weights])
        return Choice(clause, terms, len(weights), None, weights)

    @cached_property
    def _possible(self) -> tuple[RuleBase, dict[Clause, int]]:
        facts, uncertain = self._ground.facts, (Real(0.5),)
        atoms = {
            Clause((term,), None, () if atom in facts else uncertain): atom
            for atom, term in self._ground.terms.items()
        }
        return RuleBase(Program([*atoms, *map(never, self._part.predicates)])), atoms


_problem = lru_cache(maxsize=4)(_Problem)
