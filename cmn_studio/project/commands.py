"""Changes to a project. Each is saved at once and can be undone."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime

from sqlalchemy import select

from cmn_studio.errors import StudioError
from cmn_studio.files import content_hash, write_atomically
from cmn_studio.project.corrections import add_correction, delete_correction
from cmn_studio.project.history import Change
from cmn_studio.project.layout import weights_path
from cmn_studio.project.schema import SavedQueryRow, WeightsRow
from cmn_studio.project.store import Store

__all__ = [
    "add_correction",
    "adopt_weights",
    "delete_correction",
    "delete_query",
    "restore_weights",
    "save_query",
    "write_knowledge",
]


def write_knowledge(store: Store, name: str, text: str) -> None:
    """The text is not checked, so that unfinished work can be saved."""
    with store.change(f"Edit {name}") as change:
        change.write_knowledge(name, text)


def save_query(store: Store, title: str, query: str) -> None:
    """A query saved under an existing title takes that one's place."""
    if not title.strip():
        raise StudioError("a saved query needs a title")
    with store.change(f"Save the query “{title}”") as change:
        if query_id := _saved_query_id(change, title):
            change.update(SavedQueryRow, {query_id: {"query": query}})
        else:
            change.insert(SavedQueryRow, [{"title": title, "query": query}])


def delete_query(store: Store, title: str) -> None:
    with store.change(f"Delete the query “{title}”") as change:
        if not (query_id := _saved_query_id(change, title)):
            raise StudioError(f"there is no saved query titled {title!r}")
        change.delete(SavedQueryRow, [query_id])


def adopt_weights(store: Store, files: Mapping[str, bytes], note: str) -> int:
    """Put safetensors files to use, by module name, and return the new version's id.

    Other modules keep the weights that they have. Undo leaves the files in place, for redo.
    """
    hashes = {module: content_hash(content) for module, content in files.items()}
    for module, content in files.items():
        write_atomically(weights_path(store.folder, hashes[module]), content)
    with store.change("Adopt fine-tuned weights") as change:
        current = change.connection.scalar(select(WeightsRow.hashes).filter_by(is_current=True))
        row = {
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "note": note,
            "hashes": json.dumps(json.loads(current or "{}") | hashes),
            "is_current": True,
        }
        (version_id,) = change.insert(WeightsRow, [row])
        _make_current(change, version_id)
    return version_id


def restore_weights(store: Store, version_id: int | None) -> None:
    """Go back to an adopted version, or with None to the template's weights."""
    which = "the template's weights" if version_id is None else f"weights version {version_id}"
    with store.change(f"Restore {which}") as change:
        if version_id not in (None, *change.connection.scalars(select(WeightsRow.id))):
            raise StudioError(f"the project has no {which}")
        _make_current(change, version_id)


def _saved_query_id(change: Change, title: str) -> int | None:
    return change.connection.scalar(select(SavedQueryRow.id).filter_by(title=title))


def _make_current(change: Change, version_id: int | None) -> None:
    affected = select(WeightsRow.id).where(WeightsRow.is_current | (WeightsRow.id == version_id))
    ids = change.connection.scalars(affected)
    change.update(WeightsRow, {id_: {"is_current": id_ == version_id} for id_ in ids})
