"""GQA's scene graphs, with the features of their photos and labels in the shipped words."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from cmn_photos import towers
from cmn_photos.backbone import PhotoBackbone
from cmn_photos.train.hierarchy import Hierarchy

_GQA_SPELLINGS = {
    "person": ("spectator", "couple", "crowd"),
    "man": ("men",),
    "woman": ("women",),
    "child": ("children",),
    "bicycle": ("bike",),
    "airplane": ("plane", "jet"),
    "tennis racket": ("racket",),
    "sports ball": ("ball",),
    "baseball bat": ("bat",),
    "skis": ("ski",),
    "computer monitor": ("monitor",),
    "game controller": ("controller",),
    "loudspeaker": ("speaker",),
    "teddy bear": ("stuffed animal", "stuffed bear"),
    "suitcase": ("luggage",),
    "sandal": ("flip flop",),
    "drinking glass": ("glass",),
    "cooking pot": ("pot",),
    "sheet of paper": ("paper",),
    "fire hydrant": ("hydrant",),
    "traffic cone": ("cone",),
}
_SYNONYMS = {other: noun for noun, others in _GQA_SPELLINGS.items() for other in others}


class Scene(NamedTuple):
    detected: Tensor
    """The features of the detected regions."""
    objects: Tensor
    """The features of the annotated boxes, to which the labels below belong."""
    names: list[str]
    """A noun of the hierarchy where there is one, or else GQA's own name."""
    attributes: Tensor
    """``[objects, adjectives]``"""
    relations: Tensor
    """``[objects, objects, relations]``"""


def read_scenes(folder: Path, backbone: PhotoBackbone, hierarchy: Hierarchy) -> list[Scene]:
    graphs = json.loads((folder / "val_sceneGraphs.json").read_bytes())
    return [
        _scene(folder / "images" / f"{name}.jpg", graph["objects"], backbone, hierarchy)
        for name, graph in sorted(graphs.items())
        if graph["objects"]
    ]


def _scene(
    photo: Path, objects: dict[str, Any], backbone: PhotoBackbone, hierarchy: Hierarchy
) -> Scene:
    with Image.open(photo) as opened:
        image = torch.from_numpy(np.array(opened.convert("RGB"))).permute(2, 0, 1)
    patches, things = towers.see(image), objects.values()
    boxes = torch.tensor([[o["x"], o["y"], o["x"] + o["w"], o["y"] + o["h"]] for o in things])
    return Scene(
        backbone.describe(image, patches)[1].float(),
        backbone.describe(image, patches, boxes)[1].float(),
        [_noun(o["name"], hierarchy.nouns) for o in things],
        torch.tensor([[a in o["attributes"] for a in hierarchy.families] for o in things]).float(),
        _relations(objects, hierarchy.relations),
    )


def _noun(name: str, nouns: Collection[str]) -> str:
    forms = (name, name.removesuffix("s"), name.removesuffix("es"), name.split()[-1])
    return next((noun for form in forms if (noun := _SYNONYMS.get(form, form)) in nouns), name)


def _relations(objects: dict[str, Any], relations: Sequence[str]) -> Tensor:
    places = {key: place for place, key in enumerate(objects)}
    labels = torch.zeros(len(objects), len(objects), len(relations))
    for key, thing in objects.items():
        for link in thing["relations"]:
            if link["name"] in relations:
                labels[places[key], places[link["object"]], relations.index(link["name"])] = 1
    return labels
