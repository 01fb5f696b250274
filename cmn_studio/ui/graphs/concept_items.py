"""Concepts as pills, and the links of one relation as a titled group of them."""

from pathlib import PurePath

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from cmn_studio.studio.neighbourhood import Branch, Link
from cmn_studio.ui import wording
from cmn_studio.ui.graphs.theme import CENTRE, RADIUS, RIGHT, Theme, plain_tooltip

PADDING, SPACING = 6.0, 4.0
LONGEST_NAME = 210.0


def weight(link: Link) -> str:
    return "" if link.probability == 1 else wording.probability(link.probability)


def whereabouts(link: Link) -> str:
    first = link.places[0]
    copies = f", and {len(link.places) - 1:,} more" if len(link.places) > 1 else ""
    return f"{PurePath(first.file).name}, line {first.line:,}{copies}"


class Pill(QGraphicsItem):
    """The far end of a link, or else the centre, or else a branch's fold."""

    def __init__(
        self, theme: Theme, text: str, link: Link | None = None, fold: Branch | None = None
    ) -> None:
        super().__init__()
        self.text, self.link, self.fold = text, link, fold
        self.is_repeat = self.is_marked = self._is_hovered = False
        self._theme, self._figure = theme, weight(link) if link else ""
        self._is_centre = not (link or fold)
        self._type = theme.strong if self._is_centre else theme.body
        self._figure_width = theme.small.width(self._figure) + 4 if self._figure else 0
        width = min(self._type.width(text), LONGEST_NAME) + self._figure_width
        margin = 12 if self._is_centre else PADDING
        self._box = QRectF(0, 0, width + 2 * margin, self._type.height + margin)
        if not self._is_centre:
            self.setAcceptHoverEvents(True)
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        lines = (str(link), whereabouts(link)) if link else ("List them" if fold else text,)
        self.setToolTip(plain_tooltip(*lines))

    def boundingRect(self) -> QRectF:
        return self._box

    def hoverEnterEvent(self, event: object) -> None:
        self._is_hovered = True
        self.update()

    def hoverLeaveEvent(self, event: object) -> None:
        self._is_hovered = False
        self.update()

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        theme, is_lit = self._theme, self._is_centre or self.is_marked
        pen = QPen(theme.accent if is_lit or self._is_hovered else theme.border)
        pen.setStyle(Qt.PenStyle.DashLine if self.is_repeat else Qt.PenStyle.SolidLine)
        if not self.fold or self._is_hovered:
            painter.setPen(pen)
            painter.setBrush(theme.tint if is_lit else theme.ground)
            painter.drawRoundedRect(self._box.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
        inner = self._box.adjusted(PADDING, 0, -PADDING, 0)
        ink = theme.accent if self.fold else theme.muted if self.is_repeat else theme.text
        self._type.draw(
            painter, inner.adjusted(0, 0, -self._figure_width, 0), self.text, ink, CENTRE
        )
        theme.small.draw(painter, inner, self._figure, theme.muted, RIGHT)


class Group(QGraphicsItem):
    """Its pills flow in lines no longer than ``width``."""

    def __init__(self, theme: Theme, branch: Branch, width: float) -> None:
        super().__init__()
        self.branch, self._theme = branch, theme
        self.pills = [Pill(theme, branch.far_end(link), link) for link in branch.links]
        if branch.folded:
            self.pills.append(Pill(theme, f"{branch.folded:,} more", fold=branch))
        x, y, right = PADDING, theme.small.height + PADDING, 0.0
        for pill in self.pills:
            size = pill.boundingRect()
            if x > PADDING and x + size.width() > width:
                x, y = PADDING, y + size.height() + SPACING
            pill.setParentItem(self)
            pill.setPos(x, y)
            right, x = max(right, x + size.width()), x + size.width() + SPACING
        right = max(right, min(theme.small.width(branch.title) + PADDING, width))
        self._box = QRectF(0, 0, right + PADDING, y + size.height() + PADDING)
        self.setToolTip(plain_tooltip(branch.title))

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        theme = self._theme
        painter.setPen(theme.border)
        painter.setBrush(theme.card)
        painter.drawRoundedRect(self._box.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
        top = QRectF(PADDING, 3, self._box.width() - 2 * PADDING, theme.small.height)
        theme.small.draw(painter, top, self.branch.title, theme.muted)
