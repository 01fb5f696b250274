"""One query's hits over all images, ranked while they arrive."""

import math
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QObject, QTimer, Signal

from cmn_studio.errors import StudioError
from cmn_studio.progress import Progress
from cmn_studio.studio.views import Hit, Match
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.inspection import Inspection, canonical
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace

HITS_PER_TURN = 1000
TURN_MILLISECONDS = 15


def _order(hit: Hit) -> tuple[bool, float, str]:
    return *hit.order, hit.image


class Retrieval(QObject):
    changed = Signal()
    """The search began, ended or went out of date."""
    arrived = Signal(object)
    """With the new hits, which ``hits`` now holds."""
    matched = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection = workspace, inspection
        self.query = ""
        self.reasoning: Mapping[str, str] = inspection.reasoning
        self.hits: list[Hit] = []
        self.matches: dict[str, tuple[Match, ...]] = {}
        self.task: Task | None = None
        self.error: StudioError | None = None
        self.was_cancelled = False
        self.in_view: Callable[[], Iterable[Hit]] = tuple
        self._basis: object = None
        self._inbox: deque[Hit] = deque()
        self._turn = QTimer(self, singleShot=True, interval=TURN_MILLISECONDS)
        self._turn.timeout.connect(self._rank_some)
        workspace.opened.connect(self._reset)
        for signal in (
            workspace.changed,
            workspace.samples_changed,
            inspection.query_changed,
            inspection.reasoning_changed,
        ):
            signal.connect(self.changed)

    @property
    def can_start(self) -> bool:
        return bool(self._workspace.row_of and self._inspection.query.strip())

    @property
    def is_running(self) -> bool:
        return bool(self.task or self._inbox)

    @property
    def is_outdated(self) -> bool:
        asked = canonical(self._inspection.query), self._inspection.reasoning
        same = asked == (canonical(self.query), self.reasoning) and self._basis == self._model()
        return bool(self.query) and not same

    def start(self) -> None:
        self._clear()
        self.query, self.reasoning = self._inspection.query, self._inspection.reasoning
        self._basis = self._model()
        self.task = Task(
            lambda _: self._end(),
            self._end,
            lambda: self._end(cancelled=True),
            self.receive,
            "Asking each image",
        )
        self._workspace.request(Lane.RETRIEVAL, self.task, "retrieve", self.query, **self.reasoning)
        self.changed.emit()

    def receive(self, progress: Progress) -> None:
        if isinstance(progress.detail, tuple):
            self._inbox.extend(progress.detail)
            if not self._turn.isActive():
                self._turn.start()

    def place_of(self, hit: Hit) -> int:
        return bisect_left(self.hits, _order(hit), key=_order)

    def mark_visible(self) -> None:
        """One tile at a time, so that scrolling leaves no backlog."""
        if self._workspace.link.is_awaiting("matches") or self._basis != self._model():
            return
        unmarked = (h for h in self.in_view() if h.image not in self.matches and h.rank > -math.inf)
        if hit := next(unmarked, None):
            task = Task(lambda found: self._mark(hit, found), lambda _: self._mark(hit, ()))
            arguments = self.query, hit.image
            self._workspace.request(Lane.ANALYSIS, task, "matches", *arguments, **self.reasoning)

    def _model(self) -> object:
        """All that the hits rest on, besides the query."""
        overview = self._workspace.overview
        labels = None if self.reasoning["facts"] == "modules" else overview.fingerprint
        return self._workspace.catalogue, overview.knowledge, overview.current_weights, labels

    def _mark(self, hit: Hit, matches: tuple[Match, ...]) -> None:
        self.matches[hit.image] = matches
        self.matched.emit()
        self.mark_visible()

    def _rank_some(self) -> None:
        """A share at a time, since thousands of hits may arrive together."""
        new = [self._inbox.popleft() for _ in range(min(len(self._inbox), HITS_PER_TURN))]
        for hit in new:
            insort(self.hits, hit, key=_order)
        if self._inbox:
            self._turn.start()
        self.arrived.emit(new)
        if not self.is_running:
            self.changed.emit()

    def _end(self, error: StudioError | None = None, *, cancelled: bool = False) -> None:
        self.task, self.error, self.was_cancelled = None, error, cancelled
        self.changed.emit()

    def _clear(self) -> None:
        self._workspace.link.abandon(lambda call: call.operation in ("retrieve", "matches"))
        self._inbox.clear()
        self.query, self.hits, self.matches = "", [], {}
        self.task, self.error, self.was_cancelled = None, None, False

    def _reset(self) -> None:
        self._clear()
        self.changed.emit()
