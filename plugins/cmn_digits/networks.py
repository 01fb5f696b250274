"""A backbone that only passes pixels on, and the network that reads a digit from them."""

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps
from torch import Tensor, nn

from cmn_digits.render import SIDE, centred


class Pixels:
    """An image is one region. Its features are 28 x 28 greys from 0 to 1, light on dark."""

    key = "digit pixels"

    def to(self, device: torch.device, /) -> None:
        """It has no weights to move."""

    def perceive(self, image: Tensor, boxes: Tensor | None = None) -> tuple[Tensor, Tensor]:
        grey = image.numpy(force=True).sum(axis=0, dtype=np.float32) / 3
        height, width = grey.shape
        places = [[0, 0, width, height]] if boxes is None else boxes.tolist()
        crops = (grey[int(t) : int(b) + 1, int(a) : int(c) + 1] for a, t, c, b in places)
        features = np.array([_like_mnist(crop) for crop in crops], np.float32) / 255
        found = np.array(places, np.float32).reshape(-1, 4)
        return torch.from_numpy(found), torch.from_numpy(features.reshape(-1, SIDE * SIDE))


def _like_mnist(grey: NDArray[np.float32]) -> NDArray[np.float32]:
    if not grey.size:
        return np.zeros((SIDE, SIDE), np.float32)
    # Most of an image is paper, so its mean is nearer to the paper's grey than to the ink's.
    if 2 * grey.sum() > (grey.min() + max(grey.max(), 128)) * grey.size:
        grey = 255 - grey
    if grey.shape == (SIDE, SIDE):
        return grey
    page = ImageOps.autocontrast(Image.fromarray(grey.astype(np.uint8)))
    return np.asarray(centred(page), np.float32)


class DigitNet(nn.Module):
    """From pixels ``[items, 784]``, or ``[items, 1, 28, 28]``, to probabilities ``[items, 10]``."""

    def __init__(self) -> None:
        super().__init__()
        self.edges = nn.Conv2d(1, 16, 5, stride=2, padding=2)
        self.strokes = nn.Conv2d(16, 32, 5, stride=2, padding=1)
        self.hidden = nn.Linear(32 * 6 * 6, 64)
        self.scores = nn.Linear(64, 10)

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.strokes(self.edges(pixels.reshape(-1, 1, SIDE, SIDE)).relu()).relu()
        scores: Tensor = self.scores(self.hidden(maps.flatten(1)).relu())
        return scores.softmax(dim=1)
