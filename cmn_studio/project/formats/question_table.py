"""Reads a table of questions: an image, a question or a query, an answer and a split."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.plugin import Split
from cmn_studio.progress import track
from cmn_studio.project.formats import table_rows
from cmn_studio.project.formats.clevr_questions import usual_answer
from cmn_studio.project.formats.entries import Contents, QuestionEntry
from cmn_studio.project.formats.table_rows import Row
from cmn_studio.syntax.notations import read_query

TITLES = {
    "image": ("image", "imagefilename", "imagefile", "imagename", "imagepath", "filename", "file",
              "path", "photo", "picture", "img", "imageid", "images"),
    "text": ("question", "questiontext", "questions", "text"),
    "query": ("query", "queries"),
    "answer": ("answer", "answers", "expectedanswer", "correctanswer", "expected", "label"),
    "split": ("split", "set", "subset"),
}  # fmt: skip
_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_WHOLE_NUMBER = re.compile(r"([0-9]+)[.,]00?")


def read(path: Path, first: Sequence[Row]) -> Contents | None:
    """``first`` has the table's opening rows."""
    for header in table_rows.possible_headers(first, TITLES):
        columns = table_rows.columns_of(header, TITLES)
        if columns.keys() & {"text", "query"} and columns.keys() & {"image", "answer"}:
            return _read_under(path, header, columns)
    return None


def _read_under(path: Path, header: Row, columns: Mapping[str, int]) -> Contents:
    if "image" not in columns:
        raise table_rows.fault(path, header, "a table of questions needs a column named image")
    questions, skipped = [], table_rows.unused_columns(header, columns)
    for row in track(table_rows.rows_under(path, header), f"Reading {path.name}"):
        table_rows.check_width(path, row, len(header.cells))
        cells = {role: row.cell(columns.get(role)) for role in TITLES}
        if not (cells["text"] or cells["query"]):
            skipped.append(("rows with no question", f"{path.name}:{row.line}"))
        else:
            try:
                questions.append(question_of(**cells))
            except StudioError as error:
                raise table_rows.fault(path, row, str(error)) from None
    return Contents(path, questions=questions, skipped=skipped, format="CSV questions")


def question_of(image: str, text: str, query: str, answer: str, split: str) -> QuestionEntry:
    if not image:
        raise StudioError("this question names no image")
    if query:
        _check(query)
    # A spreadsheet may give a count decimals.
    count = _WHOLE_NUMBER.fullmatch(answer)
    usual = usual_answer(count[1] if count else answer)
    return QuestionEntry(image, split_of(split), text, query or None, usual)


def split_of(cell: str) -> Split | None:
    if cell and cell.lower() not in _SPLITS:
        raise StudioError(f"a split is train, val or test, not {cell!r}")
    return _SPLITS.get(cell.lower())


@lru_cache(maxsize=64)
def _check(query: str) -> None:
    try:
        read_query(query)
    except StudioError as error:
        place = f" at character {error.position.column}" if error.position else ""
        raise StudioError(f"the query {query!r} has a fault{place}: {error.message}") from None
