"""Makes the shipped weights: ``python -m cmn_digits.train OUT.safetensors``."""

import argparse
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import save_file

from cmn_digits.networks import DigitNet
from cmn_digits.render import draw

STEPS, BATCH = 1000, 50
_SMOOTHING = 0.02
"""An overconfident network is slow to learn that it is wrong about another hand."""


def train(steps: int = STEPS) -> DigitNet:
    """On fresh digits of the sans font alone, with their labels."""
    torch.manual_seed(0)
    net, random = DigitNet(), Random("weights")
    optimiser = torch.optim.Adam(net.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    digits = torch.arange(BATCH) % 10
    for _ in range(steps):
        pixels = torch.from_numpy(np.array([draw(d, "sans", random) for d in digits.tolist()]))
        logs = net(pixels / 255).clamp(min=1e-30).log()
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logs, digits, label_smoothing=_SMOOTHING).backward()
        optimiser.step()
        schedule.step()
    return net


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    torch.set_num_threads(1)
    save_file({key: value.half() for key, value in train().state_dict().items()}, out)
