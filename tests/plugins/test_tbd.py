"""The attention modules, asked through a project. Truths come from the scenes' own solids."""

import itertools
import re
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from PIL import Image

import cmn_studio as cmn
from cmn_demo.scenes import IMAGES, true_scene
from cmn_studio.cli.reports import step_lines
from cmn_tbd import TEMPLATE
from cmn_tbd.answers import Count, Exist
from cmn_tbd.stem import CENTRE, CHANNELS, Stem
from cmn_tbd.train.modules import train_modules
from cmn_tbd.train.scenes import rendered_scenes
from cmn_tbd.train.stem import train_stem
from cmn_tbd.weights import new_modules

IMAGE = "scene_001.jpg"
"""Three cylinders left of a blue cube, a yellow sphere and a brown one."""
SOLIDS = true_scene(IMAGE)["objects"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with cmn.Project.create(tmp_path_factory.mktemp("tbd") / "maps", "tbd") as made:
        yield made


def best(project, query):
    return project.ask(query, IMAGE)[0].best


def attended(step):
    """The solids at whose centres a map is high."""
    cells = torch.tensor(step.map)
    columns, rows = torch.tensor([solid["pixel_coords"][:2] for solid in SOLIDS]).T // 24
    return [solid for solid, value in zip(SOLIDS, cells[rows, columns], strict=True) if value > 0.5]


def modules_reached(project, query, expected):
    flow = project.gradient_flow(query, IMAGE, expected)
    return {module.name for module in flow.modules if module.norm}


def test_nine_in_ten_held_out_questions_are_answered(project):
    evaluation = project.evaluate()
    assert len(evaluation.outcomes) == 240
    assert evaluation.accuracy >= 0.9


@pytest.mark.parametrize(
    ("goals", "answer"),
    [
        ("attend(_A, cube, _B), query(_B, color, C)", "blue"),
        ("attend(_A, cube, _B), attend(_A, sphere, _C), or(_B, _C, _D), count(_D, N)", "3"),
        ("attend(_A, yellow, _B), attend(_A, sphere, _C), and(_B, _C, _D), count(_D, N)", "1"),
        ("attend(_A, cylinder, _B), without(_A, _B, _C), count(_C, N)", "3"),
        ("attend(_A, brown, _B), same(_B, shape, _C), query(_C, color, C)", "yellow"),
        ("attend(_A, brown, _B), attend(_A, blue, _C), compare(_B, shape, _C)", "no"),
        ("attend(_A, brown, _B), attend(_A, blue, _C), compare(_B, material, _C)", "yes"),
        ("extreme(_A, right, _B), query(_B, color, C)", "brown"),
        ("attend(_A, purple, _B), exist(_B)", "no"),
    ],
)
def test_each_kind_of_module_answers(project, goals, answer):
    assert best(project, f"scene(_A), {goals}") == answer


def test_the_queries_that_are_saved_or_in_the_manual_have_answers(project):
    page = (Path(__file__).parents[2] / "docs" / "attention-modules.md").read_text("utf-8")
    for query in (*TEMPLATE.queries.values(), *re.findall(r"```prolog\n(.*?)```", page, re.S)):
        assert best(project, query)


def test_a_variable_concept_finds_the_colors_without_the_query_module(project):
    query = "is_a(C, color), scene(_A), attend(_A, sphere, _B), attend(_B, C, _D), exist(_D)"
    options = project.ask(query, IMAGE)[0].options
    assert len(options) == 8
    assert {each.term for each in options if each.probability > 0.5} == {"yellow", "brown"}
    assert modules_reached(project, query, "brown") == {"sphere", "brown"}


def test_left_is_answered_by_the_right_module(project):
    query = "scene(_A), attend(_A, cube, _B), relate(_B, left, _C), count(_C, N)"
    why = project.explain(query, IMAGE)
    cube = next(n for n, solid in enumerate(SOLIDS) if solid["shape"] == "cube")
    left = [SOLIDS[number] for number in true_scene(IMAGE)["relationships"]["left"][cube]]
    assert why.answer == str(len(left))
    assert [step.caption for step in why.steps] == ["scene", "cube", "relate left"]
    assert [attended(step) for step in why.steps] == [SOLIDS, [SOLIDS[cube]], left]
    terms = {node.term for node in why.tree.nodes.values()}
    assert {"relation(right, <right>)", "relate(<cube>, left, <relate>)"} <= terms
    assert "cube         _B: a map, at most 1.00" in "".join(step_lines(why.steps))
    assert modules_reached(project, query, "2") == {"cube", "right"}


@pytest.mark.parametrize(
    ("goals", "meant"),
    [
        ("attend(_A, cilinder, _B), exist(_B)", "cylinder"),
        ("relate(_A, lefft, _B), count(_B, N)", "left"),
        ("query(_A, colour, C)", "color"),
    ],
)
def test_a_misspelt_concept_is_pointed_out(project, goals, meant):
    (hint,) = project.ask(f"scene(_A), {goals}", IMAGE)[0].hints
    assert hint.endswith(f"did you mean {meant}?")


def test_counts_are_those_of_enumerated_worlds():
    features, attention = torch.zeros(1, CHANNELS, 4, 4), torch.ones(1, 1, 4, 4)
    attention[0, 0, 0, :3] = torch.tensor([0.2, 0.55, 0.9])
    features[0, CENTRE, 0, :3] = 1
    wanted, chances = torch.zeros(11), (2 * attention[0, 0, 0, :3].logit()).sigmoid()
    for world in itertools.product((0, 1), repeat=3):
        wanted[sum(world)] += torch.where(torch.tensor(world) == 1, chances, 1 - chances).prod()
    assert Count()(features, attention)[0] == pytest.approx(wanted, abs=1e-5)
    assert Exist()(features, attention).item() == pytest.approx(1 - wanted[0].item(), abs=1e-5)


def test_a_drawn_box_or_an_odd_image_changes_nothing(tmp_path):
    Image.new("L", (7, 300), 128).save(tmp_path / "empty.png")
    with cmn.Project.create(tmp_path / "maps", "tbd") as project:
        project.import_paths([tmp_path / "empty.png"])
        assert project.ask("scene(_A), count(_A, N)", "empty.png")[0].best == "0"
        project.draw_box(IMAGE, (10, 10, 90, 90))
        why = project.explain("scene(_A), count(_A, N)", IMAGE, facts="both")
        assert (why.answer, attended(why.steps[0])) == ("6", SOLIDS)


def test_corrected_answers_train_the_module_behind_them(tmp_path):
    def with_wrong_cyan():
        modules = TEMPLATE.load_modules()
        modules["cyan"].load_state_dict(modules["blue"].state_dict())
        return modules

    query = "scene(_A), attend(_A, cyan, _B), count(_B, N)"
    truths = {
        image: str(sum(solid["color"] == "cyan" for solid in true_scene(image)["objects"]))
        for image in IMAGES["train"][:12]
    }
    cmn.Project.create(tmp_path / "maps").close()
    template = replace(TEMPLATE, load_modules=with_wrong_cyan)
    with cmn.Project(tmp_path / "maps", template=template) as project:
        images = (TEMPLATE.samples["train"] / image for image in truths)
        project.import_paths([*images, *TEMPLATE.knowledge], "train")
        assert {image: project.ask(query, image)[0].best for image in truths} != truths
        for image, truth in truths.items():
            project.correct(query, image, truth)
        run = project.fine_tune()
        assert run.modules == ("cyan",)
        project.keep(run)
        assert {image: project.ask(query, image)[0].best for image in truths} == truths


def test_training_reaches_every_weight():
    scenes, stem, modules = rendered_scenes(range(2)), Stem(), new_modules()
    train_stem(stem, scenes, steps=2)
    train_modules(modules, stem, scenes, steps=2)
    assert all(p.grad.isfinite().all() for p in (*stem.parameters(), *modules.parameters()))
    assert all(p.grad.any() for p in modules.parameters())
