"""Which modules the training examples disagree with."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch
from torch import nn

from cmn_studio.explain.gradients import beliefs
from cmn_studio.learn.examples import Batch

SUSPECT_SHARE = 0.25
"""A module is suspected when its blame is at least this share of the largest."""


def blame(batches: Sequence[Batch], modules: Mapping[str, nn.Module]) -> dict[str, float]:
    """Each module's share of all the probability that the examples would move."""
    moved: defaultdict[str, float] = defaultdict(float)
    for batch in batches:
        weights = batch.weights(modules).detach().requires_grad_()
        (slopes,) = torch.autograd.grad(batch.log_likelihoods(weights).sum(), weights)
        for belief in beliefs(batch.choices, weights, slopes):
            if belief.choice.module:
                moved[belief.choice.module] += belief.shift
    total = sum(moved.values()) or 1.0
    return {name: moved[name] / total for name in modules}


def suspected(shares: Mapping[str, float]) -> list[str]:
    largest = max(shares.values(), default=0.0)
    return [name for name, share in shares.items() if share > SUSPECT_SHARE * largest]
