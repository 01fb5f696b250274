"""The answers to the query, and the way to correct them."""

from PySide6.QtWidgets import QWidget

from cmn_studio.explain.views import Answer, Result
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.panels.correct_menu import CorrectMenu
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import ElidedLabel, Label, action_push_button, column
from cmn_studio.ui.widgets.frames import Content, footer, header
from cmn_studio.ui.widgets.rows import Row, RowList

LEAST_REMAINDER = 0.0005


def absence(studio: Studio) -> str:
    """Why there is no explanation to show, and what to do about it; empty if there is one."""
    inspection = studio.inspection
    if inspection.explanation:
        return ""
    if studio.workspace.folder is None:
        return "Opening…" if studio.workspace.destination else "Open a project from the File menu."
    if not inspection.query.strip():
        return "Type a query, or pick a saved one."
    if inspection.error:
        return f"No answer: {wording.located(inspection.error)}"
    if inspection.is_waiting:
        return waiting(studio)
    return "Answering…" if studio.device else "Loading the model…"


def waiting(studio: Studio) -> str:
    if studio.workspace.preview:
        return "Importing the images…"
    if studio.perception.error:
        return "The model is not loaded. The notice at the top says why."
    return "Finding the regions of this image…" if studio.device else "Loading the model…"


class AnswersPanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio, self._inspection = studio, studio.inspection
        self._variables = ElidedLabel(tone="muted")
        self.verdict = Label()
        self.verdict.setMaximumWidth(220)
        self.list = RowList("Answers", lines=1)
        self.content = Content(self.list)
        self.method = ElidedLabel(tone="muted")
        self.correct = action_push_button(actions["correct"], "Correct…")
        self.menu = CorrectMenu(studio, self)
        self.hints = Label(tone="warning", wrap=True)
        self.hints.setContentsMargins(10, 4, 10, 4)
        top = header("Answer", self._variables, self.verdict)
        self.setLayout(column(top, self.content, self.hints, footer(self.method, self.correct)))
        self.setMinimumHeight(130)
        self.list.chosen.connect(self._inspection.choose_option)
        self._inspection.explained.connect(self._follow)
        self._inspection.questions_changed.connect(self._judge)
        studio.workspace.opening_changed.connect(self._follow)
        self._follow()

    def offer_corrections(self) -> None:
        explanation = self._inspection.explanation
        if explanation is None or (image := explanation.result.image) is None:
            return
        self.menu.offer(explanation.result, image)
        corner = self.correct.mapToGlobal(self.correct.rect().bottomRight())
        corner.setX(corner.x() - self.menu.sizeHint().width())
        self.menu.popup(corner)

    def _follow(self) -> None:
        explanation = self._inspection.explanation
        result = explanation.result if explanation else None
        rows = _rows(result) if result else []
        self.list.show_rows(rows, explanation.answer if explanation else None)
        self.content.set_stale(self._inspection.stale)
        self._variables.say(", ".join(result.variables) if result else "")
        self.hints.say("\n".join(result.hints) if result else "", "warning")
        self.hints.setVisible(bool(result and result.hints))
        nothing = "Nothing satisfies this query. The tab Why not shows where it fails."
        self.content.set_hint(absence(self._studio) or (nothing if result and not rows else ""))
        if result is None:
            self.method.say("")
        elif self._inspection.stale:
            error = self._inspection.error
            reason = f": {wording.located(error)}" if error else ""
            self.method.say(f"out of date{reason}", "warning")
        elif _is_exact(result):
            self.method.say(result.method, "muted")
        else:
            self.method.say(result.method + self._advice(result), "warning")
        self._judge()

    def _advice(self, result: Result) -> str:
        if any(option.confidence is not None for option in result.options):
            return " · strength and confidence"
        if all(map(wording.is_unbounded, result.options)):
            return " with no bound"
        # Only auto is inexact for want of budget.
        refinable = self._inspection.reasoning["semantics"] == "auto"
        return " · Ctrl+Enter refines" if refinable and not self._inspection.thorough else ""

    def _judge(self) -> None:
        explanation, stored = self._inspection.explanation, self._inspection.stored_answer
        if stored is None or explanation is None or self._inspection.stale:
            self.verdict.say("")
        elif not self._inspection.fresh:
            return
        elif explanation.result.best == stored:
            self.verdict.say("✓ as stored", "good")
        else:
            self.verdict.say(f"✕ should be {stored}", "bad")


def _is_exact(result: Result) -> bool:
    return all(option.exact for option in result.options)


def _rows(result: Result) -> list[Row]:
    rows = [_row(option) for option in result.options]
    if (rest := result.inapplicable) >= LEAST_REMAINDER:
        figure = ("" if _is_exact(result) else "≈ ") + wording.probability(rest)
        tip = "The chance that a unique(…) goal finds no single object, or of no stable model"
        place = sum(option.probability >= rest for option in result.options)
        rows.insert(
            place, Row(None, "does not apply", figure=figure, tip=tip, bar=(rest, rest, rest))
        )
    return rows


def _row(option: Answer) -> Row:
    value = option.probability
    bar = (value,) * 3 if wording.is_unbounded(option) else (value, option.low, option.high)
    tip = "Click to see its inference tree"
    return Row(option.term, option.term, figure=wording.estimate(option), tip=tip, bar=bar)
