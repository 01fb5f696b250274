"""Runs the modules that some choices need, in one batched call per module."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cmn_studio.engine.graph import MODULE_CALL, Choice
from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Struct, Term, arguments, indicator, split_list
from cmn_studio.syntax.writer import write

SUM_TOLERANCE = 1e-2
"""Half-precision softmax rows are off by about this much."""


class _Source(NamedTuple):
    """Where an argument comes from: an input with so many indices, a batch's output, a number."""

    name: str | int | None
    indices: int


@dataclass
class _Batch:
    """Calls to one module whose arguments come from the same places."""

    number: int
    module: str
    clause: Clause
    sources: tuple[_Source, ...]
    items: list[list[tuple[float, ...]]] = field(default_factory=list)
    outputs: int | None = None
    """Probabilities per item; None where the output is only passed on."""
    selectors: list[Tensor] = field(default_factory=list)


class Weigher:
    """Gives the weights of ``choices``, float64 ``[batch, values]``, each choice summing to 1.

    In a module's arguments, ``name`` is that input and ``name(I)`` is ``name[:, I]``. ``aliases``
    has, for each choice, the terms to read in place of its arguments.
    """

    def __init__(
        self, choices: Sequence[Choice], aliases: Iterable[Mapping[Term, Term]] | None = None
    ) -> None:
        self._batches: dict[tuple[str, tuple[_Source, ...]], _Batch] = {}
        self._items: dict[tuple[int, tuple[tuple[float, ...], ...]], int] = {}
        fixed: list[float] = []
        places: list[tuple[_Batch | None, int]] = []
        for choice, alias in zip(choices, aliases or [{}] * len(choices), strict=True):
            if choice.call is None:
                places.append((None, len(fixed)))
                fixed += choice.probabilities
                continue
            batch, item = self._demand(choice.call, choice.clause, alias)
            if batch.outputs not in (None, len(choice.atoms)):
                message = f"{batch.module} is given different numbers of values in two clauses"
                raise StudioError(message, choice.clause.position)
            batch.outputs = len(choice.atoms)
            places.append((batch, item * max(choice.size, 2)))
        starts, end = defaultdict(int), len(fixed)
        for batch in self._batches.values():
            batch.selectors = [torch.tensor(column) for column in zip(*batch.items, strict=True)]
            starts[batch.number] = end
            end += len(batch.items) * max(batch.outputs, 2) if batch.outputs else 0
        self._fixed = torch.tensor([fixed], dtype=torch.float64)
        self._columns = torch.tensor(
            [
                starts[batch.number if batch else -1] + offset + value
                for choice, (batch, offset) in zip(choices, places, strict=True)
                for value in range(choice.size)
            ],
            dtype=torch.long,
        )

    @property
    def modules(self) -> set[str]:
        return {batch.module for batch in self._batches.values()}

    def __call__(
        self, modules: Mapping[str, nn.Module], inputs: Mapping[str, Tensor], device: torch.device
    ) -> Tensor:
        size = _batch_size(inputs)
        outputs: list[Tensor] = []
        parts = [self._fixed.to(device).expand(size, -1)]
        for batch in self._batches.values():
            if batch.module not in modules:
                given = ", ".join(modules) or "none"
                message = f"there is no module named {batch.module}; the modules given are {given}"
                raise StudioError(message, batch.clause.position)
            args = [
                _argument(source, selector, batch, inputs, outputs, size, device).flatten(0, 1)
                for source, selector in zip(batch.sources, batch.selectors, strict=True)
            ]
            output = modules[batch.module](*args)
            if not isinstance(output, Tensor) or output.shape[:1] != args[0].shape[:1]:
                message = f"{batch.module} must return a tensor with one row per item"
                raise StudioError(message, batch.clause.position)
            outputs.append(output.unflatten(0, (size, len(batch.items))))
            if batch.outputs:
                parts.append(_as_weights(outputs[-1], batch, batch.outputs).flatten(1))
        return torch.cat(parts, dim=1).index_select(1, self._columns.to(device))

    def _demand(
        self, call: Struct, clause: Clause, alias: Mapping[Term, Term]
    ) -> tuple[_Batch, int]:
        located = [
            self._locate(alias.get(term, term), clause, alias)
            for term in split_list(call.args[1])[0]
        ]
        sources, selectors = zip(*located, strict=True)
        key = str(call.args[0]), sources
        if (batch := self._batches.get(key)) is None:
            batch = self._batches[key] = _Batch(len(self._batches), key[0], clause, sources)
        item = self._items.setdefault((batch.number, selectors), len(batch.items))
        if item == len(batch.items):
            batch.items.append(list(selectors))
        return batch, item

    def _locate(
        self, term: Term, clause: Clause, alias: Mapping[Term, Term]
    ) -> tuple[_Source, tuple[float, ...]]:
        if isinstance(term, int | float):
            return _Source(None, 0), (term + 0,)
        if type(term) is Struct and indicator(term) == (MODULE_CALL, 2):
            batch, item = self._demand(term, clause, alias)
            return _Source(batch.number, 1), (item,)
        indices = [index for index in arguments(term) if type(index) is int and index >= 0]
        if len(indices) < len(arguments(term)):
            message = f"{write(term)} names no input: indices are whole numbers from 0"
            raise StudioError(message, clause.position)
        return _Source(indicator(term)[0], len(indices)), tuple(indices)


