"""Commands, undo and redo: one list of patches in the database, shared by every process."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from cmn_studio.progress import track
from cmn_studio.project import patches
from cmn_studio.project.database import Database
from cmn_studio.project.layout import knowledge_path
from cmn_studio.project.patches import COLUMNS, KnowledgePatch, Patch, RowsPatch, Transaction
from cmn_studio.project.schema import CommandRow, Content, PatchRow, ProjectRow

Fields = Mapping[str, Any]
"""Values by column name."""

_ROWS_PER_PATCH = 50_000


class Change:
    """A command in the making. Read through ``connection``; write only through the methods."""

    def __init__(self, transaction: Transaction, title: str) -> None:
        self.connection = transaction.connection
        self.folder = transaction.folder
        self._transaction = transaction
        self._title = title

    def insert(self, model: type[Content], rows: Sequence[Fields]) -> range:
        """Add rows that give every column but the id, and return their ids."""
        table = model.__tablename__
        last_id = self.connection.exec_driver_sql(
            "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?", (table,)
        ).scalar_one()
        ids = range(last_id + 1, last_id + 1 + len(rows))
        values = itemgetter(*COLUMNS[table][1:])
        for part in _parts(len(rows)):
            numbered = [(id_, *values(row)) for id_, row in zip(ids[part], rows[part], strict=True)]
            self._apply(RowsPatch(table, list(ids[part]), numbered))
        return ids

    def update(self, model: type[Content], changes: Mapping[int, Fields]) -> None:
        """Set some columns of the rows with the given ids."""
        table, ids = model.__tablename__, list(changes)
        for part in _parts(len(ids)):
            before = patches.read_rows(self.connection, table, ids[part])
            after = [tuple(map(changes[row[0]].get, COLUMNS[table], row)) for row in before]
            if after != before:
                self._apply(RowsPatch(table, ids[part], after))

    def delete(self, model: type[Content], ids: Iterable[int]) -> None:
        ids = list(ids)
        for part in _parts(len(ids)):
            self._apply(RowsPatch(model.__tablename__, ids[part], []))

    def write_knowledge(self, name: str, text: str) -> None:
        before = patches.read_if_present(knowledge_path(self.folder, name))
        if before != (after := text.encode()):
            self._apply(KnowledgePatch.between(name, before, after))

    def _apply(self, patch: Patch) -> None:
        inverse = patches.encode(patch.apply(self._transaction))
        self.connection.execute(insert(PatchRow), {"command_id": self._id, "content": inverse})

    @cached_property
    def _id(self) -> int:
        """Made at the first write, so that a command without effect leaves redo alone."""
        self.connection.execute(delete(CommandRow).where(CommandRow.undone))
        _advance_revision(self.connection)
        statement = insert(CommandRow).values(title=self._title, undone=False)
        return self.connection.execute(statement).lastrowid


class History:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    @contextmanager
    def change(self, title: str) -> Iterator[Change]:
        with self._transaction() as transaction:
            yield Change(transaction, title)

    def next_title(self, *, undoing: bool) -> str | None:
        with self._database.reading() as connection:
            command = _next_command(connection, undoing)
        return command[1] if command else None

    def step(self, *, undoing: bool) -> str | None:
        """Undo or redo one command, and return its title."""
        with self._transaction() as transaction:
            connection = transaction.connection
            if not (command := _next_command(connection, undoing)):
                return None
            command_id, title = command
            own = select(PatchRow.id).where(PatchRow.command_id == command_id)
            patch_ids = sorted(connection.scalars(own), reverse=undoing)
            for patch_id in track(patch_ids, "Undoing" if undoing else "Redoing"):
                _flip(transaction, patch_id)
            connection.execute(update(CommandRow).filter_by(id=command_id).values(undone=undoing))
            _advance_revision(connection)
        return title

    def clear(self) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(CommandRow))

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        with ExitStack() as rollback, self._database.writing() as connection:
            yield Transaction(connection, self._folder, rollback)


def _next_command(connection: Connection, undoing: bool) -> tuple[int, str] | None:
    order = CommandRow.id.desc() if undoing else CommandRow.id.asc()
    commands = select(CommandRow.id, CommandRow.title).filter_by(undone=not undoing)
    row = connection.execute(commands.order_by(order).limit(1)).first()
    return (row.id, row.title) if row else None


def _flip(transaction: Transaction, patch_id: int) -> None:
    """Apply a stored patch and store its inverse in its place."""
    execute = transaction.connection.execute
    content = execute(select(PatchRow.content).filter_by(id=patch_id)).scalar_one()
    inverse = patches.decode(content, transaction.folder).apply(transaction)
    execute(update(PatchRow).filter_by(id=patch_id).values(content=patches.encode(inverse)))


def _advance_revision(connection: Connection) -> None:
    connection.execute(update(ProjectRow).values(revision=ProjectRow.revision + 1))


def _parts(length: int) -> list[slice]:
    return [slice(start, start + _ROWS_PER_PATCH) for start in range(0, length, _ROWS_PER_PATCH)]
