"""Reads YOLO's text files, one for each image, with the class list that lies above them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import yaml

from cmn_studio.errors import Position, StudioError
from cmn_studio.files import read_text, reporting
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.places import LABELS, image_beside, split_around
from cmn_studio.project.formats.shapes import Drawing, Shape, number
from cmn_studio.project.records import Box

CLASS_LIST = "YOLO classes"

_FIRST_LINE = re.compile(rb"\d+(\.0*)?([ \t]+[-+.,\deE]+){4}")
_NAMES_KEY = re.compile(rb"""(^|[\r\n])["']?names\W{0,3}:""")
_PADDING = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_FOLDERS_TO_CLIMB = 2
_MOST_OVERFLOW = 0.5


@dataclass(frozen=True)
class _Classes:
    source: Path
    names: dict[int, str]
    has_keypoints: bool = False


class Reader:
    """Remembers each folder's class list, so use one for one import."""

    def __init__(self) -> None:
        self._lists: dict[Path, _Classes | None] = {}

    def read(self, path: Path) -> Contents | None:
        if _is_list_name(path.name):
            return Contents(path, format=CLASS_LIST) if _read_classes(path) else None
        with reporting("read", path), path.open("rb") as file:
            start = file.read(4096).replace(b"\0", b"").lstrip(_PADDING)
        if start and not _FIRST_LINE.match(start):
            return None
        classes = self._classes_for(path)
        if not (classes or LABELS in path.parts[-3:] or image_beside(path, path.stem)):
            return None
        return _read_boxes(path, classes)

    def _classes_for(self, path: Path) -> _Classes | None:
        folders = path.parents
        top = next((i for i, folder in enumerate(folders) if folder.name == LABELS), 0)
        for folder in folders[: top + _FOLDERS_TO_CLIMB + 1]:
            if folder not in self._lists:
                self._lists[folder] = _classes_in(folder)
            if classes := self._lists[folder]:
                return classes
        return None


def _is_list_name(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml", ".names")) or name.lower() == "classes.txt"


def _classes_in(folder: Path) -> _Classes | None:
    paths = sorted(path for path in folder.glob("[!.]*") if _is_list_name(path.name))
    lists = [found for path in paths if (found := _read_classes(path))]
    for first, other in pairwise(lists):
        if other.names != first.names:
            raise StudioError(
                f"{first.source} and {other.source.name} list different classes; "
                "move the wrong one out of the folder"
            )
    return max(lists, key=lambda each: each.has_keypoints, default=None)


def _read_classes(path: Path) -> _Classes | None:
    if path.suffix.lower() in (".yaml", ".yml"):
        return _read_yaml(path)
    lines = [line.strip() for line in read_text(path).strip().split("\n")]
    return _Classes(path, {index: name for index, name in enumerate(lines) if name})


def _read_yaml(path: Path) -> _Classes | None:
    with reporting("read", path):
        content = path.read_bytes()
    if not _NAMES_KEY.search(content.replace(b"\0", b"").lstrip(_PADDING)):
        return None
    try:
        # This loader builds only text, lists and mappings, so the class "no" stays a word.
        document = yaml.load(content, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise StudioError(f"{path}: this is not valid YAML: {error}") from None
    names = document.get("names") if isinstance(document, dict) else None
    if not isinstance(names, list | dict):
        return None
    pairs = list(names.items() if isinstance(names, dict) else enumerate(names))
    if not all(str(key).isdecimal() and isinstance(name, str) for key, name in pairs):
        raise StudioError(f"{path}: names must be a list of names, or give one for each number")
    return _Classes(path, {int(key): name for key, name in pairs}, "kpt_shape" in document)


def _read_boxes(path: Path, classes: _Classes | None) -> Contents:
    drawing, shapes = Drawing(path, "YOLO"), []
    for line_number, line in enumerate(read_text(path).split("\n"), start=1):
        try:
            if values := [number(word, "each value") for word in line.split()]:
                name = _name(drawing, values[0], classes)
                shapes.append(Shape([name], _box(drawing, values[1:], classes)))
        except StudioError as error:
            raise StudioError(error.message, Position(str(path), line_number, 1)) from None
    drawing.add(path.stem, None, shapes, split=split_around(path, LABELS), relative=True)
    return drawing.contents()


def _name(drawing: Drawing, index: float, classes: _Classes | None) -> str:
    if not index.is_integer() or index < 0:
        raise StudioError(f"a line starts with the number of a class, not with {index:g}")
    if classes is None:
        drawing.note("boxes named class0, class1... for lack of data.yaml or classes.txt")
        return f"class{index:.0f}"
    if index not in classes.names:
        raise StudioError(f"{classes.source} has no class {index:.0f}; it counts from 0")
    return classes.names[int(index)]


def _box(drawing: Drawing, values: list[float], classes: _Classes | None) -> Box:
    if len(values) == 5 or (len(values) > 4 and classes and classes.has_keypoints):
        drawing.skip("confidences" if len(values) == 5 else "keypoints")
        values = values[:4]
    if len(values) < 4 or len(values) % 2:
        raise StudioError(
            f"a class is followed by 4 numbers or by a polygon's points, not by {len(values)}"
        )
    if any(abs(value - 0.5) > 0.5 + _MOST_OVERFLOW for value in values):
        raise StudioError("YOLO's coordinates are fractions of the image, from 0 to 1, not pixels")
    if len(values) > 4:
        points = list(zip(values[::2], values[1::2], strict=True))
        return drawing.outline("polygons and rotated boxes", points)
    x, y, width, height = values
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2
