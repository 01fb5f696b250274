"""The knowledge files as they are being edited: drafts, their faults, and saving them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from PySide6.QtCore import QObject, QTimer, Signal

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.project.layout import KNOWLEDGE, is_knowledge_name
from cmn_studio.studio.knowledge_files import is_long
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.syntax.notations import SUFFIXES
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace

CHECK_MILLISECONDS = 250
SAVE_MILLISECONDS = 800


@dataclass
class Draft:
    """Text that is not on disk yet. It may replace only ``base``, the text that it grew from."""

    base: str | None
    text: str
    conflicted: bool = False


def file_name(position: Position) -> str:
    return PurePath(position.file).name


def _defining_files(vocabulary: Sequence[Predicate]) -> set[str]:
    return {file_name(predicate.position) for predicate in vocabulary if predicate.position}


class Knowledge(QObject):
    files_changed = Signal()
    drafts_changed = Signal()
    problems_changed = Signal()
    vocabulary_changed = Signal()
    position_requested = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._stored: dict[str, str] = {}
        self._in_flight = 0
        self._waiting: list[Callable[[], object]] = []
        self.drafts: dict[str, Draft] = {}
        self.problems: Sequence[StudioError] = ()
        self.is_checked = False
        """Whether ``problems`` knows of the last change on disk."""
        self.vocabulary: list[Predicate] = []
        self.vocabulary_is_stale = False
        self._check_soon = QTimer(self, singleShot=True, interval=CHECK_MILLISECONDS)
        self._check_soon.timeout.connect(self._check)
        self._save_soon = QTimer(self, singleShot=True, interval=SAVE_MILLISECONDS)
        self._save_soon.timeout.connect(self.save)
        workspace.opened.connect(self._restore)
        workspace.leaving.connect(self._leave)
        workspace.knowledge_changed.connect(self._follow_disk)
        workspace.samples_changed.connect(self._check_soon.start)  # Labels bring predicates.

    @property
    def names(self) -> list[str]:
        return sorted({*self._stored, *self.drafts})

    def text(self, name: str) -> str:
        return self.drafts[name].text if name in self.drafts else self._stored.get(name, "")

    def long_file(self, name: str) -> Path | None:
        """Its path, if it is too long for ``text``."""
        folder = self._workspace.folder
        is_paged = name not in self.drafts and is_long(self._stored.get(name, ""))
        return folder / KNOWLEDGE / name if folder and is_paged else None

    def find_concepts(self, text: str, then: Callable[[list[str]], object]) -> None:
        self._workspace.request(Lane.READS, Task(then, lambda _: None), "concepts", text)

    def once_saved(self, edit: Callable[[], object]) -> None:
        """Holds back an edit of the files until they have all that was typed."""
        self._waiting.append(edit)
        self.save()
        self._release()

    def is_conflicted(self, name: str) -> bool:
        return name in self.drafts and self.drafts[name].conflicted

    def edit(self, name: str, text: str) -> None:
        if text != self.text(name):
            self.drafts.setdefault(name, Draft(self._stored.get(name), text)).text = text
            self._check_soon.start()
            self._save_soon.start()
            self.drafts_changed.emit()

    def create(self, name: str) -> None:
        name = name if name.lower().endswith(SUFFIXES) else f"{name}.pl"
        if not is_knowledge_name(name):
            self._workspace.warned.emit(f"{name} cannot name a file; use a name like rules.pl")
            return
        if name not in self.names:
            self.drafts[name] = Draft(None, "")
            self.save()
            self.files_changed.emit()
        self.position_requested.emit(Position(name, 1, 1))

    def save(self) -> None:
        self._save_soon.stop()
        if self._in_flight:
            # The next save must start from whatever the one under way leaves on disk.
            self._save_soon.start()
            return
        for name, draft in self.drafts.items():
            if not draft.conflicted:
                self._write(name, draft)

    def keep_mine(self, name: str) -> None:
        """The other program's text stays in the project's undo history."""
        self.drafts[name] = Draft(self._stored.get(name), self.drafts[name].text)
        self.save()
        self.drafts_changed.emit()

    def take_theirs(self, name: str) -> None:
        """The draft stays in the editor's own undo history."""
        del self.drafts[name]
        self._keep_unsaved()
        self._follow_disk()

    def _write(self, name: str, draft: Draft) -> None:
        text = draft.text

        def conclude(written: bool | None) -> None:
            self._in_flight -= 1
            draft.conflicted = written is False
            if written:
                self._stored[name] = draft.base = text
                if draft.text == text and self.drafts.get(name) is draft:
                    del self.drafts[name]
            self._keep_unsaved()
            self.drafts_changed.emit()
            self._release(stuck=name if written is None else None)

        self._in_flight += 1
        self._workspace.edit(
            "save_knowledge", name, text, draft.base, done=conclude, failed=lambda: conclude(None)
        )

    def _release(self, stuck: str | None = None) -> None:
        stuck = stuck or next(filter(self.is_conflicted, self.drafts), None)
        if self._waiting and stuck:
            self._waiting.clear()
            self._workspace.warned.emit(f"Nothing was changed: {stuck} has an unsaved edit.")
            self.position_requested.emit(Position(stuck, 1, 1))
        while self._waiting and not self.drafts:
            self._waiting.pop(0)()

    def _leave(self) -> None:
        self._waiting.clear()
        # No reply will be heard, so each draft is also set aside in case its file refuses it.
        self._keep_unsaved(everything=True)
        self._in_flight = 0
        self.save()

    def _keep_unsaved(self, *, everything: bool = False) -> None:
        kept = {n: [d.base, d.text] for n, d in self.drafts.items() if everything or d.conflicted}
        if kept or self._workspace.settings.get("drafts"):
            self._workspace.remember("drafts", kept)

    def _restore(self) -> None:
        self._stored = dict(self._workspace.overview.knowledge or {})
        self._in_flight, self.problems = 0, ()
        self.drafts = {
            name: Draft(base, text, conflicted=self._stored.get(name) != base)
            for name, (base, text) in self._workspace.settings.get("drafts", {}).items()
            if self._stored.get(name) != text
        }
        self._keep_unsaved(everything=True)
        self._set_vocabulary([], stale=False)
        self.save()
        for name in filter(self.is_conflicted, self.drafts):
            self._workspace.warned.emit(f"An unsaved edit of {name} waits in the knowledge editor.")

    def _follow_disk(self) -> None:
        if (stored := self._workspace.overview.knowledge) is not None:
            self._stored = dict(stored)
        self.is_checked = False
        self.files_changed.emit()
        self.drafts_changed.emit()
        self._check()

    def _check(self) -> None:
        self._check_soon.stop()
        drafts = {name: draft.text for name, draft in self.drafts.items()}
        checking = Task(self._set_problems, lambda error: self._set_problems([error]))
        self._workspace.request(Lane.READS, checking, "problems", drafts)
        self._workspace.request(
            Lane.READS, Task(self._update_vocabulary, lambda _: None), "vocabulary"
        )

    def _set_problems(self, problems: Sequence[StudioError]) -> None:
        self.problems, self.is_checked = problems, True
        self.problems_changed.emit()

    def _update_vocabulary(self, vocabulary: list[Predicate]) -> None:
        """A file that cannot be read defines nothing, so the last vocabulary stays meanwhile."""
        suspects = {*self.drafts, *(file_name(p.position) for p in self.problems if p.position)}
        silent = _defining_files(self.vocabulary) - _defining_files(vocabulary)
        stale = bool(silent & suspects)
        self._set_vocabulary(self.vocabulary if stale else vocabulary, stale=stale)

    def _set_vocabulary(self, vocabulary: list[Predicate], *, stale: bool) -> None:
        if (vocabulary, stale) != (self.vocabulary, self.vocabulary_is_stale):
            self.vocabulary, self.vocabulary_is_stale = vocabulary, stale
            self.vocabulary_changed.emit()
