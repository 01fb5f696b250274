"""Choosing the modules to fine-tune, and the weights to use."""

from datetime import datetime

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from cmn_studio.project.records import WeightsVersion
from cmn_studio.studio.views import ModuleInfo
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import (
    CheckBox,
    ElidedLabel,
    Label,
    action_push_button,
    button,
    column,
    row,
)
from cmn_studio.ui.widgets.frames import Content, footer, frame, header
from cmn_studio.ui.widgets.rows import Row, RowList
from cmn_studio.words import valued

SHIPPED = 0
"""Stands for the template's weights among version ids, which count from 1."""


class ModulesPanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio, self._training = studio, studio.training
        self.boxes: dict[str, CheckBox] = {}
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setAccessibleName("Modules to fine-tune")
        self.content = Content(self._scroll)
        self._advice = Label(tone="muted", wrap=True)
        self.start = action_push_button(actions["fine_tune"], "Fine-tune", primary=True)
        self.cancel = button("Cancel", self._training.cancel)
        advice = frame("body", column(self._advice, margins=(10, 6, 10, 8)))
        buttons = footer(None, self.cancel, self.start)
        self.setLayout(column(header("Modules", None), self.content, advice, buttons))
        self._training.modules_changed.connect(self._list_modules)
        self._training.changed.connect(self._follow)
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        self._training.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._training.watch(False)

    def _list_modules(self) -> None:
        self.boxes = {}
        entries = [self._entry(module) for module in self._training.modules]
        self._scroll.setWidget(frame("body", column(*entries, None, margins=(10, 8, 10, 8), gap=8)))

    def _entry(self, module: ModuleInfo) -> QWidget:
        box = self.boxes[module.name] = CheckBox(wording.caption(module.name))
        box.setAccessibleName(f"Fine-tune {module.name}")
        box.setChecked(module.name in self._training.chosen)
        box.toggled.connect(lambda ticked: self._training.tick(module.name, ticked))
        flag = Label("suspected" if module.suspected else "", "warning")
        size = wording.counted(module.parameters, "parameter")
        blamed = any(each.blame for each in self._training.modules)
        detail = ElidedLabel(
            f"{module.blame:.0%} of the blame · {size}" if blamed else size, "muted"
        )
        detail.setToolTip("Blame is the module's share of the gradient that corrections send")
        entry = QWidget()
        below = column(detail, *map(ElidedLabel, valued(module.values)), margins=(20, 0, 0, 0))
        entry.setLayout(column(row(box, None, flag), below))
        return entry

    def _follow(self) -> None:
        training = self._training
        self.cancel.setEnabled(training.task is not None)
        self._scroll.setEnabled(training.task is None)
        through = f" Training goes through {training.semantics}." * (training.semantics != "auto")
        self._advice.say(self._what_next() + through)
        if training.modules_error:
            hint = wording.located(training.modules_error)
        elif training.modules_are_current:
            hint = "This project has no modules. Make one from a template that has some."
        else:
            hint = "Weighing the corrections…"
        self.content.set_hint("" if training.modules else hint)

    def _what_next(self) -> str:
        training, workspace = self._training, self._studio.workspace
        if training.is_undecided:
            return "Keep or discard the last run before starting another."
        total = sum(workspace.overview.corrections.values())
        if not total:
            return (
                "No corrections yet. In Inspect, correct answers or concepts on training images. "
                "Or tick modules to train them on the stored boxes and labels."
            )
        stored = f"{wording.counted(total, 'correction')} stored."
        if training.modules and not training.chosen:
            return f"{stored} No module is suspected; tick those to train."
        return f"{stored} Those on held-out test images never train."


class WeightsPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._chosen = SHIPPED
        self.list = RowList("Versions of the weights")
        self.restore = button("Restore", lambda: studio.training.restore(self._chosen or None))
        self.restore.setToolTip("Use the selected weights. This can be undone.")
        self.setLayout(column(header("Weights", None), self.list, footer(None, self.restore)))
        self.list.chosen.connect(self._choose)
        studio.workspace.weights_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        overview = self._studio.workspace.overview
        current = overview.current_weights or SHIPPED
        entries = [_describe(version) for version in reversed(overview.weights)]
        entries.append((SHIPPED, "As shipped", "The template's own weights"))
        rows = [
            Row(key, title, detail, "in use", "check-circle", "accent")
            if key == current
            else Row(key, title, detail, icon="history")
            for key, title, detail in entries
        ]
        self.list.show_rows(rows, current)
        self._choose(current)

    def _choose(self, version: int) -> None:
        self._chosen = version
        self.restore.setEnabled(
            (version or None) != self._studio.workspace.overview.current_weights
        )


def _describe(version: WeightsVersion) -> tuple[int, str, str]:
    when = datetime.fromisoformat(version.created).astimezone().strftime("%d %b %H:%M")
    return version.id, f"Version {version.id} · {when}", version.note
