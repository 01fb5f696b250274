"""Relation Network heads (Santoro et al., 2017): a small network over a pair of regions.

The networks are frozen, as a few corrections would move them for every pair. Fine-tuning learns
offsets that depend on how the two regions look.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_photos.boxes import area, centre, extent, shared_extent
from cmn_photos.features import BOX, EMBEDDING, GROUPS, dot
from cmn_photos.offsets import WordOffsets
from cmn_studio.plugin import UnlearntWord

_RELATION_UNITS = 24
_SIMILARITY_UNITS = 8
_OWN_MEASURES = 3
_PAIR_MEASURES = 6
_LEAST_EXTENT = 0.005
# The logits that a learnt offset of length 1 is worth.
_VERDICT_UNIT = 0.25
_LOOK_UNIT = 4.0
_METRIC_UNIT = 100.0
_PARTS = (_RELATION_UNITS + 1, EMBEDDING.stop, EMBEDDING.stop)


class RelNet(nn.Module):
    """How two regions relate, from what sort of thing each is and how their boxes lie."""

    broadcasts = True
    usual: Tensor

    def __init__(self, relations: Sequence[str], groups: int) -> None:
        super().__init__()
        self.relations = list(relations)
        self.subject = nn.Linear(groups + _OWN_MEASURES, _RELATION_UNITS)
        self.object = nn.Linear(groups + _OWN_MEASURES, _RELATION_UNITS, bias=False)
        self.layout = nn.Linear(_PAIR_MEASURES, _RELATION_UNITS, bias=False)
        self.verdicts = nn.Linear(_RELATION_UNITS, len(relations))
        self.requires_grad_(False)
        self.register_buffer("usual", torch.zeros(EMBEDDING.stop))
        self.offsets = WordOffsets(sum(_PARTS))

    def embed_words(self, words: Sequence[str]) -> Tensor:
        """Each relation's weights for the hidden units, the subject's look and the object's."""
        for word in words:
            if word not in self.relations:
                raise UnlearntWord(
                    f"the relation '{word}' has not been learnt; "
                    f"the learnt ones are: {', '.join(self.relations)}"
                )
        table = torch.column_stack([self.verdicts.weight, self.verdicts.bias])
        verdicts = table[[self.relations.index(word) for word in words]]
        learnt, *looks = self.offsets(words).split(_PARTS, dim=1)
        looks = [_LOOK_UNIT * look for look in looks]
        usual = functional.pad((looks[0] + looks[1]) @ self.usual[:, None], (_RELATION_UNITS, 0))
        return torch.cat([verdicts + _VERDICT_UNIT * learnt - usual, *looks], dim=1)

    def forward(self, first: Tensor, second: Tensor, word: Tensor) -> Tensor:
        hidden = self.layout(_layout(first[..., BOX], second[..., BOX]))
        hidden = hidden.add_(self.subject(_sort(first))).add_(self.object(_sort(second))).relu_()
        verdict, subject, target = word.split(_PARTS, dim=-1)
        looks = dot(first[..., EMBEDDING], subject) + dot(second[..., EMBEDDING], target)
        return torch.sigmoid(dot(hidden, verdict[..., :-1]) + verdict[..., -1] + looks)[..., None]


class SimilarNet(nn.Module):
    """Are two regions the same kind of thing? The order of the two makes no difference."""

    broadcasts = True
    usual: Tensor

    def __init__(self, groups: int) -> None:
        super().__init__()
        self.register_buffer("usual", torch.zeros(EMBEDDING.stop))
        self.each = nn.Linear(groups + _OWN_MEASURES, _SIMILARITY_UNITS)
        self.both = nn.Linear(2, _SIMILARITY_UNITS, bias=False)
        self.verdict = nn.Linear(_SIMILARITY_UNITS, 1)
        self.requires_grad_(False)
        self.offset = nn.Parameter(torch.zeros(EMBEDDING.stop))

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        one, other = self._look(first), self._look(second)
        sorts = dot(first[..., GROUPS], second[..., GROUPS])
        hidden = self.each(_sort(first)) + self.each(_sort(second))
        hidden = hidden + self.both(torch.stack([4 * dot(one, other), sorts], dim=-1))
        logit: Tensor = self.verdict(hidden.relu())
        return (logit + dot(one * (_METRIC_UNIT * self.offset), other)[..., None]).sigmoid()

    def _look(self, region: Tensor) -> Tensor:
        return functional.normalize(region[..., EMBEDDING] - self.usual, dim=-1)


def _sort(region: Tensor) -> Tensor:
    box = region[..., BOX]
    sizes = [_extent(box, axis).log() / 2 + 1 for axis in (0, 1)]
    return torch.cat([region[..., GROUPS], torch.stack([*sizes, box[..., 3]], dim=-1)], dim=-1)


def _layout(first: Tensor, second: Tensor) -> Tensor:
    """Offsets and overlaps in units of the two boxes' size, and how much each covers the other."""
    measures, shared = [], []
    for axis in (0, 1):
        unit = 2 / (_extent(first, axis) + _extent(second, axis))
        shared.append(shared_extent(first, second, axis))
        offset = centre(first, axis) - centre(second, axis)
        measures += [(2 * offset * unit).tanh(), (shared[axis] * unit).tanh()]
    common = 2 * shared[0].relu() * shared[1].relu()
    return torch.stack([*measures, common / area(first), common / area(second)], dim=-1)


def _extent(box: Tensor, axis: int) -> Tensor:
    return extent(box, axis).clamp(min=_LEAST_EXTENT)
