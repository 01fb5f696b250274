"""clingo's parser, with its places and messages turned into ours."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from clingo import MessageCode, ast
from clingo.ast import AST, ASTType

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.clauses import Origin
from cmn_studio.syntax.asp.ground_program import File

_MESSAGE = re.compile(r"<\w+>:(\d+):(\d+)\S*: error: (.*)")
_UNSAFE = re.compile(r"<\w+>:(\d+):(\d+)\S*: note: '([^#\n]+)' is unsafe")


def unsafe(name: str, position: Position) -> StudioError:
    message = f"the variable {name} is unsafe: no positive atom of the body gives it a value"
    return StudioError(message, position)


def descendants(node: AST, kind: ASTType) -> Iterator[AST]:
    """The outermost nodes of a kind."""
    pending = [node]
    while pending:
        if (node := pending.pop()).ast_type == kind:
            yield node
            continue
        for child in (getattr(node, key) for key in reversed(node.child_keys)):
            if child is not None:
                pending.extend([child] if isinstance(child, AST) else reversed(child))


class Sources:
    """Files as one text, since clingo's places name no file when it parses a string."""

    def __init__(self, files: Sequence[File]) -> None:
        self._files = files
        self._text = "\n".join(file.text for file in files)
        self._lines = self._text.split("\n")
        self._written = "\n".join(file.written for file in files).split("\n")
        self._starts = [0, *accumulate(file.text.count("\n") + 1 for file in files[:-1])]
        self._errors: list[str] = []

    def statements(self) -> list[AST]:
        found: list[AST] = []
        with self.reporting():
            ast.parse_string(self._text, found.append, logger=self.log)
        return found

    def log(self, code: MessageCode, message: str) -> None:
        if code == MessageCode.RuntimeError:
            self._errors.append(message)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Raises the first error that clingo gave to ``log``."""
        try:
            yield
        except RuntimeError as error:
            raise self._fault(next(iter(self._errors), str(error))) from None

    def position(self, node: AST) -> Position:
        begin = node.location.begin
        return self._position(begin.line, begin.column)

    def origin(self, statement: AST) -> Origin:
        begin, end = statement.location
        lines = self._written[begin.line - 1 : end.line]
        lines[-1] = lines[-1][: self._characters(end.line, end.column)]
        lines[0] = lines[0][self._characters(begin.line, begin.column) :]
        return Origin(self._position(begin.line, begin.column), " ".join(map(str.strip, lines)))

    def _fault(self, message: str) -> StudioError:
        if match := _UNSAFE.search(message):
            return unsafe(match[3], self._position(int(match[1]), int(match[2])))
        if not (match := _MESSAGE.search(message)):
            return StudioError(f"{self._files[0].name}: {message.strip()}")
        cause = match[3].rstrip(":").replace("<EOF>", "EOF").replace("<IDENTIFIER>", "name")
        cause = re.sub("unexpected EOF.*", "unexpected end; is a full stop missing?", cause)
        return StudioError(cause, self._position(int(match[1]), int(match[2])))

    def _position(self, line: int, column: int) -> Position:
        if line > len(self._lines):
            line = self._text.rstrip().count("\n") + 1
            column = len(self._lines[line - 1].rstrip().encode()) + 1
        file = bisect_right(self._starts, line - 1) - 1
        own_line = line - self._starts[file]
        return Position(self._files[file].name, own_line, self._characters(line, column) + 1)

    def _characters(self, line: int, column: int) -> int:
        """How many stand before a column, which clingo counts in bytes."""
        text = self._lines[line - 1]
        return column - 1 if text.isascii() else len(text.encode()[: column - 1].decode())
