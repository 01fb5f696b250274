"""A layout that wraps its widgets like words."""

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

GAP = 4


class Flow(QWidget):
    """As high as its width makes necessary, so it belongs in a scroll area or a plain column."""

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[QWidget] = []

    def set_parts(self, parts: list[QWidget]) -> None:
        for old in self._parts:
            if old not in parts:
                old.hide()
                old.deleteLater()
        self._parts = parts
        for part in parts:
            if part.parent() is not self:
                part.setParent(self)
                part.show()
        self._arrange()

    def sizeHint(self) -> QSize:
        return QSize(40, self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        x = y = bottom = 0
        for part in self._parts:
            size = part.sizeHint().boundedTo(QSize(self.width(), part.maximumHeight()))
            if x and x + size.width() > self.width():
                x, y = 0, bottom + GAP
            part.setGeometry(QRect(QPoint(x, y), size))
            x, bottom = x + size.width() + GAP, max(bottom, y + size.height())
        self.setFixedHeight(bottom)
