"""How numbers, errors and users' text are put into words on screen."""

import html
from collections.abc import Mapping
from pathlib import PurePath

from cmn_studio.errors import StudioError
from cmn_studio.studio.estimates import estimate as estimate
from cmn_studio.studio.estimates import is_unbounded as is_unbounded
from cmn_studio.studio.estimates import probability as probability
from cmn_studio.studio.views import Concept


def is_yes_or_no(concept: Concept) -> bool:
    return set(concept.options) == {"yes", "no"}


def belief(concept: Concept, *, corrected: bool) -> str:
    """The likeliest value, marked where it goes against a label. Short, since boxes crowd."""
    best = max(concept.options, key=lambda value: concept.options[value], default="")
    said = f"{concept.name}: {best}" if is_yes_or_no(concept) else best
    if concept.label in (None, best):
        return f"{said} ✓" if corrected else said
    return f"{said} → {concept.label}" if corrected else f"{said} ✕"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{kind}: {count:,}" for kind, count in counts.items() if count)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def located(error: StudioError) -> str:
    """With the file's name in place of its path. The query's editor marks its own places."""
    if (position := error.position) is None or position.file == "query":
        return error.message
    return f"{PurePath(position.file).name}:{position.line}:{position.column}: {error.message}"


def tooltip(text: str) -> str:
    """Qt would read markup in a tooltip, and users' text must stay text."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def caption(text: str) -> str:
    """For buttons and menus, where a lone ampersand would mark a key."""
    return text.replace("&", "&&")


def digit_keys(concept: Concept) -> dict[str, str]:
    """The value that each key gives: itself among digits, and otherwise by place from 1."""
    if all(len(value) == 1 and value in "0123456789" for value in concept.options):
        return {value: value for value in concept.options}
    return dict(zip("123456789", concept.options, strict=False))
