"""Reads GQA scene graphs: a scene's objects become the regions ``o0``, ``o1`` and so on."""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.entries import Contents, SceneEntry
from cmn_studio.project.formats.gqa_records import first_record, image_name, read_by_id
from cmn_studio.project.formats.json_values import Record, checked, numbers, optional, required
from cmn_studio.project.records import Box, Label, Region

_COMPLETE = frozenset({("object", 1)})
_WHOLE_SCENE = ("location", "weather")

_Skipped = list[tuple[str, str]]


def read(path: Path, document: Any) -> Contents | None:
    if not isinstance(first_record(document).get("objects"), dict):
        return None
    skipped: _Skipped = []
    scenes = read_by_id(path, document, "scene", partial(_scene, skipped))
    return Contents(path, scenes=scenes, skipped=skipped, format="GQA scene graphs")


def _scene(skipped: _Skipped, image_id: str, record: Record) -> SceneEntry:
    image, objects = image_name(image_id), required(record, dict, "objects")
    names = {id_: f"o{index}" for index, id_ in enumerate(objects)}
    regions, labels = [], list[Label]()
    for id_, thing in objects.items():
        try:
            regions.append(Region(names[id_], _box(checked(thing, dict, "it"))))
            labels += _own_labels(names[id_], thing)
            for relation, other in _relations(thing):
                if other in names:
                    labels.append(_label("rel", names[id_], relation, names[other]))
                else:
                    skipped.append(("relations to an object that the scene lacks", image))
        except StudioError as error:
            raise StudioError(f"object {id_}: {error}") from None
    if any(record.get(key) for key in _WHOLE_SCENE):
        skipped.append(("the location and weather of whole scenes", image))
    return SceneEntry(image, None, regions, labels, _COMPLETE, size=_size(record))


def _size(record: Record) -> tuple[int, int] | None:
    if not (record.get("width") and record.get("height")):
        return None
    width, height = map(round, _numbers(record, "width", "height"))
    return (width, height) if min(width, height) > 0 else None


def _numbers(record: Record, *keys: str) -> list[float]:
    title = ", ".join(keys)
    return numbers({title: [record.get(key) for key in keys]}, title, len(keys))


def _box(thing: Record) -> Box:
    x, y, width, height = _numbers(thing, "x", "y", "w", "h")
    if width < 0 or height < 0:
        raise StudioError(f"its box is {width} wide and {height} high")
    return x, y, x + width, y + height


def _own_labels(region: str, thing: Record) -> Iterator[Label]:
    yield _label("object", region)
    if name := (optional(thing, str, "name") or "").strip():
        yield _label("name", region, name)
    for attribute in optional(thing, list, "attributes") or ():
        yield _label("attr", region, checked(attribute, str, "an attribute").strip())


def _relations(thing: Record) -> Iterator[tuple[str, str]]:
    for relation in optional(thing, list, "relations") or ():
        name = required(checked(relation, dict, "a relation"), str, "name")
        yield name.strip(), str(relation.get("object"))


# Shared between scenes, since the full data set repeats few labels millions of times.
@lru_cache(maxsize=2**16)
def _label(predicate: str, *arguments: str) -> Label:
    return Label(predicate, arguments)
