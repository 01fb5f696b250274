"""Decides which sample each image and annotation belongs to, and saves the outcome."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import select

from cmn_studio.errors import StudioError
from cmn_studio.plugin import Split
from cmn_studio.project import naming
from cmn_studio.project.formats.entries import ImageEntry
from cmn_studio.project.history import Change, Fields
from cmn_studio.project.merging.tally import Tally
from cmn_studio.project.records import Size
from cmn_studio.project.schema import InputRow, SampleRow

_INPUT_NAME = "image"


@dataclass(eq=False, slots=True)
class Draft:
    """A sample and its image during an import. The ids are 0 until it has been saved."""

    name: str
    path: Path | None = None
    content_hash: str | None = None
    split: str | None = None
    split_by_user: bool = False
    sample_id: int = 0
    input_id: int = 0
    size: Size | None = None
    size_is_assumed: bool = False

    @property
    def location(self) -> str:
        return self.path.as_posix() if self.path else self.name

    @property
    def file_name(self) -> str:
        return naming.name_parts(self.path.name if self.path else self.name)[-1]

    def fits(self, reference: str) -> bool:
        """Whether both could be the same file, though one may name fewer of its folders."""
        location = self.location
        return naming.ends_with(location, reference) or naming.ends_with(reference, location)


class Catalogue:
    """The project's samples, indexed by file name, with the changes that an import makes."""

    def __init__(self, change: Change, user_split: Split | None, tally: Tally) -> None:
        self._change = change
        self._user_split = user_split
        self._tally = tally
        self._by_file_name: dict[str, dict[Draft, None]] = defaultdict(dict)
        self._touched: dict[Draft, None] = {}
        self._with_new_image: set[Draft] = set()
        self._resolved: dict[tuple[str, Path], Draft] = {}
        for draft in _stored_drafts(change):
            self._by_file_name[draft.file_name][draft] = None

    def __iter__(self) -> Iterator[Draft]:
        return (draft for group in self._by_file_name.values() for draft in group)

    def place(self, draft: Draft, image: ImageEntry) -> None:
        """Give a new or stored sample its image file."""
        self._by_file_name[draft.file_name].pop(draft, None)
        draft.path, draft.content_hash, draft.size = image.path, image.content_hash, image.size
        self._by_file_name[draft.file_name][draft] = None
        self._with_new_image.add(draft)
        self._touch(draft)

    def resolve(self, reference: str, split: Split | None, source: Path) -> Draft:
        """The sample that an annotation in ``source`` is about, which is made if need be."""
        key = reference, source
        if key not in self._resolved:
            self._resolved[key] = self._find(reference, source) or self._await(reference)
            self._touch(self._resolved[key])
        draft = self._resolved[key]
        draft.split = draft.split or split
        return draft

    def save(self) -> None:
        """Write the samples, after which each draft has its ids."""
        renamed = self._rename()
        stored = [draft for draft in self._touched | renamed if draft.sample_id]
        new = [draft for draft in self._touched if not draft.sample_id]
        self._change.update(SampleRow, {each.sample_id: _sample_fields(each) for each in stored})
        placed = [draft for draft in stored if draft in self._touched]
        self._change.update(InputRow, {each.input_id: self._file_fields(each) for each in placed})
        sample_ids = self._change.insert(SampleRow, [_sample_fields(draft) for draft in new])
        inputs = [
            {"sample_id": sample_id, "name": _INPUT_NAME, **self._file_fields(draft)}
            for draft, sample_id in zip(new, sample_ids, strict=True)
        ]
        input_ids = self._change.insert(InputRow, inputs)
        for draft, sample_id, input_id in zip(new, sample_ids, input_ids, strict=True):
            draft.sample_id, draft.input_id = sample_id, input_id
        self._tally.added["samples"] += len(new)

    def _find(self, reference: str, source: Path) -> Draft | None:
        namesakes = self._by_file_name[naming.name_parts(reference)[-1]]
        fitting = [draft for draft in namesakes if draft.fits(reference)]
        if len(fitting) > 1:
            ranks = [self._rank(draft, reference, source) for draft in fitting]
            best = max(ranks)
            fitting = [draft for draft, rank in zip(fitting, ranks, strict=True) if rank == best]
        if len(fitting) > 1:
            candidates = naming.listing([draft.location for draft in fitting])
            raise StudioError(
                f"{source}: the image {reference} could be any of {candidates}; "
                "import this file together with just the images that it describes"
            )
        return fitting[0] if fitting else None

    def _rank(self, draft: Draft, reference: str, source: Path) -> tuple[bool, int, bool]:
        """Among namesakes: one imported in the same call, then the one nearest to ``source``."""
        folders = draft.path.parents if draft.path else ()
        shared_folders = sum(source.is_relative_to(folder) for folder in folders)
        spelt_alike = f"/{draft.location}".endswith(f"/{reference}")
        return draft in self._with_new_image, shared_folders, spelt_alike

    def _await(self, reference: str) -> Draft:
        draft = Draft("/".join(naming.name_parts(reference)))
        self._by_file_name[draft.file_name][draft] = None
        return draft

    def _touch(self, draft: Draft) -> None:
        if draft in self._touched:
            return
        self._touched[draft] = None
        if self._user_split and not draft.split_by_user:
            draft.split, draft.split_by_user = self._user_split, True
            self._tally.added["splits"] += bool(draft.sample_id)
        elif self._user_split and draft.split != self._user_split:
            reason = (
                f"not moved to {self._user_split}, since a sample keeps its split, {draft.split}"
            )
            self._tally.skip(reason, draft.name)

    def _rename(self) -> dict[Draft, None]:
        """Lengthen or shorten the names that share a file name with a touched sample."""
        renamed: dict[Draft, None] = {}
        for file_name in dict.fromkeys(draft.file_name for draft in self._touched):
            group = self._by_file_name[file_name]
            names = naming.shortest_names([draft.location for draft in group])
            for draft, name in zip(group, names, strict=True):
                # An awaited image keeps its folders, which will tell it from its namesakes.
                if draft.path and draft.name != name:
                    draft.name, renamed[draft] = name, None
        return renamed

    def _file_fields(self, draft: Draft) -> Fields:
        path = draft.path
        return {
            "file_name": draft.file_name,
            "relative_path": naming.relative_path(self._change.folder, path) if path else None,
            "absolute_path": str(path) if path else None,
            "content_hash": draft.content_hash,
            "width": draft.size and draft.size[0],
            "height": draft.size and draft.size[1],
            "size_is_assumed": draft.size_is_assumed,
        }


def _sample_fields(draft: Draft) -> Fields:
    return {"name": draft.name, "split": draft.split, "split_by_user": draft.split_by_user}


def _stored_drafts(change: Change) -> list[Draft]:
    rows: Any = change.connection.execute(
        select(InputRow, SampleRow.name.label("title"), SampleRow.split, SampleRow.split_by_user)
        .join_from(InputRow, SampleRow)
        .where(InputRow.name == _INPUT_NAME)
        .order_by(InputRow.id)
    )
    return [
        Draft(
            row.title,
            row.absolute_path
            and naming.locate(change.folder, row.relative_path, row.absolute_path),
            row.content_hash,
            row.split,
            row.split_by_user,
            row.sample_id,
            row.id,
            row.width and (row.width, row.height),
            bool(row.size_is_assumed),
        )
        for row in rows
    ]
