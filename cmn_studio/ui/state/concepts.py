"""The concept that is being browsed, the way there, and edits of its links."""

from PySide6.QtCore import QObject, Signal

from cmn_studio.errors import StudioError
from cmn_studio.studio.neighbourhood import Link, Neighbourhood
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.knowledge import Knowledge
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace
from cmn_studio.words import plain_word


class Browsing(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, knowledge: Knowledge, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._knowledge = workspace, knowledge
        self.trail: list[str] = []
        self.depth = 1
        self.around: Neighbourhood | None = None
        self.error: StudioError | None = None
        self.is_loading = False
        workspace.opened.connect(self._forget)

    @property
    def concept(self) -> str:
        return self.trail[-1] if self.trail else ""

    @property
    def can_ask(self) -> bool:
        predicates = ((p.name, len(p.arguments)) for p in self._knowledge.vocabulary)
        return bool(self.concept) and ("name", 2) in predicates

    def visit(self, concept: str) -> None:
        if (concept := plain_word(concept.strip())) and concept != self.concept:
            self.trail.append(concept)
            self.refresh()

    def back(self) -> None:
        if len(self.trail) > 1:
            self.trail.pop()
            self.refresh()

    def set_depth(self, depth: int) -> None:
        self.depth = depth
        self.refresh()

    def refresh(self) -> None:
        """Without a concept, it starts at the one with most links."""
        self.is_loading = True
        if self.concept:
            task = Task(self._conclude, lambda error: self._conclude(self.around, error))
            self._workspace.request(Lane.READS, task, "neighbourhood", self.concept, self.depth)
        else:
            task = Task(self._start, lambda error: self._conclude(None, error))
            self._workspace.request(Lane.READS, task, "concepts", "", 1)
        self.changed.emit()

    def link(self, source: str, relation: str, target: str) -> None:
        self._edit("link", source, relation, target)
        if self.concept not in (plain_word(source), plain_word(target)):
            self.visit(source)

    def unlink(self, link: Link) -> None:
        self._edit("unlink", link.source, link.relation, link.target)

    def _edit(self, operation: str, *names: str) -> None:
        self._knowledge.once_saved(lambda: self._workspace.edit(operation, *names))

    def _start(self, concepts: list[str]) -> None:
        if concepts and not self.concept:
            self.visit(concepts[0])
        elif not self.concept:
            self._conclude(None)

    def _conclude(self, around: Neighbourhood | None, error: StudioError | None = None) -> None:
        self.around, self.error, self.is_loading = around, error, False
        self.changed.emit()

    def _forget(self) -> None:
        self.trail = []
        self._conclude(None)
