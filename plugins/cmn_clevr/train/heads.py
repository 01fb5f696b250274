"""Trains the heads on what a finished backbone sees."""

import random
from collections.abc import Iterable
from itertools import permutations
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_clevr.backbone import ClevrBackbone
from cmn_clevr.boxes import around, overlaps
from cmn_clevr.camera import DIRECTIONS, HEIGHT, WIDTH
from cmn_clevr.features import APPEARANCE, APPEARANCE_SIZE, FEATURE_SIZE, PLACE, places
from cmn_clevr.heads import PairHead, RegionHead
from cmn_clevr.networks import USUAL_REACH
from cmn_clevr.scenes import RELATION_OFFSET, VALUES, Scene, random_scene, random_solid
from cmn_clevr.train.examples import Example, Record, scene_of
from cmn_clevr.train.optimise import minimise

_STEPS, _BATCH = 2000, 512
_MATCH = 0.5
# Holds the logits near 8, so that a few corrections can still move them.
_SMOOTHING = 1e-3
_APPEARANCE_NOISE = 0.5
_CENTRE_ERROR = 1.2
"""In pixels: about how far the backbone's centres are from the true ones."""


class Regions(NamedTuple):
    features: Tensor
    is_solid: Tensor
    labels: Tensor
    """Meaningful only where ``is_solid``."""


def train_heads(
    backbone: ClevrBackbone, examples: Iterable[Example], records: list[Record]
) -> nn.ModuleDict:
    """Most ``examples`` should be new to the backbone, or the heads will trust it too much."""
    parts = [_regions(backbone, example) for example in examples]
    features, is_solid, labels = (torch.cat(field) for field in zip(*parts, strict=True))
    heads = nn.ModuleDict({"object_net": _fitted(RegionHead(1), is_solid, features)})
    for (name, values), wanted in zip(VALUES.items(), labels[is_solid].T, strict=True):
        heads[f"{name}_net"] = _fitted(RegionHead(len(values)), wanted, features[is_solid])
    for direction, (holds, first, second) in _relation_examples(records).items():
        heads[f"{direction}_net"] = _fitted(PairHead(), holds, first, second)
    return heads


def head_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    if logits.shape[1] == 1:
        logits = torch.cat([torch.zeros_like(logits), logits], dim=1)
    return functional.cross_entropy(logits, wanted.long(), label_smoothing=_SMOOTHING)


def _fitted(head: RegionHead | PairHead, wanted: Tensor, *arguments: Tensor) -> nn.Module:
    def loss() -> Tensor:
        rows = torch.randint(len(wanted), (_BATCH,))
        batch = [argument[rows] for argument in arguments]
        if isinstance(head, RegionHead):
            # Mistakes are so rare that, without noise, a head would learn each one by heart.
            batch[0][:, APPEARANCE] += _APPEARANCE_NOISE * torch.randn(_BATCH, APPEARANCE_SIZE)
        return head_loss(head.logits(*batch), wanted[rows])

    minimise(head, loss, steps=_STEPS, rate=5e-3)
    return head


def _regions(backbone: ClevrBackbone, example: Example) -> Regions:
    """The detections, each true if it is the best fit to a solid, and one box on bare floor."""
    detected, features = backbone.perceive(example.image)
    stray = around(torch.rand(1, 2) * torch.tensor([WIDTH, HEIGHT]), torch.tensor(USUAL_REACH))
    if overlaps(stray, example.boxes).max() < 0.1:
        detected = torch.cat([detected, stray])
        features = torch.cat([features, backbone.perceive(example.image, stray)[1]])
    if len(detected) == 0:
        return Regions(features, torch.zeros(0, dtype=torch.bool), example.labels[:0])
    fits = overlaps(detected, example.boxes)
    fit, nearest = fits.max(dim=1)
    is_best = fits.argmax(dim=0)[nearest] == torch.arange(len(detected))
    return Regions(features, is_best & (fit > _MATCH), example.labels[nearest])


def _relation_examples(records: list[Record]) -> dict[str, tuple[Tensor, Tensor, Tensor]]:
    """Relations need no pixels: projected centres, a little off, stand in for detections."""
    views = [
        (scene_of(record), torch.tensor([entry["pixel_coords"] for entry in record["objects"]]))
        for record in records
    ]
    views += [(scene, torch.tensor(scene.pixel_coords()).float()) for scene in _loose_scenes(300)]
    parts = [_pairs(scene, pixels[:, :2]) for scene, pixels in views]
    offsets, first, second = (torch.cat(field) for field in zip(*parts, strict=True))
    return {
        name: (offsets @ torch.tensor(DIRECTIONS[name]) > RELATION_OFFSET, first, second)
        for name in ("left", "front")
    }


def _loose_scenes(count: int) -> list[Scene]:
    """CLEVR never stands two solids level, so it cannot teach that neither is left of the other."""
    rng = random.Random("level pairs")
    return [
        Scene(tuple(random_solid(rng) for _ in range(7)), random_scene(rng, 0).camera)
        for _ in range(count)
    ]


def _pairs(scene: Scene, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    positions = torch.stack([torch.tensor(solid.centre) for solid in scene.solids])
    features = torch.zeros(len(positions), FEATURE_SIZE)
    seen = pixels + _CENTRE_ERROR * torch.randn_like(pixels)
    features[:, PLACE] = places(seen, positions[:, 2:].float())
    first, second = torch.tensor(list(permutations(range(len(positions)), 2))).T
    return positions[first] - positions[second], features[first], features[second]
