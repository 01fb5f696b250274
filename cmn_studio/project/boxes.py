"""Geometry of boxes, given as left, top, right, bottom."""

import math
from collections.abc import Sequence

from cmn_studio.project.records import Box, Size


def clipped(box: Box, size: Size | None) -> Box:
    """The box between two opposite corners in any order, cut to the image if its size is known."""
    width, height = size or (math.inf, math.inf)
    left, right = sorted(float(min(max(0, x), width)) for x in box[::2])
    top, bottom = sorted(float(min(max(0, y), height)) for y in box[1::2])
    return left, top, right, bottom


def scaled(box: Box, old: Size, new: Size) -> Box:
    across, down = new[0] / old[0], new[1] / old[1]
    return box[0] * across, box[1] * down, box[2] * across, box[3] * down


def enclosing(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def has_area(box: Box) -> bool:
    return box[0] < box[2] and box[1] < box[3]


def overlap(a: Box, b: Box) -> float:
    """Intersection over union. Equal boxes give 1 even when they have no area."""
    width = min(a[2], b[2]) - max(a[0], b[0])
    height = min(a[3], b[3]) - max(a[1], b[1])
    if width <= 0 or height <= 0:
        return float(a == b)
    shared = width * height
    return shared / (_area(a) + _area(b) - shared)


def match_boxes(a: Sequence[Box], b: Sequence[Box], min_overlap: float = 0.45) -> dict[int, int]:
    """Pair indexes of ``a`` with indexes of ``b``, one to one, the best overlaps first."""
    pairs = [
        (-score, i, j)
        for i, first in enumerate(a)
        for j, second in enumerate(b)
        if (score := overlap(first, second)) >= min_overlap
    ]
    matches: dict[int, int] = {}
    taken: set[int] = set()
    for _, i, j in sorted(pairs):
        if i not in matches and j not in taken:
            matches[i] = j
            taken.add(j)
    return dict(sorted(matches.items()))


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
