"""The most probable stable model, and the modules' choices that it overruled."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from cmn_studio.explain.stable_views import Overruled, StableModel
from cmn_studio.ui import wording
from cmn_studio.ui.state.stable_model import StableSearch
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import CheckBox, ElidedLabel, Label, column
from cmn_studio.ui.widgets.frames import Content, Page, footer, header
from cmn_studio.ui.widgets.rows import Row, RowList

LISTED = 500
_ROWS_IN_VIEW = 4


class StableModelPanel(Page):
    relevance_changed = Signal(bool)

    def __init__(self, studio: Studio) -> None:
        super().__init__("Stable model")
        self._studio = studio
        self.search = StableSearch(studio.workspace, studio.inspection)
        self.overruled, self.atoms = RowList("Overruled"), RowList("Atoms", lines=1)
        self.summary = ElidedLabel(tone="muted")
        self.caveats = Label(tone="warning", wrap=True)
        self.caveats.setContentsMargins(10, 4, 10, 4)
        self.given = CheckBox("Given the chosen answer")
        self._atom_count = ElidedLabel(tone="muted")
        lists = Page("Overruled and atoms")
        atoms = header("Atoms", self._atom_count), self.atoms
        lists.setLayout(column(self.overruled, *atoms))
        self.content = Content(lists)
        self.setLayout(column(self.content, self.caveats, footer(self.summary, self.given)))
        self.given.toggled.connect(self.search.observe)
        self.overruled.chosen.connect(self._select)
        self.search.changed.connect(self._refresh)
        studio.picture.crops_changed.connect(self._refresh)
        studio.selection.regions_changed.connect(self._highlight)
        studio.knowledge.files_changed.connect(
            lambda: self.relevance_changed.emit(self.is_relevant)
        )

    @property
    def is_relevant(self) -> bool:
        return any(name.lower().endswith(".lp") for name in self._studio.knowledge.names)

    def showEvent(self, event: QShowEvent) -> None:
        self.search.watch(True)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.search.watch(False)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        model, error = self.search.found, self.search.error
        found = model if model and model.found else None
        self.caveats.say("\n".join(found.caveats) if found else "")
        self.caveats.setVisible(bool(found and found.caveats))
        self.summary.say(_summary(found) if found else "")
        if found:
            self._show(found)
        elif model:
            self.content.set_hint(f"{model.caveats[0]} Look at the constraints and the answer.")
        else:
            self.content.set_hint(wording.located(error) if error else "Searching…")

    def _show(self, model: StableModel) -> None:
        self.content.set_hint("")
        rows = list(map(self._row, model.overruled[:LISTED]))
        agreed = Row(None, "Nothing is overruled", "Each module's favourite is in this model")
        self.overruled.show_rows(rows or [agreed])
        shown = min(len(self.overruled.rows), _ROWS_IN_VIEW)
        self.overruled.setFixedHeight(shown * self.overruled.sizeHintForRow(0) + 2)
        self.atoms.show_rows([Row(None, atom) for atom in model.atoms[:LISTED]])
        cut = f"the first {LISTED} of " if len(model.atoms) > LISTED else ""
        self._atom_count.say(f"{cut}{len(model.atoms):,}")
        self._highlight()

    def _row(self, each: Overruled) -> Row:
        favourite = wording.probability(each.favourite_probability)
        return Row(
            each,
            each.chosen,
            f"not {each.favourite}, which has {favourite}",
            wording.probability(each.chosen_probability),
            picture=self._studio.picture.crops.get(next(iter(each.regions), "")),
            tip=f"The rules overrule the favourite of the module {each.module}",
        )

    def _select(self, each: Overruled) -> None:
        self._studio.selection.select_regions(each.regions)
        self._studio.selection.select_module(each.module)

    def _highlight(self) -> None:
        regions = self._studio.selection.regions
        keys = [row.key for row in self.overruled.rows if isinstance(row.key, Overruled)]
        own = [each for each in keys if each.regions == regions]
        place = self.overruled.currentIndex().row()
        if place < 0 or self.overruled.rows[place].key not in own:
            self.overruled.select(own[0] if own and regions else None)


def _summary(model: StableModel) -> str:
    bound = "" if model.counted else "≤ "
    figure = wording.probability(model.probability)
    return f"probability {bound}{figure} · {len(model.overruled):,} overruled"
