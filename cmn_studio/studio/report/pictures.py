"""The image, stored once in the page, and the figures and crops that show parts of it."""

import base64
import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from xml.etree.ElementTree import Element

from PIL import Image

from cmn_studio.errors import StudioError
from cmn_studio.project.images import load_image
from cmn_studio.project.records import Box, Sample, Size
from cmn_studio.project.sheets import sheet
from cmn_studio.studio.colours import Rgb, faded, ink_on
from cmn_studio.studio.report.markup import tag
from cmn_studio.studio.views import RegionView

LONGEST_SIDE = 1600
SMALL_SIDE = 300
TALLEST_FIGURE = 460
CROP_MARGIN = 1.12
MOST_CROPS = 2
_TOP = 255


class Pictures:
    """Without the image's file, boxes stand on a plain ground and there are no crops."""

    def __init__(self, sample: Sample | None, regions: Sequence[RegionView]) -> None:
        self._boxes = {region.name: region.box for region in regions}
        self._image = _load(sample) if sample else None
        self.is_missing = sample is not None and self._image is None
        self._size = self._image.size if self._image else _frame(sample, regions)

    def definition(self) -> Element | None:
        if self._image is None:
            return None
        width, height = map(str, self._size)
        source = _embedded(_for_the_page(self._image))
        image = tag("image", id="picture", href=source, width=width, height=height)
        image.set("preserveAspectRatio", "none")
        return tag("svg.store", tag("defs", image))

    def figure(
        self, values: Mapping[str, float | None], cells: Sequence[Sequence[float]] | None = None
    ) -> Element:
        """The image with the regions so named, each with its attention if it has one."""
        width, height = self._size
        heat = tag("img.heat", src=_embedded(_heat(cells)), alt="The map") if cells else None
        boxes = (self._box(name, value) for name, value in values.items() if name in self._boxes)
        shape = f"aspect-ratio:{width}/{height};max-width:{TALLEST_FIGURE * width / height:.0f}px"
        whole = self._part((0, 0, width, height), "The image") if self._image else None
        return tag("div.frame", whole, heat, *boxes, style=shape)

    def crops(self, names: Sequence[str]) -> Element | None:
        known = [name for name in names if name in self._boxes][:MOST_CROPS]
        if self._image is None or not known:
            return None
        return tag("span.crops", *(self._part(_square(self._boxes[n]), n) for n in known))

    def _part(self, box: Box, title: str) -> Element:
        left, top, right, bottom = box
        view = f"{left:g} {top:g} {right - left:g} {bottom - top:g}"
        return tag(
            "svg", tag("title", title), tag("use", href="#picture"), viewBox=view, role="img"
        )

    def _box(self, name: str, value: float | None) -> Element:
        (left, top, right, bottom), (width, height) = self._boxes[name], self._size
        style = (
            f"left:{left / width:.2%};top:{top / height:.2%};"
            f"width:{(right - left) / width:.2%};height:{(bottom - top) / height:.2%}"
        )
        kind = "div.box" + ".high" * (top < 0.1 * height) + ".right" * (left > 0.75 * width)
        if value is None:
            return tag(kind, tag("span", name), style=style)
        style += f";--tint:{_css(faded(value))};--ink:{ink_on(faded(value))}"
        return tag(f"{kind}.tinted", tag("span", f"{name} {value:.2f}"), style=style)


def legend() -> Element:
    stops = ",".join(_css(faded(step / 16)) for step in range(17))
    scale = tag("span.scale", style=f"background:linear-gradient(to right,{stops})")
    return tag("p.legend", "0", scale, "1")


def _load(sample: Sample) -> Image.Image | None:
    paths = [each.path for each in sample.inputs if each.path]
    with suppress(StudioError):  # The page says so in its own words, since these name the path.
        if paths and len(paths) == len(sample.inputs):
            return sheet(list(map(load_image, paths)))
    return None


def _frame(sample: Sample | None, regions: Sequence[RegionView]) -> Size:
    if sample and len(sample.inputs) == 1 and (size := sample.inputs[0].size):
        return size
    right, bottom = (max([1.0, *(region.box[edge] for region in regions)]) for edge in (2, 3))
    return round(right), round(bottom)


def _for_the_page(image: Image.Image) -> Image.Image:
    if max(image.size) <= SMALL_SIDE:
        # Smooth scaling alone would blur a digit of 28 pixels.
        times = 2 * SMALL_SIDE // max(image.size)
        return image.resize((image.width * times, image.height * times), Image.Resampling.NEAREST)
    smaller = image.copy()
    smaller.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return smaller


def _heat(cells: Sequence[Sequence[float]]) -> Image.Image:
    levels = bytes(round(_TOP * value) for row in cells for value in row)
    image = Image.frombytes("P", (len(cells[0]), len(cells)), levels)
    image.putpalette([part for level in range(_TOP + 1) for part in faded(level / _TOP)])
    return image


def _embedded(image: Image.Image) -> str:
    """A map is kept without loss, since its colours are values."""
    kind, content = "png" if image.mode == "P" else "jpeg", io.BytesIO()
    image.save(content, kind, quality=90, subsampling=0)
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


def _square(box: Box) -> Box:
    left, top, right, bottom = box
    x, y = (left + right) / 2, (top + bottom) / 2
    half = CROP_MARGIN * max(right - left, bottom - top) / 2
    return x - half, y - half, x + half, y + half


def _css(colour: Rgb) -> str:
    return f"#{bytes(colour).hex()}"
