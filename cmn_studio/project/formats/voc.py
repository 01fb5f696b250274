"""Reads Pascal VOC's XML, one file for each image."""

from pathlib import Path
from xml.etree.ElementTree import Element

from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.places import image_beside, split_named
from cmn_studio.project.formats.shapes import Drawing, Shape, number, size_of
from cmn_studio.project.formats.xml_values import located, text_of
from cmn_studio.project.naming import name_parts

_FLAGS = ("truncated", "difficult", "occluded")
_SIDES = ("xmin", "ymin", "xmax", "ymax")


def read(path: Path, root: Element) -> Contents | None:
    if root.tag != "annotation":
        return None
    drawing = Drawing(path, "Pascal VOC")
    shapes = [shape for thing in root.iterfind("object") if (shape := _shape(drawing, thing))]
    with located(root):
        size = size_of(text_of(root, "size/width"), text_of(root, "size/height"))
    image = name_parts(text_of(root, "filename") or path.stem)[-1]
    # People rename an image and its XML file together, and leave the name inside as it was.
    file = image_beside(path, path.stem) if Path(image).stem != path.stem else None
    file = file or image_beside(path, image) or image_beside(path, path.stem)
    drawing.add(image, size, shapes, split=split_named(path.parent.name), file=file)
    return drawing.contents()


def _shape(drawing: Drawing, thing: Element) -> Shape | None:
    if (box := thing.find("bndbox")) is None:
        drawing.skip("objects without a box")
        return None
    for _ in thing.iterfind("part"):
        drawing.skip("parts of objects")
    with located(box):
        left, top, right, bottom = (number(text_of(box, side), f"<{side}>") for side in _SIDES)
    attributes = {flag: text_of(thing, flag).lower() in ("1", "true") for flag in _FLAGS}
    own = {text_of(a, "name"): text_of(a, "value") for a in thing.iterfind("attributes/attribute")}
    words = drawing.words({**attributes, "pose": text_of(thing, "pose").lower(), **own})
    return Shape([text_of(thing, "name")], (left, top, right, bottom), words)
