import gzip
import shutil
import struct
from random import Random

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps

import cmn_studio as cmn
from cmn_digits import TEMPLATE, render
from cmn_digits.samples import SUM, true_digits
from cmn_digits.train import train
from cmn_studio.errors import StudioError
from cmn_studio.project import commands

TEN = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pristine") / "digits"
    cmn.Project.create(folder, "digits").close()
    return folder


@pytest.fixture
def project(pristine, tmp_path):
    with cmn.Project(shutil.copytree(pristine, tmp_path / "moved")) as opened:
        yield opened


@pytest.fixture
def empty(tmp_path):
    """The template's rules and network, without its samples."""
    cmn.Project.create(tmp_path / "empty").close()
    with cmn.Project(tmp_path / "empty", template=TEMPLATE) as opened:
        opened.import_paths(TEMPLATE.knowledge)
        yield opened


def best(project, query, image):
    return project.ask(query, image)[0].best


def add_sample(project, folder, digits):
    """A sample named ``s`` of clear digits, with the inputs i1, i2 and so on."""
    for place, digit in enumerate(digits):
        render.draw(digit, "sans", Random(0)).save(folder / f"{place}.png")
    places = range(len(digits))
    rows = [["sample", *(f"i{p + 1}" for p in places)], ["s", *(f"{p}.png" for p in places)]]
    (folder / "s.csv").write_text("\n".join(map(",".join, rows)))
    project.import_paths([folder / "s.csv"])


def write_idx(path, shape, data):
    path.write_bytes(struct.pack(f">{len(shape) + 1}I", 0x800 + len(shape), *shape) + data)
    return path


@pytest.mark.parametrize(
    ("digits", "answers"),
    [
        ([4, 7], {SUM: "11", "spells(N)": "47", "addition(S)": "11", "digit(X, 7)": "o1"}),
        ([9, 0, 5], {SUM: "14", "spells(N)": "905", "addition(S)": "14", "digit_at(2, D)": "5"}),
        ([1, 8, 3, 4], {SUM: "16", "addition(S)": "52", "sum(7)": "no"}),
    ],
)
def test_the_arithmetic(empty, tmp_path, digits, answers):
    add_sample(empty, tmp_path, digits)
    assert {query: best(empty, query, "s") for query in answers} == answers


def test_a_sum_has_the_probability_of_all_its_pairs(project):
    first, second = (r.concepts[0].options for r in project.regions("held_out_031"))
    expected = sum(first[str(digit)] * second[str(7 - digit)] for digit in range(8))
    assert project.ask("sum(7)", "held_out_031")[0].answers[0].probability == pytest.approx(
        expected
    )


def test_a_grid_is_read_row_by_row_and_rules_may_name_its_inputs(empty, tmp_path):
    digits = [n * 7 % 10 for n in range(16)]
    add_sample(empty, tmp_path, digits)
    commands.write_knowledge(empty.store, "own.pl", f"nn(digit_net, [X], D, {TEN}) :: reads(X, D).")
    assert {r.name: r.box for r in empty.regions("s")}["o11"] == (90, 60, 118, 88)
    for query in "digit(o11, D)", "digit_at(11, D)", "reads(i12, D)":
        assert best(empty, query, "s") == empty.retrieve(query)[0].answer == str(digits[11])
    assert [match.name for match in empty.matches("reads(i12, D)", "s")] == ["o11"]


def test_rules_may_name_an_input_by_its_index(project):
    commands.write_knowledge(project.store, "own.pl", f"nn(digit_net, [X], D, {TEN}) :: at(X, D).")
    assert best(project, "at(digits(1), D)", "held_out_002") == str(
        true_digits("held_out_002")[1][0]
    )


def test_a_large_dark_digit_on_paper_is_read(empty, tmp_path):
    page = Image.new("L", (300, 200), 255)
    page.paste(ImageOps.invert(render.draw(3, "sans", Random(0))).resize((90, 90)), (150, 20))
    page.point(lambda grey: 40 + grey * 0.7).save(tmp_path / "scan.png")
    empty.import_paths([tmp_path / "scan.png"])
    assert best(empty, SUM, "scan.png") == "3"


