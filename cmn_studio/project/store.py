"""An open project. What is kept in memory goes by the revision, so processes may share one."""

from __future__ import annotations

import json
import shutil
from collections import defaultdict
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import Any, Self

from sqlalchemy import ColumnElement, Select, exists, func, insert, select

from cmn_studio.errors import StudioError
from cmn_studio.files import read_text, reporting
from cmn_studio.project import layout
from cmn_studio.project.annotations import read_annotations, region_of
from cmn_studio.project.database import Database, migrate
from cmn_studio.project.history import Change, History
from cmn_studio.project.records import Annotations, Question, Region, Sample, WeightsVersion
from cmn_studio.project.samples import find_sample, read_samples
from cmn_studio.project.schema import (
    CompleteRow,
    InputRow,
    LabelRow,
    PredicateRow,
    ProjectRow,
    QuestionRow,
    RegionRow,
    SampleRow,
    SavedQueryRow,
    SettingRow,
    WeightsRow,
)


class Store:
    """Reads a project. The functions of ``commands`` and ``importing`` change it."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        if not Store.exists(self.folder):
            reason = f"it has no {layout.DATABASE}" if self.folder.exists() else "it does not exist"
            raise StudioError(f"{folder} is not a CMN Studio project: {reason}")
        self.knowledge_folder = self.folder / layout.KNOWLEDGE
        self.cache_folder = self.folder / layout.CACHE
        self._database = Database(self.folder / layout.DATABASE)
        self._history = History(self._database, self.folder)
        self._samples: tuple[int | None, list[Sample]] = -1, []
        try:
            self._database.bring_up_to_date()
            self.template: str = self._project().template
        except BaseException:
            self.close()
            raise
        # The cache may be deleted, and version control drops empty folders.
        with suppress(OSError):
            for name in layout.SUBFOLDERS:
                (self.folder / name).mkdir(exist_ok=True)

    @classmethod
    def create(cls, folder: Path | str, template: str) -> Store:
        """Make an empty project in a new or empty folder."""
        folder = Path(folder).resolve()
        with reporting("create a project in", folder):
            if folder.exists() and any(folder.iterdir()):
                raise StudioError(f"cannot create a project in {folder}: the folder is not empty")
            folder.mkdir(parents=True, exist_ok=True)
            _create_database(folder, template)
        return cls(folder)

    @staticmethod
    def exists(folder: Path | str) -> bool:
        with reporting("open", Path(folder)):
            return (Path(folder) / layout.DATABASE).is_file()

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def revision(self) -> int:
        """Grows with every command, undo and redo, in whichever process."""
        revision: int = self._project().revision
        return revision

    def samples(self) -> list[Sample]:
        """In order of name."""
        with self._database.reading() as connection:
            revision = connection.scalar(select(ProjectRow.revision))
            if (known := self._samples)[0] != revision:
                known = self._samples = revision, read_samples(connection, self.folder)
        return list(known[1])

    def sample(self, name: str) -> Sample:
        """By its name, or by any ending of its image's path that fits no other."""
        with self._database.reading() as connection:
            return find_sample(connection, self.folder, name)

    def annotations(self, sample_id: int) -> Annotations:
        with self._database.reading() as connection:
            return read_annotations(connection, sample_id)

    def regions(self) -> dict[int, list[Region]]:
        """The stored regions of every sample that has some, by its id."""
        found = defaultdict(list)
        for row in self._rows(select(RegionRow.__table__).order_by(RegionRow.id)):
            found[row.sample_id].append(region_of(row))
        return dict(found)

    def labelled_samples(self) -> set[int]:
        """The ids of samples that have a label or a complete predicate."""
        labelled = exists().where(LabelRow.sample_id == SampleRow.id)
        complete = exists().where(CompleteRow.sample_id == SampleRow.id)
        return {id_ for (id_,) in self._rows(select(SampleRow.id).where(labelled | complete))}

    def label_predicates(self) -> set[tuple[str, int]]:
        """The name and arity of each predicate that is labelled or complete in some sample."""
        labelled = exists().where(LabelRow.predicate_id == PredicateRow.id)
        complete = exists().where(CompleteRow.predicate_id == PredicateRow.id)
        rows = self._rows(select(PredicateRow).where(labelled | complete))
        return {(row.name, row.arity) for row in rows}

    def questions(self, sample_id: int | None = None) -> list[Question]:
        """Imported questions and corrections, oldest first."""
        row = QuestionRow
        statement = select(
            row.id, row.sample_id, row.text, row.query, row.answer, row.is_correction
        ).order_by(row.id)
        if sample_id is not None:
            statement = statement.where(row.sample_id == sample_id)
        return [Question(*fields) for fields in self._rows(statement)]

    def correction_counts(self) -> dict[int, int]:
        """How many corrections each sample has, by its id; none for those without."""
        counted = select(QuestionRow.sample_id, func.count()).where(QuestionRow.is_correction)
        return dict(self._rows(counted.group_by(QuestionRow.sample_id)))

    def counts(self) -> dict[str, int]:
        """``images`` includes those that annotations name but that are not imported yet."""
        counted = {
            "images": select(func.count()).select_from(InputRow),
            "regions": select(func.count()).select_from(RegionRow),
            "labels": select(func.count()).select_from(LabelRow),
            "questions": select(func.count()).where(~QuestionRow.is_correction),
            "corrections": select(func.count()).where(QuestionRow.is_correction),
        }
        (row,) = self._rows(select(*(count.scalar_subquery() for count in counted.values())))
        return dict(zip(counted, row, strict=True))

    def knowledge(self) -> dict[str, str]:
        """The text of each knowledge file as it is on disk now, in order of name."""
        paths = sorted(self.knowledge_folder.glob("*"))
        return {
            path.name: read_text(path)
            for path in paths
            if layout.is_knowledge_name(path.name) and path.is_file()
        }

    def saved_queries(self) -> dict[str, str]:
        """Queries by title, oldest first."""
        rows = self._rows(select(SavedQueryRow).order_by(SavedQueryRow.id))
        return {row.title: row.query for row in rows}

    def setting(self, key: str, default: Any = None) -> Any:
        with self._database.reading() as connection:
            value = connection.scalar(select(SettingRow.value).filter_by(key=key))
            return default if value is None else json.loads(value)

    def set_setting(self, key: str, value: Any) -> None:
        """Keep a JSON value of the view's state. This is no command: it cannot be undone."""
        with self._database.writing() as connection:
            row = {"key": key, "value": json.dumps(value)}
            connection.execute(insert(SettingRow).prefix_with("OR REPLACE"), row)

    def weights(self) -> WeightsVersion | None:
        """The version in use, or None for the template's own weights."""
        return next(iter(self._weights(WeightsRow.is_current.is_(True))), None)

    def weights_history(self) -> list[WeightsVersion]:
        """Every adopted version, oldest first."""
        return self._weights()

    def change(self, title: str) -> AbstractContextManager[Change]:
        """One command: saved whole at the end of the block, or not at all."""
        return self._history.change(title)

    def undo(self) -> str | None:
        """Undo the last command and return its title, or None if there is none."""
        return self._history.step(undoing=True)

    def redo(self) -> str | None:
        return self._history.step(undoing=False)

    def undo_title(self) -> str | None:
        return self._history.next_title(undoing=True)

    def redo_title(self) -> str | None:
        return self._history.next_title(undoing=False)

    def clear_history(self) -> None:
        self._history.clear()

    def _weights(self, *where: ColumnElement[bool]) -> list[WeightsVersion]:
        with self._database.reading() as connection:
            rows = connection.execute(select(WeightsRow).where(*where).order_by(WeightsRow.id))
            return [
                WeightsVersion(row.id, row.created, row.note, self._files(json.loads(row.hashes)))
                for row in rows
            ]

    def _files(self, hashes: dict[str, str]) -> dict[str, Path]:
        return {module: layout.weights_path(self.folder, hashes[module]) for module in hashes}

    def _project(self) -> Any:
        with self._database.reading() as connection:
            return connection.execute(select(ProjectRow)).one()

    def _rows(self, statement: Select[*tuple[Any, ...]]) -> list[Any]:
        with self._database.reading() as connection:
            return list(connection.execute(statement).all())


def _create_database(folder: Path, template: str) -> None:
    # Built aside, so that a failure leaves no half-made project.
    workshop = folder / ".new"
    workshop.mkdir()
    try:
        (path := workshop / layout.DATABASE).touch()
        with closing(Database(path)) as database, database.writing() as connection:
            migrate(connection)
            connection.execute(insert(ProjectRow).values(template=template, revision=0))
        for file in sorted(workshop.iterdir(), reverse=True):
            file.replace(folder / file.name)
    finally:
        shutil.rmtree(workshop)
