"""The photos template with the real OWL-ViT, on PASCAL VOC photos that nothing was fitted to."""

from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import cmn_studio as cmn
from cmn_photos import TEMPLATE
from cmn_photos.backbone import REGIONS
from cmn_photos.boxes import overlap
from cmn_photos.lexicon import NOUN_PROMPTS, embed
from cmn_photos.vocabulary import read_vocabulary
from cmn_photos.weights import VOCABULARY_FILE
from cmn_studio.plugin import resource

PERSON, TRAINS, SCREEN = "2007_000027.jpg", "2007_000042.jpg", "2007_000039.jpg"
PERSON_BOX = torch.tensor([174.0, 101, 349, 351])


@pytest.fixture(scope="module")
def photos(shared):
    return shared / "data" / "formats" / "voc12_five_ways" / "images"


@pytest.fixture(scope="module")
def project(photos, tmp_path_factory):
    with cmn.Project.create(tmp_path_factory.mktemp("photos"), "photos") as project:
        project.import_paths([photos / name for name in (PERSON, TRAINS, SCREEN)])
        yield project


@pytest.mark.parametrize(
    ("word", "photo"),
    [("person", PERSON), ("vehicle", TRAINS), ("electronic", SCREEN), ("locomotive", TRAINS)],
)
def test_a_word_finds_its_photo_and_no_other(project, word, photo):
    hits = project.retrieve(f"name(_X, {word})")
    assert [Path(hit.image).name for hit in hits if hit.probability > 0.5] == [photo]


def test_the_saved_queries_run(project):
    assert not project.problems()
    for query in TEMPLATE.queries.values():
        assert len(project.retrieve(query)) == 3


def test_one_region_shows_the_annotated_person(photos):
    image = torch.from_numpy(np.array(Image.open(photos / PERSON))).permute(2, 0, 1)
    boxes, features = TEMPLATE.load_backbone().perceive(image)
    assert boxes.shape == (REGIONS, 4)
    assert boxes.nbytes + features.nbytes < 250_000
    assert ((boxes >= 0) & (boxes <= torch.tensor([486, 500] * 2))).all()
    assert (overlap(boxes, PERSON_BOX) > 0.7).sum() == 1


def test_the_text_tower_gives_the_shipped_vectors_whatever_is_beside_them(photos):
    shipped = read_vocabulary(resource("photos", VOCABULARY_FILE)).noun_lexicon()
    vectors = embed(["teddy bear", "very " * 200 + "long", "ёж 🦔!"], NOUN_PROMPTS)
    assert vectors.isfinite().all()
    torch.testing.assert_close(vectors[:1], shipped.vectors(["teddy bear"]), atol=1e-3, rtol=0)
