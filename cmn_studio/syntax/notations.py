"""Chooses the reader for a file or a query. Every notation is read into the same clauses."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from types import MappingProxyType

from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Term
from cmn_studio.syntax import asp, atomese, problog

_READERS = {
    ".pl": problog.read_clauses,
    ".scm": atomese.read_clauses,
    ".atomese": atomese.read_clauses,
    ".lp": asp.read_clauses,
}
SUFFIXES = tuple(_READERS)
NAMES = {".pl": "Prolog", ".lp": "NeurASP", **dict.fromkeys(atomese.SUFFIXES, "Atomese")}


def read_clauses(text: str, file: str) -> list[Clause]:
    """By the file's ending, or by the text where that is none of ``SUFFIXES``."""
    return _READERS.get(PurePath(file).suffix.lower(), _read_unnamed)(text, file)


def _read_unnamed(text: str, file: str) -> list[Clause]:
    if atomese.recognises(text):
        return atomese.read_clauses(text, file)
    try:
        return problog.read_clauses(text, file)
    except StudioError as error:
        if not asp.resembles_program(text):
            raise
        hint = "if this is an answer-set program, give it a name that ends in .lp"
        raise StudioError(f"{error.message}; {hint}", error.position) from None


def linked(files: Iterable[Sequence[Clause]]) -> list[Clause]:
    """The clauses of all files, with what a notation can only work out from all of them."""
    clauses = [clause for own in files for clause in own]
    return asp.link(atomese.link(clauses, asp.mentioned(clauses)))


def read_query(
    text: str, predicates: Mapping[Indicator, Sequence[Clause]] = MappingProxyType({})
) -> Term:
    """A goal in any notation. It may use what a program's ``predicates`` define."""
    if atomese.recognises(text):
        return atomese.read_query(text, predicates)
    if asp.recognises(text):
        return asp.read_query(text, predicates)
    return asp.with_constants(problog.read_query(text), predicates)
