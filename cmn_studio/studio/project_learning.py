"""The methods of ``Project`` that take feedback and train on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cmn_studio.engine.semantics import check_semantics
from cmn_studio.errors import MissingInput
from cmn_studio.plugin import Split
from cmn_studio.project import commands
from cmn_studio.project.records import Box
from cmn_studio.studio.opened import Opened
from cmn_studio.studio.supervision import answered
from cmn_studio.studio.views import Evaluation, Facts, ModuleInfo, Run
from cmn_studio.words import counted

if TYPE_CHECKING:
    pass


class Learning(Opened):
    def correct(self, query: str, image: str, answer: str | int, semantics: str = "auto") -> str:
        """Store the right answer. One that settles a module's output becomes a label too."""
        from cmn_studio.studio.corrections import correct

        check_semantics(semantics)
        return correct(self._current(), self.store.sample(image), query, str(answer), semantics)

    def draw_box(self, image: str, box: Box, name: str | None = None) -> str:
        """Store a new region, labelled ``name(Region, name)``, and return what it is called."""
        from cmn_studio.studio.boxes import draw_box

        return draw_box(self._current(), self.store.sample(image), box, name)

    def move_box(self, image: str, region: str, box: Box) -> None:
        from cmn_studio.studio.boxes import move_box

        move_box(self._current(), self.store.sample(image), region, box)

    def name_box(self, image: str, region: str, name: str) -> None:
        """Correct what a region is called. Its earlier names go."""
        from cmn_studio.studio.boxes import name_box

        name_box(self._current(), self.store.sample(image), region, name)

    def delete_box(self, image: str, region: str) -> None:
        from cmn_studio.studio.boxes import delete_box

        delete_box(self._current(), self.store.sample(image), region)

    def evaluate(
        self, split: Split | None = None, *, facts: Facts = "modules", semantics: str = "auto"
    ) -> Evaluation:
        """Answer the imported questions that have an answer."""
        from cmn_studio.studio.inspection import evaluate

        check_semantics(semantics)
        wanted = {sample.id for sample in self.store.samples() if split in (None, sample.split)}
        stored = filter(answered, self.store.questions())
        questions = [q for q in stored if q.sample_id in wanted and not q.is_correction]
        evaluation = evaluate(self._current(), questions, facts, semantics)
        if evaluation.skipped and not evaluation.outcomes:
            lacking = "labels" if facts == "labels" else "images"
            raise MissingInput(
                f"the {lacking} of all {len(questions):,} questions are missing: import them, "
                "or choose another source of facts"
            )
        return evaluation

    def modules(self, *, semantics: str = "auto") -> list[ModuleInfo]:
        from cmn_studio.studio.tuning import module_infos

        return module_infos(self._current(), semantics)

    def fine_tune(
        self,
        modules: Sequence[str] | None = None,
        *,
        steps: int | None = None,
        every_correction: bool = False,
        semantics: str = "auto",
    ) -> Run:
        """Train copies of ``modules``, or of the suspected ones. ``keep`` adopts the result.

        ``every_correction`` includes those on ``val`` samples. ``test`` samples never train.
        """
        from cmn_studio.studio.tuning import fine_tune

        return fine_tune(self._current(), modules, steps, every_correction, semantics)

    def keep(self, run: Run) -> None:
        note = f"{', '.join(run.modules)} on {counted(run.examples, 'example')}"
        commands.adopt_weights(self.store, run.weights, note)

    def restore(self, version: int | None = None) -> None:
        """Go back to adopted weights by their id, or else to the template's."""
        commands.restore_weights(self.store, version)

    def module_weights(self) -> dict[str, bytes]:
        """The weights in use, as a safetensors file for each module that has some."""
        from cmn_studio.modules.weights import dump_weights

        modules = self._current().networks.items()
        version = self.store.weights()
        stored = (
            {name: path.read_bytes() for name, path in version.files.items()} if version else {}
        )
        return stored | {name: dump_weights(own) for name, own in modules if own.state_dict()}
