"""Where each group of a neighbourhood stands: parents above, kinds below, the rest at the sides."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from PySide6.QtCore import QPointF, QRectF, QSizeF

from cmn_studio.studio.neighbourhood import IS_A, Branch, Neighbourhood

Side = Literal["above", "below", "left", "right"]
GAP, REACH, STEP = 10.0, 44.0, 30.0
COLUMN_HEIGHT = 420.0


def sides(around: Neighbourhood) -> list[Side]:
    """Only unbroken runs of ``is a`` go up or down. Links that leave the centre go right."""
    side_of: dict[str, Side | None] = {around.concept: None}
    found: list[Side] = []
    for branch in around.branches:
        own, upright = side_of[branch.concept], _upright(branch)
        if upright and own in (None, upright):
            side = upright
        elif own in ("left", "right"):
            side = own
        elif own:
            side = "left" if found.count("left") <= found.count("right") else "right"
        else:
            side = "right" if branch.outgoing else "left"
        found.append(side)
        for link in branch.links:
            side_of.setdefault(branch.far_end(link), side)
    return found


def _upright(branch: Branch) -> Side | None:
    return None if branch.relation != IS_A else "above" if branch.outgoing else "below"


def arrange(centre: QRectF, groups: Sequence[tuple[Side, int, QSizeF]]) -> Mapping[int, QPointF]:
    """The top left corner of each group, by its index, from its side, distance and size."""
    bands: dict[tuple[Side, int], dict[int, QSizeF]] = defaultdict(dict)
    for index, (side, distance, size) in enumerate(groups):
        bands[side, distance][index] = size
    placed: dict[int, QRectF] = {}
    # The sides first, so that the rows can clear them.
    for side, distance in sorted(bands, key=lambda band: (band[0] in ("above", "below"), band[1])):
        sizes = bands[side, distance]
        if side in ("left", "right"):
            for column in _columns(sizes):
                placed |= _column(column, [centre, *placed.values()], left=side == "left")
        else:
            placed |= _row(sizes, [centre, *placed.values()], above=side == "above")
    return {index: box.topLeft() for index, box in placed.items()}


def _columns(sizes: Mapping[int, QSizeF]) -> list[dict[int, QSizeF]]:
    columns: list[dict[int, QSizeF]] = [{}]
    for index, size in sizes.items():
        if columns[-1] and _height(columns[-1]) + size.height() > COLUMN_HEIGHT:
            columns.append({})
        columns[-1][index] = size
    return columns


def _height(sizes: Mapping[int, QSizeF]) -> float:
    return sum(size.height() + GAP for size in sizes.values()) - GAP


def _column(sizes: Mapping[int, QSizeF], taken: list[QRectF], *, left: bool) -> dict[int, QRectF]:
    edge = min(b.left() for b in taken) if left else max(b.right() for b in taken)
    gap = REACH if edge in (taken[0].left(), taken[0].right()) else 2 * GAP
    boxes, y = {}, -_height(sizes) / 2
    for index, size in sizes.items():
        boxes[index] = QRectF(QPointF(edge - gap - size.width() if left else edge + gap, y), size)
        y += size.height() + GAP
    return boxes


def _row(sizes: Mapping[int, QSizeF], taken: list[QRectF], *, above: bool) -> dict[int, QRectF]:
    x = -(sum(size.width() + GAP for size in sizes.values()) - GAP) / 2
    across = [box for box in taken if box.left() < -x + REACH and box.right() > x - REACH]
    edge = min(b.top() for b in across) - STEP if above else max(b.bottom() for b in across) + STEP
    boxes = {}
    for index, size in sizes.items():
        boxes[index] = QRectF(QPointF(x, edge - size.height() if above else edge), size)
        x += size.width() + GAP
    return boxes
