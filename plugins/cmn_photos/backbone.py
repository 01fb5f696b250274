"""Chooses regions among OWL-ViT's candidates, and describes them."""

import torch
from torch import Tensor

from cmn_photos import towers
from cmn_photos.boxes import area, overlap, shared_area
from cmn_photos.colours import colour_shares
from cmn_photos.towers import Patches
from cmn_photos.vocabulary import Vocabulary

REGIONS = 24
_SHORTLIST = 64
_SAME_PLACE = 0.7
_SAME_PLACE_IF_ALIKE = 0.4
_CONTAINED_IF_ALIKE = 0.8
_ALIKE_LOGITS = 0.7
_REPEAT_COST = 0.2
"""Each region with a name makes the next less urgent, so that a crowd leaves room for its dog."""
_BACKGROUND_COST = 0.7
"""Nor should windows, hands and sleeves take the place of a small thing."""
_FIT_WEIGHT = 6.0
_LAST_RESORT = -1000.0


class PhotoBackbone:
    def __init__(self, vocabulary: Vocabulary, key: str) -> None:
        self.key = key
        self._nouns, self._groups = vocabulary.noun_vectors, vocabulary.groups
        self._background = vocabulary.background > 0

    def to(self, device: torch.device, /) -> None:
        """The image tower follows the images, so it stays unloaded until one comes."""
        self._nouns, self._groups = self._nouns.to(device), self._groups.to(device)
        self._background = self._background.to(device)

    def perceive(self, image: Tensor, boxes: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """See ``cmn_studio.plugin.Backbone``. It always detects ``REGIONS`` regions."""
        return self.describe(image, towers.see(image), boxes)

    def describe(
        self, image: Tensor, patches: Patches, boxes: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        size = patches.boxes.new_tensor([image.shape[2], image.shape[1]] * 2)
        similarities = patches.embeddings @ self._nouns.T
        logits = (similarities + patches.shifts[:, None]) * patches.scales[:, None]
        given = boxes is not None
        if boxes is None:
            chosen = _distinct(patches.boxes, logits)
            chosen = chosen[_most_telling(logits[chosen], _BACKGROUND_COST * self._background)]
            boxes = patches.boxes[chosen] * size
        else:
            boxes = boxes.to(size).reshape(-1, 4)
            chosen = _fitting(boxes / size, patches.boxes, logits)
        places, logits = (boxes / size).clamp(0, 1), logits[chosen]
        scores = [patches.shifts[chosen], patches.scales[chosen], *self._rivals(logits)]
        parts = [
            patches.embeddings[chosen],
            colour_shares(image, places).sqrt(),
            torch.stack([*scores, torch.full_like(scores[0], given)], dim=1),
            places,
            (2 * logits).softmax(dim=1) @ self._groups,
        ]
        return boxes, torch.cat(parts, dim=1).half()

    def _rivals(self, logits: Tensor) -> list[Tensor]:
        best = logits.amax(dim=1)
        gaps = logits - best[:, None]
        return [
            best,
            gaps.logsumexp(dim=1),
            gaps.mean(dim=1),
            gaps[:, self._background].amax(dim=1),
        ]


def _distinct(boxes: Tensor, logits: Tensor) -> Tensor:
    """A shortlist of the best candidates, without those that show the same as a better one."""
    best, names = logits.max(dim=1)
    plausible = logits > best[:, None] - _ALIKE_LOGITS
    urgency, chosen = best, list[Tensor]()
    while len(chosen) < _SHORTLIST:
        pick = urgency.argmax()
        if len(chosen) >= REGIONS and urgency[pick] < _LAST_RESORT / 2:
            break
        chosen.append(pick)
        alike = plausible[:, names[pick]] | plausible[pick, names]
        # If only duplicates are left, the faintest of them do the least harm.
        urgency = torch.where(_repeats(boxes, boxes[pick], alike), _LAST_RESORT - best, urgency)
        urgency[torch.stack(chosen)] = -torch.inf
    return torch.stack(chosen)


def _most_telling(logits: Tensor, costs: Tensor) -> Tensor:
    best, names = logits.max(dim=1)
    repeats = (names[:, None] == names).tril(-1).sum(dim=1)
    return (best - costs[names] - _REPEAT_COST * repeats).topk(REGIONS).indices


def _repeats(boxes: Tensor, box: Tensor, alike: Tensor) -> Tensor:
    shared = overlap(boxes, box)
    contained = shared_area(boxes, box) > _CONTAINED_IF_ALIKE * area(boxes).minimum(area(box))
    return (shared > _SAME_PLACE) | (alike & (contained | (shared > _SAME_PLACE_IF_ALIKE)))


def _fitting(wanted: Tensor, boxes: Tensor, logits: Tensor) -> Tensor:
    """For each wanted box, the candidate that best combines its place with a clear name."""
    fit = (overlap(wanted[:, None], boxes[None]) + 1e-3).log()
    return (_FIT_WEIGHT * fit + logits.amax(dim=1)).argmax(dim=1)
