"""What the modules believe of the selected region, and one click to set them right."""

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QBoxLayout, QScrollArea, QWidget

from cmn_studio.studio.views import Concept
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.panels.answers import waiting
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.style import theme
from cmn_studio.ui.style.icons import icon
from cmn_studio.ui.widgets.controls import ElidedLabel, Label, action_button, column, row
from cmn_studio.ui.widgets.flow import GAP, Flow
from cmn_studio.ui.widgets.frames import Content, footer, frame, header
from cmn_studio.ui.widgets.rows import paint_text

_HELD_OUT = {
    "test": "Held-out test image: corrections here are stored, but never train.",
    "val": "Held-out validation image: correct the training images instead.",
}


class RegionPanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio = studio
        self.concepts: list[ConceptView] = []
        self._title = ElidedLabel("Region", "title")
        self._list = column(None, margins=(10, 6, 4, 6), gap=6)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setAccessibleName("Concepts of the selected region")
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(frame("body", self._list))
        self.content = Content(self._scroll)
        self.note = Label(tone="warning", wrap=True)
        self._footer = footer(self.note)
        buttons = (
            action_button(actions[name]) for name in ("name_box", "previous_region", "next_region")
        )
        self.setLayout(column(header(self._title, *buttons), self.content, self._footer))
        self.setMinimumWidth(216)
        self._scroll_soon = QTimer(self, singleShot=True, interval=0)
        self._scroll_soon.timeout.connect(self._scroll_to_active)
        studio.inspection.regions_changed.connect(self._follow)
        studio.inspection.explained.connect(self._explain_absence)
        studio.boxes.changed.connect(self._explain_absence)
        studio.selection.regions_changed.connect(self._follow)
        studio.selection.concept_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        studio, region = self._studio, self._studio.selection.region
        concepts = region.concepts if region else ()
        name = region.name if region else studio.boxes.selected
        self._title.say(f"Region {name}" if name else "Region")
        while len(self.concepts) < len(concepts):
            self.concepts.append(ConceptView(studio))
            self._list.insertWidget(len(self.concepts) - 1, self.concepts[-1])
        for view, concept in zip(self.concepts, concepts, strict=False):
            view.show_concept(concept, active=concept is studio.selection.concept)
        for index, view in enumerate(self.concepts):
            view.setVisible(index < len(concepts))
        self.content.set_stale(studio.inspection.regions_error is not None)
        self.note.say(self._warning())
        self._footer.setVisible(bool(self.note.text()))
        self._explain_absence()
        self._scroll_soon.start()

    def _explain_absence(self) -> None:
        region = self._studio.selection.region
        self.content.set_hint("" if region and region.concepts else self._hint())

    def _warning(self) -> str:
        inspection = self._studio.inspection
        if inspection.regions_error:
            return "Out of date" if inspection.regions else ""
        return _HELD_OUT.get(self._studio.workspace.split_of(inspection.image) or "", "")

    def _hint(self) -> str:
        inspection = self._studio.inspection
        if inspection.regions_error and not inspection.regions:
            return f"The regions cannot be shown: {wording.located(inspection.regions_error)}"
        if inspection.is_waiting and inspection.stale:
            return waiting(self._studio)
        if self._studio.boxes.selected and not self._studio.selection.region:
            return "A stored box that was not detected. Take facts from both to ask about it."
        if self._studio.selection.region:
            return "No module describes this region. Add an nn rule for one."
        if inspection.image and not inspection.regions and "regions" not in inspection.awaited:
            return "No regions are known in this image. Press R to draw one, or import annotations."
        return "Click a region in the image to see and correct what the modules make of it."

    def _scroll_to_active(self) -> None:
        for view in self.concepts:
            if view.concept is self._studio.selection.concept and not self.underMouse():
                self._scroll.ensureWidgetVisible(view, 0, 6)


