import csv
import json

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

import cmn_studio as cmn
from cmn_studio.cli.app import run
from cmn_studio.errors import StudioError
from cmn_studio.plugin import Template
from cmn_studio.project import commands
from cmn_studio.project.boxes import clipped
from cmn_studio.project.exports import coco, yolo
from cmn_studio.project.formats.shapes import Shape
from cmn_studio.project.records import Label, Region
from tests.project.examples import boxes_of, labels_of, write_coco, write_image, write_text


@pytest.fixture
def project(tmp_path):
    with cmn.Project.create(tmp_path / "project") as project:
        yield project


@pytest.fixture
def filled(project, tmp_path):
    boxes = {
        "x/images/1.png": [("Öl: 'no'", [1.25, 2, 30, 10.01]), ("no", [0, 0, 60, 40])],
        "y/images/1.png": [("no", [5, 5, 5, 5])],
        "empty.v2.png": [],
    }
    for index, name in enumerate([*boxes, "unseen.jpg"]):
        write_image(tmp_path / "in" / name, (index, 0, 0))
    write_coco(tmp_path / "in/c.json", boxes, iscrowd=1, attributes={"wet": True})
    project.import_paths([tmp_path / "in/y"], "val")
    project.import_paths([tmp_path / "in/unseen.jpg"], "test")
    project.import_paths([tmp_path / "in"])
    return project


def by_picture(store):
    return {
        s.inputs[0].content_hash: (
            s.split,
            boxes_of(store, s.name),
            store.annotations(s.id).complete,
        )
        for s in store.samples()
    }


@pytest.mark.parametrize("format", ["coco", "yolo"])
def test_export_then_import_loses_nothing(filled, tmp_path, format):
    out = tmp_path / ("test.json" if format == "coco" else "set")
    report = filled.export(out, format)
    with cmn.Project.create(tmp_path / "other") as other:
        images = [sample.inputs[0].path for sample in filled.store.samples()]
        other.import_paths([out, *images] if format == "coco" else [out])
        assert by_picture(other.store) == by_picture(filled.store)
        for sample in other.store.samples() if format == "coco" else ():
            assert labels_of(other.store, sample.name) == labels_of(filled.store, sample.name)
    assert ("crowd labels left out" in " ".join(report.notes)) == (format == "yolo")
    assert (report.counts["images"], report.counts["boxes"]) == (4, 3)


def test_real_coco_survives_both_formats(project, shared, tmp_path):
    project.import_paths([shared / "data/coco"])
    project.export(tmp_path / "set", "yolo")
    with cmn.Project.create(tmp_path / "other") as other:
        other.import_paths([tmp_path / "set"])
        assert by_picture(other.store) == by_picture(project.store)
    project.export(tmp_path / "c.json", "coco")

    def rows(path):
        document = json.loads(path.read_text())
        images = {each["id"]: each["file_name"] for each in document["images"]}
        names = {each["id"]: each["name"] for each in document["categories"]}
        return [
            (images[a["image_id"]], names[a["category_id"]], a["bbox"], a["iscrowd"])
            for a in document["annotations"]
        ]

    sources = (shared / "data/coco/annotations").glob("instances_*")
    assert sorted(rows(tmp_path / "c.json")) == sorted(row for s in sources for row in rows(s))


def exported_boxes(project, out):
    project.export(out, "coco")
    return [each["bbox"] for each in json.loads(out.read_text())["annotations"]]


def test_inverted_and_overflowing_boxes(project, tmp_path):
    boxes = {"a.png": [("x", [150, 80, -100, -60]), ("x", [190.07, 0, 10.01, 10])]}
    project.import_paths([write_coco(tmp_path / "c.json", boxes, (200, 100))])
    assert exported_boxes(project, tmp_path / "o.json") == [
        [50, 20, 100, 60],
        [190.07, 0, 9.93, 10],
    ]


@given(st.integers(1, 9000), st.floats(-0.1, 1))
def test_a_clipped_box_stays_in_range_after_rounding(width, start):
    shape = Shape(["x"], clipped((start * width, 0, width + 0.08, 1), (width, 1)))
    left, _, across, _ = coco._box(shape)["bbox"]
    assert 0 <= left <= left + across <= width
    _, centre, _, across, _ = map(float, yolo._line(shape, (width, 1), {"x": 0}).split())
    assert 0 <= centre - across / 2 <= centre + across / 2 <= 1


