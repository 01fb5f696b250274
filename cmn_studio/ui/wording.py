"""How numbers, errors and users' text are put into words on screen."""

import html
import math
from collections.abc import Mapping
from pathlib import PurePath

from cmn_studio.errors import StudioError
from cmn_studio.explain.views import Answer
from cmn_studio.studio.views import Concept, Hit


def probability(value: float) -> str:
    """Never rounds a possibility to 0 or a doubt to 1."""
    if 0 < value < 0.001:
        return f"{value:.0e}".replace("e-0", "e-")
    if 0.999 < value < 1 - 1e-12:
        return ">0.999"
    return f"{value:.3f}"


def is_unbounded(answer: Answer | Hit) -> bool:
    """Whether it is an approximation whose interval says nothing."""
    return not answer.exact and answer.low <= 0 and answer.high >= 1


def estimate(answer: Answer | Hit) -> str:
    """An inexact number comes with its interval, rounded outwards, or else is marked ≈.

    A strength comes with its confidence.
    """
    if answer.confidence is not None:
        return f"{probability(answer.probability)} · conf. {answer.confidence:.2f}"
    if is_unbounded(answer):
        return f"≈ {probability(answer.probability)}"
    if not answer.exact:
        low, high = math.floor(answer.low * 1000) / 1000, math.ceil(answer.high * 1000) / 1000
        return f"{probability(answer.probability)} [{low:.3f}, {high:.3f}]"
    if answer.probability == 0 and answer.rank > -math.inf:
        return f"1e{round(answer.rank / math.log(10))}"
    return probability(answer.probability)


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
