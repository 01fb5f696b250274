"""How the numbers that modules return become the weights of choices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cmn_studio.engine.circuit import Indices, Values
from cmn_studio.engine.graph import Choice
from cmn_studio.errors import StudioError

SUM_TOLERANCE = 1e-2
"""Half-precision softmax rows are off by about this much."""


@dataclass(frozen=True, eq=False)
class Intake:
    """Weight ``j`` is ``bases[j] + signs[j] * raw[columns[j]]``, over the sum for its choice.

    That one formula gives a module's probability, its complement and a constant, whose column
    is the one past the last. With no ``choices``, the raw numbers are the weights already.
    """

    choices: Sequence[Choice]
    offsets: Indices
    columns: Indices
    signs: Values
    bases: Values
    _tensors: dict[torch.device, list[Tensor]] = field(default_factory=dict)

    @cached_property
    def arrays(self) -> tuple[Indices, Indices, Values, Values]:
        return self.offsets, self.columns, self.signs, self.bases

    def tensors(self, device: torch.device) -> list[Tensor]:
        """Each weight's choice, column, sign and base."""
        if device not in self._tensors:
            owners = np.repeat(np.arange(len(self.choices)), np.diff(self.offsets))
            arrays = owners, *self.arrays[1:]
            with torch.inference_mode(False):  # Or training could not use what validation cached.
                self._tensors[device] = [torch.from_numpy(array).to(device) for array in arrays]
        return self._tensors[device]


class Feed(NamedTuple):
    """Raw numbers for a batch of ``size``. Each part flattens to a row per sample.

    Only ``pln`` reads the last two: the confidence of each weight, where a module gives any, and
    the weights of the learnable modus ponens.
    """

    intake: Intake
    parts: Sequence[Tensor]
    size: int
    device: torch.device
    confidences: Tensor | None = None
    formula: Tensor | None = None

    @staticmethod
    def of(weights: Feed | Tensor) -> Feed:
        if isinstance(weights, Feed):
            return weights
        return Feed(_as_they_are(weights.shape[1]), [weights], len(weights), weights.device)

    def replacing(self, weights: Tensor) -> Feed:
        return Feed.of(weights)._replace(confidences=self.confidences, formula=self.formula)

    def split(self, widths: list[int]) -> list[Feed]:
        """Into runs of so many weights."""
        feeds = [self.replacing(part) for part in self.weights().split(widths, dim=1)]
        if self.confidences is None:
            return feeds
        pairs = zip(feeds, self.confidences.split(widths, dim=1), strict=True)
        return [feed._replace(confidences=own) for feed, own in pairs]

    def weights(self) -> Tensor:
        """Float64 ``[batch, weights]``. Raises if a module's numbers are no probabilities."""
        rows = [part.reshape(self.size, width(part, self.size)).double() for part in self.parts]
        for part, row in zip(self.parts, rows, strict=True):
            if row.requires_grad and part.dtype != row.dtype:
                row.register_hook(partial(within_range, part.dtype))
        if rows and not self.intake.choices:
            return rows[0]
        zeros = torch.zeros(self.size, 1, dtype=torch.float64, device=self.device)
        raw = torch.cat([*rows, zeros], dim=1)
        owners, columns, signs, bases = self.intake.tensors(self.device)
        weights = torch.addcmul(bases, signs, raw.index_select(1, columns))
        totals = zeros.expand(-1, len(self.intake.choices)).index_add(1, owners, weights)[:, owners]
        valid = (weights >= 0) & ((totals - 1).abs() < SUM_TOLERANCE)
        if not is_capturing(self.device) and not valid.all():
            raise self._fault(raw.detach(), totals.detach(), *(~valid).nonzero()[0].tolist())
        return weights / totals

    def _fault(self, raw: Tensor, totals: Tensor, sample: int, weight: int) -> StudioError:
        intake = self.intake
        number = int(np.searchsorted(intake.offsets, weight, side="right")) - 1
        choice, own = intake.choices[number], slice(*intake.offsets[number : number + 2])
        given = raw[sample, intake.columns[own].tolist()].tolist()
        if wrong := [value for value in given if not 0 <= value <= 1]:
            fault = f"{wrong[0]:.4g}, which is no probability; end it with a softmax or sigmoid"
        else:
            fault = f"a choice that sums to {totals[sample, weight]:.4g}; end it with a softmax"
        source = choice.module or "a learnable weight"
        return StudioError(f"{source} returned {fault}", choice.clause.position)


def within_range(dtype: torch.dtype, gradient: Tensor) -> Tensor:
    """One over a tiny probability can overflow a narrow type, and a softmax makes that NaN."""
    return gradient.clamp(-torch.finfo(dtype).max, torch.finfo(dtype).max)


def is_capturing(device: torch.device) -> bool:
    """While a CUDA graph is being recorded, nothing may wait for the device."""
    return device.type == "cuda" and torch.cuda.is_current_stream_capturing()


def width(part: Tensor, size: int) -> int:
    return part.numel() // size


@lru_cache(maxsize=64)
def _as_they_are(count: int) -> Intake:
    columns = np.arange(count, dtype=np.int32)
    return Intake((), np.zeros(1, np.int32), columns, np.ones(count), np.zeros(count))
