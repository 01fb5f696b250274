"""A tiny project whose images are strips of three coloured squares."""

import json

import pytest
import torch
from PIL import Image
from torch import nn

import cmn_studio as cmn
from cmn_studio.plugin import Template
from cmn_studio.project import commands

PAINTS = {"r": (255, 0, 0), "g": (0, 255, 0), "b": (0, 0, 255)}
STRIPS = {"train": ["rgb", "bbr", "grr", "gbg", "rbb"], "test": ["brg", "bgb", "rrg"]}
RULES = """nn(color_net, [X], V, [red, green, blue]) :: color(X, V) :- region(X).
cool(X) :- color(X, green).
cool(X) :- color(X, blue).
"""


class Squares:
    key = "squares"

    def to(self, device):
        pass

    def perceive(self, image, boxes=None):
        if boxes is None:
            boxes = torch.tensor([[x, 0.0, x + 10, 10] for x in (20, 0, 10)])
        return boxes, image[:, 5, boxes[:, 0].long() + 5].T / 255


def colour_blind():
    """Right about red and green, but takes blue for red."""
    layer = nn.Linear(3, 3, bias=False)
    layer.weight.data = torch.tensor([[5.0, 0, 2], [0, 5, 0], [0, 0, 0]])
    return {"color_net": nn.Sequential(layer, nn.Softmax(-1))}


TEMPLATE = Template("Strips", load_backbone=Squares, load_modules=colour_blind)


@pytest.fixture
def project(tmp_path):
    cmn.Project.create(tmp_path / "project").close()
    with cmn.Project(tmp_path / "project", template=TEMPLATE) as opened:
        commands.write_knowledge(opened.store, "rules.pl", RULES)
        for split, strips in STRIPS.items():
            (folder := tmp_path / split).mkdir()
            for strip in strips:
                image = Image.new("RGB", (30, 10))
                for place, paint in enumerate(strip):
                    image.paste(PAINTS[paint], (10 * place, 0, 10 * place + 10, 10))
                image.save(folder / f"{strip}.png")
            opened.import_paths([folder], split)
        questions = [
            {
                "image_filename": f"{s}.png",
                "query": "count(X, cool(X), N)",
                "answer": 3 - s.count("r"),
            }
            for s in STRIPS["test"]
        ]
        (tmp_path / "questions.json").write_text(json.dumps({"questions": questions}))
        opened.import_paths([tmp_path / "questions.json"])
        yield opened
