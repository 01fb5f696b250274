"""Colours rules and queries with the parser's own tokens, and only the lines in view."""

from collections.abc import Callable, Iterator, Sequence

from PySide6.QtGui import QColor, QTextBlock, QTextCharFormat, QTextLayout

from cmn_studio.syntax.tokens import is_variable
from cmn_studio.ui.style import theme
from cmn_studio.ui.widgets.dialects import Dialect

_COLOURED_LENGTH = 2000
"""Of a line. Whole files on one line are usually made by programs."""


def utf16_length(text: str) -> int:
    """Qt counts places in UTF-16 units, and Python in code points."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Highlighter:
    def __init__(self, text: Callable[[], str]) -> None:
        self._text = text
        self._comments: list[range] | None = None

    def forget(self) -> None:
        self._comments = None

    def colour(self, blocks: Sequence[QTextBlock], dialect: Dialect) -> None:
        if self._comments is None:
            self._comments = list(_commented_lines(self._text(), dialect))
        for block in blocks:
            number, text = block.blockNumber(), block.text()[:_COLOURED_LENGTH]
            in_comment = any(number in lines for lines in self._comments)
            state = hash((text, dialect, in_comment, theme.current().name)) % 2**31
            if block.userState() != state:
                block.setUserState(state)
                block.layout().setFormats(list(_formats(text, dialect, in_comment=in_comment)))
                block.document().markContentsDirty(block.position(), block.length())


def _commented_lines(text: str, dialect: Dialect) -> Iterator[range]:
    """The lines, from 0, that start inside a block comment."""
    done, line = 0, 0
    while (opening := text.find(dialect.block_opening, done)) >= 0:
        # What looks like an opening may be in quotes, or in the comment of a line.
        tokens = dialect.token.finditer(text, max(done, text.rfind("\n", done, opening) + 1))
        token = next(token for token in tokens if token.end() > opening)
        end = len(text) if token.lastgroup == "stray" else token.end()
        first = line + text.count("\n", done, token.start())
        done, line = end, first + text.count("\n", token.start(), end)
        if line > first:
            yield range(first + 1, line + 1)


def _formats(text: str, dialect: Dialect, *, in_comment: bool) -> Iterator[QTextLayout.FormatRange]:
    # A line inside a block comment is read as if the comment opened just before it.
    prefix = f"{dialect.block_opening} " if in_comment else ""
    line, place = prefix + text, -len(prefix)
    for match in dialect.token.finditer(line):
        kind, token = match.lastgroup or "", match.group()
        if unclosed := kind == "stray" and line.startswith(dialect.block_opening, match.start()):
            kind, token = "comment", line[match.start() :]
        end = place + utf16_length(token)
        if colour := _colour(kind, token, opens=line.startswith("(", match.end())):
            yield _range(max(place, 0), end, colour)
        if unclosed:
            return
        place = end


def _range(start: int, end: int, colour: str) -> QTextLayout.FormatRange:
    style, span = QTextCharFormat(), QTextLayout.FormatRange()
    style.setForeground(QColor(colour))
    span.start, span.length, span.format = start, end - start, style
    return span


def _colour(kind: str, token: str, *, opens: bool) -> str | None:
    colours = theme.current()
    if kind == "word":
        return colours.warning if is_variable(token) else colours.accent if opens else None
    if kind in ("keyword", "variable"):
        return colours.accent if kind == "keyword" else colours.warning
    if kind in ("number", "quoted"):
        return colours.literal
    return colours.muted if kind in ("comment", "symbol", "punctuation") else None
