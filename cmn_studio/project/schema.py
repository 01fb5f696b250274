"""The database's tables. Any change here needs a migration and a new ``VERSION``."""

from typing import Annotated

from sqlalchemy import ForeignKey, Index, MetaData
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

VERSION = "0002"
"""The newest migration, known here so that opening a project need not import Alembic."""


def _reference(column: str) -> ForeignKey:
    # Checked at commit, because a patch replaces a row by deleting and inserting it.
    return ForeignKey(column, deferrable=True, initially="DEFERRED")


SampleId = Annotated[int, mapped_column(_reference("samples.id"), index=True)]
PredicateId = Annotated[int, mapped_column(_reference("predicates.id"), index=True)]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        }
    )


class Content(Base):
    """A table that only commands change. Ids are never reused, so a stale one finds nothing."""

    __abstract__ = True
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


class SampleRow(Content):
    __tablename__ = "samples"

    name: Mapped[str] = mapped_column(index=True)
    split: Mapped[str | None]
    split_by_user: Mapped[bool]


class InputRow(Content):
    """Until the file is imported, only ``file_name`` is known, and perhaps the size.

    An awaited image, if one of several, keeps its name, with folders, as ``relative_path``.
    Boxes given as fractions of an image of unknown size are kept in pixels of an assumed one.
    """

    __tablename__ = "inputs"

    sample_id: Mapped[SampleId]
    name: Mapped[str]
    file_name: Mapped[str] = mapped_column(index=True)
    relative_path: Mapped[str | None]
    absolute_path: Mapped[str | None]
    content_hash: Mapped[str | None]
    width: Mapped[int | None]
    height: Mapped[int | None]
    size_is_assumed: Mapped[bool | None]


class RegionRow(Content):
    __tablename__ = "regions"

    sample_id: Mapped[SampleId]
    name: Mapped[str]
    left: Mapped[float]
    top: Mapped[float]
    right: Mapped[float]
    bottom: Mapped[float]
    detected: Mapped[bool]


class PredicateRow(Content):
    __tablename__ = "predicates"

    name: Mapped[str]
    arity: Mapped[int]


class LabelRow(Content):
    """``arguments`` is a JSON list."""

    __tablename__ = "labels"

    sample_id: Mapped[int] = mapped_column(_reference("samples.id"))
    predicate_id: Mapped[PredicateId]
    arguments: Mapped[str]
    holds: Mapped[bool]


Index(None, LabelRow.sample_id, LabelRow.predicate_id, LabelRow.arguments, unique=True)


class CompleteRow(Content):
    """Says that every true fact of a predicate is labelled in a sample."""

    __tablename__ = "complete_predicates"

    sample_id: Mapped[SampleId]
    predicate_id: Mapped[PredicateId]


class QuestionRow(Content):
    """A correction keeps, as JSON lists, the labels that it added and that it replaced."""

    __tablename__ = "questions"

    sample_id: Mapped[SampleId]
    text: Mapped[str]
    query: Mapped[str | None]
    answer: Mapped[str | None]
    is_correction: Mapped[bool] = mapped_column(index=True)
    added_labels: Mapped[str | None]
    replaced_labels: Mapped[str | None]


class SavedQueryRow(Content):
    __tablename__ = "saved_queries"

    title: Mapped[str] = mapped_column(unique=True)
    query: Mapped[str]


class WeightsRow(Content):
    """``hashes`` is a JSON object from module name to the content hash of its file."""

    __tablename__ = "weights"

    created: Mapped[str]
    note: Mapped[str]
    hashes: Mapped[str]
    is_current: Mapped[bool]


class ProjectRow(Base):
    """The table has exactly one row."""

    __tablename__ = "project"

    template: Mapped[str] = mapped_column(primary_key=True)
    revision: Mapped[int]


class SettingRow(Base):
    __tablename__ = "settings"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class CommandRow(Base):
    __tablename__ = "commands"

    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    undone: Mapped[bool]


class PatchRow(Base):
    """One step that takes its command the other way: back if it is done, forward if undone."""

    __tablename__ = "patches"

    id: Mapped[int] = mapped_column(primary_key=True)
    command_id: Mapped[int] = mapped_column(
        ForeignKey("commands.id", ondelete="CASCADE"), index=True
    )
    content: Mapped[bytes]
