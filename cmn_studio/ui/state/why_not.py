"""Why an answer is missing, searched only while it is in view and after the answers have come."""

from cmn_studio.explain.why_not_views import WhyNot
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.search import Search
from cmn_studio.ui.state.workspace import Workspace


class WhyNotSearch(Search[WhyNot]):
    operation, title = "why_not", "Looking for the closest proofs"

    def __init__(self, workspace: Workspace, inspection: Inspection) -> None:
        super().__init__(workspace, inspection)
        self._typed = ""
        inspection.asked.connect(self._forget)
        inspection.questions_changed.connect(self._update)

    @property
    def answer(self) -> str | None:
        """The typed one, or else a chosen or stored one that the model does not give."""
        inspection = self._inspection
        if self._typed or not (inspection.fresh and (why := inspection.explanation)):
            return self._typed or None
        others = (a for a in (why.answer, inspection.stored_answer) if a != why.result.best)
        return next(filter(None, others), None)

    def choose(self, typed: str) -> None:
        self._typed = typed.strip()
        self._update()

    def _update(self) -> None:
        inspection = self._inspection
        is_answered = inspection.query.strip() and (inspection.fresh or inspection.error)
        arguments = inspection.query, inspection.image, self.answer
        if self._watched and is_answered and arguments != self._requested:
            self._requested = arguments
            self._request(*arguments, **inspection.reasoning)
        else:
            self.changed.emit()
