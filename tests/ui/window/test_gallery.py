"""Searching all images, and finding their regions in the background."""

import csv
import random
import shutil

import pytest

from cmn_studio.plugin import resource
from cmn_studio.progress import Progress
from cmn_studio.studio.project import Project
from cmn_studio.studio.views import Hit
from cmn_studio.ui.file_dialogs import ExportDialog
from tests.ui.window.driver import wait_until

QUERY = "color(_X, red), shape(_X, cube)"


@pytest.fixture
def album(user, tmp_path):
    (folder := tmp_path / "album").mkdir()
    for path in sorted(resource("demo", "train").glob("*.jpg"))[:9]:
        shutil.copy(path, folder)
    user.open(tmp_path / "project", "clevr")
    user.studio.perception.toggle_pause()
    user.workspace.import_paths([folder])
    user.settle()
    return user


def test_the_gallery_ranks_marks_and_opens_images(album):
    retrieval, grid = album.studio.retrieval, album.bench.gallery.view
    album.find(QUERY)
    with Project(album.workspace.folder) as project:
        expected = {r.image: r.options[0] for r in project.ask(QUERY)}
        expected = {
            i: o.probability if o.term == "yes" else 1 - o.probability for i, o in expected.items()
        }
    found = {hit.image: hit.probability for hit in retrieval.hits}
    assert found == pytest.approx(expected, abs=1e-4)
    assert list(found.values()) == sorted(found.values(), reverse=True)
    wait_until(lambda: retrieval.hits[0].image in retrieval.matches)
    assert len(retrieval.matches[retrieval.hits[0].image]) == 1
    for key in ("End", "Left", "Return"):
        album.press(key)
    assert (album.window.mode, album.inspection.image) == ("inspect", retrieval.hits[-2].image)
    album.inspection.set_query("shape(_X, sphere)")
    album.press("G")
    assert "Out of date" in album.bench.gallery.warning.text()
    album.click_row(grid, 0)
    assert (album.inspection.image, album.inspection.query) == (retrieval.hits[0].image, QUERY)
    assert not retrieval.is_outdated


def test_a_faulty_or_cancelled_search_says_so(album):
    album.find("colour(_X, red)")
    assert "colour" in album.bench.gallery.content.hint
    album.inspection.set_query(QUERY)
    album.studio.retrieval.start()
    album.studio.cancel()
    wait_until(lambda: not album.studio.retrieval.is_running)
    assert album.studio.retrieval.was_cancelled


def test_every_chunk_is_ranked_and_the_chosen_tile_stays_chosen(album):
    retrieval, grid = album.studio.retrieval, album.bench.gallery.view
    album.find(QUERY)
    album.press("Home")
    chosen, ranks = retrieval.hits[0], random.Random(0).sample(range(-2000, 2000), 3000)
    hits = [Hit(f"{rank}.jpg", "yes", 0.5, rank, True, 0.5, 0.5) for rank in ranks]
    for start in range(0, len(hits), 300):
        retrieval.receive(Progress("", start, len(hits), tuple(hits[start : start + 300])))
    wait_until(lambda: not retrieval.is_running)
    assert [hit.rank for hit in retrieval.hits if hit.probability == 0.5] == sorted(ranks)[::-1]
    assert grid.model().hit(grid.currentIndex()) == chosen


def test_the_results_are_exported_as_csv(album, tmp_path):
    album.find(QUERY)
    album.window.commands["export_results"].trigger()
    assert album.window.findChild(ExportDialog).kind.currentText() == "csv"
    album.answer_dialog(str(tmp_path / "results.csv"))
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0]["image"] == album.studio.retrieval.hits[0].image


def test_only_the_inspected_image_is_perceived_while_paused(album):
    perception, names = album.studio.perception, album.workspace.catalogue.names
    album.inspection.set_image(names[5])
    album.settle()
    wait_until(lambda: album.inspection.regions)
    assert set(names) - set(perception.pending) == {names[0], names[5]}
    album.press("P")
    wait_until(lambda: not perception.pending)
    with Project(album.workspace.folder) as project:
        assert project.unperceived() == []