def test_a_rotated_photo_is_upright_for_modules_and_in_exports(project, tmp_path):
    class PatchFinder:
        key = "patches"

        def to(self, device):
            pass

        def perceive(self, image, boxes=None):
            box = Image.fromarray(np.array(image[0].numpy() > 127)).getbbox()
            return torch.tensor([box]), torch.zeros(1, 1)

    photo, exif = Image.new("RGB", (60, 40)), Image.Exif()
    photo.paste("white", (0, 0, 20, 10))
    exif[ExifTags.Base.Orientation] = 6
    photo.save(tmp_path / "a.jpg", exif=exif)
    project.import_paths([tmp_path / "a.jpg"])
    with cmn.Project(
        project.store.folder, template=Template("t", load_backbone=PatchFinder)
    ) as seeing:
        (region,) = seeing.regions("a.jpg")
    project.draw_box("a.jpg", region.box, "patch")
    assert exported_boxes(project, tmp_path / "o.json") == [[30, 0, 10, 20]]
    (image,) = json.loads((tmp_path / "o.json").read_text())["images"]
    assert (image["width"], image["height"]) == (40, 60)
    project.export(tmp_path / "set", "yolo")
    values = map(float, (tmp_path / "set/labels/unsplit/a.txt").read_text().split())
    assert list(values) == pytest.approx([0, 35 / 40, 10 / 60, 10 / 40, 20 / 60], abs=1e-6)


def test_deleted_boxes_and_bare_detections_are_not_exported(project, tmp_path):
    project.import_paths([write_image(tmp_path / "a.png")])
    regions = [Region(f"o{i}", (i, 0, 9, 9), detected=i > 0) for i in range(3)]
    for label in [Label("object", ("o0",), False), Label("name", ("o2", "cat"))]:
        sample_id = project.store.sample("a.png").id
        commands.add_correction(project.store, sample_id, "q", "a", regions=regions, label=label)
    assert exported_boxes(project, tmp_path / "o.json") == [[2, 0, 7, 9]]


def test_a_strangers_names_stay_inside_the_folder(project, tmp_path):
    names = ["../../up.png", "/root.png", "C:\\x\\..\\a.png", "..", "b.png", "B.jpg"]
    project.import_paths([write_coco(tmp_path / "in/c.json", {name: [] for name in names})])
    (tmp_path / "out").mkdir()
    project.export(tmp_path / "out/set", "yolo")
    inside = list((tmp_path / "out/set/labels/unsplit").rglob("*.txt"))
    assert len(inside) == len(list(tmp_path.rglob("*.txt"))) == len(names)


def test_an_export_destroys_nothing(filled, tmp_path):
    source = tmp_path / "in/c.json"
    original = source.read_bytes()
    assert "kept as" in filled.export(source, "coco").notes[-1]
    filled.export(source, "coco")
    with pytest.raises(StudioError, match="no questions"):
        filled.export(source, "questions")
    assert [path.read_bytes() for path in source.parent.glob("*.bak")] == [original]
    for out, format, message in [
        ("project/project.sqlite", "coco", "part of the project"),
        ("project/knowledge/a.pl", "coco", "part of the project"),
        ("in/unseen.jpg", "coco", "never replaces an image"),
        ("in", "yolo", "new or empty folder"),
        ("in", "coco", "cannot write"),
        ("a.csv", "csv", "give one"),
        ("a.xml", "voc", "the formats are"),
    ]:
        with pytest.raises(StudioError, match=message):
            filled.export(tmp_path / out, format)


def test_weights_are_one_file_keyed_by_module(project, tmp_path):
    layer = torch.nn.Linear(2, 3)
    template = Template("t", load_modules=lambda: {"net": layer})
    with cmn.Project(project.store.folder, template=template) as opened:
        opened.export(tmp_path / "w.safetensors", "weights")
    tensors = safetensors.torch.load_file(tmp_path / "w.safetensors")
    assert tensors.keys() == {"net.weight", "net.bias"}
    assert torch.equal(tensors["net.weight"], layer.weight.cpu())


def test_the_command_line_exports_each_images_answers(filled, tmp_path):
    filled.import_paths([write_text(tmp_path / "r.pl", "0.5::sure.")])
    out, arguments = tmp_path / "r.csv", ["--format", "csv", "--facts", "labels", "--query"]

    def rows(query):
        with pytest.raises(SystemExit, match="0"):
            run(["export", str(filled.store.folder), str(out), *arguments, query])
        lines = csv.reader(out.read_text("utf-8-sig").splitlines()[1:])
        return {image: (answer, float(chance)) for image, answer, chance, *_ in lines}

    found = rows("name(X, no), sure")
    assert (found["x/images/1.png"], found["empty.v2.png"]) == (("o1", 0.5), ("", 0))
    found = rows("name(_, no), sure")
    assert (found["x/images/1.png"], found["empty.v2.png"]) == (("yes", 0.5), ("yes", 0))
