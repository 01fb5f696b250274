"""Connections and transactions on a project's SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from json import JSONDecodeError
from pathlib import Path

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError, NoResultFound

from cmn_studio.errors import StudioError
from cmn_studio.project.schema import VERSION

_SECONDS_TO_WAIT_FOR_A_WRITER = 30
_DAMAGED = "the project's database is damaged; restore it from a backup"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another command is still changing the project; try again when it ends",
    sqlite3.SQLITE_CANTOPEN: "cannot open the database; is it gone, or its folder read-only?",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "the disk is full, so the change was not saved",
    sqlite3.SQLITE_IOERR: "the disk failed to read or write; is it full or disconnected?",
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_PERM: "there is no permission to use the project's database",
    sqlite3.SQLITE_READONLY: "the project is read-only; copy it to a folder that you can write",
}


class Database:
    """Each transaction has a connection to itself, so any thread may start one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1
        )

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[Connection]:
        """A consistent view, which never waits for a writer."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """Locks out other writers from the start, so what is read stays true until the commit."""
        return self._transaction("BEGIN IMMEDIATE")

    def version(self) -> str | None:
        """The last migration that was applied, or None if this is no project's database."""
        with self.reading() as connection:
            run = connection.exec_driver_sql
            if not run("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").scalar():
                return None
            version: str | None = run("SELECT version_num FROM alembic_version").scalar()
            return version

    def bring_up_to_date(self) -> None:
        version = self.version()
        if version is None:
            raise StudioError(f"{self.path}: {_DAMAGED}")
        if version > VERSION:
            raise StudioError(
                f"{self.path}: the project was saved by a newer version of CMN Studio "
                f"(format {version}; this one reads up to {VERSION}); upgrade to open it"
            )
        if version != VERSION:
            with self.writing() as connection:
                migrate(connection)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=_SECONDS_TO_WAIT_FOR_A_WRITER,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                f"PRAGMA journal_size_limit = {2**24}"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except DBAPIError as error:
            primary_code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
            cause = _CAUSES.get(primary_code, f"the database may be damaged ({error.orig})")
            raise StudioError(f"{self.path}: {cause}") from error
        except (JSONDecodeError, NoResultFound, UnicodeDecodeError) as error:
            # SQLite has no checksums, so damage may first show in what it returns.
            raise StudioError(f"{self.path}: {_DAMAGED}") from error
        except UnicodeEncodeError as error:
            raise StudioError(f"{error.object[:80]!a} is not valid Unicode text") from None


def migrate(connection: Connection) -> None:
    """Apply the missing migrations, all within the caller's transaction."""
    # Importing Alembic takes longer than the rest of opening a project.
    from alembic import command, config, util

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "cmn_studio.project:migrations")
    try:
        command.upgrade(settings, "head")
    except util.CommandError as error:
        raise StudioError(f"the project's format is unknown: {error}") from None
