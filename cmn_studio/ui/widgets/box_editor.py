"""An image view on which boxes are drawn, moved and resized."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication

from cmn_studio.project.boxes import overlap
from cmn_studio.project.records import Box
from cmn_studio.ui.style import theme
from cmn_studio.ui.widgets.image_view import ImageView, rect_of

REACH = 6
LEAST_SIDE = 3
BRACKET = 9
SAME_PLACE = 0.8
Edges = tuple[int, int]
"""Across and down: -1 is the left or top edge, 1 the opposite one, and 0 neither."""
_WHOLE = (0, 0)
_CURSORS = {
    (1, 0): Qt.CursorShape.SizeHorCursor,
    (0, 1): Qt.CursorShape.SizeVerCursor,
    (1, 1): Qt.CursorShape.SizeFDiagCursor,
    (1, -1): Qt.CursorShape.SizeBDiagCursor,
    _WHOLE: Qt.CursorShape.SizeAllCursor,
}


@dataclass
class _Drag:
    """``region`` is None for a new box. ``now`` is None until the pointer has really moved."""

    region: str | None
    edges: Edges
    start: QPointF
    before: QRectF
    now: QRectF | None = None


class BoxEditor(ImageView):
    """Stored boxes have corner brackets. Only a selected box moves, so a click never moves one."""

    drawn = Signal(tuple)
    moved = Signal(str, tuple)
    deleted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.stored: Mapping[str, Box] = {}
        self._unseen: Collection[str] = ()
        self._editable: str | None = None
        self._is_drawing = False
        self._drag: _Drag | None = None
        self._held: QRectF | None = None

    def set_stored(self, stored: Mapping[str, Box], unseen: Collection[str]) -> None:
        """The ``unseen`` ones are no regions of the answer."""
        self.stored, self._unseen = stored, unseen

    def set_tools(self, editable: str | None, *, drawing: bool) -> None:
        if (editable, drawing) != (self._editable, self._is_drawing):
            self._editable, self._is_drawing, self._drag = editable, drawing, None
            self.setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)

    def hold(self, box: Box | None) -> None:
        """Shows a box that is not stored yet."""
        self._held = rect_of(box) if box else None
        self.update()

    def place_of(self, region: str) -> QRectF:
        return self.transform().mapRect(self._rect(region))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.button() != Qt.MouseButton.LeftButton or self._space_held:
            super().mousePressEvent(event)
        elif self._is_drawing:
            self._drag = _Drag(None, (1, 1), point, QRectF(self._in_image(point), QSizeF(0, 0)))
        elif self._editable and (edges := self._edges_at(point)):
            self._drag = _Drag(self._editable, edges, point, self._rect(self._editable))
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if drag := self._drag:
            if (
                drag.now
                or (point - drag.start).manhattanLength() >= QApplication.startDragDistance()
            ):
                drag.now = self._dragged(drag, self._in_image(point) - self._in_image(drag.start))
                self.update()
        elif self._grip is None and self._is_drawing:
            self.setCursor(Qt.CursorShape.CrossCursor)
        elif self._grip is None and (edges := self._edges_at(point)):
            self.setCursor(_CURSORS.get(edges) or _CURSORS[-edges[0], -edges[1]])
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        drag, self._drag = self._drag, None
        if drag and drag.now is not None:
            self._finish(drag.region, drag.now)
        elif drag and drag.region and drag.edges == _WHOLE:
            self.clicked.emit((self.region_at(drag.start),))
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.deleted.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            if self._editable and not self._is_drawing:
                _paint_handles(painter, self.place_of(self._editable))
            if (rect := self._drag.now if self._drag else self._held) is not None:
                _paint_stored(painter, self.transform().mapRect(rect), outline=True)

    def _paint_outline(self, painter: QPainter, name: str) -> None:
        if name not in self._unseen:
            super()._paint_outline(painter, name)
        if box := self.stored.get(name):
            apart = overlap(box, _box_of(self._boxes[name])) < SAME_PLACE
            _paint_stored(painter, self.place_of(name), outline=apart or name in self._unseen)

    def _rect(self, region: str) -> QRectF:
        return rect_of(self.stored[region]) if region in self.stored else self._boxes[region]

    def _in_image(self, point: QPointF) -> QPointF:
        return self.transform().inverted()[0].map(point)

    def _edges_at(self, point: QPointF) -> Edges | None:
        if self._editable is None:
            return None
        place = self.place_of(self._editable)
        if not place.adjusted(-REACH, -REACH, REACH, REACH).contains(point):
            return None
        across = _edge(point.x(), place.left(), place.right())
        return across, _edge(point.y(), place.top(), place.bottom())

    def _dragged(self, drag: _Drag, by: QPointF) -> QRectF:
        whole, before = QRectF(QPointF(), QSizeF(self._size)), drag.before
        if drag.edges == _WHOLE:
            x = min(max(by.x(), -before.left()), whole.right() - before.right())
            y = min(max(by.y(), -before.top()), whole.bottom() - before.bottom())
            return before.translated(x, y) & whole
        (across, down), x, y = drag.edges, by.x(), by.y()
        after = before.adjusted(x * (across < 0), y * (down < 0), x * (across > 0), y * (down > 0))
        return after.normalized() & whole

    def _finish(self, region: str | None, rect: QRectF) -> None:
        place = self.transform().mapRect(rect)
        if min(place.width(), place.height()) < LEAST_SIDE:
            return
        if region:
            self.moved.emit(region, _box_of(rect))
        else:
            self.drawn.emit(_box_of(rect))


def _box_of(rect: QRectF) -> Box:
    left, top, right, bottom = (
        round(x, 2) for x in (rect.x(), rect.y(), rect.right(), rect.bottom())
    )
    return left, top, right, bottom


def _edge(value: float, low: float, high: float) -> int:
    reach = min(REACH, (high - low) / 4)  # A small box keeps a middle to move it by.
    return -1 if value < low + reach else 1 if value > high - reach else 0


def _paint_stored(painter: QPainter, place: QRectF, *, outline: bool) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if outline:
        for pen in (QPen(QColor("black"), 1), QPen(QColor("white"), 1, Qt.PenStyle.DashLine)):
            painter.setPen(pen)
            painter.drawRect(place)
    arm = min(BRACKET, place.width() / 3, place.height() / 3)
    lines = [
        QLineF(x, y, x + dx, y + dy)
        for x, across in ((place.left(), arm), (place.right(), -arm))
        for y, down in ((place.top(), arm), (place.bottom(), -arm))
        for dx, dy in ((across, 0), (0, down))
    ]
    for colour, width in (("black", 3.5), ("white", 2)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawLines(lines)


def _paint_handles(painter: QPainter, place: QRectF) -> None:
    painter.setPen(QColor(theme.current().accent))
    painter.setBrush(QColor("white"))
    for corner in (place.topLeft(), place.topRight(), place.bottomLeft(), place.bottomRight()):
        painter.drawRect(QRectF(corner - QPointF(3, 3), QSizeF(6, 6)))
