"""Why an answer is missing: the cause, and the closest proofs with the goals that break them."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit

from cmn_studio.explain.why_not_views import Line, WhyNot, outline
from cmn_studio.ui import wording
from cmn_studio.ui.panels.answers import absence
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.state.why_not import WhyNotSearch
from cmn_studio.ui.widgets.controls import ElidedLabel, Label, column
from cmn_studio.ui.widgets.frames import Content, Page, footer
from cmn_studio.ui.widgets.rows import Row, RowList

_INDENT = "\N{EN SPACE}" * 3
_MARKS = {"holds": "✓", "improbable": "✕", "failed": "✕", "untried": "?"}


class WhyNotPanel(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__("Why not")
        self._studio = studio
        self.search = WhyNotSearch(studio.workspace, studio.inspection)
        self._lines: list[Line] = []
        self.summary, self.notes = Label(wrap=True), Label(tone="warning", wrap=True)
        for label in (self.summary, self.notes):
            label.setContentsMargins(10, 6, 10, 6)
        self.list = RowList("Closest proofs", lines=1)
        self.content = Content(self.list)
        self.expected = QLineEdit()
        self.expected.setAccessibleName("Expected answer")
        self.method = ElidedLabel(tone="muted")
        asking = footer(Label("Expected", "muted"), self.expected, self.method)
        self.setLayout(column(self.summary, self.content, self.notes, asking))
        self.expected.editingFinished.connect(lambda: self.search.choose(self.expected.text()))
        self.list.chosen.connect(self._select)
        self.search.changed.connect(self._refresh)
        studio.inspection.query_changed.connect(self._forget_typed)

    def showEvent(self, event: QShowEvent) -> None:
        self.search.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.search.watch(False)

    def _forget_typed(self) -> None:
        self.expected.clear()
        self.search.choose("")

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        found = self.search.found
        lines = outline(found, wording.probability) if found else []
        if lines != self._lines:
            self._lines = lines
            self.list.show_rows([_row(number, line) for number, line in enumerate(lines)])
        self.summary.say(_sentence(found.summary) if found else "")
        self.summary.setVisible(bool(lines))
        self.notes.say("\n".join(map(_sentence, found.notes)) if found else "", "warning")
        self.notes.setVisible(bool(found and found.notes))
        self.method.say(found.method if found else "", "muted")
        self.expected.setPlaceholderText((found and found.answer) or "Type an answer")
        self.content.set_hint("" if lines else self._hint(found))

    def _hint(self, found: WhyNot | None) -> str:
        if found and found.cause == "holds":
            return f"The answer {found.summary}. Type another below to see why it is not given."
        if found:
            return _sentence(found.summary)
        if error := self.search.error:
            return wording.located(error)
        return absence(self._studio) or "Looking for the closest proofs…"

    def _select(self, number: int) -> None:
        line = self._lines[number]
        self._studio.selection.select_regions(line.regions)
        if line.source not in ("fact", "label"):
            self._studio.selection.select_module(line.source)
        if line.position:
            self._studio.knowledge.position_requested.emit(line.position)
            self.list.setFocus()  # The arrow keys go on through the lines.


def _sentence(text: str) -> str:
    """A name that opens it keeps its letter case."""
    return wording.sentence(text) if text.startswith(("the ", "no ", "unknown ")) else text


def _row(number: int, line: Line) -> Row:
    mark = f"{_MARKS[line.status]} " if line.status else ""
    figure = f"{line.source}  {line.figure}" if line.source else line.figure
    return Row(number, f"{_INDENT * line.depth}{mark}{line.text}", figure=figure)
