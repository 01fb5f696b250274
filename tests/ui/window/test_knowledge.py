"""The knowledge editor loses neither a draft nor an edit made outside."""

import pytest

from cmn_studio.errors import Position
from tests.ui.window.conftest import WEATHER
from tests.ui.window.driver import wait_until

MINE = "0.5::fog."
THEIRS = WEATHER + "0.1::snow.\n"


@pytest.fixture
def file(weather):
    weather.ask("wet")
    weather.press("Ctrl+K")
    weather.press("Ctrl+End")
    return weather.workspace.folder / "knowledge" / "weather.pl"


def saved(user):
    wait_until(lambda: not user.studio.knowledge.drafts)
    user.settle()


def clash(user, file):
    user.type(MINE)
    file.write_text(THEIRS)
    wait_until(user.bench.knowledge.conflict.isVisible)
    user.settle()
    assert file.read_text() == THEIRS
    assert user.bench.knowledge.editor.text() == WEATHER + MINE


def test_an_edit_is_saved_answers_follow_and_undo_takes_it_back(weather, file):
    weather.type("0.5::wet.")
    saved(weather)
    assert file.read_text() == WEATHER + "0.5::wet."
    assert weather.answers()["yes"] == "0.825"
    weather.window.commands["undo"].trigger()
    weather.settle()
    assert file.read_text() == weather.bench.knowledge.editor.text() == WEATHER
    assert weather.answers()["yes"] == "0.650"


def test_a_fault_is_shown_on_its_line(weather, file):
    weather.type("cold :- ).")
    wait_until(lambda: weather.bench.knowledge.editor.faults)
    assert list(weather.bench.knowledge.editor.faults) == [5]
    assert weather.bench.knowledge.status.text().startswith("weather.pl:5:9: ")


def test_a_half_typed_rule_leaves_the_last_good_state_marked_out_of_date(demo):
    bench, verdicts, knowledge = demo.bench, demo.studio.verdicts, demo.studio.knowledge

    def state():
        answers = verdicts.predictions.copy()
        return demo.inspection.regions, dict(verdicts.errors), answers, knowledge.vocabulary

    wait_until(lambda: verdicts.evaluation)
    demo.click_region("o1")
    before = state()
    demo.press("Ctrl+K")
    demo.press("Ctrl+Home")
    demo.type("ball(X) :- shape(X, sphere")
    saved(demo)
    wait_until(lambda: verdicts.refused and knowledge.vocabulary_is_stale)
    assert state() == before
    assert (bench.region.content.hint, bench.region.note.text()) == ("", "Out of date")
    assert all(row.detail.startswith("out of date") for row in bench.questions.list.rows)
    assert demo.studio.images.entry(0).errors_are_stale
    assert list(bench.knowledge.editor.faults) == [1]
    assert ":1:21: unfinished clause" in bench.answers.method.text()

    demo.type("). ")
    saved(demo)
    wait_until(lambda: not any("out of date" in row.detail for row in bench.questions.list.rows))
    assert demo.inspection.regions_error is None


def test_an_outside_edit_appears(weather, file):
    file.write_text(WEATHER.replace("0.3", "0.6"))
    wait_until(lambda: weather.answers().get("yes") == "0.800")
    assert weather.bench.knowledge.editor.text() == file.read_text()


def test_keeping_mine_leaves_theirs_to_undo(weather, file):
    clash(weather, file)
    weather.click(weather.bench.knowledge.keep_mine)
    saved(weather)
    assert file.read_text() == WEATHER + MINE
    weather.window.commands["undo"].trigger()
    weather.settle()
    assert file.read_text() == THEIRS


def test_taking_theirs_leaves_mine_to_undo(weather, file):
    clash(weather, file)
    weather.click(weather.bench.knowledge.take_theirs)
    assert weather.bench.knowledge.editor.text() == THEIRS
    weather.press("Ctrl+Z")
    assert weather.bench.knowledge.editor.text() == WEATHER + MINE


def test_drafts_outlast_leaving_the_project(weather, file, tmp_path):
    folder = weather.workspace.folder
    clash(weather, file)
    weather.open(tmp_path / "other", "blank")
    weather.open(folder)
    assert weather.bench.knowledge.editor.text() == WEATHER + MINE
    assert weather.bench.knowledge.conflict.isVisible()
    assert file.read_text() == THEIRS


def test_a_new_file_is_made_and_a_rule_is_jumped_to(weather, file):
    panel = weather.bench.knowledge
    weather.window.commands["new_file"].trigger()
    weather.answer_dialog("../outside")
    assert "cannot name a file" in weather.window.notice.text.text()
    weather.window.commands["new_file"].trigger()
    weather.answer_dialog("more")
    assert (panel.files.currentText(), file.with_name("more.pl").read_text()) == ("more.pl", "")
    weather.press("Ctrl+L")
    weather.bench.tree.view.source_requested.emit(Position(str(file), 4, 1))
    assert panel.isVisible()
    assert panel.editor.textCursor().block().text() == "wet :- sprinkler."
