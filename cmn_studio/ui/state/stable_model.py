"""The most probable stable model of the image on screen, searched only while it is in view."""

from cmn_studio.explain.stable_views import StableModel
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.search import Search
from cmn_studio.ui.state.workspace import Workspace


class StableSearch(Search[StableModel]):
    operation, title = "most_probable", "Searching stable models"

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace, inspection)
        self.observes = False
        inspection.image_changed.connect(self._forget)
        inspection.asked.connect(self._retry)

    @property
    def observation(self) -> str | None:
        """The chosen answer as a goal; or the query, where it has no probability to choose by."""
        inspection = self._inspection
        if not (self.observes and inspection.query.strip()):
            return None
        if not inspection.fresh or not (why := inspection.explanation) or why.claim is None:
            return inspection.query
        return why.claim

    def observe(self, observes: bool) -> None:
        self.observes = observes
        self._update()

    def _retry(self) -> None:
        if self.error:
            self._requested = None

    def _update(self) -> None:
        inspection, workspace = self._inspection, self._workspace
        if not self._watched or inspection.is_waiting:
            return
        if self.observes and not (inspection.fresh or inspection.error):
            return
        arguments, facts = (inspection.image, self.observation), inspection.reasoning["facts"]
        wanted = arguments, facts, workspace.folder, workspace.overview.fingerprint
        if wanted != self._requested:
            self._requested = wanted
            self._request(*arguments, facts=facts)
