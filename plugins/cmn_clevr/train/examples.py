"""Labelled images to learn from: CLEVR's own, and as many more as we care to render."""

import io
import json
import random
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from cmn_clevr.camera import Camera
from cmn_clevr.render import owners, render
from cmn_clevr.scenes import VALUES, Scene, Solid, random_scene

Record = dict[str, Any]
"""One entry of a CLEVR scene file."""

# Crowded scenes are where the mistakes are, and cost little more to render.
_COUNTS = (4, 5, 6, 7, 8, 8, 9, 9, 10, 10, 10)
_LEAST_VISIBLE_PIXELS = 100
_JPEG_SHARE = 0.3


@dataclass(frozen=True)
class Example:
    image: torch.Tensor
    """uint8, ``[3, 320, 480]``."""
    boxes: torch.Tensor
    labels: torch.Tensor
    """For each solid, the index of its value of each attribute in ``VALUES``: ``[solids, 4]``."""


def read_records(file: Path) -> list[Record]:
    records: list[Record] = json.loads(file.read_text(encoding="utf-8"))["scenes"]
    return sorted(records, key=lambda record: record["image_filename"])


def split_records(data: Path) -> tuple[list[Record], list[Record]]:
    """Three quarters of the training scenes, and the quarter that is set aside for measuring."""
    records = read_records(data / "scenes" / "CLEVR_train_scenes.json")
    return [record for index, record in enumerate(records) if index % 4 != 3], records[3::4]


def scene_of(record: Record) -> Scene:
    """The scene under the unmoved camera, since CLEVR does not record the true one."""
    solids = tuple(
        Solid(
            **{attribute: entry[attribute] for attribute in VALUES},
            x=entry["3d_coords"][0],
            y=entry["3d_coords"][1],
            # Documented as degrees, but CLEVR's generator hands the number to Blender as radians.
            rotation=entry["rotation"],
        )
        for entry in record["objects"]
    )
    return Scene(solids, Camera())


def real_example(data: Path, record: Record) -> Example:
    scene = scene_of(record)
    stated = np.array([entry["pixel_coords"] for entry in record["objects"]])
    unmoved = scene.pixel_coords()
    about_centre = scene.boxes() - np.tile(unmoved[:, :2], 2)
    boxes = np.tile(stated[:, :2], 2) + about_centre * unmoved[:, 2:] / stated[:, 2:]
    with Image.open(data / "images" / "train" / record["image_filename"]) as image:
        return Example(as_tensor(image), torch.tensor(boxes).float(), labels_of(scene))


def rendered_examples(seeds: Iterable[int], cache: Path | None = None) -> list[Example]:
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        return list(pool.map(lambda seed: _rendered_example(seed, cache), seeds))


def as_tensor(image: Image.Image) -> torch.Tensor:
    return torch.from_numpy(np.array(image.convert("RGB"))).permute(2, 0, 1)


def labels_of(scene: Scene) -> torch.Tensor:
    return torch.tensor(
        [[VALUES[name].index(getattr(solid, name)) for name in VALUES] for solid in scene.solids]
    )


def _rendered_example(seed: int, cache: Path | None) -> Example:
    rng = random.Random(f"training {seed}")
    scene = _visible_scene(rng)
    file = cache / f"{seed}.png" if cache else None
    if file and file.exists():
        image: Image.Image = Image.open(file)
    else:
        image = _varied_image(scene, rng)
        if file:
            image.save(file, compress_level=1)
    return Example(as_tensor(image), torch.tensor(scene.boxes()).float(), labels_of(scene))


def _visible_scene(rng: random.Random) -> Scene:
    count, zoom = rng.choice(_COUNTS), 0.25
    while True:
        scene = random_scene(rng, count)
        seen = owners(scene, zoom)
        if np.bincount(seen[seen >= 0], minlength=count).min() >= _LEAST_VISIBLE_PIXELS * zoom**2:
            return scene


def _varied_image(scene: Scene, rng: random.Random) -> Image.Image:
    roughness, exposure = rng.uniform(0.03, 0.25), rng.triangular(0.8, 1.7, 0.95)
    image = Image.fromarray(render(scene, rays=5, roughness=roughness, exposure=exposure))
    if rng.random() >= _JPEG_SHARE:
        return image
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=rng.randint(75, 95))
    return Image.open(encoded)
