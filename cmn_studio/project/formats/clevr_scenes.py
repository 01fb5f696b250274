"""Reads CLEVR scene graphs: object ``i`` becomes the region ``o<i>``."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.project.formats import clevr
from cmn_studio.project.formats.entries import Contents, SceneEntry
from cmn_studio.project.formats.json_values import (
    Record,
    checked,
    numbers,
    optional,
    read_each,
    required,
    shown,
)
from cmn_studio.project.records import Box, Label, Region

_FOCAL_LENGTH = 525  # In pixels: a 35 mm lens, a 32 mm sensor and an image 480 wide.
_RADII = {"large": 0.7, "small": 0.35}
_MARGIN = 1.15  # Cubes and cylinders reach further than a sphere of the same radius.
_NEAREST = 1e-3
_EXCLUSIVE = frozenset(clevr.ATTRIBUTES)


def read(path: Path, document: Any) -> Contents | None:
    # The generator also writes each scene to a file of its own.
    alone = isinstance(document, dict) and {"objects", "image_filename"} <= document.keys()
    records = [document] if alone else clevr.records_in(document, "scenes", {"objects"})
    if records is None:
        return None
    read_scene = partial(_scene, default_split=clevr.file_split(document))
    scenes = read_each(path, records, "scene", read_scene)
    return Contents(path, scenes=scenes, format="CLEVR scenes")


def _scene(record: Record, default_split: str | None) -> SceneEntry:
    image, split = clevr.image_and_split(record, default_split)
    objects = required(record, list, "objects")
    regions, labels = [], []
    for index, thing in enumerate(objects):
        try:
            regions.append(Region(f"o{index}", _box(checked(thing, dict, "it"))))
            labels += _attribute_labels(f"o{index}", thing)
        except StudioError as error:
            raise StudioError(f"object {index} of {image}: {error}") from None
    relationships = optional(record, dict, "relationships") or {}
    relations = [name for name in clevr.RELATIONS if relationships.get(name) is not None]
    for relation in relations:
        labels += _relation_labels(relation, required(relationships, list, relation), regions)
    attributes = [name for name in clevr.ATTRIBUTES if all(thing.get(name) for thing in objects)]
    return SceneEntry(image, split, regions, labels, _complete(*attributes, *relations), _EXCLUSIVE)


def _box(thing: Record) -> Box:
    if thing.get("bbox") is not None:
        left, top, right, bottom = numbers(thing, "bbox", 4)
        if right < left or bottom < top:
            raise StudioError(f'"bbox" is left, top, right, bottom, not {shown(thing["bbox"])}')
        return left, top, right, bottom
    x, y, depth = numbers(thing, "pixel_coords", 3)
    radius = _RADII.get(clevr.word(required(thing, str, "size")))
    if radius is None or depth < _NEAREST:
        raise StudioError('without a "bbox" it needs a positive depth and the size large or small')
    half = _MARGIN * _FOCAL_LENGTH * radius / depth
    left, top, right, bottom = (
        round(max(side, 0), 2) for side in (x - half, y - half, x + half, y + half)
    )
    return left, top, right, bottom


def _attribute_labels(region: str, thing: Record) -> list[Label]:
    values = {name: optional(thing, str, name) for name in clevr.ATTRIBUTES}
    attributes = [
        _label(name, region, clevr.word(value)) for name, value in values.items() if value
    ]
    return [_label("object", region), *attributes]


def _relation_labels(relation: str, table: list[Any], regions: list[Region]) -> list[Label]:
    """``j in table[i]`` means ``relation(j, i)``."""
    if len(table) != len(regions):
        raise StudioError(f'"{relation}" has {len(table)} lists for {len(regions)} objects')
    labels = []
    for anchor, others in zip(regions, table, strict=True):
        for other in checked(others, list, f'each item of "{relation}"'):
            if type(other) is not int or not 0 <= other < len(regions):
                raise StudioError(f'"{relation}" names {shown(other)}, which is no object\'s index')
            labels.append(_label(relation, regions[other].name, anchor.name))
    return labels


# Shared between scenes, since the full data set repeats some 500 labels eight million times.
@lru_cache(maxsize=2**14)
def _label(predicate: str, *arguments: str) -> Label:
    return Label(predicate, arguments)


@lru_cache
def _complete(*binary: str) -> frozenset[tuple[str, int]]:
    return frozenset({("object", 1), *((name, 2) for name in binary)})
