"""Reads CVAT's XML, for images and for video."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.places import split_named
from cmn_studio.project.formats.shapes import (
    Drawing,
    Shape,
    ellipse_corners,
    number,
    points_of,
    size_of,
    turned_corners,
)
from cmn_studio.project.formats.xml_values import located, text_of
from cmn_studio.project.records import Box


def read(path: Path, root: Element) -> Contents | None:
    if root.tag != "annotations":
        return None
    drawing = Drawing(path, "CVAT")
    # Where a task only tags its images, no shapes does not mean no objects.
    only_tags = {child.tag for child in root.iterfind("image/*")} == {"tag"}
    for image in root.iterfind("image"):
        with located(image):
            _add_image(drawing, image, complete=not only_tags)
    _add_tracks(drawing, root)
    return drawing.contents()


def _add_image(drawing: Drawing, image: Element, complete: bool) -> None:
    if not (name := image.get("name")):
        raise StudioError("this image has no name")
    shapes = (_shape(drawing, each, each.get("label", "")) for each in image if each.tag != "tag")
    drawing.add(
        name,
        size_of(image.get("width"), image.get("height")),
        filter(None, shapes),
        split=split_named(image.get("subset", "")),
        classes=[label for tag in image.iterfind("tag") if (label := tag.get("label"))],
        complete=complete,
    )


def _add_tracks(drawing: Drawing, root: Element) -> None:
    """CVAT writes a track's shape in every frame, and exports the frames under these names."""
    frames = defaultdict(list)
    for track in root.iterfind("track"):
        for element in (each for each in track if each.get("outside") != "1"):
            with located(element):
                if shape := _shape(drawing, element, track.get("label", "")):
                    shape = replace(shape, track=int(_numbers(track, "id")[0]))
                    frames[int(_numbers(element, "frame")[0])].append(shape)
    with located(root):
        size = size_of(*(text_of(root, f"meta//original_size/{s}") for s in ("width", "height")))
    for frame, shapes in sorted(frames.items()):
        drawing.add(f"frame_{frame:06d}", size, shapes)


def _shape(drawing: Drawing, element: Element, name: str) -> Shape | None:
    with located(element):
        box = _box(drawing, element)
    if box is None:
        drawing.skip(f"shapes of the kind {element.tag}, which give no box")
        return None
    own = {each.get("name", ""): each.text for each in element.iterfind("attribute")}
    return Shape([name], box, drawing.words({"occluded": element.get("occluded") == "1", **own}))


def _box(drawing: Drawing, element: Element) -> Box | None:
    degrees = number(element.get("rotation", 0), "rotation")
    match element.tag:
        case "box":
            left, top, right, bottom = _numbers(element, "xtl", "ytl", "xbr", "ybr")
            box, centre = (left, top, right, bottom), ((left + right) / 2, (top + bottom) / 2)
            if not degrees:
                return box
            return drawing.outline("rotated boxes", turned_corners(box, degrees, centre))
        case "ellipse":
            x, y, across, down = _numbers(element, "cx", "cy", "rx", "ry")
            return drawing.outline("ellipses", ellipse_corners((x, y), (across, down), degrees))
        case "mask":
            left, top, width, height = _numbers(element, "left", "top", "width", "height")
            return drawing.outline("masks", [(left, top), (left + width, top + height)])
        case "polygon" | "polyline" | "points":
            pairs = [pair.split(",") for pair in element.get("points", "").split(";")]
            kind = "polygons" if element.tag == "polygon" else "lines and points"
            return drawing.outline(kind, points_of(pairs, "points"))
    return None


def _numbers(element: Element, *keys: str) -> list[float]:
    return [number(element.get(key), key) for key in keys]
