"""The two kinds of step that every command is made of. Applying one returns its inverse."""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from cmn_studio.errors import StudioError
from cmn_studio.files import content_hash, reporting, staged
from cmn_studio.project.layout import DATABASE, knowledge_path
from cmn_studio.project.schema import Content

COLUMNS = {
    model.__tablename__: [column.name for column in model.__table__.columns]
    for model in Content.__subclasses__()
}
_AMONG_IDS = "id IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Transaction:
    """``rollback`` unwinds after the commit, and puts files back if that failed."""

    connection: Connection
    folder: Path
    rollback: ExitStack


@dataclass(frozen=True)
class RowsPatch:
    """Of a table's rows with these ``ids``, exactly ``rows`` are to exist.

    That covers inserting, updating and deleting, and an insert's inverse holds only ids.
    """

    table: str
    ids: Sequence[int]
    rows: Sequence[Sequence[Any]]

    def apply(self, transaction: Transaction) -> RowsPatch:
        # Plain SQL, because an import passes millions of rows through here.
        run = transaction.connection.exec_driver_sql
        before = read_rows(transaction.connection, self.table, self.ids)
        if before:
            run(f"DELETE FROM {self.table} WHERE {_AMONG_IDS}", (json.dumps(self.ids),))
        if self.rows:
            slots = ", ".join("?" * len(COLUMNS[self.table]))
            statement = f"INSERT INTO {self.table} ({_quoted_columns(self.table)}) VALUES ({slots})"
            run(statement, list(map(tuple, self.rows)))
        return RowsPatch(self.table, self.ids, before)


@dataclass(frozen=True)
class KnowledgePatch:
    """A knowledge file is to hold ``content``, or not to exist if that is None.

    ``content`` has one character for each byte (Latin-1), so that undo restores any file exactly.
    ``replaces`` is the hash of what the file is known to hold.
    """

    name: str
    content: str | None
    replaces: str | None

    def apply(self, transaction: Transaction) -> KnowledgePatch:
        path = knowledge_path(transaction.folder, self.name)
        after = None if self.content is None else self.content.encode("latin-1")
        before = read_if_present(path)
        if before is not None and before != after and content_hash(before) != self.replaces:
            raise StudioError(
                f"{path} was edited outside CMN Studio, and that edit would be lost; "
                "to go ahead, first move the file out of its folder"
            )
        with reporting("write", path):
            _replace(path, before, after, transaction.rollback)
        return KnowledgePatch.between(self.name, after, before)

    @staticmethod
    def between(name: str, before: bytes | None, after: bytes | None) -> KnowledgePatch:
        content = None if after is None else after.decode("latin-1")
        return KnowledgePatch(name, content, None if before is None else content_hash(before))


Patch = RowsPatch | KnowledgePatch


def encode(patch: Patch) -> bytes:
    return zlib.compress(json.dumps(vars(patch), separators=(",", ":")).encode(), level=1)


def decode(content: bytes, folder: Path) -> Patch:
    try:
        fields = json.loads(zlib.decompress(content))
        return RowsPatch(**fields) if fields.get("table") in COLUMNS else KnowledgePatch(**fields)
    except (zlib.error, ValueError, TypeError):
        raise StudioError(f"{folder / DATABASE}: the undo history is damaged") from None


def read_rows(connection: Connection, table: str, ids: Sequence[int]) -> list[tuple[Any, ...]]:
    statement = f"SELECT {_quoted_columns(table)} FROM {table} WHERE {_AMONG_IDS}"
    return list(map(tuple, connection.exec_driver_sql(statement, (json.dumps(ids),))))


def read_if_present(path: Path) -> bytes | None:
    with reporting("read", path):
        return path.read_bytes() if path.exists() else None


def _quoted_columns(table: str) -> str:
    return ", ".join(f'"{column}"' for column in COLUMNS[table])


def _replace(path: Path, before: bytes | None, after: bytes | None, rollback: ExitStack) -> None:
    # The way back is written first, since the likeliest reason to need it is a full disk.
    spare = None if before is None else rollback.enter_context(staged(path, before))
    if after is None:
        path.unlink(missing_ok=True)
    else:
        with staged(path, after) as temporary:
            temporary.replace(path)

    def put_back(failure: type[BaseException] | None, *_: object) -> None:
        if failure and spare:
            spare.replace(path)
        elif failure:
            path.unlink(missing_ok=True)

    rollback.push(put_back)
