"""The gradient flow and suspects for an expected answer, computed only while they are in view."""

from PySide6.QtCore import QObject, Signal

from cmn_studio.errors import StudioError
from cmn_studio.explain.views import GradientFlow
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace


class Blame(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection = workspace, inspection
        self.flow: GradientFlow | None = None
        self.error: StudioError | None = None
        self._chosen: str | None = None
        self._viewers: set[object] = set()
        self._requested: str | None = None
        inspection.image_changed.connect(self._forget)
        inspection.query_changed.connect(self._forget)
        inspection.asked.connect(self._invalidate)
        inspection.explained.connect(self._update)
        inspection.questions_changed.connect(self._update)

    @property
    def expected(self) -> str | None:
        """The user's choice, or else the stored answer, or else the model's own."""
        explanation = self._inspection.explanation
        best = explanation.result.best if explanation else None
        return self._chosen or self._inspection.stored_answer or best

    @property
    def is_chosen(self) -> bool:
        return self._chosen is not None

    def choose(self, expected: str) -> None:
        self._chosen = expected
        self._update()

    def watch(self, viewer: object, watching: bool) -> None:
        (self._viewers.add if watching else self._viewers.discard)(viewer)
        if watching:
            self._update()

    def _forget(self) -> None:
        self._chosen = None
        self._accept(None)

    def _invalidate(self) -> None:
        self._requested = None
        self._workspace.link.abandon(lambda call: call.operation == "gradient_flow")

    def _update(self) -> None:
        inspection, expected = self._inspection, self.expected
        if self._viewers and inspection.fresh and expected and expected != self._requested:
            self._requested = expected
            task = Task(
                self._accept,
                lambda error: self._accept(None, error),
                lambda: self._accept(None, StudioError("cancelled; Ctrl+Enter asks again")),
                title="Computing gradients",
            )
            arguments = (inspection.query, inspection.image, expected)
            self._workspace.request(
                Lane.ANALYSIS, task, "gradient_flow", *arguments, **inspection.reasoning
            )
            if self.flow and self.flow.expected != expected:
                self.flow = None
        self.changed.emit()

    def _accept(self, flow: GradientFlow | None, error: StudioError | None = None) -> None:
        self.flow, self.error = flow, error
        self.changed.emit()
