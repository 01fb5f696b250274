"""The small modules that read cached features. These are what corrections fine-tune."""

import torch
from torch import Tensor, nn

from cmn_clevr.features import FEATURE_SIZE, PLACE
from cmn_clevr.scenes import VALUES

_HIDDEN_SIZE = 32
# Neighbours stand close, compared with the size of the floor.
_OFFSET_GAIN = 4.0


class RegionHead(nn.Module):
    """Probabilities ``[regions, values]``: of a fact if there is one value, else of a choice."""

    def __init__(self, values: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(FEATURE_SIZE, _HIDDEN_SIZE)
        self.scores = nn.Linear(_HIDDEN_SIZE, values)

    def logits(self, features: Tensor) -> Tensor:
        logits: Tensor = self.scores(nn.functional.silu(self.hidden(features)))
        return logits

    def forward(self, features: Tensor) -> Tensor:
        logits = self.logits(features)
        return logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(dim=1)


class PairHead(nn.Module):
    """The probability ``[pairs, 1]`` of a relation, from where the two regions stand."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * (PLACE.stop - PLACE.start), _HIDDEN_SIZE)
        self.scores = nn.Linear(_HIDDEN_SIZE, 1)

    def logits(self, first: Tensor, second: Tensor) -> Tensor:
        offset = _OFFSET_GAIN * (first[:, PLACE] - second[:, PLACE])
        midpoint = (first[:, PLACE] + second[:, PLACE]) / 2
        # tanh levels off, so far pairs are sure without being beyond correction.
        logits: Tensor = self.scores(self.hidden(torch.cat([offset, midpoint], dim=1)).tanh())
        return logits

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        return self.logits(first, second).sigmoid()


def new_heads() -> nn.ModuleDict:
    """Untrained modules, by the names that scene.pl uses."""
    attributes = {f"{name}_net": RegionHead(len(values)) for name, values in VALUES.items()}
    return nn.ModuleDict(
        {"object_net": RegionHead(1), **attributes, "left_net": PairHead(), "front_net": PairHead()}
    )
