"""Makes the project that keeps corrections and fine-tuned weights between two inspections."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath

from torch import nn

from cmn_studio.engine.questions import Posed
from cmn_studio.errors import StudioError
from cmn_studio.files import content_hash, reporting
from cmn_studio.logic.program import Program
from cmn_studio.modules.weights import dump_weights
from cmn_studio.plugin import LIVE, Split
from cmn_studio.progress import track
from cmn_studio.project import commands
from cmn_studio.project.formats.entries import Contents, ImageEntry, QuestionEntry
from cmn_studio.project.importing import import_entries
from cmn_studio.project.layout import is_knowledge_name
from cmn_studio.project.records import Sample
from cmn_studio.project.store import Store
from cmn_studio.studio.live.data import Items, stated_answer
from cmn_studio.words import listed

_FINGERPRINT, _RULES, _WEIGHTS = "live data", "live rules", "live weights"
_DEPTHS = "live depths"


def open_store(folder: Path, fingerprint: str) -> Store:
    store = Store(folder) if Store.exists(folder) else Store.create(folder, LIVE)
    if store.template != LIVE or store.setting(_FINGERPRINT, fingerprint) != fingerprint:
        store.close()
        raise StudioError(
            f"{folder} holds a project about other data, whose corrections would not fit these "
            "items; give another folder"
        )
    store.set_setting(_FINGERPRINT, fingerprint)
    return store


def keep_layout(store: Store, items: Items) -> None:
    """Regions must stay where the stored pictures have them, whatever a later query reads."""
    items.depths = store.setting(_DEPTHS, items.depths)
    store.set_setting(_DEPTHS, items.depths)


def follow_rules(store: Store, program: Program) -> None:
    """Edits made in the window stand until the script's own rules change."""
    texts = _rule_files(program)
    hashes = {name: content_hash(text.encode()) for name, text in texts.items()}
    before = store.setting(_RULES, {})
    for name in before.keys() | hashes.keys():
        if before.get(name) != hashes.get(name):
            commands.write_knowledge(store, name, texts.get(name, ""))
    store.set_setting(_RULES, hashes)


def follow_weights(store: Store, modules: Mapping[str, nn.Module]) -> None:
    """Weights kept in the window must not hide a model that was trained further since."""
    own = content_hash(b"".join(dump_weights(modules[name]) for name in sorted(modules)))
    if store.setting(_WEIGHTS) != own and store.weights():
        commands.restore_weights(store, None)
    store.set_setting(_WEIGHTS, own)


def add_samples(
    store: Store, items: Items, posed: Posed, answer: str | None, split: Split | None
) -> None:
    """Reads every item again, since its inputs or its answer may have been put right."""
    known = {sample.name: sample for sample in store.samples()}
    _check_split(known.values(), split)
    corrected = store.correction_counts()
    images, files, questions = [], {}, []
    for index in track(range(items.count), "Reading the data set"):
        item, name = items.item(index), items.name(index)
        image, content = _draw(items, item, store.folder / "images" / name)
        old = known.get(name)
        if (
            old is None
            or old.inputs[0].content_hash != image.content_hash
            or not image.path.exists()
        ):
            if old and old.id in corrected and old.inputs[0].content_hash != image.content_hash:
                raise StudioError(
                    f"item {index} has changed since it was corrected in {store.folder}; "
                    "give another folder as project"
                )
            files[image.path] = content
        images.append(image)
        if answer is not None:
            stated = stated_answer(posed, item[answer])
            questions.append(QuestionEntry(name, None, "", posed.query, stated))
    _check_answers(posed, questions)
    for path, content in files.items():
        with reporting("write", path):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
    ids = {sample.id: name for name, sample in known.items()}
    stated_now = {question.image: question.answer for question in questions}
    outdated = [
        q.id
        for q in store.questions()
        if q.query == posed.query
        and not q.is_correction
        and stated_now.get(ids[q.sample_id], q.answer) != q.answer
    ]
    contents = Contents(Path("the data set"), questions=questions)
    import_entries(store, "Read the data set", images, [contents], split, outdated)


def _check_split(samples: Iterable[Sample], split: Split | None) -> None:
    for sample in samples:
        if split and sample.split not in (None, split):
            raise StudioError(
                f"these items are {sample.split} data here, and a sample keeps its split; "
                "give another folder as project"
            )


def _check_answers(posed: Posed, questions: Sequence[QuestionEntry]) -> None:
    if questions and not any(question.answer in posed.options for question in questions):
        raise StudioError(
            f"the items' answers, such as {questions[0].answer}, are none of the query's: "
            f"{listed(list(posed.options))}"
        )


def _draw(items: Items, item: Mapping[str, object], path: Path) -> tuple[ImageEntry, bytes]:
    picture, file = items.picture(item), io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return ImageEntry(path, content_hash(file.getvalue()), picture.size), file.getvalue()


def _rule_files(program: Program) -> dict[str, str]:
    files: dict[str, str] = {}
    for source, text in program.sources:
        name = PurePath(source).name
        name = name if is_knowledge_name(name) else "rules.pl"
        files[f"{len(files)}-{name}" if name in files else name] = text
    return files
