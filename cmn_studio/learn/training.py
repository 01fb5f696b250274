"""Fine-tunes modules by gradient descent through the reasoner."""

import copy
import math
import random
from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn

from cmn_studio.errors import StudioError
from cmn_studio.learn.curves import CurvePoint
from cmn_studio.learn.examples import Batch, Example
from cmn_studio.progress import Progress, report, track

BATCH_EXAMPLES = 64
LEAST_STEPS = 150
LEAST_EPOCHS = 8
LEARNING_RATE = 0.01
ANCHOR = 0.5
"""The cost of moving from the old weights, against the sum of the examples' losses. A few
examples then change no more than they must, and many outweigh it."""
REPLAY = 3.0
"""The weight of the replay's mean loss. Past ``_FEW_EXAMPLES`` it fades in the same way."""
_FEW_EXAMPLES = 30


def make_batches(examples: Sequence[Example]) -> list[Batch]:
    shuffled = random.Random(0).sample(list(examples), len(examples))
    count = math.ceil(len(shuffled) / BATCH_EXAMPLES)
    return [Batch(shuffled[start::count]) for start in track(range(count), "Batching examples")]


def fine_tune(
    batches: Sequence[Batch],
    modules: Mapping[str, nn.Module],
    chosen: Sequence[str],
    replay: Batch | None = None,
    steps: int | None = None,
) -> dict[str, nn.Module]:
    """Copies of all modules, in which the chosen ones are trained."""
    tuned = copy.deepcopy(dict(modules))
    for name in tuned.keys() - set(chosen):
        tuned[name].requires_grad_(False)
    own = {name: [p for p in tuned[name].parameters() if p.requires_grad] for name in chosen}
    parameters = [parameter for some in own.values() for parameter in some]
    anchors = [parameter.detach().clone() for parameter in parameters]
    steps = steps or max(LEAST_STEPS, LEAST_EPOCHS * len(batches))
    optimiser = torch.optim.Adam(parameters, LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    examples = sum(len(batch.examples) for batch in batches)
    anchor, rehearsal = ANCHOR / examples, REPLAY * min(1, _FEW_EXAMPLES / examples)
    for step, batch in zip(range(steps), _epochs(batches), strict=False):
        logs = batch.log_likelihoods(batch.weights(tuned))
        _check_finite(logs, batch)
        drift = sum(
            (p - old).square().sum().cpu() for p, old in zip(parameters, anchors, strict=True)
        )
        loss = anchor * drift - logs.mean()
        if replay:
            loss = loss - rehearsal * replay.log_likelihoods(replay.weights(tuned)).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        norms = {name: _gradient_norm(own[name]) for name in own}
        right = logs.detach() > math.log(0.5)
        accuracies = _share(right[batch.is_answer]), _share(right[~batch.is_answer])
        point = CurvePoint(step + 1, -logs.mean().item(), *accuracies, norms)
        report(Progress("Fine-tuning", step + 1, steps, point))
    return tuned


def _epochs(batches: Sequence[Batch]) -> Iterator[Batch]:
    shuffler = random.Random(0)
    while True:
        yield from shuffler.sample(list(batches), len(batches))


def _check_finite(logs: Tensor, batch: Batch) -> None:
    for root in (~logs.isfinite()).nonzero()[:1]:
        name = batch.examples[int(root)].name
        raise StudioError(f"the loss of {name} is not finite; the weights in use are unchanged")


def _gradient_norm(parameters: Sequence[nn.Parameter]) -> float:
    return math.hypot(*(float(p.grad.norm()) for p in parameters if p.grad is not None))


def _share(right: Tensor) -> float | None:
    return float(right.float().mean()) if len(right) else None
