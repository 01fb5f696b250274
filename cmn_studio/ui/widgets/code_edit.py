"""A text editor for rules and queries."""

from collections.abc import Callable, Iterator, Sequence

from PySide6.QtCore import QEvent, QSignalBlocker
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QPaintEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from cmn_studio.errors import Position, StudioError
from cmn_studio.ui.style import theme
from cmn_studio.ui.widgets import dialects
from cmn_studio.ui.widgets.highlighter import Highlighter, utf16_length

Move = QTextCursor.MoveOperation
KEEP = QTextCursor.MoveMode.KeepAnchor
_NEARBY_LINES = 60
_NEARBY_LENGTH = 8000
_CHUNK = 4096


class CodeEdit(QPlainTextEdit):
    """Highlights the notation, pairs brackets and underlines located faults."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.faults: dict[int, StudioError] = {}
        """The first fault of each line, by its number."""
        self.first_line = 1
        """The number of the top line, where the text is a page of a file."""
        # Qt's editors know only the platform's own redo key, and the window offers both.
        self.keys: dict[str, Callable[[], object]] = {"Ctrl+Y": self.redo}
        """What keys do here, whatever they do in the rest of the window."""
        self._theme = theme.current()
        self._highlighter = Highlighter(self.text)
        self.setAccessibleName(name)
        self.setFont(theme.code_font())
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(6)
        self.textChanged.connect(self._highlighter.forget)
        self.cursorPositionChanged.connect(self.mark)

    @property
    def dialect(self) -> dialects.Dialect:
        """A query's notation shows in how it starts."""
        return dialects.of_query(self.text())

    def text(self) -> str:
        """Unlike ``toPlainText``, this leaves no-break spaces as they are."""
        return self.document().toRawText().replace("\u2029", "\n")

    def replace_text(self, text: str) -> None:
        """Changes only the part that differs, so the caret, the view and undo are kept."""
        if text == (old := self.text()):
            return
        start = _shared_length(old, text)
        tail = _shared_length(old[start:][::-1], text[start:][::-1])
        cursor = QTextCursor(self.document())
        cursor.setPosition(utf16_length(old[:start]))
        cursor.setPosition(utf16_length(old[: len(old) - tail]), KEEP)
        cursor.beginEditBlock()  # Or undo would take it back together with the typing before it.
        cursor.insertText(text[start : len(text) - tail])
        cursor.endEditBlock()

    def around_caret(self) -> tuple[str, str]:
        """The nearby text before the caret and after it."""
        before, after = self.textCursor(), self.textCursor()
        before.clearSelection()
        after.clearSelection()
        before.movePosition(Move.StartOfBlock, KEEP)
        before.movePosition(Move.PreviousBlock, KEEP, _NEARBY_LINES)
        after.movePosition(Move.NextBlock, KEEP, _NEARBY_LINES)
        after.movePosition(Move.EndOfBlock, KEEP)
        above, below = (part.selectedText().replace("\u2029", "\n") for part in (before, after))
        return above[-_NEARBY_LENGTH:], below[:_NEARBY_LENGTH]

    def show_faults(self, errors: Sequence[StudioError]) -> None:
        shown = range(self.first_line, self.first_line + self.blockCount())
        located = ((e.position.line, e) for e in reversed(errors) if e.position)
        self.faults = {line: error for line, error in located if line in shown}
        self.mark()

    def cursor_at(self, position: Position) -> QTextCursor:
        number = min(max(position.line - self.first_line, 0), self.blockCount() - 1)
        block = self.document().findBlockByNumber(number)
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + utf16_length(block.text()[: position.column - 1]))
        return cursor

    def visible_blocks(self) -> Iterator[QTextBlock]:
        block = self.firstVisibleBlock()
        for _ in range(self.viewport().height() // self.fontMetrics().height() + 2):
            if block.isValid():
                yield block
                block = block.next()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if key_name(event) in self.keys:
                event.accept()
                return True
        elif event.type() == QEvent.Type.PaletteChange and self._theme is not theme.current():
            self._theme = theme.current()
            self.mark()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if run := self.keys.get(key_name(event)):
            run()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QSignalBlocker(self):  # Qt reports new colours as a change of the text.
            self._highlighter.colour(list(self.visible_blocks()), self.dialect)
        super().paintEvent(event)

    def mark(self) -> None:
        self.setExtraSelections(self._marks())

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        underline, paired = QTextCharFormat(), QTextCharFormat()
        underline.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        underline.setUnderlineColor(QColor(theme.current().bad))
        paired.setBackground(QColor(theme.current().line))
        places = [error.position for error in self.faults.values() if error.position]
        return [
            *(selection(self._token_at(place), underline) for place in places),
            *(selection(cursor, paired) for cursor in self._brackets()),
        ]

    def _brackets(self) -> Iterator[QTextCursor]:
        """The bracket beside the caret, and its partner."""
        before, after = self.around_caret()
        if not {before[-1:], after[:1]} & set("()[]{}"):
            return
        text, caret = before + after, self.textCursor().position() - utf16_length(before)
        every = _bracket_pairs(text, self.dialect)
        pairs = (pair for pair in every if {len(before) - 1, len(before)} & {*pair})
        for place in next(pairs, ()):
            cursor = self.textCursor()
            cursor.setPosition(caret + utf16_length(text[:place]))
            cursor.movePosition(Move.NextCharacter, KEEP)
            yield cursor

    def _token_at(self, position: Position) -> QTextCursor:
        cursor = self.cursor_at(position)
        cursor.movePosition(Move.EndOfWord, KEEP)
        if not cursor.hasSelection():
            cursor.movePosition(Move.Left if cursor.atBlockEnd() else Move.Right, KEEP)
        return cursor


def key_name(event: QKeyEvent) -> str:
    return QKeySequence(event.keyCombination()).toString()


def selection(cursor: QTextCursor, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
    extra = QTextEdit.ExtraSelection()
    extra.cursor, extra.format = cursor, style
    return extra


def _bracket_pairs(text: str, dialect: dialects.Dialect) -> Iterator[tuple[int, int]]:
    opened: list[int] = []
    for token in dialect.token.finditer(text):
        if (mark := token.group()) in ("(", "[", "{"):
            opened.append(token.start())
        elif mark in (")", "]", "}") and opened:
            yield opened.pop(), token.start()
        elif token.lastgroup == "end":
            opened.clear()


def _shared_length(one: str, other: str) -> int:
    """Of their beginnings; compared in chunks first, since files are long and edits small."""
    length, most = 0, min(len(one), len(other))
    for step in (_CHUNK, 1):
        while length + step <= most and one.startswith(other[length : length + step], length):
            length += step
    return length
