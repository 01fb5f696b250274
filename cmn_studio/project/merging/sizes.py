"""Keeps boxes in pixels of their image, whether its size is known before them or after."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from cmn_studio.project.annotations import region_fields
from cmn_studio.project.boxes import clipped, scaled
from cmn_studio.project.formats.entries import SceneEntry
from cmn_studio.project.history import Change
from cmn_studio.project.merging.drafts import Draft
from cmn_studio.project.merging.tally import Tally
from cmn_studio.project.records import Box, Region, Size
from cmn_studio.project.schema import RegionRow

Scenes = Sequence[tuple[Draft, SceneEntry]]

_ASSUMED_SIZE = 1000, 1000
_ROUNDING = 0.5  # Pixels.


def settle_sizes(change: Change, scenes: Scenes) -> None:
    """Give a size to each sample whose image is awaited, as far as its annotations allow."""
    for draft, scene in scenes:
        if scene.size and (not draft.size or draft.size_is_assumed):
            draft.size, draft.size_is_assumed = scene.size, False
    if unsized := [draft for draft, scene in scenes if scene.relative and not draft.size]:
        stored = set(change.connection.scalars(select(RegionRow.sample_id).distinct()))
        in_pixels = {draft for draft, scene in scenes if scene.regions and not scene.relative}
        for draft in unsized:
            if draft not in in_pixels and draft.sample_id not in stored:
                draft.size, draft.size_is_assumed = _ASSUMED_SIZE, True


def refit_stored(change: Change, drafts: Sequence[Draft], tally: Tally) -> None:
    """Move the stored boxes of samples whose size this import has changed."""
    resized = {
        draft.sample_id: (draft, draft.stored_size)
        for draft in drafts
        if draft.stored_size and draft.stored_size != (draft.size, draft.size_is_assumed)
    }
    changes, checked = {}, {}
    for row in change.connection.execute(select(RegionRow)) if resized else ():
        if row.sample_id in resized:
            draft, (size, assumed) = resized[row.sample_id]
            if draft not in checked:
                checked[draft] = assumed or _can_scale(draft, size, tally)
            if checked[draft]:
                box = _fitted((row.left, row.top, row.right, row.bottom), size, draft, tally)
                changes[row.id] = region_fields(Region(row.name, box, row.detected))
    change.update(RegionRow, changes)


def fit_scenes(scenes: Scenes, tally: Tally) -> Scenes:
    fitted = []
    for draft, scene in scenes:
        in_pixels = scene.regions and not scene.relative
        if (scene.relative and not draft.size) or (in_pixels and draft.size_is_assumed):
            tally.skip("boxes that cannot join their image's others until it is here", draft.name)
        else:
            fitted.append((draft, _fit_scene(draft, scene, tally)))
    return fitted


def _fit_scene(draft: Draft, scene: SceneEntry, tally: Tally) -> SceneEntry:
    size = (1, 1) if scene.relative else scene.size
    if not scene.regions:
        return scene
    if size and (scene.relative or _can_scale(draft, size, tally)):
        boxes = [_fitted(region.box, size, draft, tally) for region in scene.regions]
    else:
        boxes = [clipped(region.box, size) for region in scene.regions]
    regions = [Region(r.name, box, r.detected) for r, box in zip(scene.regions, boxes, strict=True)]
    return replace(scene, regions=regions)


def _can_scale(draft: Draft, size: Size, tally: Tally) -> bool:
    """Whether the image is the one that the boxes were drawn on, or a resized copy of it."""
    if not draft.size or size == draft.size:
        return True
    (width, height), (new_width, new_height) = size, draft.size
    if abs(width * new_height - height * new_width) <= max(*size, *draft.size):
        tally.note("boxes scaled, since they were drawn on the image at another size", draft.name)
        return True
    item = f"{draft.name} is {new_width}×{new_height}, not {width}×{height}"
    tally.note("boxes to check, since they were drawn on an image of another shape", item)
    return False


def _fitted(box: Box, size: Size, draft: Draft, tally: Tally) -> Box:
    whole = scaled(box, size, draft.size or size)
    inside = clipped(whole, draft.size)
    if any(abs(a - b) > _ROUNDING for a, b in zip(sorted(whole), sorted(inside), strict=True)):
        tally.note("boxes cut to the edge of their image", draft.name)
    # Hundredths of a pixel hide the formats' own rounding, so that they agree.
    left, top, right, bottom = (round(side, 6 if draft.size_is_assumed else 2) for side in inside)
    return left, top, right, bottom
