import json
import math
import subprocess
import sys

import pytest

from cmn_demo.scenes import IMAGES, true_scene
from cmn_studio.cli.app import run
from cmn_studio.project.boxes import match_boxes


@pytest.fixture
def cli(capsys):
    def call(*arguments, code=0):
        with pytest.raises(SystemExit) as stopped:
            run([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert stopped.value.code == code, printed.err
        if code:
            assert not printed.out
            return printed.err
        return json.loads(printed.out) if "--json" in arguments else printed.out

    return call


def test_solve_prints_answers_as_json(cli, tmp_path):
    (rules := tmp_path / "a.pl").write_text("0.25::f(1, x). query(f(N, x)). query(f(2, x)).")
    exact = {"exact": True, "probability": 0.25, "low": 0.25, "high": 0.25, "confidence": None}
    failed = {"exact": True, "probability": 0, "low": 0, "high": 0, "confidence": None}
    assert cli("solve", rules, "--json")["answers"] == [
        {"term": "f(1,x)", "bindings": {"N": 1}, "log_probability": math.log(0.25), **exact},
        {"term": "f(2,x)", "bindings": {}, "log_probability": None, **failed},
    ]
    assert cli("solve", rules, "--query", "f(_, X)").split() == ["f(_,x)", "0.25"]


def test_faults_give_a_located_message_and_exit_code_2(cli, tmp_path):
    (rules := tmp_path / "bad.pl").write_text("a.\nb :- a a.")
    assert f"{rules}:2:8: expected" in cli("solve", rules, "--json", code=2)
    assert "absent.pl" in cli("solve", tmp_path / "absent.pl", code=2)
    assert "not a CMN Studio project" in cli("info", tmp_path, code=2)
    assert "no template named" in cli("new", tmp_path / "p", "--template", "nope", code=2)
    assert "did you mean solve" in cli("solv", rules, code=2)
    rules.write_text("0.5::a. query(a).")
    assert "cannot be used" in cli("solve", rules, "--device", "abacus", code=2)
    assert "not supported" in cli("solve", rules, "--semantics", "wishful", code=2)


def test_the_whole_loop_on_the_demo(cli, tmp_path):
    cli("new", demo := tmp_path / "demo", "--template", "demo")
    assert cli("evaluate", demo, "--facts", "labels", "--json")["accuracy"] == 1
    before = cli("evaluate", demo, "--split", "test", "--json")
    for image in IMAGES["train"][:8]:
        regions = cli("explain", demo, "object(X)", "--image", image, "--json")["regions"]
        solids = true_scene(image)["objects"]
        for found, true in match_boxes(
            [r["box"] for r in regions], [s["bbox"] for s in solids]
        ).items():
            asked = demo, f"color({regions[found]['name']}, C)", "--image", image
            truth = solids[true]["color"]
            if cli("ask", *asked, "--json")["answer"] != truth:
                why = cli("explain", *asked, "--expected", truth, "--json")
                assert why["suspects"][0]["module"] == "color_net"
                cli("correct", *asked, "--answer", truth)
    assert "Suspects if the answer is" in cli("explain", *asked, "--expected", truth)
    assert cli("info", demo, "--json")["corrections"] > 0
    trained = cli("train", demo, "--json")
    assert (trained["modules"], trained["adopted"]) == (["color_net"], True)
    assert cli("evaluate", demo, "--json")["accuracy"] == trained["accuracy_after"]
    assert trained["accuracy_after"] > trained["accuracy_before"] == before["accuracy"]
    assert cli("info", demo, "--json")["weights"][0]["in_use"]
    cli("restore", demo)
    assert not cli("info", demo, "--json")["weights"][0]["in_use"]
    cli("undo", demo)
    assert cli("undo", demo, "--json")["undone"] == "Adopt fine-tuned weights"


def test_info_lists_a_faulty_rule_and_labels_need_to_be_asked_for(cli, tmp_path):
    cli("new", project := tmp_path / "blank")
    (scenes := tmp_path / "scenes.json").write_text(json.dumps({"scenes": [true_scene("a.jpg")]}))
    cli("import", project, scenes)
    assert "--facts labels" in cli("ask", project, "object(X)", code=2)
    assert len(cli("ask", project, "object(X)", "--facts", "labels", "--json")["answers"]) > 4
    (project / "knowledge" / "bad.pl").write_text("foo(X) :- bar(X")
    assert "bad.pl:1:15" in cli("info", project, "--json")["problems"][0]


def test_projects_are_made_and_described_without_torch_or_qt(tmp_path):
    script = """
import sys
sys.modules["torch"] = sys.modules["PySide6"] = None
from cmn_studio.cli import main
main()
"""
    for arguments in (["new", tmp_path, "--template", "clevr"], ["info", tmp_path, "--json"]):
        done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
        assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["rules"] == 9


def test_every_official_clevr_question_is_right_from_labels(cli, tmp_path, shared):
    clevr = shared / "data" / "clevr"
    files = clevr / "questions/CLEVR_val_questions.json", clevr / "scenes/CLEVR_val_scenes.json"
    cli("new", tmp_path, "--template", "clevr")
    cli("import", tmp_path, *files)
    result = cli("evaluate", tmp_path, "--facts", "labels", "--json")
    assert (result["questions"], result["accuracy"]) == (2000, 1)
    assert "images of all 2,000 questions are missing" in cli("evaluate", tmp_path, code=2)
