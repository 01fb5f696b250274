import itertools
import math
import os
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch

import cmn_studio as cmn
from cmn_studio.explain.explanation import explain
from cmn_studio.progress import Watcher, watched_by
from cmn_studio.project import commands
from cmn_studio.project.images import load_image
from tests.studio import toy_photos
from tests.studio.toy_photos import toy_project

ANIMAL_LEFT_OF_CAR = "name(_A, animal), name(_B, car), left(_A, _B)"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    project, backbone = toy_project(tmp_path_factory.mktemp("small"), images=3, regions=3)
    with project:
        yield project, backbone


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    project, _ = toy_project(tmp_path_factory.mktemp("crowded"), images=40, regions=24)
    with project:
        project.perceive()
        yield project


def scene(project, backbone, image):
    """Boxes, and for each region the chances of being an object, an animal and a car."""
    pixels = load_image(project.store.sample(image).inputs[0].path)
    boxes, features = backbone.perceive(torch.from_numpy(np.array(pixels)).permute(2, 0, 1))
    features, nets = features.float(), toy_photos.modules()

    def chance(word):
        return nets["name_net"](features, toy_photos.vector(word))[:, 0].double()

    animal = 1 - (1 - chance("dog")) * (1 - chance("cat")) * (1 - chance("animal"))
    present = nets["object_net"](features)[:, 0].double()
    return boxes.tolist(), torch.stack([present, animal, chance("car")], dim=1).tolist()


def by_enumeration(chances, holds):
    total = 0.0
    for world in itertools.product(itertools.product((0, 1), repeat=3), repeat=len(chances)):
        pairs = zip(itertools.chain(*chances), itertools.chain(*world), strict=True)
        objects, animals, cars = (
            {i for i, own in enumerate(world) if own[0] and own[k]} for k in range(3)
        )
        total += math.prod(p if true else 1 - p for p, true in pairs) * holds(
            objects, animals, cars
        )
    return total


def before(boxes, axis):
    return lambda a, b: boxes[a][axis] < boxes[b][axis]


MEANINGS = {
    ANIMAL_LEFT_OF_CAR: lambda left, above: (
        lambda objects, animals, cars: any(left(a, b) for a in animals for b in cars)
    ),
    "above(_A, _B), name(_B, animal), name(_A, car)": lambda left, above: (
        lambda objects, animals, cars: any(above(a, b) for a in cars for b in animals)
    ),
    "name(_A, animal), \\+ right(_A, _)": lambda left, above: (
        lambda objects, animals, cars: any(not any(left(b, a) for b in objects) for a in animals)
    ),
    "count(X, (name(X, animal) ; name(X, car)), 2)": lambda left, above: (
        lambda objects, animals, cars: len(animals | cars) == 2
    ),
    "name(_A, 'Animal'), left(_A, _B), below(_B, _C), name(_C, car)": lambda left, above: (
        lambda objects, animals, cars: any(
            left(a, b) and above(c, b) for a in animals for b in objects for c in cars
        )
    ),
}


@pytest.mark.parametrize("query", MEANINGS)
def test_one_image_and_all_images_agree_with_enumerated_worlds(small, query):
    project, backbone = small
    for hit in project.retrieve(query):
        boxes, chances = scene(project, backbone, hit.image)
        truth = by_enumeration(chances, MEANINGS[query](before(boxes, 0), before(boxes, 1)))
        (alone,) = project.ask(query, hit.image)[0].answers
        assert hit.exact
        assert alone.exact
        assert (hit.probability, alone.probability) == pytest.approx((truth, truth), abs=1e-6)


@pytest.mark.parametrize("relation", ["left", "above"])
def test_geometry_among_many_regions_stays_exact(crowded, relation):
    query = f"name(_A, animal), name(_B, car), {relation}(_A, _B), attr(_A, red)"
    hits = crowded.retrieve(query)
    assert all(hit.exact for hit in hits)
    assert [hit.rank for hit in hits] == sorted((hit.rank for hit in hits), reverse=True)
    (alone,) = crowded.ask(query, hits[-1].image, semantics="exact")[0].answers
    assert alone.probability == pytest.approx(hits[-1].probability)


def test_an_uncertain_relation_among_many_regions_gets_an_interval(crowded):
    query = "name(_A, dog), attr(_A, red), rel(_A, holding, _B), name(_B, car), attr(_B, old)"
    hit = crowded.retrieve(query)[-1]
    (alone,) = crowded.ask(query, hit.image, interactive=True)[0].answers
    assert not hit.exact
    assert hit.low <= alone.probability <= hit.high < hit.low + 0.02


