"""Reads brackets, indentation and call notation into the same nested forms."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from cmn_studio.errors import Position, StudioError
from cmn_studio.syntax.atomese.atoms import MAX_DEPTH


class Symbol(NamedTuple):
    """A bare word or number. A ``str`` is text in quotes."""

    name: str
    position: Position


class Form(NamedTuple):
    items: list[Item]
    position: Position


Item: TypeAlias = Form | Symbol | str

COMMENT = r";[^\n]*|\#\|.*?\|\#|\#!.*?!\#|\#(?=\s)[^\n]*"
_WORD = r"""[^\s(),;"']+"""
_TOKEN = re.compile(
    rf"""(?:\s|{COMMENT})*+(?:
    \((?P<node>[A-Z]\w*)[ ]"(?P<name>[^"\\\n]*)"\)
    |(?P<open>\()|(?P<close>\))|(?P<comma>,)|(?P<skip>\#;)
    |"(?P<text>(?:[^"\\]|\\.)*+)"
    |'(?P<single>[^'\n()]*)'(?![^\s,)])|'(?P<quoted>{_WORD})
    |<(?P<truth>[ ]*[\d.]+[ ,]+[\d.]+[ ]*)>
    |(?P<unended>"|\#[|!])|(?P<word>{_WORD})|(?P<other>.)|(?P<end>\Z))""",
    re.VERBOSE | re.DOTALL,
)
_MARGIN = re.compile(r"[^\S\n]+")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_FAULTS = {
    "unended": "this text or comment has no end",
    "other": "a quoted list is not supported",
    "close": "this ) closes nothing",
    "comma": "a comma separates only the arguments of a call, as in ListLink(a, b)",
}


class _Level(NamedTuple):
    indent: int
    form: Form
    inner: list[int]
    """The indent of each child so far."""


class Statement(NamedTuple):
    """An outermost item, and the part of the text that it takes."""

    item: Item
    start: int
    end: int


def read_statements(text: str, file: str) -> Iterator[Statement]:
    return _Reader(text, file).statements()


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        self._text, self._file = text, file
        self._line = 1
        self._line_start = self._counted = int(text.startswith("\ufeff"))
        self._tokens = _TOKEN.finditer(text, self._counted)
        self._token = next(self._tokens)

    def statements(self) -> Iterator[Statement]:
        levels: list[_Level] = []
        start = 0
        while self._token.lastgroup != "end":
            if self._token.lastgroup == "skip":
                self._skip(0, calls=True)
                continue
            place = self._place()
            indent = self._indent() if levels or self._token.lastgroup == "word" else 0
            while levels and indent <= levels[-1].indent:
                closed = levels.pop()
                if not levels:
                    yield Statement(closed.form, start, self._token.start())
            start = start if levels else self._counted
            item, is_open = self._line_item()
            if levels:
                self._adopt(levels[-1], item, indent, place)
            if is_open and isinstance(item, Form):
                self._check_depth(len(levels))
                levels.append(_Level(indent, item, []))
            elif not levels:
                yield Statement(item, start, self._token.start())
        yield from (Statement(level.form, start, self._token.start()) for level in levels[:1])

    def _indent(self) -> int:
        margin = _MARGIN.match(self._text, self._line_start)
        return len(margin[0].expandtabs()) if margin else 0

    def _adopt(self, level: _Level, item: Item, indent: int, place: Position) -> None:
        if level.inner and level.inner[-1] != indent:
            raise StudioError("this line is indented unlike the one that it follows", place)
        level.inner.append(indent)
        level.form.items.append(item)

    def _line_item(self) -> tuple[Item, bool]:
        """A type at the start of a line takes the rest of it, and then the indented lines."""
        first = self._item(0, calls=True)
        if not (isinstance(first, Symbol) and first.name[0].isupper()):
            return first, False
        form = Form([first], first.position)
        while self._token.lastgroup != "end" and self._place().line == first.position.line:
            self._add_next(form, 0, calls=True)
        return form, True

    def _add_next(self, form: Form, depth: int, *, calls: bool) -> None:
        if self._token.lastgroup == "skip":
            self._skip(depth, calls=calls)
        else:
            form.items.append(self._item(depth, calls=calls))

    def _skip(self, depth: int, *, calls: bool) -> None:
        """Each ``#;`` comments out one item."""
        place, pending = self._place(), 0
        while (is_mark := self._token.lastgroup == "skip") or pending:
            if self._token.lastgroup in ("end", "close"):
                raise StudioError("nothing follows this #; for it to comment out", place)
            if is_mark:
                self._token = next(self._tokens)
            else:
                self._item(depth, calls=calls)
            pending += 1 if is_mark else -1

    def _item(self, depth: int, *, calls: bool) -> Item:
        token, kind, place = self._token, self._token.lastgroup, self._place()
        if kind in _FAULTS:
            raise StudioError(_FAULTS[kind], place)
        self._token = next(self._tokens)
        if kind == "name":
            return Form([Symbol(token["node"], place), token["name"]], place)
        if kind == "open":
            return self._filled(Form([], place), depth, calls=False)
        if kind == "truth":
            words = ("stv", *token[kind].replace(",", " ").split())
            return Form([Symbol(word, place) for word in words], place)
        if kind != "word":
            return _ESCAPE.sub(lambda code: ESCAPES.get(code[1], code[1]), token[kind or 0])
        symbol = Symbol(token[kind], place)
        if not (calls and self._token[0] == "("):
            return symbol
        self._token = next(self._tokens)
        return self._filled(Form([symbol], place), depth, calls=True)

    def _filled(self, form: Form, depth: int, *, calls: bool) -> Form:
        self._check_depth(depth)
        while (kind := self._token.lastgroup) != "close":
            if kind == "end":
                raise StudioError("this ( is never closed", form.position)
            if calls and kind == "comma":
                self._token = next(self._tokens)
            else:
                self._add_next(form, depth + 1, calls=calls)
        self._token = next(self._tokens)
        return form

    def _check_depth(self, depth: int) -> None:
        if depth >= MAX_DEPTH:
            raise StudioError(f"atoms nest more than {MAX_DEPTH} deep", self._place())

    def _place(self) -> Position:
        """Of the next token."""
        token, kind = self._token, self._token.lastgroup or 0
        start = token.start("node" if kind == "name" else kind)
        start -= kind in ("name", "text", "single", "quoted", "truth")
        if lines := self._text.count("\n", self._counted, start):
            self._line += lines
            self._line_start = self._text.rindex("\n", self._counted, start) + 1
        self._counted = start
        return Position(self._file, self._line, start - self._line_start + 1)
