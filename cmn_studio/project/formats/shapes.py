"""What the formats of annotation tools have in common: named shapes on images."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.plugin import Split
from cmn_studio.project.boxes import clipped, has_area
from cmn_studio.project.formats.entries import Contents, SceneEntry
from cmn_studio.project.formats.json_values import shown
from cmn_studio.project.formats.places import image_beside
from cmn_studio.project.records import Box, Label, Region, Size

OBJECT, NAME, ATTRIBUTE, CROWD, CLASS = "object", "name", "attr", "crowd", "class"
ALL_OBJECTS = frozenset({(OBJECT, 1)})

Point = tuple[float, float]

_PLAIN_WORDS = re.compile(r"[^\W\d_][\w-]*( [\w-]+){0,2}")
_NO_VALUE = {"false", "no", "none", "unspecified", "unknown", "undefined"}
_LARGEST = 1e9


@dataclass(frozen=True, slots=True)
class Shape:
    names: Sequence[str]
    box: Box
    attributes: Sequence[str] = ()
    crowd: bool = False
    track: int | None = None


class Drawing:
    """Collects the scenes of one file, and what had to be left out of them or simplified."""

    def __init__(self, source: Path, format: str) -> None:
        self.source, self._format = source, format
        self._scenes: list[SceneEntry] = []
        self._skipped: list[tuple[str, str]] = []
        self._notes: list[tuple[str, str]] = []

    def skip(self, reason: str) -> None:
        self._skipped.append((reason, self.source.name))

    def note(self, remark: str) -> None:
        self._notes.append((remark, self.source.name))

    def outline(self, kind: str, points: Sequence[Point]) -> Box:
        """The box around a shape that is no upright rectangle."""
        if not points:
            raise StudioError(f"one of its {kind} has no points")
        self.note(f"{kind} reduced to the boxes around them")
        xs, ys = zip(*points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def words(self, attributes: Mapping[str, Any]) -> list[str]:
        """``parked: true`` gives "parked", and ``colour: red`` gives "red"."""
        words = []
        for key, value in attributes.items():
            text = str(value).strip()
            if not value or text.lower().strip("_") in _NO_VALUE or text in ("", "0", "0.0"):
                continue
            if text.lower() in ("true", "yes"):
                words.append(key)
            elif _PLAIN_WORDS.fullmatch(text):
                words.append(text)
            else:
                self.skip("attributes that are no plain words")
        return words

    def add(
        self,
        image: str,
        size: Size | None,
        shapes: Iterable[Shape],
        *,
        split: Split | None = None,
        classes: Iterable[str] = (),
        complete: bool = True,
        **fields: Any,
    ) -> None:
        """``complete`` says that the image has no other objects. ``fields`` go to the scene."""
        regions: list[Region] = []
        labels = [Label(CLASS, (name,)) for name in classes]
        for shape in shapes:
            if has_area(clipped(shape.box, (1, 1) if fields.get("relative") else size)):
                regions.append(Region(f"o{len(regions)}", shape.box))
                labels += _labels(regions[-1].name, shape)
            else:
                self.skip("shapes without an area inside their image")
        if "file" not in fields:
            fields["file"] = image_beside(self.source, image)
        known = ALL_OBJECTS if complete else frozenset()
        self._scenes.append(SceneEntry(image, split, regions, labels, known, size=size, **fields))

    def contents(self) -> Contents:
        return Contents(
            self.source, self._scenes, skipped=self._skipped, notes=self._notes, format=self._format
        )


def number(value: Any, what: str) -> float:
    """From JSON's numbers or from text, which may have a decimal comma."""
    try:
        result = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if isinstance(value, bool) or not abs(result) < _LARGEST:
        raise StudioError(f"{what} must be a number, not {shown(value)}")
    return result


def points_of(pairs: Any, what: str) -> list[Point]:
    if not isinstance(pairs, list) or any(type(p) is not list or len(p) != 2 for p in pairs):
        raise StudioError(f"{what} must be pairs of numbers, not {shown(pairs)}")
    return [(number(x, what), number(y, what)) for x, y in pairs]


def size_of(width: Any, height: Any) -> Size | None:
    """Some tools leave the size out, or write zeros."""
    size = round(number(width or 0, "the width")), round(number(height or 0, "the height"))
    return size if min(size) > 0 else None


def turned_corners(box: Box, degrees: float, pivot: Point) -> list[Point]:
    """The corners after a turn that is clockwise on screen."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - pivot[0], y - pivot[1]) for x in box[::2] for y in box[1::2]]
    return [(pivot[0] + x * cos - y * sin, pivot[1] + x * sin + y * cos) for x, y in offsets]


def ellipse_corners(centre: Point, radii: Point, degrees: float = 0) -> list[Point]:
    """Opposite corners of the box around a turned ellipse."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    across = math.hypot(radii[0] * cos, radii[1] * sin)
    down = math.hypot(radii[0] * sin, radii[1] * cos)
    return [(centre[0] - across, centre[1] - down), (centre[0] + across, centre[1] + down)]


def _labels(region: str, shape: Shape) -> list[Label]:
    labels = [Label(OBJECT, (region,))]
    labels += [Label(NAME, (region, name)) for name in shape.names if name]
    labels += [Label(ATTRIBUTE, (region, word)) for word in shape.attributes]
    if shape.crowd:
        labels.append(Label(CROWD, (region,)))
    if shape.track is not None:
        labels.append(Label("track", (region, shape.track)))
    return labels
