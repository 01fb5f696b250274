"""Splits ProbLog text into tokens."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.terms import Real, Term, Text

DECIMAL = r"[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
_WORD = r"[^\W\d]\w*"
QUOTED = r"""'(?:[^'\\\n]|\\.|'')*+'|"(?:[^"\\\n]|\\.|"")*+\""""
END = r"\.(?=\s|%|/\*|\Z)"

TOKEN = re.compile(
    rf"""(?P<space>\s+)
    |(?P<comment>%[^\n]*|/\*.*?\*/)
    |(?P<foreign>-->|=>|\?\s*::|[~{{&`]|0'(?=\w)|<[A-Z_]\w*>(?=\s*[,)]))
    |(?P<number>0x[0-9a-fA-F]+|{DECIMAL}|(?<!\w)\.[0-9]+)
    |(?P<word>{_WORD})
    |(?P<quoted>{QUOTED})
    |(?P<punctuation>[()\[\],|])
    |(?P<end>{END})
    |(?P<symbol>(?!/\*)(?:=\.\.|=:=|=\\=|\\==|=@=|@=<|@>=|:-|\?-|<-(?![0-9])|\*?->|::|\\\+|\\=
        |==|=<|>=|><|@<|@>|//|\*\*|<<|>>|/\\|\\/|[-+*/\\^<>=:;!]))
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
"""Matches at every place, so that an editor can highlight faulty text with it too."""

MAX_DIGITS = 3000
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}

_STRAY_HINTS = {
    "'": "this quote is never closed",
    '"': "this quote is never closed",
    "/": "this comment is never closed",
    ".": "a full stop must be followed by a space or a new line",
    "#": "unexpected '#'; comments start with %",
    **dict.fromkeys("‘’“”", "this is a typographic quote; use a plain ' or \""),
}
_FOREIGN = {
    "-": "a grammar rule (-->)",
    "=": "a collection (=>)",
    "?": "a decision (?::)",
    "~": "a distribution (~)",
    "{": "a term in braces",
    "&": "& for a comma",
    "`": "a back-quoted string",
    "0": "a character code (0'c)",
    "<": "an aggregate in a head (name<X>)",
}
"""Notation of other dialects, by its first character."""


class Token(NamedTuple):
    kind: str
    text: str
    position: Position
    opens: bool = False
    """Whether a bracket follows at once, which makes a name a functor."""
    fact: re.Match[str] | None = None


def tokenize(text: str, file: str, fact: re.Pattern[str] | None = None) -> Iterator[Token]:
    """The tokens of a text, closed by one of kind ``eof``.

    A sentence that matches ``fact`` is one token, of kind ``fact``.
    """
    line, line_start, offset = 1, 0, 0
    position = Position(file, 1, 1)
    whole = fact
    while match := (whole and whole.match(text, offset)) or TOKEN.match(text, offset):
        start, offset = offset, match.end()
        kind, found = match.lastgroup or "", match.group()
        if kind in ("space", "comment"):
            if "\n" in found:
                line += found.count("\n")
                line_start = start + found.rindex("\n") + 1
            continue
        position = Position(file, line, start - line_start + 1)
        if match.re is fact:
            yield Token("fact", found, position, False, match)
            continue
        if kind == "stray":
            raise StudioError(_STRAY_HINTS.get(found, f"unexpected character {found!r}"), position)
        if kind == "foreign":
            raise StudioError(f"{_FOREIGN[found[0]]} is not supported", position)
        whole = fact if kind == "end" else None
        yield Token(kind, found, position, text.startswith("(", offset))
    yield Token("eof", "", position)


def is_variable(word: str) -> bool:
    return word[0] == "_" or word[0].isupper()


def number(text: str, position: Position) -> Term:
    if len(text) <= MAX_DIGITS:
        if "x" in text or text.removeprefix("-").isdigit():
            return int(text, 16 if "x" in text else 10)
        if math.isfinite(value := float(text)):
            return Real(value)
    raise StudioError("this number is too large", position)


def quoted_name(quoted: str) -> str:
    return Text(unquote(quoted)) if quoted[0] == '"' else unquote(quoted)


def unquote(quoted: str) -> str:
    quote = quoted[0]
    if "\\" not in quoted and quoted.count(quote) == 2:
        return quoted[1:-1]
    return re.sub(
        rf"\\(.)|{quote}{quote}",
        lambda match: ESCAPES.get(match[1], match[0]) if match[1] else quote,
        quoted[1:-1],
    )
