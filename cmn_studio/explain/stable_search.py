"""Searches for the most probable stable model by clingo's optimisation, with no circuit."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import clingo

from cmn_studio.engine.gates import ITE, LEAF, TRUE, Gates
from cmn_studio.syntax.asp.ground_program import GroundProgram, Rule
from cmn_studio.syntax.asp.solver import Loader, finished, new_solver

SECONDS = 4.0
_STEPS_PER_NAT = 100_000
"""clingo's costs are integers."""
_STRATEGIES = (
    ["--opt-strategy=usc,oll,disjoint"],
    ["--opt-strategy=bb", "--opt-heuristic=sign,model"],
)
"""The first proves optimality quickly where the modules are nearly right. The second improves
on one model after another, which is all that can be had where they are not."""


class Observation(NamedTuple):
    """Gates whose root must hold. Each of their choices stands for one of ``atoms``."""

    gates: Gates
    atoms: Sequence[int]


class Found(NamedTuple):
    atoms: list[int]
    values: list[int]
    log_probability: float


def search(
    program: GroundProgram, weights: Sequence[Sequence[float]], observation: Observation | None
) -> tuple[Found | None, bool]:
    """The best model found, and whether the search ended. ``weights`` are the variables'."""
    found: list[Found] = []
    for options in _STRATEGIES:
        attempt = _Attempt(program, weights, observation, options)
        ended = attempt.run(SECONDS / len(_STRATEGIES))
        found += [attempt.best] if attempt.best else []
        if ended:
            break
    return max(found, key=lambda each: each.log_probability, default=None), ended


class _Attempt:
    def __init__(
        self,
        program: GroundProgram,
        weights: Sequence[Sequence[float]],
        observation: Observation | None,
        options: list[str],
    ) -> None:
        self.best: Found | None = None
        self._control = new_solver("--models=0", *options)
        self._logs: dict[int, float] = {}
        with self._control.backend() as backend:
            self._loader = loader = Loader(backend)
            for rule in (*(Rule((atom,), ()) for atom in program.facts), *program.rules):
                loader.add(rule)
            self._variables = list(map(self._add_variable, program.variables, weights))
            for condition, models in (case for cases in program.components for case in cases):
                self._add_divisor(condition, len(models))
            if observation:
                self._add_observation(observation)
            self._named = {atom: loader.atoms[atom] for atom in program.terms}

    def run(self, seconds: float) -> bool:
        with self._control.solve(on_model=self._keep, async_=True) as handle:
            return finished(handle, seconds)

    def _keep(self, model: clingo.Model) -> None:
        values = [[model.is_true(v) for v in variable].index(True) for variable in self._variables]
        log = sum(log for literal, log in self._logs.items() if model.is_true(literal))
        if self.best is None or log > self.best.log_probability:
            atoms = [atom for atom, literal in self._named.items() if model.is_true(literal)]
            self.best = Found(atoms, values, log)

    def _add_variable(self, atoms: Sequence[int], weights: Sequence[float]) -> list[int]:
        values = self._loader.add_variable(atoms, len(weights))
        best = math.log(max(weights))
        for value, weight in zip(values, weights, strict=True):
            if weight > 0:
                self._weigh(value, math.log(weight), best)
            else:
                self._loader.backend.add_rule([], [value])
        return values

    def _add_divisor(self, condition: Sequence[int], models: int) -> None:
        if models > 1:
            backend = self._loader.backend
            backend.add_rule([case := backend.add_atom()], self._loader.literals(condition))
            self._weigh(case, -math.log(models), 0)

    def _weigh(self, literal: int, log: float, best: float) -> None:
        self._logs[literal] = log
        self._loader.backend.add_minimize(0, [(literal, round((best - log) * _STEPS_PER_NAT))])

    def _add_observation(self, observation: Observation) -> None:
        backend, code = self._loader.backend, observation.gates.code.tolist()
        gates = [backend.add_atom() for _ in code]
        backend.add_rule([gates[TRUE]])
        for gate, (operation, a, b, c) in zip(gates, code, strict=True):
            if operation == LEAF:
                backend.add_rule([gate], [self._loader.atoms[observation.atoms[a]]])
            elif operation == ITE:
                backend.add_rule([gate], [gates[a], gates[b]])
                backend.add_rule([gate], [-gates[a], gates[c]])
        backend.add_rule([], [-gates[observation.gates.roots[0]]])
