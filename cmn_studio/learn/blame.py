"""Which modules the training examples disagree with."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import nn

from cmn_studio.engine.graph import Choice
from cmn_studio.explain.gradients import Belief, beliefs, owner
from cmn_studio.explain.tensors import module_of, tensors_in
from cmn_studio.learn.examples import Batch

SUSPECT_SHARE = 0.25
"""A module is suspected when its blame is at least this share of the largest."""


def revised_beliefs(batches: Sequence[Batch], modules: Mapping[str, nn.Module]) -> list[Belief]:
    """Each choice of each example, before and after assuming that the example holds."""
    found = []
    for batch in batches:
        with torch.no_grad():
            feed = batch.feed(modules)
        weights = feed.weights().requires_grad_()
        logs = batch.log_likelihoods(feed.replacing(weights))
        (slopes,) = torch.autograd.grad(logs.sum(), weights)
        found += beliefs(batch.choices, weights, slopes)
    return found


def blame(revised: Sequence[Belief], modules: Iterable[str]) -> dict[str, float]:
    """Each module's share of all the probability that the examples would move."""
    moved = dict.fromkeys(modules, 0.0)
    for belief in revised:
        for name in moved.keys() & _behind(belief.choice):
            moved[name] += belief.shift
    total = sum(moved.values()) or 1.0
    return {name: shift / total for name, shift in moved.items()}


def _behind(choice: Choice) -> set[str | None]:
    """A choice rests as much on the modules whose tensors its own module reads."""
    return {owner(choice), *map(module_of, tensors_in([choice.call] if choice.call else []))}


def suspected(shares: Mapping[str, float]) -> list[str]:
    largest = max(shares.values(), default=0.0)
    return [name for name, share in shares.items() if share > SUSPECT_SHARE * largest]
