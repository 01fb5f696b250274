"""Random, varied batches for the two stages of the backbone."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from cmn_clevr.boxes import adjusted, adjustments, around, centres, crops, overlaps, reaches
from cmn_clevr.camera import HEIGHT, WIDTH
from cmn_clevr.networks import STRIDE, USUAL_REACH
from cmn_clevr.scenes import VALUES
from cmn_clevr.train.examples import Example

_REAL_SHARE = 0.25
_WINDOW_WIDTH, _WINDOW_HEIGHT = 352, 224
_PEAK_WIDTH = 0.8
_CROPS_PER_IMAGE = 4
_WILD_SHARE = 0.25
_SIZE_COLUMN = list(VALUES).index("size")


@dataclass(frozen=True)
class Pool:
    """Real images are few, so they are drawn more often than their number would give."""

    real: list[Example]
    rendered: list[Example]

    def draw(self) -> Example:
        examples = self.real if torch.rand(()) < _REAL_SHARE else self.rendered
        return examples[_below(len(examples))]


class CropBatch(NamedTuple):
    crops: Tensor
    overlap: Tensor
    """How well each box fits its nearest solid, which the other fields are about."""
    adjustment: Tensor
    labels: Tensor


def window_batch(pool: Pool, size: int) -> tuple[Tensor, Tensor]:
    """Windows of images, and maps like the detector's but with a bump in place of each logit."""
    windows, maps = zip(*(_window(pool.draw()) for _ in range(size)), strict=True)
    return _recoloured(torch.stack(windows).permute(0, 3, 1, 2) / 255), torch.stack(maps)


def crop_batch(pool: Pool, size: int) -> CropBatch:
    parts = [_crops_of(pool.draw()) for _ in range(size // _CROPS_PER_IMAGE)]
    pixels, overlap, adjustment, labels = (torch.cat(field) for field in zip(*parts, strict=True))
    mirrored = torch.rand(len(pixels)) < 0.5
    pixels[mirrored] = pixels[mirrored].flip(3)
    adjustment[mirrored, 0] *= -1
    return CropBatch(_recoloured(pixels / 255), overlap, adjustment, labels)


def _below(bound: int) -> int:
    return int(torch.randint(bound, ()))


def _window(example: Example) -> tuple[Tensor, Tensor]:
    left, top = _below(WIDTH - _WINDOW_WIDTH + 1), _below(HEIGHT - _WINDOW_HEIGHT + 1)
    window = example.image.permute(1, 2, 0)[top : top + _WINDOW_HEIGHT, left : left + _WINDOW_WIDTH]
    points = centres(example.boxes) - torch.tensor([left, top])
    if _below(2):
        window = window.flip(1)
        points[:, 0] = _WINDOW_WIDTH - points[:, 0]
    return window, target_maps(points / STRIDE, example)


def target_maps(points: Tensor, example: Example) -> Tensor:
    """What the detector should give on a window in which the centres are ``points`` cells in."""
    rows, columns = _WINDOW_HEIGHT // STRIDE, _WINDOW_WIDTH // STRIDE
    across = (points[:, 0, None, None] - 0.5 - torch.arange(columns)).expand(-1, rows, -1)
    down = (points[:, 1, None, None] - 0.5 - torch.arange(rows)[:, None]).expand(-1, -1, columns)
    bump = (-(across**2 + down**2) / (2 * _PEAK_WIDTH**2)).exp()
    bump[(across.abs() <= 0.5) & (down.abs() <= 0.5)] = 1.0
    reach = (reaches(example.boxes) / USUAL_REACH).log()[:, None].expand_as(bump)
    by_solid = torch.stack([bump, across, down, reach])
    sizes = example.labels[:, _SIZE_COLUMN, None] == torch.arange(len(VALUES["size"]))
    height, nearest = (bump[:, None] * sizes[:, :, None, None]).max(dim=0)
    maps = by_solid.gather(1, nearest.expand(4, -1, -1, -1))
    maps[0] = height
    return maps


def _crops_of(example: Example) -> CropBatch:
    """Boxes near solids, a few of them so far off that they hold nothing."""
    covered = overlaps(example.boxes, example.boxes).sum(dim=1) - 1
    # Half-hidden solids are the hard ones, so those that overlap others are drawn more often.
    chosen = example.boxes[torch.multinomial(0.3 + covered, _CROPS_PER_IMAGE, replacement=True)]
    wild = torch.rand(_CROPS_PER_IMAGE, 1) < _WILD_SHARE
    spread = torch.where(wild, torch.tensor([0.7, 0.7, 0.45]), torch.tensor([0.09, 0.09, 0.13]))
    noise = torch.randn(_CROPS_PER_IMAGE, 3) * spread
    boxes = adjusted(chosen, noise[:, [0, 1, 2, 2]])
    squares = around(centres(example.boxes), reaches(example.boxes))
    overlap, nearest = overlaps(boxes, squares).max(dim=1)
    adjustment = adjustments(boxes, example.boxes[nearest])
    return CropBatch(
        crops(example.image.float(), boxes), overlap, adjustment, example.labels[nearest]
    )


def _recoloured(images: Tensor) -> Tensor:
    """Vary saturation, brightness, tint and grain, too little to change a colour's name."""

    def varied(spread: float, channels: int = 1) -> Tensor:
        return spread * torch.randn(len(images), channels, 1, 1)

    images = images.contiguous()
    images = torch.lerp(images, images.mean(dim=1, keepdim=True), varied(0.1))
    images = images.mul_(1 + varied(0.1) + varied(0.02, channels=3)).add_(varied(0.025))
    return images.addcmul_(varied(0.008), torch.randn(images.shape[1:])).clamp_(0, 1)
