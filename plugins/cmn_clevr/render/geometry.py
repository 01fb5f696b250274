"""Where rays meet solids. Each solid is convex and is described by its signed distance."""

import math

import numpy as np

from cmn_clevr.camera import Floats
from cmn_clevr.render.vectors import (
    Vector,
    clamp,
    compiled,
    dot,
    minus,
    plus_scaled,
    scaled,
    smoothstep,
    vector_at,
)
from cmn_clevr.scenes import BEVELS, VALUES, Solid

# The columns of the table of solids. A centre and a colour take three each.
CENTRE, RADIUS, BOUND, SHAPE, COSINE, SINE, METAL, COLOR = 0, 3, 4, 5, 6, 7, 8, 9
CUBE, SPHERE, CYLINDER = (VALUES["shape"].index(name) for name in ("cube", "sphere", "cylinder"))
FLOOR, SKY = -1, -2
FAR = 1e6

_CUBE_BEVEL, _CYLINDER_BEVEL = BEVELS["cube"], BEVELS["cylinder"]
_BOUNDS = {"cube": 1.64, "sphere": 1.0, "cylinder": 1.4}
_PAINTS = {
    "gray": (87, 87, 87),
    "red": (173, 35, 35),
    "blue": (42, 75, 215),
    "green": (29, 105, 20),
    "brown": (129, 74, 25),
    "purple": (129, 38, 192),
    "cyan": (41, 208, 208),
    "yellow": (255, 238, 51),
}


def solid_table(solids: tuple[Solid, ...]) -> Floats:
    rows = [
        (
            *solid.centre,
            solid.radius,
            solid.radius * _BOUNDS[solid.shape],
            VALUES["shape"].index(solid.shape),
            math.cos(solid.rotation),
            math.sin(solid.rotation),
            solid.material == "metal",
            *(channel / 255 for channel in _PAINTS[solid.color]),
        )
        for solid in solids
    ]
    return np.array(rows, dtype=np.float64).reshape(-1, COLOR + 3)


@compiled
def _from_cube(p: Vector, half: float, cosine: float, sine: float) -> tuple[Vector, float]:
    x, y = cosine * p[0] + sine * p[1], cosine * p[1] - sine * p[0]
    depth = min(half - max(abs(x), abs(y), abs(p[2])), half)
    x, y = x - clamp(x, -half, half), y - clamp(y, -half, half)
    return (cosine * x - sine * y, sine * x + cosine * y, p[2] - clamp(p[2], -half, half)), depth


@compiled
def _from_cylinder(p: Vector, half: float) -> tuple[Vector, float]:
    radial = math.sqrt(p[0] * p[0] + p[1] * p[1]) + 1e-12
    outside = max(radial - half, 0.0) / radial
    offset = p[0] * outside, p[1] * outside, p[2] - clamp(p[2], -half, half)
    return offset, half - max(radial, abs(p[2]))


@compiled
def surface(solids: Floats, index: int, point: Vector) -> tuple[float, Vector]:
    """The signed distance to a solid, and the direction in which that grows.

    A solid is a sharp core swollen by its bevel; a sphere's core is a point.
    """
    p, radius = minus(point, vector_at(solids, index, CENTRE)), solids[index, RADIUS]
    offset, depth, bevel = p, 0.0, radius
    if solids[index, SHAPE] == CUBE:
        bevel = radius * _CUBE_BEVEL
        offset, depth = _from_cube(p, radius - bevel, solids[index, COSINE], solids[index, SINE])
    elif solids[index, SHAPE] == CYLINDER:
        bevel = radius * _CYLINDER_BEVEL
        offset, depth = _from_cylinder(p, radius - bevel)
    if depth > 0:
        return -depth - bevel, scaled(p, 1 / radius)
    length = math.sqrt(dot(offset, offset)) + 1e-12
    return length - bevel, scaled(offset, 1 / length)


@compiled
def _passing(solids: Floats, index: int, origin: Vector, way: Vector) -> tuple[float, float]:
    """How far along a ray a solid's centre is, and its squared distance from the ray."""
    to_centre = minus(vector_at(solids, index, CENTRE), origin)
    along = dot(to_centre, way)
    return along, dot(to_centre, to_centre) - along * along


@compiled
def _hit_distance(solids: Floats, index: int, origin: Vector, way: Vector) -> float:
    """Newton's method, which never overshoots a convex solid."""
    along, aside_squared = _passing(solids, index, origin, way)
    bound = solids[index, BOUND]
    if aside_squared > bound * bound or along < -bound:
        return FAR
    travelled = max(along - bound, 0.0)
    for _ in range(16):
        distance, normal = surface(solids, index, plus_scaled(origin, way, travelled))
        if distance < 1e-4:
            return travelled
        approach = -dot(normal, way)
        if approach <= 1e-6:
            break
        travelled += distance / approach
    return FAR


@compiled
def first_hit(solids: Floats, origin: Vector, way: Vector, leaving: int) -> tuple[int, float]:
    """What a ray meets (a solid's index, ``FLOOR`` or ``SKY``), and how far away."""
    hit, nearest = (FLOOR, -origin[2] / way[2]) if way[2] < -1e-4 else (SKY, FAR)
    for index in range(len(solids)):
        if index != leaving:
            distance = _hit_distance(solids, index, origin, way)
            if distance < nearest:
                hit, nearest = index, distance
    return hit, nearest


@compiled
def _clearance(
    solids: Floats, index: int, origin: Vector, way: Vector, along: float, spread: float
) -> float:
    """The least angle by which a ray misses a solid, in units of ``spread``, by bisection."""
    near, far = max(along - solids[index, BOUND], 0.01), along + solids[index, BOUND]
    least = FAR
    for _ in range(7):
        middle = (near + far) / 2
        distance, normal = surface(solids, index, plus_scaled(origin, way, middle))
        least = min(least, distance / (middle * spread))
        if least < -1:
            break
        if dot(normal, way) * middle < distance:
            near = middle
        else:
            far = middle
    return least


@compiled
def lamp_share(solids: Floats, origin: Vector, way: Vector, spread: float, leaving: int) -> float:
    """How much of a lamp of angular radius ``spread`` is seen past the solids."""
    share = 1.0
    for index in range(len(solids)):
        along, aside_squared = _passing(solids, index, origin, way)
        reach = solids[index, BOUND] + along * spread
        if index != leaving and along > 0 and aside_squared < reach * reach:
            share *= smoothstep(-1.0, 1.0, _clearance(solids, index, origin, way, along, spread))
    return share
