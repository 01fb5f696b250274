"""Shows a file that is too long to edit, a page at a time."""

from bisect import bisect_left, bisect_right
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from cmn_studio.errors import Position
from cmn_studio.studio.knowledge_files import Excerpt
from cmn_studio.ui.state.pages import Pages
from cmn_studio.ui.widgets.controls import ElidedLabel, icon_button, row
from cmn_studio.ui.widgets.find_bar import FindBar
from cmn_studio.ui.widgets.source_edit import SourceEdit


class Pager(QFrame):
    turned = Signal()

    def __init__(self, editor: SourceEdit, find: FindBar) -> None:
        super().__init__()
        self.setObjectName("card")
        self._editor, self._find, self._pages = editor, find, Pages(self)
        self.path: Path | None = None
        self.page = Excerpt("", 1, 0, 0)
        self.note = ElidedLabel()
        self.back = icon_button("chevron-left", "Previous page (Ctrl+PgUp)", lambda: self.turn(-1))
        self.on = icon_button("chevron-right", "Next page (Ctrl+PgDown)", lambda: self.turn(1))
        self.setLayout(row(self.note, self.back, self.on, margins=(10, 2, 6, 2)))
        editor.keys |= {"Ctrl+PgUp": lambda: self.turn(-1), "Ctrl+PgDown": lambda: self.turn(1)}
        find.file_searched.connect(self._search)
        self._pages.failed.connect(self.note.say)
        self.hide()

    def set_path(self, path: Path | None) -> None:
        """None hands the editor back, for typing."""
        self.path, self.page = path, Excerpt("", 1, 0, 0)
        self._pages.cancel()
        self.note.say("Reading…")
        self.setVisible(bool(path))
        self._editor.set_locked(bool(path))
        self._find.allow_replacing(not path)

    def go_to(self, line: int, column: int = 1) -> None:
        """Reads the page anew, since the file may have changed."""
        if path := self.path:
            self._pages.read(path, line, lambda page: self._show(page, Position("", line, column)))

    def turn(self, by: int) -> None:
        line = self.page.last + 1 if by > 0 else self.page.first - 1
        if 1 <= line <= self.page.total:
            self.go_to(line)

    def _show(self, page: Excerpt, position: Position) -> None:
        if page != self.page:
            self.page, counted = page, self._find.count.text()
            self._editor.load(page.text, page.first)
            self._find.count.say(counted)
        self._editor.go_to(position)
        self.back.setEnabled(page.first > 1)
        self.on.setEnabled(page.last < page.total)
        place = f"Lines {page.first:,} to {page.last:,} of {page.total:,}"
        self.note.say(f"{place}. Too long to type in; the concept graph can edit it.")
        self.turned.emit()

    def _search(self, text: str, by: int) -> None:
        def arrive(lines: list[int]) -> None:
            here = self._editor.line
            index = bisect_right(lines, here) if by > 0 else bisect_left(lines, here) - 1
            self._find.say_place(index % max(len(lines), 1), len(lines))
            if lines:
                self.go_to(lines[index % len(lines)])

        if self.path:
            self._pages.search(self.path, text, arrive)
