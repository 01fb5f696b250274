"""A view as a PNG or SVG file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtWidgets import QWidget

from cmn_studio.errors import StudioError
from cmn_studio.files import write_atomically
from cmn_studio.studio.report.finding import ending_of
from cmn_studio.ui import svg
from cmn_studio.ui.graphs.view import GraphView

LEAST_SCALE = 2.0
MOST_PIXELS = 64_000_000
LONGEST_SIDE = 32_767
"""Qt paints nothing beyond this."""


def save_view(view: QWidget, out: Path) -> None:
    """A graph in full, however it is scrolled and zoomed; anything else as it is on screen."""
    is_png = ending_of(out, ".png", ".svg") == ".png"
    if isinstance(view, GraphView):
        encode = _png if is_png else svg.of_painting
        content = encode(view, _graph_size(view), partial(_paint_graph, view))
    elif is_png:
        content = _png(view, view.size(), partial(_paint_widget, view))
    else:
        content = svg.of_widget(view)
    write_atomically(out, content)


def _png(view: QWidget, size: QSize, paint: svg.Paint) -> bytes:
    scale = max(LEAST_SCALE, view.devicePixelRatioF())
    width, height = round(size.width() * scale), round(size.height() * scale)
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise StudioError(f"{width:,} × {height:,} pixels are too many for a PNG; save it as SVG")
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(view.palette().window().color())
    with QPainter(image) as painter:
        paint(painter)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def _paint_widget(view: QWidget, painter: QPainter) -> None:
    view.render(painter, QPoint())


def _footer_size(view: GraphView) -> QSize:
    """The footer says whether the numbers are exact. Mere help is left out."""
    is_wanted = view.covered_height() if view.footer_floats else view.footer.notes
    return view.footer.size() if is_wanted else QSize(0, 0)


def _graph_size(view: GraphView) -> QSize:
    content, footer = view.content_rect().toAlignedRect(), _footer_size(view)
    return QSize(max(content.width(), footer.width()), content.height() + footer.height())


def _paint_graph(view: GraphView, painter: QPainter) -> None:
    content = view.content_rect().toAlignedRect()
    painter.fillRect(QRect(QPoint(), _graph_size(view)), view.theme.ground)
    painter.setRenderHints(view.renderHints())
    view.scene().render(painter, QRectF(0, 0, content.width(), content.height()), QRectF(content))
    if not _footer_size(view).isEmpty():
        view.footer.render(painter, QPoint(0, content.height()))
