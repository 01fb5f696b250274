"""The one step between every reader and the database."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select

from cmn_studio.plugin import Split
from cmn_studio.progress import track
from cmn_studio.project.formats.entries import Contents, ImageEntry
from cmn_studio.project.history import Change
from cmn_studio.project.merging.catalogue import Catalogue
from cmn_studio.project.merging.images import merge_images
from cmn_studio.project.merging.scenes import merge_scenes
from cmn_studio.project.merging.sizes import Scenes, fit_scenes, refit_stored, settle_sizes
from cmn_studio.project.merging.tally import Tally
from cmn_studio.project.schema import QuestionRow

_QUESTION_COLUMNS = ("sample_id", "text", "query", "answer", "is_correction")
_NO_LABELS = {"added_labels": None, "replaced_labels": None}


def merge(
    change: Change,
    images: Sequence[ImageEntry],
    files: Sequence[Contents],
    split: Split | None,
    tally: Tally,
) -> list[ImageEntry]:
    """Add images and annotations, and return the stand-ins that were needed.

    Images go first, so the order of the files does not matter.
    """
    catalogue = Catalogue(change, split, tally)
    merge_images(catalogue, images, tally)
    for file in files:
        for sample in track(file.samples, "Adding samples") if file.samples else ():
            catalogue.assemble(sample, file.source)
    scenes = [
        (catalogue.resolve(scene.image, scene.split, file.source, scene.file), scene)
        for file in files
        for scene in file.scenes
    ]
    for file in files:
        for question in file.questions:
            catalogue.resolve(question.image, question.split, file.source)
    stand_ins = _place_stand_ins(catalogue, scenes, tally)
    settle_sizes(change, scenes)
    catalogue.save()
    refit_stored(change, catalogue.touched, tally)
    merge_scenes(change, fit_scenes(scenes, tally), tally)
    _merge_questions(change, catalogue, [file for file in files if file.questions], tally)
    for draft in catalogue.touched:
        if not (draft.path or draft.parts):
            tally.note("images that are named but not imported yet", draft.name)
    return stand_ins


def _place_stand_ins(catalogue: Catalogue, scenes: Scenes, tally: Tally) -> list[ImageEntry]:
    placed = []
    for draft, scene in scenes:
        if scene.stand_in and not draft.path:
            catalogue.place(draft, scene.stand_in)
            placed.append(scene.stand_in)
            tally.added["images"] += 1
            tally.note("embedded images used in place of their files", draft.name)
    return placed


def _merge_questions(
    change: Change, catalogue: Catalogue, files: Sequence[Contents], tally: Tally
) -> None:
    """A question that one file asks twice is stored twice, but never again from another file."""
    if not files:
        return
    columns = [getattr(QuestionRow, name) for name in _QUESTION_COLUMNS]
    stored = Counter(map(tuple, change.connection.execute(select(*columns))))
    rows = []
    for file in files:
        seen: Counter[tuple[object, ...]] = Counter()
        for question in track(file.questions, "Adding questions"):
            draft = catalogue.resolve(question.image, question.split, file.source)
            key = draft.sample_id, *(getattr(question, name) for name in _QUESTION_COLUMNS[1:])
            seen[key] += 1
            if seen[key] > stored[key]:
                stored[key] += 1
                rows.append(dict(zip(_QUESTION_COLUMNS, key, strict=True), **_NO_LABELS))
            else:
                tally.skip("questions already in the project", file.source.name)
    tally.added["questions"] += len(change.insert(QuestionRow, rows))
