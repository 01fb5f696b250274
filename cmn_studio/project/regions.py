"""The commands that draw, move and delete boxes."""

import re
from collections.abc import Collection, Sequence
from itertools import count

from sqlalchemy import select

from cmn_studio.errors import StudioError
from cmn_studio.project.annotations import (
    AnnotationWriter,
    atom_of,
    read_labels,
    read_regions,
    region_fields,
)
from cmn_studio.project.boxes import match_boxes
from cmn_studio.project.history import Change
from cmn_studio.project.records import Box, Label, Region
from cmn_studio.project.schema import LabelRow, QuestionRow, RegionRow, SampleRow
from cmn_studio.project.store import Store

OBJECT, NAME = "object", "name"


def add_region(
    store: Store, sample_id: int, box: Box, word: str | None, seen: Sequence[Region] = ()
) -> str:
    """Store a box as an object, which ``word`` names, and return the region's own name."""
    with store.change(f"Draw a box around {word}" if word else "Draw a box") as change:
        _require_sample(change, sample_id)
        keep_regions(change, sample_id, seen)
        name = _unclaimed_detection(change, sample_id, box) or _new_name(change, sample_id)
        keep_regions(change, sample_id, [Region(name, box)])
        _vouch_for(change, sample_id, Region(name, box))
        if word:
            _set_label(change, sample_id, Label(NAME, (name, word)))
    return name


def move_region(store: Store, sample_id: int, moved: Region, seen: Sequence[Region] = ()) -> None:
    """Those ``seen`` regions whose names are new are stored, so that the names keep their sense."""
    with store.change(f"Move the box {moved.name}") as change:
        _require_sample(change, sample_id)
        keep_regions(change, sample_id, seen)
        _vouch_for(change, sample_id, moved)


def delete_region(store: Store, sample_id: int, name: str, seen: Sequence[Region] = ()) -> None:
    """Its labels and questions go too. A detection would be found again, so it stays, denied."""
    with store.change(f"Delete the box {name}") as change:
        _require_sample(change, sample_id)
        keep_regions(change, sample_id, seen)
        row_id, region = _find(change, sample_id, name)
        change.delete(LabelRow, _labels_about(change, sample_id, name))
        change.delete(QuestionRow, _questions_about(change, sample_id, name))
        if region.detected:
            _set_label(change, sample_id, Label(OBJECT, (name,), holds=False))
        else:
            change.delete(RegionRow, [row_id])


def _require_sample(change: Change, sample_id: int) -> None:
    if not change.connection.scalar(select(SampleRow.id).filter_by(id=sample_id)):
        raise StudioError("the image is no longer in the project")


def keep_regions(change: Change, sample_id: int, regions: Sequence[Region]) -> None:
    """Store those regions whose names are new."""
    stored = _names(change, sample_id)
    new = {region.name: region for region in regions if region.name not in stored}.values()
    change.insert(RegionRow, [{"sample_id": sample_id, **region_fields(each)} for each in new])


def _names(change: Change, sample_id: int) -> set[str]:
    return {region.name for region in read_regions(change.connection, sample_id).values()}


def _find(change: Change, sample_id: int, name: str) -> tuple[int, Region]:
    for row_id, region in read_regions(change.connection, sample_id).items():
        if region.name == name:
            return row_id, region
    raise StudioError(f"the image has no region {name}")


def _vouch_for(change: Change, sample_id: int, region: Region) -> None:
    change.update(RegionRow, {_find(change, sample_id, region.name)[0]: region_fields(region)})
    _set_label(change, sample_id, Label(OBJECT, (region.name,)))


def _unclaimed_detection(change: Change, sample_id: int, box: Box) -> str | None:
    """A stored detection of the same thing, of which nothing is said. Two would count twice."""
    stored = read_regions(change.connection, sample_id).values()
    free = [r for r in stored if r.detected and not _is_mentioned(change, sample_id, r.name)]
    matches = match_boxes([box], [region.box for region in free])
    return free[matches[0]].name if matches else None


def _new_name(change: Change, sample_id: int) -> str:
    taken = _names(change, sample_id)
    free = (name for number in count() if (name := f"o{number}") not in taken)
    return next(name for name in free if not _is_mentioned(change, sample_id, name))


def _is_mentioned(change: Change, sample_id: int, name: str) -> bool:
    return any(about(change, sample_id, name) for about in (_labels_about, _questions_about))


def _labels_about(change: Change, sample_id: int, name: str) -> Collection[int]:
    labels = read_labels(change.connection, sample_id)
    return [row_id for row_id, label in labels.items() if name in label.arguments]


def _questions_about(change: Change, sample_id: int, name: str) -> Collection[int]:
    rows = change.connection.execute(select(QuestionRow).filter_by(sample_id=sample_id))
    return [row.id for row in rows if name in (row.answer, *re.findall(r"\w+", row.query or ""))]


def _set_label(change: Change, sample_id: int, label: Label) -> None:
    labels = read_labels(change.connection, sample_id)
    if label not in labels.values():
        change.delete(LabelRow, [i for i, old in labels.items() if atom_of(old) == atom_of(label)])
        writer = AnnotationWriter(change)
        writer.add_labels(sample_id, [label])
        writer.flush()
