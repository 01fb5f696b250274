"""The light that leaves a surface: three lamps, a wide sun, bounced light and reflections."""

import math

import numpy as np

from cmn_clevr.camera import Floats, Point
from cmn_clevr.render.geometry import (
    CENTRE,
    COLOR,
    FLOOR,
    METAL,
    RADIUS,
    SHAPE,
    SKY,
    SPHERE,
    first_hit,
    lamp_share,
    surface,
)
from cmn_clevr.render.vectors import (
    Vector,
    compiled,
    dot,
    minus,
    plus_scaled,
    scaled,
    smoothstep,
    tinted,
    unit,
    vector_at,
)

# Position, facing, power by channel and radius, fitted to the bare floor of CLEVR's images.
_POSITION, _FACING, _POWER, _SIZE = 0, 3, 6, 9
_LAMPS = (
    (6.45, -2.9, 4.26, -0.78, 0.45, -0.43, 7.7, 7.2, 6.3, 0.3),  # key
    (-1.17, 2.65, 5.82, -0.17, -0.24, -0.95, 2.3, 2.3, 2.2, 0.55),  # back
    (-4.67, -4.01, 3.01, 0.58, 0.19, -0.79, 1.25, 1.35, 1.7, 0.3),  # fill
    (116.0, -66.0, 258.0, -0.4, 0.23, -0.89, 15e3, 15e3, 15e3, 110.0),  # sun
)
_FLOOR_PAINT = (0.8, 0.8, 0.8)
_FLOOR_GLOW = 0.2
_SKY_GLOW = 0.012
_BACKDROP_GLOW = 0.1
_BEHIND = (-0.75, 0.66, 0.0)
_BLACK = (0.0, 0.0, 0.0)
_WHITE = (1.0, 1.0, 1.0)
_UP = (0.0, 0.0, 1.0)


def lamp_table(shifts: tuple[Point, ...], exposure: float) -> Floats:
    lamps = np.array(_LAMPS)
    lamps[: len(shifts), _POSITION:_FACING] += shifts
    lamps[:, _POWER:_SIZE] *= exposure
    return lamps


@compiled
def _lamp_light(
    solids: Floats, lamps: Floats, lamp: int, point: Vector, normal: Vector, hit: int
) -> tuple[Vector, Vector, float]:
    """The light that a lamp sends to a point, the way to the lamp, and its angular radius."""
    offset = minus(vector_at(lamps, lamp, _POSITION), point)
    nearness = 1 / math.sqrt(dot(offset, offset))
    way, spread = scaled(offset, nearness), lamps[lamp, _SIZE] * nearness
    strength = -dot(way, vector_at(lamps, lamp, _FACING)) * nearness * nearness
    if strength <= 0 or dot(way, normal) <= 0:
        return _BLACK, way, spread
    strength *= lamp_share(solids, point, way, spread, hit)
    return scaled(vector_at(lamps, lamp, _POWER), strength), way, spread


@compiled
def _bounced_light(solids: Floats, point: Vector, normal: Vector, hit: int) -> Vector:
    """Light from the floor and the sky, part of which each solid replaces with its own colour."""
    downward = (1 - normal[2]) / 2
    own_shade = 0.55 + 0.45 * smoothstep(0.0, 0.7, point[2])
    glow = _SKY_GLOW + _FLOOR_GLOW * downward * own_shade
    light = scaled(_WHITE, glow)
    for index in range(len(solids)):
        if index != hit:
            offset = minus(vector_at(solids, index, CENTRE), point)
            squared = dot(offset, offset)
            cover = max(dot(offset, normal), 0.0) * solids[index, RADIUS] ** 2
            cover = min(cover / (squared * math.sqrt(squared)), 1.0)
            light = plus_scaled(light, vector_at(solids, index, COLOR), 0.07 * cover)
            light = plus_scaled(light, _WHITE, -0.7 * glow * cover)
    return light


@compiled
def _highlight(mirrored: Vector, to_lamp: Vector, width: float) -> float:
    """A lobe round the mirror direction whose total does not depend on its width."""
    off_axis = 2 * (1 - dot(mirrored, to_lamp)) / (width * width)
    return 1 / (width * (1 + off_axis)) ** 2


