"""A program and its modules, as one differentiable torch module."""

from __future__ import annotations

import re
from collections import OrderedDict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor, nn

from cmn_studio.engine.estimates import Estimate
from cmn_studio.engine.graph import MODULE_CALL
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.inference import EXACT, Inference
from cmn_studio.engine.queries import Value, ground, ground_evidence
from cmn_studio.engine.rules import RuleBase
from cmn_studio.engine.semantics import MODEL_BUDGET, Budget, check_semantics, learns_formula
from cmn_studio.engine.warm_up import load_kernels
from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import WORD
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Struct, Term, arguments, indicator
from cmn_studio.modules.calls import Weigher, batch_size
from cmn_studio.modules.cog import Modules, by_name, key_prefixes
from cmn_studio.modules.devices import choose_device
from cmn_studio.modules.learnable import LearnableWeights, ModusPonens
from cmn_studio.modules.registry import attachments, with_plugins
from cmn_studio.syntax.notations import read_query

if TYPE_CHECKING:
    from cmn_studio.explain.stable_views import StableModel

_CACHED_QUERIES = 4096


@dataclass
class ModelResult:
    """Tensors are ``[batch, answers]``. Unless ``exact``, the truth lies in ``low`` to ``high``.

    Under ``pln`` the probabilities are strengths. Under the others ``confidences`` is None.
    """

    probabilities: Tensor
    log_probabilities: Tensor
    low: Tensor
    high: Tensor
    confidences: Tensor | None
    method: str
    _answers: Sequence[Mapping[str, Value]] = field(repr=False)

    @cached_property
    def answers(self) -> list[dict[str, Value]]:
        return [dict(answer) for answer in self._answers]

    @property
    def exact(self) -> bool:
        return self.method == EXACT


class Compiled(NamedTuple):
    answers: list[dict[str, Value]]
    inference: Inference
    weigher: Weigher


