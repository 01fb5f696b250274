"""Writes a project's questions and corrections as a CLEVR question file."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.files import write_atomically
from cmn_studio.progress import track
from cmn_studio.project.exports.questions_programs import program_of
from cmn_studio.project.formats.clevr_questions import usual_answer
from cmn_studio.project.records import ExportReport, Question, Sample
from cmn_studio.project.store import Store

_REGION_NAME = re.compile(r"\bo[0-9]+\b")


def write(store: Store, out: Path) -> ExportReport:
    """Corrections come last, since the last answer to a query is the one that is learnt."""
    questions = sorted(store.questions(), key=lambda question: question.is_correction)
    if not questions:
        raise StudioError("the project has no questions or corrections to export")
    samples = {sample.id: (index, sample) for index, sample in enumerate(store.samples())}
    programs, records = cache(program_of), []
    for index, question in enumerate(track(questions, "Writing questions")):
        image_index, sample = samples[question.sample_id]
        record = {
            "question_index": index,
            "image_index": image_index,
            **_fields(question, sample),
            "program": programs(question.query) if question.query else None,
            "regions": _regions(store, question),
        }
        records.append(json.dumps({k: v for k, v in record.items() if v is not None}))
    write_atomically(out, ('{"questions": [\n' + ",\n".join(records) + "\n]}\n").encode())
    corrections = sum(question.is_correction for question in questions)
    written = {"questions": len(questions) - corrections, "corrections": corrections}
    return ExportReport((out,), {kind: number for kind, number in written.items() if number})


def _fields(question: Question, sample: Sample) -> dict[str, Any]:
    return {
        "image_filename": sample.name,
        "split": sample.split,
        "question": question.text,
        "query": question.query,
        "answer": question.answer,
        "answer_as_spelt": usual_answer(question.answer) != question.answer or None,
        "correction": question.is_correction or None,
    }


def _regions(store: Store, question: Question) -> list[dict[str, Any]] | None:
    """A question that names a region means nothing without the image's boxes."""
    if not _REGION_NAME.search(f"{question.query} {question.answer}"):
        return None
    regions = store.annotations(question.sample_id).regions
    return [{"name": r.name, "bbox": r.box, "detected": r.detected} for r in regions] or None
