"""A project and everything that can be done with it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

from cmn_studio.engine.semantics import brief_budget, check_semantics
from cmn_studio.errors import MissingInput, StudioError
from cmn_studio.explain.views import Explanation, GradientFlow, Result
from cmn_studio.files import read_text, reporting
from cmn_studio.logic.goals import DIRECTIVE
from cmn_studio.logic.program import EVIDENCE, QUERY
from cmn_studio.logic.terms import indicator
from cmn_studio.logic.vocabulary import REGION, Predicate, vocabulary
from cmn_studio.plugin import Split, Template, load_template
from cmn_studio.project import commands
from cmn_studio.project.formats.video import FRAMES_PER_SECOND
from cmn_studio.project.importing import import_paths
from cmn_studio.project.records import Box, ImportReport, Sample
from cmn_studio.project.store import Store
from cmn_studio.studio.knowledge import Knowledge
from cmn_studio.studio.supervision import answered
from cmn_studio.studio.views import Evaluation, Facts, Hit, Match, ModuleInfo, RegionView, Run
from cmn_studio.words import counted

if TYPE_CHECKING:
    from cmn_studio.explain.stable_views import StableModel
    from cmn_studio.modules.situation import Situation
    from cmn_studio.project.records import ExportReport
    from cmn_studio.studio.concepts import Concepts, Neighbourhood
    from cmn_studio.studio.situations import Situations

PathLike = str | os.PathLike[str]


class Project:
    """Use one object from one thread. It notices what other threads and processes change.

    Methods that reason import torch when they are called, so that the others stay quick.
    ``template`` stands in for the one that the project was made from.
    """

    def __init__(
        self, folder: PathLike, *, device: str | None = None, template: Template | None = None
    ) -> None:
        self.store = Store(Path(folder))
        self._device, self._template = device, template
        self._knowledge = Knowledge(self.store)

    @classmethod
    def create(cls, folder: PathLike, template: str = "blank") -> Self:
        """Make a project in a new or empty folder. A failure leaves the folder empty."""
        source = load_template(template)
        store = Store.create(Path(folder), template)
        try:
            with store:
                _populate(store, source)
        except BaseException:
            shutil.rmtree(store.folder)
            store.folder.mkdir()
            raise
        return cls(folder)

    @cached_property
    def template(self) -> Template:
        return self._template or load_template(self.store.template)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def info(self) -> dict[str, int]:
        """Counts. A knowledge file that cannot be read adds none, and is among ``problems``."""
        clauses = self._knowledge.readable_part({})[0].clauses
        stated = [c for c in clauses if indicator(c.heads[0]) not in (QUERY, DIRECTIVE, *EVIDENCE)]
        facts = sum(clause.is_fact for clause in stated)
        return {**self.store.counts(), "facts": facts, "rules": len(stated) - facts}

    def import_paths(
        self,
        paths: Iterable[PathLike],
        split: Split | None = None,
        *,
        classes: bool | None = None,
        fps: float = FRAMES_PER_SECOND,
    ) -> ImportReport:
        """Images, videos, annotations, questions and knowledge, in any order; all or nothing.

        ``classes`` says whether folders name classes. ``fps`` is the rate of frames to take.
        """
        files, task = map(Path, paths), self.template.digit_task
        return import_paths(self.store, files, split, classes=classes, fps=fps, task=task)

    def vocabulary(self) -> list[Predicate]:
        known = vocabulary(self._knowledge.readable_part({})[0])
        return [p for p in known if p.position or (p.name, len(p.arguments)) != REGION]

    def problems(self, drafts: Mapping[str, str] = MappingProxyType({})) -> list[StudioError]:
        """Located faults in the knowledge, with ``drafts`` in place of the files so named."""
        return self._knowledge.problems(drafts)

    def device(self) -> str:
        from cmn_studio.modules.devices import device_name

        return device_name(self._situations.device)

    def warm_up(self) -> None:
        """Load the kernels, the backbone and the modules, so that the first query is quick."""
        from cmn_studio.engine.warm_up import warm_up
        from cmn_studio.studio import corrections, tuning  # noqa: F401

        warm_up()
        situations = self._current()
        _ = situations.features, situations.modules

    def regions(self, image: str, *, facts: Facts = "modules") -> tuple[RegionView, ...]:
        from cmn_studio.studio.regions import region_views

        return region_views(self._current(), self.store.sample(image), facts)

    def ask(
        self,
        query: str,
        image: str | None = None,
        *,
        facts: Facts = "modules",
        semantics: str = "auto",
        interactive: bool = False,
        most: int | None = None,
    ) -> list[Result]:
        """One result for ``image``; without it, one for each image that is there, best first.

        With ``interactive``, ``auto`` gives up on an exact answer after a few milliseconds.
        ``most`` limits each result to its likeliest answers.
        """
        from cmn_studio.explain.answers import ask
        from cmn_studio.studio.retrieval import Retrieval

        check_semantics(semantics)
        if image is None and (samples := self.store.samples()):
            return Retrieval(self._current(), query, facts, semantics, most).over(samples)
        budget = brief_budget(semantics) if interactive else None
        return [ask(self._situation(image, facts), query, semantics, budget, most)]

    def retrieve(
        self, query: str, *, facts: Facts = "modules", semantics: str = "auto"
    ) -> list[Hit]:
        """Each image's best answer, best first. Progress reports carry the hits as they come."""
        from cmn_studio.studio.retrieval import Retrieval, hit_of

        check_semantics(semantics)
        retrieval = Retrieval(self._current(), query, facts, semantics, most=1)
        return sorted(map(hit_of, retrieval.over(self.store.samples())), key=lambda hit: hit.order)

    def matches(
        self, query: str, image: str, *, facts: Facts = "modules", semantics: str = "auto"
    ) -> tuple[Match, ...]:
        """The regions that the strongest proof of the image's best answer is about."""
        from cmn_studio.studio.regions import matches

        return matches(self._current(), self.store.sample(image), query, facts, semantics)

    def unperceived(self) -> list[str]:
        """The images whose features are not cached yet."""
        from cmn_studio.studio.perception import unperceived

        cache = self._situations.features
        return [s.name for s in unperceived(cache, self.store.samples())] if cache else []

    def perceive(self, images: Sequence[str] | None = None) -> int:
        """Cache the features of these images in turn, or of all. Returns how many were new."""
        from cmn_studio.studio.perception import perceive_all

        cache = self._situations.features
        samples = self.store.samples() if images is None else list(map(self.store.sample, images))
        return perceive_all(cache, samples) if cache else 0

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

    def export(
        self,
        out: PathLike,
        format: str,
        *,
        query: str | None = None,
        facts: Facts = "modules",
        semantics: str = "auto",
    ) -> ExportReport:
        """Write annotations, questions, weights, or the results of ``query``."""
        from cmn_studio.studio.exporting import export

        return export(self, Path(out), format, query, facts, semantics)

    def module_weights(self) -> dict[str, bytes]:
        """The weights in use, as a safetensors file for each module that has some."""
        from cmn_studio.modules.weights import dump_weights

        modules = self._current().networks.items()
        version = self.store.weights()
        stored = (
            {name: path.read_bytes() for name, path in version.files.items()} if version else {}
        )
        return stored | {name: dump_weights(own) for name, own in modules if own.state_dict()}

    def neighbourhood(self, concept: str, depth: int = 1) -> Neighbourhood:
        """The facts of the knowledge that lie within ``depth`` links of a concept."""
        return self._concepts.neighbourhood(concept, depth)

    def concepts(self, text: str = "", limit: int = 50) -> list[str]:
        """The concepts of the knowledge whose names hold ``text``, nearest first."""
        return self._concepts.search(text, limit)

    def link(self, source: str, relation: str, target: str) -> None:
        self._concepts.link(source, relation, target)

    def unlink(self, source: str, relation: str, target: str) -> None:
        self._concepts.unlink(source, relation, target)

    def explain(
        self,
        query: str,
        image: str | None = None,
        *,
        answer: str | None = None,
        proofs: int = 1,
        unfolded: Mapping[str, int] = MappingProxyType({}),
        facts: Facts = "modules",
        semantics: str = "auto",
        interactive: bool = False,
    ) -> Explanation:
        """The answers, the attention of each step, and the tree of ``answer`` or else the best.

        Each node lists up to ``proofs`` proofs, or as many as ``unfolded`` gives for its id.
        Without ``image``, this explains the image that answers best.
        """
        from cmn_studio.explain.explanation import explain

        if image is None and self.store.counts()["images"]:
            image = self.retrieve(query, facts=facts, semantics=semantics)[0].image
        budget = brief_budget(semantics) if interactive else None
        situation = self._situation(image, facts)
        return explain(
            situation, query, semantics, budget, answer=answer, proofs=proofs, unfolded=unfolded
        )

    def most_probable(
        self, image: str | None = None, observation: str | None = None, *, facts: Facts = "modules"
    ) -> StableModel | None:
        """The likeliest stable model, or None if the project has no answer-set program."""
        from cmn_studio.explain.stable_models import of_situation

        return of_situation(self._situation(image, facts), observation)

    def gradient_flow(
        self,
        query: str,
        image: str | None,
        expected: str,
        *,
        facts: Facts = "modules",
        semantics: str = "auto",
    ) -> GradientFlow:
        """The gradient of ``-log P(expected)``, and the facts likeliest to stand in its way."""
        from cmn_studio.explain.gradients import gradient_flow
        from cmn_studio.studio.corrections import read_answer

        situation = self._situation(image, facts).under(semantics)
        if expected not in (posed := situation.pose(query)).options:
            expected = read_answer(situation, posed, expected)
        return gradient_flow(situation, query, expected, semantics)

    def correct(self, query: str, image: str, answer: str | int, semantics: str = "auto") -> str:
        """Store the right answer. One that settles a module's output becomes a label too."""
        from cmn_studio.studio.corrections import correct

        check_semantics(semantics)
        return correct(self._current(), self.store.sample(image), query, str(answer), semantics)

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

    @cached_property
    def _concepts(self) -> Concepts:
        from cmn_studio.studio.concepts import Concepts

        return Concepts(self.store, self._knowledge)

    @cached_property
    def _situations(self) -> Situations:
        from cmn_studio.modules.devices import choose_device
        from cmn_studio.studio.situations import Situations

        return Situations(self.store, self.template, self._knowledge, choose_device(self._device))

    def _current(self) -> Situations:
        self._situations.refresh()
        return self._situations

    def _situation(self, image: str | None, facts: Facts) -> Situation:
        sample: Sample | None = None if image is None else self.store.sample(image)
        return self._current().of(sample, facts)[0]


def _populate(store: Store, template: Template) -> None:
    for path in template.knowledge:
        commands.write_knowledge(store, path.name, read_text(path))
    for title, query in template.queries.items():
        commands.save_query(store, title, query)
    for split, folder in template.samples.items():
        copy = store.folder / "images" / split
        with reporting("write", copy):
            if callable(folder):
                folder(copy)
            else:
                shutil.copytree(folder, copy, copy_function=shutil.copyfile)
        import_paths(store, [copy], split)
    store.clear_history()
