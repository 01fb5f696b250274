"""Reads GQA questions. One whose program has no translation keeps its text and answer."""

from functools import partial
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.clevr_questions import usual_answer
from cmn_studio.project.formats.entries import Contents, QuestionEntry
from cmn_studio.project.formats.gqa_programs import Untranslatable, translate
from cmn_studio.project.formats.gqa_records import first_record, image_name, read_by_id
from cmn_studio.project.formats.json_values import Record, optional, required


def read(path: Path, document: Any) -> Contents | None:
    if not {"imageId", "question"} <= first_record(document).keys():
        return None
    skipped: list[tuple[str, str]] = []
    questions = read_by_id(path, document, "question", partial(_question, skipped))
    return Contents(path, questions=questions, skipped=skipped, format="GQA questions")


def _question(skipped: list[tuple[str, str]], id_: str, record: Record) -> QuestionEntry:
    if type(image_id := record.get("imageId")) not in (str, int) or image_id == "":
        raise StudioError('"imageId" must name an image')
    text, query = required(record, str, "question").strip(), None
    try:
        query = translate(optional(record, list, "semantic") or [])
    except Untranslatable as refusal:
        skipped.append((f"queries of questions imported as text only, since {refusal}", id_))
    answer = usual_answer(record.get("answer"))
    return QuestionEntry(image_name(str(image_id)), None, text, query, answer)