class ConceptView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.concept: Concept | None = None
        self.chips: dict[str, _Chip] = {}
        self._name = Label()
        self._belief = ElidedLabel(tone="muted")
        self._flow = Flow()
        self._layout = column(row(self._name, self._belief), self._flow, gap=3)
        self.setLayout(self._layout)

    def show_concept(self, concept: Concept, *, active: bool) -> None:
        """The digit keys answer the ``active`` concept, so only that one shows them."""
        self.concept = concept
        best = max(concept.options, key=lambda value: concept.options[value], default=None)
        is_short = wording.is_yes_or_no(concept)
        self._name.say(concept.name, "title" if active else "")
        belief = f"{best} {wording.probability(concept.options[best])}" if best else ""
        if is_short:
            belief = f"{wording.probability(concept.options['yes'])}  {concept.name}"
        self._belief.say(belief, ("title" if active else "") if is_short else "muted")
        self._name.setToolTip(wording.tooltip(f"{concept.query}\nFrom the module {concept.module}"))
        self.chips = {
            value: self.chips.get(value) or self._chip(value) for value in concept.options
        }
        keys = {value: key for key, value in wording.digit_keys(concept).items() if key != value}
        for value, chip in self.chips.items():
            chip.describe(concept, keys.get(value, "") if active else "")
            chip.setAccessibleName(f"Correct {concept.name} to {value}")
        self._flow.set_parts(list(self.chips.values()))
        self._arrange(in_one_line=is_short)

    def _arrange(self, *, in_one_line: bool) -> None:
        """A photo's region has many words, each a yes or no."""
        directions = QBoxLayout.Direction
        self._layout.setDirection(directions.LeftToRight if in_one_line else directions.TopToBottom)
        needed = sum(chip.sizeHint().width() + GAP for chip in self.chips.values())
        self._flow.setMinimumWidth(needed if in_one_line else 0)
        self._layout.setStretch(0, in_one_line)
        self._name.setVisible(not in_one_line)

    def _chip(self, value: str) -> "_Chip":
        chip = _Chip(value)
        chip.clicked.connect(lambda: self._correct(value))
        return chip

    def _correct(self, value: str) -> None:
        if self.concept and (image := self._studio.inspection.image):
            self._studio.inspection.correct(self.concept.query, image, value)
            self._studio.selection.select_concept(self.concept)


class _Chip(QAbstractButton):
    """A value. The line under it is as long as its probability, and a tick marks the label."""

    LEAD = 13

    def __init__(self, value: str) -> None:
        super().__init__()
        self._value, self._digit, self._probability, self.is_label = value, "", 0.0, False
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def describe(self, concept: Concept, digit: str) -> None:
        self._digit, self._probability = digit, concept.options[self._value]
        self.is_label = concept.label == self._value
        state = "This is the stored label" if self.is_label else "Click to store it as the label"
        figure = wording.probability(self._probability)
        self.setToolTip(wording.tooltip(f"{self._value}: {figure}\n{state}"))
        self.update()

    def sizeHint(self) -> QSize:
        # Room for a digit or tick is always kept, so that chips stay put under the pointer.
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self._value) + self.LEAD + 7, metrics.height() + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area = theme.current(), self.rect()
        lit = self.is_label or self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent if lit else colours.line))
            painter.setBrush(QColor(colours.tint if self.is_label else colours.window))
            painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
            bar = QRectF(2, area.height() - 3, (area.width() - 4) * self._probability, 2)
            painter.fillRect(bar, QColor(colours.accent))
            lead = area.adjusted(2, 0, self.LEAD + 1 - area.width(), -1)
            centre = Qt.AlignmentFlag.AlignCenter
            if self.is_label:
                icon("check-bold", colours.accent).paint(painter, lead)
            elif self._digit:
                paint_text(painter, lead, self._digit, colours.muted, centre)
            left = self.LEAD - 2 if self.is_label or self._digit else 0
            paint_text(painter, area.adjusted(left, 0, 0, -1), self._value, colours.text, centre)
