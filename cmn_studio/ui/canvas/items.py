"""How nodes and links are drawn."""

from collections.abc import Collection

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from cmn_studio.ui.canvas.model.faces import Face, Row
from cmn_studio.ui.canvas.model.graph import Link, NodeId
from cmn_studio.ui.canvas.model.ports import Sort
from cmn_studio.ui.graphs.edge import Edge, Stroke
from cmn_studio.ui.graphs.theme import RADIUS, Theme, Type

PORT_REACH = 8.0
"""How near a press has to be to a port."""
_PAD = 9.0
_ARROW = 11.0
_WIDTH_RANGE = (40.0, 260.0)
_PORT = 3.6
_PORT_CORNERS = {
    Sort.VALUE: ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)),
    Sort.NUMBER: ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    Sort.TRUTH: ((-0.9, -1.2), (1.3, 0), (-0.9, 1.2)),
}
"""Shape tells the sorts apart; objects, and ports that take anything, are round."""


class NodeItem(QGraphicsItem):
    def __init__(self, theme: Theme, node_id: NodeId, face: Face, is_answer: bool) -> None:
        super().__init__()
        self.node_id = node_id
        self.face = face
        self.linked: Collection[str | None] = ()
        """The ports that have a link, with None for the output."""
        self.is_lit = False
        self.is_idle = False
        self.is_faulty = False
        self.offered: Collection[str | None] = ()
        """The ports that would accept the link being dragged."""
        self._theme = theme
        self._is_answer = is_answer
        self._rows = self._measure()
        self.rect = (
            self._rows[0].united(self._rows[-1]).adjusted(0, 0, 0, 2 * (len(self._rows) > 1))
        )
        self.setFlags(
            QGraphicsItem.GraphicsItemFlag.ItemIsMovable
            | QGraphicsItem.GraphicsItemFlag.ItemIsSelectable
        )

    @property
    def box(self) -> QRectF:
        """In the scene."""
        return self.rect.translated(self.pos())

    def port_point(self, port: str | None) -> QPointF:
        """In the scene; None is the output."""
        return self.pos() + self._port_points()[port]

    def ports_near(self, point: QPointF) -> list[str | None]:
        distances = {
            port: QLineF(place, point - self.pos()).length()
            for port, place in self._port_points().items()
        }
        return sorted(
            (p for p in distances if distances[p] <= PORT_REACH), key=distances.__getitem__
        )

    def field_box(self, row: Row) -> QRectF:
        """In the scene."""
        return self._rows[self.face.rows.index(row)].translated(self.pos()).adjusted(5, 1, -5, -1)

    def field_at(self, point: QPointF) -> Row | None:
        """Of the title, only the arrow opens its field: the rest is for selecting the node."""
        title, *others = self.face.rows
        if title.field and title.field.choices:
            box = self.field_box(title)
            if box.contains(point) and point.x() > box.right() - _ARROW - _PAD:
                return title
        return next((r for r in others if r.field and self.field_box(r).contains(point)), None)

    def boundingRect(self) -> QRectF:
        return self.rect.adjusted(-7, -2, 7, 2)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        theme = self._theme
        painter.setPen(self._outline())
        painter.setBrush(theme.tint if self.is_lit else theme.card)
        painter.drawRoundedRect(self.rect.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
        for index, (row, box) in enumerate(zip(self.face.rows, self._rows, strict=True)):
            self._paint_row(painter, row, box, index)
        sorts: dict[str | None, Sort | None] = {
            r.port.name: r.port.sort for r in self.face.rows if r.port
        }
        sorts[None] = self.face.output
        for port, point in self._port_points().items():
            self._paint_port(painter, port, point, sorts[port])

    def _measure(self) -> list[QRectF]:
        rows = self.face.rows
        widest = max(
            self._type(index).width(row.text) + _ARROW * bool(row.field and row.field.choices)
            for index, row in enumerate(rows)
        )
        width = round(min(_WIDTH_RANGE[1], max(_WIDTH_RANGE[0], widest + 2 * _PAD)))
        boxes, top = [], 0.0
        for index, row in enumerate(rows):
            height = self._theme.body.height + (8 if index == 0 else 4 if row.text else -2)
            boxes.append(QRectF(0, top, width, height))
            top += height
        return boxes

    def _type(self, index: int) -> Type:
        return self._theme.strong if index == 0 and self._is_answer else self._theme.body

    def _port_points(self) -> dict[str | None, QPointF]:
        points: dict[str | None, QPointF] = {
            row.port.name: QPointF(0, box.center().y())
            for row, box in zip(self.face.rows, self._rows, strict=True)
            if row.port
        }
        if self.face.output:
            points[None] = QPointF(self.rect.width(), self._rows[0].center().y())
        return points

    def _outline(self) -> QPen:
        theme = self._theme
        style = Qt.PenStyle.DashLine if self.is_idle or self.is_faulty else Qt.PenStyle.SolidLine
        if self.isSelected():
            return QPen(theme.accent, 2, style)
        if self.is_faulty:
            return QPen(theme.warning, 1.4, style)
        if self.is_lit:
            return QPen(theme.accent, 1, style)
        return QPen(theme.line if self.is_idle or self._is_answer else theme.border, 1, style)

    def _paint_row(self, painter: QPainter, row: Row, box: QRectF, index: int) -> None:
        theme, text = self._theme, box.adjusted(_PAD, 0, -_PAD, 0)
        if row.field and index:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.ground)
            painter.drawRoundedRect(box.adjusted(6, 0, -5, -2), 3, 3)
            text.translate(0, -1)
        if row.field and row.field.choices:
            tip = QPointF(text.right() - 2.5, text.center().y() + 2)
            painter.setPen(QPen(theme.muted, 1.3))
            painter.drawPolyline(QPolygonF([tip - QPointF(3, 3), tip, tip + QPointF(3, -3)]))
            text.setRight(text.right() - _ARROW)
        colour = theme.muted if index and not row.field else theme.text
        self._type(index).draw(painter, text, row.text, colour)

    def _paint_port(
        self, painter: QPainter, port: str | None, at: QPointF, sort: Sort | None
    ) -> None:
        theme, is_offered = self._theme, port in self.offered
        colour: QColor = theme.accent if is_offered else theme.line
        size = _PORT * (1.4 if is_offered else 1)
        painter.setPen(QPen(colour, 1.2))
        painter.setBrush(colour if is_offered or port in self.linked else theme.ground)
        if sort in _PORT_CORNERS:
            painter.drawPolygon(QPolygonF([at + QPointF(*xy) * size for xy in _PORT_CORNERS[sort]]))
        else:
            painter.drawEllipse(at, size, size)


class LinkItem(Edge):
    def __init__(self, theme: Theme, link: Link, path: QPainterPath) -> None:
        super().__init__(theme, path, Stroke(width=1.4))
        self.link = link
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)

    def shape(self) -> QPainterPath:
        stroker = QPainterPathStroker()
        stroker.setWidth(8)
        return stroker.createStroke(self.path)
