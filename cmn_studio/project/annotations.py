"""Turns regions and labels into rows and back."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Integer, bindparam, select

from cmn_studio.project.history import Change, Fields
from cmn_studio.project.records import Annotations, Label, Region, Value
from cmn_studio.project.schema import CompleteRow, Content, LabelRow, PredicateRow, RegionRow

Predicate = tuple[str, int]
"""A name and an arity."""

Atom = tuple[str, tuple[Value, ...]]
"""What a label is about. A sample has at most one label for each."""

# Building a statement takes longer than running it.
_SAMPLE = bindparam("sample", type_=Integer)
_REGIONS = select(RegionRow.__table__).where(RegionRow.sample_id == _SAMPLE).order_by(RegionRow.id)
_LABELS = (
    select(LabelRow.id, PredicateRow.name, LabelRow.arguments, LabelRow.holds)
    .join_from(LabelRow, PredicateRow)
    .where(LabelRow.sample_id == _SAMPLE)
    .order_by(LabelRow.id)
)
_COMPLETE = (
    select(PredicateRow.name, PredicateRow.arity)
    .join_from(CompleteRow, PredicateRow)
    .where(CompleteRow.sample_id == _SAMPLE)
)


def atom_of(label: Label) -> Atom:
    return label.predicate, label.arguments


def predicate_of(label: Label) -> Predicate:
    return label.predicate, len(label.arguments)


def read_annotations(connection: Connection, sample_id: int) -> Annotations:
    return Annotations(
        tuple(read_regions(connection, sample_id).values()),
        tuple(read_labels(connection, sample_id).values()),
        frozenset(name for name, _ in read_complete(connection, sample_id)),
    )


def read_regions(connection: Connection, sample_id: int) -> dict[int, Region]:
    """By row id, oldest first."""
    rows = connection.execute(_REGIONS, {"sample": sample_id})
    return {row.id: region_of(row) for row in rows}


def region_of(row: Any) -> Region:
    return Region(row.name, (row.left, row.top, row.right, row.bottom), row.detected)


def read_labels(connection: Connection, sample_id: int) -> dict[int, Label]:
    """By row id, oldest first."""
    rows = connection.execute(_LABELS, {"sample": sample_id}).all()
    return {id_: _label(name, arguments, holds) for id_, name, arguments, holds in rows}


def read_complete(connection: Connection, sample_id: int) -> set[Predicate]:
    rows = connection.execute(_COMPLETE, {"sample": sample_id})
    return {(name, arity) for name, arity in rows}


def region_fields(region: Region) -> Fields:
    sides = zip(("left", "top", "right", "bottom"), map(float, region.box), strict=True)
    return {"name": region.name, "detected": region.detected, **dict(sides)}


class AnnotationWriter:
    """Collects new annotations of any samples, for ``flush`` to insert in bulk."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._pending: dict[type[Content], list[Fields]] = defaultdict(list)
        rows = change.connection.execute(select(PredicateRow))
        self._predicate_ids: dict[Predicate, int] = {(r.name, r.arity): r.id for r in rows}

    def __len__(self) -> int:
        return sum(map(len, self._pending.values()))

    def add_regions(self, sample_id: int, regions: Iterable[Region]) -> None:
        self._pending[RegionRow] += [
            {"sample_id": sample_id, **region_fields(region)} for region in regions
        ]

    def add_labels(self, sample_id: int, labels: Iterable[Label]) -> None:
        self._pending[LabelRow] += [
            {
                "sample_id": sample_id,
                "predicate_id": self._predicate_id(predicate_of(label)),
                "arguments": _encode_arguments(*label.arguments),
                "holds": label.holds,
            }
            for label in labels
        ]

    def add_complete(self, sample_id: int, predicates: Iterable[Predicate]) -> None:
        self._pending[CompleteRow] += [
            {"sample_id": sample_id, "predicate_id": self._predicate_id(predicate)}
            for predicate in sorted(predicates)
        ]

    def flush(self) -> None:
        for model, rows in self._pending.items():
            self._change.insert(model, rows)
        self._pending.clear()

    def _predicate_id(self, predicate: Predicate) -> int:
        if predicate not in self._predicate_ids:
            row = {"name": predicate[0], "arity": predicate[1]}
            self._predicate_ids[predicate] = self._change.insert(PredicateRow, [row])[0]
        return self._predicate_ids[predicate]


# A data set repeats a few thousand labels, such as left(o1, o2), millions of times.
@lru_cache(maxsize=2**14)
def _label(predicate: str, arguments: str, holds: bool) -> Label:
    return Label(predicate, tuple(json.loads(arguments)), holds)


@lru_cache(maxsize=2**14, typed=True)
def _encode_arguments(*arguments: Value) -> str:
    return json.dumps(arguments, separators=(",", ":"))
