"""The editor for whole files."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from cmn_studio.errors import Position, StudioError
from cmn_studio.syntax.atomese.atoms import NODES, SPELLINGS
from cmn_studio.ui.style import theme
from cmn_studio.ui.widgets import dialects
from cmn_studio.ui.widgets.code_edit import KEEP, CodeEdit, Move, selection
from cmn_studio.ui.widgets.highlighter import utf16_length

_INDENT = "    "
_ATOM_INDENT = "  "
_MARKED_IN_LINE = 20


def pattern_of(sought: str) -> re.Pattern[str]:
    return re.compile(re.escape(sought), re.IGNORECASE)


class SourceEdit(CodeEdit):
    """For whole files: adds line numbers, and writes each fault at the end of its line."""

    def __init__(self, name: str) -> None:
        self.file_name = ""
        """Its ending says which notation the text is in."""
        super().__init__(name)
        self._gutter = _Gutter(self)
        self._sought = ""
        self.keys |= {"Ctrl+/": self.toggle_comment, "Return": self._break_line}
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.blockCountChanged.connect(self._place_gutter)
        self.updateRequest.connect(lambda *_: self._gutter.update())
        self.verticalScrollBar().valueChanged.connect(self.mark)

    @property
    def dialect(self) -> dialects.Dialect:
        return dialects.of_file(self.file_name)

    @property
    def line(self) -> int:
        """The number of the caret's line."""
        return self.textCursor().blockNumber() + self.first_line

    def load(self, text: str, first_line: int = 1) -> None:
        self.first_line, self.faults = first_line, {}
        self.setPlainText(text)
        self._place_gutter()

    def set_locked(self, locked: bool) -> None:
        """Unlike ``setReadOnly``, this keeps the caret."""
        flags = Qt.TextInteractionFlag
        selectable = flags.TextSelectableByMouse | flags.TextSelectableByKeyboard
        self.setTextInteractionFlags(selectable if locked else flags.TextEditorInteraction)

    def show_matches(self, sought: str) -> None:
        self._sought = sought
        self.mark()

    def toggle_comment(self) -> None:
        """Of the selected lines; they are uncommented if all are comments."""
        if self.isReadOnly():
            return
        cursor, document = self.textCursor(), self.document()
        first = document.findBlock(cursor.selectionStart()).blockNumber()
        last = document.findBlock(cursor.selectionEnd() - cursor.hasSelection()).blockNumber()
        blocks = [document.findBlockByNumber(number) for number in range(first, last + 1)]
        comment = re.compile(rf"\s*({self.dialect.comment} ?)")
        written = [(block, comment.match(block.text())) for block in blocks if block.text().strip()]
        commented = all(mark for _, mark in written)
        cursor.beginEditBlock()
        for block, mark in written:
            start, end = mark.span(1) if mark and commented else (0, 0)
            cursor.setPosition(block.position() + start)
            cursor.setPosition(block.position() + end, KEEP)
            cursor.insertText("" if commented else f"{self.dialect.comment} ")
        cursor.endEditBlock()

    def _break_line(self) -> None:
        """Indents a rule's body, and stops indenting behind its full stop."""
        line = self.around_caret()[0].rpartition("\n")[2]
        tokens = self.dialect.token.finditer(line)
        code = [token.group() for token in tokens if token.lastgroup not in ("space", "comment")]
        indent = line[: len(line) - len(line.lstrip())]
        if self.dialect is dialects.ATOMESE:
            indent = _atom_indent(code, indent)
        elif code and code[-1] in (":-", ",", "."):
            indent = "" if code[-1] == "." else indent or _INDENT
        if not self.isReadOnly():
            self.insertPlainText("\n" + indent)
            self.ensureCursorVisible()

    def go_to(self, position: Position) -> None:
        self.setTextCursor(self.cursor_at(position))
        self.centerCursor()

    def show_faults(self, errors: Sequence[StudioError]) -> None:
        """Scrolls to a new fault near the caret, but never takes the caret out of view."""
        new = {error.position.line for error in errors if error.position} - self.faults.keys()
        super().show_faults(errors)
        caret, bar = self.line, self.verticalScrollBar()
        line = min(new, key=lambda number: abs(number - caret), default=None)
        if line is not None and self.hasFocus() and abs(line - caret) < bar.pageStep():
            row = line - self.first_line
            bar.setValue(min(max(bar.value(), row + 2 - bar.pageStep()), row))
            self.ensureCursorVisible()

    def visible_lines(self) -> list[tuple[int, QRect]]:
        """Each line's number, with the place just past its last character."""
        lines, block = [], self.firstVisibleBlock()
        while block.isValid():
            cursor = QTextCursor(block)
            cursor.movePosition(Move.EndOfBlock)
            end = self.cursorRect(cursor)
            if end.top() > self.viewport().height():
                break
            lines.append((block.blockNumber() + self.first_line, end))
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
        digits = max(2, len(str(self.blockCount() + self.first_line - 1)))
        width = self.fontMetrics().horizontalAdvance("0" * digits) + 16
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())

    def _marks(self) -> list[QTextEdit.ExtraSelection]:
        band = QTextCharFormat()
        band.setBackground(QColor(theme.current().window))
        band.setProperty(QTextFormat.Property.FullWidthSelection, True)
        cursor = self.textCursor()
        cursor.clearSelection()
        found = QTextCharFormat()
        found.setBackground(QColor(theme.current().tint))
        matches = (selection(match, found) for match in self._visible_matches())
        return [selection(cursor, band), *matches, *super()._marks()]

    def _visible_matches(self) -> Iterator[QTextCursor]:
        for block in self.visible_blocks() if self._sought else ():
            for match in islice(pattern_of(self._sought).finditer(block.text()), _MARKED_IN_LINE):
                yield self.span(block.position(), match)

    def span(self, origin: int, match: re.Match[str]) -> QTextCursor:
        """Selects a match in a text that starts at ``origin`` of the document."""
        cursor = QTextCursor(self.document())
        cursor.setPosition(origin + utf16_length(match.string[: match.start()]))
        cursor.setPosition(cursor.position() + utf16_length(match.group()), KEEP)
        return cursor


def _atom_indent(code: Sequence[str], indent: str) -> str:
    """Further in behind an open bracket or a link's type, and further out as brackets close."""
    opened = code.count("(") - code.count(")")
    is_link = len(code) == 1 and SPELLINGS.get(code[0], "Node") not in NODES
    if opened > 0 or is_link:
        return indent + _ATOM_INDENT
    return indent[: max(len(indent) + opened * len(_ATOM_INDENT), 0)]


class _Gutter(QWidget):
    def __init__(self, editor: SourceEdit) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, editor = theme.current(), self._editor
        current = editor.line
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.base))
            painter.setFont(editor.font())
            for number, end in editor.visible_lines():
                plain = colours.text if number == current else colours.faint
                painter.setPen(QColor(colours.bad if number in editor.faults else plain))
                place = QRect(0, end.top(), self.width() - 6, end.height())
                painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(number))
