"""The frozen stem, which turns an image into the feature map that every module reads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_clevr.camera import HEIGHT, WIDTH
from cmn_clevr.features import places

SIZE = HEIGHT // 2, WIDTH // 2
STRIDE = 8
APPEARANCE = slice(0, 29)
PLACE = slice(29, 31)
"""How far to the right and to the front the thing in a cell stands."""
CENTRE = slice(31, 32)
"""Near 1 in one cell of each solid, and 0 elsewhere."""
CHANNELS = CENTRE.stop


class Cells(NamedTuple):
    """Each is ``[images, channels, rows, columns]``."""

    appearance: Tensor
    to_foot: Tensor
    """The way, in cells, to the floor under the solid in the cell."""
    bumps: Tensor
    """The logit of a bump round the middle of each solid."""


class Stem(nn.Module):
    """A backbone with one region, the whole image, whose features are a map."""

    def __init__(self, key: str = "untrained") -> None:
        super().__init__()
        self.key = key
        self.trunk = nn.Sequential(
            _block(3, 16, stride=2),
            _block(16, 32, stride=2),
            _block(32, 32),
            _block(32, 64, stride=2),
            _block(64, 64),
        )
        self.context = nn.Sequential(_block(64, 64, dilation=2), _block(64, 64))
        self.appearance = nn.Sequential(
            nn.Conv2d(64, APPEARANCE.stop, 1), nn.BatchNorm2d(APPEARANCE.stop, affine=False)
        )
        self.geometry = nn.Conv2d(64, 3, 1)
        self.eval()

    def forward(self, images: Tensor) -> Cells:
        """``images`` are RGB between 0 and 1."""
        near = self.trunk((images * 5 - 2.25).contiguous(memory_format=torch.channels_last))
        seen = near + self.context(near)
        geometry = self.geometry(seen).float()
        return Cells(self.appearance(seen).float(), geometry[:, :2], geometry[:, 2:] - 3)

    @torch.no_grad()
    def feature_maps(self, images: Tensor) -> Tensor:
        cells: Cells = self(images)
        return torch.cat([cells.appearance, floor_places(cells.to_foot), _peaks(cells.bumps)], 1)

    def perceive(self, image: Tensor, boxes: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """See ``cmn_studio.plugin.Backbone``. Any given box has the whole image's map too."""
        if boxes is None:
            boxes = torch.tensor([[0.0, 0.0, image.shape[2], image.shape[1]]])
        frame = functional.interpolate(image[None] / 255, SIZE, mode="bilinear", antialias=True)
        return boxes, self.feature_maps(frame).expand(len(boxes), -1, -1, -1)


def cell_centres(rows: int, columns: int) -> Tensor:
    """Column and row, in cells, ``[2, rows, columns]``."""
    axes = torch.meshgrid(torch.arange(columns), torch.arange(rows), indexing="xy")
    return torch.stack(axes) + 0.5


def floor_places(to_foot: Tensor) -> Tensor:
    feet = (cell_centres(*to_foot.shape[2:]).to(to_foot) + to_foot).movedim(1, -1)
    pixels = feet.reshape(-1, 2) * STRIDE * WIDTH / SIZE[1]
    return places(pixels, torch.zeros_like(pixels[:, :1])).view(feet.shape).movedim(-1, 1)


def _block(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _peaks(bumps: Tensor) -> Tensor:
    is_peak = bumps == functional.max_pool2d(bumps, 3, stride=1, padding=1)
    # A true bump is at least 0.75 high, and a stray one is seldom half of that.
    return is_peak * (5 * (bumps + 0.7)).sigmoid()
