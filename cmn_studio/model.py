"""A program and its modules, as one differentiable torch module."""

from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.queries import Value, ground, ground_evidence
from cmn_studio.engine.rules import RuleBase
from cmn_studio.engine.semantics import check_semantics
from cmn_studio.errors import StudioError
from cmn_studio.logic.program import Program
from cmn_studio.modules.calls import Weigher
from cmn_studio.modules.devices import choose_device
from cmn_studio.syntax.problog import read_query

_CACHED_QUERIES = 4096


@dataclass(frozen=True)
class ModelResult:
    """Tensors are ``[batch, answers]``. Unless ``exact``, the truth lies in ``low`` to ``high``."""

    answers: list[dict[str, Value]]
    probabilities: Tensor
    log_probabilities: Tensor
    low: Tensor
    high: Tensor
    exact: bool
    method: str


class _Compiled(NamedTuple):
    answers: list[dict[str, Value]]
    inference: Inference
    weigher: Weigher


class Model(nn.Module):
    """Answers queries about batches of inputs. Each query is compiled once.

    ``modules`` are named as in the program's ``nn`` clauses, and return probabilities with one
    row per item. ``budget`` limits the steps spent on an exact circuit. Like any torch module, a
    model runs where its parameters are; with none, it runs where its inputs are.
    """

    def __init__(
        self,
        program: Program,
        modules: Mapping[str, nn.Module] | None = None,
        semantics: str = "auto",
        *,
        device: str | torch.device | None = None,
        budget: int | None = None,
    ) -> None:
        super().__init__()
        check_semantics(semantics)
        for name, module in (modules or {}).items():
            if not isinstance(module, nn.Module):
                raise StudioError(f"the module {name} must be a torch.nn.Module")
        self.program, self.semantics, self.budget = program, semantics, budget
        # A ModuleDict would refuse names such as "type" and "values".
        self.nets = nn.Module()
        self.nets._modules.update(modules or {})
        self.register_buffer("_placed", torch.empty(0), persistent=False)
        self._forget()
        if device is not None:
            self.to(choose_device(device))

    def forward(self, query: str, /, **inputs: Tensor) -> ModelResult:
        """Inputs go by name, batch first. Results have their floating type, or else float64."""
        answers, inference, weigher = self._compile(query)
        modules: dict[str, nn.Module] = self.nets._modules  # type: ignore[assignment]
        tensors = [t for t in chain(self.parameters(), inputs.values()) if isinstance(t, Tensor)]
        device = self.get_buffer("_placed").device
        if device.type == "cpu" and tensors:
            device = tensors[0].device
        floats = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
        dtype = torch.promote_types(floats[0], torch.float32) if floats else torch.float64
        values, logs, low, high = (t.to(dtype) for t in inference(weigher(modules, inputs, device)))
        copies = [dict(answer) for answer in answers]
        return ModelResult(copies, values, logs, low, high, inference.exact, inference.method)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_base": None, "_compiled": OrderedDict()}

    def _forget(self) -> None:
        self._base: RuleBase | None = None
        self._compiled: OrderedDict[tuple[str, str, int | None], _Compiled] = OrderedDict()

    def _compile(self, query: str) -> _Compiled:
        key = query, self.semantics, self.budget
        if key not in self._compiled:
            self._base = self._base or RuleBase(self.program)
            grounder = Grounder(self._base)
            grounding = ground(grounder, read_query(query))
            given = ground_evidence(grounder)
            inference = Inference(grounding.answers, given, self.semantics, self.budget)
            answers = [grounding.bindings(answer) for answer in grounding.answers]
            self._compiled[key] = _Compiled(answers, inference, Weigher(inference.choices))
            if len(self._compiled) > _CACHED_QUERIES:
                self._compiled.popitem(last=False)
        self._compiled.move_to_end(key)
        return self._compiled[key]
