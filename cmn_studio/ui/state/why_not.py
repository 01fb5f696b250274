"""Why an answer is missing, searched only while it is in view and after the answers have come."""

from PySide6.QtCore import QObject, Signal

from cmn_studio.errors import StudioError
from cmn_studio.explain.why_not_views import WhyNot
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace


class WhyNotSearch(QObject):
    """``found`` is None while it is awaited, and where there is an ``error``."""

    changed = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection = workspace, inspection
        self.found: WhyNot | None = None
        self.error: StudioError | None = None
        self._typed, self._watched = "", False
        self._requested: object = None
        inspection.asked.connect(self._forget)
        inspection.explained.connect(self._update)
        inspection.questions_changed.connect(self._update)

    @property
    def answer(self) -> str | None:
        """The typed one, or else a chosen or stored one that the model does not give."""
        inspection = self._inspection
        if self._typed or not (inspection.fresh and (why := inspection.explanation)):
            return self._typed or None
        others = (a for a in (why.answer, inspection.stored_answer) if a != why.result.best)
        return next(filter(None, others), None)

    def choose(self, typed: str) -> None:
        self._typed = typed.strip()
        self._update()

    def watch(self, watching: bool) -> None:
        self._watched = watching
        self._update()

    def _forget(self) -> None:
        self._requested = None
        self._workspace.link.abandon(lambda call: call.operation == "why_not")
        self._accept(None)

    def _update(self) -> None:
        inspection = self._inspection
        is_answered = inspection.query.strip() and (inspection.fresh or inspection.error)
        arguments = inspection.query, inspection.image, self.answer
        if self._watched and is_answered and arguments != self._requested:
            self._requested = arguments
            task = Task(
                self._accept,
                lambda error: self._accept(None, error),
                lambda: self._accept(None, StudioError("cancelled; Ctrl+Enter asks again")),
                title="Looking for the closest proofs",
            )
            self._workspace.request(
                Lane.ANALYSIS, task, "why_not", *arguments, **inspection.reasoning
            )
            self.found = self.error = None
        self.changed.emit()

    def _accept(self, found: WhyNot | None, error: StudioError | None = None) -> None:
        self.found, self.error = found, error
        self.changed.emit()
