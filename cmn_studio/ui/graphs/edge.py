"""Lines between items, and the shapes that they take."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from cmn_studio.ui.graphs.theme import Theme

_CORNER = 6.0


class Stroke(NamedTuple):
    tone: Literal["line", "accent", "warning"] = "line"
    width: float = 1.2
    dashed: bool = False

    def pen(self, theme: Theme) -> QPen:
        colour: QColor = getattr(theme, self.tone)
        pen = QPen(colour, self.width, c=Qt.PenCapStyle.FlatCap)
        if self.dashed:
            # Dash lengths count in pen widths; thick lines should not get longer gaps.
            pen.setDashPattern([5 / self.width, 3 / self.width])
        return pen


class Edge(QGraphicsItem):
    def __init__(self, theme: Theme, path: QPainterPath, stroke: Stroke) -> None:
        super().__init__()
        self.stroke = stroke
        self.path = path
        self._theme = theme
        self.setZValue(-1)

    def set_path(self, path: QPainterPath) -> None:
        self.prepareGeometryChange()
        self.path = path

    def boundingRect(self) -> QRectF:
        return self.path.controlPointRect().adjusted(-5, -5, 5, 5)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        stroke = Stroke("accent", 2.4) if self.isSelected() else self.stroke
        painter.strokePath(self.path, stroke.pen(self._theme))


def curve(start: QPointF, end: QPointF) -> QPainterPath:
    """Leaves and arrives level."""
    reach = QPointF(max(abs(end.x() - start.x()) / 2, 10), 0)
    path = QPainterPath(start)
    path.cubicTo(start + reach, end - reach, end)
    return path


def elbows(points: Sequence[QPointF]) -> QPainterPath:
    """Straight runs through the points, with rounded corners."""
    path = QPainterPath(points[0])
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        path.lineTo(_towards(corner, before))
        path.quadTo(corner, _towards(corner, after))
    path.lineTo(points[-1])
    return path


def _towards(corner: QPointF, other: QPointF) -> QPointF:
    line = QLineF(corner, other)
    return line.pointAt(min(0.5, _CORNER / line.length())) if line.length() else corner
