"""Estimates with intervals, from sampled worlds."""

import math
from functools import cached_property

import torch
from torch import Tensor

from cmn_studio.engine import sampling
from cmn_studio.engine.circuit import Circuit, Values
from cmn_studio.engine.compile import compile_product
from cmn_studio.engine.estimates import IMPOSSIBLE, Estimate, conditioned, refuse_evidence, safe_log
from cmn_studio.engine.evaluate import evaluate
from cmn_studio.engine.gates import Gates
from cmn_studio.engine.observations import allowed_values, restricted

SAMPLED = f"sampled, {sampling.CONFIDENCE:.2%} interval"

_RARE = 0.01
"""Below this, a round of worlds holds too few hits to give a gradient."""
_MOST_SAMPLED_GATES = 2_000_000
"""Gates times samples, for each ``WORLDS`` worlds, that rare evidence may cost: some seconds."""
_MOST_GRADIENT_ROUNDS = 32


class Sampler:
    """If ``is_conditional``, the last root is the evidence."""

    def __init__(self, gates: Gates, is_conditional: bool) -> None:
        self._gates, self._is_conditional = gates, is_conditional

    def __call__(self, weights: Tensor, worlds: int = sampling.WORLDS) -> Estimate:
        repeats = 1
        if self._is_conditional:
            weights = restricted(self._gates, weights, self._allowed)
            refuse_evidence(weights.isnan().any(1), IMPOSSIBLE)
            repeats = self._repeats_for_evidence(weights.detach(), worlds)
        rounds = min(repeats, _MOST_GRADIENT_ROUNDS)
        shares = sampling.sample(self._gates, weights, repeats * worlds, rounds)
        values, logs, counted = shares, safe_log(shares), torch.ones(())
        if self._is_conditional:
            (values, logs), counted = conditioned(logs, SAMPLED), shares[:, -1:].detach()
        low, high = sampling.interval(values, counted * repeats * worlds)
        rare = values * counted * rounds < _RARE
        if rare.any() and not self._gates.has_loop:
            logs = torch.where(rare, self._rare_logs(weights, logs.detach(), high), logs)
            values = torch.where(rare, logs.exp(), values)
        return Estimate(values, logs, low, high)

    @cached_property
    def _allowed(self) -> Values:
        return allowed_values(self._gates)

    @cached_property
    def _product(self) -> Circuit:
        return compile_product(self._gates)

    def _repeats_for_evidence(self, weights: Tensor, worlds: int) -> int:
        """Only worlds in which the evidence holds count, so draw more of them."""
        least = sampling.sample(self._gates, weights, worlds)[:, -1].min().item()
        needed = 1 if least == 1 else math.ceil(1.05 / max(least, 1e-6))
        return max(min(needed, _MOST_SAMPLED_GATES // (len(self._gates.code) * len(weights))), 1)

    def _rare_logs(self, weights: Tensor, sampled: Tensor, high: Tensor) -> Tensor:
        """The product semantics lends its gradient, and its value where nothing was drawn.

        That value is squeezed into the interval, so a rare answer has a finite loss.
        """
        logs = evaluate(self._product, weights)[1]
        logs = conditioned(logs, SAMPLED)[1] if self._is_conditional else logs
        possible = logs > -math.inf
        logs = torch.where(possible, logs, 0.0)
        squeezed = -torch.logaddexp(-logs.detach(), -(high / 2).log())
        value = torch.where(sampled > -math.inf, sampled, squeezed)
        return torch.where(possible, value + (logs - logs.detach()), sampled)
