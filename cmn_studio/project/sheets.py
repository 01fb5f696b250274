"""Lays the images of one sample side by side, on the sheet in which its regions are placed."""

import math
from collections.abc import Sequence

from PIL import Image

from cmn_studio.project.boxes import enclosing
from cmn_studio.project.records import Box, Size

_MOST_IN_ONE_ROW = 8
_GAPS_PER_CELL = 14
_BETWEEN = (128, 128, 128)


def cells(sizes: Sequence[Size]) -> list[Box]:
    """Each image's place, unscaled and in reading order: a row for a few, a square for many."""
    if not sizes:
        return []
    columns = len(sizes) if len(sizes) <= _MOST_IN_ONE_ROW else math.ceil(math.sqrt(len(sizes)))
    widest, tallest = map(max, zip(*sizes, strict=True))
    gap = math.ceil(min(widest, tallest) / _GAPS_PER_CELL)
    corners = (
        (number % columns * (widest + gap), number // columns * (tallest + gap))
        for number in range(len(sizes))
    )
    return [(x, y, x + w, y + h) for (x, y), (w, h) in zip(corners, sizes, strict=True)]


def sheet_size(sizes: Sequence[Size]) -> Size:
    _, _, right, bottom = enclosing(cells(sizes))
    return int(right), int(bottom)


def sheet(images: Sequence[Image.Image]) -> Image.Image:
    """One RGB picture of the images, each in its cell."""
    sizes = [image.size for image in images]
    whole = Image.new("RGB", sheet_size(sizes), _BETWEEN)
    for image, (left, top, _, _) in zip(images, cells(sizes), strict=True):
        whole.paste(image, (int(left), int(top)))
    return whole
