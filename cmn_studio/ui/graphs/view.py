"""What the canvas and the graphs have in common: zoom, pan, fit, theme and a footer."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QWidget

from cmn_studio.ui.graphs.footer import Footer, Note
from cmn_studio.ui.graphs.theme import Theme

MIN_FIT_SCALE = 0.75
"""Below this, text is hard to read, so fitting stops and the user pans instead."""
MARGIN = 8.0
_ZOOM_RANGE = (0.3, 3.0)
_ZOOM_PER_NOTCH = 1.15
_NOTCH = 120


class GraphView(QGraphicsView):
    """The wheel zooms, Space or the middle button pans, and F fits."""

    footer_floats = False
    """Whether the footer lies over the scene, so that its coming and going moves nothing."""

    def __init__(self, name: str, empty_text: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.empty_text = empty_text
        self.theme = Theme(self.palette(), self.font())
        self.footer = Footer(self.theme, self)
        self.footer.hide()
        self.footer.setAttribute(
            Qt.WidgetAttribute.WA_TransparentForMouseEvents, self.footer_floats
        )
        self.is_steered = False
        """Whether the user has zoomed or panned since the last fit."""
        self._space_held = False
        self._pan_from: QPoint | None = None
        scene = QGraphicsScene(self)
        # Items are replaced on every keystroke, so an index would cost more than it saves.
        scene.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setScene(scene)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def is_empty(self) -> bool:
        return not self.scene().items()

    def content_rect(self) -> QRectF:
        return self.scene().itemsBoundingRect().adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)

    def covered_height(self) -> int:
        """What a floating footer hides of the viewport. Mere help gives way, so it hides none."""
        warns = self.footer_floats and any(note.warns for note in self.footer.notes)
        return self.footer.height() if warns else 0

    def fit(self) -> None:
        """Show everything, or as much from the top left as stays legible."""
        covered = self.covered_height()
        content, room = self.content_rect(), self.viewport().size() - QSize(0, covered)
        scale = min(room.width() / content.width(), room.height() / content.height())
        scale = min(1.0, max(MIN_FIT_SCALE, scale))
        self.setTransform(QTransform.fromScale(scale, scale))
        self.centerOn(
            content.left() + min(content.width(), room.width() / scale) / 2,
            content.top() + min(content.height(), room.height() / scale) / 2 + covered / scale / 2,
        )
        self.is_steered = False

    def set_notes(self, notes: Sequence[Note]) -> None:
        self.footer.set_notes(notes)
        self.footer.setVisible(bool(notes))
        self._place_footer()

    def restyle(self) -> None:
        """Called when the palette or the font has changed."""
        self._place_footer()
        self.viewport().update()

    def start_pan(self, event: QMouseEvent) -> None:
        self._pan_from = event.position().toPoint()
        self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)

    def wants_pan(self, event: QMouseEvent) -> bool:
        return self._space_held or event.button() == Qt.MouseButton.MiddleButton

    def scene_point(self, event: QMouseEvent) -> QPointF:
        return self.mapToScene(event.position().toPoint())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        restyles = event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange)
        if restyles and self.scene() is not None:
            self.theme.follow(self.palette(), self.font())
            self.restyle()

    def drawBackground(self, painter: QPainter, rect: QRectF | object) -> None:
        painter.save()
        painter.resetTransform()
        painter.fillRect(self.viewport().rect(), self.theme.ground)
        painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.is_empty():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.theme.muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                box = self.viewport().rect().adjusted(24, 8, -24, -8)
                painter.drawText(box, flags, self.empty_text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_footer()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or not turn.y():
            self._scroll(turn / 2)
            return
        low, high = _ZOOM_RANGE
        scale = min(high, max(low, self.zoom * _ZOOM_PER_NOTCH ** (turn.y() / _NOTCH)))
        cursor = event.position().toPoint()
        anchor = self.mapToScene(cursor)
        self.setTransform(QTransform.fromScale(scale, scale))
        self._scroll(cursor - self.mapFromScene(anchor))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.wants_pan(event):
            self.start_pan(event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is None:
            super().mouseMoveEvent(event)
        else:
            here = event.position().toPoint()
            self._scroll(here - self._pan_from)
            self._pan_from = here

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is None:
            super().mouseReleaseEvent(event)
        else:
            self._pan_from = None
            self._hold_space(self._space_held)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._hold_space(True)
        elif event.key() == Qt.Key.Key_F and not event.modifiers():
            self.fit()
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)
        else:
            super().keyReleaseEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hold_space(False)
        super().focusOutEvent(event)

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        shape = Qt.CursorShape.OpenHandCursor if held else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)

    def _scroll(self, by: QPoint) -> None:
        self.is_steered = True
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - by.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() - by.y())

    def _place_footer(self) -> None:
        height = self.theme.small.height + 8 if self.footer.notes else 0
        margin = 0 if self.footer_floats else height
        if self.viewportMargins().bottom() != margin:
            self.setViewportMargins(0, 0, 0, margin)
        area = self.viewport().geometry()
        self.footer.raise_()
        self.footer.setGeometry(
            area.left(), area.bottom() + 1 + margin - height, area.width(), height
        )
