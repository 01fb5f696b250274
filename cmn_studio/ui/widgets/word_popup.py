"""A line to type a word in, with the words that hold what is typed listed under it."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QWidget

from cmn_studio.ui.widgets.popup import ENTER_KEYS, LIST_KEYS, Popup

MOST_LISTED = 50
LINES = 7


class WordPopup(Popup):
    """Enter takes the text as it is typed, unless the arrows have picked a listed word."""

    def __init__(
        self, parent: QWidget, name: str, words: Iterable[str], choose: Callable[[str], object]
    ) -> None:
        super().__init__(parent, name)
        self._words, self._choose = list(words), choose
        self.line.setPlaceholderText(name)
        self.list = QListWidget(self)
        self.list.setAccessibleName("Known words")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedHeight(LINES * (self.fontMetrics().height() + 6))
        self.list.itemClicked.connect(self._accept)
        self.column.addWidget(self.list)
        self.line.textChanged.connect(self._filter)
        self._filter()

    def set_words(self, words: Iterable[str]) -> None:
        self._words = list(words)
        if not self.list.selectedItems():
            self._filter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in LIST_KEYS:
            self.list.keyPressEvent(event)
        elif event.key() in ENTER_KEYS:
            self._accept()
        else:
            super().keyPressEvent(event)

    def _filter(self) -> None:
        text = self.line.text().strip().casefold()
        found = [word for word in self._words if text in word.casefold()]
        found.sort(key=lambda word: not word.casefold().lstrip("'").startswith(text))
        self.list.clear()
        self.list.addItems(found[:MOST_LISTED])
        self.list.setVisible(bool(found))
        self.column.activate()
        self.resize(240, self.sizeHint().height())

    def _accept(self) -> None:
        picked = self.list.selectedItems()
        word = picked[0].text() if picked else self.line.text().strip()
        self._choose(word)
        self.close()
