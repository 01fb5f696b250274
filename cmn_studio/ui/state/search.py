"""A search that is slow enough to be run only while its panel is in view."""

from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from cmn_studio.errors import StudioError
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace

Found = TypeVar("Found")


class Search(QObject, Generic[Found]):
    """``found`` is None while it is awaited, and where there is an ``error``."""

    changed = Signal()
    operation: str
    title: str

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection = workspace, inspection
        self.found: Found | None = None
        self.error: StudioError | None = None
        self._watched = False
        self._requested: object = None
        inspection.explained.connect(self._update)

    def watch(self, watching: bool) -> None:
        self._watched = watching
        self._update()

    def _update(self) -> None:
        raise NotImplementedError

    def _request(self, *arguments: Any, **options: Any) -> None:
        task = Task(
            self._accept,
            lambda error: self._accept(None, error),
            lambda: self._accept(None, StudioError("cancelled; Ctrl+Enter asks again")),
            title=self.title,
        )
        self._workspace.request(Lane.ANALYSIS, task, self.operation, *arguments, **options)
        self._accept(None)

    def _forget(self) -> None:
        self._requested = None
        self._workspace.link.abandon(lambda call: call.operation == self.operation)
        self._accept(None)

    def _accept(self, found: Found | None, error: StudioError | None = None) -> None:
        self.found, self.error = found, error
        self.changed.emit()
