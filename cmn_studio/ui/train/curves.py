"""The live curves of a fine-tuning run."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Sequence
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cmn_studio.learn.curves import CurvePoint
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import ElidedLabel, column
from cmn_studio.ui.widgets.frames import Content, header

if TYPE_CHECKING:
    from cmn_studio.ui.train.plots import Plot, Series

REDRAW_MILLISECONDS = 120
_PLOTS: tuple[tuple[str, dict[str, bool]], ...] = (
    ("Loss", {}),
    ("Training accuracy", {"share": True}),
    ("Gradient norm", {"logarithmic": True}),
)


class CurvesPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._training = studio.training
        self.plots: list[Plot] = []
        self._latest = ElidedLabel(tone="muted")
        self._stack = column()
        holder = QWidget()
        holder.setLayout(self._stack)
        self.content = Content(holder)
        self.setLayout(column(header("Training", self._latest), self.content))
        self._importer = Thread(target=import_module, args=("pyqtgraph",), daemon=True)
        self._soon = QTimer(self, singleShot=True, interval=REDRAW_MILLISECONDS)
        self._soon.timeout.connect(self._redraw)
        self._training.curves_changed.connect(self._schedule)
        self._training.changed.connect(self._schedule)
        self._redraw()

    def showEvent(self, event: QShowEvent) -> None:
        if self._importer.ident is None:
            self._importer.start()
        self._schedule()

    def _schedule(self) -> None:
        if not self._training.points and not self.content.hint:
            self._redraw()  # An earlier run's curves must not be seen, however briefly.
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()

    def _redraw(self) -> None:
        points = self._training.points
        ready = len(self.plots) == len(_PLOTS)
        if not ready and self.isVisible():
            self._add_plot()
            self._soon.start()
        self._latest.say(f"step {points[-1].step} · loss {points[-1].loss:.3g}" if points else "")
        idle = "Choose modules and press Fine-tune to see loss, accuracy and gradients as it runs."
        waiting = "Preparing the examples…" if self._training.task or points else idle
        self.content.set_hint("" if points and ready else waiting)
        if ready:
            for plot, series in zip(self.plots, _series(points), strict=True):
                plot.show_series(series)

    def _add_plot(self) -> None:
        """One at a time, and once the library is in, so that the window never stalls."""
        if self._importer.is_alive():
            return
        from cmn_studio.ui.train.plots import Plot

        title, style = _PLOTS[len(self.plots)]
        self.plots.append(Plot(title, **style))
        self._stack.addWidget(self.plots[-1], 1)
        if len(self.plots) == len(_PLOTS):
            self.plots[-1].label_steps()


def _series(points: Sequence[CurvePoint]) -> list[dict[str, Series]]:
    def along(read: Callable[[CurvePoint], float | None]) -> Series:
        values = ((point.step, read(point)) for point in points)
        return [(step, v) for step, v in values if v is not None and math.isfinite(v)]

    def norms(module: str) -> Series:
        # A logarithmic axis has no place for 0.
        return along(lambda point: point.gradient_norms.get(module) or None)

    modules = dict.fromkeys(name for point in points for name in point.gradient_norms)
    plots = [
        {"loss": along(lambda point: point.loss)},
        {
            "answers": along(lambda point: point.answer_accuracy),
            "concepts": along(lambda point: point.concept_accuracy),
        },
        {html.escape(module): norms(module) for module in modules},
    ]
    return [{name: series for name, series in plot.items() if series} for plot in plots]
