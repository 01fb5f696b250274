"""The node palette, and the editors of a node's fields."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QMenu,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from cmn_studio.ui.canvas.model.catalogue import Entry, search
from cmn_studio.ui.canvas.model.faces import Field
from cmn_studio.ui.graphs.theme import Theme
from cmn_studio.ui.widgets.popup import ENTER_KEYS, LIST_KEYS, Popup
from cmn_studio.ui.widgets.word_popup import WordPopup

MOST_IN_A_MENU = 16


class NodePalette(Popup):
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
        if event.key() in LIST_KEYS:
            self.list.keyPressEvent(event)
        elif event.key() in ENTER_KEYS:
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
    if field.typable and len(field.choices) > MOST_IN_A_MENU:
        words = (value for value, _ in field.choices)
        WordPopup(parent, "Any word", words, lambda w: store(w or field.value)).open_at(
            box.bottomLeft()
        )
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
    popup = Popup(parent, "Value")
    popup.line.setText(field.value)
    popup.line.selectAll()

    def accept() -> None:
        popup.close()
        store(popup.line.text())

    popup.line.returnPressed.connect(accept)
    popup.resize(max(220, box.width() + 60), popup.sizeHint().height())
    popup.open_at(box.topLeft() - QPoint(4, 6))
