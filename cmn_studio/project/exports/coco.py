"""Writes a project's boxes as one COCO instance file."""

import json
from pathlib import Path
from typing import Any

from cmn_studio.files import write_atomically
from cmn_studio.project.exports.objects import Objects, Picture
from cmn_studio.project.formats.shapes import ATTRIBUTE, CROWD, Shape
from cmn_studio.project.records import ExportReport
from cmn_studio.project.store import Store


def write(store: Store, out: Path) -> ExportReport:
    objects = Objects(store, held=(ATTRIBUTE, CROWD))
    categories = {name: number for number, name in enumerate(objects.names, start=1)}
    images, boxes = list[dict[str, Any]](), list[dict[str, Any]]()
    for picture in objects.pictures:
        if picture.sample.inputs[0].size_is_assumed:
            objects.note("images left out, since their size is not known yet", picture.sample)
            continue
        if not picture.size:
            objects.note("images of unknown size, written as 0 by 0", picture.sample)
        images.append({"id": len(images) + 1, **_image(picture)})
        for shape in picture.shapes:
            ids = {"id": len(boxes) + 1, "image_id": len(images)}
            boxes.append({**ids, "category_id": categories[shape.names[0]], **_box(shape)})
    document = {
        "info": {"description": "Exported from CMN Studio"},
        "licenses": [],
        "categories": [
            {"id": n, "name": name, "supercategory": ""} for name, n in categories.items()
        ],
        "images": images,
        "annotations": boxes,
    }
    write_atomically(out, json.dumps(document).encode())
    counts = {"images": len(images), "boxes": len(boxes), "categories": len(categories)}
    return ExportReport((out,), counts, objects.notes())


def _image(picture: Picture) -> dict[str, Any]:
    """The last two keys are ours, and other programs pass over them."""
    width, height = picture.size or (0, 0)
    return {
        "file_name": picture.sample.name,
        "width": width,
        "height": height,
        "split": picture.sample.split,
        "fully_annotated": picture.complete,
    }


def _box(shape: Shape) -> dict[str, Any]:
    # Rounding the edges rather than the width keeps the box within the image.
    left, top, right, bottom = (round(side, 2) for side in shape.box)
    width, height = round(right - left, 2), round(bottom - top, 2)
    return {
        "bbox": [left, top, width, height],
        "area": round(width * height, 4),
        "iscrowd": int(shape.crowd),
        "segmentation": [],
        "attributes": dict.fromkeys(shape.attributes, True),
    }
