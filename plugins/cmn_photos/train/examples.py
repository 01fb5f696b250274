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
    """Which nouns are in each photo."""
    implied = hierarchy.implications()
    labels = torch.stack([(_one_hot(s.names, hierarchy) @ implied).amax(dim=0) for s in scenes])
    return Examples((torch.stack([s.detected for s in scenes]),), labels, labels >= 0)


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
    labels = torch.cat([scene.relations[_others(scene)] for scene in scenes])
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


def _one_hot(names: Sequence[str], hierarchy: Hierarchy) -> Tensor:
    return torch.tensor([[name == noun for noun in hierarchy.nouns] for name in names]).float()


def _others(scene: Scene) -> Tensor:
    return ~torch.eye(len(scene.objects), dtype=torch.bool)


def _pairs(scenes: Sequence[Scene]) -> tuple[Tensor, Tensor]:
    pairs = [scene.objects[_others(scene).nonzero().T] for scene in scenes]
    first, second = torch.cat(pairs, dim=1)
    return first, second
