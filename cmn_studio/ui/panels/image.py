"""The inspected image, with the attention of the selected step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from cmn_studio.ui import wording
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import ElidedLabel, action_button, column
from cmn_studio.ui.widgets.frames import Content, header
from cmn_studio.ui.widgets.image_view import ImageView, Legend

OPACITY_PERCENT = 55


class ImagePanel(QWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self._studio = studio
        self._title = ElidedLabel(tone="title")
        self.view = ImageView()
        self.content = Content(self.view)
        self._legend = Legend()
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
        studio.picture.changed.connect(self._show_picture)
        studio.workspace.opening_changed.connect(self._show_picture)
        for signal in (
            studio.picture.changed,
            studio.inspection.regions_changed,
            studio.inspection.questions_changed,
            studio.selection.regions_changed,
            studio.selection.step_changed,
            studio.selection.concept_changed,
            self.opacity.valueChanged,
        ):
            signal.connect(self._show_regions)
        self._show_picture()

    def _show_picture(self) -> None:
        current, workspace = self._studio.picture, self._studio.workspace
        self._title.say(self._studio.inspection.image or "Image")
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
        regions = inspection.regions if studio.picture.picture else ()
        self.view.set_regions({r.name: r.box for r in regions}, studio.selection.regions)
        self.view.set_beliefs(self._beliefs())
        step, explanation = studio.selection.step, inspection.explanation
        current = explanation and explanation.result.image == inspection.image
        shown = studio.selection.overlay and current and not inspection.stale
        exact = explanation is None or all(option.exact for option in explanation.result.options)
        attention = step.attention if step and shown else {}
        self.view.set_attention(attention, self.opacity.value() / 100, exact=exact)
        for control in (self._legend, self.opacity):
            control.setEnabled(studio.selection.overlay)

    def _beliefs(self) -> dict[str, str]:
        inspection, selection = self._studio.inspection, self._studio.selection
        if inspection.regions_error or not selection.beliefs:
            return {}
        beliefs = {}
        for region in inspection.regions:
            if concept := selection.concept_of(region):
                stored = inspection.question_about(concept.query)
                corrected = stored is not None and stored.is_correction
                beliefs[region.name] = wording.belief(concept, corrected=corrected)
        return beliefs
