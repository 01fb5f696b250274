"""Trains the demo's weak module: properly, but on too little."""

from collections.abc import Iterator
from itertools import count, islice

import torch
from torch import Tensor

from cmn_clevr.backbone import ClevrBackbone
from cmn_clevr.heads import RegionHead
from cmn_clevr.scenes import VALUES
from cmn_clevr.train.examples import rendered_examples
from cmn_clevr.train.heads import head_loss
from cmn_clevr.train.optimise import minimise
from cmn_demo.tour import OBJECTS_SEEN, UNSEEN_COLORS

_COLORS = VALUES["color"]


def undertrained_color_net(backbone: ClevrBackbone) -> RegionHead:
    torch.manual_seed(0)
    seen = list(islice(_objects(backbone), OBJECTS_SEEN))
    features, colors = (torch.stack(field) for field in zip(*seen, strict=True))
    head = RegionHead(len(_COLORS))
    minimise(head, lambda: head_loss(head.logits(features), colors), steps=60, rate=1e-2)
    return head


def _objects(backbone: ClevrBackbone) -> Iterator[tuple[Tensor, Tensor]]:
    """Features and colours from clevr's rendered training scenes, which the demo never shows."""
    for seed in count():
        (example,) = rendered_examples([seed])
        features = backbone.perceive(example.image, example.boxes)[1]
        colors = example.labels[:, list(VALUES).index("color")]
        for row, color in zip(features, colors, strict=True):
            if _COLORS[color] not in UNSEEN_COLORS:
                yield row, color
