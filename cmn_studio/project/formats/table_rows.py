"""The rows of a CSV or TSV file, which may be compressed, and the header that names its columns."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple, cast

from cmn_studio.collector import paused_collector
from cmn_studio.errors import Position, StudioError
from cmn_studio.files import reporting
from cmn_studio.progress import Progress, report

MAX_ROWS = 1_000_000
OPENING_LINES = 20
"""A header is looked for this far down, past titles."""

_DELIMITERS = "\t;,"
_LINES_PER_REPORT = 20_000
_OPENING_BYTES = 2**16


class Row(NamedTuple):
    """``cells`` are trimmed, and the last is not empty."""

    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's content, unpacked, and the file itself, whose position measures progress."""
    try:
        with reporting("read", path), path.open("rb") as file:
            packed = path.suffix.lower() == ".gz"
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file, file
    except (EOFError, zlib.error):
        raise StudioError(f"{path}: the compressed file is cut short or damaged") from None
    except UnicodeDecodeError:
        raise StudioError(f"{path}: this is not UTF-8 text; save the file as UTF-8") from None


def report_reading(path: Path, line: int, file: IO[bytes]) -> None:
    if line % _LINES_PER_REPORT == 0:
        report(Progress(f"Reading {path.name}", file.tell() // 1024, path.stat().st_size // 1024))


def opening(path: Path) -> list[bytes]:
    with opened(path) as (content, _):
        return content.read(_OPENING_BYTES).splitlines()[:OPENING_LINES]


def read_rows(path: Path) -> Iterator[Row]:
    """Those that are not blank."""
    delimiter, line = _delimiter(opening(path)), 1
    with opened(path) as (content, file), TextIOWrapper(content, "utf-8-sig") as text:
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                report_reading(path, line, file)
                if cells := _trimmed(cells):
                    yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            message = f"this row cannot be read ({error}); is a quote left open?"
            raise StudioError(message, Position(str(path), line, 1)) from None


def rows_from(path: Path, line: int) -> list[Row]:
    with paused_collector():
        found = list(islice((row for row in read_rows(path) if row.line >= line), MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise StudioError(f"{path}: a table may have {MAX_ROWS:,} rows; import a part of it")
    return found


def rows_under(path: Path, header: Row) -> list[Row]:
    """Tables that were joined, or printed in pages, repeat their header."""
    return [row for row in rows_from(path, header.line + 1) if row.cells != header.cells]


def possible_headers(first: Sequence[Row], titles: Mapping[str, Sequence[str]]) -> Iterator[Row]:
    """Below a row of full width, which may be data, a header must name three columns."""
    widest, below = max((len(row.cells) for row in first), default=0), False
    for row in first:
        if not below or len(columns_of(row, titles)) >= 3:
            yield row
        below = below or len(row.cells) == widest


def columns_of(row: Row, titles: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """The column of each role that the row names. Of a role's ``titles``, the earliest wins."""
    named = [re.sub(r"[\W_]", "", cell).casefold() for cell in row.cells]
    return {
        role: named.index(found[0])
        for role, own in titles.items()
        if (found := [title for title in own if title in named])
    }


def unused_columns(header: Row, columns: Mapping[str, int]) -> list[tuple[str, str]]:
    others = [cell for index, cell in enumerate(header.cells) if index not in columns.values()]
    return [("columns that are not used", title) for title in others if title]


def check_width(path: Path, row: Row, width: int) -> None:
    if len(row.cells) > width:
        message = (
            f"this row has {len(row.cells)} cells, but the table has {width} columns; "
            "put quotes around a cell that has a comma in it"
        )
        raise fault(path, row, message)


def fault(path: Path, row: Row, message: str) -> StudioError:
    return StudioError(message, Position(str(path), row.line, 1))


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _delimiter(lines: list[bytes]) -> str:
    """The one that gives the most lines one number of cells, whatever the file's suffix."""
    unquoted = [re.sub(rb'"[^"]*"', b"", line) for line in lines]

    def agreement(delimiter: str) -> int:
        counts = Counter(filter(None, (line.count(delimiter.encode()) for line in unquoted)))
        return max(counts.values(), default=0)

    return max(_DELIMITERS, key=agreement)
