"""Which stored questions the model gets right, worked out in the background."""

from collections import Counter
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from cmn_studio.errors import StudioError
from cmn_studio.project.records import Question
from cmn_studio.studio.views import Evaluation
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui import wording
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.workspace import Workspace

SETTLE_MILLISECONDS = 400


class Verdicts(QObject):
    """Verdicts outlast an edit, since knowledge that is being typed often cannot be asked.

    Views must mark ``errors`` as out of date while there is no ``evaluation``, and so too the
    predictions that are ``outdated``.
    """

    evaluated = Signal()
    predictions_changed = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection = workspace, inspection
        self.evaluation: Evaluation | None = None
        self.errors: Mapping[str, int] = {}
        """Wrongly answered questions by image."""
        self.predictions: dict[int, str | None] = {}
        """The model's answers by question id."""
        self.outdated: set[int] = set()
        self.refused: set[int] = set()
        """The questions that could not be asked."""
        self._subject: object = None
        self._basis: object = None
        self._due = False
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._work)
        workspace.changed.connect(self._check_basis)
        workspace.samples_changed.connect(self._check_basis)
        inspection.reasoning_changed.connect(self._check_basis)
        # Answers come first: the background work starts once the user pauses.
        inspection.explained.connect(self._settle.start)
        inspection.questions_changed.connect(self._settle.start)

    def evaluate(self) -> None:
        self._due = False
        task = Task(self._accept, self._refuse, title="Checking the stored questions")
        self._workspace.request(Lane.EVALUATION, task, "evaluate", **self._inspection.reasoning)

    def _check_basis(self) -> None:
        """Outdates the verdicts when something that they rest on has changed."""
        workspace, reasoning = self._workspace, self._inspection.reasoning
        overview = workspace.overview
        labels = None if reasoning["facts"] == "modules" else overview.fingerprint
        model = (overview.knowledge, overview.current_weights, reasoning, labels)
        basis = (workspace.folder, workspace.catalogue, overview.questions, model)
        if basis != self._basis:
            self._basis, self._due = basis, overview.questions > 0
            workspace.link.abandon(lambda call: call.operation in ("evaluate", "predictions"))
            if (subject := (workspace.folder, reasoning)) != self._subject:
                self._subject, self.errors, self.predictions = subject, {}, {}
            elif not overview.questions:
                self.errors = {}
            self.evaluation, self.outdated, self.refused = None, set(self.predictions), set()
            self.predictions_changed.emit()
            self.evaluated.emit()
            self._settle.start()

    def _work(self) -> None:
        inspection = self._inspection
        if inspection.task or inspection.is_waiting:
            return
        unknown = [q for q in inspection.questions if q.query and not self._is_known(q)]
        if unknown:
            task = Task(lambda found: self._add_predictions(found, unknown), self._refuse)
            self._workspace.request(
                Lane.ANALYSIS,
                task,
                "predictions",
                inspection.image,
                unknown,
                **inspection.reasoning,
            )
        if self._due:
            self.evaluate()

    def _is_known(self, question: Question) -> bool:
        return question.id in self.predictions and question.id not in self.outdated

    def _accept(self, evaluation: Evaluation) -> None:
        outcomes = evaluation.outcomes
        self.evaluation = evaluation
        self.errors = Counter(outcome.image for outcome in outcomes if not outcome.right)
        self._add_predictions({outcome.question_id: outcome.predicted for outcome in outcomes})
        self.evaluated.emit()

    def _add_predictions(
        self, predictions: Mapping[int, str | None], asked: Sequence[Question] = ()
    ) -> None:
        self.predictions.update(predictions)
        self.outdated -= predictions.keys()
        self.refused = (self.refused | {question.id for question in asked}) - predictions.keys()
        self.predictions_changed.emit()

    def _refuse(self, error: StudioError) -> None:
        self._workspace.informed.emit(f"Cannot check the questions: {wording.located(error)}")
