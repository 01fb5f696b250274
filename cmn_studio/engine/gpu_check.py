"""A few samples whose values and gradients the plain sweep gives, to hold a kernel against."""

import math

import numpy as np
import torch
from torch import Tensor

from cmn_studio.engine import sweep
from cmn_studio.engine.circuit import Circuit

_TINY = 1e-40
"""Eight such factors underflow float64."""
_TOLERANCE = 1e-9
_TOLERANCE_PER_LOG = 1e-12
"""The plain sweep works in logarithms, so it loses digits as they grow."""
_NEGLIGIBLE = 1e-300


class Probe:
    """Three samples: of ordinary weights, with exact zeros among them, and of tiny ones."""

    def __init__(self, circuit: Circuit, device: torch.device) -> None:
        random = np.random.default_rng(0)
        # No row then sums to more than 1, as with real probabilities.
        longest_row = np.diff(circuit.starts).max(initial=1)
        weights = random.uniform(0.5, 1, (3, circuit.weights)) / (longest_row + 1)
        weights[1, ::7] = 0
        weights[2] *= _TINY
        self.weights = torch.from_numpy(weights).to(device)
        seeds = random.standard_normal((2, len(weights), len(circuit.roots)))
        self.by_values, self.by_logs = torch.from_numpy(seeds).to(device)
        self._circuit, self._slots = circuit, sweep.forward(circuit, self.weights)
        self._logs = self._slots[circuit.roots.tolist()].T
        self._magnitudes = self._slots.nan_to_num(neginf=0).abs().amax(0)[:, None]
        self.smallest_log = -self._magnitudes.max().item()

    def fault(self, values: Tensor, logs: Tensor, gradients: Tensor) -> str | None:
        """What differs from the plain sweep, if anything does."""
        up, down = self._push(1), self._push(-1)
        tolerance = _TOLERANCE + _TOLERANCE_PER_LOG * self._magnitudes
        for name, found, expected, scale in (
            ("values", values, self._logs.exp(), self._logs.exp()),
            ("logarithms", logs, self._logs, torch.ones_like(logs)),
            ("gradients", gradients, up - down, up + down),
        ):
            close = (found - expected).abs() <= tolerance * scale + _NEGLIGIBLE
            if not (close | (found == expected) | scale.isinf()).all():
                return f"its {name} differ from those of the plain sweep"
        return None

    def _push(self, sign: int) -> Tensor:
        """The size of the gradient that comes from the seeds of one sign."""
        inverse = torch.where(self._logs > -math.inf, -self._logs, -math.inf)
        by_values, by_logs = ((sign * by).relu().log() for by in (self.by_values, self.by_logs))
        seeds = torch.logaddexp(by_values, by_logs + inverse)
        return sweep.backward(self._circuit, self._slots, seeds.T)
