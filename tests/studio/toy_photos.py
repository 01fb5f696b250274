"""A small stand-in for the photo modules, under the real rules. An image's pixels seed it."""

import zlib

import numpy as np
import torch
from PIL import Image
from torch import nn

import cmn_studio as cmn
from cmn_studio.plugin import Template, UnlearntWord, resource
from cmn_studio.project import commands

SIZE = 6
HIERARCHY = """
is_a(dog, animal). is_a(cat, animal). is_a("animal", "cat"). is_a(car, vehicle).
is_a(red, color). is_a(color, attribute). relation(holding).
"""


class Backbone:
    def __init__(self, regions):
        self.key, self.regions, self.runs = f"toy {regions}", regions, 0

    def to(self, device):
        pass

    def perceive(self, image, boxes=None):
        self.runs += 1
        seeded = torch.Generator().manual_seed(zlib.crc32(image.numpy().tobytes()))
        count = self.regions(image) if callable(self.regions) else self.regions
        corners = 40 * torch.rand(count, 2, generator=seeded)
        boxes = torch.cat([corners, corners + 20], dim=1) if boxes is None else boxes
        return boxes, torch.randn(len(boxes), SIZE, generator=seeded).half()


class Formula(nn.Module):
    broadcasts = True

    def __init__(self, formula):
        super().__init__()
        self.formula = formula

    def forward(self, *args):
        return self.formula(*args).float()


class Worded(nn.Module):
    broadcasts = True

    def __init__(self, known=None):
        super().__init__()
        self.known, self.offsets = known, nn.ParameterDict()

    def embed_words(self, words):
        if self.known and (unknown := set(words) - self.known):
            raise UnlearntWord(f"not learnt: {unknown}")
        for word in words:
            if word not in self.offsets:
                self.offsets[word] = nn.Parameter(torch.zeros(SIZE))
        return torch.stack([vector(word) + self.offsets[word] for word in words])

    def forward(self, *args):
        features = args[0] if len(args) == 2 else args[0] - args[1]
        return ((features * args[-1]).sum(-1, keepdim=True) - 1).sigmoid()


def vector(word):
    return torch.randn(SIZE, generator=torch.Generator().manual_seed(zlib.crc32(word.encode()))) / 2


def centre(box, axis):
    return (box[..., axis : axis + 1] + box[..., axis + 2 : axis + 3]) / 2


def modules():
    return {
        "object_net": Formula(lambda x: x[..., :1].sigmoid()),
        "name_net": Worded(),
        "attr_net": Worded(),
        "rel_net": Worded({"holding"}),
        "left_of": Formula(lambda a, b: centre(a, 0) < centre(b, 0)),
        "above_of": Formula(lambda a, b: centre(a, 1) < centre(b, 1)),
        "near_to": Formula(lambda a, b: (a - b).abs().amax(-1, keepdim=True) < 15),
    }


def toy_project(folder, images, regions):
    backbone = Backbone(regions)
    template = Template("toy", load_backbone=lambda: backbone, load_modules=modules)
    (folder / "photos").mkdir()
    for number in range(images):
        pixels = np.random.default_rng(number).integers(0, 256, (60, 60, 3), np.uint8)
        Image.fromarray(pixels).save(folder / "photos" / f"{number}.png")
    cmn.Project.create(folder / "project").close()
    project = cmn.Project(folder / "project", template=template)
    rules = resource("photos", "photos.pl").read_text()
    commands.write_knowledge(project.store, "photos.pl", rules + HIERARCHY)
    project.import_paths([folder / "photos"])
    return project, backbone
