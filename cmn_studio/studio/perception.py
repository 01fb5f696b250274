"""The regions of a sample as the backbone sees them, under names that last."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from cmn_studio.errors import MissingInput, StudioError
from cmn_studio.modules.features import FeatureCache, Perceived
from cmn_studio.modules.situation import BOXES_INPUT, REGIONS_INPUT
from cmn_studio.progress import track
from cmn_studio.project.boxes import match_boxes
from cmn_studio.project.images import load_image
from cmn_studio.project.records import Box, Region, Sample


class Seen(NamedTuple):
    """``features`` has a row per region, or is None where no module will be asked."""

    regions: tuple[Region, ...] = ()
    features: Tensor | None = None


def see(cache: FeatureCache, sample: Sample, stored: Sequence[Region], *, missed: bool) -> Seen:
    """The detected regions, and with ``missed`` also the stored ones that were not detected."""
    found = perceive(cache, sample)
    order = left_to_right(found.boxes)
    boxes: list[Box] = [tuple(box) for box in found.boxes[order].tolist()]
    names = lasting_names(boxes, stored)
    regions = [Region(name, box, detected=True) for name, box in zip(names, boxes, strict=True)]
    features = found.features[order]
    if missed and (rest := [region for region in stored if region.name not in names]):
        regions += rest
        features = np.concatenate(
            [features, perceive(cache, sample, [r.box for r in rest]).features]
        )
    rows = sorted(range(len(regions)), key=lambda row: (len(regions[row].name), regions[row].name))
    sorted_features = torch.from_numpy(features[rows]) if rows else None
    return Seen(tuple(regions[row] for row in rows), sorted_features)


def left_to_right(boxes: NDArray[np.float32]) -> NDArray[np.intp]:
    return np.argsort(boxes[..., 0] + boxes[..., 2], kind="stable")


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
    sizes = torch.tensor([sample.inputs[0].size or (0, 0) for sample in samples]).to(boxes)
    sizes = torch.where(sizes > 0, sizes, boxes[..., 2:].amax(dim=1) if boxes.numel() else 0)
    return torch.cat([boxes, sizes[:, None].expand(-1, boxes.shape[1], -1)], dim=2)


def image_of(sample: Sample) -> Path | None:
    path = sample.inputs[0].path
    return path if path and path.is_file() else None


def perceive(cache: FeatureCache, sample: Sample, boxes: Sequence[Box] | None = None) -> Perceived:
    if (path := image_of(sample)) is None:
        raise MissingInput(
            f"the image {sample.name} is missing: import it, or take the facts from its labels"
        )
    try:
        return cache.perceive(path, boxes)
    except OSError as error:
        raise MissingInput(f"cannot read {path}: {error.strerror or error}") from None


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
            if (path := sample.inputs[0].path) and not cache.holds(path):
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
