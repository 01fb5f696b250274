"""Reads CLEVR questions, as released or as the generator writes them."""

from functools import partial
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.project.formats import clevr
from cmn_studio.project.formats.clevr_programs import translate
from cmn_studio.project.formats.entries import Contents, QuestionEntry
from cmn_studio.project.formats.json_values import Record, optional, read_each, shown
from cmn_studio.syntax.problog import read_query

_TRUTH_WORDS = {"true": "yes", "false": "no"}


def read(path: Path, document: Any) -> Contents | None:
    records = clevr.records_in(document, "questions", {"question", "program", "query"})
    if records is None:
        return None
    read_question = partial(_question, default_split=clevr.file_split(document))
    questions = read_each(path, records, "question", read_question)
    return Contents(path, questions=questions, format="CLEVR questions")


def _question(record: Record, default_split: str | None) -> QuestionEntry:
    image, split = clevr.image_and_split(record, default_split)
    text = (optional(record, str, "question") or "").strip()
    try:
        query = _query(record)
    except StudioError as error:
        raise StudioError(f"{error} (in {shown(text or image)})") from None
    if not text and not query:
        raise StudioError('it needs a "question", a "program" or a "query"')
    return QuestionEntry(image, split, text, query, _answer(record.get("answer")))


def _query(record: Record) -> str | None:
    if query := (optional(record, str, "query") or "").strip():
        read_query(query)
        return query
    program = optional(record, list, "program")
    return translate(program) if program else None


def _answer(value: Any) -> str | None:
    if isinstance(value, list | dict):
        raise StudioError(f'"answer" must be one value, not {shown(value)}')
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else clevr.word(str(value))
    return _TRUTH_WORDS.get(text, text) or None
