"""Runs each kernel once. Numba compiles it the first time ever, and loads it from then on."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import torch

from cmn_studio.engine.gates import lower
from cmn_studio.engine.geometry import Geometry
from cmn_studio.engine.graph import Atom
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.orders import candidate_orders
from cmn_studio.engine.queries import ground
from cmn_studio.engine.rules import RuleBase
from cmn_studio.engine.semantics import SEMANTICS
from cmn_studio.logic.program import Program


@cache
def load_kernels() -> None:
    """Those that every exact answer needs, which would otherwise delay the first query."""
    Inference(_coin())(torch.full((1, 2), 0.5, dtype=torch.float64))


def _coin() -> tuple[Atom, ...]:
    return ground(Grounder(RuleBase(Program.from_text("0.5::a."))), "a").answers


def warm_up(semantics: Iterable[str] = ("auto", "product", "crisp")) -> None:
    """The default covers every kernel that ``auto`` can need."""
    roots = _coin()
    list(candidate_orders(lower(roots)))
    geometry, even = Geometry(lower(roots)), np.full((1, 2), 0.5)
    geometry.settled(even[0])
    geometry.probabilities(even)
    for name in semantics:
        # The second weight is small enough to need the extended kernels.
        for chance in (0.5, 1e-200):
            weights = torch.tensor([[chance, 1 - chance]], dtype=torch.float64, requires_grad=True)
            torch.autograd.grad(Inference(roots, None, name)(weights).probabilities, weights)


if __name__ == "__main__":
    warm_up(SEMANTICS)
