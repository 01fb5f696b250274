"""What an editor must know of each notation: its tokens and its comments."""

import re
from pathlib import PurePath
from typing import NamedTuple

from cmn_studio.syntax import asp, atomese, tokens

_FLAGS = re.VERBOSE | re.DOTALL


class Dialect(NamedTuple):
    """``token`` matches at every place, and an unclosed block comment as ``stray``."""

    token: re.Pattern[str]
    comment: str
    block_opening: str


PROBLOG = Dialect(tokens.TOKEN, "%", "/*")
ANSWER_SETS = Dialect(
    re.compile(
        rf"""(?P<space>\s+)|(?P<comment>%\*.*?\*%|%(?!\*)[^\n]*)|(?P<keyword>\#\w+|not\b)
        |(?P<number>{tokens.DECIMAL})|(?P<word>[^\W\d][\w']*)|(?P<quoted>"(?:[^"\\\n]|\\.)*+")
        |(?P<punctuation>[()\[\]{{}},])|(?P<symbol>:-|:~|\.\.|[-+*/\\^<>=:;!|@&~?])
        |(?P<end>\.)|(?P<stray>.)""",
        _FLAGS,
    ),
    "%",
    "%*",
)
ATOMESE = Dialect(
    re.compile(
        rf"""(?P<space>\s+)|(?P<comment>;[^\n]*|\#\|.*?\|\#|\#(?=\s)[^\n]*)
        |(?P<variable>"\$[^"\n]*")|(?P<quoted>"(?:[^"\\\n]|\\.)*+"|'[\w$]+'?)
        |(?P<number>[+-]?{tokens.DECIMAL})|(?P<keyword>[A-Z]\w*)|(?P<name>[\w*][^\s(),;"]*)
        |(?P<punctuation>[(),])|(?P<stray>.)""",
        _FLAGS,
    ),
    ";",
    "#|",
)


def of_file(name: str) -> Dialect:
    suffix = PurePath(name).suffix.lower()
    return ATOMESE if suffix in atomese.SUFFIXES else ANSWER_SETS if suffix == ".lp" else PROBLOG


def of_query(text: str) -> Dialect:
    return ATOMESE if atomese.recognises(text) else ANSWER_SETS if asp.recognises(text) else PROBLOG
