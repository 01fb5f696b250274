"""Asks what a box holds, and offers the words of the labels and of the knowledge."""

from collections.abc import Iterable

from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QWidget

from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.word_popup import WordPopup


class Namer(WordPopup):
    ended = Signal(str)
    """Once, however it closes: with the word, or with none."""

    def __init__(self, parent: QWidget, studio: Studio, prompt: str) -> None:
        super().__init__(parent, prompt, reversed(studio.boxes.words), self._take)
        self._studio, self._word, self._is_open = studio, "", True
        self.line.textEdited.connect(self._look_up)
        self._look_up("")

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._is_open:
            self._is_open = False
            self.ended.emit(self._word)
        super().closeEvent(event)

    def _take(self, word: str) -> None:
        self._word = word

    def _look_up(self, text: str) -> None:
        task = Task(self._offer, lambda _: self._offer(()))
        self._studio.workspace.request(Lane.READS, task, "concepts", text.strip())

    def _offer(self, concepts: Iterable[str]) -> None:
        if self._is_open:
            self.set_words(dict.fromkeys([*reversed(self._studio.boxes.words), *concepts]))
