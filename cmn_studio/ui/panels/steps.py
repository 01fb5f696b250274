"""The strip of a query's steps, whose selected one drives the overlay."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QLinearGradient,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from cmn_studio.explain.views import Step
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.style import theme
from cmn_studio.ui.style.heat import backdrop, thumbnail
from cmn_studio.ui.widgets.controls import Label, action_button, column, row
from cmn_studio.ui.widgets.frames import BAR_HEIGHT, footer

FADE_WIDTH = 36
THUMBNAIL = QSize(60, 40)
_CHIP_ROOM = BAR_HEIGHT - 6


class _Fade(QWidget):
    """Lies over the strip, and fades each end beyond which there are more steps."""

    def __init__(self, strip: QScrollArea) -> None:
        super().__init__(strip)
        self._bar = strip.horizontalScrollBar()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._bar.valueChanged.connect(lambda: self.update())

    def paintEvent(self, event: QPaintEvent) -> None:
        solid, clear = QColor(theme.current().window), QColor(theme.current().window)
        clear.setAlpha(0)
        ends = ((0, 1, 0), (self.width(), -1, self._bar.maximum()))
        with QPainter(self) as painter:
            for edge, inwards, limit in ends:
                if self._bar.value() != limit:
                    fade = QLinearGradient(edge, 0, edge + inwards * FADE_WIDTH, 0)
                    fade.setStops([(0.0, solid), (1.0, clear)])
                    painter.fillRect(self.rect(), fade)


class _Strip(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self._fade = _Fade(self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fade.resize(self.size())

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turn = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - (turn.x() + turn.y()) // 2)


class StepsPanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio = studio
        self.chips: list[QToolButton] = []
        self._shown: list[tuple[str, str, str, bool]] | None = None
        self._strip = _Strip()
        self._strip.setAccessibleName("Steps of the query")
        self._strip.setWidgetResizable(True)
        self._strip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._strip.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._strip.setFixedHeight(_CHIP_ROOM)
        buttons = (action_button(actions[name]) for name in ("previous_step", "next_step"))
        self.setLayout(column(footer(Label("Steps", "title"), self._strip, *buttons)))
        self._scroll_soon = QTimer(self, singleShot=True, interval=0)
        self._scroll_soon.timeout.connect(self._scroll_to_selected)
        studio.selection.step_changed.connect(self._follow)
        studio.picture.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        selection = self._studio.selection
        shown = [(s.goal, s.caption, s.variable, s.map is None) for s in selection.steps]
        if shown != self._shown:
            self._shown = shown
            self._rebuild(selection.steps)
        for chip, step in zip(self.chips, selection.steps, strict=True):
            chip.setChecked(step is selection.step)
        self._show_maps()
        self._strip.setEnabled(not self._studio.inspection.stale)
        self._scroll_soon.start()

    def _rebuild(self, steps: tuple[Step, ...]) -> None:
        self.chips = [self._chip(step) for step in steps]
        parts: list[QWidget] = []
        for chip in self.chips:
            parts += [Label("›", "muted"), chip]
        empty = Label("Each goal about objects is a step that shows its attention.", "muted")
        holder = QWidget()
        holder.setLayout(row(*(parts[1:] or [empty]), None, margins=(2, 0, 0, 0), gap=4))
        self._strip.setWidget(holder)
        if steps:  # The strip must not jump while a query is half typed.
            self._make_room(_CHIP_ROOM + (THUMBNAIL.height() + 2 if steps[0].map else 0))

    def _make_room(self, height: int) -> None:
        if grown := height - self._strip.height():
            self._strip.setFixedHeight(height)
            self.setFixedHeight(self.height() + grown)

    def _show_maps(self) -> None:
        """The last image's thumbnails stay until the next one's maps have come."""
        steps, inspection = self._studio.selection.steps, self._studio.inspection
        current = inspection.explanation and inspection.explanation.result.image == inspection.image
        if current and steps and steps[0].map:
            picture, size = self._studio.picture.picture, THUMBNAIL * self.devicePixelRatioF()
            under = backdrop(picture.image if picture else None, size)
            for chip, step in zip(self.chips, steps, strict=True):
                chip.setIcon(QPixmap.fromImage(thumbnail(under, step.map or ())))

    def _chip(self, step: Step) -> QToolButton:
        chip = QToolButton()
        chip.setText(wording.caption(step.caption))
        chip.setObjectName("chip")
        chip.setCheckable(True)
        chip.setAccessibleName(f"Step {step.caption}")
        shown = f"the map {step.variable}" if step.map else f"which regions {step.variable} can be"
        chip.setToolTip(wording.tooltip(f"{step.goal}\nShows {shown}"))
        if step.map:
            chip.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            chip.setIconSize(THUMBNAIL)
        chip.clicked.connect(lambda: self._studio.selection.select_goal(step.goal, step.variable))
        return chip

    def _scroll_to_selected(self) -> None:
        for chip in self.chips:
            if chip.isChecked():
                self._strip.ensureWidgetVisible(chip, FADE_WIDTH, 0)
