"""Colours rules and queries with the parser's own tokens."""

from PySide6.QtGui import QColor, QSyntaxHighlighter

from cmn_studio.syntax.tokens import TOKEN, is_variable
from cmn_studio.ui.style import theme

_IN_COMMENT = 1


def utf16_length(text: str) -> int:
    """Qt counts places in UTF-16 units, and Python in code points."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        # A line inside a block comment is read as if the comment opened just before it.
        prefix = "/* " if self.previousBlockState() == _IN_COMMENT else ""
        line, place = prefix + text, -len(prefix)
        self.setCurrentBlockState(0)
        for match in TOKEN.finditer(line):
            kind, token = match.lastgroup or "", match.group()
            unclosed = kind == "stray" and line.startswith("/*", match.start())
            if unclosed:
                kind, token = "comment", line[match.start() :]
                self.setCurrentBlockState(_IN_COMMENT)
            end = place + utf16_length(token)
            if colour := _colour(kind, token, opens=line.startswith("(", match.end())):
                self.setFormat(max(place, 0), end - max(place, 0), QColor(colour))
            if unclosed:
                return
            place = end


def _colour(kind: str, token: str, *, opens: bool) -> str | None:
    colours = theme.current()
    if kind == "word":
        return colours.warning if is_variable(token) else colours.accent if opens else None
    if kind in ("number", "quoted"):
        return colours.literal
    return colours.muted if kind in ("comment", "symbol", "punctuation") else None
