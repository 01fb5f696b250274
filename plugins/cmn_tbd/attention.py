"""The modules that make attention maps, ``[items, 1, rows, columns]`` between 0 and 1."""

import torch
from torch import Tensor, nn

from cmn_studio.plugin import CogModule
from cmn_tbd.solids import WIDTH, at_centres, attended, chance, memberships
from cmn_tbd.stem import CHANNELS, PLACE

_SHARPNESS = 20.0
"""Brings a relation's weights to the order of 1, though a fraction of a cell can decide it."""


class Scene(CogModule):
    def forward(self, features: Tensor) -> Tensor:
        return torch.ones_like(features[:, :1])


class Attend(CogModule):
    """Keeps what fits its concept."""

    def __init__(self, concept: str) -> None:
        super().__init__(concept)
        self.hidden = nn.Conv2d(CHANNELS, WIDTH, 1)
        self.context = nn.Conv2d(WIDTH, WIDTH, 3, padding=1)
        self.scores = nn.Conv2d(WIDTH, 1, 1)

    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        hidden = self.hidden(features * attention).relu()
        return chance(self.scores(hidden + self.context(hidden).relu()) - 3)


class Same(CogModule):
    """Finds the other solids that are like the attended one in one respect."""

    def __init__(self, concept: str) -> None:
        super().__init__(concept)
        self.respect = nn.Conv2d(CHANNELS, WIDTH, 1, bias=False)
        self.is_other = nn.Sequential(
            nn.Conv2d(CHANNELS + 1, WIDTH, 1), nn.ReLU(), nn.Conv2d(WIDTH, 1, 1)
        )

    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        differences = features - attended(features, attention)[..., None, None]
        unlike = self.respect(differences).square().mean(dim=1, keepdim=True)
        return chance(self.is_other(torch.cat([features, 4 * attention], dim=1)) - unlike)


class Relation(CogModule):
    """Two channels u and v, where u(X) + v(Y) is the logit that cell X is so related to cell Y."""

    def __init__(self, concept: str) -> None:
        super().__init__(concept)
        self.scores = nn.Conv2d(PLACE.stop - PLACE.start, 2, 1)

    def forward(self, features: Tensor) -> Tensor:
        return torch.mul(self.scores(features[:, PLACE]), _SHARPNESS)


class Converse(CogModule):
    """Swaps X and Y in a relation."""

    def forward(self, relation: Tensor) -> Tensor:
        return relation.flip(1)


class Relate(CogModule):
    """Marks each X that has the relation to some attended solid Y."""

    def forward(self, features: Tensor, attention: Tensor, relation: Tensor) -> Tensor:
        weights = memberships(features, attention)[..., None]
        as_y = at_centres(features, relation[:, 1:])[..., None]
        return (weights * chance(relation[:, :1] + as_y)).amax(dim=1, keepdim=True)


class And(CogModule):
    def forward(self, one: Tensor, other: Tensor) -> Tensor:
        return torch.minimum(one, other)


class Or(CogModule):
    def forward(self, one: Tensor, other: Tensor) -> Tensor:
        return torch.maximum(one, other)


class Without(CogModule):
    def forward(self, one: Tensor, other: Tensor) -> Tensor:
        return torch.minimum(one, 1 - other)
