import pytest
import torch
from PIL import Image

from cmn_clevr.backbone import ClevrBackbone
from cmn_clevr.boxes import centres
from cmn_clevr.networks import peak_boxes
from cmn_clevr.train.batches import Pool, target_maps
from cmn_clevr.train.examples import Example, as_tensor, labels_of
from cmn_clevr.train.stages import train_detector, train_examiner
from cmn_clevr.weights import BACKBONE_FILE, read_backbone, write_weights
from cmn_demo.scenes import layout
from cmn_studio.plugin import resource


@pytest.fixture(scope="module")
def example():
    scene = layout("scene_001.jpg")
    with Image.open(resource("demo", "train", "scene_001.jpg")) as image:
        pixels = as_tensor(image.resize((480, 320)))
    return Example(pixels, torch.tensor(scene.boxes()).float(), labels_of(scene))


def test_the_detectors_targets_decode_to_their_centres(example):
    points = centres(example.boxes) / 2
    maps = target_maps(points / 8, example)
    maps[0] = maps[0].logit(eps=1e-3)
    found = centres(peak_boxes(maps, least_score=0.9, most=20))
    assert len(found) == len(points)
    assert torch.cdist(points, found).min(dim=1).values.max() < 0.1


def test_training_changes_the_weights_and_so_the_cache_key(example, tmp_path):
    torch.manual_seed(0)
    backbone, pool, keys = ClevrBackbone(), Pool([example], [example]), set()
    for train, stage in (train_detector, backbone.detector), (train_examiner, backbone.examiner):
        train(stage, pool, steps=1, rate=1e-3)
        write_weights(backbone, tmp_path / BACKBONE_FILE)
        keys.add(read_backbone(tmp_path).key)
    assert len(keys) == 2
    assert all(weight.isfinite().all() for weight in backbone.parameters())
