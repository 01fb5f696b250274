"""The regions of a sample as the backbone sees them, under names that last."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from cmn_studio.errors import MissingInput, StudioError
from cmn_studio.logic.terms import Struct, Term
from cmn_studio.modules.features import FeatureCache, Perceived
from cmn_studio.modules.situation import BOXES_INPUT, REGIONS_INPUT
from cmn_studio.progress import track
from cmn_studio.project.boxes import match_boxes
from cmn_studio.project.images import load_image
from cmn_studio.project.records import Box, Input, Region, Sample, Size
from cmn_studio.project.sheets import cells, sheet_size

Named = tuple[tuple[Term, str], ...]
Shown = tuple[tuple[str, int], ...]

_INDEXED = re.compile(r"(\w+)\(([0-9]{1,9}(?:, ?[0-9]{1,9})*)\)")


class Seen(NamedTuple):
    """``features`` has a row per region, or is None where no module will be asked."""

    regions: tuple[Region, ...] = ()
    features: Tensor | None = None
    named: Named = ()


class Sight(NamedTuple):
    """Detections in a sample's sheet: input by input, and in each from left to right.

    ``shown`` has the name and the row of each input, of several, that is exactly one region.
    """

    boxes: NDArray[np.float32]
    features: NDArray[Any]
    shown: Shown = ()


def see(cache: FeatureCache, sample: Sample, stored: Sequence[Region], *, missed: bool) -> Seen:
    """The detected regions, and with ``missed`` also the stored ones that were not detected."""
    found = perceive(cache, sample)
    boxes: list[Box] = [tuple(box) for box in found.boxes.tolist()]
    names = lasting_names(boxes, stored)
    regions = [Region(name, box, detected=True) for name, box in zip(names, boxes, strict=True)]
    features, rest = found.features, [region for region in stored if region.name not in names]
    if missed and rest and not sample.has_parts:
        regions += rest
        given = _perceive(cache, sample, sample.inputs[0], [region.box for region in rest])
        features = np.concatenate([features, given.features])
    rows = sorted(range(len(regions)), key=lambda row: (len(regions[row].name), regions[row].name))
    sorted_features = torch.from_numpy(features[rows]) if rows else None
    return Seen(tuple(regions[row] for row in rows), sorted_features, named(found.shown, names))


def named(shown: Shown, regions: Sequence[str]) -> Named:
    return tuple((_input_term(name), regions[row]) for name, row in shown)


def _input_term(name: str) -> Term:
    indexed = _INDEXED.fullmatch(name)
    return Struct(indexed[1], tuple(map(int, indexed[2].split(",")))) if indexed else name


def lasting_names(detected: Sequence[Box], stored: Sequence[Region]) -> list[str]:
    """A detection takes the name of the stored region that it overlaps.

    The others take unused names in turn, which become stored names once a correction depends on
    them.
    """
    matches = match_boxes(detected, [region.box for region in stored])
    taken = {region.name for region in stored}
    unused = (name for number in count() if (name := f"o{number}") not in taken)
    return [
        stored[matches[row]].name if row in matches else next(unused)
        for row in range(len(detected))
    ]


def inputs_of(sample: Sample, seen: Seen) -> dict[str, Tensor]:
    """What modules read: each region's box with the image's size, and its features."""
    if not seen.regions:
        return {}
    boxes = torch.tensor([region.box for region in seen.regions], dtype=torch.float32)
    inputs = {BOXES_INPUT: with_size(boxes[None], [sample])[0]}
    return inputs if seen.features is None else {**inputs, REGIONS_INPUT: seen.features.float()}


def with_size(boxes: Tensor, samples: Sequence[Sample]) -> Tensor:
    """Boxes ``[samples, regions, 4]`` with two more columns. An unknown size is their extent."""
    sizes = torch.tensor([_size_of(sample) for sample in samples]).to(boxes)
    sizes = torch.where(sizes > 0, sizes, boxes[..., 2:].amax(dim=1) if boxes.numel() else 0)
    return torch.cat([boxes, sizes[:, None].expand(-1, boxes.shape[1], -1)], dim=2)


def _size_of(sample: Sample) -> Size:
    return sheet_size(_sizes(sample)) if sample.has_parts else _sizes(sample)[0]


def _sizes(sample: Sample) -> list[Size]:
    return [each.size or (0, 0) for each in sample.inputs]


def has_images(sample: Sample) -> bool:
    return all(each.path and each.path.is_file() for each in sample.inputs)


def perceive(cache: FeatureCache, sample: Sample) -> Sight:
    return _together(sample, [_perceive(cache, sample, each) for each in sample.inputs])


def recall(cache: FeatureCache, sample: Sample) -> Sight | None:
    """What ``perceive`` gives, if it is to be had at once."""
    parts = [part for each in sample.inputs if each.path and (part := cache.recall(each.path))]
    return _together(sample, parts) if len(parts) == len(sample.inputs) else None


def _perceive(
    cache: FeatureCache, sample: Sample, image: Input, boxes: Sequence[Box] | None = None
) -> Perceived:
    if not (image.path and image.path.is_file()):
        name = f"{image.name} of {sample.name}" if sample.has_parts else sample.name
        raise MissingInput(
            f"the image {name} is missing: import it, or take the facts from its labels"
        )
    try:
        return cache.perceive(image.path, boxes)
    except OSError as error:
        raise MissingInput(f"cannot read {image.path}: {error.strerror or error}") from None


def _together(sample: Sample, parts: Sequence[Perceived]) -> Sight:
    parts = list(map(_left_to_right, parts))
    if not sample.has_parts:
        return Sight(*parts[0])
    counts = [len(part.boxes) for part in parts]
    corners = np.array([cell[:2] * 2 for cell in cells(_sizes(sample))], np.float32)
    boxes, features = map(np.concatenate, zip(*parts, strict=True))
    ends = zip(sample.inputs, counts, accumulate(counts), strict=True)
    shown = tuple((each.name, end - 1) for each, found, end in ends if found == 1)
    return Sight(boxes + corners.repeat(counts, axis=0), features, shown)


def _left_to_right(found: Perceived) -> Perceived:
    if len(found.boxes) < 2:
        return found
    order = np.argsort(found.boxes[:, 0] + found.boxes[:, 2], kind="stable")
    return Perceived(found.boxes[order], found.features[order])


class Uncached(FeatureCache):
    """For a backbone that takes less time than a cache would."""

    def recall(self, image: Path) -> Perceived | None:
        with suppress(MissingInput):
            return self.perceive(image)
        return None

    def holds(self, image: Path) -> bool:
        return True

    def perceive(self, image: Path, boxes: Sequence[Sequence[float]] | None = None) -> Perceived:
        return self._run_backbone(image, boxes)


def readable_image(path: Path) -> Image.Image:
    """An image that cannot be read is left out like a missing one; a failing backbone is not."""
    try:
        return load_image(path)
    except StudioError as error:
        raise MissingInput(error.message) from None


def unperceived(cache: FeatureCache, samples: Sequence[Sample]) -> list[Sample]:
    found = []
    for sample in samples:
        with suppress(OSError):
            paths = [each.path for each in sample.inputs if each.path]
            if len(paths) == len(sample.inputs) and not all(map(cache.holds, paths)):
                found.append(sample)
    return found


def perceive_all(cache: FeatureCache, samples: Sequence[Sample]) -> int:
    """Returns how many images were new. Each is kept as soon as it is done."""
    done = 0
    for sample in track(unperceived(cache, samples), "Looking at images"):
        with suppress(MissingInput):
            perceive(cache, sample)
            done += 1
    return done
