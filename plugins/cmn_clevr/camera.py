"""CLEVR's camera, fitted to the positions and pixel coordinates in its scene graphs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float, float]

WIDTH, HEIGHT = 480, 320
FOCAL_LENGTH = 525.0


@dataclass(frozen=True)
class Camera:
    """Looks at the origin, with z up. Pixel (0, 0) is the top left corner of the frame."""

    position: Point = (7.48, -6.51, 5.34)

    @cached_property
    def axes(self) -> Floats:
        """The rows point right, down and forward."""
        forward = -np.array(self.position) / np.linalg.norm(self.position)
        right = np.array([forward[1], -forward[0], 0.0]) / np.hypot(*forward[:2])
        return np.stack([right, np.cross(forward, right), forward])

    def project(self, points: Floats) -> Floats:
        """Turn points ``[..., 3]`` into column, row and depth ``[..., 3]``."""
        seen = (points - self.position) @ self.axes.T
        depth = seen[..., 2:]
        pixels = FOCAL_LENGTH * seen[..., :2] / depth + (WIDTH / 2, HEIGHT / 2)
        return np.concatenate([pixels, depth], axis=-1)


def _along_ground(axis: Floats) -> Floats:
    return np.append(axis[:2] / np.hypot(*axis[:2]), 0.0)


# CLEVR moves the camera a little for each image, but takes directions from the unmoved one.
RIGHT = _along_ground(Camera().axes[0])
FRONT = -_along_ground(Camera().axes[2])
DIRECTIONS = {"left": -RIGHT, "right": RIGHT, "front": FRONT, "behind": -FRONT}
