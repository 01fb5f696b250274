"""The predicates that the knowledge defines, each a click from its rule."""

from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.ui.completion import signature
from cmn_studio.ui.state.knowledge import file_name
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import column
from cmn_studio.ui.widgets.frames import Content, Page
from cmn_studio.ui.widgets.rows import Row, RowList


class OutlinePanel(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__("Predicates")
        self._knowledge = studio.knowledge
        self.list = RowList("Predicates of the knowledge", lines=1)
        self._content = Content(self.list)
        self.setLayout(column(self._content))
        self.list.chosen.connect(studio.knowledge.position_requested)
        studio.knowledge.vocabulary_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        predicates = sorted(self._knowledge.vocabulary, key=lambda p: (not p.module, p.name))
        self.list.show_rows([_row(predicate) for predicate in predicates])
        self._content.set_stale(self._knowledge.vocabulary_is_stale)
        self._content.set_hint("" if predicates else "Write rules under the Knowledge tab.")


def _row(predicate: Predicate) -> Row:
    position = predicate.position
    where = f"{file_name(position)}, line {position.line}" if position else "from the images"
    return Row(
        position,
        f"{predicate.name}/{len(predicate.arguments)}",
        signature(predicate) if predicate.arguments else "",
        predicate.module or "",
        icon="brain" if predicate.module else "function-variant",
        tip=where,
    )