@compiled
def _brushing(from_centre: Vector, mirrored: Vector, to_lamp: Vector) -> float:
    """The fan of light on a flat top that is brushed in circles."""
    outward = unit((from_centre[0], from_centre[1], 0.0))
    tilt = unit((to_lamp[0] - mirrored[0], to_lamp[1] - mirrored[1], 0.0))
    return 0.8 * dot(outward, tilt) ** 16 * _highlight(mirrored, to_lamp, 0.8)


@compiled
def _sky_glow(way: Vector) -> float:
    """The studio is dark but for a backdrop that rises behind the scene."""
    backdrop = smoothstep(0.0, 0.5, dot(way, _BEHIND)) * smoothstep(0.75, 0.3, way[2])
    return _SKY_GLOW + _BACKDROP_GLOW * backdrop


@compiled
def _floor_color(solids: Floats, lamps: Floats, point: Vector) -> Vector:
    light = _bounced_light(solids, point, _UP, FLOOR)
    for lamp in range(len(lamps)):
        arriving, way, _ = _lamp_light(solids, lamps, lamp, point, _UP, FLOOR)
        light = plus_scaled(light, arriving, way[2])
    return tinted(light, _FLOOR_PAINT)


@compiled
def _rubber_color(solids: Floats, lamps: Floats, hit: int, point: Vector, way: Vector) -> Vector:
    normal = surface(solids, hit, point)[1]
    facing = -dot(way, normal)
    mirrored = plus_scaled(way, normal, 2 * facing)
    light, sheen = _bounced_light(solids, point, normal, hit), _BLACK
    for lamp in range(len(lamps)):
        arriving, to_lamp, spread = _lamp_light(solids, lamps, lamp, point, normal, hit)
        slant = max(dot(to_lamp, normal), 0.0)
        light = plus_scaled(light, arriving, slant)
        sheen = plus_scaled(sheen, arriving, slant * _highlight(mirrored, to_lamp, 0.5 + spread))
    return plus_scaled(tinted(light, vector_at(solids, hit, COLOR)), sheen, 0.014)


@compiled
def _metal_color(
    solids: Floats, lamps: Floats, hit: int, point: Vector, normal: Vector, mirrored: Vector
) -> Vector:
    """Metal's highlights and haze, without what it mirrors."""
    light = scaled(_bounced_light(solids, point, normal, hit), 0.1)
    glint = _BLACK
    for lamp in range(len(lamps)):
        arriving, to_lamp, spread = _lamp_light(solids, lamps, lamp, point, normal, hit)
        sharp = _highlight(mirrored, to_lamp, 0.06 + 0.2 * spread)
        haze = 0.4 * _highlight(mirrored, to_lamp, 0.4) + 0.05 * max(dot(to_lamp, normal), 0.0)
        if normal[2] > 0.999 and solids[hit, SHAPE] != SPHERE:
            haze += _brushing(minus(point, vector_at(solids, hit, CENTRE)), mirrored, to_lamp)
        light = plus_scaled(light, arriving, 0.9 * sharp + haze)
        glint = plus_scaled(glint, arriving, 0.06 * sharp)
    return plus_scaled(glint, tinted(light, vector_at(solids, hit, COLOR)), 1.0)


@compiled
def trace(solids: Floats, lamps: Floats, origin: Vector, way: Vector, blur: Vector) -> Vector:
    """The linear colour seen along a ray. ``blur`` bends reflections, as rough metal does."""
    color, carried, hit = _BLACK, _WHITE, SKY
    for _ in range(3):
        hit, distance = first_hit(solids, origin, way, hit)
        origin = plus_scaled(origin, way, distance)
        if hit == SKY:
            break
        if hit == FLOOR:
            return plus_scaled(color, tinted(carried, _floor_color(solids, lamps, origin)), 1.0)
        if not solids[hit, METAL]:
            rubber = _rubber_color(solids, lamps, hit, origin, way)
            return plus_scaled(color, tinted(carried, rubber), 1.0)
        normal = surface(solids, hit, origin)[1]
        way = plus_scaled(way, normal, -2 * dot(way, normal))
        metal = _metal_color(solids, lamps, hit, origin, normal, way)
        color = plus_scaled(color, tinted(carried, metal), 1.0)
        carried = scaled(tinted(carried, vector_at(solids, hit, COLOR)), 0.8)
        way = unit(plus_scaled(way, blur, 1.0))
    return plus_scaled(color, carried, _sky_glow(way))
