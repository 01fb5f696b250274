"""Turns a project's corrections, questions and labels into training examples."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cmn_studio.engine.inference import PRODUCT
from cmn_studio.errors import MissingInput
from cmn_studio.learn.examples import Example, answer_example, concept_example
from cmn_studio.progress import checkpoint, track
from cmn_studio.project.records import Question, Sample
from cmn_studio.studio.inspection import by_sample
from cmn_studio.studio.labels import concept_label
from cmn_studio.studio.situations import Situations
from cmn_studio.studio.supervision import Supervision
from cmn_studio.words import counted, listed


@dataclass
class Lessons:
    semantics: str = "auto"
    corrections: list[Example] = field(default_factory=list)
    imported: list[Example] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    unreachable: list[str] = field(default_factory=list)

    def notes(self) -> list[str]:
        notes = []
        if self.missing:
            notes.append(f"Left out, because the image is missing: {listed(self.missing)}.")
        if self.unreachable:
            reason = "because no output of the modules could give the answer"
            notes.append(f"Left out, {reason}: {listed(self.unreachable)}.")
        examples = *self.corrections, *self.imported
        if large := sum(example.inference.method == PRODUCT for example in examples):
            answers = counted(large, "answer")
            notes.append(f"Trained under product, as too large for an exact circuit: {answers}.")
        if self.imported and all(e.is_answer for e in (*self.corrections, *self.imported)):
            notes.append("Trained from answers alone, without any label of a module's output.")
        return notes


def lessons_from(situations: Situations, data: Supervision, semantics: str) -> Lessons:
    lessons, questions = Lessons(semantics), by_sample(data.questions)
    labelled = {sample.id for sample in data.labelled}
    for sample_id in track(sorted(labelled | questions.keys()), "Preparing examples"):
        sample, asked = data.samples[sample_id], questions.get(sample_id, [])
        try:
            _add(lessons, situations, sample, asked, with_labels=sample_id in labelled)
        except MissingInput:
            lessons.missing.append(sample.name)
    return lessons


def _add(
    lessons: Lessons,
    situations: Situations,
    sample: Sample,
    questions: Sequence[Question],
    *,
    with_labels: bool,
) -> None:
    situation = situations.for_labels(sample)[0]
    notes = situations.store.annotations(sample.id)
    corrected = set()
    for question in questions:
        checkpoint()
        query, answer = question.query or "", question.answer or ""
        concept = question.is_correction and concept_label(situations.program, query, answer)
        if concept:
            if concept[0] not in notes.labels:
                continue  # A later correction has replaced its label.
            corrected.add(concept[0])
        semantics = "auto" if concept else lessons.semantics
        if example := answer_example(situation, query, answer, semantics, is_concept=bool(concept)):
            (lessons.corrections if question.is_correction else lessons.imported).append(example)
        else:
            lessons.unreachable.append(f"{query} = {answer} on {sample.name}")
    if with_labels and (notes.complete or set(notes.labels) - corrected):
        example = concept_example(situation, situations.labelling(notes))
        lessons.imported += [example] if example else []
