"""The layout of a region's features. Every entry is of the order of 1."""

import numpy as np
import torch
from torch import Tensor

from cmn_clevr.camera import FOCAL_LENGTH, FRONT, HEIGHT, RIGHT, WIDTH, Camera

APPEARANCE_SIZE = 64
APPEARANCE = slice(0, APPEARANCE_SIZE)
EVIDENCE = slice(APPEARANCE.stop, APPEARANCE.stop + 2)
"""How sure the detector and the examiner are that there is a solid, as scaled logits."""
EXTENT = slice(EVIDENCE.stop, EVIDENCE.stop + 2)
"""The logarithms of the solid's width and height in the image."""
PLACE = slice(EXTENT.stop, EXTENT.stop + 2)
"""How far to the right and to the front it stands on the floor."""
FEATURE_SIZE = PLACE.stop

_CAMERA = Camera()
_FLOOR_AXES = np.stack([RIGHT, FRONT], axis=1)
_PLACE_UNIT = 2.0


def places(pixels: Tensor, heights: Tensor) -> Tensor:
    """``PLACE`` for centres seen at ``pixels`` ``[n, 2]`` that are ``heights`` ``[n, 1]`` high."""
    middle = pixels.new_tensor([WIDTH / 2, HEIGHT / 2])
    # Staying in the frame keeps every ray below the horizon.
    across = (pixels - middle).clamp(-middle, middle) / FOCAL_LENGTH
    rays = torch.cat([across, torch.ones_like(heights)], dim=1) @ pixels.new_tensor(_CAMERA.axes)
    eye = pixels.new_tensor(_CAMERA.position)
    points = eye + rays * (heights - eye[2]) / rays[:, 2:]
    return points @ pixels.new_tensor(_FLOOR_AXES) / _PLACE_UNIT
