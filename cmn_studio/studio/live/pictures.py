"""Shows tensors as pictures, so that people can see what a module was given."""

import math
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np
import torch
from PIL import Image
from torch import Tensor

MOST_CELLS = 400
_CHANNELS = (1, 3, 4)
_SMALLEST_IMAGE = 5
_VECTOR_SIDE = 24

Part = tuple[str, tuple[int, ...], Tensor]
"""An input's name, some indices, and what they select."""


def parts(tensors: Mapping[str, Tensor], depths: Mapping[str, int]) -> list[Part]:
    """The inputs cut into single pictures. ``depths`` says how many indices the rules give each."""
    shown = (
        (name, indices, part)
        for name, tensor in tensors.items()
        if name in depths or _is_image(tensor) or tensor.ndim > 3
        for indices, part in _cut(tensor, depths.get(name, 0))
    )
    return list(islice(shown, MOST_CELLS))


def size(part: Tensor) -> tuple[int, int]:
    height, width = _as_image(part).shape[:2]
    return width, height


def picture(part: Tensor) -> Image.Image:
    """Values outside 0 to 1, as after normalising, are stretched to that range."""
    pixels = _as_image(part.detach().cpu())[..., :3]
    if pixels.dtype != torch.uint8:
        pixels = pixels.float().nan_to_num(0, 0, 0)
        low, high = pixels.aminmax()
        if low < 0 or high > 1:
            pixels = (pixels - low) / ((high - low) or 1)
        pixels = (255 * pixels).round().byte()
    return Image.fromarray(np.ascontiguousarray(pixels.expand(-1, -1, 3).numpy()))


def _cut(tensor: Tensor, depth: int) -> Iterator[tuple[tuple[int, ...], Tensor]]:
    if tensor.ndim and (depth > 0 or (tensor.ndim > 2 and not _is_image(tensor))):
        for index, row in enumerate(tensor):
            yield from (((index, *rest), part) for rest, part in _cut(row, depth - 1))
    elif tensor.numel():
        yield (), tensor


def _is_image(tensor: Tensor) -> bool:
    if tensor.ndim == 3:
        return tensor.shape[0] in _CHANNELS or tensor.shape[2] in _CHANNELS
    return tensor.ndim == 2 and min(tensor.shape) >= _SMALLEST_IMAGE


def _as_image(part: Tensor) -> Tensor:
    """``[height, width, channels]``. A vector is folded into a square of enlarged cells."""
    if part.ndim == 3:
        return part.permute(1, 2, 0) if part.shape[0] in _CHANNELS else part
    if part.ndim < 2:
        values = part.flatten().float()
        side = math.ceil(math.sqrt(len(values)))
        padding = values.min().expand(side * side - len(values))
        part = torch.cat([values, padding]).view(side, side)
    zoom = max(_VECTOR_SIDE // max(part.shape), 1)
    return part.repeat_interleave(zoom, 0).repeat_interleave(zoom, 1)[..., None]
