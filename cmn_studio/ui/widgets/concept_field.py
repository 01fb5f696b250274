"""A field for a concept's name, which offers the names that the knowledge has."""

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QCompleter, QLineEdit

from cmn_studio.ui.state.knowledge import Knowledge


class ConceptField(QLineEdit):
    def __init__(self, name: str, knowledge: Knowledge, text: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName(name)
        self.setPlaceholderText(name)
        self.names = QStringListModel(self)
        self.offers = QCompleter(self.names, self)
        self.offers.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.offers.setMaxVisibleItems(12)
        self.setCompleter(self.offers)
        self._awaited: str | None = None
        self._knowledge = knowledge
        self.textEdited.connect(self._search)
        self.editingFinished.connect(self._stop)

    def _search(self, text: str) -> None:
        self._awaited = text
        self._knowledge.find_concepts(text, lambda names: self._offer(text, names))

    def _stop(self) -> None:
        self._awaited = None

    def _offer(self, text: str, names: list[str]) -> None:
        if text == self._awaited:
            self.names.setStringList(names)
            self.offers.complete()