class Model(nn.Module):
    """Answers queries about batches of inputs. Each query is compiled once.

    ``modules`` are named as in the program's ``nn`` clauses, or are ``CogModule``s, or a network of
    them. Each returns one row per item. ``budget`` limits the steps spent on an exact circuit.
    A model runs where its inputs are, unless ``device`` or ``to`` has put it on a GPU.
    """

    def __init__(
        self,
        program: Program,
        modules: Modules = None,
        semantics: str = "auto",
        *,
        device: str | torch.device | None = None,
        budget: int | None = None,
    ) -> None:
        super().__init__()
        check_semantics(semantics)
        if not isinstance(program, Program):
            raise StudioError("give a Program: cmn.Program.from_text(...) or from_file(...)")
        self.program, self.semantics, self.budget = program, semantics, budget
        # A ModuleDict would refuse names such as "type" and "values".
        self.nets = nn.Module()
        self.nets._modules.update(with_plugins(program, by_name(modules)))
        self.prefixes = key_prefixes(modules, self.modules_by_name())
        self.weights = LearnableWeights(program)
        self.modus_ponens = ModusPonens() if learns_formula(semantics) else None
        self.register_buffer("_placed", torch.empty(0), persistent=False)
        self._base: RuleBase | None = None
        self._compiled: OrderedDict[tuple[str, str, int | None], Compiled] = OrderedDict()
        load_kernels()
        if device is not None:
            self.to(choose_device(device))

    def forward(self, query: str, /, **inputs: Tensor) -> ModelResult:
        """Inputs go by name, batch first. Results are float32 if all the modules' outputs are."""
        if not isinstance(query, str):
            raise StudioError("a query is one text; for a query per sample, use model.each")
        answers, inference, weigher = self.compiled(query)
        nets: Any = self._modules["nets"]  # Attribute lookup on a module is slow.
        feed = weigher(nets._modules, inputs, self._device(inputs))
        estimate = inference(feed, _result_type(feed.parts or inputs.values()))
        if not feed.parts:
            _refuse_labels_as_terms(query, inputs)
            self._allow_backward(estimate, inputs)
        return ModelResult(*estimate, inference.method, answers)

    def each(self, queries: Sequence[str], /, **inputs: Tensor) -> list[ModelResult]:
        """Ask each sample its own query, with one call per module and one sweep for them all.

        Each result is a batch of one.
        """
        if (
            isinstance(queries, str)
            or not queries
            or (inputs and batch_size(inputs) != len(queries))
        ):
            raise StudioError("give a list with one query for each sample of the batch")
        compiled = [self.compiled(query) for query in queries]
        inferences = [own.inference for own in compiled]
        choices = [choice for inference in inferences for choice in inference.choices]
        aliases = [
            partial(_of_sample, sample)
            for sample, inference in enumerate(inferences)
            for _ in inference.choices
        ]
        as_one_sample = {name: tensor[None] for name, tensor in inputs.items()}
        nets: Any = self.nets
        weigher = Weigher(choices, aliases, self.weights, self.modus_ponens)
        feed = weigher(nets._modules, as_one_sample, self._device(inputs))
        estimates = Inference.together(
            inferences, feed, _result_type(feed.parts or inputs.values())
        )
        for estimate in () if feed.parts else estimates:
            self._allow_backward(estimate, inputs)
        return [
            ModelResult(*estimate, own.inference.method, own.answers)
            for own, estimate in zip(compiled, estimates, strict=True)
        ]

    def most_probable(
        self, observation: str | Sequence[str | None] | None = None, /, **inputs: Tensor
    ) -> list[StableModel]:
        """For each sample, the likeliest stable model. A list has an observation for each."""
        from cmn_studio.explain.stable_models import of_batch

        nets: Any = self.nets
        device = self._device(inputs)
        return of_batch(self.program, nets._modules, inputs, device, observation, self.weights)

    def modules_by_name(self) -> dict[str, nn.Module]:
        return {name: net for name, net in self.nets._modules.items() if net is not None}

    def compiled(self, query: str) -> Compiled:
        key = query, self.semantics, self.budget
        if (compiled := self._compiled.get(key)) is None:
            compiled = self._compiled[key] = self._compile(query)
            if len(self._compiled) > _CACHED_QUERIES:
                self._compiled.popitem(last=False)
        self._compiled.move_to_end(key)
        return compiled

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_base": None, "_compiled": OrderedDict()}

    def _compile(self, query: str) -> Compiled:
        self._base = self._base or RuleBase(self.program)
        grounder = Grounder(self._base, attachments(self.nets._modules)).under(self.semantics)
        grounding = ground(grounder, read_query(query, self.program.predicates))
        budget = None if self.semantics == EXACT else MODEL_BUDGET
        budget = Budget(self.budget) if self.budget else budget
        inference = Inference(grounding.answers, ground_evidence(grounder), self.semantics, budget)
        answers = [grounding.bindings(answer) for answer in grounding.answers]
        weigher = Weigher(inference.choices, None, self.weights, self.modus_ponens)
        return Compiled(answers, inference, weigher)

    def _allow_backward(self, estimate: Estimate, inputs: Mapping[str, Tensor]) -> None:
        """No module matters here, but one impossible label must not break a training loop."""
        if torch.is_grad_enabled() and any(
            t.requires_grad for t in (*inputs.values(), *self.parameters())
        ):
            estimate.probabilities.requires_grad_()
            estimate.log_probabilities.requires_grad_()

    def _device(self, inputs: Mapping[str, Tensor]) -> torch.device:
        placed = self._buffers["_placed"]
        assert placed is not None
        first = next(iter(inputs.values()), placed)
        return (first if placed.is_cpu and isinstance(first, Tensor) else placed).device


def _refuse_labels_as_terms(query: str, inputs: Mapping[str, Tensor]) -> None:
    """To the rules an input's name is only a name, so such a query would silently fail."""
    for name in inputs.keys() & re.findall(r"\w+", query):
        if inputs[name].ndim == 1 and not inputs[name].is_floating_point():
            raise StudioError(
                f"only modules can read the input {name}; to give each sample its own label, ask "
                "with a variable and gather, or use model.each"
            )


def _of_sample(sample: int, term: Term) -> Term:
    """The term that reads an input of one sample, where the whole batch is given as one."""
    if isinstance(term, int | float) or indicator(term) in ((MODULE_CALL, 2), WORD):
        return term
    return Struct(indicator(term)[0], (sample, *arguments(term)))


def _result_type(outputs: Collection[Tensor]) -> torch.dtype:
    for output in outputs:
        if output.dtype == torch.float64:
            return torch.float64
    return torch.float32 if outputs else torch.float64
