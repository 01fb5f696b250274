import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmn_studio.errors import StudioError
from cmn_studio.project.extraction import Extraction
from cmn_studio.project.formats import clevr_questions, clevr_scenes
from cmn_studio.project.formats.readers import Readers
from cmn_studio.project.importing import import_paths
from cmn_studio.project.records import Label
from cmn_studio.syntax.problog import read_query
from tests.project.examples import (
    program,
    question,
    scene,
    thing,
    write_json,
    write_questions,
    write_scenes,
)

RED_COUNT = program("scene filter_color:red count")


def read_file(path):
    return Readers(Extraction(path.parent), 1).read(path)


@pytest.fixture
def read_question(tmp_path):
    return lambda record: read_file(write_questions(tmp_path / "q.json", record)).questions[0]


def test_relations_read_from_first_argument_to_second(store, sample_id):
    annotations = store.annotations(sample_id)
    relations = [label for label in annotations.labels if label.predicate in ("left", "right")]
    assert relations == [Label("left", ("o0", "o1")), Label("right", ("o1", "o0"))]
    # The scene lists nothing as in front, and does not mention what is behind.
    complete = {"object", "color", "shape", "size", "material", "left", "right", "front"}
    assert annotations.complete == complete == {name for name, _ in store.label_predicates()}


def test_a_box_is_projected_where_there_is_none(tmp_path):
    objects = [{"size": size, "pixel_coords": [200, 100, 10.5]} for size in ("large", "small")]
    path = write_json(tmp_path / "s.json", {"image_filename": "a.png", "objects": objects})
    large, small = read_file(path).scenes[0].regions
    assert large.box == pytest.approx((159.75, 59.75, 240.25, 140.25))
    assert small.box == pytest.approx((179.875, 79.875, 220.125, 120.125), abs=0.01)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"objects": None}, '"objects" is missing'),
        ({"objects": [{"size": "large"}]}, 'object 0 of a.png: "pixel_coords" is missing'),
        ({"objects": [{"bbox": [0, 0, 1, float("nan")]}]}, '"bbox" must be 4 numbers'),
        ({"objects": [{"bbox": [50, 50, 10, 10]}]}, '"bbox" is left, top, right, bottom'),
        ({"objects": [thing(3, "cube", 0)]}, '"color" must be text, not 3'),
        ({"relationships": {"left": [[]]}}, '"left" has 1 lists for 2 objects'),
        ({"relationships": {"left": [[-1], []]}}, '"left" names -1'),
        ({"image_filename": None}, "names no image"),
    ],
)
def test_a_faulty_scene_is_named(tmp_path, fields, message):
    with pytest.raises(StudioError, match=rf"s\.json: scene 2 of 2: .*{message}"):
        read_file(write_scenes(tmp_path / "s.json", scene("b.png"), scene("a.png", **fields)))


@pytest.mark.parametrize("name", ["function", "type"])
@pytest.mark.parametrize("literals", ["value_inputs", "side_inputs"])
def test_each_key_spelling_gives_the_same_query(read_question, name, literals):
    steps = [
        {name: "scene", "inputs": []},
        {name: "filter_color", "inputs": [0], literals: ["red"]},
        {name: "count", "inputs": [1]},
    ]
    assert read_question(question("a", program=steps)).query == "count(_A, color(_A, red), Count)"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(True, "yes"), (False, "no"), ("Yes", "yes"), (0, "0"), (3.0, "3"), ("3", "3"), (None, None)],
)
def test_answers_are_written_as_on_the_command_line(read_question, answer, expected):
    assert read_question(question("a.png", answer=answer)).answer == expected


@pytest.mark.parametrize(
    "fields",
    [
        {"image_filename": "CLEVR_val_000007.png", "image_index": 1},
        {"image": "CLEVR_val_000007"},
        {"image_index": 7, "split": "val"},
    ],
)
def test_each_way_of_naming_the_image(read_question, fields):
    entry = read_question({"program": RED_COUNT, **fields})
    assert (entry.image, entry.text, entry.answer) == ("CLEVR_val_000007.png", "", None)


@pytest.mark.parametrize(("written", "split"), [("val", "val"), ("testB", "test"), ("new", None)])
def test_a_files_split_covers_its_records(tmp_path, written, split):
    document = {"info": {"split": written}, "questions": [question("a.png")]}
    assert read_file(write_json(tmp_path / "q.json", document)).questions[0].split == split


@pytest.mark.parametrize(("typed", "value"), [(" RED ", "red"), ("Red.", "red"), ("Teal", "Teal")])
def test_clevrs_own_words_get_their_usual_spelling(read_question, tmp_path, typed, value):
    steps = program("scene filter_color:red exist")
    steps[1]["value_inputs"] = [typed]
    entry = read_question(question("a.png", program=steps, answer=typed))
    assert (read_query(entry.query).args[1], entry.answer) == (value, value)
    (graph,) = read_file(write_scenes(tmp_path / "s.json", scene("a.png", typed))).scenes
    assert Label("color", ("o0", value)) in graph.labels


def test_a_question_may_carry_its_own_query(read_question):
    assert read_question(question("a.png", query="toy(X)", program=RED_COUNT)).query == "toy(X)"
    with pytest.raises(StudioError, match=r'q\.json: question 1 of 1: query:1:.*"How many\?"'):
        read_question(question("a.png", query="toy(X"))


def places(value):
    """Each container within a JSON value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data(), st.sampled_from([None, True, -1, 10**400, 0.5, "", "x", [], [[]], {}, {"a": 1}]))
def test_any_misplaced_value_is_read_or_refused_in_our_own_words(tmp_path_factory, data, value):
    program_steps = program("scene unique relate:left filter_size:large exist")
    document = {"scenes": [scene("a.png")], "questions": [question("a.png", program=program_steps)]}
    container, key = data.draw(st.sampled_from(list(places(document))))
    container[key] = value
    path = tmp_path_factory.getbasetemp() / "both.json"
    try:
        clevr_scenes.read(path, document)
        clevr_questions.read(path, document)
        message = str(path)
    except StudioError as error:
        message = str(error)
    assert message.startswith(str(path))


def test_real_clevr_imports_whole_and_its_queries_parse(store, real_data):
    assert import_paths(store, [real_data / "clevr"]).skipped == ()
    assert (store.counts()["images"], store.counts()["questions"]) == (1134, 11340)
    assert sum(sample.inputs[0].path is not None for sample in store.samples()) == 206
    assert all(read_query(each.query) for each in store.questions()[::10])
