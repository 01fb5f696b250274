"""Reads COCO's instance files, and recognises its other kinds."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.plugin import Split
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.json_values import Record, optional, read_each, required, shown
from cmn_studio.project.formats.places import split_named
from cmn_studio.project.formats.shapes import Drawing, Shape, number, points_of, size_of
from cmn_studio.project.records import Box

_OTHER_KINDS = {"caption": "captions", "segments_info": "panoptic segments"}


def read(path: Path, document: Any) -> Contents | None:
    if not isinstance(document, dict) or not isinstance(document.get("images"), list):
        return None
    if not isinstance(records := document.get("annotations"), list):
        return None
    first = records[0] if records and isinstance(records[0], dict) else {}
    if kind := next((name for key, name in _OTHER_KINDS.items() if key in first), None):
        skipped = [(f"files of COCO {kind}, of which nothing is used", path.name)]
        return Contents(path, skipped=skipped, format=f"COCO {kind}")
    drawing = Drawing(path, "COCO")
    shapes = _shapes_by_image(drawing, document)
    # A keypoint file has the people of each image, and none of its other objects.
    complete = not first.get("keypoints")
    split = _file_split(drawing, document["images"])
    seen = set()

    def add(image: Record) -> None:
        if (key := _id(image, "id")) in seen:
            raise StudioError(f"another image has the id {key} too")
        seen.add(key)
        drawing.add(
            required(image, str, "file_name", "coco_url"),
            size_of(image.get("width"), image.get("height")),
            shapes.pop(key, ()),
            split=split_named(optional(image, str, "split") or "") or split,
            complete=complete and image.get("fully_annotated") is not False,
        )

    read_each(path, document["images"], "image", add)
    for _ in (shape for orphans in shapes.values() for shape in orphans):
        drawing.skip("annotations of images that their file does not list")
    return drawing.contents()


def _file_split(drawing: Drawing, images: list[Any]) -> Split | None:
    """From ``instances_val2017.json`` or ``val/boxes.json``, unless the images have their own."""
    if any(isinstance(image, dict) and "split" in image for image in images):
        return None
    path = drawing.source
    if split := split_named(path.stem.rpartition("_")[2]) or split_named(path.parent.name):
        drawing.note(f"the split {split} taken from the name of a file or its folder")
    return split


def _shapes_by_image(drawing: Drawing, document: Record) -> dict[str, list[Shape]]:
    path, categories = drawing.source, document.get("categories")
    if not isinstance(categories := categories or [], list):
        raise StudioError(f'{path}: "categories" must be a list, not {shown(categories)}')
    names = dict(
        read_each(path, categories, "category", lambda c: (_id(c, "id"), required(c, str, "name")))
    )
    shapes = defaultdict(list)

    def add(record: Record) -> None:
        if shape := _shape(drawing, record, names):
            shapes[_id(record, "image_id")].append(shape)

    read_each(path, document["annotations"], "annotation", add)
    return shapes


def _shape(drawing: Drawing, record: Record, names: Mapping[str, str]) -> Shape | None:
    if (category := _id(record, "category_id")) not in names:
        raise StudioError(f'its category {category} is not among the "categories"')
    if not (box := _box(drawing, record)):
        drawing.skip("annotations with neither a box nor a polygon")
        return None
    if record.get("keypoints"):
        drawing.skip("keypoints")
    words = drawing.words(optional(record, dict, "attributes") or {})
    crowd = record.get("iscrowd") in (1, "1")
    return Shape([names[category]], box, words, crowd)


def _box(drawing: Drawing, record: Record) -> Box | None:
    outline = record.get("segmentation")
    if sides := optional(record, list, "bbox"):
        if len(sides) != 4:
            raise StudioError(f'"bbox" must be left, top, width and height, not {shown(sides)}')
        if outline:
            drawing.note("polygons and masks reduced to the boxes around them")
        left, top, width, height = (number(side, '"bbox"') for side in sides)
        return left, top, left + width, top + height
    if not isinstance(outline, list) or not any(outline):
        return None
    flat = [value for part in outline for value in (part if isinstance(part, list) else [part])]
    pairs = [flat[start : start + 2] for start in range(0, len(flat), 2)]
    return drawing.outline("polygons and masks", points_of(pairs, '"segmentation"'))


def _id(record: Record, key: str) -> str:
    """As text, since converters write 7, 7.0 and "7" for the same thing."""
    if (value := record.get(key)) is None:
        raise StudioError(f'"{key}" is missing')
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
