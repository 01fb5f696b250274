"""Decides what a fine-tuning run learns from, and what it is judged on."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from cmn_studio.project.records import Question, Sample
from cmn_studio.project.store import Store

HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class Supervision:
    """No sample is on both sides, and nor is any image of a sample that has several."""

    questions: list[Question]
    labelled: list[Sample]
    pool: list[Sample]
    """Every sample that may train, with or without labels."""
    held_out: list[Question]
    samples: dict[int, Sample]
    leaking: Sequence[Sample] = ()
    """Would train, but for an image that a held-out sample has too."""


def answered(question: Question) -> bool:
    return bool(question.query and question.answer)


def divide(store: Store, *, every_correction: bool) -> Supervision:
    """``val`` and ``test`` samples are held out; ``every_correction`` trains on corrected ``val``.

    Where they have no questions, a stable fifth of the uncorrected samples is held out instead.
    """
    samples = {sample.id: sample for sample in store.samples()}
    stored = [question for question in store.questions() if answered(question)]
    corrected = {question.sample_id for question in stored if question.is_correction}
    # The newest correction of a query has the last word.
    ordered = sorted(stored, key=lambda question: question.is_correction)
    questions = list({(q.sample_id, q.query): q for q in ordered}.values())
    held = {
        id_
        for id_, sample in samples.items()
        if sample.split == "test"
        or (sample.split == "val" and not (every_correction and id_ in corrected))
    }
    if not any(question.sample_id in held for question in questions):
        asked = {question.sample_id for question in questions}
        drawn = {id_ for id_ in asked - corrected if _drawn(samples[id_])}
        held |= drawn - _sharing(samples, asked - drawn)
    leaking = _sharing(samples, held)
    untrained = held | leaking
    # Training on a corrected val sample is no reason to train on its imported answers too.
    training = [
        q
        for q in questions
        if q.sample_id not in untrained and (q.is_correction or samples[q.sample_id].split != "val")
    ]
    pool = [
        sample for id_, sample in samples.items() if id_ not in untrained and sample.split != "val"
    ]
    labelled = store.labelled_samples()
    held_out = [question for question in questions if question.sample_id in held]
    return Supervision(
        training,
        [sample for sample in pool if sample.id in labelled],
        [sample for sample in pool if all(each.path for each in sample.inputs)],
        held_out,
        samples,
        [samples[id_] for id_ in sorted(leaking & (labelled | {q.sample_id for q in questions}))],
    )


def _sharing(samples: dict[int, Sample], side: set[int]) -> set[int]:
    """The other samples that have an image in common with this side, where either has several."""
    everywhere, in_parts = set[str](), set[str]()
    for sample in map(samples.__getitem__, side):
        everywhere.update(_hashes(sample))
        in_parts.update(_hashes(sample) if sample.has_parts else ())
    return {
        id_
        for id_, sample in samples.items()
        if id_ not in side
        and not (everywhere if sample.has_parts else in_parts).isdisjoint(_hashes(sample))
    }


def _hashes(sample: Sample) -> list[str]:
    return [each.content_hash for each in sample.inputs if each.content_hash]


def _drawn(sample: Sample) -> bool:
    """By content where it is known, which survives renaming and keeps copies together."""
    identity = sample.inputs[0].content_hash or sample.name
    return zlib.crc32(identity.encode()) % HELD_OUT_ONE_IN == 0
