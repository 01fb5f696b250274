"""Reads a CSV or TSV file as a ConceptNet dump, as samples, as questions, or as triples."""

from itertools import islice
from pathlib import Path

from cmn_studio.project.formats import conceptnet, question_table, sample_table, triples
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.table_rows import OPENING_LINES, opening, read_rows

_TEXT_SUFFIX = ".txt"


def read(path: Path) -> Contents | None:
    """Most ``.txt`` files are no tables, so one counts only if tabs part its cells."""
    lines = opening(path)
    if dump := conceptnet.read(path, lines):
        return dump
    if path.suffix.lower() == _TEXT_SUFFIX and not _is_tabbed(lines):
        return None
    first = list(islice(read_rows(path), OPENING_LINES))
    readers = sample_table.read, question_table.read, triples.read
    return next(filter(None, (read(path, first) for read in readers)), None)


def _is_tabbed(lines: list[bytes]) -> bool:
    filled = [line.strip() for line in lines if line.strip()]
    return 2 * sum(line.count(b"\t") >= 2 for line in filled) > len(filled)
