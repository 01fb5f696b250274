"""Answers the stored questions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from torch import nn

from cmn_studio.engine.semantics import brief_budget
from cmn_studio.errors import MissingInput, UnlearntWord
from cmn_studio.explain import answers
from cmn_studio.progress import checkpoint, track
from cmn_studio.project.records import Question
from cmn_studio.studio.situations import Situations
from cmn_studio.studio.views import Evaluation, Facts, Outcome


def evaluate(
    situations: Situations,
    questions: Sequence[Question],
    facts: Facts,
    semantics: str,
    modules: Mapping[str, nn.Module] | None = None,
    activity: str = "Answering questions",
) -> Evaluation:
    """``modules`` stand in for the project's own."""
    store = situations.store
    samples = {sample.id: sample for sample in store.samples()}
    labelled = store.labelled_samples() if facts == "labels" else samples
    outcomes = []
    for sample_id, asked in track(list(by_sample(questions).items()), activity):
        try:
            situation = situations.of(samples[sample_id], facts)[0]
        except MissingInput:
            continue
        situation = replace(situation, modules=modules or situation.modules)
        for question in asked if sample_id in labelled else ():
            checkpoint()
            query, expected = question.query or "", question.answer or ""
            try:
                result = answers.ask(situation, query, semantics, brief_budget(semantics), most=1)
                best, exact = result.best, result.method == "exact"
            except UnlearntWord:
                best, exact = None, True
            name = samples[sample_id].name
            outcomes.append(Outcome(question.id, name, question.text, query, expected, best, exact))
    return Evaluation(tuple(outcomes), len(questions) - len(outcomes))


def by_sample(questions: Sequence[Question]) -> dict[int, list[Question]]:
    grouped = defaultdict(list)
    for question in questions:
        grouped[question.sample_id].append(question)
    return grouped
