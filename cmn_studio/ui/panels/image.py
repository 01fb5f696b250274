"""The inspected image, with the attention of the selected step."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QSlider, QWidget

from cmn_studio.project.records import Box
from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.panels.namer import Namer
from cmn_studio.ui.state.boxes import Shown
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.box_editor import BoxEditor
from cmn_studio.ui.widgets.controls import ElidedLabel, action_button, column
from cmn_studio.ui.widgets.frames import Content, header
from cmn_studio.ui.widgets.image_view import rect_of
from cmn_studio.ui.widgets.legend import Legend

OPACITY_PERCENT = 55
_MAP_SCALE = "Attention: the map that the selected step's module gave"


class ImagePanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio = studio
        self._title = ElidedLabel(tone="title")
        self.view = BoxEditor()
        self.content = Content(self.view)
        self._legend = Legend()
        self._region_scale = self._legend.toolTip()
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(OPACITY_PERCENT)
        self.opacity.setFixedWidth(60)
        self.opacity.setAccessibleName("Overlay opacity")
        self.opacity.setToolTip("Overlay opacity")
        buttons = (action_button(actions[name]) for name in ("overlay", "beliefs", "fit"))
        top = header(self._title, self._legend, self.opacity, *buttons)
        self.setLayout(column(top, self.content))
        self.view.clicked.connect(studio.selection.select_regions)
        self.view.drawn.connect(self._name_box)
        self.view.moved.connect(studio.boxes.move)
        self.view.deleted.connect(studio.boxes.delete)
        studio.picture.changed.connect(self._show_picture)
        studio.workspace.opening_changed.connect(self._show_picture)
        for signal in (
            studio.picture.changed,
            studio.boxes.changed,
            studio.inspection.questions_changed,
            studio.selection.concept_changed,
            self.opacity.valueChanged,
        ):
            signal.connect(self._show_regions)
        self._show_picture()

    def name_selected(self) -> None:
        if region := self._studio.boxes.selected:
            name = partial(self._studio.boxes.name, region)
            self._ask_word(self.view.place_of(region), f"What {region} is", name)

    def _show_picture(self) -> None:
        current, workspace = self._studio.picture, self._studio.workspace
        preview = workspace.preview.name if workspace.preview else "Image"
        self._title.say(self._studio.inspection.image or preview)
        if current.picture:
            self.view.set_image(current.picture.image, current.picture.size)
        if destination := workspace.destination:
            hint = f"{'Creating' if destination.template else 'Opening'} {destination.title}…"
        elif workspace.folder is None:
            hint = "Open a project, or make a new one, from the File menu."
        else:
            hint = wording.sentence(current.problem)
        self.content.set_hint(hint)

    def _show_regions(self) -> None:
        studio, inspection = self._studio, self._studio.inspection
        # While the next image is decoded the last one stays, and must not get the new boxes.
        boxes = studio.boxes.shown if studio.picture.picture else {}
        self._show_boxes(boxes)
        self.view.set_beliefs(self._beliefs(boxes))
        step, explanation = studio.selection.step, inspection.explanation
        current = explanation and explanation.result.image == inspection.image
        shown = studio.selection.overlay and current and not inspection.stale
        exact = explanation is None or all(option.exact for option in explanation.result.options)
        attention = step.attention if step and shown else {}
        self.view.set_attention(attention, self.opacity.value() / 100, exact=exact)
        self.view.set_map(step.map if step and shown and studio.picture.picture else None)
        self._legend.setToolTip(_MAP_SCALE if step and step.map else self._region_scale)
        for control in (self._legend, self.opacity):
            control.setEnabled(studio.selection.overlay)

    def _show_boxes(self, boxes: Mapping[str, Shown]) -> None:
        state, selected = self._studio.boxes, self._studio.boxes.selected
        stored = {name: each.stored for name, each in boxes.items() if each.stored}
        seen = {name: each.seen for name, each in boxes.items() if each.seen}
        self.view.set_regions(stored | seen, self._studio.selection.regions)
        self.view.set_stored(stored, stored.keys() - seen.keys())
        can_draw = state.is_drawing and self._studio.picture.picture is not None
        self.view.set_tools(selected if selected in boxes else None, drawing=can_draw)

    def _beliefs(self, boxes: Mapping[str, Shown]) -> dict[str, str]:
        inspection, selection = self._studio.inspection, self._studio.selection
        if inspection.regions_error or not selection.beliefs:
            return {}
        beliefs = {name: each.caption for name, each in boxes.items() if each.caption}
        for region in inspection.regions:
            if region.name not in beliefs and (concept := selection.concept_of(region)):
                stored = inspection.question_about(concept.query)
                corrected = stored is not None and stored.is_correction
                beliefs[region.name] = wording.belief(concept, corrected=corrected)
        return beliefs

    def _name_box(self, box: Box) -> None:
        image = self._studio.inspection.image or ""

        def store(word: str) -> None:
            self.view.hold(None)
            self._studio.boxes.draw(image, box, word)

        self._studio.boxes.toggle_drawing()
        self.view.hold(box)
        self._ask_word(self.view.transform().mapRect(rect_of(box)), "Name (optional)", store)

    def _ask_word(self, place: QRectF, prompt: str, then: Callable[[str], object]) -> None:
        namer = Namer(self.view, self._studio, f"{prompt}, then Enter")
        namer.ended.connect(then)
        namer.open_at(self.view.mapToGlobal(place.bottomLeft().toPoint()))
