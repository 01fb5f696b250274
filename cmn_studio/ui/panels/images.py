"""The list of images."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolButton,
    QWidget,
)

from cmn_studio.studio.worker_views import Source
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.state.image_list import SUBSETS, Entry, Index
from cmn_studio.ui.state.pictures import Thumbnails
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.style import theme
from cmn_studio.ui.style.icons import icon
from cmn_studio.ui.widgets.controls import Choice, ElidedLabel, action_button, column, row
from cmn_studio.ui.widgets.frames import Content, frame, header
from cmn_studio.ui.widgets.rows import (
    LEFT,
    paint_background,
    paint_picture,
    paint_text,
    rows_in_view,
)

THUMBNAIL = QSize(60, 40)
NO_IMAGES = (
    "No images, so queries are answered from the knowledge alone. "
    "Drop images or a folder on the window to import them."
)


class ImagesPanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio, self._model = studio, studio.images
        self._following = False
        self._count = ElidedLabel(tone="muted")
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter images by name")
        for clear in self.filter.findChildren(QToolButton):
            clear.setAccessibleName("Clear the filter")
        self.subset = Choice("Which images to list")
        self.subset.addItems(SUBSETS)
        self.view = _list_view(studio)
        self.content = Content(self.view)
        filters = frame("body", row(self.filter, self.subset, margins=(8, 6, 8, 6), gap=4))
        top = header("Images", self._count, action_button(actions["import_folder"]))
        self.setLayout(column(top, filters, self.content))
        self.filter.textChanged.connect(self._refilter)
        self.filter.returnPressed.connect(self.view.setFocus)
        self.subset.currentIndexChanged.connect(self._refilter)
        self.view.selectionModel().selectionChanged.connect(self._choose)
        self._model.modelReset.connect(self._follow)
        studio.inspection.image_changed.connect(self._follow)
        studio.workspace.opening_changed.connect(self._follow)
        studio.workspace.opened.connect(self._clear_filters)
        studio.thumbnails.arrived.connect(self.view.viewport().update)
        studio.workspace.preview_changed.connect(self._follow)
        studio.perception.in_view = self._in_view
        self._follow()

    def _in_view(self) -> list[str]:
        return [self._model.entry(row).name for row in rows_in_view(self.view)]

    def _clear_filters(self) -> None:
        self.filter.clear()
        self.subset.setCurrentIndex(0)

    def _refilter(self) -> None:
        self._model.set_filter(self.filter.text(), self.subset.currentText())

    def _choose(self) -> None:
        if not self._following and (chosen := self.view.selectedIndexes()):
            self._studio.inspection.set_image(self._model.entry(chosen[0].row()).name)

    def _follow(self) -> None:
        workspace = self._studio.workspace
        listed, total = self._model.rowCount(), len(workspace.catalogue.names)
        self._count.say(f"{total:,}" if listed == total else f"{listed:,} of {total:,}")
        if listed or workspace.destination:
            self.content.set_hint("")
        elif workspace.preview:
            self.content.set_hint("The images are being checked, and will be listed here.")
        elif total:
            self.content.set_hint("No image matches. Clear the filter, or choose All.")
        else:
            self.content.set_hint(NO_IMAGES)
        current = self._model.row_of(self._studio.inspection.image)
        self._following = True
        self.view.clearSelection()
        self.view.setCurrentIndex(self._model.index(-1 if current is None else current))
        self._following = False


def _list_view(studio: Studio) -> QTableView:
    """A table with one column, because a list view visits every row to lay itself out."""
    view = QTableView()
    view.setAccessibleName("Images")
    view.setModel(studio.images)
    view.setItemDelegate(_Delegate(studio, view))
    view.setShowGrid(False)
    view.setMouseTracking(True)
    view.setTabKeyNavigation(False)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    view.horizontalHeader().hide()
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    height = max(THUMBNAIL.height(), 2 * view.fontMetrics().height() + 4)
    view.verticalHeader().setDefaultSectionSize(height + 8)
    view.verticalHeader().hide()
    return view


class _Delegate(QStyledItemDelegate):
    def __init__(self, studio: Studio, parent: QWidget) -> None:
        super().__init__(parent)
        self._studio = studio

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry = self._studio.images.entry(index.row())
        area = option.rect.adjusted(8, 4, -4, -4)
        painter.save()
        paint_background(painter, option)
        paint_thumbnail(
            painter, QRect(area.topLeft(), THUMBNAIL), self._studio.thumbnails, entry.path
        )
        area.adjust(THUMBNAIL.width() + 8, 2, 0, -2)
        line = QRect(area.left(), area.top(), area.width(), area.height() // 2)
        middle = Qt.TextElideMode.ElideMiddle
        paint_text(painter, line, entry.name, theme.current().text, LEFT, middle)
        _paint_marks(painter, line.translated(0, line.height()), entry)
        painter.restore()


def paint_thumbnail(
    painter: QPainter, area: QRect, thumbnails: Thumbnails, path: Source | None
) -> QRect | None:
    """Returns where the image is, unless a placeholder stands for it."""
    thumbnail = thumbnails.get(path) if path else None
    if thumbnail is not None and not thumbnail.isNull():
        return paint_picture(painter, area, thumbnail)
    painter.fillRect(area, QColor(theme.current().raised))
    if path is None or thumbnail is not None:
        middle = QRect(area.center() - QPoint(7, 7), QSize(16, 16))
        icon("image-off-outline", theme.current().muted).paint(painter, middle)
    return None


def _paint_marks(painter: QPainter, line: QRect, entry: Entry) -> None:
    colours = theme.current()
    wrong = colours.faint if entry.errors_are_stale else colours.bad
    marks = [
        (entry.split in ("val", "test"), "lock-outline", entry.split, colours.muted),
        (entry.errors, "close-circle-outline", entry.errors, wrong),
        (entry.corrections, "pencil-outline", entry.corrections, colours.accent),
    ]
    left = line.left()
    if entry.split == "train":
        paint_text(painter, line, "train", colours.muted)
        left += painter.fontMetrics().horizontalAdvance("train") + 8
    for present, name, text, colour in marks:
        if present:
            icon(name, colour).paint(painter, QRect(left, line.center().y() - 6, 14, 14))
            paint_text(painter, QRect(left + 16, line.top(), 60, line.height()), str(text), colour)
            left += 24 + painter.fontMetrics().horizontalAdvance(str(text))
