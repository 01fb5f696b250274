"""A quick route for the plain ground facts that large files are made of.

One regular expression recognises a whole fact. Anything that it does not match, faults included,
is left to the parser.
"""

import re
import sys

from cmn_studio.errors import Position
from cmn_studio.logic.terms import Struct, Term, make_list
from cmn_studio.syntax.tokens import DECIMAL, END, QUOTED, number, quoted_name

_NAME = r"(?!not\b)[a-z]\w*+"
_CONSTANT = rf"{_NAME}|-?(?>{DECIMAL})|{QUOTED}"
_NESTING = 2


def _arguments(depth: int) -> str:
    term = _CONSTANT
    if depth:
        inner = _arguments(depth - 1)
        term = rf"{_NAME}\({inner}\)|\[(?:{inner})?\]|{_CONSTANT}"
    return rf"(?:[ \t]*+(?:{term})[ \t]*+(?:,(?![)\]])|(?=[)\]])))++"


FACT = re.compile(rf"(?:({DECIMAL})[ \t]*::[ \t]*)?({_NAME})(?:\(({_arguments(_NESTING)})\))?{END}")
_PIECE = re.compile(rf"{_NAME}\(|[\[\])]|{_CONSTANT}")


class FactReader:
    """Equal constants share one object, which halves the memory of a large file."""

    def __init__(self) -> None:
        self._constants: dict[str, Term] = {}

    def term(self, fact: re.Match[str], position: Position) -> Term:
        weight, name, args = fact.groups()
        name = sys.intern(name)
        head = Struct(name, self._arguments(args, position), position) if args else name
        return Struct("::", (self._constant(weight, position), head)) if weight else head

    def _arguments(self, text: str, position: Position) -> tuple[Term, ...]:
        outer: list[tuple[str, list[Term]]] = []
        args: list[Term] = []
        for piece in _PIECE.findall(text):
            if piece[-1] in "([":
                outer.append((sys.intern(piece[:-1]), args))
                args = []
            elif piece in (")", "]"):
                inner, (name, args) = args, outer.pop()
                args.append(Struct(name, tuple(inner), position) if name else make_list(inner))
            else:
                args.append(self._constant(piece, position))
        return tuple(args)

    def _constant(self, text: str, position: Position) -> Term:
        if (term := self._constants.get(text)) is None:
            if text[0] in "'\"":
                term = quoted_name(text)
            else:
                term = text if text[0].isalpha() else number(text, position)
            self._constants[text] = term
        return term
