"""Trains the stem to tell, in each cell, what the solid there is and where it stands."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_clevr.scenes import VALUES
from cmn_clevr.train.optimise import minimise
from cmn_tbd.stem import APPEARANCE, SIZE, STRIDE, Cells, Stem, cell_centres
from cmn_tbd.train.scenes import Scenes, shares

_BATCH = 12
_WINDOW = 112, 160
_SIZES = [len(values) for values in VALUES.values()]
_BUMP_REACH = 0.95


def train_stem(stem: Stem, scenes: Scenes, steps: int) -> None:
    reader = nn.Conv2d(APPEARANCE.stop, 1 + sum(_SIZES), 1)

    def loss() -> Tensor:
        batch = _windows(scenes.pick(torch.randint(len(scenes.images), (_BATCH,))))
        light = 1 + 0.06 * torch.randn(_BATCH, 1, 1, 1)
        with torch.autocast("cpu", torch.bfloat16):
            cells: Cells = stem(batch.images * (light / 255))
        covered = shares(batch.owners, STRIDE)
        return _looks(reader(cells.appearance), covered, batch) + _geometry(cells, covered, batch)

    minimise(nn.ModuleList([stem, reader]), loss, steps=steps, rate=6e-3)


def _windows(batch: Scenes) -> Scenes:
    """A part of each scene, mirrored half of the time. Shifts teach what lies between cells."""
    top, left = (int(torch.randint(SIZE[axis] - _WINDOW[axis] + 1, ())) for axis in (0, 1))
    window = ..., slice(top, top + _WINDOW[0]), slice(left, left + _WINDOW[1])
    images, seen = batch.images[window], batch.owners[window]
    feet = batch.feet - torch.tensor([left, top])
    if torch.rand(()) < 0.5:
        images, seen, feet[..., 0] = images.flip(-1), seen.flip(-1), _WINDOW[1] - feet[..., 0]
    return batch._replace(images=images, owners=seen, feet=feet)


def _looks(logits: Tensor, covered: Tensor, batch: Scenes) -> Tensor:
    """Each solid counts alike, however few cells it covers."""
    solid, *attributes = logits.split([1, *_SIZES], dim=1)
    weights = covered**2 / (covered**2).sum(dim=(2, 3), keepdim=True).clamp(min=2)
    total = 3 * functional.binary_cross_entropy_with_logits(solid[:, 0], covered.sum(dim=1))
    for scores, labels in zip(attributes, batch.labels.unbind(-1), strict=True):
        wanted = functional.one_hot(labels, scores.shape[1]).float()
        spread = torch.einsum("bsv,bsrc->bvrc", wanted, weights)
        total -= (spread * scores.log_softmax(dim=1)).sum() / weights.sum()
    return total


def _geometry(cells: Cells, covered: Tensor, batch: Scenes) -> Tensor:
    grid = cell_centres(*covered.shape[2:])
    most, owner = covered.max(dim=1, keepdim=True)
    feet = torch.einsum(
        "bsa,bsrc->barc", batch.feet / STRIDE, torch.zeros_like(covered).scatter(1, owner, 1)
    )
    errors = (cells.to_foot - (feet - grid) * (most > 0)).abs()
    weights = torch.where(most > 0, most**2, 0.05)
    bumps = _bumps(covered, grid)
    misplaced = 1.5 * (errors * weights).sum() / weights.sum()
    return misplaced + 15 * functional.binary_cross_entropy_with_logits(cells.bumps, bumps)


def _bumps(covered: Tensor, grid: Tensor) -> Tensor:
    area = covered.sum(dim=(2, 3))
    middles = torch.einsum("bsrc,arc->bsa", covered, grid) / area.clamp(min=1e-3)[..., None]
    distances = (grid - middles[..., None, None]).square().sum(dim=2)
    bumps = (-distances / (2 * _BUMP_REACH**2)).exp() * area.clamp(max=1)[..., None, None]
    return bumps.amax(dim=1, keepdim=True)
