"""The ``photos`` template. Torch is imported only when its weights are asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cmn_studio.plugin import Backbone, Template, resource

if TYPE_CHECKING:
    import torch


def _load_backbone() -> Backbone:
    from cmn_photos.weights import read_backbone

    return read_backbone(resource("photos"))


def _load_modules() -> dict[str, torch.nn.Module]:
    from cmn_photos.weights import read_modules

    return read_modules(resource("photos"))


TEMPLATE = Template(
    summary="Everyday photos: any word is a predicate, with no training",
    knowledge=(resource("photos", "photos.pl"), resource("photos", "things.pl")),
    load_backbone=_load_backbone,
    load_modules=_load_modules,
    queries={
        "Is an animal left of a vehicle?": "name(_A, animal), name(_B, vehicle), left(_A, _B)",
        "Is there any food?": "name(_X, food)",
        "How many people are there?": "count(X, name(X, person), N)",
        "Is a vehicle red?": "name(_X, vehicle), attr(_X, red)",
        "Is someone wearing a hat?": "name(_A, person), name(_B, hat), rel(_A, wearing, _B)",
    },
)
