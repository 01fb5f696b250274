"""Attention maps of a user's own modules, which the bundled ones have no part in."""

import pytest
import torch
from PIL import Image

from cmn_studio import Project
from cmn_studio.plugin import Template

RULES = """
nn(bright, [X], Map) :: lit(X, Map) :- region(X).
nn(flip, [Map], Flipped) :: mirror(Map, Flipped).
nn(logits, [Map], Scores) :: scored(Map, Scores).
nn(top_left, [Map]) :: corner(Map).
mirrored_corner :- lit(o0, Map), mirror(Map, Flipped), corner(Flipped).
"""
CELLS = ((0.25, 0.0, 1.0), (0.5, 0.0, 0.75))
MIRRORED = ((1.0, 0.0, 0.25), (0.75, 0.0, 0.5))


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


class Fixed:
    key = "fixed"

    def __init__(self, boxes, features):
        self.found = torch.tensor(boxes).float(), torch.as_tensor(features)

    def to(self, device):
        return self

    def perceive(self, image, boxes=None):
        return self.found


def modules():
    return {
        "bright": Function(lambda features: features[:, None]),
        "flip": Function(lambda cells: cells.flip(-1)[:, 0]),
        "logits": Function(lambda cells: 5 * cells),
        "top_left": Function(lambda cells: cells.flatten(1)[:, :1]),
    }


@pytest.fixture
def steps(tmp_path):
    Image.new("RGB", (60, 40)).save(tmp_path / "a.png")
    Project.create(tmp_path / "project").close()
    (tmp_path / "project" / "knowledge" / "maps.pl").write_text(RULES)

    def explain(query, boxes=((0, 0, 60, 40),), features=(CELLS,)):
        template = Template("", load_backbone=lambda: Fixed(boxes, features), load_modules=modules)
        with Project(tmp_path / "project", template=template) as project:
            project.import_paths([tmp_path / "a.png"])
            return project.explain(query, "a.png").steps

    return explain


def test_each_map_is_a_step_of_the_goal_that_makes_it(steps):
    found = steps("lit(o0, _A), mirror(_A, _B), corner(_B)")
    assert [(s.goal, s.caption, s.variable, s.map) for s in found] == [
        ("lit(o0, _A)", "bright", "_A", CELLS),
        ("mirror(_A, _B)", "flip", "_B", MIRRORED),
    ]


@pytest.mark.parametrize(
    "query",
    [
        "mirrored_corner",
        "\\+ mirrored_corner",
        "evaluate(top_left, nn(flip, [nn(bright, [o0])]))",
        "execute(bright, o0, _A), execute(flip, _A, _B)",
    ],
)
def test_maps_are_found_in_rules_negations_and_library_goals(steps, query):
    assert [step.map for step in steps(query)] == [CELLS, MIRRORED]


def test_values_beyond_the_scale_are_no_attention(steps):
    assert [step.caption for step in steps("lit(o0, _A), scored(_A, _B)")] == ["bright"]


def test_a_map_of_one_region_lies_in_its_box(steps):
    boxes = (0, 0, 30, 20), (30, 20, 60, 40)
    (step,) = steps("lit(o1, _A), corner(_A)", boxes, (MIRRORED, CELLS))
    assert step.map == ((0,) * 6, (0,) * 6, *((0, 0, 0, *row) for row in CELLS))


def test_a_fine_map_is_averaged_down(steps):
    stripes = torch.tensor([0.0, 1.0]).repeat(1, 128, 64)
    (step,) = steps("lit(o0, _A)", features=stripes)
    assert step.map == ((0.5,) * 64,) * 64
