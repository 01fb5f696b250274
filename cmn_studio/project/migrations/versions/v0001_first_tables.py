"""Create the first tables."""

from typing import Any

from alembic import op
from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem

revision = "0001"
down_revision = None

_INDEXED = {
    "samples": ["name"],
    "inputs": ["sample_id", "file_name"],
    "regions": ["sample_id"],
    "labels": ["predicate_id"],
    "complete_predicates": ["sample_id", "predicate_id"],
    "questions": ["sample_id", "is_correction"],
    "patches": ["command_id"],
}


def upgrade() -> None:
    _create_samples()
    _create_annotations()
    _create_queries_and_weights()
    _create_bookkeeping()
    for table, columns in _INDEXED.items():
        for column in columns:
            op.create_index(f"ix_{table}_{column}", table, [column])
    atom = ["sample_id", "predicate_id", "arguments"]
    op.create_index(f"ix_labels_{'_'.join(atom)}", "labels", atom, unique=True)


def _create_samples() -> None:
    _create_content(
        "samples",
        *_required(name=String),
        *_optional(split=String),
        *_required(split_by_user=Boolean),
    )
    _create_content(
        "inputs",
        _reference("inputs", "sample"),
        *_required(name=String, file_name=String),
        *_optional(relative_path=String, absolute_path=String, content_hash=String),
    )


def _create_annotations() -> None:
    _create_content(
        "regions",
        _reference("regions", "sample"),
        *_required(name=String, left=Double, top=Double, right=Double, bottom=Double),
        *_required(detected=Boolean),
    )
    _create_content("predicates", *_required(name=String, arity=Integer))
    _create_content(
        "labels",
        _reference("labels", "sample"),
        _reference("labels", "predicate"),
        *_required(arguments=String, holds=Boolean),
    )
    _create_content(
        "complete_predicates",
        _reference("complete_predicates", "sample"),
        _reference("complete_predicates", "predicate"),
    )


def _create_queries_and_weights() -> None:
    _create_content(
        "questions",
        _reference("questions", "sample"),
        *_required(text=String),
        *_optional(query=String, answer=String),
        *_required(is_correction=Boolean),
        *_optional(added_labels=String, replaced_labels=String),
    )
    _create_content(
        "saved_queries",
        *_required(title=String, query=String),
        UniqueConstraint("title", name="uq_saved_queries_title"),
    )
    _create_content(
        "weights", *_required(created=String, note=String, hashes=String, is_current=Boolean)
    )


def _create_bookkeeping() -> None:
    op.create_table("project", _key("template", String), *_required(revision=Integer))
    op.create_table("settings", _key("key", String), *_required(value=String))
    op.create_table("commands", _key("id", Integer), *_required(title=String, undone=Boolean))
    command = ForeignKey("commands.id", name="fk_patches_command_id", ondelete="CASCADE")
    op.create_table(
        "patches",
        _key("id", Integer),
        Column("command_id", Integer, command, nullable=False),
        *_required(content=LargeBinary),
    )


def _create_content(table: str, *items: SchemaItem) -> None:
    op.create_table(table, _key("id", Integer), *items, sqlite_autoincrement=True)


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def _required(**kinds: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name, kind in kinds.items()]


def _optional(**kinds: Any) -> list[Column[Any]]:
    return [Column(name, kind) for name, kind in kinds.items()]


def _reference(table: str, noun: str) -> Column[int]:
    key = ForeignKey(
        f"{noun}s.id", name=f"fk_{table}_{noun}_id", deferrable=True, initially="DEFERRED"
    )
    return Column(f"{noun}_id", Integer, key, nullable=False)
