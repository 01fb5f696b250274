"""Where a module's arguments come from, and how to fetch them for many items at once."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cmn_studio.errors import Position, StudioError

Selector = tuple[float, ...] | tuple[str]


class Source(NamedTuple):
    """An input with so many indices, the output of an earlier call by its number, or a number."""

    name: str | int | None
    indices: int


class Supply(NamedTuple):
    """What one module's arguments are fetched from, for a batch of ``size``."""

    module: nn.Module
    inputs: Mapping[str, Tensor]
    outputs: Sequence[Tensor]
    size: int
    device: torch.device


class Words:
    """A ``word(W)`` argument of some items. Only the module knows what a word is to it."""

    def __init__(
        self, selectors: Sequence[Selector], module: str, position: Position | None
    ) -> None:
        self._module, self._position = module, position
        words = [str(word) for (word,) in selectors]
        rows = {word: row for row, word in enumerate(dict.fromkeys(words))}
        self._words = list(rows)
        self._rows = None if len(rows) == len(words) else [rows[word] for word in words]

    def fetch(self, supply: Supply) -> Tensor:
        """``[1, items, ...]``, since a word is the same for every sample."""
        embed: Any = getattr(supply.module, "embed_words", None)
        if embed is None:
            message = f"{self._module} is given a word, and so needs a method embed_words(words)"
            raise StudioError(message, self._position)
        vectors: Tensor = embed(self._words)
        return (vectors if self._rows is None else vectors[self._rows])[None]


class Argument:
    """One argument of some items, each with its own ``selectors``."""

    def __init__(
        self, source: Source, selectors: Sequence[Selector], module: str, position: Position | None
    ) -> None:
        self._source, self._module, self._position = source, module, position
        self._count = len(selectors)
        self._indices = np.array(selectors).T.copy()
        self._largest = self._indices.max(axis=1).tolist()
        self._placed: dict[torch.device, Tensor] = {}
        # A run of indices is a view, whose gradient needs no scatter.
        start = int(selectors[0][0]) if source.indices == 1 else 0
        is_run = list(selectors) == [(start + offset,) for offset in range(self._count)]
        self._start = start if is_run else None

    def fetch(self, supply: Supply) -> Tensor:
        """``[batch, items, ...]``."""
        _, inputs, outputs, size, device = supply
        name, indices = self._source
        if name is None:
            numbers = self._on(device).expand(size, -1)
            if not numbers.is_floating_point():
                return numbers
            floats = (tensor.dtype for tensor in inputs.values() if tensor.is_floating_point())
            return numbers.to(next(floats, torch.get_default_dtype()))
        if isinstance(name, int):
            tensor: Tensor = outputs[name].unflatten(0, (size, -1))
        else:
            tensor = self._input(inputs, name)
            tensor = tensor if tensor.device == device else tensor.to(device)
        if not indices:
            return tensor[:, None].expand(size, self._count, *tensor.shape[1:])
        if self._start is not None:
            whole = self._count == tensor.shape[1]
            return tensor if whole else tensor.narrow(1, self._start, self._count)
        if indices == 1:
            shape = size, self._count, *tensor.shape[2:]
            index = self._on(device).view(1, -1, *[1] * (tensor.ndim - 2))
            return tensor.gather(1, index.expand(shape))
        return tensor[(slice(None), *self._on(device))]

    def _on(self, device: torch.device) -> Tensor:
        if device not in self._placed:
            with torch.inference_mode(False):  # Or training could not use what validation cached.
                self._placed[device] = torch.from_numpy(self._indices).to(device)
        return self._placed[device]

    def _input(self, inputs: Mapping[str, Tensor], name: str) -> Tensor:
        if name not in inputs:
            given = ", ".join(inputs) or "none"
            message = f"{self._module} needs the input {name}; the inputs given are {given}"
            raise StudioError(message, self._position)
        shape = inputs[name].shape
        for axis, largest in enumerate(self._largest, 1):
            if axis >= len(shape) or largest >= shape[axis]:
                raise StudioError(
                    f"the rules read {name}({', '.join(map(str, self._largest))}), but that input "
                    f"has the shape {list(shape)}, with the batch first and indices from 0",
                    self._position,
                )
        return inputs[name]
