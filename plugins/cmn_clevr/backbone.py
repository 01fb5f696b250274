"""Finds the solids in an image and describes each by a vector of features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_clevr.boxes import adjusted, centres, crops, distinct, halves
from cmn_clevr.camera import HEIGHT, WIDTH
from cmn_clevr.features import FEATURE_SIZE, places
from cmn_clevr.networks import STRIDE, USUAL_REACH, Detector, Examiner, Findings, peak_boxes
from cmn_clevr.scenes import RADII, VALUES

MOST_REGIONS = 14
_MOST_PROPOSALS = 18
_LEAST_SCORE = 0.2
_LEAST_PRESENCE = 0.1
_MOST_OVERLAP = 0.6
_LOGIT_UNIT = 4.0


class ClevrBackbone(nn.Module):
    """A detector proposes boxes; an examiner tightens them, then describes what is in them."""

    def __init__(self, key: str = "untrained") -> None:
        super().__init__()
        self.key = key
        self.detector = Detector()
        self.examiner = Examiner()
        self.eval()

    @torch.no_grad()
    def perceive(self, image: Tensor, boxes: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """See ``cmn_studio.plugin.Backbone``. Detected regions come likeliest first."""
        frame = _frame(image)
        scale = frame.new_tensor([image.shape[2] / WIDTH, image.shape[1] / HEIGHT] * 2)
        maps = self.detector(frame[None])[0]
        boxes = self._detect(frame, maps) * scale if boxes is None else boxes.to(frame)
        if len(boxes) == 0:
            return frame.new_zeros(0, 4), frame.new_zeros(0, FEATURE_SIZE)
        return boxes, self._describe(frame, maps, boxes / scale)

    def _detect(self, frame: Tensor, maps: Tensor) -> Tensor:
        proposals = peak_boxes(maps, _LEAST_SCORE, _MOST_PROPOSALS)
        if len(proposals) == 0:
            return proposals
        found: Findings = self.examiner(crops(frame, proposals))
        boxes = adjusted(proposals, found.adjustment)[
            found.presence[:, 0].sigmoid() > _LEAST_PRESENCE
        ]
        return boxes[distinct(boxes, _MOST_OVERLAP)[:MOST_REGIONS]]

    def _describe(self, frame: Tensor, maps: Tensor, boxes: Tensor) -> Tensor:
        """Geometry comes from the solid as seen, so a loosely drawn box does no harm."""
        found: Findings = self.examiner(crops(frame, boxes))
        tight = adjusted(boxes, found.adjustment)
        sizes = found.attributes["size"].softmax(dim=1)
        heights = sizes @ frame.new_tensor([[RADII[size]] for size in VALUES["size"]])
        detected = (_logits_near(maps, centres(tight)) * sizes).sum(dim=1, keepdim=True)
        evidence = torch.cat([detected, found.presence], dim=1) / _LOGIT_UNIT
        extent = 2 * (halves(tight) / USUAL_REACH).log()
        return torch.cat([found.appearance, evidence, extent, places(centres(tight), heights)], 1)


def _frame(image: Tensor) -> Tensor:
    """The image between 0 and 1, at the size that the networks were trained on."""
    frame = image.float() / 255
    if frame.shape[1:] == (HEIGHT, WIDTH):
        return frame
    return functional.interpolate(frame[None], (HEIGHT, WIDTH), mode="bilinear", antialias=True)[0]


def _logits_near(maps: Tensor, points: Tensor) -> Tensor:
    """The detector's best logit within a cell of each point, ``[points, sizes]``."""
    best = functional.max_pool2d(maps[0], 3, stride=1, padding=1)
    column, row = (points / STRIDE).long().T
    return best[:, row.clamp(0, best.shape[1] - 1), column.clamp(0, best.shape[2] - 1)].T
