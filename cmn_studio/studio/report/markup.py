"""Pages are built as elements, never as strings, so that users' text stays text."""

from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from xml.etree.ElementTree import Element

from cmn_studio.errors import Position

Part = Element | str | None


def tag(name: str, *parts: Part, **attributes: str) -> Element:
    """``name`` may carry classes, as in ``p.muted``."""
    kind, *classes = name.split(".")
    element = Element(kind, attributes | ({"class": " ".join(classes)} if classes else {}))
    for part in parts:
        if isinstance(part, Element):
            element.append(part)
        elif part and len(element):
            element[-1].tail = (element[-1].tail or "") + part
        elif part:
            element.text = (element.text or "") + part
    return element


def section(title: str, *parts: Part) -> Element:
    return tag("section", tag("h2", title), *parts)


def note(text: str) -> Element:
    return tag("p.muted", text)


def left_out(count: int, what: str) -> Element | None:
    return note(f"{what.capitalize()} left out: {count:,}.") if count > 0 else None


def table(titles: Sequence[str], rows: Iterable[Sequence[Part]]) -> Element:
    head = tag("thead", tag("tr", *(tag("th", title, scope="col") for title in titles)))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", head, tag("tbody", *body))


def number(text: str) -> Element:
    return tag("span.number", text)


def bar(share: float) -> Element:
    return tag("span.bar", tag("span", style=f"width:{share:.1%}"))


def place(position: Position | None) -> str:
    """Without the folders, which are the user's own business. Either slash divides them."""
    return f"{PureWindowsPath(position.file).name}:{position.line}" if position else ""
