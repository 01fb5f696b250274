"""Reads CLEVR questions, as released or as the generator writes them."""

from functools import partial
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.project.formats import clevr
from cmn_studio.project.formats.clevr_programs import translate
from cmn_studio.project.formats.entries import Contents, QuestionEntry, SceneEntry
from cmn_studio.project.formats.json_values import (
    Record,
    numbers,
    optional,
    read_each,
    required,
    shown,
)
from cmn_studio.project.records import Region
from cmn_studio.syntax.notations import read_query

_TRUTH_WORDS = {"true": "yes", "false": "no"}


def read(path: Path, document: Any) -> Contents | None:
    records = clevr.records_in(document, "questions", {"question", "program", "query"})
    if records is None:
        return None
    read_question = partial(_question, default_split=clevr.file_split(document))
    questions = read_each(path, records, "question", read_question)
    scenes = _scenes(path, records, questions)
    return Contents(path, scenes=scenes, questions=questions, format="CLEVR questions")


def _scenes(path: Path, records: list[Record], questions: list[QuestionEntry]) -> list[SceneEntry]:
    """The boxes that an exported question carries, where it names a region."""
    pairs = zip(questions, records, strict=True)
    boxed = {q.image: r["regions"] for q, r in pairs if isinstance(r.get("regions"), list)}
    return [
        SceneEntry(image, None, read_each(path, regions, f"{image}: region", _region), ())
        for image, regions in boxed.items()
    ]


def _region(record: Record) -> Region:
    left, top, right, bottom = numbers(record, "bbox", 4)
    detected = record.get("detected") is True
    return Region(required(record, str, "name"), (left, top, right, bottom), detected)


def _question(record: Record, default_split: str | None) -> QuestionEntry:
    image, split = clevr.image_and_split(record, default_split)
    text = (optional(record, str, "question") or "").strip()
    try:
        query = _query(record)
    except StudioError as error:
        raise StudioError(f"{error} (in {shown(text or image)})") from None
    if not text and not query:
        raise StudioError('it needs a "question", a "program" or a "query"')
    spelt = optional(record, str, "answer") if record.get("answer_as_spelt") else None
    answer = spelt or usual_answer(record.get("answer"))
    is_correction = record.get("correction") is True and bool(query and answer)
    return QuestionEntry(image, split, text, query, answer, is_correction)


def _query(record: Record) -> str | None:
    if query := (optional(record, str, "query") or "").strip():
        read_query(query)
        return query
    program = optional(record, list, "program")
    return translate(program) if program else None


def usual_answer(value: Any) -> str | None:
    if isinstance(value, list | dict):
        raise StudioError(f'"answer" must be one value, not {shown(value)}')
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else clevr.word(str(value))
    return _TRUTH_WORDS.get(text, text) or None
