"""Chooses how to get from a proof graph to probabilities, and says what kind they are."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import torch
from torch import Tensor

from cmn_studio.collector import paused_collector
from cmn_studio.engine import fuzzy, pln, sampling, top_proofs
from cmn_studio.engine.circuit import ZERO, Circuit, compose, concatenate
from cmn_studio.engine.circuit_cache import cached_circuit
from cmn_studio.engine.compile import compile_exact, compile_product
from cmn_studio.engine.condense import condense
from cmn_studio.engine.estimates import Estimate, conditioned, known, safe_log, unbounded
from cmn_studio.engine.evaluate import evaluate
from cmn_studio.engine.gates import FALSE, Gates, lower
from cmn_studio.engine.geometry import Geometry
from cmn_studio.engine.graph import Choice, Node
from cmn_studio.engine.intake import Feed
from cmn_studio.engine.sampled import SAMPLED, Sampler
from cmn_studio.engine.semantics import (
    DEFAULT_BUDGET,
    EXACT_BUDGET,
    MODEL_BUDGET,
    Budget,
    Variant,
    check_semantics,
    pln_variant,
    proofs_kept,
)
from cmn_studio.engine.tape import Tape
from cmn_studio.errors import BudgetError, StudioError

EXACT = "exact"
PRODUCT = "product, an approximation"


class Inference:
    """The probabilities of some nodes, ``given`` another, as a function of their choices' weights.

    Past the budget, ``auto`` samples. With ``smooth`` it uses the product semantics instead,
    which has a circuit, so that it can share a batch with exact ones. Where geometry is among
    the choices, each sample has a circuit of its own: see ``settled`` and ``each``.
    Under ``pln`` there is a ``tape`` in place of a circuit.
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
        self._semantics, self._smooth = semantics, smooth
        self._budget = budget or (EXACT_BUDGET if semantics == EXACT else DEFAULT_BUDGET)
        self.roots, self._given = roots, given
        self._geometry: Geometry | None = None
        self._approximate: Callable[[Tensor], Estimate] | None = None
        self.circuit: Circuit | None = None
        self.tape: Tape | None = None
        if variant := pln_variant(semantics):
            self._record(variant)
        else:
            self._compile()

    def _record(self, variant: Variant) -> None:
        if self._given:
            raise StudioError(
                "pln cannot condition on evidence: state it as a fact with a truth value, "
                "as in stv(1, 0.9)::wet, or choose another semantics"
            )
        with paused_collector():
            truths = pln.Truths(self.roots, variant)
            self._truths = [truths.of[root] for root in self.roots]
            self.tape = truths.tape(self._truths)
        self.choices, self.width = truths.choices, truths.width
        self.method = f"{self._semantics}, an approximation"

    def _compile(self) -> None:
        semantics, roots, given = self._semantics, self.roots, self._given
        with paused_collector():
            self._gates = lower(roots, given)
            self.choices, self.width = self._gates.choices, int(self._gates.offsets[-1])
            is_exact = semantics in ("auto", EXACT) or not self.choices
            wanted = is_exact and any(map(_has_many_like_it, self.choices))
            condensed = condense(self._gates) if wanted else None
        self._inner: Circuit | None = None
        if condensed:
            self._inner, self._gates = condensed.weights, condensed.gates
        has_geometry = is_exact and any(choice.is_geometry for choice in self.choices)
        self._geometry = Geometry(self._gates) if has_geometry else None
        self._geometry_fits = True
        if self._geometry:
            self.method, self._approximate = SAMPLED, Sampler(self._gates, self.is_conditional)
        else:
            budget = self._budget if self.choices else EXACT_BUDGET
            if condensed and condensed.is_separable:
                budget = max(budget, MODEL_BUDGET)
            self._adopt(cached_circuit(self._gates, budget) if is_exact else None)

    @property
    def needs_settling(self) -> bool:
        return self._geometry is not None

    def settled(self, weights: Tensor) -> "Inference":
        """For the one sample that has these weights, whose geometry is then known."""
        if self._geometry is None:
            return self
        own = copy.copy(self)
        own._geometry = own._approximate = None
        own._gates, order = self._geometry.settled(self._condensed(weights)[0].numpy(force=True))
        own._adopt(compile_exact(own._gates, self._budget, order))
        return own

    @torch.no_grad()
    def each(self, feed: Feed, worlds: int) -> Estimate:
        """For many samples, on the CPU. Those that need sampling get ``worlds`` each."""
        if not isinstance(sampler := self._approximate, Sampler):
            return Estimate(*(tensor.cpu() for tensor in self(feed).tensors()))
        weights = self._condensed(feed).cpu()
        if not (self._geometry and (self._geometry_fits or self._semantics == EXACT)):
            return sampler(weights, worlds)
        values = torch.from_numpy(self._geometry.probabilities(weights.numpy()))
        failed = values.isnan().any(1)
        self._geometry_fits = bool(failed.float().mean() < 0.5)
        values = values.nan_to_num(1)
        exact = known(*self._condition(values, values.log(), None))
        found = Estimate(*map(torch.clone, exact.tensors()))
        if failed.any():
            if self._semantics == EXACT:
                rows = [self.settled(row)(row) for row in feed.weights().cpu()[failed].split(1)]
                rest = Estimate(*map(torch.cat, zip(*map(Estimate.tensors, rows), strict=True)))
            else:
                rest = sampler(weights[failed], worlds)
            for whole, part in zip(found.tensors(), rest.tensors(), strict=True):
                whole[failed] = part
        return found

    @property
    def exact(self) -> bool:
        return self.method == EXACT

    @property
    def is_conditional(self) -> bool:
        return self._given is not None

    @property
    def is_impossible(self) -> bool:
        """Whether the first root is known to hold in no world."""
        if self.tape:
            return self._truths[0].strength == 0
        known = self._gates.roots[0] == FALSE
        return bool(known or (self.circuit and self.circuit.roots[0] == ZERO))

    def __call__(self, weights: Feed | Tensor, dtype: torch.dtype = torch.float64) -> Estimate:
        """As a tensor, ``weights`` is float64 ``[batch, values]``, and each choice sums to 1."""
        if not self.circuit:
            return Estimate(*(tensor.to(dtype) for tensor in self._estimate(weights).tensors()))
        precision = dtype if self._given is None else torch.float64
        return self._from_roots(*evaluate(self.circuit, weights, precision), dtype)

    def _estimate(self, weights: Feed | Tensor) -> Estimate:
        if self._approximate:
            return self._approximate(self._condensed(weights))
        assert self.tape
        strengths, confidences = pln.evaluate(self.tape, Feed.of(weights))
        return unbounded(strengths, safe_log(strengths))._replace(confidences=confidences)

    @staticmethod
    def together(
        inferences: Sequence["Inference"], feed: Feed, dtype: torch.dtype
    ) -> list[Estimate]:
        """Each one's estimate, from their weights side by side. All circuits share one sweep."""
        parts = feed.split([each.width for each in inferences])
        pairs = list(zip(inferences, parts, strict=True))
        roots: Iterator[tuple[Tensor, Tensor]] = iter(())
        if circuits := [each.circuit for each in inferences if each.circuit]:
            shared = torch.cat([part.weights() for each, part in pairs if each.circuit], dim=1)
            counts = [len(circuit.roots) for circuit in circuits]
            values, logs = evaluate(concatenate(circuits), shared)
            roots = zip(values.split(counts, dim=1), logs.split(counts, dim=1), strict=True)
        return [
            each._from_roots(*next(roots), dtype) if each.circuit else each(part, dtype)
            for each, part in pairs
        ]

    def _from_roots(self, values: Tensor, logs: Tensor, dtype: torch.dtype) -> Estimate:
        values, logs = self._condition(values, logs, None)
        if values.dtype != dtype:
            values, logs = values.to(dtype), logs.to(dtype)
        return known(values, logs) if self.exact else unbounded(values, logs)

    def _adopt(self, circuit: Circuit | None) -> None:
        """Use an exact circuit, or else what the semantics does without one."""
        semantics = self._semantics
        if circuit:
            self.method = EXACT
        elif semantics == EXACT:
            raise BudgetError(
                f"exact inference over these {len(self.choices):,} uncertain facts needs more "
                f"than {self._budget.steps:,} steps; the semantics auto gives an interval instead"
            )
        elif semantics == "product" or (semantics == "auto" and self._smooth):
            self.method, circuit = PRODUCT, compile_product(self._straight)
        elif semantics == "auto":
            self.method, self._approximate = SAMPLED, Sampler(self._gates, self.is_conditional)
        elif k := proofs_kept(semantics):
            self._approximate = lambda weights: self._bound(weights, k)
            kind = "bounded estimate" if self._given else "lower bound"
            self.method = f"top-{k} proofs, a {kind}"
        else:
            self._approximate = self._degrees
            self.method = f"{semantics}, an approximation"
        self.circuit = compose(self._inner, circuit) if self._inner and circuit else circuit

    def _condensed(self, weights: Feed | Tensor) -> Tensor:
        """The weights of the gates' own choices."""
        return evaluate(self._inner, weights)[0] if self._inner else Feed.of(weights).weights()

    @cached_property
    def _straight(self) -> Gates:
        return lower(self.roots, self._given, unroll=True) if self._gates.has_loop else self._gates

    def _degrees(self, weights: Tensor) -> Estimate:
        if self._semantics == "crisp":
            values = sampling.sample(self._gates, self._rounded(weights), sampling.WORLDS_PER_ROUND)
        else:
            lukasiewicz = self._semantics == "lukasiewicz"
            values = fuzzy.degrees(self._straight, weights, lukasiewicz=lukasiewicz)
        return unbounded(*self._condition(values, safe_log(values), self.method))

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
        values, logs = self._condition(values, logs, self.method)
        return Estimate(values, logs, low.nan_to_num(0), high.clamp(max=1))

    def _condition(
        self, values: Tensor, logs: Tensor, inexact: str | None
    ) -> tuple[Tensor, Tensor]:
        return (values, logs) if self._given is None else conditioned(logs, inexact)


def _has_many_like_it(choice: Choice) -> bool:
    """Words and geometry are what give one object very many facts, or very many partners."""
    neural = choice.clause.neural
    return bool(neural and (neural.words or choice.is_geometry))
