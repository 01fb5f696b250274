"""The query being asked of an image, and what the worker says of it."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache

from PySide6.QtCore import QObject, QTimer, Signal

from cmn_studio.errors import StudioError
from cmn_studio.explain.views import Explanation
from cmn_studio.project.records import Question
from cmn_studio.studio.views import RegionView
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.writer import write
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace

PATIENCE_MILLISECONDS = 300


@lru_cache(maxsize=1024)
def canonical(query: str) -> str:
    """The same for two spellings of one query."""
    try:
        return write(read_query(query), spaced=True)
    except StudioError:
        return query


class Inspection(QObject):
    """An explanation stays while the next is computed, so that nothing flickers.

    Until then it is not ``fresh``; if the wait is long enough to notice, it becomes ``stale``,
    and views must show that.
    """

    image_changed = Signal()
    query_changed = Signal()
    reasoning_changed = Signal()
    asked = Signal()
    explained = Signal()
    regions_changed = Signal()
    questions_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.image: str | None = None
        self.query = ""
        self.reasoning = {"facts": "modules", "semantics": "auto"}
        self.explanation: Explanation | None = None
        self.error: StudioError | None = None
        self.fresh = self.stale = False
        self.seconds: float | None = None
        self.regions: tuple[RegionView, ...] = ()
        self.regions_error: StudioError | None = None
        """With it, ``regions`` are the last that could be had for this image, if any."""
        self.questions: Sequence[Question] = ()
        self.awaited: set[str] = set()
        """Which of "regions" and "questions" have yet to arrive for this image."""
        self.task: Task | None = None
        self.is_ready: Callable[[str], bool] = lambda image: True
        """An image that is not ready is not asked about until ``resume``."""
        self.is_waiting = False
        self._option: str | None = None
        self._unfolded: dict[str, int] = {}
        self.thorough = self._regions_due = False
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._send)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self._go_stale)
        workspace.opened.connect(self._restore)
        workspace.leaving.connect(self._remember)
        workspace.samples_changed.connect(self._follow_samples)
        workspace.changed.connect(self._reload)
        workspace.preview_changed.connect(self._ask)

    @property
    def stored_question(self) -> Question | None:
        return self.question_about(self.query)

    @property
    def stored_answer(self) -> str | None:
        return question.answer if (question := self.stored_question) else None

    @property
    def saved_title(self) -> str | None:
        asked, saved = canonical(self.query), self._workspace.overview.queries
        return next((title for title in saved if canonical(saved[title]) == asked), None)

    @property
    def can_correct(self) -> bool:
        result = self.explanation.result if self.explanation and not self.stale else None
        if result is None or self.image is None:
            return False
        return len(result.variables) <= 1 or bool(result.options)

    def question_about(self, query: str) -> Question | None:
        """The latest one with this very query and image."""
        asked = canonical(query)
        return next(
            (q for q in reversed(self.questions) if q.query and canonical(q.query) == asked), None
        )

    def set_image(self, image: str | None) -> None:
        if image != self.image:
            self.image, self.regions, self.regions_error, self.questions = image, (), None, ()
            self.awaited = {"regions", "questions"} if image else set()
            self._forget_choices()
            self._reload()
            self.image_changed.emit()
            self.regions_changed.emit()
            self.questions_changed.emit()

    def set_query(self, query: str) -> None:
        if query != self.query:
            self.query = query
            self._forget_choices()
            self._ask()
            self.query_changed.emit()

    def set_reasoning(self, **choices: str) -> None:
        if (reasoning := self.reasoning | choices) != self.reasoning:
            self.reasoning = reasoning
            self._forget_choices()
            self._reload()
            self.reasoning_changed.emit()

    def choose_option(self, option: str) -> None:
        self._option, self._unfolded = option, {}
        self._ask()

    def unfold(self, node: str, proofs: int) -> None:
        self._unfolded = self._unfolded | {node: proofs}
        self._ask()

    def run(self) -> None:
        """Answers again with the full budget, where answering as you type has a small one."""
        self.thorough = True
        self._ask()

    def resume(self) -> None:
        if self.is_waiting and not self._must_wait():
            self._ask()
        elif self.is_waiting and self.stale:
            self.explained.emit()  # The reason for the wait may have changed.

    def correct(self, query: str, image: str, answer: str) -> None:
        workspace = self._workspace
        held_out = workspace.split_of(image) == "test"
        note = " This test image never trains." if held_out else ""
        message = f"Stored {answer} as the answer to {' '.join(query.split())}.{note}"
        workspace.edit(
            "correct",
            query,
            image,
            answer,
            self.reasoning["semantics"],
            done=lambda _: workspace.informed.emit(message),
        )

    def _forget_choices(self) -> None:
        self._option, self._unfolded, self.thorough = None, {}, False

    def _restore(self) -> None:
        view = self._workspace.settings.get("view", {})
        self.explanation = self.error = self.seconds = self.task = None
        self.set_image(None)
        if semantics := view.get("semantics"):
            self.set_reasoning(semantics=semantics)
        self.set_query(
            view.get("query") or next(iter(self._workspace.overview.queries.values()), "")
        )
        if view.get("image") in self._workspace.row_of:
            self.set_image(view["image"])
        self.explained.emit()

    def _remember(self) -> None:
        self._workspace.remember("view", {"image": self.image, "query": self.query})

    def _follow_samples(self) -> None:
        if self.image not in self._workspace.row_of:
            self.set_image(next(iter(self._workspace.catalogue.names), None))

    def _reload(self) -> None:
        self._regions_due = True
        self._ask()

    def _ask(self) -> None:
        self._workspace.link.abandon(
            lambda call: (
                call.operation == "explain"
                or (self._regions_due and call.operation in ("regions", "questions"))
            )
        )
        self.fresh, self.error = False, None
        self._soon.start()
        self._patience.start()
        self.asked.emit()

    def _must_wait(self) -> bool:
        return not self.is_ready(self.image) if self.image else self._workspace.preview is not None

    def _send(self) -> None:
        self.task, self.is_waiting = None, self._must_wait()
        if self.is_waiting:
            self._request_questions()
            return
        if self._regions_due and self.image and self.image in self._workspace.row_of:
            self._request_details(self.image)
        self._regions_due = False
        if not self.query.strip():
            self._accept(None, None)
            return
        started = time.perf_counter()
        self.task = Task(
            done=lambda explanation: self._accept(explanation, time.perf_counter() - started),
            failed=self._refuse,
            dropped=lambda: self._refuse(StudioError("cancelled; Ctrl+Enter asks again")),
        )
        options = {"answer": self._option, "unfolded": self._unfolded, **self.reasoning}
        self._workspace.request(
            Lane.QUERIES,
            self.task,
            "explain",
            self.query,
            self.image,
            interactive=not self.thorough,
            **options,
        )

    def _request_details(self, image: str) -> None:
        workspace = self._workspace
        regions = Task(self._set_regions, lambda error: self._set_regions(self.regions, error))
        workspace.request(Lane.QUERIES, regions, "regions", image, facts=self.reasoning["facts"])
        self._request_questions()

    def _request_questions(self) -> None:
        workspace = self._workspace
        if (row := workspace.row_of.get(self.image or "")) is not None:
            sample_id = workspace.catalogue.ids[row]
            workspace.request(Lane.READS, Task(self._set_questions), "questions", sample_id)

    def _set_regions(
        self, regions: tuple[RegionView, ...], error: StudioError | None = None
    ) -> None:
        if (regions, error) != (self.regions, self.regions_error) or "regions" in self.awaited:
            self.awaited.discard("regions")
            self.regions, self.regions_error = regions, error
            self.regions_changed.emit()

    def _set_questions(self, questions: Sequence[Question]) -> None:
        if list(questions) != list(self.questions) or "questions" in self.awaited:
            self.awaited.discard("questions")
            self.questions = questions
            self.questions_changed.emit()

    def _accept(self, explanation: Explanation | None, seconds: float | None) -> None:
        self._patience.stop()
        self.explanation, self.seconds, self.task = explanation, seconds, None
        self.fresh, self.stale = True, False
        self.explained.emit()

    def _refuse(self, error: StudioError) -> None:
        if self._option is not None or self._unfolded:
            # An edit may have removed the option that was chosen.
            self._forget_choices()
            self._ask()
            return
        self.error, self.task = error, None
        # Half-typed queries are wrong most of the time, so a fault waits for a pause.
        if not self._patience.isActive():
            self._go_stale()

    def _go_stale(self) -> None:
        self.stale = True
        is_previewing = self._workspace.preview is not None
        if self.explanation and (self.explanation.result.image != self.image or is_previewing):
            self.explanation = None
        if self.task:
            self.task.title = "Answering" if self.seconds else "Loading the model and answering"
            self._workspace.link.tasks_changed.emit()
        self.explained.emit()
