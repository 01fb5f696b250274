"""Asks what a box that was just drawn holds."""

from collections.abc import Iterable

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QWidget

from cmn_studio.project.records import Box
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.word_popup import WordPopup


class BoxNamer(WordPopup):
    """The box is stored however this closes, since the name is optional."""

    def __init__(self, parent: QWidget, studio: Studio, image: str, box: Box) -> None:
        super().__init__(
            parent, "Name (optional), then Enter", reversed(studio.boxes.words), self._take
        )
        self._studio, self._image, self._word = studio, image, ""
        self.box: Box | None = box
        self.line.textEdited.connect(self._look_up)
        self._look_up("")

    def closeEvent(self, event: QCloseEvent) -> None:
        self._studio.link.abandon(
            lambda call: call.lane is Lane.READS and call.operation == "concepts"
        )
        box, self.box = self.box, None
        if box:
            self._studio.boxes.draw(self._image, box, self._word)
        super().closeEvent(event)

    def _take(self, word: str) -> None:
        self._word = word

    def _look_up(self, text: str) -> None:
        task = Task(self._offer, lambda _: self._offer(()))
        self._studio.workspace.request(Lane.READS, task, "concepts", text.strip())

    def _offer(self, concepts: Iterable[str]) -> None:
        self.set_words(dict.fromkeys([*reversed(self._studio.boxes.words), *concepts]))
