"""What the usual layouts of data sets say about a file: where its image is, and its split."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cmn_studio.plugin import Split
from cmn_studio.project.images import IMAGE_SUFFIXES, split_suffix

IMAGES, LABELS = "images", "labels"

_SPLITS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
_SUFFIXES = list(dict.fromkeys([".jpg", ".png", *sorted(IMAGE_SUFFIXES)]))
_ANY_SUFFIX = [*_SUFFIXES, *map(str.upper, _SUFFIXES)]


def split_named(name: str) -> Split | None:
    """For names such as ``train``, ``Validation`` and ``val2017``."""
    return _SPLITS.get(re.sub(r"\d{4}$", "", name.strip().lower()))


def split_around(path: Path, folder_name: str) -> Split | None:
    """The split of a file under ``images/val``, under ``val/images`` or right in ``val``."""
    folders = path.parts[:-1]
    index = _last_index(folders, folder_name)
    names = folders[-1:] if index is None else (*folders[index + 1 : index + 2], folders[index - 1])
    return next(filter(None, map(split_named, names)), None)


def image_beside(source: Path, reference: str) -> Path | None:
    """The image that an annotation file names, if it lies where tools put it."""
    suffixes = [""] if split_suffix(reference)[1] else _ANY_SUFFIX
    for folder in _image_folders(source):
        place = os.path.normpath(os.path.join(folder, reference.replace("\\", "/")))  # noqa: PTH118
        # A stranger's file must not pull in pictures from anywhere on the disk.
        if not place.startswith(os.path.dirname(folder).rstrip(os.sep) + os.sep):  # noqa: PTH120
            continue
        for suffix in suffixes:
            if os.path.isfile(place + suffix):  # noqa: PTH113
                found = Path(place + suffix)
                return found.parent.resolve() / found.name
    return None


def _image_folders(source: Path) -> Iterator[str]:
    folder, parts = source.parent, source.parts[:-1]
    if (index := _last_index(parts, LABELS)) is not None:
        yield str(Path(*parts[:index], IMAGES, *parts[index + 1 :]))
    yield str(folder)
    yield f"{folder}{os.sep}{IMAGES}"
    if folder.name == "Annotations":
        yield str(folder.with_name("JPEGImages"))
    if folder.name == "annotations" and split_named(subset := source.stem.rpartition("_")[2]):
        yield str(folder.with_name(subset))
        yield str(folder.with_name(IMAGES) / subset)


def _last_index(parts: tuple[str, ...], name: str) -> int | None:
    return max((index for index, part in enumerate(parts) if part == name), default=None)
