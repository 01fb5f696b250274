"""The node palette, and the editors of a node's fields."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QMenu,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from cmn_studio.ui.canvas.model.catalogue import Entry, search
from cmn_studio.ui.canvas.model.faces import Field
from cmn_studio.ui.graphs.theme import Theme

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class _Popup(QWidget):
    """A line to type in, which Esc or a click elsewhere closes."""

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.line = QLineEdit(self)
        self.line.setAccessibleName(name)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 4, 4, 4)
        self.column.setSpacing(4)
        self.column.addWidget(self.line)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            painter.setOpacity(0.5)
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def open_at(self, point: QPoint) -> None:
        screen = (QApplication.screenAt(point) or self.screen()).availableGeometry()
        x = max(screen.left(), min(point.x(), screen.right() - self.width()))
        y = max(screen.top(), min(point.y(), screen.bottom() - self.height()))
        self.move(x, y)
        self.show()
        self.line.setFocus()


class NodePalette(_Popup):
    def __init__(
        self, parent: QWidget, theme: Theme, entries: list[Entry], choose: Callable[[Entry], None]
    ) -> None:
        super().__init__(parent, "Search nodes")
        self.found: list[Entry] = []
        self._entries = entries
        self._choose = choose
        self._theme = theme
        self.list = QTreeWidget(self, columnCount=2)
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("Nodes")
        self.list.setHeaderHidden(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setColumnWidth(0, 9 * theme.body.height)
        self.list.itemClicked.connect(self._accept)
        self.column.addWidget(self.list)
        self.line.setPlaceholderText("Search nodes, concepts and values")
        self.line.textChanged.connect(self._filter)
        self.resize(25 * theme.body.height, 20 * theme.body.height)
        self._filter("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.list.keyPressEvent(event)
        elif event.key() in _ENTER_KEYS:
            self._accept()
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        self.found = search(self._entries, text)
        self.list.clear()
        for entry in self.found:
            QTreeWidgetItem(self.list, [entry.label, entry.summary]).setForeground(
                1, self._theme.muted
            )
        if not self.found:
            QTreeWidgetItem(self.list, ["No match", "try fewer letters"]).setDisabled(True)
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _accept(self) -> None:
        if self.found:
            entry = self.found[self.list.currentIndex().row()]
            self.close()
            self._choose(entry)


def edit_field(parent: QWidget, field: Field, box: QRect, store: Callable[[str], None]) -> None:
    """Open a drop-down, or a line to type in, at a ``box`` of the screen."""
    if not field.choices:
        _type_field(parent, field, box, store)
        return
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for value, label in field.choices:
        action = menu.addAction(label.replace("&", "&&"), partial(store, value))
        action.setCheckable(True)
        action.setChecked(value == field.value)
    if field.typable:
        menu.addSeparator()
        menu.addAction("Other…", partial(_type_field, parent, field, box, store))
    menu.popup(box.bottomLeft())


def _type_field(parent: QWidget, field: Field, box: QRect, store: Callable[[str], None]) -> None:
    popup = _Popup(parent, "Value")
    popup.line.setText(field.value)
    popup.line.selectAll()

    def accept() -> None:
        popup.close()
        store(popup.line.text())

    popup.line.returnPressed.connect(accept)
    popup.resize(max(220, box.width() + 60), popup.sizeHint().height())
    popup.open_at(box.topLeft() - QPoint(4, 6))
