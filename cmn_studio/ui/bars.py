"""The tool bar and the status bar."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolBar, QWidget

from cmn_studio.engine.semantics import PLN_VARIANTS, SEMANTICS
from cmn_studio.studio.views import FACTS
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.style.icons import set_icon
from cmn_studio.ui.widgets.controls import (
    Choice,
    ElidedLabel,
    Label,
    action_button,
    icon_button,
    row,
)

MESSAGE_MILLISECONDS = 8000
TASK_MILLISECONDS = 100
PROGRESS_STEPS = 1000

_FACTS_TIP = (
    "Where facts about images come from: the modules alone, the stored labels alone, "
    "or labels where they exist and modules elsewhere"
)
_SEMANTICS_TIP = (
    "How truth values combine. Auto is exact where that fits, or gives an interval. "
    "Top-k gives a lower bound. The others below it approximate, with no bound on their error. "
    "Pln gives a strength and a confidence"
)


class ToolBar(QToolBar):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__("Tools")
        self._inspection = studio.inspection
        self.setMovable(False)
        self.setIconSize(QSize(16, 16))
        self.toggleViewAction().setVisible(False)
        self.modes = {
            name: action_button(actions[name]) for name in ("inspect", "gallery", "train")
        }
        for mode in self.modes.values():
            mode.setObjectName("mode")
            mode.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            self.addWidget(mode)
        for group in (("undo", "redo"), ("previous_image", "next_image"), ("draw_box", "doubtful")):
            self.addSeparator()
            for name in group:
                self.addWidget(action_button(actions[name]))
        self.choices: Mapping[str, Choice] = {
            "facts": self._choice("facts", FACTS, _FACTS_TIP),
            "semantics": self._choice("semantics", (*SEMANTICS, *PLN_VARIANTS), _SEMANTICS_TIP),
        }
        facts, semantics = self.choices.values()
        labels = Label("Facts from", "muted"), Label("  Semantics", "muted")
        reasoning = QWidget()
        reasoning.setLayout(row(None, labels[0], facts, labels[1], semantics))
        self.addWidget(reasoning)
        self._inspection.reasoning_changed.connect(self._follow)
        self._follow()

    def _choice(self, key: str, names: tuple[str, ...], tip: str) -> Choice:
        choice = Choice(key.title())
        choice.addItems(names)
        choice.setToolTip(wording.tooltip(tip))
        choice.textActivated.connect(lambda name: self._inspection.set_reasoning(**{key: name}))
        return choice

    def _follow(self) -> None:
        for key, choice in self.choices.items():
            choice.setCurrentText(self._inspection.reasoning[key])


class StatusBar(QStatusBar):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio = studio
        self.setSizeGripEnabled(False)
        self.facts = Label(tone="muted")
        self.message = ElidedLabel()
        self.activity = Label(tone="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(120)
        self.progress.setAccessibleName("Progress")
        self.cancel = icon_button("close", "Cancel (Esc)", studio.cancel)
        self.saved = Label(tone="muted")
        self.background = Label(tone="muted")
        self.pause = icon_button("pause", "Pause or resume (P)", actions["background"].trigger)
        task = (self.activity, self.progress, self.cancel)
        parts = (self.facts, self.message, *task, self.background, self.pause, self.saved)
        holder = QWidget()
        holder.setLayout(row(*parts, margins=(8, 0, 8, 0), gap=12))
        holder.setFixedHeight(self.cancel.sizeHint().height())
        # A permanent widget is not hidden by the empty status tips of menus.
        self.addPermanentWidget(holder, 1)
        self._message_ends = QTimer(self, singleShot=True, interval=MESSAGE_MILLISECONDS)
        self._message_ends.timeout.connect(lambda: self.message.say(""))
        self._soon = QTimer(self, singleShot=True, interval=TASK_MILLISECONDS)
        self._soon.timeout.connect(self._follow)
        studio.workspace.informed.connect(self._say)
        studio.workspace.opened.connect(lambda: self._say(""))
        for signal in (
            studio.link.tasks_changed,
            studio.knowledge.drafts_changed,
            studio.training.changed,
            studio.perception.changed,
        ):
            signal.connect(self._schedule)
        self._follow()

    def _say(self, message: str) -> None:
        self.message.say(message)
        self._message_ends.start()

    def _schedule(self) -> None:
        """Most tasks end before this fires, and so never flash by."""
        if not self._soon.isActive():
            self._soon.start()

    def _follow(self) -> None:
        self.facts.say("   ·   ".join(self._facts()))
        self._show_task()
        self._show_background()
        studio = self._studio
        conflicted = any(draft.conflicted for draft in studio.knowledge.drafts.values())
        if studio.workspace.save_failed or conflicted:
            self.saved.say("Not saved", "bad")
        elif studio.link.is_saving or studio.knowledge.drafts:
            self.saved.say("Saving…", "muted")
        elif studio.training.is_undecided:
            self.saved.say("Run not kept", "warning")
        else:
            self.saved.say("Saved" if studio.workspace.folder else "", "muted")

    def _facts(self) -> list[str]:
        studio, inspection = self._studio, self._studio.inspection
        facts = [studio.device] if studio.device else []
        facts.append(f"{inspection.reasoning['semantics']} semantics")
        if inspection.seconds is not None and not inspection.stale:
            facts.append(f"answered in {inspection.seconds * 1000:,.0f} ms")
        if (evaluation := studio.verdicts.evaluation) and evaluation.outcomes:
            questions = wording.counted(len(evaluation.outcomes), "question")
            facts.append(f"{evaluation.errors:,} of {questions} wrong")
        elif studio.verdicts.errors:
            facts.append("marks of wrong answers out of date")
        if studio.workspace.row_of:
            corrections = sum(studio.workspace.overview.corrections.values())
            facts.append(wording.counted(corrections, "correction"))
        return facts

    def _show_background(self) -> None:
        perception, total = self._studio.perception, len(self._studio.workspace.row_of)
        left = 0 if perception.error else len(perception.pending or ())
        paused = " (paused)" if perception.is_paused else ""
        self.background.say(f"Regions found in {total - left:,} of {total:,} images{paused}")
        set_icon(self.pause, "play-outline" if perception.is_paused else "pause")
        for widget in (self.background, self.pause):
            widget.setVisible(bool(left))

    def _show_task(self) -> None:
        tasks = self._studio.link.titled()
        for widget in (self.activity, self.progress, self.cancel):
            widget.setVisible(bool(tasks))
        if tasks:
            title, progress = tasks[-1].title or "", tasks[-1].progress
            self.activity.say(wording.sentence(progress.activity) if progress else title)
            # In shares, since a download's bytes overflow the bar's integers.
            share = progress.done / progress.total if progress and progress.total else None
            self.progress.setMaximum(0 if share is None else PROGRESS_STEPS)
            self.progress.setValue(round((share or 0) * PROGRESS_STEPS))
