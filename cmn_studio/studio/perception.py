"""The regions of a sample as the backbone sees them, under names that last."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from cmn_studio.errors import MissingInput, StudioError
from cmn_studio.files import reporting
from cmn_studio.modules.features import FeatureCache, Perceived
from cmn_studio.modules.situation import BOXES_INPUT, REGIONS_INPUT
from cmn_studio.project.boxes import match_boxes
from cmn_studio.project.records import Box, Region, Sample


class Seen(NamedTuple):
    """``features`` has a row per region, or is None where no module will be asked."""

    regions: tuple[Region, ...] = ()
    features: Tensor | None = None


def see(cache: FeatureCache, sample: Sample, stored: Sequence[Region], *, missed: bool) -> Seen:
    """The detected regions, and with ``missed`` also the stored ones that were not detected.

    A detection takes the name of the stored region that it overlaps. The others take unused
    names from left to right, which become stored names once a correction depends on them.
    """
    found = _perceive(cache, sample, None)
    boxes: list[Box] = [tuple(box) for box in found.boxes.tolist()]
    matches = match_boxes(boxes, [region.box for region in stored])
    taken = {region.name for region in stored}
    unused = (name for number in count() if (name := f"o{number}") not in taken)
    rows: dict[Region, Tensor] = {}
    for row in sorted(range(len(boxes)), key=lambda row: boxes[row][0] + boxes[row][2]):
        name = stored[matches[row]].name if row in matches else next(unused)
        rows[Region(name, boxes[row], detected=True)] = found.features[row]
    if missed and (rest := [r for i, r in enumerate(stored) if i not in matches.values()]):
        rows.update(
            zip(rest, _perceive(cache, sample, [r.box for r in rest]).features, strict=True)
        )
    regions = tuple(sorted(rows, key=lambda region: (len(region.name), region.name)))
    return Seen(regions, torch.stack([rows[region] for region in regions]) if rows else None)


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
    sizes = torch.where(sizes > 0, sizes, boxes[..., 2:].amax(dim=1))
    return torch.cat([boxes, sizes[:, None].expand(-1, boxes.shape[1], -1)], dim=2)


def image_of(sample: Sample) -> Path | None:
    path = sample.inputs[0].path
    return path if path and path.is_file() else None


def _perceive(cache: FeatureCache, sample: Sample, boxes: Sequence[Box] | None) -> Perceived:
    if (path := image_of(sample)) is None:
        raise MissingInput(
            f"the image {sample.name} is missing: import it, or take the facts from its labels"
        )
    try:
        with reporting("read", path):
            return cache.perceive(path, boxes)
    except StudioError as error:
        raise MissingInput(error.message) from None
