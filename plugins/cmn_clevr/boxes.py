"""Boxes as left, top, right, bottom in pixels, ``[boxes, 4]``."""

import torch
from torch import Tensor
from torch.nn import functional

CROP_SIZE = 64
_CROP_MARGIN = 1.3


def centres(boxes: Tensor) -> Tensor:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def halves(boxes: Tensor) -> Tensor:
    """Half the width and height, and at least a pixel, so that a logarithm is safe."""
    return ((boxes[:, 2:] - boxes[:, :2]) / 2).clamp(min=1.0)


def reaches(boxes: Tensor) -> Tensor:
    """Half the side of the square of the same area, ``[boxes, 1]``."""
    return halves(boxes).prod(dim=1, keepdim=True).sqrt()


def around(centre: Tensor, half: Tensor) -> Tensor:
    return torch.cat([centre - half, centre + half], dim=1)


def overlaps(first: Tensor, second: Tensor) -> Tensor:
    """Intersection over union, ``[first, second]``."""
    low = torch.maximum(first[:, None, :2], second[None, :, :2])
    high = torch.minimum(first[:, None, 2:], second[None, :, 2:])
    shared = (high - low).clamp(min=0).prod(dim=2)
    return shared / (4 * reaches(first) ** 2 + 4 * reaches(second).T ** 2 - shared)


def distinct(boxes: Tensor, most_overlap: float) -> list[int]:
    """The indices of the boxes that do not repeat an earlier one."""
    repeats = (overlaps(boxes, boxes) > most_overlap).tolist()
    kept: list[int] = []
    for index, repeated in enumerate(repeats):
        if not any(repeated[earlier] for earlier in kept):
            kept.append(index)
    return kept


def crops(image: Tensor, boxes: Tensor) -> Tensor:
    """A square of ``image`` ``[3, height, width]`` round each box: ``[boxes, 3, 64, 64]``."""
    steps = (torch.arange(CROP_SIZE, device=image.device) + 0.5) * 2 / CROP_SIZE - 1
    square = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=2).reshape(1, -1, 2)
    points = centres(boxes)[:, None] + _CROP_MARGIN * reaches(boxes)[:, None] * square
    grid = 2 * points / image.new_tensor([image.shape[2], image.shape[1]]) - 1
    sampled = functional.grid_sample(
        image[None], grid[None], padding_mode="border", align_corners=False
    )
    return sampled[0].transpose(0, 1).reshape(len(boxes), 3, CROP_SIZE, CROP_SIZE)


def adjustments(boxes: Tensor, targets: Tensor) -> Tensor:
    """How each box must shift and grow to become its target, in units of its own size."""
    reach = reaches(boxes)
    shift = (centres(targets) - centres(boxes)) / reach
    return torch.cat([shift, (halves(targets) / reach).log()], dim=1)


def adjusted(boxes: Tensor, adjustment: Tensor) -> Tensor:
    """The inverse of ``adjustments``."""
    reach, bounded = reaches(boxes), adjustment.clamp(-1.0, 1.0)
    return around(centres(boxes) + reach * bounded[:, :2], reach * bounded[:, 2:].exp())