def test_hits_are_reported_as_they_come(crowded):
    reports = []
    with watched_by(Watcher(reports.append)):
        hits = crowded.retrieve("name(X, dog)")
    assert len([report for report in reports if report.detail]) > 1
    assert {hit for report in reports for hit in report.detail} == set(hits)


def test_images_with_different_numbers_of_regions_are_ranked_together(tmp_path):
    project, _ = toy_project(tmp_path, images=12, regions=lambda image: int(image[0, 0, 0]) % 4)
    project.perceive()
    for result in project.ask("count(X, name(X, dog), N)"):
        (alone,) = project.ask(result.query, result.image)
        assert [a.term for a in result.answers] == [a.term for a in alone.answers]
        assert result.answers[0].probability == pytest.approx(alone.answers[0].probability)
    assert len(project.retrieve(ANIMAL_LEFT_OF_CAR)) == 12


def test_answers_use_the_names_of_stored_regions(tmp_path):
    project, _ = toy_project(tmp_path, images=1, regions=3)
    project.draw_box("0.png", (0, 0, 2, 2))
    (together,), (alone,) = project.ask("name(X, dog)"), project.ask("name(X, dog)", "0.png")
    assert [a.term for a in together.answers] == [a.term for a in alone.answers]
    (match,) = project.matches("name(X, dog)", "0.png")
    assert match.name == alone.best


def test_features_are_computed_once_and_again_after_an_edit(tmp_path):
    project, backbone = toy_project(tmp_path, images=3, regions=2)
    assert project.perceive(["1.png"]) == 1
    assert project.unperceived() == ["0.png", "2.png"]
    before = {hit.image: hit.probability for hit in project.retrieve("name(_, dog)")}
    assert (project.perceive(), backbone.runs) == (0, 3)
    os.utime(tmp_path / "photos" / "0.png")
    shutil.copyfile(tmp_path / "photos" / "2.png", tmp_path / "photos" / "1.png")
    after = {hit.image: hit.probability for hit in project.retrieve("name(_, dog)")}
    assert after == pytest.approx({**before, "1.png": before["2.png"]})
    assert backbone.runs == 3


def test_a_damaged_image_or_cache_entry_stops_nothing(tmp_path):
    project, _ = toy_project(tmp_path, images=3, regions=2)
    project.perceive()
    for entry in (project.store.cache_folder).glob("*/*.safetensors"):
        entry.write_bytes(b"cut")
    (tmp_path / "photos" / "0.png").write_bytes(b"cut")
    assert {hit.image for hit in project.retrieve("name(_, dog)")} == {"1.png", "2.png"}


def test_an_unlearnt_relation_is_named(small):
    with pytest.raises(cmn.StudioError, match="juggling"):
        small[0].retrieve("rel(_, juggling, _)")


def test_geometry_serves_labelled_boxes_without_images(tmp_path):
    project, backbone = toy_project(tmp_path, images=1, regions=2)
    dog = project.draw_box("0.png", (0, 0, 10, 10), "Dog")
    project.draw_box("0.png", (30, 0, 40, 10), "sports_car")
    shutil.rmtree(tmp_path / "photos")
    query = "name(X, animal), left(X, _Y), name(_Y, 'sports car')"
    (result,) = project.ask(query, "0.png", facts="labels")
    assert [(a.bindings, a.probability) for a in result.answers] == [({"X": dog}, 1.0)]
    assert backbone.runs == 0


def test_regions_show_their_likeliest_words(small):
    project, _ = small
    region = project.regions("0.png")[0]
    named = {
        w: project.ask(f"name({region.name}, {w})", "0.png")[0].answers[0] for w in ("dog", "car")
    }
    shown = {c.query: c.options["yes"] * region.presence for c in region.concepts}
    for word, answer in named.items():
        assert shown.get(f"name({region.name}, {word})", answer.probability) == pytest.approx(
            answer.probability
        )
    assert region.concepts[1].name == f"name {region.caption}"


def test_gradients_through_geometry_match_finite_differences(small):
    project, _ = small
    flow = project.gradient_flow(ANIMAL_LEFT_OF_CAR, "1.png", "yes")
    assert flow.method == "exact"
    assert not any(suspect.term.startswith("left") for suspect in flow.suspects)
    net = project._current().modules["name_net"]
    slopes = []
    for word in ("dog", "cat", "animal", "car"):
        for entry in net.offsets[word].data:
            losses = []
            for step in (0.01, -0.02):
                entry += step
                losses.append(-project.ask(ANIMAL_LEFT_OF_CAR, "1.png")[0].answers[0].rank)
            entry += 0.01
            slopes.append((losses[0] - losses[1]) / 0.02)
    (norm,) = (module.norm for module in flow.modules if module.name == "name_net")
    assert norm == pytest.approx(math.hypot(*slopes), rel=1e-2)


