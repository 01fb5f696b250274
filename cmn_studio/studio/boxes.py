"""Checks the boxes that a user draws, moves or deletes, and stores them."""

import math
from collections.abc import Sequence

from cmn_studio.engine.questions import YES
from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import Struct
from cmn_studio.plugin import LIVE
from cmn_studio.project import regions
from cmn_studio.project.boxes import clipped
from cmn_studio.project.images import load_image
from cmn_studio.project.records import Box, Region, Sample
from cmn_studio.studio.corrections import correct
from cmn_studio.studio.perception import has_images
from cmn_studio.studio.situations import Situations
from cmn_studio.syntax.writer import write


def draw_box(situations: Situations, sample: Sample, box: Box, name: str | None) -> str:
    _check_editable(situations, sample)
    word = " ".join((name or "").split()) or None
    inside, path = _within(sample, box), has_images(sample) and sample.inputs[0].path
    cache = any(situations.store.cache_folder.glob("*")) and situations.features
    # Detections that the user may have seen keep their names.
    seen = situations.of(sample, "modules")[1] if path and cache and cache.holds(path) else ()
    return regions.add_region(situations.store, sample.id, inside, word, seen)


def name_box(situations: Situations, sample: Sample, region: str, name: str) -> None:
    if not (word := " ".join(name.split())):
        raise StudioError("a box's name cannot be blank")
    query = write(Struct(regions.NAME, (region, word)), spaced=True)
    correct(situations, sample, query, YES, is_only_name=True)


def move_box(situations: Situations, sample: Sample, region: str, box: Box) -> None:
    _check_editable(situations, sample)
    moved = Region(region, _within(sample, box))
    regions.move_region(situations.store, sample.id, moved, _seen(situations, sample, region))


def delete_box(situations: Situations, sample: Sample, region: str) -> None:
    _check_editable(situations, sample)
    regions.delete_region(situations.store, sample.id, region, _seen(situations, sample, region))


def _check_editable(situations: Situations, sample: Sample) -> None:
    if situations.store.template == LIVE:
        raise StudioError("these boxes show the inputs of your data set, and cannot be edited")
    if sample.has_parts:
        raise StudioError(f"{sample.name} has several images, so its boxes cannot be edited")


def _seen(situations: Situations, sample: Sample, region: str) -> Sequence[Region]:
    """The detections, if ``region`` can only be one of them. A stored box needs no model."""
    stored = situations.store.annotations(sample.id).regions
    if any(each.name == region for each in stored) or not situations.features:
        return ()
    return situations.of(sample, "modules")[1]


def _within(sample: Sample, box: Box) -> Box:
    if len(box) != 4 or not all(map(math.isfinite, box)):
        raise StudioError(f"a box is four numbers: left, top, right, bottom; not {box}")
    width, height = _size(sample)
    left, top, right, bottom = inside = clipped(box, (width, height))
    if left == right or top == bottom:
        raise StudioError(f"the box has no area within {sample.name}, which is {width} x {height}")
    return inside


def _size(sample: Sample) -> tuple[int, int]:
    if size := sample.inputs[0].size:
        return size
    if (path := sample.inputs[0].path) and path.is_file():
        return load_image(path).size
    raise StudioError(f"the image {sample.name} is missing: import it before editing its boxes")
