from tests.ui.window.driver import wait_until

RULES = "stv(t(0.8), 0.6)::shiny(X) :- material(X, metal).\n"


def test_pln_shows_confidence_and_trains_a_rules_strength(demo):
    bench, training = demo.bench, demo.studio.training
    (demo.workspace.folder / "knowledge" / "shiny.pl").write_text(RULES)
    demo.open(demo.workspace.folder)
    demo.choose(demo.bench.images.subset, "Training")
    demo.click_row(demo.bench.images.view, 0)
    demo.choose(demo.window.tools.choices["semantics"], "pln")
    demo.ask("shiny(_)")
    assert demo.answers()["yes"].endswith("conf. 0.60")
    assert demo.inspection.explanation.tree.nodes["?- shiny(_)"].confidence == 0.6

    demo.inspection.correct("shiny(_)", demo.inspection.image, "no")
    demo.settle()
    demo.click(demo.window.tools.modes["train"])
    wait_until(bench.modules.start.isEnabled)
    demo.click(bench.modules.start)
    wait_until(lambda: training.task is None)
    assert training.run.learnt["shiny(X)"] < 0.5, training.message
    demo.click(bench.outcome.keep)
    demo.settle()
    wait_until(lambda: any(module.values == training.run.learnt for module in training.modules))
    demo.click(demo.window.tools.modes["inspect"])
