"""The ``clevr`` template. Torch is imported only when its weights are asked for."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cmn_studio.plugin import Backbone, Template, resource

if TYPE_CHECKING:
    import torch


def template_with(weights: Path) -> Template:
    """The template on a folder of weights made by ``python -m cmn_clevr.train``."""
    return Template(
        summary="Cubes, spheres and cylinders: modules trained for CLEVR's images and questions",
        knowledge=(resource("clevr", "scene.pl"),),
        load_backbone=partial(_load_backbone, weights),
        load_modules=partial(_load_modules, weights),
        queries={
            "How many objects are there?": "count(X, object(X), N)",
            "Which objects are metal?": "material(X, metal)",
            "Is a cube left of a sphere?": "shape(_A, cube), shape(_B, sphere), left(_A, _B)",
        },
    )


def _load_backbone(weights: Path) -> Backbone:
    from cmn_clevr.weights import read_backbone

    return read_backbone(weights)


def _load_modules(weights: Path) -> dict[str, torch.nn.Module]:
    from cmn_clevr.weights import read_heads

    return read_heads(weights)


TEMPLATE = template_with(resource("clevr"))
