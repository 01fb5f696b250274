"""What the modules share: reading a map where the solids are."""

from torch import Tensor

from cmn_studio.plugin import CogModule
from cmn_tbd.stem import CENTRE

MOST_SOLIDS = 10
WIDTH = 16
"""Of the modules' hidden layers."""
_FAINT = 1e-12


class Tunable(CogModule):
    """A module with weights."""


def at_centres(features: Tensor, values: Tensor) -> Tensor:
    """A map's values in the cells likeliest to be centres, ``[items, MOST_SOLIDS, channels]``."""
    cells = features[:, CENTRE].flatten(2).topk(MOST_SOLIDS).indices
    return values.flatten(2).gather(2, cells.expand(-1, values.shape[1], -1)).mT


def attended(features: Tensor, attention: Tensor) -> Tensor:
    """The features of the solid with the most attention, as a soft choice."""
    weights = at_centres(features, attention * features[:, CENTRE]).square() + _FAINT
    return (weights * at_centres(features, features)).sum(dim=1) / weights.sum(dim=1)
