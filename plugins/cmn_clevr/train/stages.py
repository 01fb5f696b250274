"""Trains the detector and the examiner."""

import torch
from torch import Tensor
from torch.nn import functional

from cmn_clevr.networks import Detector, Examiner, Findings
from cmn_clevr.train.batches import Pool, crop_batch, window_batch
from cmn_clevr.train.optimise import minimise

_WINDOWS, _CROPS = 8, 64
# A box that overlaps a solid by more than the first holds it; by less than the second, nothing.
_HOLDS, _MISSES = 0.45, 0.3


def train_detector(detector: Detector, pool: Pool, steps: int, rate: float) -> None:
    def loss() -> Tensor:
        windows, wanted = window_batch(pool, _WINDOWS)
        with torch.autocast("cpu", torch.bfloat16):
            maps: Tensor = detector(windows)
        near = wanted[:, 0] > 0.4
        misplaced = (maps[:, 1:] - wanted[:, 1:]).abs().sum(dim=1)[near].mean()
        return _focal_loss(maps[:, 0], wanted[:, 0]) + 0.5 * misplaced

    minimise(detector, loss, steps=steps, rate=rate)


def train_examiner(examiner: Examiner, pool: Pool, steps: int, rate: float) -> None:
    def loss() -> Tensor:
        batch = crop_batch(pool, _CROPS)
        with torch.autocast("cpu", torch.bfloat16):
            found: Findings = examiner(batch.crops)
        holds = batch.overlap > _HOLDS
        clear = holds | (batch.overlap < _MISSES)
        total = 3 * (found.adjustment - batch.adjustment)[holds].abs().mean()
        for logits, labels in zip(found.attributes.values(), batch.labels.T, strict=True):
            total += functional.cross_entropy(logits[holds], labels[holds], label_smoothing=0.01)
        presence = found.presence[clear, 0]
        return total + functional.binary_cross_entropy_with_logits(presence, holds[clear].float())

    minimise(examiner, loss, steps=steps, rate=rate)


def _focal_loss(logits: Tensor, bumps: Tensor) -> Tensor:
    """CenterNet's loss: easy cells count for little, and so do those beside a centre."""
    score, is_centre = logits.sigmoid(), bumps == 1
    missed = (1 - score) ** 2 * functional.logsigmoid(logits)
    imagined = (1 - bumps) ** 4 * score**2 * functional.logsigmoid(-logits)
    return -torch.where(is_centre, missed, imagined).sum() / is_centre.sum().clamp(min=1)
