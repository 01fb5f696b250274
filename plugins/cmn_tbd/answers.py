"""The modules that turn attention maps into probabilities."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_studio.plugin import CogModule
from cmn_tbd.solids import SUREST, WIDTH, attended, chance, memberships
from cmn_tbd.stem import CHANNELS


class Query(CogModule):
    """Which value the attended solid has."""

    def __init__(self, concept: str, values: int) -> None:
        super().__init__(concept)
        self.hidden = nn.Linear(CHANNELS, 2 * WIDTH)
        self.scores = nn.Linear(2 * WIDTH, values)

    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        return torch.softmax(self.scores(self.hidden(attended(features, attention)).relu()), dim=1)


class Compare(CogModule):
    """Whether two attended solids are alike in one respect."""

    def __init__(self, concept: str) -> None:
        super().__init__(concept)
        self.respect = nn.Sequential(
            nn.Linear(CHANNELS, 2 * WIDTH), nn.Tanh(), nn.Linear(2 * WIDTH, WIDTH, bias=False)
        )
        self.tolerance = nn.Parameter(torch.full((1,), 4.0))

    def forward(self, features: Tensor, one: Tensor, other: Tensor) -> Tensor:
        first, second = (self.respect(attended(features, each)) for each in (one, other))
        return chance(self.tolerance - (first - second).square().sum(dim=1, keepdim=True))


class Count(CogModule):
    """The distribution of the number of attended solids, from 0 to ``MOST_SOLIDS``.

    It has no weights, or a correction would teach it to make up for another module's mistake.
    """

    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        counts = features.new_ones(len(features), 1)
        for member in _members(features, attention).unbind(dim=1):
            without, with_it = (functional.pad(counts, ends) for ends in ((0, 1), (1, 0)))
            counts = (1 - member) * without + member * with_it
        return counts


class Exist(CogModule):
    """One less the chance of a count of 0."""

    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        return -_members(features, attention).neg().log1p().sum(dim=1).expm1()


def _members(features: Tensor, attention: Tensor) -> Tensor:
    """Squaring the odds spares right answers a loss that fine-tuning would bend modules to cut."""
    marked = memberships(features, attention)
    return SUREST * marked**2 / (marked**2 + (1 - marked) ** 2)
