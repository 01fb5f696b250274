"""Runs the modules that some choices need, in one batched call per module."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cmn_studio.engine.graph import MODULE_CALL, Choice
from cmn_studio.engine.intake import Feed, Intake, is_capturing
from cmn_studio.engine.queries import plain_value
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.clauses import WORD, Clause
from cmn_studio.logic.terms import Struct, Term, arguments, indicator, split_list
from cmn_studio.modules.arguments import Argument, Selector, Source, Supply, Words
from cmn_studio.modules.learnable import (
    MODUS_PONENS,
    RULE_WEIGHTS,
    LearnableWeights,
    ModusPonens,
    starting_weights,
)
from cmn_studio.modules.running import Group, Reader, run
from cmn_studio.syntax.writer import write

Alias = Callable[[Term], Term]

_WORDS = "word", -3


class _Item(NamedTuple):
    """One use of a module. An argument is an input's indices, a number, or another item."""

    call: _Call
    sources: tuple[tuple[str, int], ...]
    selectors: tuple[Selector | _Item, ...]


@dataclass(eq=False)
class _Call:
    """The items that a module gets at once. It runs after the calls of lesser ``depth``."""

    module: str
    depth: int
    position: Position | None
    rows: dict[_Item, int] = field(default_factory=dict)
    outputs: int | None = None
    """Probabilities per item; None where the output is only passed on."""
    is_two_valued: bool = False
    """NeurASP reads only the first of two values' probabilities, so the second may be left out."""
    groups: list[Group] = field(default_factory=list)
    number: int = 0
    first_column: int = 0


