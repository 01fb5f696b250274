from cmn_studio.studio.project import Project
from tests.studio.test_answer_sets import ADDITION, SAMPLE
from tests.ui.window.driver import wait_until


def test_the_tab_needs_an_answer_set_program(weather):
    assert not weather.window.commands["show_stable"].isEnabled()


def test_an_overruled_fact_lights_up_its_region(user, tmp_path):
    with Project.create(folder := tmp_path / "digits", "digits") as project:
        project.import_paths([ADDITION])
    user.open(folder)
    user.studio.inspect(SAMPLE, ":- not total(18).")
    user.settle()
    user.press("Ctrl+6")
    panel = user.bench.stable
    wait_until(lambda: panel.search.found)
    assert [row.title for row in panel.overruled.rows] == ["Nothing is overruled"]

    user.inspection.choose_option("yes")
    user.click(panel.given)
    wait_until(lambda: panel.search.found and panel.search.found.overruled)
    assert "total(18)" in [row.title for row in panel.atoms.rows]
    user.click_row(panel.overruled, 0)
    assert panel.overruled.rows[0].title == "digit_net(0,digits(0),9)"
    assert user.studio.selection.regions == ("o0",)

    user.ask("total(19)")
    user.inspection.choose_option("yes")
    wait_until(lambda: panel.content.hint.startswith("No stable model has"))
    user.click(panel.given)


def test_a_get_is_observed_and_a_digit_s_key_is_itself(user, tmp_path):
    with Project.create(folder := tmp_path / "digits", "digits") as project:
        project.import_paths([ADDITION])
    user.open(folder)
    user.studio.inspect(SAMPLE, '(Get (Evaluation (Predicate "total") (Variable "$S")))')
    user.settle()
    user.press("Ctrl+6")
    panel = user.bench.stable
    user.inspection.choose_option("18")
    user.click(panel.given)
    wait_until(lambda: panel.search.found and "total(18)" in panel.search.found.atoms)
    user.click_row(panel.overruled, 0)
    for key in "90":
        user.press(key)
        wait_until(lambda key=key: user.studio.selection.concept.label == key)
