"""The ``demo`` template: rendered scenes, the clevr modules, and one of them under-trained."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cmn_clevr
from cmn_demo.tour import LEFTMOST_COLOR, TOUR
from cmn_studio.plugin import Template, resource

if TYPE_CHECKING:
    import torch

COLOR_NET_FILE = "color_net.safetensors"


def _load_modules() -> dict[str, torch.nn.Module]:
    from safetensors.torch import load_file

    modules = cmn_clevr.TEMPLATE.load_modules()
    modules["color_net"].load_state_dict(load_file(resource("demo", COLOR_NET_FILE)))
    return modules


TEMPLATE = Template(
    summary="Rendered scenes, a small knowledge base, and one weak module to find and fix",
    knowledge=(*cmn_clevr.TEMPLATE.knowledge, resource("demo", "concepts.pl")),
    load_backbone=cmn_clevr.TEMPLATE.load_backbone,
    load_modules=_load_modules,
    samples={"train": resource("demo", "train"), "test": resource("demo", "test")},
    queries={
        "What is warm in color and can roll?": "warm(X), can_roll(X)",
        "What color is the leftmost object?": LEFTMOST_COLOR,
        "What color is the large sphere?": (
            "unique(_A, (size(_A, large), shape(_A, sphere))), color(_A, Color)"
        ),
        "How many objects have a cool color?": "count(X, cool(X), N)",
        "Is there anything cyan?": "color(_X, cyan)",
        "Is a metal object left of a cube?": "material(_A, metal), left(_A, _B), shape(_B, cube)",
        "Which objects share their color with another?": "same_color(X, _Other)",
        "What stands between a cube and a sphere?": (
            "shape(_A, cube), shape(_B, sphere), in_between(X, _A, _B)"
        ),
        "What could be stacked on something else?": "can_stack_on(X, _Base)",
        "Is every sphere colorful?": "count(X, (shape(X, sphere), \\+ colorful(X)), 0)",
    },
    tour=TOUR,
)
