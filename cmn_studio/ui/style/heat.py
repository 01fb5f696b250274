"""An attention map as a picture, in the overlay's colours."""

from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from cmn_studio.ui.style.colour_map import NEUTRAL, faded

Map = Sequence[Sequence[float]]
_TOP = 255
_THUMBNAIL_OPACITY = 0.55


def heat(cells: Map) -> QImage:
    """A pixel for each cell. What is ignored goes dark, or a yellow thing would seem attended."""
    levels = bytes(round(_TOP * value) for row in cells for value in row)
    width = len(cells[0])
    image = QImage(levels, width, len(cells), width, QImage.Format.Format_Indexed8)
    image.setColorTable(_colours())
    return image.convertToFormat(QImage.Format.Format_RGB32)


def paint_heat(painter: QPainter, place: QRectF, image: QImage, opacity: float) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setOpacity(opacity)
    painter.drawImage(place, image)
    painter.restore()


def backdrop(picture: QImage | None, size: QSize) -> QImage:
    """What thumbnails of at most this size are painted on."""
    if picture is None:
        plain = QImage(size, QImage.Format.Format_RGB32)
        plain.fill(QColor(NEUTRAL))
        return plain
    keep = Qt.AspectRatioMode.KeepAspectRatio
    # Smoothing a whole photo would take longer than the window may stall.
    small = picture.scaled(size * 4, keep).scaled(
        size, keep, Qt.TransformationMode.SmoothTransformation
    )
    return small.convertToFormat(QImage.Format.Format_RGB32)


def thumbnail(under: QImage, cells: Map) -> QImage:
    image = under.copy()
    with QPainter(image) as painter:
        paint_heat(painter, QRectF(image.rect()), heat(cells), _THUMBNAIL_OPACITY)
    return image


@cache
def _colours() -> list[int]:
    return [faded(level / _TOP).rgb() for level in range(_TOP + 1)]
