"""The most probable stable model of the image on screen, searched only while it is in view."""

from PySide6.QtCore import QObject, Signal

from cmn_studio.errors import StudioError
from cmn_studio.explain.stable_views import StableModel
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace


class StableSearch(QObject):
    """``model`` is None while it is awaited, and where there is an ``error``."""

    changed = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection = workspace, inspection
        self.model: StableModel | None = None
        self.error: StudioError | None = None
        self.observes = self._watched = False
        self._requested: object = None
        inspection.image_changed.connect(self._forget)
        inspection.asked.connect(self._retry)
        inspection.explained.connect(self._update)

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

    def watch(self, watching: bool) -> None:
        self._watched = watching
        self._update()

    def _forget(self) -> None:
        self._requested = None
        self._workspace.link.abandon(lambda call: call.operation == "most_probable")
        self._accept(None)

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
            task = Task(
                self._accept,
                lambda error: self._accept(None, error),
                lambda: self._accept(None, StudioError("cancelled; Ctrl+Enter asks again")),
                title="Searching stable models",
            )
            workspace.request(Lane.ANALYSIS, task, "most_probable", *arguments, facts=facts)
            self._accept(None)

    def _accept(self, model: StableModel | None, error: StudioError | None = None) -> None:
        self.model, self.error = model, error
        self.changed.emit()
