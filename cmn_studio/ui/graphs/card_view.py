"""A view of cards that fill its width and scroll downwards."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainterPath, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from cmn_studio.ui.graphs.card import Card, Content
from cmn_studio.ui.graphs.edge import Edge, Stroke
from cmn_studio.ui.graphs.view import MARGIN, GraphView

_WIDTH_RANGE = (290.0, 720.0)


class CardView(GraphView):
    """Subclasses place the cards in ``populate``; selection, keys and scrolling are kept here."""

    source_requested = Signal(object)

    def __init__(self, name: str, empty_text: str, parent: QWidget | None = None) -> None:
        super().__init__(name, empty_text, parent)
        self.cards: dict[str, Card] = {}
        self.crops: Mapping[str, QPixmap] = {}
        self._current: str | None = None
        self._lit: set[str] = set()
        self._width = self._height = 0.0
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)

    def populate(self, width: float) -> None:
        """Add the cards and edges, from the origin downwards."""
        raise NotImplementedError

    def highlight_regions(self, regions: set[str]) -> None:
        self._lit = set(regions)
        self._mark()

    def fit(self) -> None:
        """The cards are as wide as the view, so fitting is a return to full size and the top."""
        self.resetTransform()
        self.scroll_to_start()

    def scroll_to_start(self) -> None:
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setValue(bar.minimum())

    def redraw(self) -> None:
        self._fill()
        if self._card_width() != self._width:
            self._fill()
        right = max((card.box.right() for card in self.cards.values()), default=0)
        self.setSceneRect(QRectF(-MARGIN, -MARGIN, right + 1.5 * MARGIN, self._height))
        self._mark()

    def restyle(self) -> None:
        super().restyle()
        self.redraw()

    def add_card(self, key: str, content: Content, corner: QPointF, width: float) -> Card:
        card = self.cards[key] = Card(self.theme, key, content, width, self.crops)
        card.setPos(corner)
        self.scene().addItem(card)
        return card

    def add_edge(self, path: QPainterPath, stroke: Stroke) -> None:
        self.scene().addItem(Edge(self.theme, path, stroke))

    def set_current(self, key: str | None) -> None:
        self._current = key
        self._mark()
        if key in self.cards:
            box = self.cards[key].box
            self.ensureVisible(QRectF(box.left(), box.top(), 1, box.height()), 4, 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.cards and self._card_width() != self._width:
            self.redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        card = self._card_at(event)
        if self.wants_pan(event) or card is None:
            self.start_pan(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            if card.on_fold and card.is_on_fold(self.scene_point(event)):
                card.on_fold()
            else:
                self._activate(card)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        card = self._card_at(event)
        if card is None or self.wants_pan(event) or card.is_on_fold(self.scene_point(event)):
            self.mousePressEvent(event)
        elif card.content.position and card.key == self._current:
            self.source_requested.emit(card.content.position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        card, key = self.cards.get(self._current or ""), event.key()
        if key in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self._step(1 if key == Qt.Key.Key_Down else -1)
        elif card and card.on_fold and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            if card.content.unfolded == (key == Qt.Key.Key_Left):
                card.on_fold()
        elif card and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if card.content.position:
                self.source_requested.emit(card.content.position)
            else:
                self._activate(card)
        else:
            super().keyPressEvent(event)

    def _step(self, by: int) -> None:
        keys = [key for key, card in self.cards.items() if card.on_click or card.content.position]
        if keys:
            index = keys.index(self._current) + by if self._current in keys else 0
            card = self.cards[keys[min(len(keys) - 1, max(0, index))]]
            # Passing over a link must not follow it.
            if card.content.style == "link":
                self.set_current(card.key)
            else:
                self._activate(card)

    def _activate(self, card: Card) -> None:
        if card.content.style != "link" and (card.on_click or card.content.position):
            self.set_current(card.key)
        if card.on_click:
            card.on_click()

    def _card_at(self, event: QMouseEvent) -> Card | None:
        point = self.scene_point(event)
        return next((card for card in self.cards.values() if card.box.contains(point)), None)

    def _fill(self) -> None:
        self.cards = {}
        self.scene().clear()
        self._width = self._card_width()
        self.populate(self._width)
        bottom = max((card.box.bottom() for card in self.cards.values()), default=0)
        self._height = bottom + 2 * MARGIN

    def _card_width(self) -> float:
        # Worked out for full size, so that zooming does not reflow the cards.
        room = self.maximumViewportSize()
        bar = self.verticalScrollBar().sizeHint().width() if self._height > room.height() else 0
        narrowest, widest = _WIDTH_RANGE
        return min(widest, max(narrowest, room.width() - bar - 2 * MARGIN))

    def _mark(self) -> None:
        for key, card in self.cards.items():
            card.is_current = key == self._current
            card.is_lit = not self._lit.isdisjoint(card.content.regions)
        self.viewport().update()
