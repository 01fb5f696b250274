"""The weights written ``t(_)`` or ``t(0.3)``, as torch parameters."""

from collections import Counter
from dataclasses import replace

import torch
from torch import Tensor, nn

from cmn_studio.logic.arithmetic import evaluate
from cmn_studio.logic.clauses import Clause, distribution
from cmn_studio.logic.program import Program
from cmn_studio.syntax.writer import write, write_clause

_MARGIN = 1e-6
"""A weight clipped to exactly 0 or 1 would make the next contrary example's loss infinite."""


class LearnableWeights(nn.Module):
    """One parameter per clause, holding its learnable probabilities.

    An optimiser may step outside the probabilities. They are clipped and renormalised when next
    read, so a training loop needs nothing extra.
    """

    def __init__(self, program: Program) -> None:
        super().__init__()
        self._clauses: dict[Clause, str] = {}
        self.choices = nn.ModuleDict()
        seen: Counter[str] = Counter()
        for clause in program.learnable_clauses:
            # Named by their text, so that a checkpoint survives reordering the rules.
            text = write_clause(replace(clause, weights=(), learnable=())).replace(".", "")
            seen[text] += 1
            self._clauses[clause] = name = f"{text} #{seen[text]}"
            self.choices[name] = _LearnableChoice(clause)

    def forward(self, clause: Clause) -> Tensor:
        """The weights of all of the clause's values."""
        weights: Tensor = self.choices[self._clauses[clause]]()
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


class _LearnableChoice(nn.Module):
    def __init__(self, clause: Clause) -> None:
        super().__init__()
        start = torch.tensor(
            distribution([evaluate(w) for w in clause.weights]), dtype=torch.float64
        )
        self._has_rest = len(start) > len(clause.heads)
        self._places = [place for place, kind in enumerate(clause.learnable) if kind]
        if unknown := [place for place, kind in enumerate(clause.learnable) if kind == "unknown"]:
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
