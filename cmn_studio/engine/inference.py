"""Chooses how to get from a proof graph to probabilities, and says what kind they are."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from cmn_studio.engine import sampling
from cmn_studio.engine.circuit import ZERO, Circuit
from cmn_studio.engine.compile import compile_exact, compile_product
from cmn_studio.engine.evaluate import evaluate
from cmn_studio.engine.gates import FALSE, lower
from cmn_studio.engine.graph import Node
from cmn_studio.engine.queries import paused_collector
from cmn_studio.engine.semantics import DEFAULT_BUDGET, EXACT_BUDGET, check_semantics
from cmn_studio.errors import BudgetError, StudioError

EXACT = "exact"
SAMPLED = f"sampled, {sampling.CONFIDENCE:.2%} interval"
PRODUCT = "product, an approximation"
CRISP = "crisp, an approximation"


class Estimate(NamedTuple):
    """Float64 tensors ``[batch, roots]``. The true probability lies from ``low`` to ``high``."""

    probabilities: Tensor
    log_probabilities: Tensor
    low: Tensor
    high: Tensor


class Inference:
    """The probabilities of some nodes, ``given`` another, as a function of their choices' weights.

    Past the budget, ``auto`` samples. With ``smooth`` it uses the product semantics instead,
    whose gradient also reaches an answer too unlikely to be drawn.
    """

    def __init__(
        self,
        roots: Sequence[Node],
        given: Node | None = None,
        semantics: str = "auto",
        budget: int | None = None,
        *,
        smooth: bool = False,
    ) -> None:
        check_semantics(semantics)
        budget = budget or (EXACT_BUDGET if semantics == "exact" else DEFAULT_BUDGET)
        self.is_conditional = given is not None
        with paused_collector():
            self._gates = lower(roots, given)
        self.choices = self._gates.choices
        self.circuit: Circuit | None = None
        if semantics in ("auto", "exact") or not self.choices:
            self.circuit = compile_exact(self._gates, budget)
        if self.circuit:
            self.method = EXACT
        elif semantics == "exact":
            raise BudgetError(
                f"exact inference over these {len(self.choices):,} uncertain facts needs more "
                f"than {budget:,} steps; the semantics auto gives an interval instead"
            )
        elif semantics == "product" or smooth:
            self.method, self.circuit = PRODUCT, compile_product(lower(roots, given, unroll=True))
        else:
            self.method = CRISP if semantics == "crisp" else SAMPLED

    @property
    def exact(self) -> bool:
        return self.method == EXACT

    @property
    def is_impossible(self) -> bool:
        """Whether the first root is known to hold in no world."""
        known = self._gates.roots[0] == FALSE
        return bool(known or (self.circuit and self.circuit.roots[0] == ZERO))

    def __call__(self, weights: Tensor) -> Estimate:
        """``weights`` is float64 ``[batch, values]``, choice by choice, each summing to 1."""
        if self.circuit:
            values, logs = evaluate(self.circuit, weights)
        else:
            values = self._sample(weights)
            possible = values > 0
            logs = torch.where(possible, torch.where(possible, values, 1.0).log(), -math.inf)
        worlds: Tensor | int = sampling.WORLDS
        if self.is_conditional:
            worlds = values[:, -1:].detach() * worlds
            logs = self._condition(logs)
            values = logs.exp()
        if self.exact:
            return Estimate(values, logs, values.detach(), values.detach())
        if self.method == SAMPLED:
            return Estimate(values, logs, *sampling.interval(values, worlds))
        return Estimate(values, logs, torch.zeros_like(values), torch.ones_like(values))

    def _sample(self, weights: Tensor) -> Tensor:
        if self.method == SAMPLED:
            return sampling.sample(self._gates, weights)
        parts = weights.detach().split([choice.size for choice in self.choices], dim=1)
        likeliest = [torch.zeros_like(p).scatter(1, p.argmax(1, keepdim=True), 1.0) for p in parts]
        # The gradient passes straight through the rounding.
        rounded = torch.cat(likeliest, dim=1) + (weights - weights.detach())
        return sampling.sample(self._gates, rounded, sampling.WORLDS_PER_ROUND)

    def _condition(self, logs: Tensor) -> Tensor:
        if (logs[:, -1] == -math.inf).any():
            if self.circuit:
                raise StudioError("the evidence is impossible: its probability is 0")
            raise BudgetError(
                "the evidence held in no world that was tried; use the semantics exact"
            )
        return logs[:, :-1] - logs[:, -1:]
