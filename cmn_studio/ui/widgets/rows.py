"""A list of short rows, each with an icon, two lines of text and perhaps a bar."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import (
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from cmn_studio.ui import wording
from cmn_studio.ui.style import theme
from cmn_studio.ui.style.icons import icon

Index = QModelIndex | QPersistentModelIndex
TOP_LEVEL = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Row:
    """``key`` is what a click on it reports; a row without one cannot be chosen.

    ``tone`` names the theme's colour for the icon.
    """

    key: object
    title: str
    detail: str = ""
    figure: str = ""
    icon: str = ""
    tone: str = "muted"
    picture: QPixmap | None = None
    tip: str = ""
    bar: tuple[float, float, float] | None = None
    """A probability, with the low and high ends of its interval."""

    @property
    def spoken(self) -> str:
        return "\n".join(filter(None, (self.title, self.figure, self.detail, self.tip)))


class RowList(QListView):
    chosen = Signal(object)

    def __init__(self, name: str, *, lines: int = 2) -> None:
        super().__init__()
        self._model = _Model(self)
        self.figure_width = 0
        self.title_width = 0
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self, lines))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.clicked.connect(self._choose)

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Row], selected: object = None) -> None:
        width = self.fontMetrics().horizontalAdvance
        barred = [row for row in rows if row.bar]
        self.figure_width = max((width(row.figure) for row in barred), default=0)
        self.title_width = max((width(row.title) for row in barred), default=0)
        self._model.replace(rows)
        self.select(selected)

    def select(self, key: object) -> None:
        found = (n for n, row in enumerate(self.rows) if key is not None and row.key == key)
        self.clearSelection()
        self.setCurrentIndex(self._model.index(next(found, -1)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self._choose(self.currentIndex())

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and (key := self.rows[index.row()].key) is not None:
            self.chosen.emit(key)


class _Model(QAbstractListModel):
    rows: Sequence[Row] = ()

    def replace(self, rows: Sequence[Row]) -> None:
        # A reset would throw the list back to its top.
        if len(rows) == len(self.rows):
            self.rows = rows
            self.dataChanged.emit(self.index(0), self.index(len(rows) - 1))
        else:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()

    def rowCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        inert = index.isValid() and self.rows[index.row()].key is None
        return Qt.ItemFlag.ItemIsEnabled if inert else super().flags(index)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self.rows[index.row()].spoken
        if role == Qt.ItemDataRole.ToolTipRole:
            return wording.tooltip(self.rows[index.row()].spoken)
        return None


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: RowList, lines: int) -> None:
        super().__init__(view)
        self._view, self._lines = view, lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(80, self._lines * (option.fontMetrics.height() + 1) + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours = self._view.rows[index.row()], theme.current()
        painter.save()
        paint_background(painter, option)
        area = option.rect.adjusted(10, 4, -10, -4)
        area.setLeft(_paint_lead(painter, row, area))
        line = QRect(area.left(), area.top(), area.width(), area.height() // self._lines)
        if row.bar:
            self._paint_barred(painter, row, line)
        else:
            figure = painter.fontMetrics().horizontalAdvance(row.figure)
            paint_text(painter, line, row.figure, colours.muted, RIGHT)
            title = line.adjusted(0, 0, -figure - 8 if figure else 0, 0)
            paint_text(painter, title, row.title, colours.text)
        if self._lines > 1:
            paint_text(painter, line.translated(0, line.height()), row.detail, colours.muted)
        painter.restore()

    def _paint_barred(self, painter: QPainter, row: Row, line: QRect) -> None:
        assert row.bar
        colours = theme.current()
        ink = colours.muted if row.key is None else colours.text
        title = min(max(self._view.title_width + 2, 56), line.width() * 45 // 100)
        paint_text(painter, QRect(line.left(), line.top(), title, line.height()), row.title, ink)
        paint_text(painter, line, row.figure, ink, RIGHT)
        track = QRectF(line.adjusted(title + 10, 0, -self._view.figure_width - 10, 0))
        track = QRectF(track.left(), track.center().y() - 3, max(track.width(), 0), 6)
        value, low, high = (min(max(share, 0), 1) * track.width() for share in row.bar)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        fill = colours.faint if row.key is None else colours.accent
        for width, colour in ((track.width(), colours.raised), (value, fill)):
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(QRectF(track.left(), track.top(), width, 6), 2, 2)
        if high > low:
            _paint_whisker(painter, QRectF(track.left() + low, track.top() - 2, high - low, 10))


def paint_background(painter: QPainter, option: QStyleOptionViewItem) -> None:
    colours = theme.current()
    if option.state & QStyle.StateFlag.State_Selected:
        painter.fillRect(option.rect, QColor(colours.tint))
        edge = QRect(option.rect.left(), option.rect.top(), 2, option.rect.height())
        painter.fillRect(edge, QColor(colours.accent))
    elif option.state & QStyle.StateFlag.State_MouseOver:
        painter.fillRect(option.rect, QColor(colours.window))


def paint_text(
    painter: QPainter,
    area: QRect,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = LEFT,
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    painter.setPen(QColor(colour))
    line = " ".join(text.splitlines())
    painter.drawText(area, align, painter.fontMetrics().elidedText(line, elide, area.width()))


def paint_picture(painter: QPainter, area: QRect, picture: QPixmap) -> QRect:
    """As large as fits, in the middle. Returns its place."""
    size = picture.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
    place = QRect(area.topLeft(), size)
    place.moveCenter(area.center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawPixmap(place, picture)
    return place


def rows_in_view(view: QTableView) -> range:
    first, last = view.rowAt(0), view.rowAt(view.viewport().height() - 1)
    if first < 0 or not view.isVisible():
        return range(0)
    return range(first, view.model().rowCount() if last < 0 else last + 1)


def _paint_lead(painter: QPainter, row: Row, area: QRect) -> int:
    """Returns where the text may start."""
    if row.picture is not None:
        side = area.height()
        paint_picture(painter, QRect(area.left(), area.top(), side, side), row.picture)
        return area.left() + side + 8
    if row.icon:
        colour = getattr(theme.current(), row.tone)
        icon(row.icon, colour).paint(painter, QRect(area.left(), area.top(), 16, 16))
        return area.left() + 22
    return area.left()


def _paint_whisker(painter: QPainter, span: QRectF) -> None:
    ink = QColor(theme.current().text)
    painter.fillRect(QRectF(span.left(), span.center().y() - 0.5, span.width(), 1), ink)
    for x in (span.left(), span.right()):
        painter.fillRect(QRectF(x - 0.5, span.top(), 1, span.height()), ink)
