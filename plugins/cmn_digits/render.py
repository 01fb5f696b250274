"""Draws distorted digits, white on black as in MNIST, in the two fonts that come with Pillow."""

import math
from functools import cache
from random import Random
from typing import Literal

from PIL import Image, ImageDraw, ImageFilter, ImageFont

SIDE, INK_SIDE = 28, 20

Font = Literal["sans", "typewriter"]

_FINE = 2
"""Digits are drawn so many times larger, and then reduced."""
_BOLDEST = 3
_WARP = 0.07


def draw(digit: int, font: Font, random: Random) -> Image.Image:
    glyph, side = _glyph(digit, font, random.randint(0, _BOLDEST)), SIDE * _FINE
    corners = _corners(random)
    quad = [side * (0.5 + part) for corner in corners for part in corner]
    warped = glyph.transform((side, side), Image.Transform.QUAD, quad, Image.Resampling.BILINEAR)
    return warped.reduce(_FINE)


def _corners(random: Random) -> list[tuple[float, float]]:
    """Of the part of the glyph's image that is shown, from its middle: turned, slanted, pulled."""
    angle, slant = random.gauss(0, 0.13), random.gauss(0.05, 0.17)
    width, height = random.uniform(0.75, 1.3), random.uniform(0.92, 1.15)
    corners = []
    for across, down in (-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5):
        x = (across + slant * down + random.uniform(-_WARP, _WARP)) * width
        y = (down + random.uniform(-_WARP, _WARP)) * height
        corners.append(
            (x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle))
        )
    return corners


@cache
def _glyph(digit: int, font: Font, boldness: int) -> Image.Image:
    ink = _sans(digit, boldness) if font == "sans" else _typewriter(digit, boldness)
    return centred(ink, _FINE)


def _sans(digit: int, boldness: int) -> Image.Image:
    page = Image.new("L", (128, 128))
    font = ImageFont.load_default(80)
    ImageDraw.Draw(page).text((20, 10), str(digit), 255, font, stroke_width=boldness)
    return page


def _typewriter(digit: int, boldness: int) -> Image.Image:
    """The font is a bitmap a few pixels high, whose steps are smoothed away."""
    page = Image.new("L", (16, 16))
    ImageDraw.Draw(page).text((4, 2), str(digit), 255, ImageFont.load_default_imagefont())
    soft = page.resize((128, 128), Image.Resampling.BICUBIC).filter(ImageFilter.GaussianBlur(2))
    return soft.point(lambda grey: 255 * (grey > 150 - 20 * boldness))


def centred(page: Image.Image, times: int = 1) -> Image.Image:
    """What is light on a page, scaled and placed as MNIST's digits are, or ``times`` larger."""
    ink = page.crop(page.point(lambda grey: 255 * (grey > 64)).getbbox())
    side, scale = SIDE * times, INK_SIDE * times / max(ink.size)
    width, height = (max(round(length * scale), 1) for length in ink.size)
    whole = Image.new("L", (side, side))
    whole.paste(ink.resize((width, height)), ((side - width) // 2, (side - height) // 2))
    return whole
