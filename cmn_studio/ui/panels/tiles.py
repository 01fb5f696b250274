"""The gallery's grid. It is a table, because a list view visits every item to lay itself out."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from cmn_studio.studio.views import Hit, Match
from cmn_studio.ui import wording
from cmn_studio.ui.panels.images import paint_thumbnail
from cmn_studio.ui.state.retrieval import Retrieval
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.style import theme
from cmn_studio.ui.style.colour_map import faded, ink_on
from cmn_studio.ui.widgets.image_view import rect_of
from cmn_studio.ui.widgets.rows import LEFT, RIGHT, TOP_LEVEL, Index, paint_text, rows_in_view

LEAST_WIDTH = 236
PICTURE_HEIGHT = 168
PADDING = 8
SETTLE_MILLISECONDS = 60


class _Model(QAbstractTableModel):
    def __init__(self, retrieval: Retrieval, parent: QWidget) -> None:
        super().__init__(parent)
        self._retrieval = retrieval
        self.rows, self.columns = 0, 1

    def hit(self, index: Index) -> Hit | None:
        place, hits = index.row() * self.columns + index.column(), self._retrieval.hits
        return hits[place] if index.isValid() and place < len(hits) else None

    def reshape(self, columns: int) -> None:
        """Growth only adds rows, since a reset would throw the grid back to its top."""
        rows = -(-len(self._retrieval.hits) // columns)
        if columns != self.columns or rows < self.rows:
            self.beginResetModel()
            self.rows, self.columns = rows, columns
            self.endResetModel()
        elif rows > self.rows:
            self.beginInsertRows(TOP_LEVEL, self.rows, rows - 1)
            self.rows = rows
            self.endInsertRows()

    def rowCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else self.rows

    def columnCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else self.columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) if self.hit(index) else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        roles = Qt.ItemDataRole
        if role not in (roles.AccessibleTextRole, roles.ToolTipRole) or not (
            hit := self.hit(index)
        ):
            return None
        facts = (match.caption for match in self._retrieval.matches.get(hit.image, ()))
        text = "\n".join((hit.image, f"{_answer(hit)}: {wording.estimate(hit)}", *facts))
        return wording.tooltip(text) if role == roles.ToolTipRole else text


class TileGrid(QTableView):
    """The chosen tile stays chosen, wherever later hits push it."""

    opened = Signal(object)

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._retrieval = retrieval = studio.retrieval
        self._model = _Model(retrieval, self)
        self._chosen: Hit | None = None
        self.setAccessibleName("Images, best answer first")
        self.setModel(self._model)
        self.setItemDelegate(_Tile(studio, self._model, self))
        self._set_up_grid()
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settle.timeout.connect(retrieval.mark_visible)
        self.clicked.connect(self._open)
        retrieval.in_view = self._in_view
        for signal in (retrieval.changed, retrieval.arrived):
            signal.connect(self._follow)
        for signal in (retrieval.matched, studio.tiles.arrived):
            signal.connect(self.viewport().update)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._settle.isActive():
            self._settle.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._follow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        hits, key = self._retrieval.hits, Qt.Key(event.key())
        place = self._retrieval.place_of(self._chosen) if self._chosen else 0
        targets = {
            Qt.Key.Key_Left: place - 1,
            Qt.Key.Key_Right: place + 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(hits),
        }
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(self.currentIndex())
        elif key in targets and hits:
            self._choose(min(max(targets[key], 0), len(hits) - 1))
        else:
            super().keyPressEvent(event)
        self._chosen = self._model.hit(self.currentIndex())

    def _set_up_grid(self) -> None:
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        text = 2 * self.fontMetrics().height() + 4
        self.verticalHeader().setDefaultSectionSize(PICTURE_HEIGHT + text + 2 * PADDING)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()

    def _follow(self) -> None:
        self._model.reshape(max(1, self.width() // LEAST_WIDTH))
        if not self._retrieval.hits:
            self._chosen = None
        else:
            self.setAutoScroll(False)
            self._choose(self._retrieval.place_of(self._chosen) if self._chosen else 0)
            self.setAutoScroll(True)
        self.viewport().update()

    def _choose(self, place: int) -> None:
        self.setCurrentIndex(self._model.index(*divmod(place, self._model.columns)))

    def _in_view(self) -> list[Hit]:
        rows, columns = rows_in_view(self), self._model.columns
        return self._retrieval.hits[rows.start * columns : rows.stop * columns]

    def _open(self, index: QModelIndex) -> None:
        if hit := self._model.hit(index):
            self._chosen = hit
            self.opened.emit(hit)


class _Tile(QStyledItemDelegate):
    def __init__(self, studio: Studio, model: _Model, parent: QWidget) -> None:
        super().__init__(parent)
        self._studio, self._model = studio, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (hit := self._model.hit(index)) is None:
            return
        painter.save()
        _paint_card(painter, option)
        area = option.rect.adjusted(PADDING, PADDING, -PADDING, -PADDING)
        _paint_caption(painter, area.adjusted(0, PICTURE_HEIGHT + 4, 0, 0), hit)
        self._paint_picture(painter, QRect(area.x(), area.y(), area.width(), PICTURE_HEIGHT), hit)
        painter.restore()

    def _paint_picture(self, painter: QPainter, area: QRect, hit: Hit) -> None:
        studio, row = self._studio, self._studio.workspace.row_of.get(hit.image)
        path = None if row is None else studio.workspace.catalogue.paths[row]
        painter.fillRect(area, QColor(theme.current().window))
        if (place := paint_thumbnail(painter, area, studio.tiles, path)) and path:
            scale = place.width() / studio.tiles.original_size(path).width()
            onto = QTransform(scale, 0, 0, scale, place.x(), place.y())
            painter.setClipRect(area)
            matches = studio.retrieval.matches.get(hit.image, ())
            _paint_matches(painter, area, onto, matches, faded(hit.probability))


def _answer(hit: Hit) -> str:
    """A bare "yes" beside 0.002 would read as a verdict."""
    measure = "chance" if hit.confidence is None else "strength"
    return f"{measure} of yes" if hit.answer == "yes" else hit.answer or "no answer"


def _paint_card(painter: QPainter, option: QStyleOptionViewItem) -> None:
    colours, card = theme.current(), option.rect.adjusted(2, 2, -3, -3)
    if option.state & QStyle.StateFlag.State_Selected:
        painter.setPen(QColor(colours.accent))
        painter.setBrush(QColor(colours.tint))
        painter.drawRect(card)
    elif option.state & QStyle.StateFlag.State_MouseOver:
        painter.fillRect(card, QColor(colours.raised))


def _paint_caption(painter: QPainter, area: QRect, hit: Hit) -> None:
    colours, figure = theme.current(), wording.estimate(hit)
    bar = QRectF(area.x(), area.y() - 4, area.width() * min(hit.probability, 1), 2)
    painter.fillRect(bar, QColor(colours.accent))
    line = QRect(area.x(), area.y(), area.width(), area.height() // 2)
    room = line.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(figure) - PADDING, 0)
    paint_text(painter, line, figure, colours.text, RIGHT)
    paint_text(painter, room, _answer(hit), colours.text)
    below = line.translated(0, line.height())
    paint_text(painter, below, hit.image, colours.muted, LEFT, Qt.TextElideMode.ElideMiddle)


def _paint_matches(
    painter: QPainter, area: QRect, onto: QTransform, matches: tuple[Match, ...], colour: QColor
) -> None:
    """In the overlay's colour for the probability, so that a poor match does not look sure."""
    font = painter.font()
    places = [onto.mapRect(rect_of(match.box)).toRect() for match in matches]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(ink_on(colour), 3), QPen(colour, 2)):
        painter.setPen(pen)
        painter.drawRects(places)
    font.setPointSizeF(font.pointSizeF() - 1.5)
    painter.setFont(font)
    tags: list[QRect] = []
    for match, place in zip(matches, places, strict=True):
        metrics = painter.fontMetrics()
        width = min(metrics.horizontalAdvance(match.caption) + 6, area.width())
        left, height = min(place.left() - 1, area.right() - width), metrics.height()
        tops = (max(place.top() - height, area.top()), min(place.bottom(), area.bottom() - height))
        free = (QRect(left, top, width, height) for top in tops)
        if tag := next((each for each in free if not any(map(each.intersects, tags))), None):
            tags.append(tag)
            painter.fillRect(tag, colour)
            paint_text(
                painter, tag, match.caption, ink_on(colour).name(), Qt.AlignmentFlag.AlignCenter
            )
