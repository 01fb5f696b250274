"""Makes the project that keeps corrections and fine-tuned weights between two inspections."""

import io
from collections.abc import Mapping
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
from cmn_studio.project.store import Store
from cmn_studio.studio.live.data import Items, stated_answer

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
    known = {sample.name for sample in store.samples()}
    is_asked = answer is None or any(q.query == posed.query for q in store.questions())
    wanted = [i for i in range(items.count) if not (is_asked and items.name(i) in known)]
    images, questions = [], []
    for index in track(wanted, "Reading the data set"):
        item, name = items.item(index), items.name(index)
        if name not in known:
            images.append(_draw(items, item, store.folder / "images" / name))
        if answer is not None:
            stated = stated_answer(posed, item[answer])
            questions.append(QuestionEntry(name, None, "", posed.query, stated))
    contents = Contents(Path("the data set"), questions=questions)
    import_entries(store, "Read the data set", images, [contents], split)


def _draw(items: Items, item: Mapping[str, object], path: Path) -> ImageEntry:
    picture, file = items.picture(item), io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    with reporting("write", path):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(file.getvalue())
    return ImageEntry(path, content_hash(file.getvalue()), picture.size)


def _rule_files(program: Program) -> dict[str, str]:
    files: dict[str, str] = {}
    for source, text in program.sources:
        name = PurePath(source).name
        name = name if is_knowledge_name(name) else "rules.pl"
        files[f"{len(files)}-{name}" if name in files else name] = text
    return files
