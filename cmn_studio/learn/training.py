"""Fine-tunes modules by gradient descent through the reasoner."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cmn_studio.errors import StudioError
from cmn_studio.learn.curves import CurvePoint
from cmn_studio.learn.examples import Batch, Example
from cmn_studio.modules.copies import copies_of
from cmn_studio.progress import Progress, report, track

BATCH_EXAMPLES = 64
LEAST_STEPS = 150
LEAST_EPOCHS = 8
LEARNING_RATE = 0.01
ANCHOR = 0.5
"""The cost of moving from the old weights, against the sum of the examples' losses. A few
examples then change no more than they must, and many outweigh it."""
REHEARSAL = 3.0
"""The weight, against corrections, of imported data and of replay, which fades in the same way."""
_FEW_EXAMPLES, _MANY_EXAMPLES = 30, 300
_EVEN_CHANCE = math.log(0.5)


def make_batches(examples: Sequence[Example]) -> list[Batch]:
    shuffled = random.Random(0).sample(list(examples), len(examples))
    count = math.ceil(len(shuffled) / BATCH_EXAMPLES)
    return [Batch(shuffled[start::count]) for start in track(range(count), "Batching examples")]


class Curriculum(NamedTuple):
    """Each step takes a batch from each part, so that few corrections are not lost in much data."""

    corrections: Sequence[Batch]
    imported: Sequence[Batch]
    replay: Sequence[Batch]
    steadying: Sequence[Batch] = ()
    denials: Sequence[Batch] = ()

    def weighted(self) -> list[tuple[float, Sequence[Batch]]]:
        """The parts that are not empty, each with the weight of its mean loss."""
        corrections, imported = _size(self.corrections), _size(self.imported)
        fading = REHEARSAL * min(1, _FEW_EXAMPLES / self.examples)
        # Among many labels a denial counts as one, or a word would come to fit too much.
        denials = max(fading, _size(self.denials) / max(self.examples, _MANY_EXAMPLES))
        rehearsal = min(REHEARSAL, imported / corrections) if corrections else 1.0
        weights = 1.0, rehearsal, fading, fading, denials
        return [(weight, part) for weight, part in zip(weights, self, strict=True) if part]

    @property
    def examples(self) -> int:
        return _size(self.corrections) + _size(self.imported)


def fine_tune(
    curriculum: Curriculum,
    modules: Mapping[str, nn.Module],
    chosen: Sequence[str],
    steps: int | None = None,
) -> dict[str, nn.Module]:
    """Copies of all modules, in which the chosen ones are trained."""
    tuned = copies_of(modules)
    with torch.no_grad():
        # A module may make a word's parameters when it first meets the word.
        for batch in (batch for part in curriculum for batch in part):
            batch.feed(tuned)
    own = {name: [p for p in tuned[name].parameters() if p.requires_grad] for name in chosen}
    anchors = {parameter: parameter.detach().clone() for some in own.values() for parameter in some}
    # By parameter, since a chosen module may share some with one that is not.
    for parameter in (p for module in tuned.values() for p in module.parameters()):
        parameter.requires_grad_(parameter in anchors)
    if not anchors:
        raise StudioError(f"the examples reach no weight of {', '.join(chosen)}")
    steps = steps or max(LEAST_STEPS, LEAST_EPOCHS * max(map(len, curriculum)))
    optimiser = torch.optim.Adam(anchors, LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    streams = [(weight, _epochs(part)) for weight, part in curriculum.weighted()]
    anchor = ANCHOR / curriculum.examples
    for step in range(1, steps + 1):
        batches = [next(stream) for _, stream in streams]
        logs = [_check_finite(batch.log_likelihoods(batch.feed(tuned)), batch) for batch in batches]
        fit = torch.stack(
            [weight * part.mean() for (weight, _), part in zip(streams, logs, strict=True)]
        )
        drift = sum((parameter - old).square().sum().cpu() for parameter, old in anchors.items())
        optimiser.zero_grad()
        (anchor * drift - fit.sum()).backward()
        optimiser.step()
        schedule.step()
        taught = bool(curriculum.corrections) + bool(curriculum.imported)
        is_answer = torch.cat([batch.is_answer for batch in batches[:taught]])
        point = _curve_point(step, is_answer, torch.cat(logs[:taught]).detach(), own)
        report(Progress("Fine-tuning", step, steps, point))
    return tuned


@torch.no_grad()
def unmet(batches: Sequence[Batch], modules: Mapping[str, nn.Module]) -> list[Example]:
    """The examples that the modules make less likely than not."""
    return [
        example
        for batch in batches
        for example, log in zip(
            batch.examples, batch.log_likelihoods(batch.feed(modules)), strict=True
        )
        if log < _EVEN_CHANCE
    ]


def _curve_point(
    step: int, is_answer: Tensor, logs: Tensor, parameters: Mapping[str, Sequence[nn.Parameter]]
) -> CurvePoint:
    right = logs > _EVEN_CHANCE
    accuracies = _share(right[is_answer]), _share(right[~is_answer])
    norms = {name: _gradient_norm(own) for name, own in parameters.items()}
    return CurvePoint(step, -logs.mean().item(), *accuracies, norms)


def _size(batches: Sequence[Batch]) -> int:
    return sum(len(batch.examples) for batch in batches)


def _epochs(batches: Sequence[Batch]) -> Iterator[Batch]:
    shuffler = random.Random(0)
    while True:
        yield from shuffler.sample(list(batches), len(batches))


def _check_finite(logs: Tensor, batch: Batch) -> Tensor:
    for root in (~logs.isfinite()).nonzero()[:1]:
        name = batch.examples[int(root)].name
        raise StudioError(f"the loss of {name} is not finite; the weights in use are unchanged")
    return logs


def _gradient_norm(parameters: Sequence[nn.Parameter]) -> float:
    return math.hypot(*(float(p.grad.norm()) for p in parameters if p.grad is not None))


def _share(right: Tensor) -> float | None:
    return float(right.float().mean()) if len(right) else None
