"""The box that stands for a node in the inference tree or the gradient flow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from cmn_studio.errors import Position
from cmn_studio.ui.graphs.theme import RADIUS, RIGHT, Theme, plain_tooltip

_PAD = 6.0
_FOLD_WIDTH = 16.0
_MAX_CROPS = 2
_CROPS_SHARE = 0.26
"""Crops shrink rather than take more than this of a card's width from its text."""


@dataclass(frozen=True)
class Content:
    """What a card says. A ``plain`` one has no box, and a ``link`` looks clickable."""

    title: str
    value: str = ""
    details: tuple[str, ...] = ()
    bar: float | None = None
    """From 0 to 1, drawn along the lower edge."""
    regions: tuple[str, ...] = ()
    has_crops: bool = True
    style: Literal["box", "strong", "plain", "link"] = "box"
    warns: bool = False
    against: bool = False
    unfolded: bool | None = None
    """None where there is nothing to fold."""
    position: Position | None = None
    hint: str = ""


class Card(QGraphicsItem):
    """``key`` names the card across redrawings, so that it can stay selected."""

    def __init__(
        self, theme: Theme, key: str, content: Content, width: float, crops: Mapping[str, QPixmap]
    ) -> None:
        super().__init__()
        self.key = key
        self.content = content
        self.on_click: Callable[[], None] | None = None
        self.on_fold: Callable[[], None] | None = None
        self.is_current = False
        self.is_lit = False
        self._theme = theme
        pictured = content.regions[:_MAX_CROPS] if content.has_crops else ()
        self._crops = [crops[name] for name in pictured if name in crops]
        self._is_boxed = content.style in ("box", "strong")
        self._title_type = {"box": theme.body, "strong": theme.strong}.get(
            content.style, theme.small
        )
        lines = self._title_type.height + theme.small.height * len(content.details)
        padding = (9 if self._is_boxed else 4) + 3 * (content.bar is not None)
        self.rect = QRectF(0, 0, width, lines + padding)
        source = f"Double-click to open {content.position}" if content.position else ""
        self.setToolTip(plain_tooltip(content.title, *content.details, content.hint, source))

    @property
    def box(self) -> QRectF:
        """In the scene."""
        return self.rect.translated(self.pos())

    def is_on_fold(self, scene_point: QPointF) -> bool:
        return self.on_fold is not None and scene_point.x() - self.x() < _FOLD_WIDTH + 2

    def boundingRect(self) -> QRectF:
        return self.rect.adjusted(-1, -1, 1, 1)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if self._is_boxed or self.is_current:
            self._paint_box(painter)
        left = _PAD if self._is_boxed else 3.0
        if self.content.unfolded is not None:
            self._paint_fold(painter)
            left = _FOLD_WIDTH + 2
        left = self._paint_crops(painter, left)
        text = QRectF(left, 4 if self._is_boxed else 2, self.rect.width() - left - _PAD, 0)
        self._paint_text(painter, text)
        if self.content.bar is not None:
            self._paint_bar(painter, text, self.content.bar)

    def _paint_box(self, painter: QPainter) -> None:
        theme = self._theme
        marked = self.is_current or self.is_lit
        pen = QPen(theme.accent if marked else theme.border, 2 if self.is_current else 1)
        if self.content.against and not marked:
            pen = QPen(theme.warning, 1, Qt.PenStyle.DashLine)
        painter.setPen(pen)
        painter.setBrush(theme.tint if marked else theme.card)
        painter.drawRoundedRect(self.rect.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)

    def _paint_fold(self, painter: QPainter) -> None:
        centre = QPointF(_FOLD_WIDTH / 2 + 2, 4 + self._title_type.height / 2)
        down = [(-3.5, -1.5), (0, 2), (3.5, -1.5)]
        corners = down if self.content.unfolded else [(y, x) for x, y in down]
        painter.setPen(QPen(self._theme.muted, 1.4))
        painter.drawPolyline(QPolygonF([centre + QPointF(x, y) for x, y in corners]))

    def _paint_crops(self, painter: QPainter, left: float) -> float:
        tallest = min(
            self.rect.height() - 8, self._title_type.height + self._theme.small.height + 4
        )
        side = min(tallest, _CROPS_SHARE * self.rect.width() / max(1, len(self._crops)))
        for crop in self._crops:
            size = crop.size().toSizeF().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
            target = QRectF(QPointF(), size)
            target.moveCenter(QPointF(left + side / 2, 4 + tallest / 2))
            painter.drawPixmap(target, crop, QRectF(crop.rect()))
            left += side + 2
        return left + 4 * bool(self._crops)

    def _paint_text(self, painter: QPainter, text: QRectF) -> None:
        theme, content = self._theme, self.content
        line = QRectF(text.left(), text.top(), text.width(), self._title_type.height)
        if content.value:
            value_type = theme.strong if content.warns and self._is_boxed else self._title_type
            is_heading = not self._is_boxed and content.bar is None
            colour = theme.warning if content.warns else theme.muted if is_heading else theme.text
            value_type.draw(painter, line, content.value, colour, RIGHT)
            line.setWidth(line.width() - value_type.width(content.value) - _PAD)
        tones = {"plain": theme.muted, "link": theme.accent}
        colour = tones.get(content.style, theme.text)
        if content.against and not self._is_boxed:
            colour = theme.warning
        self._title_type.draw(painter, line, content.title, colour)
        line = QRectF(text.left(), line.bottom(), text.width(), theme.small.height)
        for index, detail in enumerate(content.details):
            is_warning = index == 0 and (content.against or (content.warns and not content.value))
            theme.small.draw(painter, line, detail, theme.warning if is_warning else theme.muted)
            line.translate(0, theme.small.height)

    def _paint_bar(self, painter: QPainter, text: QRectF, share: float) -> None:
        theme = self._theme
        track = QRectF(
            text.left(), self.rect.height() - (5 if self._is_boxed else 2), text.width(), 2
        )
        painter.fillRect(track, theme.border)
        track.setWidth(track.width() * min(1.0, max(0.0, share)))
        painter.fillRect(track, theme.warning if self.content.warns else theme.accent)
