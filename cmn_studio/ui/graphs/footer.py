"""The line under a graph that holds its legend or a message."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cmn_studio.ui.graphs.edge import Stroke
from cmn_studio.ui.graphs.theme import Theme, plain_tooltip

_MARGIN = 8
_SAMPLE = 18


class Note(NamedTuple):
    """Words, after a sample of the ``stroke`` that they explain."""

    text: str
    stroke: Stroke | None = None
    warns: bool = False


class Footer(QWidget):
    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.notes: tuple[Note, ...] = ()
        self._theme = theme

    def set_notes(self, notes: Sequence[Note]) -> None:
        self.notes = tuple(notes)
        self.setToolTip(plain_tooltip(*(note.text for note in notes)))
        self.setAccessibleName("; ".join(note.text for note in notes))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, x = self._theme, float(_MARGIN)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.ground)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for note in self.notes:
                if note.stroke:
                    painter.setPen(note.stroke.pen(theme))
                    painter.drawLine(QLineF(x, self.height() / 2, x + _SAMPLE, self.height() / 2))
                    x += _SAMPLE + 5
                box = QRectF(x, 0, self.width() - _MARGIN - x, self.height())
                theme.small.draw(
                    painter, box, note.text, theme.warning if note.warns else theme.muted
                )
                x += theme.small.width(note.text) + 12
