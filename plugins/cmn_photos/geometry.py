"""Crisp spatial concepts. A box is left, top, right, bottom, image width, image height."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from cmn_photos.boxes import area, centre, shared_area, shared_extent

_ACROSS, _DOWN = 0, 1
_INSIDE_SHARE = 0.9
_NEAR_SHARE = 0.05


class Crisp(nn.Module):
    broadcasts = True

    def __init__(self, test: Callable[..., Tensor]) -> None:
        super().__init__()
        self._test = test

    def forward(self, *boxes: Tensor) -> Tensor:
        return self._test(*boxes).to(boxes[0].dtype)


def geometry_modules() -> dict[str, nn.Module]:
    return {
        "left_of": Crisp(partial(_before, _ACROSS)),
        "above_of": Crisp(partial(_before, _DOWN)),
        "inside_of": Crisp(_inside),
        "near_to": Crisp(_near),
        "across": Crisp(partial(_half, _ACROSS)),
        "down": Crisp(partial(_half, _DOWN)),
    }


def _before(axis: int, first: Tensor, second: Tensor) -> Tensor:
    return (centre(first, axis) < centre(second, axis))[..., None]


def _inside(inner: Tensor, outer: Tensor) -> Tensor:
    covered = shared_area(inner, outer) >= _INSIDE_SHARE * area(inner)
    return (covered & (area(inner) < area(outer)))[..., None]


def _near(first: Tensor, second: Tensor) -> Tensor:
    gaps = [(-shared_extent(first, second, axis)).relu() for axis in (_ACROSS, _DOWN)]
    diagonal = torch.hypot(first[..., 4], first[..., 5])
    return (torch.hypot(*gaps) <= _NEAR_SHARE * diagonal)[..., None]


def _half(axis: int, box: Tensor) -> Tensor:
    first = centre(box, axis) < box[..., 4 + axis] / 2
    return torch.stack([first, ~first], dim=-1)