class Weigher:
    """Gives the numbers that weigh ``choices``.

    In a module's arguments, ``name`` is that input and ``name(I)`` is ``name[:, I]``. ``aliases``
    has, for each choice, what gives the term to read for each argument. Unless ``learnable``
    and ``formula`` are given here or among the modules, their weights keep the starting values.
    """

    def __init__(
        self,
        choices: Sequence[Choice],
        aliases: Iterable[Alias] | None = None,
        learnable: LearnableWeights | None = None,
        formula: ModusPonens | None = None,
    ) -> None:
        self._known: dict[tuple[str, int, int], _Call] = {}
        items = [
            self._demand(choice, alias) if choice.call else None
            for choice, alias in zip(
                choices, aliases or [lambda term: term] * len(choices), strict=True
            )
        ]
        self._calls = sorted(self._known.values(), key=lambda call: call.depth)
        column = 0
        for number, call in enumerate(self._calls):
            call.number, call.first_column = number, column
            _arrange(call)
            column += len(call.rows) * (call.outputs or 0)
        self._learnable, self._formula = learnable, formula
        self._learnt: dict[Clause, int] = {}
        for choice in choices:
            if choice.clause.learnable and choice.clause not in self._learnt:
                self._learnt[choice.clause] = column
                column += choice.size
        self._intake = _intake(choices, items, self._learnt, column)

    def __call__(
        self, modules: Mapping[str, nn.Module], inputs: Mapping[str, Tensor], device: torch.device
    ) -> Feed:
        size = batch_size(inputs)
        outputs: list[Tensor] = []
        parts: list[Tensor] = []
        confidences: dict[int, Tensor] = {}
        for call in self._calls:
            if call.module not in modules:
                given = ", ".join(modules) or "none"
                message = f"there is no module named {call.module}; the modules given are {given}"
                raise StudioError(message, call.position)
            supply = Supply(modules[call.module], inputs, outputs, size, device)
            outputs.append(output := run(call.groups, supply, call.module, call.position))
            if call.outputs:
                if getattr(type(supply.module), "gives_confidence", False):
                    output, confidences[len(parts)] = _truth_value(output, call)
                if (
                    call.is_two_valued
                    and output.numel() == 2 * size * len(call.rows) * call.outputs
                ):
                    output = output.reshape(size * len(call.rows), -1)[:, ::2].contiguous()
                if (found := output.numel() // (size * len(call.rows))) != call.outputs:
                    fault = f"{found} numbers per item where the clause needs {call.outputs}"
                    raise StudioError(f"{call.module} returned {fault}", call.position)
                parts.append(output)
        place = parts[0].device if parts else device
        if self._learnt:
            learnt: Callable[[Clause], Tensor]
            learnt = self._learnable or modules.get(RULE_WEIGHTS) or starting_weights
            wide = not parts or any(part.dtype == torch.float64 for part in parts)
            dtype = torch.float64 if wide else torch.float32
            parts += [learnt(c).to(place, dtype).expand(size, -1) for c in self._learnt]
        own = self._by_weight(confidences, parts, size) if confidences else None
        formula = self._formula or modules.get(MODUS_PONENS)
        weights = formula.weights if type(formula) is ModusPonens else None
        return Feed(self._intake, parts, size, place, own, weights)

    def _by_weight(self, given: Mapping[int, Tensor], parts: Sequence[Tensor], size: int) -> Tensor:
        """The confidence of each weight, from those ``given`` for some of the parts."""
        rows = [given.get(n, torch.ones_like(p)).reshape(size, -1) for n, p in enumerate(parts)]
        raw = nn.functional.pad(torch.cat([row.double() for row in rows], dim=1), (0, 1), value=1)
        return raw.index_select(1, self._intake.tensors(raw.device)[1])

    def _demand(self, choice: Choice, alias: Alias) -> _Item:
        assert choice.call
        item = self._item(choice.call, choice.position, alias)
        outputs = len(choice.atoms) * _part(choice)[1]
        if item.call.outputs not in (None, outputs):
            message = f"{choice.module} is given different numbers of values in two clauses"
            raise StudioError(message, choice.position)
        item.call.outputs = outputs
        item.call.is_two_valued = choice.clause.origin is not None and choice.size > len(
            choice.atoms
        )
        return item

    def _item(self, call: Struct, position: Position | None, alias: Alias) -> _Item:
        sources: list[tuple[str, int]] = []
        selectors: list[Selector | _Item] = []
        depth = 0
        for written in split_list(call.args[1])[0]:
            term = alias(written)
            if isinstance(term, int | float):
                sources.append((type(term).__name__, -1))
                selectors.append((term + 0,))
            elif indicator(term) == WORD:
                sources.append(_WORDS)
                selectors.append((str(plain_value(arguments(term)[0])),))
            elif type(term) is Struct and indicator(term) == (MODULE_CALL, 2):
                selectors.append(inner := self._item(term, position, alias))
                sources.append((f"{inner.call.module} {inner.call.depth} {len(inner.sources)}", -2))
                depth = max(depth, inner.call.depth + 1)
            else:
                sources.append(indicator(term))
                selectors.append(_indices(term, position))
        key = str(call.args[0]), depth, len(sources)
        own = self._known.get(key) or self._known.setdefault(key, _Call(key[0], depth, position))
        own.rows[item := _Item(own, tuple(sources), tuple(selectors))] = 0
        return item


def _truth_value(output: Tensor, call: _Call) -> tuple[Tensor, Tensor]:
    if output.ndim < 2 or output.shape[-1] != 2:
        fault = "gives confidence, so its last axis must hold a strength and a confidence"
        raise StudioError(f"{call.module} {fault}", call.position)
    strength, confidence = output.unbind(-1)
    if not is_capturing(output.device) and not ((confidence >= 0) & (confidence <= 1)).all():
        fault = "returned a confidence outside 0 to 1; end it with a sigmoid"
        raise StudioError(f"{call.module} {fault}", call.position)
    return strength, confidence


def _part(choice: Choice) -> tuple[int, int]:
    return choice.clause.neural.part if choice.clause.neural else (0, 1)


def _indices(term: Term, position: Position | None) -> Selector:
    indices = [index for index in arguments(term) if type(index) is int and index >= 0]
    if len(indices) < len(arguments(term)):
        message = f"{write(term)} is no input of a module: write name, name(0) or a number"
        raise StudioError(message, position)
    return tuple(indices)


def _arrange(call: _Call) -> None:
    """Give the items their rows, in order of index, and group those with the same sources."""

    def selectors(item: _Item) -> list[Selector]:
        return [(s.call.rows[s],) if isinstance(s, _Item) else s for s in item.selectors]

    ordered = sorted(call.rows, key=lambda item: (item.sources, selectors(item)))
    call.rows = {item: row for row, item in enumerate(ordered)}
    for _, same in groupby(ordered, key=lambda item: item.sources):
        group = list(same)
        readers = list(map(partial(_reader, call), group[0].sources, group[0].selectors))
        call.groups.append(Group(readers, list(zip(*map(selectors, group), strict=True))))


def _reader(call: _Call, written: tuple[str, int], selector: Selector | _Item) -> Reader:
    if written == _WORDS:
        return partial(Words, module=call.module, position=call.position)
    source = Source(None, 0) if written[1] < 0 else Source(*written)
    source = Source(selector.call.number, 1) if isinstance(selector, _Item) else source
    return partial(Argument, source, module=call.module, position=call.position)


def _intake(
    choices: Sequence[Choice], items: Sequence[_Item | None], learnt: Mapping[Clause, int], end: int
) -> Intake:
    entries: list[tuple[int, float, float]] = []
    for choice, item in zip(choices, items, strict=True):
        if item:
            first = item.call.first_column + item.call.rows[item] * (item.call.outputs or 0)
            first += _part(choice)[0] * len(choice.atoms)
            entries += [(first + value, 1, 0) for value in range(len(choice.atoms))]
            entries += [(first, -1, 1)] * (choice.size - len(choice.atoms))
        elif choice.clause in learnt:
            entries += [(learnt[choice.clause] + value, 1, 0) for value in range(choice.size)]
        else:
            entries += [(end, 0, probability) for probability in choice.probabilities]
    columns, signs, bases = np.array(entries, float).reshape(-1, 3).T.copy()
    offsets = np.cumsum([0, *(choice.size for choice in choices)], dtype=np.int32)
    return Intake(choices, offsets, columns.astype(np.int32), signs, bases)


def batch_size(inputs: Mapping[str, Tensor]) -> int:
    size = 0
    for name, tensor in inputs.items():
        shape = tensor.shape if isinstance(tensor, Tensor) else ()
        if not shape or not shape[0]:
            raise StudioError(f"the input {name} must be a tensor with a batch of samples first")
        if size not in (0, shape[0]):
            raise StudioError(
                f"the inputs must have one batch size, but {name} has {shape[0]}, not {size}"
            )
        size = shape[0]
    return size or 1
