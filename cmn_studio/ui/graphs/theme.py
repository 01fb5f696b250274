"""Colours and fonts for graph items, all derived from a widget's palette and font."""

import html

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPalette

RADIUS = 4.0
LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignHCenter


class Type:
    """A font with its measurements."""

    def __init__(self, font: QFont, *, scale: float = 1.0, bold: bool = False) -> None:
        self.font = QFont(font)
        self.font.setBold(bold)
        # Hinted glyphs change width with the zoom, and would overrun their measured boxes.
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        if font.pixelSize() > 0:
            self.font.setPixelSize(round(font.pixelSize() * scale))
        else:
            self.font.setPointSizeF(font.pointSizeF() * scale)
        self._metrics = QFontMetricsF(self.font)
        self.height = round(self._metrics.height())

    def width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text) + 1

    def draw(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        colour: QColor,
        align: Qt.AlignmentFlag = LEFT,
    ) -> None:
        """One line of plain text, shortened to its box."""
        painter.setFont(self.font)
        painter.setPen(colour)
        shown = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter, shown)


class Theme:
    """A view and its items share one theme, so that one ``follow`` restyles them all."""

    def __init__(self, palette: QPalette, font: QFont) -> None:
        self.follow(palette, font)

    def follow(self, palette: QPalette, font: QFont) -> None:
        def colour(role: QPalette.ColorRole) -> QColor:
            return palette.color(QPalette.ColorGroup.Active, role)

        self.text = colour(QPalette.ColorRole.Text)
        self.ground = colour(QPalette.ColorRole.Base)
        self.accent = colour(QPalette.ColorRole.Highlight)
        self.card = blend(self.ground, self.text, 0.045)
        self.border = blend(self.ground, self.text, 0.2)
        self.line = blend(self.ground, self.text, 0.42)
        self.muted = blend(self.ground, self.text, 0.68)
        self.tint = blend(self.ground, self.accent, 0.16)
        # A palette has no role for warnings; amber is told from blue by every kind of eye.
        is_dark = self.ground.lightness() < self.text.lightness()
        self.warning = QColor("#e8a54b" if is_dark else "#ad5a00")
        self.body = Type(font)
        self.strong = Type(font, bold=True)
        self.small = Type(font, scale=0.9)


def blend(base: QColor, other: QColor, share: float) -> QColor:
    return QColor.fromRgbF(
        base.redF() + (other.redF() - base.redF()) * share,
        base.greenF() + (other.greenF() - base.greenF()) * share,
        base.blueF() + (other.blueF() - base.blueF()) * share,
    )


def plain_tooltip(*lines: str) -> str:
    """Qt guesses whether a tooltip is HTML, so the only safe plain text is escaped HTML."""
    text = html.escape("\n".join(line for line in lines if line))
    return f"<p style='white-space:pre-wrap'>{text}</p>" if text else ""
