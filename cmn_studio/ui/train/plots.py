"""Line plots in the window's theme. Importing pyqtgraph takes a while, so this is loaded late."""

import math
from collections.abc import Mapping, Sequence

import pyqtgraph
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from cmn_studio.ui.style import theme
from cmn_studio.ui.widgets.controls import column

Series = Sequence[tuple[int, float]]

_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)
AXIS_WIDTH = 52
MOST_DECADE_STEPS = 4


def decades(values: Sequence[float]) -> range:
    """A few evenly spaced powers of ten around positive values, as their exponents."""
    low = math.floor(math.log10(min(values)))
    high = max(math.ceil(math.log10(max(values))), low + 1)
    step = math.ceil((high - low) / MOST_DECADE_STEPS)
    return range(low, high + step, step)


class Plot(QWidget):
    """Named series against the training step. They differ in dash as well as in colour."""

    def __init__(self, title: str, *, logarithmic: bool = False, share: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(f"{title} by training step")
        self.curves: dict[str, pyqtgraph.PlotDataItem] = {}
        self._title, self._logarithmic = title, logarithmic
        self._widget = pyqtgraph.PlotWidget(enableMenu=False)
        self._widget.setAccessibleName(self.accessibleName())
        self._plot = self._widget.getPlotItem()
        self._plot.hideButtons()
        self._plot.setMouseEnabled(x=False, y=False)
        self._plot.setLogMode(y=logarithmic)
        self._plot.showGrid(y=True, alpha=0.25)
        self._plot.getAxis("left").setWidth(AXIS_WIDTH)
        for side in ("left", "bottom"):
            self._plot.getAxis(side).enableAutoSIPrefix(False)
            self._plot.getAxis(side).setStyle(maxTickLevel=0)
        self._legend = self._plot.addLegend(offset=(-8, -8 if share else 4))
        if share:
            self._plot.setYRange(0, 1, padding=0.05)
            self._plot.getAxis("left").setTicks([[(n / 4, f"{n / 4:.0%}") for n in range(5)]])
        self.setLayout(column(self._widget, margins=(4, 8, 14, 2)))
        self._recolour()

    def label_steps(self) -> None:
        self._plot.setLabel("bottom", "step")

    def show_series(self, series: Mapping[str, Series]) -> None:
        if list(series) != list(self.curves):
            self._plot.clear()
            self.curves = {name: self._plot.plot(name=name, antialias=True) for name in series}
            self._recolour()
        for name, points in series.items():
            self.curves[name].setData([step for step, _ in points], [value for _, value in points])
        if self._logarithmic and series:
            self._mark_decades([value for points in series.values() for _, value in points])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()

    def _mark_decades(self, values: Sequence[float]) -> None:
        """pyqtgraph's own logarithmic ticks come nine to a decade, however little room there is."""
        exponents = decades(values)
        self._plot.setYRange(exponents[0], exponents[-1], padding=0.1)
        self._plot.getAxis("left").setTicks([[(each, f"{10.0**each:g}") for each in exponents]])

    def _recolour(self) -> None:
        colours = theme.current()
        self._widget.setBackground(colours.base)
        self._plot.setLabel("left", self._title, color=colours.text)
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setPen(colours.faint)
            self._plot.getAxis(side).setTextPen(colours.muted)
        for _, label in self._legend.items:
            label.setText(label.text, color=colours.text)
        inks = (colours.accent, colours.warning, colours.good, colours.literal, colours.bad)
        for index, curve in enumerate(self.curves.values()):
            ink, dash = QColor(inks[index % len(inks)]), _DASHES[index % len(_DASHES)]
            curve.setPen(pyqtgraph.mkPen(ink, width=1.8, style=dash))
