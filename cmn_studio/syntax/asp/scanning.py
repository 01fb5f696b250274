"""What must be settled before clingo sees a text: NeurASP's own syntax, and what is refused.

clingo's parser would follow ``#include``, wrap large integers, and abort on some characters.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cmn_studio.errors import Position, StudioError
from cmn_studio.syntax.asp.ground_program import File
from cmn_studio.syntax.asp.symbols import LARGEST_INTEGER

MAX_NESTING = 150
MAX_OPERATORS = 2000
"""In one literal. clingo recurses on them, and would overflow its stack."""
_OPERATORS = frozenset([*"+-*/\\^&?~|", ".."])
_STRING = r'"(?:[^\\"\n\0]|\\["\\n])*"'
_COMMENT = re.compile(rf"{_STRING}|%\*|%.*|#!.*|\ufeff")
_IN_BLOCK = re.compile(r"%\*|\*%|%.*")
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})|(?P<real>\d+\.\d+(?:[eE]-?\d+)?|\d+[eE]-\d+)"
    r"|(?P<integer>0x[0-9a-fA-F]+|\d+)|(?P<word>#?[\w']+)|\.\.|:~|::|\\\+|\S",
    re.ASCII,
)
_OPTIMISING = "; the probabilities alone rank the stable models"
_REFUSED = {
    "#script": "#script is not supported; a program runs no code",
    "#include": "#include is not supported; a program reads no other file, so give them all",
    ":~": f"weak constraints are not supported{_OPTIMISING}",
    "::": "write a probabilistic rule as 0.6 heads; 0.4 tails. or put it in a .pl file",
    "\\+": "write not in an answer-set program",
    **{
        name: f"{name} is not supported{_OPTIMISING}"
        for name in ("#minimize", "#minimise", "#maximize", "#maximise")
    },
    **{
        name: f"{name} is not supported"
        for name in ("#external", "#heuristic", "#edge", "#project", "#theory")
    },
}


class Alternative(NamedTuple):
    probability: float
    is_learnable: bool
    atom: str
    position: Position


class Scanner:
    """``file`` is the text for clingo, which lacks the ``probabilistic`` rules."""

    def __init__(self, text: str, name: str) -> None:
        self._name = name
        self._text = text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._kept = list(text)
        self._counted = 0, 1
        self.probabilistic: list[list[Alternative]] = []
        self._blank_comments()
        for tokens in self._statements("".join(self._kept)):
            has_comma = [token[0] for token in tokens[:2]] == ["0", ","]
            if tokens[0][0] == "@" or tokens[0].lastgroup == "real" or has_comma:
                self.probabilistic.append(self._alternatives(tokens))
            else:
                self._prepare(tokens)
        self.file = File(name, "".join(self._kept), text)

    def _position(self, offset: int) -> Position:
        start, line = self._counted if self._counted[0] <= offset else (0, 1)
        self._counted = offset, line + self._text.count("\n", start, offset)
        return Position(self._name, self._counted[1], offset - self._text.rfind("\n", 0, offset))

    def _fault(self, message: str, token: re.Match[str]) -> StudioError:
        return StudioError(message, self._position(token.start()))

    def _blank(self, start: int, end: int) -> None:
        self._kept[start:end] = re.sub(r"[^\n]", " ", self._text[start:end])

    def _blank_comments(self) -> None:
        end = 0
        while match := _COMMENT.search(self._text, end):
            end = self._block_end(match) if match[0] == "%*" else match.end()
            if match[0][0] != '"':
                self._blank(match.start(), end)

    def _block_end(self, opening: re.Match[str]) -> int:
        depth = 0
        for match in _IN_BLOCK.finditer(self._text, opening.start()):
            if not (depth := depth + {"%*": 1, "*%": -1}.get(match[0], 0)):
                return match.end()
        raise self._fault("this comment is never closed by *%", opening)

    def _statements(self, text: str) -> Iterator[list[re.Match[str]]]:
        tokens, depth, operators = [], 0, 0
        for token in _TOKEN.finditer(text):
            self._check(token)
            tokens.append(token)
            if (depth := depth + (token[0] == "(") - (token[0] == ")")) > MAX_NESTING:
                raise self._fault(f"brackets nest more than {MAX_NESTING} deep", token)
            operators = (
                0 if token[0] in ",;." and not depth else operators + (token[0] in _OPERATORS)
            )
            if operators > MAX_OPERATORS:
                raise self._fault(f"a literal has more than {MAX_OPERATORS:,} operators", token)
            if token[0] == ".":
                yield tokens
                tokens, depth = [], 0
        if tokens:
            yield tokens

    def _check(self, token: re.Match[str]) -> None:
        text, kind = token[0], token.lastgroup
        # clingo would also take the start of a longer word.
        for name in _REFUSED if text[0] in "#:\\" else ():
            if text.startswith(name):
                raise self._fault(_REFUSED[name], token)
        if text == '"':
            raise self._fault("this string is never closed, or has an unknown \\ in it", token)
        if kind != "string" and not (text.isascii() and text.isprintable()):
            raise self._fault(f"{text!r} can stand only in a quoted string or a comment", token)
        if kind == "integer" and (
            len(text) > 20 or int(text, 16 if "x" in text else 10) > LARGEST_INTEGER
        ):
            raise self._fault(f"an integer is at most {LARGEST_INTEGER:,} here", token)

    def _prepare(self, tokens: list[re.Match[str]]) -> None:
        """The values of an ``nn`` atom become a tuple."""
        for token in tokens:
            if token[0] == "@":
                raise self._fault("@ functions are not supported; a program runs no code", token)
            if token.lastgroup == "real":
                message = "a decimal number can stand only before each atom of a probabilistic rule"
                raise self._fault(message, token)
            if tokens[0][0] == "nn" and token[0] in "[]":
                self._kept[token.start()] = "(" if token[0] == "[" else ")"

    def _alternatives(self, tokens: list[re.Match[str]]) -> list[Alternative]:
        if tokens[-1][0] != ".":
            raise self._fault("this probabilistic rule lacks its full stop", tokens[0])
        self._blank(tokens[0].start(), tokens[-1].end())
        ends = [place for place, token in enumerate(tokens) if token[0] in ";."]
        starts = [0, *(end + 1 for end in ends)]
        return [self._alternative(tokens[a : b + 1]) for a, b in zip(starts, ends, strict=False)]

    def _alternative(self, tokens: list[re.Match[str]]) -> Alternative:
        """The last token is the one that ends it."""
        is_learnable = tokens[0][0] == "@"
        number, *atom = tokens[is_learnable:]
        if number.lastgroup not in ("real", "integer") or "x" in number[0] or len(atom) < 2:
            raise self._fault("write a probability and an atom, as in 0.6 heads", tokens[0])
        if atom[0][0] == ",":
            raise self._fault("write a probability with a decimal point, not a comma", number)
        text = " ".join(token[0] for token in atom[:-1])
        return Alternative(float(number[0]), is_learnable, text, self._position(tokens[0].start()))
