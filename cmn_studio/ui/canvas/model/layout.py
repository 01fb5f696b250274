"""Places nodes in columns from left to right, wrapping like text where the view is narrow."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cmn_studio.ui.canvas.model.graph import NodeId

COLUMN_GAP = 22.0
ROW_GAP = 10.0
BAND_GAP = 22.0
MAX_BANDS = 4
_WRAP_DISCOUNT = 0.92
"""A wrapped link is harder to follow, several all the more, so wrapping has to earn its place."""


class Size(NamedTuple):
    width: float
    height: float


class Cell(NamedTuple):
    column: int
    row: int


Corners = dict[NodeId, tuple[float, float]]


def arrange(
    inputs: Mapping[NodeId, Sequence[NodeId]], sizes: Mapping[NodeId, Size], room: Size
) -> Corners:
    """Top left corners, in as many bands as lets the nodes be largest within ``room``."""
    cells = _cells(inputs)
    columns = 1 + max((cell.column for cell in cells.values()), default=0)
    spans = [(cells[source].column, cells[n].column) for n in inputs for source in inputs[n]]
    best: Corners = {}
    best_merit = -math.inf
    for per_band in range(columns, (columns - 1) // MAX_BANDS, -1):
        corners = _corners(cells, sizes, per_band)
        width = max((x + sizes[n].width for n, (x, _) in corners.items()), default=1)
        height = max((y + sizes[n].height for n, (_, y) in corners.items()), default=1)
        scale = min(1.0, room.width / width, room.height / height)
        wraps = sum(start // per_band != end // per_band for start, end in spans)
        merit = scale * _WRAP_DISCOUNT ** (wraps**2)
        if merit > best_merit:
            best, best_merit = corners, merit
        if scale == 1 and wraps <= 1:
            break
    return best


def _cells(inputs: Mapping[NodeId, Sequence[NodeId]]) -> dict[NodeId, Cell]:
    """A node stands just before its first reader; a node's first input shares its row."""
    read = {source for sources in inputs.values() for source in sources}
    sinks = [node for node in inputs if node not in read]
    depths = dict.fromkeys(sinks, 0)
    pending = list(sinks)
    while pending:
        node = pending.pop()
        for source in inputs[node]:
            if depths.get(source, -1) <= depths[node]:
                depths[source] = depths[node] + 1
                pending.append(source)
    deepest = max(depths.values(), default=0)
    cells: dict[NodeId, Cell] = {}
    next_row: dict[int, int] = {}

    def place(node: NodeId, highest: int) -> None:
        chain = [node]
        while first := [
            s
            for s in inputs[chain[-1]][:1]
            if depths[s] == depths[chain[-1]] + 1 and s not in cells
        ]:
            chain += first
        row = max(highest, *(next_row.get(depths[each], 0) for each in chain))
        for each in chain:
            cells[each] = Cell(deepest - depths[each], row)
            next_row[depths[each]] = row + 1
        for each in reversed(chain):
            for source in inputs[each]:
                if source not in cells and depths[source] == depths[each] + 1:
                    place(source, row + 1)

    for sink in sinks:
        place(sink, 0)
    return cells


def _corners(cells: Mapping[NodeId, Cell], sizes: Mapping[NodeId, Size], per_band: int) -> Corners:
    widths: dict[int, float] = {}
    heights: dict[tuple[int, int], float] = {}
    for node, (column, row) in cells.items():
        line = (column // per_band, row)
        widths[column] = max(widths.get(column, 0), sizes[node].width)
        heights[line] = max(heights.get(line, 0), sizes[node].height)
    lefts: dict[int, float] = {}
    for column in sorted(widths):
        starts_band = column % per_band == 0
        lefts[column] = 0 if starts_band else lefts[column - 1] + widths[column - 1] + COLUMN_GAP
    tops: dict[tuple[int, int], float] = {}
    y = 0.0
    for line in sorted(heights):
        tops[line] = y + line[0] * (BAND_GAP - ROW_GAP)
        y += heights[line] + ROW_GAP
    return {n: (lefts[column], tops[column // per_band, row]) for n, (column, row) in cells.items()}
