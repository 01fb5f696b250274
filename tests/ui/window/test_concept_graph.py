"""Browsing and editing concepts in their window."""

from itertools import combinations

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.window.driver import LEFT, wait_until

ANIMALS = """% Pets
is_a(dog, animal). is_a(cat, animal). is_a(puppy, dog). is_a(animal, dog). is_a(dog, dog).
0.8::capable_of(dog, barking). afraid_of('<b>cat', dog).
name(X, W) :- is_a(X, W).
"""


@pytest.fixture
def file(weather):
    (path := weather.workspace.folder / "knowledge" / "animals.pl").write_text(ANIMALS)
    wait_until(lambda: "name" in (p.name for p in weather.studio.knowledge.vocabulary))
    wait_until(lambda: weather.bench.knowledge.files.findText("animals.pl") >= 0)
    weather.press("Ctrl+K")
    weather.choose(weather.bench.knowledge.files, "animals.pl")
    return path


@pytest.fixture
def graph(weather, file):
    weather.click(weather.bench.knowledge.graph_button)
    window = weather.bench.knowledge.concepts
    wait_until(lambda: window.isActiveWindow() and window.view.pills)
    yield window
    window.browsing.set_depth(1)
    window.close()


def press(keys):
    QTest.keySequence(QApplication.focusWidget(), QKeySequence(keys))


def at(graph, concept):
    wait_until(lambda: not graph.browsing.is_loading and graph.view.around.concept == concept, 10)
    return {pill.text: pill for pill in reversed(graph.view.pills)}


def select(graph, name):
    graph.links.select(at(graph, "dog")[name].link)


def test_parents_stand_above_kinds_below_and_nothing_overlaps(graph):
    boxes = {name: pill.sceneBoundingRect() for name, pill in at(graph, "dog").items()}
    assert boxes["animal"].bottom() < boxes["dog"].top() < boxes["puppy"].top()
    assert boxes["<b>cat"].right() < boxes["dog"].left() < boxes["barking"].left()
    press("3")
    assert "cat" in at(graph, "dog")
    groups = [group.sceneBoundingRect() for group in graph.view.groups]
    assert not any(one.intersects(other) for one, other in combinations(groups, 2))


def test_clicks_search_and_back_move_the_centre(weather, graph):
    place = graph.view.mapFromScene(at(graph, "dog")["animal"].sceneBoundingRect().center())
    QTest.mouseClick(graph.view.viewport(), LEFT, pos=place)
    assert "cat" in at(graph, "animal")
    press("Ctrl+F")
    weather.type("PUP")
    press("Return")
    at(graph, "puppy")
    press("Alt+Left")
    at(graph, "animal")


def test_links_are_added_behind_unsaved_text_removed_and_undone(weather, graph, file):
    editor = weather.bench.knowledge.editor
    press("Ctrl+L")
    weather.type("pet")
    editor.insertPlainText("% typed\n")
    press("Return")
    # The graph and the editor hear of the edit through different lanes.
    wait_until(lambda: "pet" in at(graph, "dog") and "pet)" in editor.text())
    linked = "% typed\n" + ANIMALS.replace("dog, dog).\n", "dog, dog).\nis_a(dog, pet).\n")
    assert file.read_text() == editor.text() == linked
    select(graph, "puppy")
    press("Del")
    wait_until(lambda: "puppy" not in at(graph, "dog"))
    assert file.read_text() == linked.replace("is_a(puppy, dog). ", "")
    press("Ctrl+Z")
    wait_until(lambda: "puppy" in at(graph, "dog"))


def test_no_link_is_removed_while_a_draft_is_in_conflict(weather, graph, file):
    select(graph, "puppy")
    weather.bench.knowledge.editor.insertPlainText("% mine\n")
    file.write_text(ANIMALS + "% theirs\n")
    press("Del")
    wait_until(graph.notice.isVisible)
    assert file.read_text() == ANIMALS + "% theirs\n"
    assert weather.bench.knowledge.editor.text() == "% mine\n" + ANIMALS


def test_a_link_leads_to_its_fact_and_a_concept_to_a_query(weather, graph):
    select(graph, "barking")
    press("F12")
    assert (graph.isVisible(), weather.bench.knowledge.editor.line) == (False, 3)
    graph.present()
    graph.commands["ask"].trigger()
    wait_until(lambda: weather.inspection.query == "name(X, dog)")
