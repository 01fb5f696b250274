"""The two stages of the backbone. Both take RGB between 0 and 1."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_clevr.boxes import CROP_SIZE, around
from cmn_clevr.features import APPEARANCE_SIZE
from cmn_clevr.scenes import VALUES

STRIDE = 8
USUAL_REACH = 30.0


def _convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _standardised(images: Tensor) -> Tensor:
    return ((images - 0.45) * 5).contiguous(memory_format=torch.channels_last)


class Detector(nn.Module):
    """Marks the centres of solids on a grid of cells (Zhou et al., "Objects as Points").

    Small and large solids have a map each, so one that peeps from behind another is not lost.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            _convolution(3, 16, stride=2), _convolution(16, 48, stride=2), _convolution(48, 48)
        )
        self.coarse = nn.Sequential(
            _convolution(48, 64, stride=2),
            _convolution(64, 64),
            _convolution(64, 64, dilation=2),
            _convolution(64, 48),
        )
        self.merge = _convolution(48, 48)
        self.maps = nn.Conv2d(48, 4 * len(VALUES["size"]), 1)

    def forward(self, images: Tensor) -> Tensor:
        """Return ``[images, 4, sizes, rows, columns]``.

        The four are the logit of a centre, its offset in cells (two), and the log of its reach.
        """
        fine = self.fine(_standardised(functional.avg_pool2d(images, 2)))
        merged = self.merge(fine + functional.interpolate(self.coarse(fine), scale_factor=2))
        maps: Tensor = self.maps(merged).float().unflatten(1, (4, -1))
        # Few cells hold a centre, and training is steadier when it starts from that belief.
        return torch.cat([maps[:, :1] - 4, maps[:, 1:]], dim=1)


def peak_boxes(maps: Tensor, least_score: float, most: int) -> Tensor:
    """The boxes at the peaks of one image's maps, best first."""
    logits = maps[0]
    is_peak = logits == functional.max_pool2d(logits, 3, stride=1, padding=1)
    size, row, column = (is_peak & (logits.sigmoid() > least_score)).nonzero(as_tuple=True)
    found = maps[:, size, row, column].T
    centre = (torch.stack([column, row], dim=1) + 0.5 + found[:, 1:3]) * STRIDE
    best = found[:, 0].argsort(descending=True, stable=True)[:most]
    return around(centre, USUAL_REACH * found[:, 3:].clamp(-2, 2).exp())[best]


class Findings(NamedTuple):
    """What the examiner makes of each crop."""

    appearance: Tensor
    adjustment: Tensor
    presence: Tensor
    """The logit that the box holds a solid, ``[crops, 1]``."""
    attributes: dict[str, Tensor]
    """Logits. They teach ``appearance`` what to hold; answers come from the heads instead."""


class Examiner(nn.Module):
    """Looks closely at one crop, to describe the solid in its middle and to tighten its box."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            _convolution(3, 32, stride=2),
            _convolution(32, 48, stride=2),
            _convolution(48, 48),
            _convolution(48, 80, stride=2),
            _convolution(80, 80),
            _convolution(80, 96, stride=2),
            _convolution(96, 96),
            nn.Flatten(),
        )
        width = 96 * (CROP_SIZE // 16) ** 2
        self.appearance = nn.Sequential(
            nn.Linear(width, APPEARANCE_SIZE),
            nn.LayerNorm(APPEARANCE_SIZE, elementwise_affine=False),
        )
        self.adjustment = nn.Linear(width, 4)
        self.presence = nn.Linear(APPEARANCE_SIZE, 1)
        self.attributes = nn.ModuleDict(
            {name: nn.Linear(APPEARANCE_SIZE, len(values)) for name, values in VALUES.items()}
        )

    def forward(self, crops: Tensor) -> Findings:
        seen = self.trunk(_standardised(crops))
        appearance = self.appearance(seen).float()
        return Findings(
            appearance,
            # Adjustments are small; at full scale each step of training would overshoot them.
            0.1 * self.adjustment(seen).float(),
            self.presence(appearance).float(),
            {name: layer(appearance).float() for name, layer in self.attributes.items()},
        )
