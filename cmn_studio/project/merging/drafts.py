"""Samples and images as an import works on them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import select

from cmn_studio.project import naming
from cmn_studio.project.history import Change
from cmn_studio.project.records import Size
from cmn_studio.project.schema import InputRow, SampleRow
from cmn_studio.project.sheets import sheet_size

Parts = tuple[tuple[str, "Draft"], ...]
"""The images of a sample that has several, each with the name of its input."""


@dataclass(eq=False, slots=True)
class Draft:
    """An image with its sample, or a sample of ``parts``. The ids are 0 until it has been saved.

    An image that came as a part is a sample of its own only once something is said about it.
    """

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
    parts: Parts = ()
    part_ids: list[int] = field(default_factory=list)
    """The stored inputs that show this image within samples of several."""
    is_part: bool = False
    is_described: bool = False
    location: str = field(init=False)
    file_name: str = field(init=False)

    def __post_init__(self) -> None:
        self.locate()

    def locate(self) -> None:
        """Catch up with a new ``path`` or ``name``."""
        self.location = self.path.as_posix() if self.path else self.name
        self.file_name = naming.name_parts(self.path.name if self.path else self.name)[-1]

    @property
    def is_sample(self) -> bool:
        return bool(self.sample_id) or self.is_described or not self.is_part


def whole_size(parts: Parts) -> Size | None:
    sizes = [part.size for _, part in parts if part.size]
    return sheet_size(sizes) if len(sizes) == len(parts) else None


def stored_drafts(change: Change, locator: naming.Locator) -> tuple[list[Draft], list[Draft]]:
    """The project's images, each once, and its samples of several."""
    columns = InputRow, SampleRow.name.label("title"), SampleRow.split, SampleRow.split_by_user
    statement = select(*columns).join_from(InputRow, SampleRow).order_by(InputRow.id)
    inputs: dict[int, list[Any]] = defaultdict(list)
    for row in change.connection.execute(statement):
        inputs[row.sample_id].append(row)
    alone = [_alone(rows[0], locator) for rows in inputs.values() if len(rows) == 1]
    images = {draft.location: draft for draft in alone}
    wholes = [_whole(rows, images, locator) for rows in inputs.values() if len(rows) > 1]
    return list(dict.fromkeys([*alone, *images.values()])), wholes


def _image(name: str, row: Any, locator: naming.Locator) -> Draft:
    path = row.absolute_path and locator.locate(row.relative_path, row.absolute_path)
    size, assumed = row.width and (row.width, row.height), bool(row.size_is_assumed)
    return Draft(name, path, row.content_hash, size=size, size_is_assumed=assumed)


def _alone(row: Any, locator: naming.Locator) -> Draft:
    draft = _image(row.title, row, locator)
    draft.split, draft.split_by_user = row.split, row.split_by_user
    draft.sample_id, draft.input_id = row.sample_id, row.id
    draft.stored_size = draft.size and (draft.size, draft.size_is_assumed)
    return draft


def _whole(rows: list[Any], images: dict[str, Draft], locator: naming.Locator) -> Draft:
    parts = []
    for row in rows:
        image = _image(row.file_name if row.absolute_path else row.relative_path, row, locator)
        image = images.setdefault(image.location, image)
        image.is_part = True
        image.part_ids.append(row.id)
        parts.append((row.name, image))
    first = rows[0]
    split, by_user = first.split, first.split_by_user
    return Draft(first.title, None, None, split, by_user, first.sample_id, parts=tuple(parts))
