"""Splits ProbLog text into tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cmn_studio.errors import Position, StudioError

TOKEN = re.compile(
    r"""(?P<space>\s+)
    |(?P<comment>%[^\n]*|/\*.*?\*/)
    |(?P<number>0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|(?<!\w)\.[0-9]+)
    |(?P<word>[^\W\d]\w*)
    |(?P<quoted>'(?:[^'\\\n]|\\.|'')*+'|"(?:[^"\\\n]|\\.|"")*+")
    |(?P<punctuation>[()\[\],|])
    |(?P<end>\.(?=\s|%|/\*|\Z))
    |(?P<symbol>(?!/\*)(?:=\.\.|=:=|=\\=|\\==|@=<|@>=|:-|\?-|<-(?![0-9])|->|::|\\\+|\\=|==|=<|>=
        |@<|@>|//|\*\*|<<|>>|/\\|\\/|[-+*/\\^<>=:;!]))
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
"""Matches at every place, so that an editor can highlight faulty text with it too."""

ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}

_STRAY_HINTS = {
    "'": "this quote is never closed",
    '"': "this quote is never closed",
    "/": "this comment is never closed",
    ".": "a full stop must be followed by a space or a new line",
    "#": "unexpected '#'; comments start with %",
    **dict.fromkeys("‘’“”", "this is a typographic quote; use a plain ' or \""),
}


class Token(NamedTuple):
    kind: str
    text: str
    position: Position
    opens: bool = False
    """Whether a bracket follows at once, which makes a name a functor."""


def tokenize(text: str, file: str) -> Iterator[Token]:
    """The tokens of a text, closed by one of kind ``eof``."""
    line, line_start = 1, 0
    after_last = Position(file, 1, 1)
    for match in TOKEN.finditer(text):
        kind, found = match.lastgroup or "", match.group()
        if kind in ("space", "comment"):
            if "\n" in found:
                line += found.count("\n")
                line_start = match.start() + found.rindex("\n") + 1
            continue
        position = after_last = Position(file, line, match.start() - line_start + 1)
        if kind == "stray":
            raise StudioError(_STRAY_HINTS.get(found, f"unexpected character {found!r}"), position)
        yield Token(kind, found, position, text.startswith("(", match.end()))
    yield Token("eof", "", after_last)


def is_variable(word: str) -> bool:
    return word[0] == "_" or word[0].isupper()


def unquote(quoted: str) -> str:
    quote = quoted[0]
    return re.sub(
        rf"\\(.)|{quote}{quote}",
        lambda match: ESCAPES.get(match[1], match[0]) if match[1] else quote,
        quoted[1:-1],
    )
