"""Caches the images' features in the background, those on screen first."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from PySide6.QtCore import QObject, Signal

from cmn_studio.errors import StudioError
from cmn_studio.progress import Progress
from cmn_studio.studio.views import Hit
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.retrieval import Retrieval
from cmn_studio.ui.state.workspace import Workspace


class Perception(QObject):
    """One image at a time, so that the inspected one is always next.

    The lane of queries is asked about an image only once it is cached. A backbone cannot be
    interrupted, and would hold up the next query there.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection, retrieval: Retrieval) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection, self._retrieval = workspace, inspection, retrieval
        self.pending: dict[str, None] | None = {}
        """The images without features, in order; None while that is being found out."""
        self.error: StudioError | None = None
        self.is_paused = False
        self.in_view: Callable[[], Iterable[str]] = tuple
        self._task: Task | None = None
        inspection.is_ready = self._is_ready
        workspace.opened.connect(self._reset)
        workspace.samples_changed.connect(self.retry)
        inspection.asked.connect(self._work)
        retrieval.arrived.connect(self._cross_off)
        retrieval.changed.connect(self._work)

    def retry(self) -> None:
        workspace = self._workspace
        workspace.link.abandon(lambda call: call.lane is Lane.PERCEPTION)
        self.error, self._task = None, None
        self.pending = None if workspace.has_backbone and workspace.row_of else {}
        if self.pending is None:
            self._request(Task(self._set_pending), "unperceived")
        self._inspection.resume()
        self.changed.emit()

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused
        self._work()
        self.changed.emit()

    def _reset(self) -> None:
        self.is_paused = False

    def _is_ready(self, image: str) -> bool:
        if self._inspection.reasoning["facts"] == "labels":
            return True
        return self.pending is not None and image not in self.pending

    def _next(self) -> str | None:
        pending, wanted = self.pending or {}, [self._inspection.image or ""]
        # A search perceives the images that it lacks by itself.
        if self.is_paused or self._retrieval.task:
            return next((image for image in wanted if image in pending), None)
        return next((i for i in chain(wanted, self.in_view(), pending) if i in pending), None)

    def _work(self) -> None:
        if not (self._task or self.error) and (image := self._next()):
            self._request(Task(lambda _: self._finish(image)), "perceive", [image])

    def _request(self, task: Task, operation: str, *arguments: object) -> None:
        def follow(progress: Progress) -> None:
            # Work in several parts is not the one image's: it is the model's download.
            task.title = progress.activity if progress.total > 1 else None

        task.failed, task.progressed = self._fail, follow
        task.dropped = lambda: self._fail(StudioError("loading the model was cancelled"))
        self._task = task
        self._workspace.request(Lane.PERCEPTION, task, operation, *arguments)

    def _set_pending(self, images: Sequence[str]) -> None:
        self.pending = dict.fromkeys(images)
        self._finish("")

    def _finish(self, image: str) -> None:
        self._task = None
        self._forget([image])

    def _cross_off(self, hits: Sequence[Hit]) -> None:
        if self.pending and self._retrieval.reasoning["facts"] != "labels":
            self._forget(hit.image for hit in hits)

    def _forget(self, images: Iterable[str]) -> None:
        for image in images:
            (self.pending or {}).pop(image, None)
        self._inspection.resume()
        self._work()
        self.changed.emit()

    def _fail(self, error: StudioError) -> None:
        self.error, self._task = error, None
        self._inspection.resume()
        self.changed.emit()
