"""Asking about samples: one, all of them, or each with its stored questions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch
from torch import nn

from cmn_studio.engine.graph import Choice
from cmn_studio.engine.questions import NO, YES
from cmn_studio.engine.semantics import INTERACTIVE_BUDGET, Budget
from cmn_studio.errors import MissingInput
from cmn_studio.explain import answers
from cmn_studio.explain.views import Result
from cmn_studio.learn.examples import module_choices
from cmn_studio.logic.terms import Var, arguments, compound, indicator
from cmn_studio.modules.situation import Labelling
from cmn_studio.progress import checkpoint, track
from cmn_studio.project.records import Question, Sample
from cmn_studio.studio.situations import Situations
from cmn_studio.studio.views import Concept, Evaluation, Facts, Outcome, RegionView
from cmn_studio.syntax.writer import write


def brief_budget(semantics: str) -> Budget | None:
    """For work that someone waits on, or that repeats for each sample."""
    return None if semantics == "exact" else INTERACTIVE_BUDGET


def ask_all(
    situations: Situations, samples: Sequence[Sample], query: str, facts: Facts, semantics: str
) -> list[Result]:
    """Best first. Samples whose image is missing are left out, unless all are."""
    results, missing = [], None
    for sample in track(samples, "Asking each image"):
        try:
            situation = situations.of(sample, facts)[0]
        except MissingInput as error:
            missing = error
        else:
            results.append(answers.ask(situation, query, semantics, brief_budget(semantics)))
    if missing and not results:
        raise missing
    return sorted(results, key=lambda r: [a.rank for a in r.answers[:1]], reverse=True)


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
            result = answers.ask(situation, query, semantics, brief_budget(semantics))
            name, exact = samples[sample_id].name, result.method == "exact"
            outcomes.append(
                Outcome(question.id, name, question.text, query, expected, result.best, exact)
            )
    return Evaluation(tuple(outcomes), len(questions) - len(outcomes))


def by_sample(questions: Sequence[Question]) -> dict[int, list[Question]]:
    grouped = defaultdict(list)
    for question in questions:
        grouped[question.sample_id].append(question)
    return grouped


@torch.no_grad()
def region_views(situations: Situations, sample: Sample, facts: Facts) -> tuple[RegionView, ...]:
    situation, regions = situations.of(sample, facts)
    labelling = situations.labelling(situations.store.annotations(sample.id))
    choices = module_choices(situation, lambda neural: len(neural.inputs) == 1)
    weights = situation.weights(choices)[0].split([choice.size for choice in choices])
    concepts = defaultdict(list)
    for choice, own in zip(choices, weights, strict=True):
        for name in situation.regions_in(choice.atoms[0])[:1]:
            concepts[name].append(_concept(choice, own.tolist(), labelling))
    return tuple(RegionView(r.name, r.box, tuple(concepts[r.name])) for r in regions)


def _concept(choice: Choice, weights: Sequence[float], labelling: Labelling) -> Concept:
    name = indicator(choice.atoms[0])[0]
    values = [str(value) for value in choice.values] or [YES, NO]
    columns = zip(*map(arguments, choice.atoms), strict=True)
    asked = compound(name, [same[0] if len(set(same)) == 1 else Var("Value") for same in columns])
    allowed = labelling.allowed(choice) or []
    label = values[allowed[0]] if len(allowed) == 1 else None
    options = dict(zip(values, weights, strict=False))
    return Concept(name, choice.module or "", write(asked, spaced=True), options, label)
