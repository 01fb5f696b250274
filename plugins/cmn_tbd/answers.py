"""The modules that turn attention maps into probabilities."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_tbd.solids import WIDTH, Tunable, at_centres, attended
from cmn_tbd.stem import CENTRE, CHANNELS


class Query(Tunable):
    """Which value the attended solid has."""

    def __init__(self, concept: str, values: int) -> None:
        super().__init__(concept)
        self.hidden = nn.Linear(CHANNELS, 2 * WIDTH)
        self.scores = nn.Linear(2 * WIDTH, values)

    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        return torch.softmax(self.scores(self.hidden(attended(features, attention)).relu()), dim=1)


class Compare(Tunable):
    """Whether two attended solids are alike in one respect."""

    def __init__(self, concept: str) -> None:
        super().__init__(concept)
        self.respect = nn.Sequential(
            nn.Linear(CHANNELS, 2 * WIDTH), nn.Tanh(), nn.Linear(2 * WIDTH, WIDTH, bias=False)
        )
        self.tolerance = nn.Parameter(torch.full((1,), 4.0))

    def forward(self, features: Tensor, one: Tensor, other: Tensor) -> Tensor:
        first, second = (self.respect(attended(features, each)) for each in (one, other))
        return torch.sigmoid(self.tolerance - (first - second).square().sum(dim=1, keepdim=True))


class _Tally(Tunable):
    def __init__(self) -> None:
        super().__init__()
        self.scores = nn.Sequential(nn.Linear(1, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 1))

    def members(self, features: Tensor, attention: Tensor) -> Tensor:
        """The probability that each centre is that of an attended solid, ``[items, centres]``."""
        marked = at_centres(features, attention * features[:, CENTRE])
        return torch.sigmoid(self.scores(marked) + 12 * (marked - 0.5))[..., 0]


class Exist(_Tally):
    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        return self.members(features, attention).amax(dim=1, keepdim=True)


class Count(_Tally):
    """The distribution of the number of attended solids, from 0 to ``MOST_SOLIDS``."""

    def forward(self, features: Tensor, attention: Tensor) -> Tensor:
        counts = features.new_ones(len(features), 1)
        for member in self.members(features, attention).split(1, dim=1):
            without, with_it = (functional.pad(counts, ends) for ends in ((0, 1), (1, 0)))
            counts = torch.lerp(without, with_it, member)
        return counts
