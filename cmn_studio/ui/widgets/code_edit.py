"""Text editors for rules and queries."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from cmn_studio.errors import Position, StudioError
from cmn_studio.ui.style import theme
from cmn_studio.ui.widgets.highlighter import Highlighter, utf16_length

_Move = QTextCursor.MoveOperation
_KEEP = QTextCursor.MoveMode.KeepAnchor


class CodeEdit(QPlainTextEdit):
    """Highlights the notation and underlines located faults."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.faults: dict[int, StudioError] = {}
        """The first fault of each line, by its number."""
        self._theme = theme.current()
        self._highlighter = Highlighter(self.document())
        self.setAccessibleName(name)
        self.setFont(theme.code_font())
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(6)

    def text(self) -> str:
        """Unlike ``toPlainText``, this leaves no-break spaces as they are."""
        return self.document().toRawText().replace("\u2029", "\n")

    def replace_text(self, text: str) -> None:
        """Keeps the caret, the scroll position and the editor's own undo history."""
        if text == self.text():
            return
        cursor, scrolled = self.textCursor(), self.verticalScrollBar().value()
        place = cursor.position()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        cursor.setPosition(min(place, cursor.position()))
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)

    def show_faults(self, errors: Sequence[StudioError]) -> None:
        self.faults = {e.position.line: e for e in reversed(errors) if e.position}
        self._mark()

    def cursor_at(self, position: Position) -> QTextCursor:
        block = self.document().findBlockByNumber(min(position.line, self.blockCount()) - 1)
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + utf16_length(block.text()[: position.column - 1]))
        return cursor

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if _is_redo(event):
                event.accept()
                return True
        elif event.type() == QEvent.Type.PaletteChange and self._theme is not theme.current():
            self._theme = theme.current()
            self._highlighter.rehighlight()
            self._mark()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _is_redo(event):
            self.redo()
        else:
            super().keyPressEvent(event)

    def _mark(self) -> None:
        self.setExtraSelections(self._marks())

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        underline = QTextCharFormat()
        underline.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        underline.setUnderlineColor(QColor(theme.current().bad))
        places = [error.position for error in self.faults.values() if error.position]
        return [_selection(self._token_at(place), underline) for place in places]

    def _token_at(self, position: Position) -> QTextCursor:
        cursor = self.cursor_at(position)
        cursor.movePosition(_Move.EndOfWord, _KEEP)
        if not cursor.hasSelection():
            cursor.movePosition(_Move.Left if cursor.atBlockEnd() else _Move.Right, _KEEP)
        return cursor


class SourceEdit(CodeEdit):
    """For whole files: adds line numbers, and writes each fault at the end of its line."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._gutter = _Gutter(self)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.blockCountChanged.connect(self._place_gutter)
        self.updateRequest.connect(lambda *_: self._gutter.update())
        self.cursorPositionChanged.connect(self._mark)

    def go_to(self, position: Position) -> None:
        self.setTextCursor(self.cursor_at(position))
        self.centerCursor()

    def show_faults(self, errors: Sequence[StudioError]) -> None:
        """Scrolls to a new fault near the caret, but never takes the caret out of view."""
        new = {error.position.line for error in errors if error.position} - self.faults.keys()
        super().show_faults(errors)
        caret, bar = self.textCursor().blockNumber() + 1, self.verticalScrollBar()
        line = min(new, key=lambda number: abs(number - caret), default=None)
        if line is not None and self.hasFocus() and abs(line - caret) < bar.pageStep():
            bar.setValue(min(max(bar.value(), line + 1 - bar.pageStep()), line - 1))
            self.ensureCursorVisible()

    def visible_lines(self) -> list[tuple[int, QRect]]:
        """Each line's number, with the place just past its last character."""
        lines, block = [], self.firstVisibleBlock()
        while block.isValid():
            cursor = QTextCursor(block)
            cursor.movePosition(_Move.EndOfBlock)
            end = self.cursorRect(cursor)
            if end.top() > self.viewport().height():
                break
            lines.append((block.blockNumber() + 1, end))
            block = block.next()
        return lines

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.faults:
            return
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(theme.current().bad))
            for number, end in self.visible_lines():
                if fault := self.faults.get(number):
                    room = self.viewport().width() - end.right() - 24
                    text = self.fontMetrics().elidedText(
                        fault.message, Qt.TextElideMode.ElideRight, room
                    )
                    painter.drawText(QRect(end.right() + 20, end.top(), room, end.height()), text)

    def _place_gutter(self) -> None:
        digits = max(2, len(str(self.blockCount())))
        width = self.fontMetrics().horizontalAdvance("0" * digits) + 16
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        band = QTextCharFormat()
        band.setBackground(QColor(theme.current().window))
        band.setProperty(QTextFormat.Property.FullWidthSelection, True)
        cursor = self.textCursor()
        cursor.clearSelection()
        return [_selection(cursor, band), *super()._marks()]


class _Gutter(QWidget):
    def __init__(self, editor: SourceEdit) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, editor = theme.current(), self._editor
        current = editor.textCursor().blockNumber() + 1
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.base))
            painter.setFont(editor.font())
            for number, end in editor.visible_lines():
                plain = colours.text if number == current else colours.faint
                painter.setPen(QColor(colours.bad if number in editor.faults else plain))
                place = QRect(0, end.top(), self.width() - 6, end.height())
                painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(number))


def _is_redo(event: QKeyEvent) -> bool:
    """Qt's editors know only the platform's own redo key, and the window offers both."""
    return QKeySequence(event.keyCombination()) == QKeySequence("Ctrl+Y")


def _selection(cursor: QTextCursor, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
    selection = QTextEdit.ExtraSelection()
    selection.cursor, selection.format = cursor, style
    return selection
