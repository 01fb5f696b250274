import json
from collections import Counter

import pytest
import torch
from PIL import Image

from cmn_clevr.scenes import VALUES
from cmn_clevr.train.examples import as_tensor
from cmn_demo import TEMPLATE
from cmn_demo.make.questions import questions_about
from cmn_demo.scenes import IMAGES, true_scene
from cmn_demo.tour import TOUR, UNSEEN_COLORS

COLORS = VALUES["color"]


@pytest.fixture(scope="module")
def backbone():
    return TEMPLATE.load_backbone()


def shipped(key):
    return json.loads((TEMPLATE.samples["test"] / f"{key}.json").read_text())[key]


def features_and_colors(backbone, split, names):
    features, colors = [], []
    for name in names:
        objects = true_scene(name)["objects"]
        with Image.open(TEMPLATE.samples[split] / name) as image:
            boxes = torch.tensor([entry["bbox"] for entry in objects])
            features.append(backbone.perceive(as_tensor(image), boxes)[1])
        colors += [COLORS.index(entry["color"]) for entry in objects]
    return torch.cat(features), torch.tensor(colors)


def test_only_held_out_images_come_with_answers():
    files = {
        split: {f.name for f in folder.iterdir()} for split, folder in TEMPLATE.samples.items()
    }
    assert files["train"] == set(IMAGES["train"])
    assert files["test"] == {*IMAGES["test"], "scenes.json", "questions.json"}


def test_the_shipped_annotations_are_what_the_script_makes():
    assert shipped("scenes") == [true_scene(name) for name in IMAGES["test"]]
    assert shipped("questions") == questions_about(IMAGES["test"])


def test_no_answer_is_a_good_guess():
    answers = Counter(question["answer"] for question in shipped("questions"))
    assert max(answers.values()) < answers.total() / 4
    assert answers["yes"] == pytest.approx(answers["no"], rel=0.2)


@pytest.mark.parametrize(
    ("stop", "split", "color"), [(TOUR[0], "test", "cyan"), (TOUR[3], "train", "purple")]
)
def test_the_tour_shows_the_mistakes_that_it_describes(backbone, stop, split, color):
    objects = true_scene(stop.image)["objects"]
    (leftmost,) = [
        i
        for i, on_left in enumerate(true_scene(stop.image)["relationships"]["left"])
        if not on_left
    ]
    features, _ = features_and_colors(backbone, split, [stop.image])
    seen = COLORS[TEMPLATE.load_modules()["color_net"](features)[leftmost].argmax()]
    assert objects[leftmost]["color"] == color != seen
    assert color in stop.text
    assert color in UNSEEN_COLORS


def test_twenty_labels_mend_most_of_color_net(backbone):
    net = TEMPLATE.load_modules()["color_net"]
    features, colors = features_and_colors(backbone, "train", IMAGES["train"][:20])
    held_out, truth = features_and_colors(backbone, "test", IMAGES["test"][:20])
    errors_before = (net(held_out).argmax(dim=1) != truth).sum()
    corrected = (net(features).argmax(dim=1) != colors).nonzero()[:20, 0]
    optimiser = torch.optim.Adam(net.parameters(), lr=1e-3)
    for _ in range(100):
        optimiser.zero_grad()
        torch.nn.functional.nll_loss(net(features[corrected]).log(), colors[corrected]).backward()
        optimiser.step()
    assert errors_before > 0.15 * len(truth)
    assert (net(held_out).argmax(dim=1) != truth).sum() < errors_before / 3
