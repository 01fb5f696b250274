"""Boxes that are drawn, moved and deleted, and the names of regions meanwhile."""

import json
import math

import pytest
import typer
from typer.testing import CliRunner

import cmn_studio as cmn
from cmn_studio.cli.boxes import box
from cmn_studio.errors import StudioError
from cmn_studio.plugin import Template
from cmn_studio.project.records import Label, Region

IMAGE = "rgb.png"


def notes(project):
    return project.store.annotations(project.store.sample(IMAGE).id)


def places(project, facts):
    return {region.name: region.box for region in project.regions(IMAGE, facts=facts)}


def test_a_drawn_box_needs_no_model_and_is_one_command(project):
    def refuse():
        raise AssertionError("the model was loaded")

    template = Template("Offline", load_backbone=refuse, load_modules=refuse)
    with cmn.Project(project.store.folder, template=template) as offline:
        name = offline.draw_box(IMAGE, (30.08, 8, 22, -1), " sea  horse ")
        assert notes(offline).regions == (Region(name, (22, 0, 30, 8)),)
        assert notes(offline).labels == (
            Label("object", (name,)),
            Label("name", (name, "sea horse")),
        )
        offline.move_box(IMAGE, name, (1, 1, 5, 5))
        offline.delete_box(IMAGE, name)
    for _ in range(3):
        project.store.undo()
    assert notes(project).regions == notes(project).labels == ()


@pytest.mark.parametrize("corners", [(40, 0, 50, 10), (3, 3, 3, 9), (0, 0, math.nan, 5)])
def test_a_box_without_area_is_refused(project, corners):
    with pytest.raises(StudioError, match="box"):
        project.draw_box(IMAGE, corners)


def test_a_moved_detection_keeps_its_name_and_labels_and_the_others_keep_theirs(project):
    before = places(project, "modules")
    project.move_box(IMAGE, "o1", (11, 1, 19, 9))
    project.correct("color(o1, C)", IMAGE, "blue")
    project.move_box(IMAGE, "o1", (12, 1, 19, 9))
    assert places(project, "labels") == {"o1": (12, 1, 19, 9)}
    assert Label("color", ("o1", "blue")) in notes(project).labels
    assert places(project, "modules") == before


def test_a_deleted_detection_is_denied(project):
    project.correct("color(o2, C)", IMAGE, "blue")
    project.delete_box(IMAGE, "o2")
    assert notes(project).labels == (Label("object", ("o2",), holds=False),)
    assert "o2" not in places(project, "labels")
    assert project.draw_box(IMAGE, (20, 0, 30, 10)) == "o3"


def test_a_new_box_inherits_nothing_from_a_deleted_one(project):
    name = project.draw_box(IMAGE, (0, 0, 10, 10), "brick")
    project.correct(f"color({name}, C)", IMAGE, "green")
    project.delete_box(IMAGE, name)
    assert notes(project).labels == ()
    assert project.store.questions(project.store.sample(IMAGE).id) == []


def test_a_box_drawn_on_a_stored_detection_is_that_region(project):
    project.correct("color(o0, C)", IMAGE, "red")
    assert project.draw_box(IMAGE, (11, 0, 20, 10)) == "o1"
    assert len(places(project, "both")) == 3


def test_the_command_adds_moves_and_deletes(project):
    app = typer.Typer()
    app.command()(box)

    def run(action, *rest):
        arguments = [action, str(project.store.folder), "--image", IMAGE, "--json", *rest]
        return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)

    assert run("add", "--box", "9", "8", "-1", "2", "--name", "dog")["box"] == [0, 2, 9, 8]
    assert run("move", "--region", "o0", "--box", "1", "1", "4", "4")["box"] == [1, 1, 4, 4]
    for wrong, cause in (
        (["move", "--region", "o0"], "--box"),
        (["delete", "--region", "o7"], "o7"),
    ):
        with pytest.raises(StudioError, match=cause):
            run(*wrong)
    run("delete", "--region", "o0")
    assert notes(project).regions == ()
