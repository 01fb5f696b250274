"""What each demo image truly shows. The file's name seeds its scene, so nothing is stored."""

import random
from typing import Any

import numpy as np

from cmn_clevr.camera import HEIGHT, WIDTH, Floats
from cmn_clevr.scenes import VALUES, Scene, random_scene

ZOOM = 1.5
"""The size of the demo's images, relative to CLEVR's."""
IMAGES = {
    "train": tuple(f"scene_{number:03}.jpg" for number in range(1, 141)),
    "test": tuple(f"held_out_{number:02}.jpg" for number in range(1, 61)),
}

_MOST_HIDDEN = 0.3
_BORDER = 8


def layout(image: str) -> Scene:
    """A scene in which every solid is in the frame and easy to see."""
    rng = random.Random(f"demo {image}")
    count = rng.randint(5, 7)
    while True:
        scene = random_scene(rng, count)
        if _in_frame(scene.boxes()) and _hidden_shares(scene.boxes()).max() <= _MOST_HIDDEN:
            return scene


def true_scene(image: str) -> dict[str, Any]:
    """The scene of the image with this file name, as an entry of a CLEVR scene file.

    Each object also has a ``bbox``: left, top, right and bottom in the image's pixels.
    """
    scene = layout(image)
    objects = [
        {
            **{attribute: getattr(solid, attribute) for attribute in VALUES},
            "3d_coords": solid.centre.round(3).tolist(),
            "pixel_coords": [round(column * ZOOM), round(row * ZOOM), round(float(depth), 3)],
            "bbox": (box * ZOOM).round(1).tolist(),
        }
        for solid, (column, row, depth), box in zip(
            scene.solids, scene.pixel_coords(), scene.boxes(), strict=True
        )
    ]
    return {"image_filename": image, "objects": objects, "relationships": scene.relationships()}


def _in_frame(boxes: Floats) -> bool:
    return bool(min(boxes[:, :2].min(), ((WIDTH, HEIGHT) - boxes[:, 2:]).min()) >= _BORDER)


def _hidden_shares(boxes: Floats) -> Floats:
    """At most how much of each box the others cover."""
    low = np.maximum(boxes[:, None, :2], boxes[None, :, :2])
    high = np.minimum(boxes[:, None, 2:], boxes[None, :, 2:])
    shared = (high - low).clip(min=0).prod(axis=2)
    return np.asarray(shared.sum(axis=1) / shared.diagonal() - 1)
