import json
import shutil

import pytest
from PIL import Image

from cmn_studio.errors import StudioError
from cmn_studio.project.importing import import_paths
from cmn_studio.studio.supervision import divide

PAIRS = "left,right,query,answer,split\na.png,b.png,sum(S),3,train\nc.png,d.png,sum(S),7,test\n"


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "data").mkdir()
    for grey, name in enumerate("abcd"):
        Image.new("L", (8, 8), grey).save(folder / f"{name}.png")
    return folder


def table(folder, text=PAIRS, name="pairs.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def shown(store):
    return {
        (s.name, s.split): {each.name: each.path and each.path.name for each in s.inputs}
        for s in store.samples()
    }


EXPECTED = {
    ("a+b", "train"): {"left": "a.png", "right": "b.png"},
    ("c+d", "test"): {"left": "c.png", "right": "d.png"},
}


@pytest.mark.parametrize("text", [PAIRS, "\ufeffPairs\r\n\r\n" + PAIRS.replace(",", ";")])
def test_each_row_is_a_sample_with_its_question(store, data, text):
    import_paths(store, [table(data, text)])
    assert shown(store) == EXPECTED
    assert [q.answer for q in store.questions(store.sample("c+d").id)] == ["7"]
    assert store.sample("d.png").name == "c+d"


def test_importing_again_adds_nothing_and_undo_takes_all_back(store, data):
    table(data)
    import_paths(store, [data])
    assert not import_paths(store, [data]).added
    assert not import_paths(store, [data / "a.png"]).added
    assert shown(store) == EXPECTED
    store.undo()
    assert not any(store.counts().values())
    store.redo()
    assert shown(store) == EXPECTED


def test_a_table_may_come_before_its_images(store, data, tmp_path):
    (data / "7").mkdir()
    (data / "b.png").rename(data / "7" / "a.png")
    (data / "3").mkdir()
    (data / "a.png").rename(data / "3" / "a.png")
    pairs = table(tmp_path, "x,y\n3/a.png,7\\a.png\n")
    assert "not imported yet" in import_paths(store, [pairs]).notes[0]
    import_paths(store, [data / "3", data / "7"])
    assert not import_paths(store, [pairs]).added
    (sample,) = store.samples()
    assert [each.path.parent.name for each in sample.inputs] == ["3", "7"]


def test_questions_may_come_before_their_sample(store, data, tmp_path):
    asked = {"questions": [{"image_filename": "a+b", "query": "sum(3)", "answer": True}]}
    (tmp_path / "q.json").write_text(json.dumps(asked))
    import_paths(store, [tmp_path / "q.json"])
    import_paths(store, [table(data)])
    assert not import_paths(store, [tmp_path / "q.json"]).added
    assert shown(store) == EXPECTED
    assert [q.query for q in store.questions(store.sample("a+b").id)] == ["sum(3)", "sum(S)"]


def test_a_moved_image_is_relinked_in_every_sample_that_has_it(store, data, tmp_path):
    import_paths(store, [table(data, "x,y\na.png,b.png\nb.png,b.png\n")])
    moved = shutil.move(data, tmp_path / "数据 é")
    assert import_paths(store, [moved]).added == {"relinked images": 2, "images": 2, "samples": 2}
    assert {each.path.parent for s in store.samples() for each in s.inputs} == {moved}


def test_samples_of_other_images_with_the_same_names_stay_apart(store, data, tmp_path):
    other = shutil.copytree(data, tmp_path / "other")
    Image.new("L", (8, 8), 99).save(other / "a.png")
    import_paths(store, [table(folder, "x,y\na.png,b.png\n") for folder in (data, other)])
    firsts = {sample.name: sample.inputs[0].path.parent for sample in store.samples()}
    assert firsts == {"a+b": data, "a+b-2": other}


def test_an_image_that_is_named_twice_is_still_one_image(store, data):
    import_paths(store, [table(data, "image,path,question\na.png,data/a.png,Why?\n")])
    assert [sample.name for sample in store.samples()] == ["a.png"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("x,y\na.png,b.png\nc.png,\n", ":3:1: each row .* at least two images"),
        ("x,x\na.png,b.png\n", ":1:1: each column of images needs a title"),
        ("sample,x,y\ns,a.png,b.png\ns,a.png,c.png\n", ":3:1: .* other images"),
        ("x,y,split\na.png,b.png,train\na.png,b.png,test\n", ":3:1: .* another split"),
        ("x,y,query\na.png,b.png,sum(\n", ":2:1: the query"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_imported(store, data, text, fault):
    with pytest.raises(StudioError, match=fault):
        import_paths(store, [table(data, text)])
    assert not store.samples()


def test_a_sample_that_shares_an_image_with_a_held_out_one_does_not_train(store, data):
    shutil.copy(data / "d.png", data / "copy.png")
    import_paths(store, [table(data, PAIRS + "a.png,copy.png,sum(S),4,train\n")])
    sides = divide(store, every_correction=True)
    assert [sides.samples[q.sample_id].name for q in sides.questions] == ["a+b"]
    assert [sample.name for sample in sides.pool] == ["a+b"]
    assert [sample.name for sample in sides.leaking] == ["a+copy"]
