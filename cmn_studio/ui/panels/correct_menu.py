"""The menu behind Correct: pick the one right answer, or judge each of several."""

from functools import partial

from PySide6.QtWidgets import QButtonGroup, QMenu, QToolButton, QWidget, QWidgetAction

from cmn_studio.explain.views import Result
from cmn_studio.ui import dialogs, wording
from cmn_studio.ui.state.claims import Claim, claims
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import Label, row

MENU_OPTIONS = 16


class CorrectMenu(QMenu):
    def __init__(self, studio: Studio, parent: QWidget) -> None:
        super().__init__(parent)
        self._studio, self._inspection, self._owner = studio, studio.inspection, parent
        self.judgements: dict[tuple[str, str], QToolButton] = {}
        """By a claim's title, and yes or no."""
        self.setAccessibleName("The right answer")

    def offer(self, result: Result, image: str) -> None:
        self.clear()
        self.judgements = {}
        if self._studio.workspace.split_of(image) == "test":
            self._note("Held-out test image: stored, but never trains")
        if several := claims(result, [region.name for region in self._inspection.regions]):
            self._note("Several answers can be right. Mark each that you know.")
            for claim in several[:MENU_OPTIONS]:
                self._add_claim(claim, image)
        else:
            self._add_options(result, image)

    def _note(self, text: str) -> None:
        self.addAction(wording.caption(text)).setEnabled(False)
        self.addSeparator()

    def _add_options(self, result: Result, image: str) -> None:
        def correct(answer: str) -> None:
            self._inspection.correct(result.query, image, answer.strip())

        subject = f"value of {result.variables[0]}" if result.variables else "answer"
        prompt = f"The one right {subject}"
        self._note(prompt)
        for option in result.options[:MENU_OPTIONS]:
            self.addAction(wording.caption(option.term), partial(correct, option.term))
        if result.variables:
            self.addSeparator()
            self.addAction(
                "Another answer…", lambda: dialogs.ask_text(self._owner, "Correct", prompt, correct)
            )

    def _add_claim(self, claim: Claim, image: str) -> None:
        """Buttons, unlike a menu's own items, leave it open for the next claim."""
        line = QWidget()
        buttons = [self._judgement(claim, image, answer) for answer in ("yes", "no")]
        group = QButtonGroup(line)
        for button in buttons:
            group.addButton(button)
        figure = Label(wording.estimate(claim.answer) if claim.answer else "0.000", "muted")
        line.setLayout(row(Label(claim.title), None, figure, *buttons, margins=(10, 2, 6, 2)))
        action = QWidgetAction(self)
        action.setDefaultWidget(line)
        self.addAction(action)

    def _judgement(self, claim: Claim, image: str, answer: str) -> QToolButton:
        button = self.judgements[claim.title, answer] = QToolButton()
        stored = self._inspection.question_about(claim.query)
        button.setText("is one" if answer == "yes" else "is not one")
        button.setObjectName("chip")
        button.setCheckable(True)
        button.setChecked(stored is not None and stored.answer == answer)
        button.setAccessibleName(f"{claim.title} {button.text()}")
        button.setToolTip(wording.tooltip(f"Stores {answer} as the answer to {claim.query}"))
        button.clicked.connect(lambda: self._inspection.correct(claim.query, image, answer))
        return button
