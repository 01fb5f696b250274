"""Rehearses what modules are surest of, so that a few corrections do not make them forget it.

People correct only mistakes. Told ten times that a thing is purple and never that one is blue,
a module would otherwise call everything purple.
"""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn

from cmn_studio.engine.graph import Choice
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.intake import Feed
from cmn_studio.explain.gradients import Belief
from cmn_studio.learn.examples import Batch, Example, choices_of, module_choices, one_of
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Term, Var, indicator, substitute
from cmn_studio.logic.unify import resolve, unify
from cmn_studio.modules.situation import Situation

REPLAY_SAMPLES, MOST_REPLAY_SAMPLES = 40, 300
_FEW_REGIONS = 4
SUREST_SHARE = 0.3

_DENIALS_PER_WORD = 200
_MOST_DENIALS = 8000
_SURE_DENIAL = 0.9
_PAIR_SAMPLES = 4
_STEADINESS = 100.0

Prediction = tuple[str | None, int]
"""A module and one of its values."""


def has_enough(situations: Sequence[Situation]) -> bool:
    """Samples of a digit or two give too little to rehearse, so more of them are taken."""
    regions = sum(len(situation.regions) for situation in situations)
    return len(situations) >= REPLAY_SAMPLES and regions > _FEW_REGIONS * len(situations)


@torch.no_grad()
def replay_batches(
    situations: Sequence[Situation], chosen: Collection[str], corrected: Sequence[Belief]
) -> list[Batch]:
    """Each value's surest predictions, as labels.

    A value is left out if the ``corrected`` beliefs overturn a prediction of it that is as sure.
    """
    overturned: defaultdict[Prediction, float] = defaultdict(float)
    for belief in corrected:
        value = belief.prior.index(confidence := max(belief.prior))
        if belief.posterior[value] < 0.5:
            key = belief.choice.module, value
            overturned[key] = max(overturned[key], confidence)
    kept: defaultdict[int, list[tuple[Choice, int]]] = defaultdict(list)
    for key, predictions in _predictions(situations, chosen).items():
        predictions.sort(key=lambda prediction: -prediction[0])
        surest = predictions[: math.ceil(SUREST_SHARE * len(predictions))]
        for _, number, choice in surest if surest[-1][0] > overturned[key] else ():
            kept[number].append((choice, key[1]))
    return _as_labels(situations, kept)


@torch.no_grad()
def denial_batches(situations: Sequence[Situation], taught: Iterable[Choice]) -> list[Batch]:
    """For each word in the ``taught`` choices, some regions that it surely does not fit."""
    kept: defaultdict[int, list[tuple[Choice, int]]] = defaultdict(list)
    for number, choice in _denials(situations, taught):
        kept[number].append((choice, 1))
    return _as_labels(situations, kept)


def _as_labels(
    situations: Sequence[Situation], kept: Mapping[int, Sequence[tuple[Choice, int]]]
) -> list[Batch]:
    examples = [
        Example("replay", situations[number], Inference([one_of(c, [v]) for c, v in some]), False)
        for number, some in kept.items()
    ]
    return [Batch(examples)] if examples else []


class _Steady(Batch):
    """Holds each choice to what the modules say now, by cross-entropy."""

    def __init__(self, examples: Sequence[Example], modules: Mapping[str, nn.Module]) -> None:
        super().__init__(examples)
        self._shares = _STEADINESS * super().log_likelihoods(self.feed(modules)).exp()

    def log_likelihoods(self, feed: Feed) -> Tensor:
        return self._shares * super().log_likelihoods(feed)


@torch.no_grad()
def steadying_batches(situations: Sequence[Situation], chosen: Collection[str]) -> list[Batch]:
    """For a module that every word depends on, where a small drift would change all answers."""
    examples = []
    for situation in situations:
        program = situation.grounder.base.program
        worded = (c for c in program.neural_clauses if c.neural and c.neural.words and c.body)
        read = {indicator(g) for c in worded for g in goals.calls(c.body or "", program.predicates)}
        clauses = (c for c in program.neural_clauses if indicator(c.heads[0]) in read)
        choices = [c for clause in clauses for c in choices_of(situation, clause, clause.heads)]
        if roots := [one_of(c, [v]) for c in choices if c.module in chosen for v in range(c.size)]:
            examples.append(Example("replay", situation, Inference(roots), False))
    return [_Steady(examples, situations[0].modules)] if examples else []


def _predictions(
    situations: Sequence[Situation], chosen: Collection[str]
) -> dict[Prediction, list[tuple[float, int, Choice]]]:
    found = defaultdict(list)
    for number, situation in enumerate(situations):
        choices = module_choices(situation, lambda n: n.module in chosen and not n.words)
        weights = situation.weights(choices)[0].split([choice.size for choice in choices])
        for choice, own in zip(choices, weights, strict=True):
            found[choice.module, int(own.argmax())].append((float(own.max()), number, choice))
    return found


def _denials(situations: Sequence[Situation], taught: Iterable[Choice]) -> list[tuple[int, Choice]]:
    """Labels mostly say what a region is, so nothing else tells a word what it is not."""
    goals: defaultdict[Clause, dict[Term, None]] = defaultdict(dict)
    for choice in taught:
        clause = choice.clause
        if clause.neural and (words := clause.neural.words) and not choice.values:
            bound = unify(clause.heads, choice.atoms) or {}
            spelt = {word: resolve(word, bound) for word in words if type(word) is Var}
            goals[clause][substitute(clause.heads[0], spelt)] = None
    found = []
    for clause, own in goals.items():
        is_relation = bool(clause.neural and len(clause.neural.inputs) > 2)
        sure = []
        for number, situation in enumerate(situations[: _PAIR_SAMPLES if is_relation else None]):
            choices = choices_of(situation, clause, own)
            denied = situation.weights(choices)[0, 1::2].tolist()
            sure += [(number, c) for c, p in zip(choices, denied, strict=True) if p > _SURE_DENIAL]
        count = min(len(sure), _DENIALS_PER_WORD * len(own), _MOST_DENIALS)
        found += random.Random(0).sample(sure, count)
    return found
