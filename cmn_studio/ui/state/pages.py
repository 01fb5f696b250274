"""Reads and searches long knowledge files beside the GUI thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from cmn_studio.errors import StudioError
from cmn_studio.studio.knowledge_files import Excerpt, lines_with, page_at


class Pages(QObject):
    """Only the latest request is answered."""

    failed = Signal(str)
    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._reader = ThreadPoolExecutor(1, "pages")
        self._latest: Future[Any] | None = None
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def read(self, path: Path, line: int, then: Callable[[Excerpt], object]) -> None:
        self._await(self._reader.submit(page_at, path, line), then)

    def search(self, path: Path, text: str, then: Callable[[list[int]], object]) -> None:
        self._await(self._reader.submit(lines_with, path, text), then)

    def cancel(self) -> None:
        earlier, self._latest = self._latest, None
        if earlier:
            earlier.cancel()

    def _await(self, future: Future[Any], then: Callable[[Any], object]) -> None:
        self.cancel()
        self._latest = future
        future.add_done_callback(lambda _: self._ended.emit(future, then))

    def _deliver(self, future: Future[Any], then: Callable[[Any], object]) -> None:
        if future is self._latest:
            try:
                then(future.result())
            except StudioError as error:
                self.failed.emit(str(error))
