"""Loads the XML of annotation tools, without any entities of the file's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from cmn_studio.errors import Position, StudioError
from cmn_studio.files import reporting


class Node(Element):
    position: Position


def load_xml(path: Path) -> Element | None:
    """None for a faulty file that is not about annotations either."""
    with reporting("read", path):
        content = path.read_bytes()
    try:
        return _parse(content, str(path))
    except StudioError:
        if b"<annotation" in content.replace(b"\0", b""):
            raise
        return None


@contextmanager
def located(element: Element) -> Iterator[None]:
    """Give a fault the place of the innermost element that was being read."""
    try:
        yield
    except StudioError as error:
        assert isinstance(element, Node)
        raise StudioError(error.message, error.position or element.position) from None


def text_of(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _parse(content: bytes, file: str) -> Element:
    parser, builder = expat.ParserCreate(), TreeBuilder(element_factory=Node)

    def here() -> Position:
        return Position(file, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        node = builder.start(tag, attributes)
        assert isinstance(node, Node)
        node.position = here()

    def refuse(*_: object) -> None:
        raise StudioError("XML that declares entities is not read; remove its DOCTYPE", here())

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise StudioError(f"this is not valid XML, or not UTF-8: {cause}", here()) from None
    except (LookupError, ValueError):
        raise StudioError("this encoding is not read; save the file as UTF-8", here()) from None
    return builder.close()
