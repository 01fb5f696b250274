"""Writes a table's relations and names as Prolog facts that can do nothing but state them."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.program import EVIDENCE, library
from cmn_studio.logic.terms import Text
from cmn_studio.logic.unsupported import refusal
from cmn_studio.syntax.operators import INFIX, PREFIX
from cmn_studio.syntax.writer import write

IS_A = "is_a"
RESERVED_NOTE = (
    "relations with a name that the engine uses, stored as triple(Head, Relation, Tail) instead"
)

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}|-?[0-9]+\.[0-9]+")
_IS_A_SPELLINGS = {"isa", "is_an"}


def fact(relation: str, *names: str) -> str:
    """Without its full stop. A reserved relation becomes an argument of ``triple``."""
    if is_reserved(relation, len(names)):
        relation, names = "triple", (names[0], relation, *names[1:])
    return f"{_functor(relation)}({', '.join(map(_constant, names))})"


@lru_cache(maxsize=2**12)
def predicate_name(relation: str) -> str:
    """``IsA``, ``is a`` and ``is-a`` are all ``is_a``."""
    spaced = _WORD_BREAK.sub(" ", unicodedata.normalize("NFC", relation))
    # Combining marks are part of a word, though \w does not match them.
    letters = (char if unicodedata.category(char)[0] in "LNM" else " " for char in spaced)
    name = "_".join("".join(letters).lower().split())
    return IS_A if name in _IS_A_SPELLINGS else name


@lru_cache(maxsize=2**12)
def is_reserved(relation: str, arity: int) -> bool:
    """Whether facts of that name would be refused, obeyed, or used in place of a built-in."""
    name = predicate_name(relation)
    key = name, arity
    return (
        not name
        or name in INFIX
        or name in PREFIX
        or key in BUILT_IN
        or key in EVIDENCE
        or key in library().predicates
        or goals.takes_goals(key)
        or refusal(key) is not None
    )


def table_name(path: Path) -> str:
    return path.name.partition(".")[0]


@lru_cache(maxsize=2**12)
def _functor(relation: str) -> str:
    return write(predicate_name(relation))


@lru_cache(maxsize=2**16)
def _constant(name: str) -> str:
    """A number only where it prints the same again, so that 007 and 1.50 stay text."""
    if _NUMBER.fullmatch(name) and ("." not in name or repr(float(name)) == name):
        return name
    return write(Text(unicodedata.normalize("NFC", name)))
