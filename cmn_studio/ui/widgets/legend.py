"""The key to the attention overlay."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cmn_studio.ui.style import theme
from cmn_studio.ui.style.colour_map import faded

LEGEND_STEPS = 32


class Legend(QWidget):
    """The overlay's colour scale, from 0 to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(92, 16)
        self.setAccessibleName("Attention scale, from 0 (no tint) to 1 (yellow)")
        self.setToolTip("Attention: the probability of each region at the selected step")

    def paintEvent(self, event: QPaintEvent) -> None:
        bar = QRectF(self.rect()).adjusted(12, 4, -11, -4)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for step in range(LEGEND_STEPS + 1):
            gradient.setColorAt(step / LEGEND_STEPS, faded(step / LEGEND_STEPS))
        with QPainter(self) as painter:
            painter.setOpacity(1.0 if self.isEnabled() else 0.35)
            painter.fillRect(bar, gradient)
            painter.setPen(QColor(theme.current().muted))
            middle = Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect(), middle | Qt.AlignmentFlag.AlignLeft, "0")
            painter.drawText(self.rect(), middle | Qt.AlignmentFlag.AlignRight, "1")