def test_a_correction_teaches_one_word_and_leaves_the_others(tmp_path):
    project, _ = toy_project(tmp_path, images=6, regions=4)
    asked = ("name(o0, dog)", "name(o0, car)")
    dog, car = (project.ask(query, "0.png")[0].answers[0].probability for query in asked)
    project.correct(asked[0], "0.png", "yes")
    run = project.fine_tune(["name_net"])
    tuned = project._current().modules["name_net"]
    tuned.load_state_dict(safetensors.torch.load(run.weights["name_net"]))
    after = [project.ask(query, "0.png")[0].answers[0].probability for query in asked]
    assert after[0] > dog
    assert after[1] == pytest.approx(car)


def test_knowledge_meets_a_word_however_it_is_spelt(tmp_path):
    project, _ = toy_project(tmp_path, images=1, regions=2)
    project.draw_box("0.png", (0, 0, 10, 10), "guide dog")
    facts = 'is_a("Guide Dog", working_animal). is_a(\'Working animal\', "HELPER").'
    commands.write_knowledge(project.store, "own.pl", facts)
    for word in ("helper", "'working animal'", "guide_dog"):
        assert project.ask(f"name(_, {word})", "0.png", facts="labels")[0].best == "yes"
    assert project.ask("name(_, car)", "0.png", facts="labels")[0].best == "no"


def test_a_new_name_replaces_the_old_one_and_undo_brings_it_back(tmp_path):
    project, _ = toy_project(tmp_path, images=1, regions=2)
    region = project.draw_box("0.png", (0, 0, 5, 5), "dgo")

    def names():
        return [
            a.term for a in project.ask(f"called({region}, W)", "0.png", facts="labels")[0].options
        ]

    project.name_box("0.png", region, "zebra")
    assert names() == ["zebra"]
    project.store.undo()
    assert names() == ["dgo"]


def test_drawing_a_box_renames_no_detection(tmp_path):
    project, _ = toy_project(tmp_path, images=1, regions=3)
    before = project.regions("0.png")
    assert project.draw_box("0.png", (0, 0, 2, 2)) == "o3"
    assert project.regions("0.png") == before


def test_an_unlearnt_relation_blocks_no_other_training(tmp_path):
    project, _ = toy_project(tmp_path, images=2, regions=2)
    project.correct("rel(o0, juggling, o1)", "0.png", "yes")
    project.correct("name(o0, dog)", "0.png", "yes")
    run = project.fine_tune(steps=1)
    assert run.examples == 1
    assert "juggling" in run.notes[0]


def test_a_word_with_a_hyphen_gets_a_hint(small):
    (result,) = small[0].ask("name(_, t-shirt)", "0.png")
    assert result.hints == ("t-shirt is not one word; put it in quotes: 't-shirt'",)


def test_a_count_of_none_comes_last(crowded):
    hits = crowded.retrieve("count(X, (name(X, dog), attr(X, red), attr(X, old), name(X, car)), N)")
    nones = [hit.answer == "0" for hit in hits]
    assert nones == sorted(nones)
    assert any(nones)


def test_a_data_sets_own_word_meets_the_usual_one(tmp_path):
    project, _ = toy_project(tmp_path, images=1, regions=2)
    project.draw_box("0.png", (0, 0, 10, 10), "Aeroplane")
    for word in ("airplane", "aeroplane"):
        assert project.ask(f"name(_, {word})", "0.png", facts="labels")[0].best == "yes"
    one, other = (project.retrieve(f"name(_, {word})") for word in ("airplane", "aeroplane"))
    assert one == other


@pytest.mark.parametrize(
    "query", ["name(X, animal), left(X, _Y), name(_Y, car)", ANIMAL_LEFT_OF_CAR]
)
def test_a_shared_grounding_explains_under_the_stored_names(tmp_path, query):
    project, _ = toy_project(tmp_path, images=1, regions=4)
    project.draw_box("0.png", (0, 0, 2, 2))
    names = [region.name for region in project.regions("0.png")]
    assert names == ["o1", "o2", "o3", "o4"]
    own = project._current().of(project.store.sample("0.png"), "modules")[0]
    for answer in (None, "o2"):
        expected = explain(own, query, "auto", None, answer=answer, proofs=2, unfolded={})
        assert project.explain(query, "0.png", answer=answer, proofs=2) == expected


def test_why_not_blames_a_module_and_not_a_link_that_nobody_stated(small):
    why = small[0].why_not("name(o0, animal), name(o0, vehicle), attr(o0, red)", "0.png", "yes")
    assert "_net" in why.summary
    assert "is_a" not in why.summary
