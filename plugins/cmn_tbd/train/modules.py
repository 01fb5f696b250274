"""Trains the modules on random chains of them, with the true map after each one."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_clevr.scenes import RELATION_OFFSET, VALUES
from cmn_clevr.train.optimise import minimise
from cmn_tbd.stem import CENTRE, STRIDE, Stem
from cmn_tbd.train.scenes import Scenes, shares
from cmn_tbd.weights import RELATIONS

_BATCH = 8
_LEAST_SHARE = 0.3
_CENTRE_WEIGHT = 10
_SLACK = 1e-4
"""Bounds the loss of a cell that the stem has given to the wrong solid."""


class Marked(NamedTuple):
    """A map for each scene, and which of its solids ought to be in it."""

    attention: Tensor
    members: Tensor


def train_modules(modules: nn.ModuleDict, stem: Stem, scenes: Scenes, steps: int) -> None:
    features = torch.cat([stem.feature_maps(some / 255) for some in scenes.images.split(64)])
    cells = torch.cat([_cells(some) for some in scenes.owners.split(64)])
    rng = random.Random(0)

    def loss() -> Tensor:
        rows = torch.randint(len(features), (_BATCH,))
        drill = _Drill(modules, features[rows], cells[rows].float(), scenes.pick(rows), rng)
        return torch.stack([*drill.map_losses(), *drill.answer_losses()]).sum()

    minimise(modules, loss, steps=steps, rate=1e-2, decay=0.01)


def _cells(owners: Tensor) -> Tensor:
    """Which cells belong to each solid, ``[scenes, solids, rows, columns]``."""
    covered = shares(owners, STRIDE)
    is_solid = covered.sum(dim=1, keepdim=True) > _LEAST_SHARE
    largest = covered.argmax(dim=1, keepdim=True)
    return torch.zeros_like(covered, dtype=torch.bool).scatter(1, largest, is_solid)


class _Drill:
    """Runs each module with weights once on a batch, on maps that earlier ones have made."""

    def __init__(
        self,
        modules: nn.ModuleDict,
        features: Tensor,
        cells: Tensor,
        scenes: Scenes,
        rng: random.Random,
    ) -> None:
        self._modules, self._features, self._cells = modules, features, cells
        self._scenes, self._rng = scenes, rng
        self._present = cells.amax(dim=(2, 3)) > 0
        self._on_solids = cells.sum(dim=1, keepdim=True)
        self._weights = 0.2 + self._on_solids + _CENTRE_WEIGHT * features[:, CENTRE]
        self._scene = Marked(modules["scene"](features), self._present)
        self._made = [self._one_solid()]

    def map_losses(self) -> Iterator[Tensor]:
        for axis, name in enumerate(RELATIONS):
            yield self._relate(axis, name)
        tokens = [(axis, value) for axis, values in enumerate(VALUES.values()) for value in values]
        for axis, value in self._rng.sample(tokens, len(tokens)):
            yield self._attend(axis, value)
        for axis, name in enumerate(VALUES):
            yield self._same(axis, name)

    def answer_losses(self) -> Iterator[Tensor]:
        one, other = self._one_solid(), self._one_solid()
        for axis, name in enumerate(VALUES):
            value, second = self._value(axis, one), self._value(axis, other)
            yield _surprise(self._run(f"query_{name}", one), value)
            yield _fit(self._run(f"compare_{name}", one, other)[:, 0], value == second).mean()

    def _attend(self, axis: int, value: str) -> Tensor:
        given = self._scene if self._rng.random() < 0.4 else self._rng.choice(self._made)
        fits = self._scenes.labels[..., axis] == list(VALUES.values())[axis].index(value)
        return self._keep(self._run(value, given), given.members & fits)

    def _same(self, axis: int, name: str) -> Tensor:
        given = self._one_solid()
        alike = self._scenes.labels[..., axis] == self._value(axis, given)[:, None]
        return self._keep(self._run(f"same_{name}", given), alike & self._present & ~given.members)

    def _relate(self, axis: int, name: str) -> Tensor:
        given = self._scene if self._rng.random() < 0.2 else self._one_solid()
        relation, along = self._modules[name](self._features), self._scenes.places[..., axis]
        if self._rng.random() < 0.5:
            relation, along = self._modules["converse"](relation), -along
        beyond = along[:, :, None] - along[:, None, :] > RELATION_OFFSET
        members = (beyond & given.members[:, None]).any(dim=2) & self._present
        made = self._modules["relate"](self._features, given.attention, relation)
        # The floor beyond a solid is free to light up too.
        return self._keep(made, members, self._on_solids)

    def _run(self, name: str, *given: Marked) -> Tensor:
        output: Tensor = self._modules[name](self._features, *(each.attention for each in given))
        return output

    def _keep(self, attention: Tensor, members: Tensor, judged: Tensor | int = 1) -> Tensor:
        self._made.append(Marked(attention.detach(), members))
        weights = self._weights * judged
        return 3 * (_fit(attention, self._true_map(members)) * weights).sum() / weights.sum()

    def _one_solid(self) -> Marked:
        """One solid's true map, dimmed a little as a module's would be."""
        chosen = torch.multinomial(self._present.float(), 1)
        members = torch.zeros_like(self._present).scatter(1, chosen, True)
        return Marked(
            self._true_map(members) * (1 - 0.3 * torch.rand(_BATCH, 1, 1, 1) ** 3), members
        )

    def _true_map(self, members: Tensor) -> Tensor:
        return (self._cells * members[..., None, None]).sum(dim=1, keepdim=True)

    def _value(self, axis: int, single: Marked) -> Tensor:
        return self._scenes.labels[..., axis][single.members]


def _fit(probabilities: Tensor, truths: Tensor) -> Tensor:
    return -(torch.where(truths > 0, probabilities, 1 - probabilities) + _SLACK).log()


def _surprise(probabilities: Tensor, values: Tensor) -> Tensor:
    return functional.nll_loss((probabilities + _SLACK).log(), values)
