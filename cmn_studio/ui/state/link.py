"""Brings the worker's replies to the GUI thread, each to whoever asked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from cmn_studio.errors import StudioError
from cmn_studio.progress import Progress
from cmn_studio.studio.worker import Worker
from cmn_studio.studio.worker_messages import Call, Died, Failed, Finished, Progressed, Reply


def _ignore(*_: object) -> None:
    pass


@dataclass
class Task:
    """What to do about a call's replies. One with a ``title`` shows in the status bar."""

    done: Callable[[Any], object] = _ignore
    failed: Callable[[StudioError], object] | None = None
    """Without it, a failure goes to ``Link.failed``."""
    dropped: Callable[[], object] = _ignore
    progressed: Callable[[Progress], object] = _ignore
    title: str | None = None
    progress: Progress | None = None


class Link(QObject):
    failed = Signal(str)
    died = Signal(str)
    raised = Signal(object)
    """A ``StudioError`` that has a traceback."""
    tasks_changed = Signal()
    _arrived = Signal(object)

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = worker
        self._open: dict[int, tuple[Call, Task]] = {}
        self._arrived.connect(self._dispatch, Qt.ConnectionType.QueuedConnection)
        worker.listener = self._arrived.emit

    @property
    def is_saving(self) -> bool:
        return any(call.durable for call, _ in self._open.values())

    def is_awaiting(self, *operations: str) -> bool:
        return any(call.operation in operations for call, _ in self._open.values())

    def titled(self) -> list[Task]:
        """Oldest first."""
        return [task for _, task in self._open.values() if task.title]

    def submit(self, call: Call, task: Task) -> None:
        if call.lane.newest_wins:
            # The worker may have answered already, and that answer must not be shown.
            self.abandon(lambda old: (old.lane, old.operation) == (call.lane, call.operation))
        self._open[self.worker.submit(call)] = (call, task)
        self.tasks_changed.emit()

    def cancel(self, task: Task) -> None:
        """The task hears ``dropped``, or ``done`` if the worker was quicker."""
        for request_id, (call, candidate) in self._open.items():
            if candidate is task and not call.durable:
                self.worker.cancel(request_id)

    def abandon(self, unwanted: Callable[[Call], bool]) -> None:
        """Cancels calls, and lets their tasks hear nothing more."""
        for request_id, (call, _) in list(self._open.items()):
            if unwanted(call) and not call.durable:
                self.worker.cancel(request_id)
                del self._open[request_id]
        self.tasks_changed.emit()

    def close(self) -> None:
        self.worker.listener = _ignore
        self._open.clear()
        self.worker.close()

    def _dispatch(self, message: Reply | Died) -> None:
        if isinstance(message, Died):
            self.died.emit(message.reason)
            return
        if message.id not in self._open:
            return
        _, task = self._open[message.id]
        if isinstance(message, Progressed):
            task.progress = message.progress
            task.progressed(message.progress)
        else:
            del self._open[message.id]
            self._conclude(task, message)
        self.tasks_changed.emit()

    def _conclude(self, task: Task, reply: Reply) -> None:
        if isinstance(reply, Failed) and reply.error.traceback:
            self.raised.emit(reply.error)
        if isinstance(reply, Finished):
            task.done(reply.value)
        elif not isinstance(reply, Failed):
            task.dropped()
        elif task.failed:
            task.failed(reply.error)
        else:
            self.failed.emit(str(reply.error))
