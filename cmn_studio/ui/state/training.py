"""A fine-tuning run, from choosing its modules to keeping or discarding it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from cmn_studio.engine.semantics import for_training
from cmn_studio.errors import StudioError
from cmn_studio.learn.curves import CurvePoint
from cmn_studio.progress import Progress
from cmn_studio.studio.views import ModuleInfo, Run
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui import wording
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace


class Training(QObject):
    modules_changed = Signal()
    curves_changed = Signal()
    changed = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection = workspace, inspection
        self._watched = False
        self._reset()
        workspace.opened.connect(self._reset)
        workspace.changed.connect(self._outdate_modules)
        inspection.reasoning_changed.connect(self._outdate_modules)

    def _reset(self) -> None:
        self.modules: Sequence[ModuleInfo] = ()
        self.modules_are_current = False
        self.modules_error: StudioError | None = None
        self._ticks: dict[str, bool] = {}
        self.points: list[CurvePoint] = []
        self.task: Task | None = None
        self.run: Run | None = None
        self.kept = False
        self.message = ""
        for signal in (self.modules_changed, self.curves_changed, self.changed):
            signal.emit()

    @property
    def semantics(self) -> str:
        return for_training(self._inspection.reasoning["semantics"])

    @property
    def chosen(self) -> list[str]:
        """The suspected modules, but for the user's own ticks."""
        return [each.name for each in self.modules if self._ticks.get(each.name, each.suspected)]

    @property
    def is_undecided(self) -> bool:
        return self.run is not None and not self.kept

    @property
    def is_open(self) -> bool:
        """Whether there is a run that leaving the project would lose."""
        return self.task is not None or self.is_undecided

    @property
    def can_start(self) -> bool:
        return bool(self.chosen) and self.modules_are_current and not self.is_open

    def watch(self, watching: bool) -> None:
        """Blaming modules takes a pass over every correction, so it waits until it is looked at."""
        self._watched = watching
        if watching and not self.modules_are_current:
            self._outdate_modules()

    def tick(self, module: str, ticked: bool) -> None:
        self._ticks[module] = ticked
        self.changed.emit()

    def start(self) -> None:
        self.points, self.run, self.kept, self.message = [], None, False, ""
        self.task = Task(
            done=self._finish,
            failed=lambda error: self._finish(None, f"Training stopped: {wording.located(error)}"),
            dropped=lambda: self._finish(None, "Cancelled. The weights are unchanged."),
            progressed=self._add_point,
            title="Fine-tuning",
        )
        self._workspace.request(
            Lane.TRAINING, self.task, "fine_tune", self.chosen, semantics=self.semantics
        )
        self.curves_changed.emit()
        self.changed.emit()

    def cancel(self) -> None:
        if self.task:
            self._workspace.link.cancel(self.task)

    def keep(self, then: Callable[[], object] = lambda: None) -> None:
        """``then`` follows only once the weights are stored."""

        def done(_: object) -> None:
            self._workspace.informed.emit("The new weights are in use.")
            then()

        self._workspace.edit("keep", self.run, done=done, failed=lambda: self._set_kept(False))
        self._set_kept(True)

    def discard(self) -> None:
        self._finish(None, "Discarded. The weights are unchanged.")

    def restore(self, version: int | None) -> None:
        self._workspace.edit("restore_weights", version)

    def _outdate_modules(self) -> None:
        self.modules_are_current = False
        self._workspace.link.abandon(lambda call: call.operation == "modules")
        if self._watched:
            task = Task(self._set_modules, lambda error: self._set_modules((), error))
            self._workspace.request(Lane.ANALYSIS, task, "modules", semantics=self.semantics)
        self.changed.emit()

    def _set_modules(self, modules: Sequence[ModuleInfo], error: StudioError | None = None) -> None:
        self.modules, self.modules_error, self.modules_are_current = modules, error, True
        self.modules_changed.emit()
        self.changed.emit()

    def _add_point(self, progress: Progress) -> None:
        if isinstance(progress.detail, CurvePoint):
            self.points.append(progress.detail)
            self.curves_changed.emit()

    def _finish(self, run: Run | None, message: str = "") -> None:
        self.task, self.run, self.message = None, run, message
        self._workspace.informed.emit(
            message or "Fine-tuning is done: keep or discard it in Train."
        )
        self.changed.emit()

    def _set_kept(self, kept: bool) -> None:
        self.kept = kept
        self.changed.emit()
