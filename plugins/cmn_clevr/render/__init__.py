"""A small ray tracer for scenes that look like CLEVR's."""

import math

import numpy as np
from numpy.typing import NDArray

from cmn_clevr.camera import FOCAL_LENGTH, HEIGHT, WIDTH, Floats
from cmn_clevr.render.geometry import METAL, SKY, first_hit, solid_table
from cmn_clevr.render.shading import lamp_table, trace
from cmn_clevr.render.vectors import Vector, compiled, plus_scaled, unit, vector_at
from cmn_clevr.scenes import Scene

Pixels = NDArray[np.uint8]
Owners = NDArray[np.int8]

_GAMMA = 2.2
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def render(
    scene: Scene, *, zoom: float = 1.0, rays: int = 6, roughness: float = 0.1, exposure: float = 1.0
) -> Pixels:
    """An RGB image ``[height, width, 3]``, ``zoom`` times the size of CLEVR's.

    Edges and metal get ``rays`` rays a pixel; the rest is smooth and gets one.
    """
    solids, seen = solid_table(scene.solids), owners(scene, zoom)
    detailed = _edges(seen) | np.isin(seen, np.flatnonzero(solids[:, METAL]))
    light = np.empty((*seen.shape, 3))
    lamps = lamp_table(scene.lamp_shifts, exposure)
    _shade(solids, lamps, _view(scene, zoom), detailed, _ray_pattern(rays, roughness), light)
    return (255 * light.astype(np.float32) ** (1 / _GAMMA)).round().astype(np.uint8)


def owners(scene: Scene, zoom: float = 1.0) -> Owners:
    """The index of the solid seen at each pixel, or a negative number, ``[height, width]``."""
    seen = np.empty((round(HEIGHT * zoom), round(WIDTH * zoom)), dtype=np.int8)
    _find_owners(solid_table(scene.solids), _view(scene, zoom), seen)
    return seen


def _view(scene: Scene, zoom: float) -> Floats:
    """The eye, the way to the frame's corner, and the steps of one column and of one row."""
    right, down, forward = scene.camera.axes
    corner = forward * FOCAL_LENGTH - right * WIDTH / 2 - down * HEIGHT / 2
    return np.stack([np.array(scene.camera.position), corner, right / zoom, down / zoom])


def _edges(seen: Owners) -> NDArray[np.bool_]:
    padded = np.pad(seen, 1, mode="edge")
    neighbours = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    return np.asarray(np.any([neighbour != seen for neighbour in neighbours], axis=0))


def _ray_pattern(rays: int, roughness: float) -> Floats:
    """For each ray, its offset within the pixel (2) and the blur of its reflections (3)."""
    order = np.arange(rays)
    share, angle = (order + 0.5) / rays, order * _GOLDEN_ANGLE
    disc = np.sqrt(share) * np.stack([np.cos(angle), np.sin(angle)])
    height = 1 - 2 * share
    ball = np.stack([*np.sqrt(1 - height**2) * [np.cos(2 * angle), np.sin(2 * angle)], height])
    return np.concatenate([0.75 * disc, roughness * ball]).T.copy()


@compiled
def _ray(view: Floats, column: float, row: float) -> Vector:
    across = plus_scaled(vector_at(view, 1, 0), vector_at(view, 2, 0), column + 0.5)
    return unit(plus_scaled(across, vector_at(view, 3, 0), row + 0.5))


@compiled
def _find_owners(solids: Floats, view: Floats, seen: Owners) -> None:
    eye = vector_at(view, 0, 0)
    for row in range(seen.shape[0]):
        for column in range(seen.shape[1]):
            seen[row, column] = first_hit(solids, eye, _ray(view, column, row), SKY)[0]


@compiled
def _mean_of_rays(
    solids: Floats, lamps: Floats, view: Floats, pattern: Floats, column: int, row: int
) -> Vector:
    total = (0.0, 0.0, 0.0)
    for ray in range(len(pattern)):
        way = _ray(view, column + pattern[ray, 0], row + pattern[ray, 1])
        red, green, blue = trace(
            solids, lamps, vector_at(view, 0, 0), way, vector_at(pattern, ray, 2)
        )
        # Clipping each ray keeps the rim of a highlight smooth.
        total = plus_scaled(
            total, (min(red, 1.0), min(green, 1.0), min(blue, 1.0)), 1 / len(pattern)
        )
    return total


@compiled
def _shade(
    solids: Floats,
    lamps: Floats,
    view: Floats,
    detailed: NDArray[np.bool_],
    pattern: Floats,
    light: Floats,
) -> None:
    eye = vector_at(view, 0, 0)
    for row in range(light.shape[0]):
        for column in range(light.shape[1]):
            if detailed[row, column]:
                color = _mean_of_rays(solids, lamps, view, pattern, column, row)
            else:
                color = trace(solids, lamps, eye, _ray(view, column, row), (0.0, 0.0, 0.0))
            for channel in range(3):
                light[row, column, channel] = min(color[channel], 1.0)
