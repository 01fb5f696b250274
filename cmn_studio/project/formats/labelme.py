"""Reads LabelMe's JSON, one file for each image."""

import base64
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.files import content_hash
from cmn_studio.project.boxes import enclosing
from cmn_studio.project.extraction import Extraction
from cmn_studio.project.formats.entries import Contents, ImageEntry
from cmn_studio.project.formats.json_values import Record, optional, read_each, required
from cmn_studio.project.formats.places import image_beside, split_named
from cmn_studio.project.formats.shapes import Drawing, Shape, ellipse_corners, points_of, size_of
from cmn_studio.project.images import upright_size
from cmn_studio.project.layout import STAND_IN
from cmn_studio.project.naming import name_parts
from cmn_studio.project.records import Box

_IGNORE = "__ignore__"
_OUTLINES = {"polygon": "polygons", "mask": "masks", "oriented_rectangle": "rotated boxes"}


def read(path: Path, document: Any, extraction: Extraction) -> Contents | None:
    if not isinstance(document, dict) or not {"shapes", "imagePath"} <= document.keys():
        return None
    drawing = Drawing(path, "LabelMe")
    shapes = _shapes(drawing, document["shapes"] or [])
    try:
        _add_image(drawing, document, shapes, extraction)
    except StudioError as error:
        raise StudioError(f"{path}: {error}") from None
    return drawing.contents()


def _add_image(
    drawing: Drawing, document: Record, shapes: list[Shape], extraction: Extraction
) -> None:
    path, reference = drawing.source, required(document, str, "imagePath")
    name, flags = name_parts(reference)[-1], optional(document, dict, "flags") or {}
    places = (image_beside(path, each) for each in (reference, name, path.stem))
    file, data = next(filter(None, places), None), optional(document, str, "imageData")
    drawing.add(
        name,
        size_of(document.get("imageWidth"), document.get("imageHeight")),
        shapes,
        split=split_named(path.parent.name),
        classes=[flag for flag, is_set in flags.items() if is_set and flag != _IGNORE],
        complete=bool(shapes) or not flags,
        file=file,
        stand_in=_embedded(drawing, name, data, extraction) if data and not file else None,
    )


def _embedded(drawing: Drawing, name: str, data: str, extraction: Extraction) -> ImageEntry | None:
    try:
        content = base64.b64decode(data)
        size = upright_size(content, name)
    except (ValueError, StudioError):
        drawing.skip("embedded images that are damaged")
        return None
    return extraction.add(STAND_IN + content_hash(content)[:16], name, content, size)


def _shapes(drawing: Drawing, records: Any) -> list[Shape]:
    """Shapes with the same label and group are parts of one object."""
    if not isinstance(records, list):
        raise StudioError(f'{drawing.source}: "shapes" must be a list')
    groups: dict[object, list[Shape]] = defaultdict(list)

    def add(record: Record) -> None:
        if (name := required(record, str, "label")) == _IGNORE:
            drawing.skip(f"shapes labelled {_IGNORE}")
            return
        words = drawing.words(optional(record, dict, "flags") or {})
        group = record.get("group_id")
        key = len(groups) if group is None else (name, str(group))
        groups[key].append(Shape([name], _box(drawing, record), words))

    read_each(drawing.source, records, "shape", add)
    return [
        Shape(
            parts[0].names,
            enclosing([part.box for part in parts]),
            [word for part in parts for word in part.attributes],
        )
        for parts in groups.values()
    ]


def _box(drawing: Drawing, record: Record) -> Box:
    kind = optional(record, str, "shape_type") or "polygon"
    points = points_of(required(record, list, "points"), '"points"')
    if kind == "rectangle" and points:
        return enclosing([(*point, *point) for point in points])
    if kind == "circle" and len(points) == 2:
        radius = math.dist(*points)
        return drawing.outline("circles", ellipse_corners(points[0], (radius, radius)))
    if kind == "point" and points:
        return (*points[0], *points[0])
    return drawing.outline(_OUTLINES.get(kind, "lines and points"), points)
