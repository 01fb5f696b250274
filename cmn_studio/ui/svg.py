"""Widgets and scenes as SVG.

Qt's generator loses or misplaces clipping, so each widget is drawn alone, in an ``<svg>`` element
of its own, which clips it.
"""

import re
from collections.abc import Callable, Iterator
from itertools import count

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize
from PySide6.QtGui import QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

Paint = Callable[[QPainter], None]

_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def of_painting(view: QWidget, size: QSize, paint: Paint) -> bytes:
    return _document(view, size, _drawing(view, size, paint, 0))


def of_widget(view: QWidget) -> bytes:
    return _document(view, view.size(), _layers(view, count()))


def _document(view: QWidget, size: QSize, body: str) -> bytes:
    width, height = size.width(), size.height()
    frame = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    ground = f'<rect width="100%" height="100%" fill="{view.palette().window().color().name()}"/>'
    # A reader who lacks the font would otherwise get one with serifs.
    body = re.sub(r'font-family="([^"]*)"', _with_fallback, _NOT_IN_XML.sub("\ufffd", body))
    return f"<svg {_NAMESPACES} {frame}>\n{ground}\n{body}</svg>\n".encode()


def _with_fallback(family: re.Match[str]) -> str:
    generic = "monospace" if "mono" in family[1].lower() else "sans-serif"
    return f"font-family=\"'{family[1]}', {generic}\""


def _layers(widget: QWidget, numbers: Iterator[int]) -> str:
    # An effect, such as the fading of an old answer, takes in the widget's children.
    has_effect = (effect := widget.graphicsEffect()) is not None and effect.isEnabled()
    flags = QWidget.RenderFlag.DrawChildren if has_effect else QWidget.RenderFlag.IgnoreMask

    def paint(painter: QPainter) -> None:
        QWidget.render(widget, painter, QPoint(), QRegion(), flags)  # Graphics views hide it.

    parts = [_drawing(widget, widget.size(), paint, next(numbers))]
    for child in () if has_effect else widget.children():
        if isinstance(child, QWidget) and child.isVisible() and not child.isWindow():
            at = (
                f'x="{child.x()}" y="{child.y()}" width="{child.width()}" height="{child.height()}"'
            )
            parts.append(f"<svg {at}>\n{_layers(child, numbers)}</svg>\n")
    return "".join(parts)


def _drawing(view: QWidget, size: QSize, paint: Paint, number: int) -> str:
    """The inside of the generator's document. ``number`` keeps its ids apart from others'."""
    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(view.logicalDpiX())
    generator.setSize(size)
    generator.setViewBox(QRect(QPoint(), size))
    with QPainter(generator) as painter:
        paint(painter)
    text = bytes(buffer.data().data()).decode()
    inside = text[text.index("<defs>") : text.rindex("</svg>")]
    # Quotes in users' text are escaped, so this cannot match there.
    return re.sub(r'( id="|="url\(#)', rf"\g<1>w{number}-", inside)
