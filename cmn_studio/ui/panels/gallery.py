"""The gallery: a query, and every image ranked by how well it answers."""

from bisect import bisect_right

from PySide6.QtWidgets import QLineEdit, QWidget

from cmn_studio.studio.views import Hit
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.panels.tiles import TileGrid
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import (
    Choice,
    ElidedLabel,
    Label,
    action_push_button,
    column,
)
from cmn_studio.ui.widgets.frames import Content, footer, header

LIKELY = 0.5


class GalleryPanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio, self._retrieval = studio, studio.retrieval
        self.text = QLineEdit(placeholderText="Type a query and press Enter")
        self.text.setAccessibleName("Query to ask of all images")
        self.saved = Choice("Saved queries")
        self.saved.make_flexible(30)
        self.view = TileGrid(studio)
        self.content = Content(self.view)
        self.summary = ElidedLabel(tone="muted")
        self.warning = Label(tone="warning")
        find = action_push_button(actions["find"], "Find", primary=True)
        export = action_push_button(actions["export_results"], "Export CSV…")
        top = header("Gallery", self.text, self.saved, find)
        self.setLayout(column(top, self.content, footer(self.summary, self.warning, export)))
        self.text.textEdited.connect(studio.inspection.set_query)
        self.text.returnPressed.connect(actions["find"].trigger)
        self.saved.textActivated.connect(self._find_saved)
        self.view.opened.connect(self._open)
        self._retrieval.changed.connect(self._follow)
        self._retrieval.arrived.connect(self._summarise)
        self._follow()

    def _find_saved(self, title: str) -> None:
        self._studio.inspection.set_query(self._studio.workspace.overview.queries[title])
        if self._retrieval.can_start:
            self._retrieval.start()

    def _open(self, hit: Hit) -> None:
        self._studio.inspect(hit.image, self._retrieval.query, "image")

    def _follow(self) -> None:
        inspection, queries = self._studio.inspection, self._studio.workspace.overview.queries
        if self.text.text() != inspection.query:
            self.text.setText(inspection.query)
        self.saved.setPlaceholderText("Saved queries")
        self.saved.set_items(list(queries), inspection.saved_title)
        self.warning.say(self._warning())
        self._summarise()

    def _warning(self) -> str:
        if self._retrieval.is_outdated:
            return "Out of date: Ctrl+G searches again"
        stopped = self._retrieval.was_cancelled or self._retrieval.error
        return "Stopped early: Ctrl+G searches again" if stopped and self._retrieval.hits else ""

    def _summarise(self) -> None:
        retrieval, hits = self._retrieval, self._retrieval.hits
        likely = bisect_right(hits, -LIKELY, key=lambda hit: -hit.probability)
        images = wording.counted(len(self._studio.workspace.row_of), "image")
        summary = f"{len(hits):,} of {images} ranked   ·   {likely:,} at {LIKELY} or more"
        fault = f"   ·   {wording.located(retrieval.error)}" if retrieval.error else ""
        self.summary.say(summary + fault if hits else "")
        self.content.set_hint("" if hits else self._hint())

    def _hint(self) -> str:
        retrieval = self._retrieval
        if not self._studio.workspace.row_of:
            return "Drop a folder of photos on the window to search it."
        if retrieval.error:
            return f"No results: {wording.located(retrieval.error)}"
        if retrieval.is_running:
            return "Searching… Esc cancels."
        if retrieval.query and not retrieval.was_cancelled:
            return "No image has an answer to this query."
        return "Type a query or pick a saved one, and press Ctrl+G to rank all images by it."