def _batch_size(inputs: Mapping[str, Tensor]) -> int:
    for name, tensor in inputs.items():
        if not isinstance(tensor, Tensor) or tensor.ndim == 0:
            raise StudioError(f"the input {name} must be a tensor with the batch first")
    sizes = {name: len(tensor) for name, tensor in inputs.items()}
    if len(set(sizes.values())) > 1:
        raise StudioError(f"the inputs must have one batch size, but have {sizes}")
    return next(iter(sizes.values()), 1)


def _argument(
    source: _Source,
    selector: Tensor,
    batch: _Batch,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[Tensor],
    size: int,
    device: torch.device,
) -> Tensor:
    """One argument of every item, ``[batch, items, ...]``."""
    if source.name is None:
        return selector.T.to(device).expand(size, -1)
    if isinstance(source.name, int):
        return outputs[source.name][:, selector[:, 0]]
    if source.name not in inputs:
        given = ", ".join(inputs) or "none"
        message = f"{batch.module} needs the input {source.name}; the inputs given are {given}"
        raise StudioError(message, batch.clause.position)
    tensor = inputs[source.name].to(device)
    if not source.indices:
        return tensor[:, None].expand(size, len(selector), *tensor.shape[1:])
    largest = selector.amax(0).tolist()
    if tensor.ndim <= len(largest) or any(
        i >= n for i, n in zip(largest, tensor.shape[1:], strict=False)
    ):
        raise StudioError(
            f"the rules read {source.name}({', '.join(map(str, largest))}), but that input has "
            f"the shape {list(tensor.shape)}, with the batch first and indices from 0",
            batch.clause.position,
        )
    return tensor[(slice(None), *selector.T)]


def _as_weights(output: Tensor, batch: _Batch, values: int) -> Tensor:
    """Check that a module gave probabilities, and complete or normalise each row."""
    found = output.shape[2:].numel()
    rows = output.reshape(*output.shape[:2], found).double()
    totals = rows.sum(2, keepdim=True)
    if found != values:
        fault = f"returned {found} numbers per item where the clause needs {values}"
    elif not ((rows >= 0) & (rows <= 1 + SUM_TOLERANCE * (values > 1))).all():
        wrong = rows.detach().flatten()[(rows.detach() - 0.5).abs().nan_to_num(9).argmax()]
        fault = f"returned {wrong:.4g}, which is no probability; end it with a softmax or sigmoid"
    elif values == 1:
        return torch.cat([rows, 1 - rows], dim=2)
    elif ((totals - 1).abs() > SUM_TOLERANCE).any():
        wrong = totals.detach().flatten()[(totals.detach() - 1).abs().argmax()]
        fault = f"returned a choice that sums to {wrong:.4g}, not 1; end it with a softmax"
    else:
        return rows / totals
    raise StudioError(f"{batch.module} {fault}", batch.clause.position)
