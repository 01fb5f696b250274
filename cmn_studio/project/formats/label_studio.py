"""Reads Label Studio's full JSON export. Its coordinates are percentages of the image."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.json_values import Record, checked, optional, read_each, required
from cmn_studio.project.formats.places import image_beside
from cmn_studio.project.formats.shapes import (
    Drawing,
    Shape,
    ellipse_corners,
    number,
    points_of,
    size_of,
    turned_corners,
)
from cmn_studio.project.images import split_suffix
from cmn_studio.project.naming import name_parts, shortest_names
from cmn_studio.project.records import Box, Size

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_SHAPES = ("rectangle", "polygon", "ellipse")


def read(path: Path, document: Any) -> Contents | None:
    first = document[0] if isinstance(document, list) and document else None
    if not isinstance(first, dict) or not {"data", "annotations"} <= first.keys():
        return None
    drawing = Drawing(path, "Label Studio")
    addresses = read_each(path, document, "task", _address)
    distinct = list(dict.fromkeys(addresses))
    names = dict(zip(distinct, _image_names(path, distinct), strict=True))
    read_each(path, document, "task", lambda task: _add(drawing, names[_address(task)], task))
    return drawing.contents()


def _address(task: Record) -> str:
    data = required(task, dict, "data")
    texts = [each for each in (task.get("file_upload"), *data.values()) if isinstance(each, str)]
    # Local files are served as /data/local-files/?d=PATH; any other query is a signature.
    paths = [unquote(text.rpartition("?d=")[2].partition("?")[0]) for text in texts]
    images = [each for each in paths if split_suffix(each)[1]]
    if not (address := images[0] if images else optional(data, str, "image")):
        raise StudioError('its "data" names no image')
    return "/".join(name_parts(address))


def _image_names(source: Path, addresses: list[str]) -> list[str]:
    """Uploading puts a prefix before a file's name, which the user's own copy lacks."""
    names = shortest_names(addresses)
    own = [name if image_beside(source, name) else _UPLOAD_PREFIX.sub("", name) for name in names]
    return own if len(set(own)) == len(own) else names


def _add(drawing: Drawing, image: str, task: Record) -> None:
    if (annotation := _chosen(drawing, task)) is None:
        drawing.skip("tasks that nobody has annotated")
        return
    results = [checked(each, dict, "a result") for each in required(annotation, list, "result")]
    sizes = (size_of(r.get("original_width"), r.get("original_height")) for r in results)
    size = next(filter(None, sizes), None)
    # A region's shape, labels and choices may be several results that share an id.
    regions = defaultdict(list)
    for index, result in enumerate(results):
        regions[str(result.get("id", f"#{index}"))].append(result)
    shapes, classes = [], []
    for parts in regions.values():
        if shape := _shape(drawing, parts, size):
            shapes.append(shape)
        elif choices := _words(parts, "choices"):
            classes += choices
        else:
            drawing.skip(f"results of the kind {parts[0].get('type')}, which give no box")
    complete = bool(shapes) or not results
    drawing.add(image, size, shapes, classes=classes, complete=complete)


def _chosen(drawing: Drawing, task: Record) -> Record | None:
    """The one marked as ground truth, or else the last."""
    every = [checked(a, dict, "an annotation") for a in optional(task, list, "annotations") or []]
    done = [each for each in every if not each.get("was_cancelled")]
    for _ in done[1:]:
        drawing.skip("annotations of a task other than its ground truth or its last")
    return max(reversed(done), key=lambda each: bool(each.get("ground_truth")), default=None)


def _shape(drawing: Drawing, parts: list[Record], size: Size | None) -> Shape | None:
    for part in parts:
        if (kind := str(part.get("type")).removesuffix("labels")) in _SHAPES:
            if size is None:
                raise StudioError('a result lacks "original_width" and "original_height"')
            box = _box(drawing, kind, required(part, dict, "value"), size)
            return Shape(_words(parts, f"{kind}labels", "labels"), box, _words(parts, "choices"))
    return None


def _words(parts: list[Record], *keys: str) -> list[str]:
    lists = (optional(optional(part, dict, "value") or {}, list, *keys) or [] for part in parts)
    return [checked(word, str, "a label") for words in lists for word in words]


def _box(drawing: Drawing, kind: str, value: Record, size: Size) -> Box:
    def pixels(across: str, down: str) -> tuple[float, float]:
        x, y = (number(value.get(key), f'"{key}"') for key in (across, down))
        return x * size[0] / 100, y * size[1] / 100

    if kind == "polygon":
        points = points_of(value.get("points"), '"points"')
        return drawing.outline(
            "polygons", [(x * size[0] / 100, y * size[1] / 100) for x, y in points]
        )
    (x, y), degrees = pixels("x", "y"), number(value.get("rotation") or 0, '"rotation"')
    if kind == "ellipse":
        radii = pixels("radiusX", "radiusY")
        return drawing.outline("ellipses", ellipse_corners((x, y), radii, degrees))
    width, height = pixels("width", "height")
    box = x, y, x + width, y + height
    if not degrees:
        return box
    return drawing.outline("rotated boxes", turned_corners(box, degrees, (x, y)))
