"""Before and after on the held-out questions, and the decision to keep or discard."""

from PySide6.QtWidgets import QBoxLayout, QWidget

from cmn_studio.studio.views import Evaluation, Outcome, Run
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import (
    ElidedLabel,
    Label,
    action_push_button,
    column,
    restyle,
    row,
)
from cmn_studio.ui.widgets.frames import Content, Page, Tabs, footer, frame, header
from cmn_studio.ui.widgets.rows import Row, RowList
from cmn_studio.words import valued


class OutcomePanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._training = studio.training
        self._shown: Run | None = None
        self._before, self._after = _Score("Before"), _Score("After")
        self._summary = Label(tone="muted", wrap=True)
        self._notes = Label(tone="warning", wrap=True)
        self.fixed, self.broken = _Changes(studio, "Fixed"), _Changes(studio, "Broken")
        self._tabs = Tabs(self.fixed, self.broken)
        scores = row(self._before.layout, self._after.layout)
        top = column(scores, self._summary, self._notes, margins=(12, 10, 12, 10), gap=8)
        results = QWidget()
        results.setLayout(column(top, frame("footer", column(self._tabs))))
        self.content = Content(results)
        self.decision = ElidedLabel(tone="muted")
        self.keep = action_push_button(actions["keep"], "Keep", primary=True)
        self.discard = action_push_button(actions["discard"], "Discard")
        buttons = footer(self.decision, self.discard, self.keep)
        self.setLayout(column(header("Held-out questions", None), self.content, buttons))
        self._training.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        training, run = self._training, self._training.run
        if run is None:
            waiting = "The comparison appears here when the run ends."
            idle = "After a run, this compares the old and new weights on held-out questions."
            self.content.set_hint(training.message or (waiting if training.task else idle))
            self.decision.say("")
            return
        self.content.set_hint("")
        if training.kept:
            self.decision.say("Kept. Earlier weights can be restored.", "good")
        elif run.is_worse:
            self.decision.say("Worse than before", "bad")
        else:
            self.decision.say("Inspect uses the old weights until kept", "muted")
        if run is not self._shown:
            self._shown = run
            self._show(run)

    def _show(self, run: Run) -> None:
        self._before.show(run.before)
        self._after.show(run.after)
        trained = f"{', '.join(run.modules)} on {wording.counted(run.examples, 'example')}"
        lines = f"Trained {trained} in {run.seconds:.1f} s.", *valued(run.learnt)
        self._summary.say("\n".join(lines))
        unmeasured = "Import answered questions on test images to see whether a run helps."
        self._notes.say("\n".join((*run.notes, *([] if run.after.outcomes else [unmeasured]))))
        self._notes.setVisible(bool(self._notes.text()))
        earlier = {outcome.question_id: outcome for outcome in run.before.outcomes}
        for index, (page, outcomes) in enumerate(
            ((self.fixed, run.fixed), (self.broken, run.broken))
        ):
            page.show_outcomes([(earlier[new.question_id], new) for new in outcomes])
            self._tabs.bar.setTabText(index, f"{page.title}  {len(outcomes):,}")
        self._tabs.raise_page(self.broken if run.is_worse else self.fixed)
        restyle(self.keep, "primary", not run.is_worse)
        restyle(self.discard, "primary", run.is_worse)


class _Score:
    def __init__(self, title: str) -> None:
        self._figure, self._errors = Label(tone="figure"), Label(tone="muted")
        self.layout: QBoxLayout = column(Label(title, "muted"), self._figure, self._errors)

    def show(self, evaluation: Evaluation) -> None:
        accuracy = evaluation.accuracy
        self._figure.say("none" if accuracy is None else f"{accuracy:.1%}")
        self._errors.say(f"{evaluation.errors:,} of {len(evaluation.outcomes):,} wrong")


class _Changes(Page):
    def __init__(self, studio: Studio, title: str) -> None:
        super().__init__(title)
        self.list = RowList(f"{title} questions")
        self._content = Content(self.list)
        self.setLayout(column(self._content))
        self.list.chosen.connect(lambda outcome: studio.inspect(outcome.image, outcome.query))

    def show_outcomes(self, changes: list[tuple[Outcome, Outcome]]) -> None:
        self.list.show_rows([_row(old, new) for old, new in changes])
        self._content.set_hint("" if changes else f"No question was {self.title.lower()}.")


def _row(old: Outcome, new: Outcome) -> Row:
    return Row(
        new,
        new.text or new.query,
        f"{new.image} · {old.predicted or 'no answer'} → {new.predicted or 'no answer'}",
        icon="check-circle-outline" if new.right else "close-circle-outline",
        tone="good" if new.right else "bad",
        tip="Click to inspect it",
    )
