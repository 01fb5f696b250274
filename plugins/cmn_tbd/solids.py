"""What the modules share: probabilities, and reading a map where the solids are."""

from torch import Tensor

from cmn_tbd.stem import CENTRE

MOST_SOLIDS = 10
WIDTH = 16
"""Of the modules' hidden layers."""
_LINEAR_REACH = 4.0
_FAINT = 1e-12
SUREST = 1 - 1e-6
"""Leaves every answer possible, and so open to correction."""


def chance(scores: Tensor) -> Tensor:
    """A sigmoid with long tails. One that rounds to 1 would pass no gradient to a correction."""
    return (_LINEAR_REACH * (scores / _LINEAR_REACH).asinh()).sigmoid()


def at_centres(features: Tensor, values: Tensor) -> Tensor:
    """A map's values in the cells likeliest to be centres, ``[items, MOST_SOLIDS, channels]``."""
    cells = features[:, CENTRE].flatten(2).topk(MOST_SOLIDS).indices
    return values.flatten(2).gather(2, cells.expand(-1, values.shape[1], -1)).mT


def memberships(features: Tensor, attention: Tensor) -> Tensor:
    """The chance that each centre is an attended solid's, ``[items, MOST_SOLIDS, 1]``."""
    return SUREST * at_centres(features, attention * features[:, CENTRE])


def attended(features: Tensor, attention: Tensor) -> Tensor:
    """The features of the solid with the most attention, as a soft choice."""
    weights = memberships(features, attention).square() + _FAINT
    return (weights * at_centres(features, features)).sum(dim=1) / weights.sum(dim=1)
