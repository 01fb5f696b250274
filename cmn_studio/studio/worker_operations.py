"""What the worker can be asked to do, beyond the methods of ``Project``."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Lock
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.explain.views import Explanation
from cmn_studio.files import read_text
from cmn_studio.progress import Progress, checkpoint, report
from cmn_studio.project import commands
from cmn_studio.project.layout import knowledge_path
from cmn_studio.project.records import ExportReport, Question
from cmn_studio.project.store import Store
from cmn_studio.studio import worker_photos
from cmn_studio.studio.knowledge_files import LONGEST_EDITED, Unsent, stamps
from cmn_studio.studio.project import Project
from cmn_studio.studio.project_sharing import finding_of, write_report
from cmn_studio.studio.report.finding import HTML, ending_of
from cmn_studio.studio.worker_faults import at_its_cause
from cmn_studio.studio.worker_messages import Begun, Call, Lane
from cmn_studio.studio.worker_views import Catalogue, Opening, Overview, source_of

_WITH_TORCH = ("correct", "draw_box", "move_box", "name_box", "delete_box", "export", "report_of")
"""The operations that load torch although their lane does not reason."""
_ONCE_ONLY = (
    *("correct", "delete_correction", "delete_query", "keep", "undo", "redo"),
    *("draw_box", "name_box", "delete_box", "unlink"),
)
"""Edits that would act again, or fail, if they were repeated."""

_loading = Lock()
_loaded = Event()


class Operator:
    """Runs the calls of one lane, on a ``Project`` that no other thread touches."""

    def __init__(self, open_project: Callable[[Path], Project]) -> None:
        self._open_project = open_project
        self._folder: Path | None = None
        self._project: Project | None = None

    def run(self, call: Call) -> Any:
        try:
            return self._run(call)
        except StudioError as error:
            raise at_its_cause(error, {}) from None

    def close(self) -> None:
        if self._project:
            self._project.close()

    def _run(self, call: Call) -> Any:
        if call.operation == "create":
            return Project.create(call.folder, *call.arguments).close()
        project = self._open(call.folder)
        if call.lane not in (Lane.EDITS, Lane.READS, Lane.FILES) or call.operation in _WITH_TORCH:
            _load_libraries(project)
        if call.operation in _ONCE_ONLY and not _begin(call, project.store):
            return None
        if function := _FUNCTIONS.get(call.operation):
            return function(project, *call.arguments, **call.options)
        if command := _COMMANDS.get(call.operation):
            return command(project.store, *call.arguments, **call.options)
        return getattr(project, call.operation)(*call.arguments, **call.options)

    def _open(self, folder: Path) -> Project:
        if self._project is None or folder != self._folder:
            opened = self._open_project(folder)
            self.close()
            self._folder, self._project = folder, opened
        return self._project


def _begin(call: Call, store: Store) -> bool:
    """False if an earlier worker stored this edit, and died before it could say so."""
    revision = store.revision()
    if call.begun_at is not None and revision == call.begun_at + 1:
        return False
    report(Progress("saving", 0, 1, Begun(revision)))
    return True


def _load_libraries(project: Project) -> None:
    """Once, and in one thread: two that import torch together can each see it half made."""
    with _loading:
        if not _loaded.is_set():
            # The call that follows meets the same fault, if it matters to that call.
            with suppress(StudioError), _kept_for_good():
                project.warm_up()
            _loaded.set()
    checkpoint()


@contextmanager
def _kept_for_good() -> Iterator[None]:
    """Spares the libraries' objects every collection, each of which would delay an answer."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def opening(project: Project, settings: Sequence[str]) -> Opening:
    store = project.store
    kept = {key: value for key in settings if (value := store.setting(key)) is not None}
    tour, has_backbone = project.template.tour, project.template.load_backbone is not None
    return Opening(overview(store) or Overview(), catalogue(store), tour, kept, has_backbone)


def overview(store: Store, known: object = None) -> Overview | None:
    """None if the project still has the ``known`` fingerprint."""
    fingerprint = (store.revision(), stamps(store.knowledge_folder))
    if fingerprint == known:
        return None
    knowledge = None
    with suppress(StudioError):  # Project.problems reports it.
        knowledge = _editable_texts(store.knowledge_folder)
    counts, weights = store.counts(), store.weights()
    return Overview(
        fingerprint,
        store.undo_title(),
        store.redo_title(),
        store.saved_queries(),
        knowledge,
        counts["questions"],
        store.correction_counts(),
        tuple(store.weights_history()),
        weights.id if weights else None,
    )


def _editable_texts(folder: Path) -> dict[str, str]:
    return {
        name: Unsent(stamp) if stamp.size > LONGEST_EDITED else read_text(folder / name)
        for name, stamp in stamps(folder).items()
    }


def catalogue(store: Store) -> Catalogue:
    samples = store.samples()
    return Catalogue(
        tuple(sample.id for sample in samples),
        tuple(sample.name for sample in samples),
        tuple(sample.split for sample in samples),
        tuple(map(source_of, samples)),
    )


def save_knowledge(store: Store, name: str, text: str, base: str | None) -> bool:
    """Writes ``text`` only if the file still holds ``base``, which is None for a new file."""
    path = knowledge_path(store.folder, name)
    stored = read_text(path) if path.is_file() else None
    if stored not in (base, text):
        return False
    commands.write_knowledge(store, name, text)
    return True


def predictions(
    project: Project, image: str, questions: Sequence[Question], **reasoning: Any
) -> Mapping[int, str | None]:
    """The model's answer to each question, by its id. Those that cannot be asked are left out."""
    found: dict[int, str | None] = {}
    for question in questions:
        checkpoint()
        with suppress(StudioError):  # Loading the question shows why nothing answers it.
            (result,) = project.ask(question.query or "", image, interactive=True, **reasoning)
            found[question.id] = result.best
    return found


def problems(project: Project, drafts: Mapping[str, str]) -> list[StudioError]:
    return [at_its_cause(problem, drafts) for problem in project.problems(drafts)]


def report_of(
    project: Project, out: Path, why: Explanation, expected: str | None, **reasoning: Any
) -> ExportReport:
    ending_of(out, HTML)
    return write_report(project, out, finding_of(project, why, expected, **reasoning))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "opening": opening,
    "retrieve": worker_photos.retrieve,
    "predictions": predictions,
    "problems": problems,
    "report_of": report_of,
}

_COMMANDS: dict[str, Callable[..., Any]] = {
    "overview": overview,
    "catalogue": catalogue,
    "stored_boxes": worker_photos.stored_boxes,
    "questions": Store.questions,
    "set_setting": Store.set_setting,
    "undo": Store.undo,
    "redo": Store.redo,
    "save_knowledge": save_knowledge,
    "save_query": commands.save_query,
    "delete_query": commands.delete_query,
    "delete_correction": commands.delete_correction,
    "restore_weights": commands.restore_weights,
}
