"""Two views of whose fault an answer is: the gradient flow and the suspects."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from cmn_studio.explain.views import GradientFlow, Suspect
from cmn_studio.ui import wording
from cmn_studio.ui.graphs import GradientView
from cmn_studio.ui.panels.answers import absence
from cmn_studio.ui.state.inspection import canonical
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import Choice, ElidedLabel, Label, column
from cmn_studio.ui.widgets.frames import Content, Page, footer
from cmn_studio.ui.widgets.rows import Row, RowList

LISTED_OPTIONS = 200
LEAST_SHIFT = 0.001


class _BlamePage(Page):
    """Lets the user choose the expected answer, and asks for the flow while it is in view."""

    def __init__(self, studio: Studio, title: str, view: QWidget) -> None:
        super().__init__(title)
        self._studio = studio
        self._shown: object = None
        self.content = Content(view)
        self.expected = Choice("Expected answer")
        self.expected.make_flexible(8)
        self._note = ElidedLabel(tone="muted")
        choosing = footer(Label("Expected", "muted"), self.expected, self._note)
        self.setLayout(column(self.content, choosing))
        self.expected.textActivated.connect(studio.blame.choose)
        studio.blame.changed.connect(self._refresh)
        studio.picture.crops_changed.connect(self._refresh)

    def show_flow(self, flow: GradientFlow) -> None:
        raise NotImplementedError

    def emptiness(self, flow: GradientFlow) -> str:
        """What to say if the flow leaves this view with nothing to show."""
        return ""

    def showEvent(self, event: QShowEvent) -> None:
        self._studio.blame.watch(self, True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._studio.blame.watch(self, False)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        flow, crops = self._studio.blame.flow, self._studio.picture.crops
        self._list_options()
        self.content.set_hint(absence(self._studio) or self._hint())
        self.content.set_stale(self._studio.inspection.stale)
        if flow and (flow, crops) != self._shown:
            self._shown = (flow, crops)
            self.show_flow(flow)

    def _hint(self) -> str:
        blame, inspection = self._studio.blame, self._studio.inspection
        if error := blame.error or (None if blame.flow else inspection.error):
            return wording.located(error)
        if blame.expected is None:
            return "Nothing answers this query. Store the right answer with Correct, to trace it."
        return self.emptiness(blame.flow) if blame.flow else "Computing gradients…"

    def _list_options(self) -> None:
        inspection, blame = self._studio.inspection, self._studio.blame
        options = inspection.explanation.result.options if inspection.explanation else ()
        terms = [option.term for option in options[:LISTED_OPTIONS]]
        known = [term for term in (inspection.stored_answer, blame.expected) if term]
        self.expected.set_items(list(dict.fromkeys([*terms, *known])), blame.expected)
        if blame.expected is None:
            source = ""
        elif blame.expected == inspection.stored_answer:
            source = "the stored answer"
        else:
            source = "the chosen answer" if blame.is_chosen else "the model's own answer"
        self._note.say(f"{source} · {blame.flow.method}" if blame.flow else source)


class GradientPanel(_BlamePage):
    def __init__(self, studio: Studio) -> None:
        view = GradientView()
        super().__init__(studio, "Gradient flow", view)
        self.view = view
        view.regions_selected.connect(studio.selection.select_regions)
        view.module_selected.connect(studio.selection.select_module)
        view.source_requested.connect(studio.knowledge.position_requested)
        studio.selection.regions_changed.connect(self._highlight)

    def show_flow(self, flow: GradientFlow) -> None:
        self.view.show_flow(flow, self._studio.picture.crops)
        self._highlight()

    def _highlight(self) -> None:
        self.view.highlight_regions(set(self._studio.selection.regions))


def _moved(flow: GradientFlow) -> list[Suspect]:
    """Without those whose two probabilities would read the same."""
    return [each for each in flow.suspects if abs(each.posterior - each.prior) >= LEAST_SHIFT]


class SuspectsPanel(_BlamePage):
    def __init__(self, studio: Studio) -> None:
        view = RowList("Suspects")
        super().__init__(studio, "Suspects", view)
        self.list = view
        view.chosen.connect(self._select)

    def show_flow(self, flow: GradientFlow) -> None:
        self.list.show_rows([self._row(suspect, flow.expected) for suspect in _moved(flow)])

    def emptiness(self, flow: GradientFlow) -> str:
        if _moved(flow):
            return ""
        if flow.loss is None:
            return f"No values of the facts give {flow.expected}. Look at the query and the rules."
        return f"No fact stands against {flow.expected}. Choose the right answer below."

    def _row(self, suspect: Suspect, expected: str) -> Row:
        figure = f"{wording.probability(suspect.prior)} → {wording.probability(suspect.posterior)}"
        direction = "too high" if suspect.posterior < suspect.prior else "too low"
        return Row(
            suspect,
            canonical(suspect.term),
            f"{suspect.module or 'knowledge'} · {direction} for {expected}",
            figure,
            picture=self._studio.picture.crops.get(next(iter(suspect.regions), "")),
            tip=f"Its probability now, and given that the answer is {expected}",
        )

    def _select(self, suspect: Suspect) -> None:
        self._studio.selection.select_regions(suspect.regions)
        self._studio.selection.select_module(suspect.module)
