"""Times queries over 10,000 cached photos, in Python and on the command line.

    CMN_STUDIO_DATA=... python -m tests.benchmarks.retrieval [FOLDER]

Each image borrows the regions of a real COCO photo, with noise on its boxes and features, so that
no two are alike. ``FOLDER`` keeps the project for the next run.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from PIL import Image

import cmn_studio as cmn
from cmn_photos import TEMPLATE
from cmn_studio.progress import Watcher, watched_by
from cmn_studio.project.images import load_image

IMAGES, LENDERS = 10_000, 50
QUERIES = (
    "name(_A, animal), name(_B, vehicle), left(_A, _B)",
    "name(_A, food), above(_A, _B), name(_B, furniture)",
    "name(_A, person), near(_A, _B), name(_B, dog)",
    "name(_A, food), inside(_A, _B), name(_B, bowl)",
    "name(_A, person), rel(_A, holding, _B), name(_B, umbrella)",
    "name(X, zebra)",
    "count(X, name(X, chair), N)",
)


class Borrowing:
    def __init__(self, photos):
        real = TEMPLATE.load_backbone()
        pixels = (torch.from_numpy(np.array(load_image(p))).permute(2, 0, 1) for p in photos)
        with torch.no_grad():
            self.key, self._lent = real.key, cycle([real.perceive(image) for image in pixels])

    def to(self, device):
        pass

    def perceive(self, image, boxes=None):
        boxes, features = next(self._lent)
        noise = 1 + 0.02 * torch.randn(features.shape)
        return boxes + 3 * torch.randn(len(boxes), 2).repeat(1, 2), (features * noise).to(features)


def build(folder):
    (folder / "photos").mkdir(parents=True)
    for number in range(IMAGES):
        colour = (number % 256, number // 256, 0)
        Image.new("RGB", (64, 48), colour).save(folder / "photos" / f"{number:05}.png")
    cmn.Project.create(folder / "project", "photos").close()
    photos = sorted(Path(os.environ["CMN_STUDIO_DATA"], "data/coco/val2017").iterdir())[:LENDERS]
    backbone = Borrowing(photos)
    template = replace(TEMPLATE, load_backbone=lambda: backbone)
    with cmn.Project(folder / "project", template=template) as project:
        project.import_paths([folder / "photos"])
        project.perceive()


def in_python(project, query):
    arrivals = []
    started = time.perf_counter()
    with watched_by(Watcher(lambda p: p.detail and arrivals.append(time.perf_counter()))):
        hits = project.retrieve(query)
    return arrivals[0] - started, time.perf_counter() - started, hits


def on_the_command_line(folder, query):
    started = time.perf_counter()
    command = [sys.executable, "-m", "cmn_studio.cli", "ask", folder, query, "--json"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main(folder):
    if not (folder / "project").exists():
        build(folder)
    print("first hits   all   command   exact   widest   query")
    with cmn.Project(folder / "project") as project:
        project.warm_up()
        for query in QUERIES:
            first, whole, hits = in_python(project, query)
            command = on_the_command_line(folder / "project", query)
            exact = sum(hit.exact for hit in hits) / len(hits)
            widest = max(hit.high - hit.low for hit in hits)
            times = f"{first:8.2f} s {whole:5.2f} s {command:5.2f} s"
            print(f"{times} {exact:7.0%} {widest:8.3f}   {query}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
