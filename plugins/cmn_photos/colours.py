"""The colours in a box, which OWL-ViT's embedding tells poorly."""

import torch
from torch import Tensor
from torch.nn import functional

from cmn_photos.boxes import centre, extent

_GRAYS = [(level,) * 3 for level in (15, 60, 115, 175, 235)]
_WARM = [(170, 35, 40), (220, 115, 35), (215, 190, 55), (105, 70, 45), (185, 155, 120)]
_COOL = [(55, 85, 45), (110, 150, 65), (40, 70, 140), (115, 160, 210), (110, 65, 135)]
_PINK = (220, 130, 160)
_SIDE = 96
_HUE_WEIGHT = 1.5
_SOFTNESS = 40.0


def colour_shares(image: Tensor, boxes: Tensor) -> Tensor:
    """``[boxes, colours]``. The middle of a box counts most, as its corners are background."""
    small = functional.interpolate(image[None].float(), (_SIDE, _SIDE), mode="area")[0]
    palette = small.new_tensor([*_GRAYS, *_WARM, *_COOL, _PINK])
    distances = torch.cdist(_stress_hue(small.permute(1, 2, 0)), _stress_hue(palette)[None])
    nearest = (-(distances / _SOFTNESS).square()).softmax(dim=2)
    return torch.einsum("by,bx,yxc->bc", _window(boxes, 1), _window(boxes, 0), nearest)


def _stress_hue(colours: Tensor) -> Tensor:
    return colours + _HUE_WEIGHT * (colours - colours.mean(dim=-1, keepdim=True))


def _window(boxes: Tensor, axis: int) -> Tensor:
    places = (torch.arange(_SIDE, device=boxes.device) + 0.5) / _SIDE
    reach = extent(boxes, axis).clamp(min=1 / _SIDE)[:, None] / 3
    return (-((places - centre(boxes, axis)[:, None]) / reach).square()).softmax(dim=1)
