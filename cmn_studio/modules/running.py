"""Calls one module on all the items that a query demands of it."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cmn_studio.errors import Position, StudioError
from cmn_studio.modules.arguments import Argument, Selector, Supply, Words

Reader = Callable[[Sequence[Selector]], Argument | Words]
"""Makes one argument of a module, given what each item selects."""

_SPARSEST_GRID = 16
"""A cell of a grid costs so much less than an item that most may go unused."""


class Group:
    """Items whose arguments come from the same sources. ``columns`` has each one's selectors."""

    def __init__(self, readers: Sequence[Reader], columns: Sequence[Sequence[Selector]]) -> None:
        self._readers, self._columns = readers, columns
        self.count = len(columns[0]) if columns else 1

    def items(self, supply: Supply) -> list[Tensor]:
        """Each argument as ``[batch, items, ...]``."""
        args = [argument.fetch(supply) for argument in self._arguments]
        return [a if len(a) == supply.size else a.expand(supply.size, *a.shape[1:]) for a in args]

    def on_grid(self, supply: Supply) -> Tensor | None:
        """The module's output, from a call that gives each argument an axis of its own.

        Pairs of regions, and regions with words, are then never copied side by side.
        """
        if self._grid is None:
            return None
        axes, shape, cells = self._grid
        args = [argument.fetch(supply) for argument in axes]
        spread = [
            arg.reshape(len(arg), *_alone(axis, shape), *arg.shape[2:])
            for axis, arg in enumerate(args)
        ]
        output = supply.module(*spread)
        if not isinstance(output, Tensor) or output.shape[: 1 + len(shape)] != (
            supply.size,
            *shape,
        ):
            return None
        output = output.flatten(1, len(shape))
        return output.index_select(1, torch.from_numpy(cells).to(output.device)).flatten(0, 1)

    @cached_property
    def _arguments(self) -> list[Argument | Words]:
        return [read(column) for read, column in zip(self._readers, self._columns, strict=True)]

    @cached_property
    def _grid(self) -> tuple[list[Argument | Words], list[int], Any] | None:
        places = [{s: i for i, s in enumerate(sorted(set(column)))} for column in self._columns]
        shape = [len(own) for own in places]
        if len(shape) < 2 or math.prod(shape) > _SPARSEST_GRID * self.count:
            return None
        indices = [
            [own[s] for s in column] for own, column in zip(places, self._columns, strict=True)
        ]
        axes = [read(list(own)) for read, own in zip(self._readers, places, strict=True)]
        return axes, shape, np.ravel_multi_index(indices, shape)


def run(groups: Sequence[Group], supply: Supply, name: str, position: Position | None) -> Tensor:
    """The output for every item of every sample, ``[batch * items, ...]``."""
    broadcasts = len(groups) == 1 and getattr(type(supply.module), "broadcasts", False)
    if broadcasts and (output := groups[0].on_grid(supply)) is not None:
        return output
    fetched = [group.items(supply) for group in groups]
    args = fetched[0]
    if len(groups) > 1:
        if len({tuple((arg.shape[2:], arg.dtype) for arg in own) for own in fetched}) > 1:
            # Inputs of different shapes cannot share a call.
            apart = [
                run([g], supply, name, position).unflatten(0, (supply.size, -1)) for g in groups
            ]
            return torch.cat(apart, dim=1).flatten(0, 1)
        args = [torch.cat(column, dim=1) for column in zip(*fetched, strict=True)]
    output = supply.module(*[arg.flatten(0, 1) for arg in args])
    items = supply.size * args[0].shape[1]
    if not isinstance(output, Tensor) or not output.ndim or len(output) % items or not len(output):
        raise StudioError(f"{name} must return a tensor with a row per item", position)
    # NeurASP's networks give several rows for each item.
    return output if len(output) == items else output.unflatten(0, (items, -1))


def _alone(axis: int, shape: Sequence[int]) -> list[int]:
    return [size if other == axis else 1 for other, size in enumerate(shape)]
