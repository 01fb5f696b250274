import re
import subprocess
import sys

import pytest
import torch
from PIL import Image

from cmn_clevr import TEMPLATE
from cmn_clevr.boxes import adjusted, adjustments, around, centres, crops, overlaps, reaches
from cmn_clevr.features import FEATURE_SIZE
from cmn_clevr.scenes import VALUES
from cmn_clevr.train.examples import as_tensor
from cmn_demo.scenes import IMAGES, true_scene
from cmn_studio.plugin import resource

IMAGE = IMAGES["test"][0]


@pytest.fixture(scope="module")
def backbone():
    return TEMPLATE.load_backbone()


@pytest.fixture(scope="module")
def modules():
    return TEMPLATE.load_modules()


def pixels(name=IMAGE, size=(720, 480)):
    with Image.open(resource("demo", "test", name)) as image:
        return as_tensor(image.resize(size))


def true_boxes(name=IMAGE):
    return torch.tensor([entry["bbox"] for entry in true_scene(name)["objects"]])


def assert_describes(modules, features, name):
    scene = true_scene(name)
    assert (modules["object_net"](features) > 0.5).all()
    for attribute, values in VALUES.items():
        seen = [values[index] for index in modules[f"{attribute}_net"](features).argmax(dim=1)]
        assert seen == [entry[attribute] for entry in scene["objects"]]
    for relation in ("left", "front"):
        for row, others in zip(features, scene["relationships"][relation], strict=True):
            holds = modules[f"{relation}_net"](features, row.expand_as(features))[:, 0] > 0.5
            assert holds.nonzero()[:, 0].tolist() == others


def test_templates_import_without_torch_or_numba():
    code = "import sys, cmn_clevr, cmn_demo; sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_modules_are_those_of_the_knowledge(modules):
    text = TEMPLATE.knowledge[0].read_text()
    assert set(re.findall(r"nn\((\w+)", text)) == set(modules)
    for attribute, values in VALUES.items():
        assert f"nn({attribute}_net, [X], V, [{', '.join(values)}])" in text


@pytest.mark.parametrize("size", [(720, 480), (480, 320), (400, 400)])
@pytest.mark.parametrize("name", IMAGES["test"][:3])
def test_solids_are_found_and_described_at_any_image_size(backbone, modules, name, size):
    boxes, features = backbone.perceive(pixels(name, size))
    wanted = true_boxes(name) * torch.tensor([size[0] / 720, size[1] / 480] * 2)
    overlap, nearest = overlaps(wanted, boxes).max(dim=1)
    assert overlap.min() > 0.8
    assert (modules["object_net"](features) > 0.5).sum() == len(wanted)
    assert_describes(modules, features[nearest], name)


def test_given_boxes_are_kept_and_need_not_be_exact(backbone, modules):
    squares = around(centres(true_boxes()) + 3, 0.9 * reaches(true_boxes()))
    boxes, features = backbone.perceive(pixels(), squares)
    assert torch.equal(boxes, squares)
    assert_describes(modules, features, IMAGE)


def test_detected_boxes_given_back_have_the_same_features(backbone):
    boxes, features = backbone.perceive(pixels())
    assert torch.equal(backbone.perceive(pixels(), boxes)[1], features)


def test_bare_floor_is_not_an_object(backbone, modules):
    _, features = backbone.perceive(pixels(), torch.tensor([[10.0, 5.0, 80.0, 70.0]]))
    assert modules["object_net"](features) < 0.1


def test_there_may_be_no_regions(backbone, modules):
    blank = torch.full((3, 7, 5), 110, dtype=torch.uint8)
    for boxes, features in backbone.perceive(blank), backbone.perceive(pixels(), torch.zeros(0, 4)):
        assert (boxes.shape, features.shape) == ((0, 4), (0, FEATURE_SIZE))
        assert modules["color_net"](features).shape == (0, 8)
        assert modules["left_net"](features, features).shape == (0, 1)


def test_empty_and_outlying_boxes_have_finite_features(backbone):
    boxes = torch.tensor([[5.0, 5, 5, 5], [-900, -900, -800, -800], [0, 0, 5000, 5000]])
    assert backbone.perceive(pixels(), boxes)[1].isfinite().all()


def test_a_crop_is_centred_on_its_box():
    rows, columns = torch.meshgrid(torch.arange(80.0), torch.arange(120.0), indexing="ij")
    image = torch.stack([columns, rows, rows]) + 0.5
    middle = crops(image, torch.tensor([[50.0, 20, 70, 40]])).mean(dim=(0, 2, 3))
    assert middle.tolist() == pytest.approx([60, 30, 30])


def test_adjustments_lead_to_their_targets():
    boxes, targets = torch.tensor([[10.0, 10, 50, 40]]), torch.tensor([[14.0, 6, 44, 52]])
    assert torch.allclose(adjusted(boxes, adjustments(boxes, targets)), targets)
