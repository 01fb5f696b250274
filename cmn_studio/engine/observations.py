"""Evidence that speaks of single choices, which a sampler can obey instead of waiting for."""

import numpy as np
import torch
from torch import Tensor

from cmn_studio.engine.circuit import Values
from cmn_studio.engine.gates import FALSE, ITE, LEAF, TRUE, Gates


def allowed_values(gates: Gates) -> Values:
    """1 for each weight, or 0 where the last root rules it out by one of its conjuncts."""
    allowed = np.ones(gates.offsets[-1])
    required = [(int(gates.roots[-1]), True)]
    seen = set(required)
    for gate, truth in required:
        operation, a, b, c = gates.code[gate].tolist()
        implied = set()
        if operation == LEAF:
            own = allowed[gates.offsets[a] : gates.offsets[a + 1]]
            own[(np.arange(len(own)) == b) != truth] = 0
        elif operation == ITE and (b, c) == (FALSE, TRUE):
            implied = {(a, not truth)}
        elif operation == ITE and (c == FALSE if truth else b == TRUE):
            implied = {(a, truth), (b if truth else c, truth)}
        required += implied - seen
        seen |= implied
    return allowed


def restricted(gates: Gates, weights: Tensor, allowed: Values) -> Tensor:
    """Each choice's weights given that it takes an allowed value; NaN where it cannot."""
    owners = np.repeat(np.arange(len(gates.choices)), np.diff(gates.offsets))
    index = torch.from_numpy(owners).to(weights.device)
    kept = weights * torch.from_numpy(allowed).to(weights.device)
    totals = kept.new_zeros(len(kept), len(gates.choices)).index_add(1, index, kept)
    return kept / totals[:, index]