def test_the_tour_shows_a_mistake_that_sums_alone_put_right(project):
    stop = TEMPLATE.tour[1]
    assert [digit for digit, _ in true_digits(stop.image)] == [4, 6]
    assert best(project, SUM, stop.image) != stop.expected
    project.keep(run := project.fine_tune())
    assert project.info()["labels"] == 0
    assert "answers alone" in run.notes[0]
    assert 0.8 <= run.before.accuracy < 0.9 < run.after.accuracy
    assert best(project, SUM, stop.image) == stop.expected


def test_answering_many_samples_together_agrees_with_asking_each(project):
    for outcome in project.evaluate("test").outcomes:
        assert outcome.predicted == best(project, SUM, outcome.image)
    for query in project.store.saved_queries().values():
        assert not project.ask(query, "held_out_000")[0].hints


def test_a_corrected_digit_is_a_label(project):
    project.correct("digit(o1, D)", "held_out_031", 6)
    assert project.ask(SUM, "held_out_031", facts="both")[0].best == "10"


def test_a_missing_image_is_named(empty, tmp_path):
    add_sample(empty, tmp_path, [1, 2])
    (tmp_path / "1.png").unlink()
    with pytest.raises(StudioError, match="the image i2 of s is missing"):
        empty.ask(SUM)


def test_boxes_are_neither_edited_nor_exported_but_questions_are(project, tmp_path):
    with pytest.raises(StudioError, match="its boxes cannot be edited"):
        project.draw_box("drawn_000", (0, 0, 9, 9))
    with pytest.raises(StudioError, match="has several images"):
        project.export(tmp_path / "boxes.json", "coco")
    assert project.export(tmp_path / "q.json", "clevr").counts == {"questions": 500}
    assert not project.import_paths([tmp_path / "q.json"]).added


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_idx_digits_become_pairs_with_their_sums(empty, tmp_path, order):
    files = []
    for prefix, shade in ("train", 0), ("t10k", 9):
        pixels = b"".join(bytes([shade + number]) * 784 for number in range(4))
        files.append(write_idx(tmp_path / f"{prefix}-images-idx3-ubyte", (4, 28, 28), pixels))
        files.append(write_idx(tmp_path / f"{prefix}-labels-idx1-ubyte", (4,), bytes([5, 0, 4, 9])))
    for file in files[order]:
        empty.import_paths([file])
    assert not empty.import_paths(files).added
    samples = empty.store.samples()
    assert [(s.name, s.split, empty.store.questions(s.id)[0].answer) for s in samples] == [
        ("t10k-00000+00001", "test", "5"),
        ("t10k-00002+00003", "test", "13"),
        ("train-00000+00001", "train", "5"),
        ("train-00002+00003", "train", "13"),
    ]
    assert [each.path.read_bytes()[-1] for each in samples[1].inputs] == [11, 12]
    assert empty.store.labelled_samples() == {sample.id for sample in samples[:2]}
    assert empty.evaluate("test", facts="labels").accuracy == 1


def test_sums_of_some_mnist_digits_teach_handwriting(empty, tmp_path, shared):
    for prefix, count in ("train", 1500), ("t10k", 400):
        for kind, shape in ("images-idx3", (count, 28, 28)), ("labels-idx1", (count,)):
            with gzip.open(shared / "data" / "mnist" / f"{prefix}-{kind}-ubyte.gz") as file:
                file.read(4 + 4 * len(shape))
                data = file.read(count * 784 if shape[1:] else count)
            empty.import_paths([write_idx(tmp_path / f"{prefix}-{kind}-ubyte", shape, data)])
    run = empty.fine_tune()
    assert run.examples == 750
    assert run.before.accuracy < 0.8 < run.after.accuracy


def test_the_script_for_the_weights_learns():
    pixels = np.array([render.draw(digit, "sans", Random(digit)) for digit in range(10)])
    read = train(60)(torch.from_numpy(pixels) / 255).argmax(dim=1)
    assert (read == torch.arange(10)).sum() >= 8
