import json
from pathlib import Path

import pytest

from cmn_studio.errors import StudioError
from cmn_studio.project.formats import gqa_questions, gqa_scenes
from cmn_studio.project.formats.gqa_programs import Untranslatable, translate
from cmn_studio.project.records import Label, Region
from tests.project.gqa_examples import program, thing

FILE = Path("gqa.json")


def test_a_scene_graph_becomes_regions_and_labels():
    objects = {
        "70": thing("dog", 10, 20, "brown", relations={"to the left of": "8", "on": "404"}),
        "8": thing("teddy bear", 50, 20),
    }
    contents = gqa_scenes.read(FILE, {"1": {"width": 90, "height": 60, "objects": objects}})
    (scene,) = contents.scenes
    assert (scene.image, scene.size, scene.complete) == ("1.jpg", (90, 60), {("object", 1)})
    assert scene.regions == [Region("o0", (10, 20, 40, 40)), Region("o1", (50, 20, 80, 40))]
    assert set(scene.labels) == {
        *(Label("object", (name,)) for name in ("o0", "o1")),
        Label("name", ("o0", "dog")),
        Label("name", ("o1", "teddy bear")),
        Label("attr", ("o0", "brown")),
        Label("rel", ("o0", "to the left of", "o1")),
    }
    assert contents.skipped == [("relations to an object that the scene lacks", "1.jpg")]


@pytest.mark.parametrize("fault", [{"w": -1}, {"x": "left"}, {"name": 3}, {"relations": [1]}])
def test_a_faulty_object_is_named(fault):
    with pytest.raises(StudioError, match=r"gqa\.json: scene 1: object 7: "):
        gqa_scenes.read(FILE, {"1": {"objects": {"7": thing("dog", 0, 0) | fault}}})


@pytest.mark.parametrize("document", [[], {}, {"scenes": []}, {"a": {"objects": []}}, 3])
def test_other_documents_are_left_to_other_readers(document):
    assert gqa_scenes.read(FILE, document) is gqa_questions.read(FILE, document) is None


def test_ids_leave_no_trace():
    present = translate(program("select: dog (17) > verify rel: bed,on,o (4,5)"))
    assert present == translate(program("select: dog (-) > verify rel: bed,on,o (-)"))
    assert present == "name(_A, dog), name(_B, bed), rel(_A, on, _B)"


def test_the_order_of_options_leaves_no_trace():
    first, second = (program(f"select: dog > choose color: {a}") for a in ("red|tan", "tan|red"))
    assert translate(first) == translate(second)


@pytest.mark.parametrize(
    ("steps", "operation"),
    [
        ("select: scene > query: weather", "query weather of the whole scene"),
        ("select: scene > verify place: zoo", "verify place of the whole scene"),
        ("select: cup > filter vposition: middle > exist: ?", "filter vposition middle"),
        ("select: boy > select: man > choose younger: [0, 1]", "choose younger"),
        ("select: animal > same: type", "same"),
        ("select: cup > query: None", "query of an attribute of no stated kind"),
        ("select: cup > relate: _,on,_ > exist: ?", "relate with no direction"),
        ("select: cup > juggle: it", "juggle"),
        ("select: cup", "select as the last step"),
    ],
)
def test_a_refused_question_names_the_operation_and_keeps_its_text(steps, operation):
    record = {"imageId": 5, "question": "Why?", "answer": "no", "semantic": program(steps)}
    contents = gqa_questions.read(FILE, {"q1": record})
    (question,), ((reason, example),) = contents.questions, contents.skipped
    assert (question.image, question.text, question.query) == ("5.jpg", "Why?", None)
    assert f"the operation {operation} has no" in reason
    assert example == "q1"


def test_a_broken_program_is_a_fault_of_the_file():
    record = {"imageId": "5", "question": "Why?", "semantic": program("exist: ? [3]")}
    with pytest.raises(StudioError, match="question q1: step 0 of the program"):
        gqa_questions.read(FILE, {"q1": record})
    with pytest.raises(Untranslatable, match="longer than"):
        translate(program(" > ".join(["select: cup"] * 27)))


def test_the_real_files_are_read_whole(real_data):
    def read(reader, name):
        path = real_data / "gqa" / name
        return reader.read(path, json.loads(path.read_text()))

    scenes = read(gqa_scenes, "val_sceneGraphs.json").scenes
    assert (len(scenes), sum(len(scene.regions) for scene in scenes)) == (203, 3522)
    assert sum(label.predicate == "rel" for scene in scenes for label in scene.labels) == 11_982
    plain = read(gqa_questions, "val_questions_operations_only.json").questions
    assert len(plain) == 1121
    assert all(question.text and question.answer and not question.query for question in plain)
