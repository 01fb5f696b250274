"""An image with named regions and an attention overlay, which can be zoomed and panned."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QRadialGradient,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from cmn_studio.project.records import Box
from cmn_studio.ui.style import theme
from cmn_studio.ui.style.colour_map import faded, ink_on, strength, viridis
from cmn_studio.ui.style.heat import Map, heat, paint_heat

MARGIN = 8
ZOOM_RANGE = (0.5, 40.0)
LEAST_PRINTED = 0.005
GRID = 48
"""Among more boxes than this, a tag that is wider than its box shrinks to the belief."""
CROWD = 12
"""Among more boxes than this, a tag without attention gives way to the others."""
TEXT_WEIGHT = 10
"""How much worse it is to hide a tag than as much of an object."""
_PLAIN = QColor(235, 238, 243)


class ImageView(QWidget):
    clicked = Signal(tuple)
    """With the name of the region under the pointer, or with nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._image: QImage | None = None
        self._size = QSize(1, 1)
        self._boxes: Mapping[str, QRectF] = {}
        self._selected: Collection[str] = ()
        self.attention: Mapping[str, float] = {}
        self._heat: QImage | None = None
        self.beliefs: Mapping[str, str] = {}
        self._opacity, self._exact = 0.0, True
        self._zoom, self._pan = 1.0, QPointF()
        self._grip: QPointF | None = None
        self._space_held = False
        self.setAccessibleName("Image with its regions")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(160, 120)

    def set_image(self, image: QImage, size: QSize) -> None:
        """``size`` is the frame that boxes are given in."""
        self._image, self._size = image, size
        self.fit()

    def set_regions(self, boxes: Mapping[str, Box], selected: Collection[str]) -> None:
        self._boxes = {name: rect_of(box) for name, box in boxes.items()}
        self._selected = selected
        self.update()

    def set_attention(
        self, attention: Mapping[str, float], opacity: float, *, exact: bool = True
    ) -> None:
        self.attention, self._opacity, self._exact = attention, opacity, exact
        self.update()

    def set_map(self, cells: Map | None) -> None:
        """A module's own attention, over the whole image."""
        self._heat = heat(cells) if cells else None
        self.update()

    def set_beliefs(self, beliefs: Mapping[str, str]) -> None:
        self.beliefs = beliefs
        self.update()

    def fit(self) -> None:
        self._zoom, self._pan = 1.0, QPointF()
        self.update()

    def place_of(self, region: str) -> QRectF:
        return self.transform().mapRect(self._boxes[region])

    def region_at(self, point: QPointF) -> str | None:
        """The smallest one, so that a region inside another can be reached."""
        under = [name for name in self._boxes if self.place_of(name).contains(point)]
        return min(
            under, key=lambda n: self._boxes[n].width() * self._boxes[n].height(), default=None
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image is None:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            whole = self.transform().mapRect(QRectF(QPointF(), QSizeF(self._size)))
            painter.drawImage(whole, self._image)
            if self._heat:
                paint_heat(painter, whole, self._heat, self._opacity)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = self.font()
            font.setPointSizeF(font.pointSizeF() - 1)
            painter.setFont(font)
            names = sorted(
                self._boxes, key=lambda n: (n in self._selected, self.attention.get(n, 0))
            )
            for name in names:
                self._paint_box(painter, name)
            taken: list[QRectF] = []
            places = [self.place_of(name) for name in names]
            for name in reversed(names):
                taken.append(self._paint_tag(painter, name, taken, places))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._space_held or event.button() == Qt.MouseButton.MiddleButton:
            self._grip = event.position() - self._pan
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif event.button() == Qt.MouseButton.LeftButton:
            region = self.region_at(event.position())
            self.clicked.emit((region,) if region else ())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._pan = event.position() - self._grip
            self.update()
        elif self.region_at(event.position()):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        self.unsetCursor()

    def wheelEvent(self, event: QWheelEvent) -> None:
        low, high = ZOOM_RANGE
        zoom = min(max(self._zoom * 1.0015 ** event.angleDelta().y(), low), high)
        pointer = event.position() - QRectF(self.rect()).center()
        self._pan = pointer - (pointer - self._pan) * (zoom / self._zoom)
        self._zoom = zoom
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._space_held = event.key() == Qt.Key.Key_Space
        super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._space_held = False
        super().keyReleaseEvent(event)

    def transform(self) -> QTransform:
        width, height = self._size.width(), self._size.height()
        fitting = min((self.width() - 2 * MARGIN) / width, (self.height() - 2 * MARGIN) / height)
        scale = fitting * self._zoom
        corner = QRectF(self.rect()).center() + self._pan - QPointF(width, height) * (scale / 2)
        return QTransform(scale, 0, 0, scale, corner.x(), corner.y())

    def _paint_outline(self, painter: QPainter, name: str) -> None:
        place, value = self.transform().mapRect(self._boxes[name]), self.attention.get(name, 0)
        colour = viridis(value)
        colour.setAlphaF(strength(value))
        painter.fillRect(place, _wash(colour, self._opacity))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(_PLAIN, 1), QPen(colour, 1.5)):
            painter.setPen(pen)
            painter.drawRect(place)

    def _paint_box(self, painter: QPainter, name: str) -> None:
        self._paint_outline(painter, name)
        if name in self._selected:
            place = self.place_of(name)
            for ring, width in ((QColor("white"), 4), (QColor(theme.current().accent), 2)):
                painter.setPen(QPen(ring, width))
                painter.drawRoundedRect(place.adjusted(-3, -3, 3, 3), 2, 2)

    def _tag_text(self, name: str) -> str:
        value = self.attention.get(name, 0)
        figure = f"  {'' if self._exact else '≈'}{value:.2f}" if value >= LEAST_PRINTED else ""
        return name + figure + (f" · {self.beliefs[name]}" if name in self.beliefs else "")

    def _paint_tag(
        self, painter: QPainter, name: str, taken: list[QRectF], boxes: list[QRectF]
    ) -> QRectF:
        """At the corner of its box where it hides least, above all of the tags ``taken``."""
        text, colour = self._tag_text(name), faded(self.attention.get(name, 0))
        metrics, place = painter.fontMetrics(), self.place_of(name)
        width, height = metrics.horizontalAdvance(text) + 8, metrics.height()
        is_minor = name not in self._selected and self.attention.get(name, 0) < LEAST_PRINTED
        if is_minor and len(boxes) > GRID and width > place.width():
            corner = place.adjusted(0, -1, -1, 0)
            painter.setPen(QColor(theme.current().accent))
            belief = metrics.elidedText(
                self.beliefs.get(name, ""), Qt.TextElideMode.ElideRight, int(place.width())
            )
            painter.drawText(corner, Qt.AlignmentFlag.AlignRight, belief)
            return QRectF()
        corners = [
            QRectF(x, y, width, height)
            for y in (place.top() - height, place.bottom(), place.top())
            for x in (place.left() - 0.75, place.right() + 0.75 - width)
        ]
        tag = min(corners, key=lambda corner: self._hidden_by(corner, taken, boxes))
        if is_minor and len(boxes) > CROWD and _overlap(tag, taken):
            return QRectF()
        painter.fillRect(tag, colour)
        painter.setPen(ink_on(colour))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
        return tag

    def _hidden_by(self, tag: QRectF, tags: list[QRectF], boxes: list[QRectF]) -> int:
        outside = tag.width() * tag.height() - _overlap(tag, [QRectF(self.rect())])
        return round(TEXT_WEIGHT * (outside + _overlap(tag, tags)) + _overlap(tag, boxes))


def rect_of(box: Box) -> QRectF:
    return QRectF(QPointF(*box[:2]), QPointF(*box[2:]))


def _overlap(rect: QRectF, others: list[QRectF]) -> float:
    shared = map(rect.intersected, filter(rect.intersects, others))
    return sum(each.width() * each.height() for each in shared)


def _wash(colour: QColor, opacity: float) -> QRadialGradient:
    """Clearest in the middle, where the object's own colour is being judged."""
    wash = QRadialGradient(0.5, 0.5, 0.68)
    wash.setCoordinateMode(QRadialGradient.CoordinateMode.ObjectMode)
    for place, alpha in ((0.55, opacity**5), (1.0, opacity)):
        stop = QColor(colour)
        stop.setAlphaF(alpha * colour.alphaF())
        wash.setColorAt(place, stop)
    return wash
