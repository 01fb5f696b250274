"""The list of completions under an editor's caret."""

import re

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent

from cmn_studio.ui import atomese_completion, completion
from cmn_studio.ui.completion import Offer, Spot
from cmn_studio.ui.state.knowledge import Knowledge
from cmn_studio.ui.widgets.code_edit import KEEP, CodeEdit, key_name
from cmn_studio.ui.widgets.dialects import ATOMESE
from cmn_studio.ui.widgets.highlighter import utf16_length
from cmn_studio.ui.widgets.rows import Row, RowList

WIDTH = 400
ROWS = 8
_MOVES = {"Up": -1, "Down": 1, "PgUp": -ROWS, "PgDown": ROWS}
_LIST_KEYS = ("Esc", "Tab", "Return", *_MOVES)


class Completer(QObject):
    """The list lies over the window and takes no focus, so every other key works as ever."""

    def __init__(self, editor: CodeEdit, knowledge: Knowledge) -> None:
        super().__init__(editor)
        self._editor, self._knowledge = editor, knowledge
        self._spot: Spot | None = None
        self._offers = completion.offers
        self._concepts: list[str] = []
        self.list = RowList("Completions", lines=1)
        self.list.setParent(editor)
        self.list.hide()
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setStyleSheet("QListView { border: 1px solid palette(mid); }")
        self.list.chosen.connect(self._accept)
        self._typing = QTimer(self, singleShot=True, interval=0)
        self._typing.timeout.connect(lambda: self.offer(asked=False))
        editor.keys["Ctrl+Space"] = self.offer
        editor.cursorPositionChanged.connect(self._follow_caret)
        editor.verticalScrollBar().valueChanged.connect(self._follow_scroll)
        editor.installEventFilter(self)

    def offer(self, *, asked: bool = True) -> None:
        """Unless ``asked``, it waits for a first letter or for a place among arguments."""
        editor, vocabulary = self._editor, self._knowledge.vocabulary
        notation = atomese_completion if editor.dialect is ATOMESE else completion
        self._offers = notation.offers
        spot = notation.spot_between(*editor.around_caret()) if editor.hasFocus() else None
        if not spot or editor.isReadOnly() or not (asked or spot.typed or spot.functor):
            self.close()
            return
        self._spot = spot
        if not (wanted := notation.wants_concepts(spot, vocabulary)):
            self._concepts = []
        self._show(spot)
        if wanted:
            self._knowledge.find_concepts(spot.stem, lambda names: self._add(spot, names))

    def close(self) -> None:
        self._spot = None
        self._typing.stop()
        self.list.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self.close()
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        name, is_press = key_name(event), event.type() == QEvent.Type.KeyPress
        if is_press and name in _LIST_KEYS and self._typing.isActive() and self.list.isVisible():
            self.offer(asked=False)
        if name in _LIST_KEYS and self.list.isVisible():
            event.accept()
            return not is_press or self._steer(name)
        if is_press and _types(event, name, is_open=self._spot is not None):
            self._typing.start()
        elif is_press and event.text():
            self.close()
        return False

    def _steer(self, key: str) -> bool:
        """False leaves the key to the editor."""
        row, rows = self.list.currentIndex().row(), self.list.rows
        if key in _MOVES:
            self.list.select(rows[min(max(row + _MOVES[key], 0), len(rows) - 1)].key)
        elif key == "Esc":
            self.close()
        elif key == "Return" and row < 0:
            self.close()
            return False
        elif isinstance(offer := rows[max(row, 0)].key, Offer):
            self._accept(offer)
        return True

    def _follow_caret(self) -> None:
        if not self._typing.isActive():
            self.close()

    def _follow_scroll(self) -> None:
        if not self._editor.viewport().rect().intersects(self._editor.cursorRect()):
            self._follow_caret()
        elif self._spot and self.list.isVisible():
            self._place(self._spot)

    def _add(self, spot: Spot, concepts: list[str]) -> None:
        if spot is self._spot:
            self._concepts = concepts
            self._show(spot, keeping=True)

    def _show(self, spot: Spot, *, keeping: bool = False) -> None:
        found = self._offers(spot, self._knowledge.vocabulary, self._concepts)
        if all(offer.text == spot.typed for offer in found):
            self.list.hide()
            return
        row = self.list.currentIndex().row() if keeping and self.list.isVisible() else -1
        # Enter still breaks the line where nothing is begun, or the word is whole already.
        first = found[0] if spot.typed and found[0].text != spot.typed else None
        chosen = self.list.rows[row].key if row > 0 else first
        self.list.show_rows([Row(o, o.label, figure=o.note) for o in found], chosen)
        self._place(spot)

    def _place(self, spot: Spot) -> None:
        editor, window = self._editor, self._editor.window()
        if self.list.parent() is not window:
            self.list.setParent(window)
        caret = editor.cursorRect()
        left = caret.left() - editor.fontMetrics().horizontalAdvance(spot.typed) - 10
        corner = editor.viewport().mapTo(window, QPoint(left, caret.bottom() + 2))
        height = min(len(self.list.rows), ROWS) * self.list.sizeHintForRow(0) + 2
        fits = corner.y() + height <= window.height()
        top = corner.y() if fits else corner.y() - caret.height() - height - 2
        self.list.setGeometry(max(min(corner.x(), window.width() - WIDTH), 0), top, WIDTH, height)
        self.list.show()
        self.list.raise_()

    def _accept(self, offer: Offer) -> None:
        if (spot := self._spot) is None:
            return
        after, cursor = self._editor.around_caret()[1], self._editor.textCursor()
        quote = spot.typed[:1] if spot.stem != spot.typed else ""
        ending = re.escape(quote or "(") + "?" if quote or offer.text.endswith("(") else ""
        rest = found.group() if (found := re.match(rf"\w*{ending}", after)) else ""
        caret = cursor.position()
        cursor.setPosition(caret - utf16_length(spot.typed))
        cursor.setPosition(caret + (utf16_length(rest) if spot.typed else 0), KEEP)
        cursor.insertText(offer.text)
        self._editor.setTextCursor(cursor)
        self.close()
        if offer.text.endswith("("):
            self.offer(asked=False)


def _types(event: QKeyEvent, name: str, *, is_open: bool) -> bool:
    return is_open if name == "Backspace" else bool(event.text()) and event.text().isprintable()
