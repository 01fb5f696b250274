"""The query, as a canvas and as text, and the saved queries."""

from PySide6.QtCore import QTimer

from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.canvas import QueryCanvas
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.code_edit import CodeEdit
from cmn_studio.ui.widgets.completer import Completer
from cmn_studio.ui.widgets.controls import Choice, ElidedLabel, action_button, column, row
from cmn_studio.ui.widgets.frames import Page, frame

CANVAS_MILLISECONDS = 120
REFUSAL_MILLISECONDS = 6000
TEXT_LINES = 2
MOST_TEXT_LINES = 5


class QueryPanel(Page):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__("Query")
        self._studio, self._inspection = studio, studio.inspection
        self._on_canvas = ""
        self.canvas = QueryCanvas()
        self.text = CodeEdit("Query text")
        self.text.setPlaceholderText("Type a query, or double-click the canvas to add a node")
        self._fit_text()
        self.completer = Completer(self.text, studio.knowledge)
        self.message = ElidedLabel(tone="bad")
        self._message_bar = frame("body", row(self.message, margins=(8, 0, 8, 5)))
        self._message_bar.hide()
        self.saved = Choice("Saved queries")
        self.saved.make_flexible(30)
        names = ("save_query", "delete_query", "add_node", "run")
        self.set_tools(self.saved, *(action_button(actions[name]) for name in names))
        entry = frame("footer", column(self.text, self._message_bar))
        self.setLayout(column(self.canvas, entry))
        self._draw_soon = QTimer(self, singleShot=True, interval=CANVAS_MILLISECONDS)
        self._refusal_ends = QTimer(self, singleShot=True, interval=REFUSAL_MILLISECONDS)
        self._connect(studio)
        self._list_saved()

    def _connect(self, studio: Studio) -> None:
        inspection, knowledge = studio.inspection, studio.knowledge
        self.text.textChanged.connect(lambda: inspection.set_query(self.text.text()))
        self.text.blockCountChanged.connect(self._fit_text)
        self.saved.activated.connect(lambda index: inspection.set_query(self.saved.itemData(index)))
        self.canvas.query_edited.connect(self._take_from_canvas)
        self.canvas.goal_selected.connect(studio.selection.select_goal)
        self.canvas.refused.connect(self._show_refusal)
        self._draw_soon.timeout.connect(self._draw)
        self._refusal_ends.timeout.connect(self._show_fault)
        inspection.query_changed.connect(self._follow_query)
        inspection.explained.connect(self._draw)
        inspection.explained.connect(self._show_fault)
        studio.selection.step_changed.connect(self._follow_step)
        studio.workspace.changed.connect(self._list_saved)
        knowledge.vocabulary_changed.connect(
            lambda: self.canvas.set_vocabulary(knowledge.vocabulary)
        )

    def _fit_text(self) -> None:
        """A query in Atomese takes several lines."""
        lines = min(max(self.text.blockCount(), TEXT_LINES), MOST_TEXT_LINES)
        self.text.setFixedHeight(lines * self.text.fontMetrics().lineSpacing() + 16)

    def _take_from_canvas(self, query: str) -> None:
        self._on_canvas = query
        self._inspection.set_query(query)

    def _follow_query(self) -> None:
        self.text.replace_text(self._inspection.query)
        self.text.show_faults(())
        self._mark_saved()
        self._draw_soon.start()

    def _draw(self) -> None:
        """Waits for the answer or a pause, since most half-typed queries are not worth a layout."""
        if self._on_canvas != self._inspection.query:
            self._on_canvas = self._inspection.query
            self.canvas.set_query(self._on_canvas)
            self._follow_step()

    def _follow_step(self) -> None:
        step = self._studio.selection.step
        self.canvas.select_goal(step.goal if step else None)

    def _show_fault(self) -> None:
        error = self._inspection.error
        position = error.position if error else None
        if error and position and position.file == "query":
            self.text.show_faults([error])
            self._say(f"Line {position.line}, column {position.column}: {error.message}", "bad")
        elif error or not self._refusal_ends.isActive():
            self._say(wording.located(error) if error else "", "bad")

    def _show_refusal(self, reason: str) -> None:
        self._say(reason, "warning")
        self._refusal_ends.start()

    def _say(self, message: str, tone: str) -> None:
        self.message.say(message, tone)
        self._message_bar.setVisible(bool(message))

    def _list_saved(self) -> None:
        queries = list(self._studio.workspace.overview.queries.items())
        listed = [
            (self.saved.itemText(n), self.saved.itemData(n)) for n in range(self.saved.count())
        ]
        if queries != listed:
            self.saved.clear()
            for title, query in queries:
                self.saved.addItem(title, query)
        self.saved.setPlaceholderText("Saved queries" if queries else "No saved queries yet")
        self._mark_saved()

    def _mark_saved(self) -> None:
        self.saved.setCurrentIndex(self.saved.findText(self._inspection.saved_title or ""))
