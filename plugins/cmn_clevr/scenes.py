"""Scenes of solids on a floor: CLEVR's vocabulary, its rules of placement, and true boxes."""

import math
import random
from dataclasses import dataclass, replace

import numpy as np

from cmn_clevr.camera import DIRECTIONS, FOCAL_LENGTH, FRONT, RIGHT, Camera, Floats, Point

# In the order of the choices in scene.pl, which is the order of the modules' outputs.
VALUES = {
    "color": ("gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"),
    "shape": ("cube", "sphere", "cylinder"),
    "size": ("small", "large"),
    "material": ("rubber", "metal"),
}
RADII = {"small": 0.35, "large": 0.7}
RELATION_OFFSET = 0.2
BEVELS = {"cube": 0.15, "sphere": 1.0, "cylinder": 0.05}
"""The radius of each shape's edges, as a share of the solid's radius."""

_BOX_MARGIN = 1.05
_FLOOR_REACH = 3.0
_LEAST_GAP = 0.25
_LEAST_OFFSET = 0.4
_PLACEMENT_TRIES = 50


@dataclass(frozen=True)
class Solid:
    color: str
    shape: str
    size: str
    material: str
    x: float
    y: float
    rotation: float = 0.0
    """In radians, about the vertical."""

    @property
    def radius(self) -> float:
        """Half the height, which is also half a cube's side."""
        return RADII[self.size]

    @property
    def footprint(self) -> float:
        """The radius of the circle that it covers on the floor."""
        return self.radius * (math.sqrt(2) if self.shape == "cube" else 1.0)

    @property
    def centre(self) -> Floats:
        return np.array([self.x, self.y, self.radius])

    def core(self) -> Floats:
        """Points ``[points, 3]`` whose hull, swollen by the bevel, is the solid."""
        corners = 4 if self.shape == "cube" else 16
        angles = self.rotation + math.tau * (np.arange(corners) + 0.5) / corners
        rim = self.footprint * np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
        up = np.array([0.0, 0.0, self.radius])
        points: Floats = np.concatenate([rim + up, rim - up]) * (1 - BEVELS[self.shape])
        return points + self.centre


@dataclass(frozen=True)
class Scene:
    solids: tuple[Solid, ...]
    camera: Camera
    lamp_shifts: tuple[Point, ...] = ((0.0, 0.0, 0.0),) * 3
    """How far the key, back and fill lamps stand from their usual places."""

    def pixel_coords(self) -> Floats:
        """Column, row and depth of each solid's centre, ``[solids, 3]``."""
        return self.camera.project(np.array([s.centre for s in self.solids]).reshape(-1, 3))

    def boxes(self) -> Floats:
        """Left, top, right and bottom, even about each centre and round hidden parts too."""
        return np.array([self._box(solid) for solid in self.solids]).reshape(-1, 4)

    def _box(self, solid: Solid) -> Floats:
        centre, corners = self.camera.project(solid.centre), self.camera.project(solid.core())
        bevel = FOCAL_LENGTH * solid.radius * BEVELS[solid.shape] / corners[:, 2:]
        half = _BOX_MARGIN * (np.abs(corners[:, :2] - centre[:2]) + bevel).max(axis=0)
        return np.concatenate([centre[:2] - half, centre[:2] + half])

    def relationships(self) -> dict[str, list[list[int]]]:
        """As in CLEVR, ``j in result["left"][i]`` means that j is left of i."""
        centres = np.array([solid.centre for solid in self.solids])
        return {
            name: [np.flatnonzero((centres - c) @ way > RELATION_OFFSET).tolist() for c in centres]
            for name, way in DIRECTIONS.items()
        }


def random_scene(rng: random.Random, count: int) -> Scene:
    """Place ``count`` solids as CLEVR does, under a camera and lamps that are moved a little."""
    solids: list[Solid] = []
    while len(solids) < count:
        placed = _place(random_solid(rng), solids, rng)
        solids = [*solids, placed] if placed else []
    camera = Camera(_near(Camera().position, 0.5, rng))
    return Scene(tuple(solids), camera, tuple(_near((0, 0, 0), 1.0, rng) for _ in range(3)))


def random_solid(rng: random.Random) -> Solid:
    looks = {attribute: rng.choice(values) for attribute, values in VALUES.items()}
    x, y = _random_spot(rng)
    return Solid(**looks, x=x, y=y, rotation=rng.uniform(0, math.tau))


def _random_spot(rng: random.Random) -> tuple[float, float]:
    return rng.uniform(-_FLOOR_REACH, _FLOOR_REACH), rng.uniform(-_FLOOR_REACH, _FLOOR_REACH)


def _near(point: Point, reach: float, rng: random.Random) -> Point:
    x, y, z = (value + rng.uniform(-reach, reach) for value in point)
    return x, y, z


def _place(solid: Solid, others: list[Solid], rng: random.Random) -> Solid | None:
    for _ in range(_PLACEMENT_TRIES):
        x, y = _random_spot(rng)
        moved = replace(solid, x=x, y=y)
        if all(_well_apart(moved, other) for other in others):
            return moved
    return None


def _well_apart(one: Solid, other: Solid) -> bool:
    """Whether the two neither touch nor stand so nearly level that a relation is in doubt."""
    dx, dy = one.x - other.x, one.y - other.y
    if math.hypot(dx, dy) < one.footprint + other.footprint + _LEAST_GAP:
        return False
    return all(abs(dx * way[0] + dy * way[1]) >= _LEAST_OFFSET for way in (RIGHT, FRONT))
