"""The weights written ``t(_)`` or ``t(0.3)``, and those of PLN's formula, as torch parameters."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from cmn_studio.engine.formulas import STARTING_WEIGHTS
from cmn_studio.logic.arithmetic import evaluate
from cmn_studio.logic.clauses import Clause, distribution
from cmn_studio.logic.program import Program
from cmn_studio.syntax.writer import write, write_clause

RULE_MODULES = RULE_WEIGHTS, MODUS_PONENS = "rule_weights", "modus_ponens"
"""Their names among a project's modules."""

_MARGIN = 1e-6
"""A weight clipped to exactly 0 or 1 would make the next contrary example's loss infinite."""


class ModusPonens(nn.Module):
    """The four weights of the formula that ``pln+learnable`` uses."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.tensor(STARTING_WEIGHTS, dtype=torch.float64))

    def current(self) -> dict[str, float]:
        return {f"w{place}": weight for place, weight in enumerate(self.weights.tolist())}


class LearnableWeights(nn.Module):
    """One parameter per clause, holding its learnable probabilities.

    An optimiser may step outside the probabilities. They are clipped and renormalised when next
    read, so a training loop needs nothing extra. Without ``at_random``, ``t(_)`` starts evenly.
    """

    def __init__(self, program: Program, *, at_random: bool = True) -> None:
        super().__init__()
        self._clauses = program.learnable_clauses
        self._names: dict[Hashable, str] = {}
        self.choices = nn.ModuleDict()
        seen: Counter[str] = Counter()
        for clause in program.learnable_clauses:
            # Named by their text, so that a checkpoint survives reordering the rules.
            text = write_clause(replace(clause, weights=(), learnable=())).replace(".", "")
            seen[text] += 1
            self._names[_identity(clause)] = name = f"{text} #{seen[text]}"
            self.choices[name] = _LearnableChoice(clause, at_random)

    def forward(self, clause: Clause) -> Tensor:
        """The weights of all of the clause's values."""
        weights: Tensor = self.choices[self._names[_identity(clause)]]()
        return weights

    @torch.no_grad()
    def current(self) -> dict[str, float]:
        """Each learnable probability, by its head; a repeated head also has its position."""
        found: dict[str, float] = {}
        for clause in self._clauses:
            for head, kind, weight in zip(
                clause.heads, clause.learnable, self(clause), strict=False
            ):
                if kind:
                    name = write(head)
                    found[f"{name} at {clause.position}" if name in found else name] = float(weight)
        return found


class _RuleWeights(LearnableWeights):
    """A project's, whose rules may have been edited since the weights were stored."""

    def load_state_dict(self, state_dict: Mapping[str, Any], *_: Any, **__: Any) -> Any:
        own = self.state_dict()
        kept = {k: v for k, v in state_dict.items() if k in own and v.shape == own[k].shape}
        return super().load_state_dict(kept, strict=False)


def rule_modules(program: Program) -> dict[str, nn.Module]:
    """What a project can learn in its rules, as modules beside those of its template."""
    found: dict[str, nn.Module] = {}
    if program.learnable_clauses:
        found[RULE_WEIGHTS] = _RuleWeights(program, at_random=False)
    if any(clause.weights for rules in program.rules.values() for clause in rules):
        found[MODUS_PONENS] = ModusPonens()
    return found


def learnt_values(module: nn.Module) -> dict[str, float]:
    """Empty for a network, whose parameters mean nothing one by one."""
    return module.current() if isinstance(module, LearnableWeights | ModusPonens) else {}


def starting_weights(clause: Clause) -> Tensor:
    return torch.tensor(distribution([evaluate(w) for w in clause.weights]), dtype=torch.float64)


def _identity(clause: Clause) -> Hashable:
    """By value, so that a copy of the weights still knows the program's clauses."""
    return clause.position, clause.heads, clause.body


class _LearnableChoice(nn.Module):
    def __init__(self, clause: Clause, at_random: bool) -> None:
        super().__init__()
        start = starting_weights(clause)
        self._has_rest = len(start) > len(clause.heads)
        self._places = [place for place, kind in enumerate(clause.learnable) if kind]
        unknown = [place for place, kind in enumerate(clause.learnable) if kind == "unknown"]
        if unknown and at_random:
            pooled = unknown + [-1] * (len(clause.heads) == 1)
            shares = torch.rand(len(pooled), dtype=torch.float64) + 0.25
            start[pooled] = start[pooled].sum() * shares / shares.sum()
        self._fixed = [0 if place in self._places else p for place, p in enumerate(start.tolist())]
        if self._has_rest:
            self._fixed[-1] = 0
        self._room = max(1 - sum(self._fixed), 0)
        self.probabilities = nn.Parameter(start[self._places])

    def forward(self) -> Tensor:
        self._project()
        own: Tensor = self.probabilities
        places = self._places
        if self._has_rest:
            own, places = (
                torch.cat([own, (self._room - own.sum()).clamp(min=0)[None]]),
                [*places, -1],
            )
        elif self._room:
            own = own * (self._room / own.sum())
        weights = own.new_tensor(self._fixed)
        weights[places] = own
        return weights

    @torch.no_grad()
    def _project(self) -> None:
        own = self.probabilities
        if (own < 0).any():
            own.clamp_(min=_MARGIN)
        total = float(own.sum())
        if self._has_rest and total > self._room:
            own.mul_(self._room * (1 - _MARGIN) / total)
        elif not self._has_rest and abs(total - self._room) > _MARGIN:
            own.mul_(self._room / total)
