"""Asking, reading and correcting in Inspect."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider

from cmn_demo.tour import TOUR
from cmn_studio.project.store import Store
from cmn_studio.studio.worker_views import Catalogue
from cmn_studio.ui.state.claims import claims
from tests.ui.window.driver import wait_until


def corrections(user):
    with Store(user.workspace.folder) as store:
        return [(q.query, q.answer) for q in store.questions() if q.is_correction]


def test_knowledge_alone_answers_as_you_type(weather):
    weather.ask("wet")
    assert weather.answers() == {"yes": "0.650", "no": "0.350"}
    assert weather.bench.answers.method.text() == "exact"
    assert not weather.bench.answers.correct.isEnabled()
    assert "knowledge alone" in weather.bench.images.content.hint
    weather.type(", rain")
    weather.settle()
    assert weather.answers() == {"no": "0.700", "yes": "0.300"}
    weather.click_row(weather.bench.answers.list, 1)
    weather.settle()
    tree = weather.inspection.explanation.tree
    assert tree.nodes[tree.root].probability == pytest.approx(0.3)


def test_a_faulty_query_is_located_and_the_old_answer_is_marked(weather):
    weather.ask("wet")
    weather.type(", )")
    weather.settle()
    assert "column 6" in weather.bench.query.message.text()
    assert list(weather.bench.query.text.faults) == [1]
    assert weather.bench.answers.method.text().startswith("out of date: ")
    weather.ask("rain")
    assert not weather.bench.query.message.isVisible()
    assert weather.bench.answers.list.isEnabled()


def test_the_chosen_semantics_answers(weather):
    weather.ask("wet")
    weather.choose(weather.window.tools.choices["semantics"], "exact")
    assert weather.inspection.reasoning["semantics"] == "exact"
    wait_until(lambda: "exact semantics" in weather.window.status.facts.text())
    assert weather.answers()["yes"] == "0.650"


def test_queries_are_saved_picked_deleted_and_brought_back(weather):
    title, saved = "<b>Wet</b> & cold?", weather.bench.query.saved
    weather.ask("wet")
    weather.press("Ctrl+S")
    weather.answer_dialog(title)
    weather.ask("rain")
    assert saved.currentIndex() == -1
    weather.choose(saved, title)
    assert weather.bench.query.text.text() == "wet"
    weather.window.commands["delete_query"].trigger()
    weather.settle()
    assert saved.count() == 0
    undo = weather.window.commands["undo"]
    assert undo.text() == "Undo: Delete the query “<b>Wet</b> && cold?”"
    assert "&lt;b&gt;" in undo.toolTip()
    undo.trigger()
    weather.settle()
    assert saved.currentText() == title


def test_the_canvas_writes_the_text(weather):
    weather.bench.query.canvas.query_edited.emit("rain, sprinkler")
    weather.settle()
    assert weather.bench.query.text.text() == "rain, sprinkler"
    assert weather.answers()["yes"] == "0.150"


def test_a_misspelt_value_is_pointed_out_beside_its_zero(demo):
    demo.ask("color(_X, redd)")
    assert "did you mean red?" in demo.bench.answers.hints.text()
    assert demo.bench.answers.hints.isVisible()
    demo.ask("color(_X, red)")
    assert not demo.bench.answers.hints.isVisible()


def test_steps_drive_the_overlay(demo):
    view = demo.bench.image.view
    demo.ask("shape(X, sphere), size(X, large)")
    first, last = demo.inspection.explanation.steps
    assert view.attention == last.attention != first.attention
    demo.click(demo.bench.steps.chips[0])
    assert view.attention == first.attention
    demo.press("Esc")  # Leaves the text, so that letters are keys again.
    demo.press("V")
    assert view.attention == {}
    demo.press("V")
    before = demo.inspection.image
    demo.press("D")
    assert view.attention == {}, "the last image's attention must not lie on this one"
    demo.settle()
    assert view.attention == demo.inspection.explanation.steps[0].attention
    demo.press("A")
    assert demo.inspection.image == before


def test_a_corrected_answer_is_stored_listed_and_undone(demo):
    answers, query = demo.bench.answers, demo.inspection.query
    assert "never train" in demo.bench.region.note.text()
    wrong = demo.inspection.explanation.result.best
    demo.click(answers.correct)
    demo.click_menu(answers.menu, "cyan")
    demo.settle()
    assert corrections(demo) == [(query, "cyan")]
    assert answers.verdict.text() == "✕ should be cyan"
    assert demo.studio.images.entry(demo.studio.images.row_of(demo.inspection.image)).corrections
    listed = demo.bench.questions.list
    wait_until(lambda: listed.rows[0].detail == f"corrected to cyan, got {wrong}")
    demo.press("Ctrl+Z")
    demo.settle()
    assert corrections(demo) == []
    demo.press("Ctrl+Y")
    demo.settle()
    assert corrections(demo) == [(query, "cyan")]

    demo.click_row(listed, len(listed.rows) - 1)
    assert demo.inspection.query == listed.rows[-1].key.query != query


def test_each_of_several_answers_is_judged_on_its_own(demo):
    menu = demo.bench.answers.menu
    demo.ask("shape(X, sphere)")
    demo.click(demo.bench.answers.correct)
    demo.click(menu.judgements["o4", "no"])
    demo.click(menu.judgements["o0", "yes"])
    menu.close()
    demo.settle()
    assert corrections(demo) == [("shape(o4, sphere)", "no"), ("shape(o0, sphere)", "yes")]
    demo.click(demo.bench.answers.correct)
    marked = {key for key, button in menu.judgements.items() if button.isChecked()}
    menu.close()
    assert marked == {("o4", "no"), ("o0", "yes")}


def test_claims_cover_pairs_but_not_queries_with_one_answer(demo):
    def claimed(query):
        demo.inspection.set_query(query)
        demo.settle()
        return [claim.query for claim in claims(demo.inspection.explanation.result, ["o1"])]

    assert "left(o1, o0), shape(o0, _S)" in claimed("left(X, Y), shape(Y, _S)")
    assert "shape(_X, sphere)" in claimed("shape(_X, Shape)")
    assert claimed("shape(o1, Shape)") == claimed("unique(X, leftmost(X))") == []


def test_boxes_show_beliefs_and_corrections_are_counted(demo):
    view = demo.bench.image.view
    demo.studio.inspect("scene_004.jpg", None)
    demo.settle()
    demo.click_region("o0")
    (color,) = (each for each in demo.bench.region.concepts if each.concept.name == "color")
    demo.click(color.chips["purple"])
    demo.settle()
    assert (view.beliefs["o0"], view.beliefs["o1"]) == ("red → purple", "yellow")
    wait_until(lambda: demo.window.status.facts.text().endswith(" 1 correction"))
    demo.press("B")
    assert view.beliefs == {}
    demo.press("B")


def test_a_bad_correction_is_refused_at_once(demo):
    demo.press("E")
    demo.click_menu(demo.bench.answers.menu, "Another answer…")
    demo.answer_dialog("not ( a value")
    assert demo.window.notice.text.text().startswith("Not saved")
    assert corrections(demo) == []


def test_suspects_follow_the_expected_answer_and_select_their_region(demo):
    suspects = demo.bench.suspects
    assert demo.studio.blame.flow is None, "gradients wait until they are looked at"
    demo.press("Ctrl+5")
    demo.choose(suspects.expected, "cyan")
    wait_until(lambda: not suspects.content.hint)
    first = suspects.list.rows[0].key
    assert first.module == "color_net"
    demo.click_row(suspects.list, 0)
    assert demo.studio.selection.regions == first.regions
    assert demo.studio.selection.concept.name == "color"


def test_the_tour_leads_to_each_panel_and_stays_dismissed(demo, tmp_path):
    tour, folder = demo.window.tour, demo.workspace.folder
    for stop in TOUR:
        assert tour.title.text() == stop.title
        assert (demo.inspection.image, demo.inspection.query) == (stop.image, stop.query)
        assert getattr(demo.bench, stop.panel, demo.bench.modules).isVisible()
        assert stop.expected in (None, demo.studio.blame.expected)
        if stop.panel == "gradients":
            wait_until(lambda: demo.studio.blame.flow)
            assert demo.studio.blame.flow.expected == "cyan"
        demo.click(tour.next)
    assert not tour.isVisible()
    demo.open(tmp_path / "other", "blank")
    demo.open(folder)
    assert not tour.isVisible()
    demo.press("F1")
    assert tour.isVisible()


def test_the_list_filters_a_hundred_thousand_images(weather):
    count, model = 100_000, weather.studio.images
    names = tuple(f"{number:06}.png" for number in range(count))
    splits = ("train", "test") * (count // 2)
    weather.workspace._update_catalogue(
        Catalogue(tuple(range(count)), names, splits, (None,) * count)
    )
    assert model.rowCount() == count
    weather.press("Ctrl+F")
    weather.type("09999")
    assert [model.entry(row).name for row in range(2)] == ["009999.png", "099990.png"]
    weather.choose(weather.bench.images.subset, "Held out")
    assert model.rowCount() == 6
    weather.press("Ctrl+F")
    weather.type("x")
    assert model.rowCount() == 0


def test_every_control_has_a_name_and_no_key_is_taken_twice(demo):
    for kind in (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider):
        for widget in filter(kind.isVisible, demo.window.findChildren(kind)):
            assert widget.accessibleName() or (kind is QAbstractButton and widget.text()), widget
    actions = [a for a in demo.window.children() if hasattr(a, "shortcuts")]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    assert {"A", "D", "F", "V", "Esc", "Ctrl+Return", "Ctrl+Y", "Ctrl+Shift+Z", "1"} <= set(keys)
