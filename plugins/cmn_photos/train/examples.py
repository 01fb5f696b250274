"""What each head is trained on and measured against."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from cmn_photos.boxes import centre, overlap
from cmn_photos.features import BOX
from cmn_photos.train.hierarchy import Hierarchy
from cmn_photos.train.scenes import Scene

_SAME_OBJECT = 0.5
_SIDES = {"to the left of": -1, "to the right of": 1}
_NEARNESS = ("near", "next to", "by", "beside")
_IMPLIED = [
    *((one, other) for one in _NEARNESS for other in _NEARNESS),
    ("below", "under"),
    ("under", "below"),
    ("on top of", "on"),
    ("sitting on", "on"),
]
_IMPLIED_BACKWARDS = [
    *((one, one) for one in _NEARNESS),
    ("above", "below"),
    ("below", "above"),
    ("on top of", "under"),
    ("behind", "in front of"),
    ("in front of", "behind"),
]


class Examples(NamedTuple):
    regions: tuple[Tensor, ...]
    labels: Tensor
    known: Tensor
    """False where a missing label says nothing."""


def detections(scenes: Sequence[Scene]) -> Examples:
    """Whether each detected region is an annotated object."""
    fits = [overlap(s.detected[:, None, BOX], s.objects[None, :, BOX]).amax(dim=1) for s in scenes]
    labels = (torch.cat(fits)[:, None] > _SAME_OBJECT).float()
    return Examples((torch.cat([s.detected for s in scenes]),), labels, labels >= 0)


def image_names(scenes: Sequence[Scene], hierarchy: Hierarchy) -> Examples:
    """Which nouns are in each photo. One with a table may well have a dining table."""
    own = torch.stack([_one_hot(scene.names, hierarchy).amax(dim=0) for scene in scenes])
    labels, kinds = own @ hierarchy.implications() > 0, own @ hierarchy.implications().T > 0
    return Examples((torch.stack([s.detected for s in scenes]),), labels.float(), labels | ~kinds)


def region_names(scenes: Sequence[Scene], hierarchy: Hierarchy) -> Examples:
    """The name of each annotated object that was detected, for the region that fits it best."""
    regions, names = [], []
    for scene in scenes:
        fits, rows = overlap(scene.detected[:, None, BOX], scene.objects[None, :, BOX]).max(dim=0)
        regions.append(scene.detected[rows[fits > _SAME_OBJECT]])
        names += [name for name, fit in zip(scene.names, fits, strict=True) if fit > _SAME_OBJECT]
    labels = _one_hot(names, hierarchy) @ hierarchy.implications()
    return Examples((torch.cat(regions),), labels, labels > 0)


def object_names(scenes: Sequence[Scene], hierarchy: Hierarchy) -> Examples:
    """Which nouns name each annotated object. One that is called a person may still be a man."""
    own = _one_hot([name for scene in scenes for name in scene.names], hierarchy)
    labels, kinds = own @ hierarchy.implications(), own @ hierarchy.implications().T
    known = own.any(dim=1, keepdim=True) & (kinds <= labels)
    return Examples((torch.cat([s.objects for s in scenes]),), labels, known)


def attributes(scenes: Sequence[Scene], hierarchy: Hierarchy) -> Examples:
    """An object is known not to be red only if it has been given another colour."""
    families = hierarchy.families.values()
    siblings = torch.tensor([[one == other for one in families] for other in families]).float()
    labels = torch.cat([scene.attributes for scene in scenes])
    return Examples((torch.cat([s.objects for s in scenes]),), labels, labels @ siblings > 0)


def relations(scenes: Sequence[Scene], hierarchy: Hierarchy) -> Examples:
    """A pair that lies on the right side for "left of" is no counter-example to it."""
    first, second = _pairs(scenes)
    labels = torch.cat([_completed(s.relations, hierarchy.relations)[_others(s)] for s in scenes])
    sides = torch.tensor([_SIDES.get(relation, 0) for relation in hierarchy.relations])
    offsets = centre(first[:, BOX], 0) - centre(second[:, BOX], 0)
    return Examples((first, second), labels, (labels > 0) | (offsets[:, None] * sides <= 0))


def likenesses(scenes: Sequence[Scene], hierarchy: Hierarchy) -> Examples:
    """Two objects are alike if they have one name, or one name is a kind of the other."""

    def alike(one: str, other: str) -> bool:
        return one in hierarchy.lineage(other) or other in hierarchy.lineage(one)

    tables = [torch.tensor([[alike(a, b) for b in s.names] for a in s.names]) for s in scenes]
    labels = torch.cat([table[_others(s)] for table, s in zip(tables, scenes, strict=True)])
    return Examples(_pairs(scenes), labels[:, None].float(), torch.ones_like(labels[:, None]))


def _completed(labels: Tensor, relations: Sequence[str]) -> Tensor:
    """Labels are scarce, so each also counts for the relations that it implies."""
    labels, place = labels > 0, relations.index
    for one, other in _IMPLIED_BACKWARDS:
        labels[..., place(other)] |= labels[..., place(one)].T.clone()
    for one, other in _IMPLIED:
        labels[..., place(other)] |= labels[..., place(one)]
    return labels.float()


def _one_hot(names: Sequence[str], hierarchy: Hierarchy) -> Tensor:
    return torch.tensor([[name == noun for noun in hierarchy.nouns] for name in names]).float()


def _others(scene: Scene) -> Tensor:
    return ~torch.eye(len(scene.objects), dtype=torch.bool)


def _pairs(scenes: Sequence[Scene]) -> tuple[Tensor, Tensor]:
    pairs = [scene.objects[_others(scene).nonzero().T] for scene in scenes]
    first, second = torch.cat(pairs, dim=1)
    return first, second
