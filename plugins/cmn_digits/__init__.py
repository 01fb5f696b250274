"""The ``digits`` template. Torch is imported only when its network is asked for."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from cmn_digits.samples import SUM, SUM_TEXT, input_names, write_samples
from cmn_digits.tour import TOUR
from cmn_studio.plugin import Backbone, DigitTask, Template, resource

if TYPE_CHECKING:
    import torch


def _load_backbone() -> Backbone:
    from cmn_digits.networks import Pixels

    return Pixels()


def _load_modules() -> dict[str, torch.nn.Module]:
    from safetensors.torch import load_file

    from cmn_digits.networks import DigitNet

    net = DigitNet()
    net.load_state_dict(load_file(resource("digits", "digit_net.safetensors")))
    return {"digit_net": net}


TEMPLATE = Template(
    summary="Addition over samples of several digit images, learnt from their sums; takes MNIST",
    knowledge=(resource("digits", "digits.pl"),),
    load_backbone=_load_backbone,
    load_modules=_load_modules,
    samples={
        "train": partial(write_samples, "drawn", 400),
        "test": partial(write_samples, "held_out", 100),
    },
    queries={
        SUM_TEXT: SUM,
        "Which number do they spell?": "spells(Number)",
        "What is the first half plus the second?": "addition(Sum)",
        "Which digits are sevens?": "digit(X, 7)",
        "Do they sum to 7?": "sum(7)",
        "Which first two digits sum to 7?": "digit_at(0, A), digit_at(1, B), A + B =:= 7",
        "How many digits are even?": "count(X, (digit(X, _D), _D mod 2 =:= 0), N)",
    },
    tour=TOUR,
    caches_features=False,
    digit_task=DigitTask(input_names(2), SUM_TEXT, SUM, sum),
)
