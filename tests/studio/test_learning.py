import json

import pytest

import cmn_studio as cmn
from cmn_studio.project import commands

COOL = "count(X, cool(X), N)"


def best(project, query, image, **options):
    return project.ask(query, image, **options)[0].best


def test_a_concept_correction_is_a_label_that_never_flatters_the_modules(project):
    project.correct("color(o2, C)", "rgb.png", "green")
    project.correct("color(o2, C)", "rgb.png", "Blue")
    assert (project.info()["corrections"], project.info()["labels"]) == (2, 1)
    found = [
        best(project, "color(o2, C)", "rgb.png", facts=f) for f in ("modules", "labels", "both")
    ]
    assert found == ["red", "blue", "blue"]
    for value in ("red", "blue"):
        tree = project.explain(f"color(o2, {value})", "rgb.png", facts="both").tree
        assert tree.nodes[tree.root].kind == "label"
    assert project.regions("rgb.png")[2].concepts[0].label == "blue"


def test_a_denial_rules_out_one_value(project):
    project.correct("color(o2, red)", "rgb.png", "no")
    (result,) = project.ask("color(o2, C)", "rgb.png", facts="both")
    assert [option.probability for option in result.options] == pytest.approx([0.5, 0.5, 0])


@pytest.mark.parametrize(
    ("query", "answer", "message"),
    [
        ("color(o2, C)", "bleu", "did you mean blue"),
        ("color(o7, C)", "blue", "no region o7; its regions are o0, o1, o2"),
        ("cool(X)", "o9", "no region o9"),
        ("color(o1, redd)", "yes", "color has no value redd; did you mean red"),
        (COOL, "-1", "N cannot be '-1'"),
        ("cool(o1)", "3", "yes or no"),
        (COOL, "many", "N cannot be 'many'"),
        ("color(X, C)", "red", "asks for X and C"),
        ("colour(o1, C)", "red", "unknown predicate"),
    ],
)
def test_a_bad_correction_is_refused_and_stores_nothing(project, query, answer, message):
    with pytest.raises(cmn.StudioError, match=message):
        project.correct(query, "rgb.png", answer)
    assert project.info()["corrections"] == project.info()["regions"] == 0


def test_corrected_answers_train_through_the_reasoner_and_only_keeping_changes_anything(project):
    for strip in ("rgb", "bbr", "gbg", "rbb"):
        project.correct(COOL, f"{strip}.png", 3 - strip.count("r"))
    assert [(module.name, module.suspected) for module in project.modules()] == [
        ("color_net", True)
    ]
    run = project.fine_tune(steps=400)
    assert (run.before.errors, run.after.errors, len(run.fixed), run.broken) == (2, 0, 2, [])
    assert project.evaluate().errors == 2
    project.keep(run)
    assert project.evaluate().errors == 0
    project.store.undo()
    assert project.evaluate().errors == 2


def test_test_images_never_train(project):
    project.correct("color(o0, C)", "brg.png", "blue")
    with pytest.raises(cmn.StudioError, match=r"nothing to train on.*test images never train"):
        project.fine_tune(every_correction=True)


def test_an_answer_out_of_reach_is_stored_but_reported(project):
    project.correct(COOL, "rgb.png", 7)
    project.correct(COOL, "bbr.png", 2)
    run = project.fine_tune(steps=2)
    assert run.examples == 1
    assert f"could give the answer: {COOL} = 7 on rgb.png" in run.notes[0]
    assert f"though corrected: {COOL} = 2 on bbr.png" in run.notes[1]


def test_damaged_weights_are_named(project):
    commands.adopt_weights(project.store, {"color_net": b"not weights"}, "damaged")
    with pytest.raises(cmn.StudioError, match="cannot load the weights"):
        project.ask("cool(X)", "rgb.png")


def test_a_few_corrections_are_not_drowned_by_imported_data(project, tmp_path):
    greens = [
        {"image_filename": "gbg.png", "query": f"color(o0, green), {n} > 0", "answer": "yes"}
        for n in range(1, 200)
    ]
    (tmp_path / "greens.json").write_text(json.dumps({"questions": greens}))
    project.import_paths([tmp_path / "greens.json"])
    project.correct("color(o2, C)", "rgb.png", "green")
    project.correct("color(o2, blue)", "rgb.png", "yes")
    project.keep(run := project.fine_tune(steps=300))
    assert (run.examples, run.notes) == (200, ())
    assert best(project, "color(o2, C)", "rgb.png") == "blue"
