"""A project: its files, its knowledge, and through its bases all that can be done with it."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

from cmn_studio.errors import StudioError
from cmn_studio.files import read_text, reporting
from cmn_studio.logic.goals import DIRECTIVE
from cmn_studio.logic.program import EVIDENCE, QUERY
from cmn_studio.logic.terms import indicator
from cmn_studio.logic.vocabulary import REGION, Predicate, vocabulary
from cmn_studio.plugin import Split, Template, load_template
from cmn_studio.project import commands
from cmn_studio.project.formats.video import FRAMES_PER_SECOND
from cmn_studio.project.importing import import_paths
from cmn_studio.project.records import ImportReport
from cmn_studio.project.store import Store
from cmn_studio.studio.opened import PathLike
from cmn_studio.studio.project_learning import Learning
from cmn_studio.studio.project_sharing import Sharing
from cmn_studio.studio.views import Facts
from cmn_studio.syntax.atomese import Implied

if TYPE_CHECKING:
    from cmn_studio.project.records import ExportReport
    from cmn_studio.studio.concepts import Concepts, Neighbourhood


class Project(Sharing, Learning):
    """Use one object from one thread. It notices what other threads and processes change.

    Methods that reason import torch when they are called, so that the others stay quick.
    ``template`` stands in for the one that the project was made from.
    """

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

    def info(self) -> dict[str, int]:
        """Counts. A knowledge file that cannot be read adds none, and is among ``problems``."""
        every = self._knowledge.readable_part({})[0].clauses
        written = (clause for clause in every if clause.is_written)
        clauses = {c.statement: c for c in written if not isinstance(c, Implied)}.values()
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

    @cached_property
    def _concepts(self) -> Concepts:
        from cmn_studio.studio.concepts import Concepts

        return Concepts(self.store, self._knowledge)


def _populate(store: Store, template: Template) -> None:
    for path in map(Path, template.knowledge):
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
