import random

import numpy as np
import pytest

from cmn_clevr.camera import DIRECTIONS, Camera
from cmn_clevr.render import owners, render
from cmn_clevr.scenes import VALUES, Scene, Solid, random_scene


def alone(shape="sphere", material="rubber", x=0.0, y=0.0):
    return Scene((Solid("red", shape, "large", material, x, y, rotation=0.4),), Camera())


def test_the_camera_looks_at_the_origin_along_clevrs_directions():
    assert Camera().project(np.zeros(3)) == pytest.approx([240, 160, 11.26], abs=0.01)
    assert DIRECTIONS["right"] == pytest.approx([0.6563, 0.7545, 0], abs=1e-3)
    assert DIRECTIONS["front"] == pytest.approx([0.7545, -0.6563, 0], abs=1e-3)


def test_relationships_list_the_others_and_skip_a_level_pair():
    spots = [DIRECTIONS["right"] * 2, DIRECTIONS["left"] * 2, DIRECTIONS["front"] * 0.1]
    solids = tuple(Solid("red", "cube", "small", "metal", x, y) for x, y, _ in spots)
    relationships = Scene(solids, Camera()).relationships()
    assert relationships["left"] == [[1, 2], [], [1]]
    assert relationships["front"] == [[], [], []]


def test_random_scenes_repeat_and_order_every_pair():
    scene = random_scene(random.Random(3), 10)
    assert scene == random_scene(random.Random(3), 10)
    assert [sum(map(len, lists)) for lists in scene.relationships().values()] == [45] * 4


@pytest.mark.parametrize("shape", VALUES["shape"])
def test_a_box_encloses_its_solid_closely(shape):
    scene = alone(shape, x=1.5, y=-1.0)
    rows, columns = np.nonzero(owners(scene) == 0)
    outline = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
    slack = (outline - scene.boxes()[0]) * [1, 1, -1, -1]
    assert slack.min() >= 0
    assert slack.max() < 15


def test_a_solid_has_its_colour_and_casts_a_shadow():
    image, seen = render(alone(), zoom=0.5).astype(int), owners(alone(), 0.5)
    red, green, _ = image[seen == 0].mean(axis=0)
    bare_floor = render(Scene((), Camera()), zoom=0.5)
    assert red > 1.5 * green
    assert ((bare_floor - image)[seen < 0] > 20).any()


def test_only_metal_has_a_bright_highlight():
    assert render(alone(material="metal"), zoom=0.5).max() == 255
    assert render(alone(material="rubber"), zoom=0.5).max() < 200
