"""Measures of boxes ``[..., 4+]`` that start left, top, right, bottom. Leading sizes broadcast."""

import torch
from torch import Tensor

_TINY = 1e-9


def centre(box: Tensor, axis: int) -> Tensor:
    return (box[..., axis] + box[..., axis + 2]) / 2


def extent(box: Tensor, axis: int) -> Tensor:
    return box[..., axis + 2] - box[..., axis]


def area(box: Tensor) -> Tensor:
    return (extent(box, 0) * extent(box, 1)).clamp(min=_TINY)


def shared_extent(first: Tensor, second: Tensor, axis: int) -> Tensor:
    """Negative where there is a gap."""
    end = torch.minimum(first[..., axis + 2], second[..., axis + 2])
    return end - torch.maximum(first[..., axis], second[..., axis])


def shared_area(first: Tensor, second: Tensor) -> Tensor:
    return shared_extent(first, second, 0).relu() * shared_extent(first, second, 1).relu()


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """Intersection over union."""
    shared = shared_area(first, second)
    return shared / (area(first) + area(second) - shared)
