"""Find and replace in the file that is being edited."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from cmn_studio.ui.widgets.code_edit import key_name
from cmn_studio.ui.widgets.controls import Label, button, icon_button, row
from cmn_studio.ui.widgets.highlighter import utf16_length
from cmn_studio.ui.widgets.source_edit import SourceEdit, pattern_of
from cmn_studio.words import counted


class FindBar(QFrame):
    """Letter case is ignored. A read-only editor holds a page, so its file is searched instead."""

    file_searched = Signal(str, int)
    """With the step: 1 for the next line that holds the text, and -1 for the one before."""

    def __init__(self, editor: SourceEdit) -> None:
        super().__init__()
        self.setObjectName("header")
        self._editor = editor
        self.sought, self.replacement = _field("Find"), _field("Replace with")
        self.count = Label(tone="muted")
        self.one, self.all = button("Replace", self.replace), button("All", self.replace_all)
        steps = (
            icon_button("chevron-up", "Previous match (Shift+F3)", lambda: self.step(-1)),
            icon_button("chevron-down", "Next match (F3)", lambda: self.step(1)),
        )
        leave = icon_button("close", "Close (Esc)", self.leave)
        parts = (self.sought, self.count, *steps, self.replacement, self.one, self.all, leave)
        self.setLayout(row(*parts, margins=(8, 4, 6, 4), gap=4))
        self._keys: dict[str, Callable[[], object]] = {
            "Ctrl+F": self.open,
            "F3": lambda: self.step(1),
            "Shift+F3": lambda: self.step(-1),
        }
        editor.keys |= self._keys
        self._keys |= {"Esc": self.leave, "Shift+Return": lambda: self.step(-1)}
        self.sought.textEdited.connect(lambda: self.step(0))
        self.sought.returnPressed.connect(lambda: self.step(1))
        self.replacement.returnPressed.connect(self.replace)
        editor.textChanged.connect(self.count.clear)
        for field in (self.sought, self.replacement):
            field.installEventFilter(self)
        self.hide()

    def open(self) -> None:
        if (selected := self._editor.textCursor().selectedText()) and "\u2029" not in selected:
            self.sought.setText(selected)
        self.show()
        self._editor.show_matches(self.sought.text())
        self.sought.setFocus()
        self.sought.selectAll()

    def leave(self) -> None:
        self._editor.show_matches("")
        self._editor.setFocus()
        self.hide()

    def allow_replacing(self, allowed: bool) -> None:
        for widget in (self.replacement, self.one, self.all):
            widget.setVisible(allowed)

    def step(self, by: int) -> None:
        """With 0, a match at the caret will do."""
        editor, sought = self._editor, self.sought.text()
        self.show()
        editor.show_matches(sought)
        if sought and not editor.isReadOnly():
            self._select(sought, by)
        elif sought and by:
            self.count.say("Searching…", "muted")
            self.file_searched.emit(sought, by)
        else:
            self.count.say("Enter searches" if sought else "", "muted")

    def say_place(self, index: int, total: int) -> None:
        text, tone = (f"{index + 1:,} of {total:,}", "muted") if total else ("No match", "bad")
        self.count.say(text, tone)

    def replace(self) -> None:
        cursor, sought = self._editor.textCursor(), self.sought.text()
        if sought and pattern_of(sought).fullmatch(cursor.selectedText()):
            cursor.insertText(self.replacement.text())
            self._editor.setTextCursor(cursor)
        self.step(0)

    def replace_all(self) -> None:
        if sought := self.sought.text():
            replacement = self.replacement.text()
            text, count = pattern_of(sought).subn(lambda _: replacement, self._editor.text())
            self._editor.replace_text(text)
            self.count.say(counted(count, "replacement"), "muted")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or key_name(event) not in self._keys:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self._keys[key_name(event)]()
        return True

    def _select(self, sought: str, by: int) -> None:
        editor, pattern = self._editor, pattern_of(sought)
        text, cursor = editor.text(), editor.textCursor()
        start = _code_points(text, cursor.selectionEnd() if by > 0 else cursor.selectionStart())
        if not (matches := list(pattern.finditer(text))):
            self.say_place(0, 0)
            return
        index = (len(pattern.findall(text, 0, start)) - (by < 0)) % len(matches)
        editor.setTextCursor(editor.span(0, matches[index]))
        self.say_place(index, len(matches))


def _code_points(text: str, units: int) -> int:
    """How many characters the first ``units`` of UTF-16 hold."""
    if utf16_length(text[:units]) == units:
        return units
    return len(text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore"))


def _field(name: str) -> QLineEdit:
    field = QLineEdit(placeholderText=name)
    field.setAccessibleName(name)
    return field
