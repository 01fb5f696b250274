"""The whole loop on the demo: find mistakes, correct them, fine-tune, keep."""

from cmn_studio.project.store import Store
from cmn_studio.ui.dialogs import OpenRunDialog
from cmn_studio.ui.places import Destination
from tests.ui.window.driver import correct_training_images, wait_until

MOST_CORRECTIONS = 20


def held_out_errors(user):
    verdicts = user.studio.verdicts
    wait_until(lambda: verdicts.evaluation)
    split = user.workspace.split_of
    return sum(count for image, count in verdicts.errors.items() if split(image) == "test")


def test_twenty_corrections_and_one_run_remove_half_of_the_held_out_errors(demo):
    bench, training = demo.bench, demo.studio.training
    made = correct_training_images(demo, MOST_CORRECTIONS)
    assert sum(demo.workspace.overview.corrections.values()) == made <= MOST_CORRECTIONS
    errors_before = held_out_errors(demo)
    assert errors_before >= 10

    demo.click(demo.window.tools.modes["train"])
    wait_until(bench.modules.start.isEnabled)
    assert [name for name, box in bench.modules.boxes.items() if box.isChecked()] == ["color_net"]
    demo.click(bench.modules.start)
    wait_until(lambda: training.task is None)
    assert training.run, training.message
    assert training.run.before.errors == errors_before
    wait_until(lambda: not bench.curves.content.hint)
    wait_until(lambda: len(bench.curves.plots[0].curves["loss"].yData) == len(training.points))
    assert training.points[-1].loss < training.points[0].loss

    demo.click(bench.outcome.keep)
    demo.settle()
    assert held_out_errors(demo) <= errors_before / 2

    fixed = training.run.fixed[0]
    demo.click_row(bench.outcome.fixed.list, 0)
    demo.settle()
    assert (demo.window.mode, demo.inspection.image) == ("inspect", fixed.image)
    assert next(iter(demo.answers())) == fixed.expected

    demo.press("Ctrl+2")
    demo.click_row(bench.weights.list, 1)
    demo.click(bench.weights.restore)
    demo.settle()
    assert demo.workspace.overview.current_weights is None
    assert next(iter(demo.answers())) != fixed.expected


def test_a_run_can_be_cancelled_or_discarded_and_queries_go_on_meanwhile(demo, tmp_path):
    bench, training = demo.bench, demo.studio.training
    correct_training_images(demo, 4)
    demo.press("Ctrl+2")
    wait_until(bench.modules.start.isEnabled)
    demo.press("Ctrl+T")
    wait_until(lambda: training.points)
    demo.click(bench.modules.cancel)
    wait_until(lambda: training.task is None)
    assert "Cancelled" in bench.outcome.content.hint

    demo.click(bench.modules.start)
    demo.ask("shape(X, cube)")
    assert demo.inspection.explanation.result.query == "shape(X, cube)"
    assert training.task is not None
    demo.press("Ctrl+2")
    wait_until(bench.outcome.discard.isEnabled)
    run = training.run
    demo.click(bench.outcome.discard)
    demo.settle()
    assert demo.workspace.overview.weights == ()
    assert not bench.outcome.keep.isEnabled()
    check_that_leaving_asks(demo, run, tmp_path)


def check_that_leaving_asks(user, run, tmp_path):
    """Takes a finished run, to spare the suite another."""
    window, folder = user.window, user.workspace.folder

    def question():
        (dialog,) = filter(OpenRunDialog.isVisible, window.findChildren(OpenRunDialog))
        return dialog

    user.studio.training._finish(run)
    wait_until(lambda: window.status.saved.text() == "Run not kept")
    window.close()
    user.click(question().cancel)
    assert window.isVisible()
    assert user.studio.training.is_undecided

    window.open_project(Destination(tmp_path / "other", "blank"))
    assert user.workspace.destination is None
    user.click(question().confirm)
    wait_until(lambda: user.workspace.folder != folder)
    with Store(folder) as store:
        assert store.weights() is not None
