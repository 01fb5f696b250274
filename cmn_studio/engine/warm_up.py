"""Runs each kernel once. Numba compiles it the first time ever, and loads it from then on."""

import torch

from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.queries import ground
from cmn_studio.engine.rules import RuleBase
from cmn_studio.logic.program import Program


def warm_up() -> None:
    roots = ground(Grounder(RuleBase(Program.from_text("0.5::a."))), "a").answers
    weights = torch.full((1, 2), 0.5, dtype=torch.float64, requires_grad=True)
    torch.autograd.grad(Inference(roots)(weights).probabilities, weights)
    Inference(roots, semantics="crisp")(weights.detach())


if __name__ == "__main__":
    warm_up()
