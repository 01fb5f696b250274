"""Puts the fault of a half-typed clause on the line that is being typed."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cmn_studio.errors import Position, StudioError
from cmn_studio.files import read_text
from cmn_studio.syntax.notations import read_clauses

_CUT_SHORT = ", but found the end of the text"


def at_its_cause(error: StudioError, drafts: Mapping[str, str]) -> StudioError:
    """A parser notices an unfinished clause only within the next one, which may be far below."""
    if error.position and (path := Path(error.position.file)).is_absolute():
        with suppress(StudioError):
            text = drafts[path.name] if path.name in drafts else read_text(path)
            return _unfinished_before(error.position, text) or error
    return error


@lru_cache(maxsize=4)
def _unfinished_before(place: Position, text: str) -> StudioError | None:
    """Splits the text where the blamed clause starts: is only the part above it at fault?"""
    lines = text.split("\n")
    starts = [n for n, line in enumerate(lines[: place.line]) if line[:1].strip() not in ("", "%")]
    start = max(starts, default=0)
    above = _fault("\n".join(lines[:start]), place.file)
    if above is None or _CUT_SHORT not in above.message:
        return None
    below = _fault("\n".join(lines[start:]), place.file)
    if below and below.position and start + below.position.line <= place.line:
        return None
    lack = above.message.partition(_CUT_SHORT)[0]
    return StudioError(f"unfinished clause: {lack}", above.position)


def _fault(text: str, file: str) -> StudioError | None:
    try:
        read_clauses(text, file)
    except StudioError as error:
        return error
    return None
