"""Rehearses what modules are surest of, so that a few corrections do not make them forget it.

People correct only mistakes. Told ten times that a thing is purple and never that one is blue,
a module would otherwise call everything purple.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

import torch

from cmn_studio.engine.graph import Choice
from cmn_studio.engine.inference import Inference
from cmn_studio.explain.gradients import Belief
from cmn_studio.learn.examples import Batch, Example, module_choices, one_of
from cmn_studio.modules.situation import Situation

REPLAY_SAMPLES = 40
SUREST_SHARE = 0.3

Prediction = tuple[str | None, int]
"""A module and one of its values."""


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
    examples = [
        Example("replay", situations[number], Inference([one_of(c, [v]) for c, v in some]), False)
        for number, some in kept.items()
    ]
    return [Batch(examples)] if examples else []


def _predictions(
    situations: Sequence[Situation], chosen: Collection[str]
) -> dict[Prediction, list[tuple[float, int, Choice]]]:
    found = defaultdict(list)
    for number, situation in enumerate(situations):
        choices = module_choices(situation, lambda neural: neural.module in chosen)
        weights = situation.weights(choices)[0].split([choice.size for choice in choices])
        for choice, own in zip(choices, weights, strict=True):
            found[choice.module, int(own.argmax())].append((float(own.max()), number, choice))
    return found
