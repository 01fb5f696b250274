"""Answers the stored questions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from torch import nn

from cmn_studio.engine.semantics import brief_budget
from cmn_studio.errors import MissingInput, UnlearntWord
from cmn_studio.explain import answers
from cmn_studio.explain.views import Result
from cmn_studio.modules.situation import Situation
from cmn_studio.progress import Progress, checkpoint, report, track
from cmn_studio.project.records import Question
from cmn_studio.studio.retrieval import Retrieval
from cmn_studio.studio.situations import Situations
from cmn_studio.studio.views import Evaluation, Facts, Outcome

_MANY = 100

_Verdict = tuple[str | None, bool]
"""The best answer, and whether it was ranked by exact probabilities."""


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
    asked = [q for some in by_sample(questions).values() for q in some if q.sample_id in labelled]
    found: dict[int, _Verdict] = {}
    for query, some in _common(asked).items() if facts == "modules" else ():
        retrieval = Retrieval(situations, query, facts, semantics, 1, modules)
        chunks = retrieval.chunks([samples[sample_id] for sample_id in by_sample(some)])
        verdicts: dict[str | None, _Verdict] = {}
        with suppress(UnlearntWord):
            for results in chunks:
                verdicts.update((result.image, _verdict(result)) for result in results)
                report(Progress(activity, len(verdicts), len(some)))
        names = ((question.id, samples[question.sample_id].name) for question in some)
        found.update((id_, verdicts[name]) for id_, name in names if name in verdicts)
    rest = by_sample([question for question in asked if question.id not in found])
    for sample_id, own in track(list(rest.items()), activity):
        with suppress(MissingInput):
            situation = situations.of(samples[sample_id], facts)[0]
            situation = replace(situation, modules=modules or situation.modules)
            found.update((q.id, _answer(situation, q.query or "", semantics)) for q in own)
    outcomes = tuple(
        Outcome(
            q.id, samples[q.sample_id].name, q.text, q.query or "", q.answer or "", *found[q.id]
        )
        for q in asked
        if q.id in found
    )
    return Evaluation(outcomes, len(questions) - len(outcomes))


def _common(questions: Sequence[Question]) -> dict[str, list[Question]]:
    """By query, those that so many samples are asked that it pays to answer them together."""
    grouped = defaultdict(list)
    for question in questions:
        grouped[question.query or ""].append(question)
    return {query: some for query, some in grouped.items() if len(some) >= _MANY}


def _answer(situation: Situation, query: str, semantics: str) -> _Verdict:
    checkpoint()
    try:
        return _verdict(answers.ask(situation, query, semantics, brief_budget(semantics), most=1))
    except UnlearntWord:
        return None, True


def _verdict(result: Result) -> _Verdict:
    return result.best, result.method == "exact"


def by_sample(questions: Sequence[Question]) -> dict[int, list[Question]]:
    grouped = defaultdict(list)
    for question in questions:
        grouped[question.sample_id].append(question)
    return grouped
