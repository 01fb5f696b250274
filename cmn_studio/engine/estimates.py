"""Probabilities with their bounds, and conditioning them on evidence."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from cmn_studio.errors import StudioError

IMPOSSIBLE = "is impossible: its probability is 0"


class Estimate(NamedTuple):
    """Tensors ``[batch, roots]``. The true probability lies from ``low`` to ``high``."""

    probabilities: Tensor
    log_probabilities: Tensor
    low: Tensor
    high: Tensor
    confidences: Tensor | None = None
    """Under ``pln``, where the probabilities are strengths."""

    def tensors(self) -> list[Tensor]:
        return [tensor for tensor in self if tensor is not None]


def known(values: Tensor, logs: Tensor) -> Estimate:
    bound = values.detach()
    return Estimate(values, logs, bound, bound)


def unbounded(values: Tensor, logs: Tensor) -> Estimate:
    return Estimate(values, logs, torch.zeros_like(values), torch.ones_like(values))


def safe_log(values: Tensor) -> Tensor:
    """With no gradient, rather than NaN, at zero."""
    possible = values > 0
    return torch.where(possible, torch.where(possible, values, 1.0).log(), -math.inf)


def conditioned(logs: Tensor, method: str | None = None) -> tuple[Tensor, Tensor]:
    """The other roots given the last, and their logarithms. An inexact ``method`` may miss it."""
    unmet = f"is impossible, or too rare to be met ({method}); try the semantics exact"
    refuse_evidence(logs[:, -1] == -math.inf, unmet if method else IMPOSSIBLE)
    logs = (logs[:, :-1] - logs[:, -1:]).clamp(max=0)
    return logs.exp(), logs


def refuse_evidence(faulty: Tensor, fault: str) -> None:
    for sample in faulty.nonzero()[:1]:
        where = f"for sample {int(sample)} of the batch, " if len(faulty) > 1 else ""
        raise StudioError(f"{where}the evidence {fault}")
