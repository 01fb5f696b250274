"""Adds and removes clauses in a file's text, leaving every other character as it is."""

import re
from collections.abc import Container, Iterable

from cmn_studio.errors import Position
from cmn_studio.logic.terms import Struct, Term
from cmn_studio.syntax.atomese import edits as atomese_edits
from cmn_studio.syntax.tokens import TOKEN

_NEWLINE = re.compile(r"\r\n|\r|\n")
_BLANKS = re.compile(r"[ \t]*")
_REST_OF_LINE = re.compile(r"[ \t]*(?:%[^\r\n]*)?(?=[\r\n]|\Z)")
BOM = "\ufeff"


def without(text: str, places: Iterable[Position]) -> str:
    """A line that is left blank goes too. Comments stay, even those inside a clause."""
    lines = _line_starts(text)
    starts = (lines[line - 1] + column - 1 for _, line, column in sorted(places))
    return _without(text, ((start, *_clause_end(text, start)) for start in starts))


def without_links(text: str, facts: Container[Term], file: str) -> str:
    """As ``without``, for Atomese."""
    spans = atomese_edits.spans_of(facts, text, file)
    return _without(text, ((*span, atomese_edits.comments(text, *span)) for span in spans))


def with_link(text: str, fact: Struct) -> str:
    """At the end of a text in Atomese."""
    lines = atomese_edits.statement(fact, text).split("\n")
    return with_clause(text, _newline(text).join(lines), None)


def _without(text: str, parts: Iterable[tuple[int, int, list[str]]]) -> str:
    kept: list[str] = []
    done = 0
    for start, end, comments in parts:
        kept += [text[done:start], *(comment + _newline(text) for comment in comments)]
        done = _past(_BLANKS, text, end)
        if text[done : done + 1] in ("", "\r", "\n") and _trim(kept):
            done = _past(_NEWLINE, text, done)
    return "".join(kept) + text[done:]


def with_clause(text: str, clause: str, after: Position | None) -> str:
    """On a line of its own, behind the clause that starts at ``after`` or else at the end."""
    newline = _newline(text)
    if after is None:
        is_at_line_start = text.removeprefix(BOM)[-1:] in ("", "\r", "\n")
        return text + ("" if is_at_line_start else newline) + clause + newline
    end, _ = _clause_end(text, _line_starts(text)[after.line - 1] + after.column - 1)
    if rest := _REST_OF_LINE.match(text, end):
        return text[: rest.end()] + newline + clause + text[rest.end() :]
    return text[:end] + newline + clause + text[end:]


def _trim(kept: list[str]) -> bool:
    """Drops trailing blanks, and says whether the last line is then empty."""
    while kept and not (last := kept[-1].rstrip(" \t")):
        kept.pop()
    if kept:
        kept[-1] = last
    return not kept or kept[-1][-1] in ("\r", "\n", BOM)


def _line_starts(text: str) -> list[int]:
    return [int(text.startswith(BOM)), *(found.end() for found in _NEWLINE.finditer(text))]


def _newline(text: str) -> str:
    return found.group() if (found := _NEWLINE.search(text)) else "\n"


def _past(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else start


def _clause_end(text: str, start: int) -> tuple[int, list[str]]:
    """The place past its full stop, and the comments on the way."""
    comments, tokens = [], TOKEN.finditer(text, start)
    while (token := next(tokens)).lastgroup != "end":
        if token.lastgroup == "comment":
            comments.append(token.group().rstrip("\r"))
    return token.end(), comments
