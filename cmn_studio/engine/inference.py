"""Chooses how to get from a proof graph to probabilities, and says what kind they are."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from cmn_studio.collector import paused_collector
from cmn_studio.engine import fuzzy, sampling, top_proofs
from cmn_studio.engine.circuit import ZERO, Circuit, Values, concatenate
from cmn_studio.engine.circuit_cache import cached_circuit
from cmn_studio.engine.compile import compile_product
from cmn_studio.engine.evaluate import evaluate
from cmn_studio.engine.gates import FALSE, REPEAT, Gates, lower
from cmn_studio.engine.graph import Node
from cmn_studio.engine.intake import Feed
from cmn_studio.engine.observations import allowed_values, restricted
from cmn_studio.engine.semantics import (
    DEFAULT_BUDGET,
    EXACT_BUDGET,
    Budget,
    check_semantics,
    proofs_kept,
)
from cmn_studio.errors import BudgetError, StudioError

EXACT = "exact"
SAMPLED = f"sampled, {sampling.CONFIDENCE:.2%} interval"
PRODUCT = "product, an approximation"

_RARE = 0.01
"""Below this, a round of worlds holds too few hits to give a gradient."""
_MOST_SAMPLED_GATES = 2_000_000
"""Gates times samples, for each ``WORLDS`` worlds, that rare evidence may cost: some seconds."""
_MOST_GRADIENT_ROUNDS = 32
_IMPOSSIBLE = "is impossible: its probability is 0"


class Estimate(NamedTuple):
    """Tensors ``[batch, roots]``. The true probability lies from ``low`` to ``high``."""

    probabilities: Tensor
    log_probabilities: Tensor
    low: Tensor
    high: Tensor


class Inference:
    """The probabilities of some nodes, ``given`` another, as a function of their choices' weights.

    Past the budget, ``auto`` samples. With ``smooth`` it uses the product semantics instead,
    which has a circuit, so that it can share a batch with exact ones.
    """

    def __init__(
        self,
        roots: Sequence[Node],
        given: Node | None = None,
        semantics: str = "auto",
        budget: Budget | None = None,
        *,
        smooth: bool = False,
    ) -> None:
        check_semantics(semantics)
        budget = budget or (EXACT_BUDGET if semantics == EXACT else DEFAULT_BUDGET)
        self._roots, self._given = roots, given
        with paused_collector():
            self._gates = lower(roots, given)
        self.choices = self._gates.choices
        self.circuit: Circuit | None = None
        self._approximate: Callable[[Tensor], Estimate] | None = None
        if semantics in ("auto", EXACT) or not self.choices:
            self.circuit = cached_circuit(self._gates, budget if self.choices else EXACT_BUDGET)
        self.method = EXACT if self.circuit else self._choose(semantics, budget, smooth)

    @property
    def exact(self) -> bool:
        return self.method == EXACT

    @property
    def is_conditional(self) -> bool:
        return self._given is not None

    @property
    def is_impossible(self) -> bool:
        """Whether the first root is known to hold in no world."""
        known = self._gates.roots[0] == FALSE
        return bool(known or (self.circuit and self.circuit.roots[0] == ZERO))

    def __call__(self, weights: Feed | Tensor, dtype: torch.dtype = torch.float64) -> Estimate:
        """As a tensor, ``weights`` is float64 ``[batch, values]``, and each choice sums to 1."""
        if self._approximate:
            estimate = self._approximate(Feed.of(weights).weights())
            return Estimate(*(tensor.to(dtype) for tensor in estimate))
        assert self.circuit
        precision = dtype if self._given is None else torch.float64
        return self._from_roots(*evaluate(self.circuit, weights, precision), dtype)

    @staticmethod
    def together(
        inferences: Sequence["Inference"], weights: Tensor, dtype: torch.dtype
    ) -> list[Estimate]:
        """Each one's estimate, from their weights side by side. All circuits share one sweep."""
        parts = weights.split([int(each._gates.offsets[-1]) for each in inferences], dim=1)
        pairs = list(zip(inferences, parts, strict=True))
        roots: Iterator[tuple[Tensor, Tensor]] = iter(())
        if circuits := [each.circuit for each in inferences if each.circuit]:
            shared = torch.cat([part for each, part in pairs if each.circuit], dim=1)
            counts = [len(circuit.roots) for circuit in circuits]
            values, logs = evaluate(concatenate(circuits), shared)
            roots = zip(values.split(counts, dim=1), logs.split(counts, dim=1), strict=True)
        return [
            each._from_roots(*next(roots), dtype) if each.circuit else each(part, dtype)
            for each, part in pairs
        ]

    def _from_roots(self, values: Tensor, logs: Tensor, dtype: torch.dtype) -> Estimate:
        values, logs = self._condition(values, logs)
        if values.dtype != dtype:
            values, logs = values.to(dtype), logs.to(dtype)
        known = values.detach()
        return Estimate(values, logs, known, known) if self.exact else _unbounded(values, logs)

    def _choose(self, semantics: str, budget: Budget, smooth: bool) -> str:
        if semantics == EXACT:
            raise BudgetError(
                f"exact inference over these {len(self.choices):,} uncertain facts needs more "
                f"than {budget.steps:,} steps; the semantics auto gives an interval instead"
            )
        if semantics == "product" or (semantics == "auto" and smooth):
            self.circuit = self._product
            return PRODUCT
        if semantics == "auto":
            self._approximate = self._sample
            return SAMPLED
        if k := proofs_kept(semantics):
            self._approximate = lambda weights: self._bound(weights, k)
            return f"top-{k} proofs, a {'bounded estimate' if self._given else 'lower bound'}"
        self._approximate = lambda weights: self._degrees(weights, semantics)
        return f"{semantics}, an approximation"

    @cached_property
    def _straight(self) -> Gates:
        has_loop = (self._gates.code[:, 0] == REPEAT).any()
        return lower(self._roots, self._given, unroll=True) if has_loop else self._gates

    @cached_property
    def _product(self) -> Circuit:
        return compile_product(self._straight)

    def _degrees(self, weights: Tensor, semantics: str) -> Estimate:
        if semantics == "crisp":
            values = sampling.sample(self._gates, self._rounded(weights), sampling.WORLDS_PER_ROUND)
        else:
            values = fuzzy.degrees(self._straight, weights, lukasiewicz=semantics == "lukasiewicz")
        return _unbounded(*self._condition(values, _log(values)))

    def _rounded(self, weights: Tensor) -> Tensor:
        """Each choice's likeliest value. The gradient passes straight through the rounding."""
        parts = weights.detach().split([choice.size for choice in self.choices], dim=1)
        likeliest = [torch.zeros_like(p).scatter(1, p.argmax(1, keepdim=True), 1.0) for p in parts]
        return torch.cat(likeliest, dim=1) + (weights - weights.detach())

    def _bound(self, weights: Tensor, k: int) -> Estimate:
        values, logs, high = top_proofs.bounds(self._straight, weights, k)
        low = values.detach()
        if self._straight is not self._gates:
            high = torch.ones_like(high)  # An unrolled loop may refute what a later round proves.
        high = torch.maximum(high, low)
        if self._given:
            low, high = low[:, :-1] / high[:, -1:], (high[:, :-1] / low[:, -1:]).nan_to_num(1)
        values, logs = self._condition(values, logs)
        return Estimate(values, logs, low.nan_to_num(0), high.clamp(max=1))

    @cached_property
    def _allowed(self) -> Values:
        return allowed_values(self._gates)

    def _sample(self, weights: Tensor) -> Estimate:
        repeats = 1
        if self._given:
            weights = restricted(self._gates, weights, self._allowed)
            self._refuse(weights.isnan().any(1), _IMPOSSIBLE)
            repeats = self._repeats_for_evidence(weights.detach())
        rounds = min(repeats, _MOST_GRADIENT_ROUNDS)
        shares = sampling.sample(self._gates, weights, repeats * sampling.WORLDS, rounds)
        values, logs = self._condition(shares, _log(shares))
        counted = shares[:, -1:].detach() if self._given else 1
        low, high = sampling.interval(values, counted * repeats * sampling.WORLDS)
        rare = values * counted * rounds < _RARE
        if rare.any() and self._straight is self._gates:
            logs = torch.where(rare, self._rare_logs(weights, logs.detach(), high), logs)
            values = torch.where(rare, logs.exp(), values)
        return Estimate(values, logs, low, high)

    def _repeats_for_evidence(self, weights: Tensor) -> int:
        """Only worlds in which the evidence holds count, so draw more of them."""
        least = sampling.sample(self._gates, weights)[:, -1].min().item()
        needed = 1 if least == 1 else math.ceil(1.05 / max(least, 1e-6))
        return max(min(needed, _MOST_SAMPLED_GATES // (len(self._gates.code) * len(weights))), 1)

    def _rare_logs(self, weights: Tensor, sampled: Tensor, high: Tensor) -> Tensor:
        """The product semantics lends its gradient, and its value where nothing was drawn.

        That value is squeezed into the interval, so a rare answer has a finite loss.
        """
        logs = self._condition(*evaluate(self._product, weights))[1]
        possible = logs > -math.inf
        logs = torch.where(possible, logs, 0.0)
        squeezed = -torch.logaddexp(-logs.detach(), -(high / 2).log())
        value = torch.where(sampled > -math.inf, sampled, squeezed)
        return torch.where(possible, value + (logs - logs.detach()), sampled)

    def _condition(self, values: Tensor, logs: Tensor) -> tuple[Tensor, Tensor]:
        if self._given is None:
            return values, logs
        unmet = f"is impossible, or too rare to be met ({self.method}); try the semantics exact"
        self._refuse(logs[:, -1] == -math.inf, _IMPOSSIBLE if self.circuit else unmet)
        logs = (logs[:, :-1] - logs[:, -1:]).clamp(max=0)
        return logs.exp(), logs

    @staticmethod
    def _refuse(faulty: Tensor, fault: str) -> None:
        for sample in faulty.nonzero()[:1]:
            where = f"for sample {int(sample)} of the batch, " if len(faulty) > 1 else ""
            raise StudioError(f"{where}the evidence {fault}")


def _log(values: Tensor) -> Tensor:
    """With no gradient, rather than NaN, at zero."""
    possible = values > 0
    return torch.where(possible, torch.where(possible, values, 1.0).log(), -math.inf)


def _unbounded(values: Tensor, logs: Tensor) -> Estimate:
    return Estimate(values, logs, torch.zeros_like(values), torch.ones_like(values))
