"""Rendered scenes at the stem's size, with the solid that each pixel shows."""

import random
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cmn_clevr.camera import FRONT, RIGHT
from cmn_clevr.render import owners, render
from cmn_clevr.scenes import Scene, random_scene
from cmn_clevr.train.examples import labels_of

_MOST_PLACED = 9
_ZOOM = 0.5
_LEAST_VISIBLE_PIXELS = 90


class Scenes(NamedTuple):
    """Each field has the scenes first. Rows of solids are padded with zeros."""

    images: Tensor
    owners: Tensor
    """The index of the solid at each pixel, or -1."""
    labels: Tensor
    """Each solid's value of each attribute, ``[scenes, solids, 4]``."""
    feet: Tensor
    """The column and row of the floor under each solid's centre."""
    places: Tensor
    """How far each solid stands to the right and to the front."""

    def pick(self, rows: Tensor) -> "Scenes":
        return Scenes(*(field[rows] for field in self))


def rendered_scenes(seeds: Iterable[int]) -> Scenes:
    return Scenes(*map(torch.stack, zip(*map(_rendered, seeds), strict=True)))


def shares(seen: Tensor, stride: int) -> Tensor:
    """How much of each cell each solid covers, ``[scenes, solids, rows, columns]``."""
    solids = torch.arange(_MOST_PLACED, dtype=seen.dtype)[:, None, None]
    return functional.avg_pool2d((seen[:, None, ::2, ::2] == solids).float(), stride // 2)


def _rendered(seed: int) -> Scenes:
    rng = random.Random(f"tbd training {seed}")
    scene, seen = _visible_scene(rng)
    roughness, exposure = rng.uniform(0.03, 0.15), rng.uniform(1.0, 1.7)
    image = render(scene, zoom=_ZOOM, rays=5, roughness=roughness, exposure=exposure)
    floor = np.array([(solid.x, solid.y, 0.0) for solid in scene.solids])
    feet, places = scene.camera.project(floor)[:, :2] * _ZOOM, floor @ np.stack([RIGHT, FRONT]).T
    rows = labels_of(scene), torch.tensor(feet).float(), torch.tensor(places).float()
    padded = (functional.pad(row, (0, 0, 0, _MOST_PLACED - len(row))) for row in rows)
    return Scenes(torch.from_numpy(image).permute(2, 0, 1), seen.clamp(min=-1), *padded)


def _visible_scene(rng: random.Random) -> tuple[Scene, Tensor]:
    count = rng.randint(5, _MOST_PLACED)
    while True:
        scene = random_scene(rng, count)
        seen = owners(scene, _ZOOM)
        if np.bincount(seen[seen >= 0], minlength=count).min() >= _LEAST_VISIBLE_PIXELS:
            return scene, torch.from_numpy(seen)
