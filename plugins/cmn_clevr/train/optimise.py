"""The one training loop."""

import logging
from collections.abc import Callable

import torch
from torch import Tensor, nn

_log = logging.getLogger(__name__)


def minimise(
    module: nn.Module, loss: Callable[[], Tensor], *, steps: int, rate: float, decay: float = 0.05
) -> None:
    """AdamW with a short warm-up and a linear fall; ``loss`` draws a new batch at each call."""
    optimiser = torch.optim.AdamW(module.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(20 * (step + 1) / steps, 1 - step / steps)
    )
    module.train()
    losses = []
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        value = loss()
        torch.autograd.backward(value)
        nn.utils.clip_grad_norm_(module.parameters(), 5.0)
        optimiser.step()
        schedule.step()
        losses.append(value.item())
        if step % 500 == 0 or step == steps:
            name, mean = type(module).__name__, sum(losses) / len(losses)
            _log.info("%s: step %d of %d, loss %.4f", name, step, steps, mean)
            losses.clear()
    module.eval()
