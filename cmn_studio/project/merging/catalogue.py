"""Decides which sample each image and annotation belongs to, and saves the outcome."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import select

from cmn_studio.errors import StudioError
from cmn_studio.plugin import Split
from cmn_studio.project import naming
from cmn_studio.project.formats.entries import ImageEntry
from cmn_studio.project.history import Change, Fields
from cmn_studio.project.images import split_suffix
from cmn_studio.project.merging.namesakes import Namesakes, Nearest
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
    stored_size: tuple[Size, bool] | None = None
    """The size that the stored boxes are in, and whether it was assumed."""
    location: str = field(init=False)
    file_name: str = field(init=False)

    def __post_init__(self) -> None:
        self.locate()

    def locate(self) -> None:
        """Catch up with a new ``path`` or ``name``."""
        self.location = self.path.as_posix() if self.path else self.name
        self.file_name = naming.name_parts(self.path.name if self.path else self.name)[-1]


class Catalogue:
    """The project's samples, indexed by file name, with the changes that an import makes."""

    def __init__(self, change: Change, user_split: Split | None, tally: Tally) -> None:
        self._change = change
        self._locator = naming.Locator(change.folder)
        self._user_split = user_split
        self._tally = tally
        self._by_file_name: dict[str, dict[Draft, None]] = defaultdict(dict)
        self._touched: dict[Draft, None] = {}
        self._with_new_image: set[Draft] = set()
        self._by_path: dict[Path, Draft] = {}
        self._copies: list[tuple[Draft, str]] = []
        self._resolved: dict[tuple[str, Path], Draft] = {}
        self._nearest: dict[str, Nearest[Draft]] = {}
        for draft in _stored_drafts(change, self._locator):
            self._by_file_name[draft.file_name][draft] = None

    def __iter__(self) -> Iterator[Draft]:
        return (draft for group in self._by_file_name.values() for draft in group)

    @property
    def touched(self) -> list[Draft]:
        return list(self._touched)

    def place(self, draft: Draft, image: ImageEntry) -> None:
        """Give a new or stored sample its image file."""
        draft.path, draft.content_hash = image.path, image.content_hash
        draft.size, draft.size_is_assumed = image.size, False
        self._relocate(draft)
        self._by_path[image.path] = draft
        self._with_new_image.add(draft)
        self._touch(draft)

    def place_copy(self, draft: Draft, path: Path) -> None:
        """Let annotations of the file at ``path`` go to the sample of its original."""
        self._by_path[path] = draft
        self._copies.append((draft, path.as_posix()))
        self._with_new_image.add(draft)
        self._touch(draft)

    def resolve(
        self, reference: str, split: Split | None, source: Path, file: Path | None = None
    ) -> Draft:
        """The sample that an annotation in ``source`` is about, which is made if need be.

        Place the imported images first.
        """
        draft = self._by_path.get(file) if file else self._resolved.get((reference, source))
        if draft is None:
            name = file.as_posix() if file else reference
            draft = self._find(name, source) or self._await(reference)
            self._resolved[reference, source] = draft
            self._touch(draft)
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

    @cached_property
    def _namesakes(self) -> Namesakes[Draft]:
        return Namesakes([*((draft, draft.location) for draft in self), *self._copies])

    def _find(self, reference: str, source: Path) -> Draft | None:
        """Among namesakes: one imported in the same call, then the one nearest to ``source``."""
        if reference not in self._nearest:
            if not (fitting := self._namesakes.fitting(reference)):
                return None
            imported = [each for each in fitting if each.item in self._with_new_image]
            if len(fitting) == 1:
                return self._completed(fitting[0].item, reference)
            self._nearest[reference] = Nearest(imported or fitting)
        nearest = self._nearest[reference].to(source.as_posix())
        spelt_alike = [each for each in nearest if f"/{each.location}".endswith(f"/{reference}")]
        first, *others = dict.fromkeys(each.item for each in spelt_alike or nearest)
        if others:
            candidates = naming.listing([draft.location for draft in (first, *others)])
            raise StudioError(
                f"{source}: the image {reference} could be any of {candidates}; "
                "import this file together with just the images that it describes"
            )
        return first

    def _completed(self, draft: Draft, reference: str) -> Draft:
        """An image that is awaited without its suffix takes the one in ``reference``."""
        if not draft.path and not split_suffix(draft.name)[1]:
            draft.name += reference.removeprefix(split_suffix(reference)[0])
            self._relocate(draft)
        return draft

    def _await(self, reference: str) -> Draft:
        draft = Draft("/".join(naming.name_parts(reference)))
        self._by_file_name[draft.file_name][draft] = None
        self._namesakes.add(draft, draft.location)
        return draft

    def _relocate(self, draft: Draft) -> None:
        self._by_file_name[draft.file_name].pop(draft, None)
        draft.locate()
        self._by_file_name[draft.file_name][draft] = None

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
            "relative_path": self._locator.relative(path) if path else None,
            "absolute_path": str(path) if path else None,
            "content_hash": draft.content_hash,
            "width": draft.size and draft.size[0],
            "height": draft.size and draft.size[1],
            "size_is_assumed": draft.size_is_assumed,
        }


def _sample_fields(draft: Draft) -> Fields:
    return {"name": draft.name, "split": draft.split, "split_by_user": draft.split_by_user}


def _stored_drafts(change: Change, locator: naming.Locator) -> list[Draft]:
    rows: Any = change.connection.execute(
        select(InputRow, SampleRow.name.label("title"), SampleRow.split, SampleRow.split_by_user)
        .join_from(InputRow, SampleRow)
        .where(InputRow.name == _INPUT_NAME)
        .order_by(InputRow.id)
    )
    return [
        Draft(
            row.title,
            row.absolute_path and locator.locate(row.relative_path, row.absolute_path),
            row.content_hash,
            row.split,
            row.split_by_user,
            row.sample_id,
            row.id,
            row.width and (row.width, row.height),
            bool(row.size_is_assumed),
            row.width and ((row.width, row.height), bool(row.size_is_assumed)),
        )
        for row in rows
    ]
