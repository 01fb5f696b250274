"""The ``tbd`` template: Transparency-by-Design modules (Mascharka et al., 2018).

Torch is imported only when its weights are asked for.
"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cmn_studio.plugin import Backbone, Template, resource
from cmn_tbd.questions import write_held_out

if TYPE_CHECKING:
    import torch

_QUERIES = {
    "How many cylinders are left of a cube?": (
        "scene(_A), attend(_A, cube, _B), relate(_B, left, _C), attend(_C, cylinder, _D), "
        "count(_D, N)"
    ),
    "What color is the cylinder?": "scene(_A), attend(_A, cylinder, _B), query(_B, color, Color)",
    "For which colors is there a cylinder?": (
        "is_a(Color, color), scene(_A), attend(_A, cylinder, _B), attend(_B, Color, _C), exist(_C)"
    ),
    "How many objects are small spheres or warm in color?": (
        "scene(_A), attend(_A, small, _B), attend(_B, sphere, _C), attend(_A, warm_color, _D), "
        "or(_C, _D, _E), count(_E, N)"
    ),
    "Is anything else the shape of the nearest object?": (
        "scene(_A), extreme(_A, front, _B), same(_B, shape, _C), exist(_C)"
    ),
    "Are the leftmost and rightmost objects of one material?": (
        "scene(_A), extreme(_A, left, _B), extreme(_A, right, _C), compare(_B, material, _C)"
    ),
    "Are there more cubes than spheres?": (
        "scene(_A), attend(_A, cube, _B), count(_B, _N), attend(_A, sphere, _C), count(_C, _M), "
        "_N > _M"
    ),
}


def template_with(weights: Path) -> Template:
    """The template on a folder of weights made by ``python -m cmn_tbd.train``."""
    return Template(
        summary="Modules that pass attention maps to one another, on the demo's scenes",
        knowledge=(resource("tbd", "attention.pl"), resource("tbd", "concepts.pl")),
        load_backbone=partial(_load_backbone, weights),
        load_modules=partial(_load_modules, weights),
        samples={"train": resource("demo", "train"), "test": write_held_out},
        queries=_QUERIES,
    )


def _load_backbone(weights: Path) -> Backbone:
    from cmn_tbd.weights import read_stem

    return read_stem(weights)


def _load_modules(weights: Path) -> dict[str, torch.nn.Module]:
    from cmn_tbd.weights import read_modules

    return read_modules(weights)


TEMPLATE = template_with(resource("tbd"))
