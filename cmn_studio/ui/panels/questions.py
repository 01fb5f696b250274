"""The stored questions and corrections of the inspected image."""

from cmn_studio.project.records import Question
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import action_button, column
from cmn_studio.ui.widgets.frames import Content, Page
from cmn_studio.ui.widgets.rows import Row, RowList


class QuestionsPanel(Page):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__("Questions")
        self._studio = studio
        self.list = RowList("Questions and corrections of this image")
        self.content = Content(self.list)
        self.setLayout(column(self.content))
        self.set_tools(action_button(actions["delete_correction"]))
        self.list.chosen.connect(self._load)
        studio.inspection.questions_changed.connect(self._follow)
        studio.inspection.query_changed.connect(self._follow)
        studio.verdicts.predictions_changed.connect(self._follow)
        studio.workspace.opened.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        inspection = self._studio.inspection
        corrections_first = sorted(
            inspection.questions, key=lambda q: -q.id if q.is_correction else q.id
        )
        self.list.show_rows(list(map(self._row, corrections_first)), inspection.stored_question)
        hint = "No stored questions here. Correct an answer, or import questions with answers."
        unknown = "questions" in inspection.awaited or self._studio.workspace.folder is None
        self.content.set_hint("" if inspection.questions or unknown else hint)

    def _row(self, question: Question) -> Row:
        verdicts = self._studio.verdicts
        predictions = verdicts.predictions
        detail = "no stored answer"
        mark, tone = "circle-outline", "faint"
        if question.answer is not None:
            detail = f"{'corrected to' if question.is_correction else 'expected'} {question.answer}"
            if predictions.get(question.id) == question.answer:
                mark, tone = "check-circle-outline", "good"
            elif question.id in predictions:
                mark, tone = "close-circle-outline", "bad"
                detail += f", got {predictions[question.id] or 'none'}"
            elif question.id in verdicts.refused:
                detail += ", cannot be asked"
            if question.id in verdicts.outdated:
                detail, tone = f"out of date · {detail}", "faint"
        return Row(
            question if question.query else None,
            question.text or question.query or "",
            detail,
            icon=mark,
            tone=tone,
            tip=(question.query or "It has no query to answer.") if question.text else "",
        )

    def _load(self, question: Question) -> None:
        self._studio.inspect(None, question.query, "query")
