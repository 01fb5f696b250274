import base64
import json
from itertools import permutations

import pytest

from cmn_studio.errors import StudioError
from cmn_studio.project.importing import import_paths
from cmn_studio.project.records import Label
from tests.project.examples import (
    boxes_of,
    everything,
    labels_of,
    write_coco,
    write_image,
    write_json,
    write_text,
)

DOG = [("Hot dog", (15, 10, 45, 20))]
VOC = """<annotation><filename>a.png</filename><size><width>60</width><height>40</height></size>
<object><name>Hot dog</name><truncated>1</truncated><difficult>0</difficult><pose>Unspecified</pose>
<part><name>bun</name><bndbox><xmin>1</xmin></bndbox></part>
<bndbox><xmin>15</xmin><ymin>10</ymin><xmax>45,0</xmax><ymax>20</ymax></bndbox></object>
</annotation>"""


def said(report):
    return "\n".join([*report.skipped, *report.notes])


def labelme(shapes, **fields):
    return {"imagePath": "a.png", "imageWidth": 60, "imageHeight": 40, "shapes": shapes, **fields}


def task(*results, image="/data/upload/1/0a1b2c3d-a.png"):
    sized = [{"original_width": 200, "original_height": 100, **result} for result in results]
    return {"data": {"image": image}, "annotations": [{"result": sized}]}


@pytest.fixture
def files(tmp_path):
    write_text(tmp_path / "yolo/data.yaml", "names: [no, Hot dog]")
    return {
        "image": write_image(tmp_path / "photos/a.png"),
        "yolo": write_text(tmp_path / "yolo/labels/a.txt", "\ufeff1 0.5 0.375 0.5 0.25\r\n\r\n"),
        "voc": write_text(tmp_path / "voc/a.xml", VOC),
        "coco": write_coco(tmp_path / "c.json", {"a.png": [("Hot dog", [15, 10, 30, 10])]}),
    }


@pytest.mark.parametrize("order", [*permutations(["image", "yolo", "voc"]), ("yolo", "image")])
def test_any_order_and_a_second_format_give_one_box(store, files, order):
    states = []
    for name in order:
        states.append(everything(store))
        import_paths(store, [files[name]])
    assert [(s.name, s.inputs[0].size) for s in store.samples()] == [("a.png", (60, 40))]
    assert boxes_of(store, "a.png") == DOG
    assert (Label("attr", ("o0", "truncated")) in labels_of(store, "a.png")) == ("voc" in order)
    assert store.annotations(store.samples()[0].id).complete == {"object"}
    assert import_paths(store, [files[name] for name in (*order, "coco")]).added == {}
    while store.undo():
        assert everything(store) in states
    assert store.samples() == []


def test_different_boxes_for_an_annotated_image_are_reported(store, files, tmp_path):
    import_paths(store, [files["voc"]])
    for pair in [("cat", [15, 10, 30, 10]), ("Hot dog", [0, 0, 5, 5])]:
        report = import_paths(store, [write_coco(tmp_path / "other.json", {"a.png": [pair]})])
        assert "annotations that differ" in report.skipped[0]
    assert boxes_of(store, "a.png") == DOG


@pytest.mark.parametrize("image_first", [True, False])
@pytest.mark.parametrize(
    ("size", "box", "note"),
    [((120, 80), (5, 10, 20, 30), "boxes scaled"), ((40, 60), (10, 20, 40, 60), "is 60×40, not")],
)
def test_boxes_drawn_at_another_size(store, files, tmp_path, image_first, size, box, note):
    coco = write_coco(tmp_path / "c.json", {"a.png": [("x", [10, 20, 30, 40])]}, size)
    first, second = (files["image"], coco) if image_first else (coco, files["image"])
    import_paths(store, [first])
    assert note in said(import_paths(store, [second]))
    assert boxes_of(store, "a.png") == [("x", box)]


def test_coco_polygons_crowds_attributes_and_splits(store, tmp_path):
    fields = {"segmentation": [[5, 6, 9, 6, 9, 9], [20, 30, 21, 31, 20, 31]], "iscrowd": 1}
    attributes = {"occluded": False, "parked": True, "colour": "dark red", "age": 7}
    boxes = {"a.png": [("x", [])], "b.png": []}
    path = write_coco(tmp_path / "instances_val2017.json", boxes, attributes=attributes, **fields)
    report = import_paths(store, [path])
    assert boxes_of(store, "a.png") == [("x", (5, 6, 21, 31))]
    words = {Label("attr", ("o0", word)) for word in ("parked", "dark red")}
    others = {Label("crowd", ("o0",)), Label("object", ("o0",)), Label("name", ("o0", "x"))}
    assert labels_of(store, "a.png") == words | others
    assert [sample.split for sample in store.samples()] == ["val", "val"]
    assert (report.read, len(store.labelled_samples())) == ({"COCO": 1}, 2)
    assert "polygons and masks reduced" in said(report)
    assert "attributes that are no plain words (1)" in said(report)


def test_cocos_layout_tells_namesakes_apart(store, tmp_path):
    for split, color in [("train2017", "red"), ("val2017", "blue")]:
        write_image(tmp_path / "set" / split / "1.png", color)
        path = tmp_path / f"set/annotations/instances_{split}.json"
        write_coco(path, {"1.png": [(color, [0, 0, 9, 9])]})
    import_paths(store, [tmp_path / "set"])
    assert [(s.split, boxes_of(store, s.name)[0][0]) for s in store.samples()] == [
        ("train", "red"),
        ("val", "blue"),
    ]


def test_yolo_polygons_empty_files_and_namesakes(store, tmp_path):
    write_text(tmp_path / "set/classes.txt", "cat\ndog\n")
    for split, text in [("train", "1 0.1 0.5 0.5 0.25 0.9 0.5 0.5 1"), ("valid", "")]:
        write_image(tmp_path / f"set/{split}/images/1.JPG", (len(text), 0, 0))
        import_paths(store, [write_text(tmp_path / f"set/{split}/labels/1.txt", text)])
    assert [sample.split for sample in store.samples()] == ["train", "val"]
    assert boxes_of(store, "train/images/1.JPG") == [("dog", (6, 10, 54, 40))]
    assert store.annotations(store.sample("valid/images/1.JPG").id).complete == {"object"}


def test_cvat_shapes_tags_and_tracks(store, tmp_path):
    xml = """<annotations><meta><task><original_size><width>90</width><height>70</height>
    </original_size></task></meta><image name="a.png" width="60" height="40" subset="Test">
    <box label="b" xtl="10" ytl="15" xbr="30" ybr="25" rotation="90">
    <attribute name="colour">red</attribute></box><tag label="indoor"/><cuboid label="c"/>
    <ellipse label="e" cx="20" cy="20" rx="5" ry="9"/><polygon label="p" points="1,2;8,3;4,9"/>
    </image><track id="4" label="car"><box frame="2" outside="0" xtl="1" ytl="1" xbr="80" ybr="9"/>
    <box frame="3" outside="1" xtl="1" ytl="1" xbr="80" ybr="9"/></track></annotations>"""
    assert "cuboid" in said(import_paths(store, [write_text(tmp_path / "c.xml", xml)]))
    expected = [("b", (15, 10, 25, 30)), ("e", (15, 11, 25, 29)), ("p", (1, 2, 8, 9))]
    assert boxes_of(store, "a.png") == expected
    assert {Label("class", ("indoor",)), Label("attr", ("o0", "red"))} <= labels_of(store, "a.png")
    import_paths(store, [write_image(tmp_path / "frames/frame_000002.PNG")])
    assert [(s.name, s.split) for s in store.samples()] == [
        ("a.png", "test"),
        ("frame_000002.PNG", None),
    ]
    assert Label("track", ("o0", 4)) in labels_of(store, "frame_000002.PNG")


def test_labelme_shapes_and_groups(store, tmp_path):
    shapes = [
        {"label": "r", "shape_type": "rectangle", "points": [[30, 20], [10, 5]]},
        {"label": "c", "shape_type": "circle", "points": [[20, 20], [23, 24]]},
        {"label": "g", "group_id": 0, "points": [[1, 1], [3, 1], [2, 4]]},
        {"label": "g", "group_id": 0, "points": [[7, 7], [9, 7], [8, 9]]},
        {"label": "p", "shape_type": "point", "points": [[5, 5]]},
    ]
    report = import_paths(store, [write_json(tmp_path / "a.json", labelme(shapes))])
    expected = [("c", (15, 15, 25, 25)), ("g", (1, 1, 9, 9)), ("r", (10, 5, 30, 20))]
    assert boxes_of(store, "a.png") == expected
    assert report.skipped == ("shapes without an area inside their image (1): a.json",)


@pytest.mark.parametrize("name", ["a.png", "..\\..\\..\\a.png", "/a.png"])
def test_an_embedded_image_stands_in_until_the_file_comes(store, tmp_path, name):
    real = write_image(tmp_path / "photos/a.png", "blue")
    data = base64.b64encode(write_image(tmp_path / "b.png").read_bytes()).decode()
    document = labelme([], imageData=data, imagePath=name, flags={"cat": True, "dog": False})
    import_paths(store, [path := write_json(tmp_path / "in/a.json", document)])
    assert store.sample("a.png").inputs[0].path.parent.parent == store.folder / "extracted"
    import_paths(store, [real])
    assert import_paths(store, [path]).added == {}
    assert [sample.inputs[0].path for sample in store.samples()] == [real]
    notes = store.annotations(store.sample("a.png").id)
    assert (notes.labels, notes.complete) == ((Label("class", ("cat",)),), set())


def test_an_annotation_pulls_in_no_image_from_afar(store, tmp_path):
    private = write_image(tmp_path / "private/a.png")
    boxes = {str(private): [], "../../../private/a.png": []}
    import_paths(store, [write_coco(tmp_path / "downloads/set/x/c.json", boxes)])
    assert {sample.inputs[0].path for sample in store.samples()} == {None}


def test_label_studio_turns_a_box_about_its_first_corner(store, tmp_path):
    box = {"x": 50, "y": 10, "width": 20, "height": 30, "rotation": 90}
    results = [
        {"id": "1", "type": "rectangle", "value": box},
        {"id": "1", "type": "labels", "value": {**box, "labels": ["r"]}},
        {"id": "1", "type": "choices", "value": {"choices": ["wet"]}},
        {"type": "polygonlabels", "value": {"points": [[5, 5], [10, 20]], "polygonlabels": ["p"]}},
        {"id": "3", "type": "choices", "value": {"choices": ["Day"]}},
    ]
    undone = {"data": {"image": "/data/local-files/?d=x/b%20c.png"}, "annotations": []}
    report = import_paths(store, [write_json(tmp_path / "l.json", [task(*results), undone])])
    assert boxes_of(store, "a.png") == [("p", (10, 5, 20, 20)), ("r", (70, 10, 100, 50))]
    assert {Label("attr", ("o0", "wet")), Label("class", ("Day",))} <= labels_of(store, "a.png")
    assert report.skipped == ("tasks that nobody has annotated (1): l.json",)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("z.xml", VOC.replace("15", "wide"), r"z\.xml:4:1: <xmin> must be a number"),
        ("z.xml", VOC.replace("15", "nan"), "must be a number"),
        ("z.xml", VOC[:-5], r"z\.xml:5:1: this is not valid XML"),
        ("z.xml", f'<!DOCTYPE a [<!ENTITY x "&y;&y;">]>{VOC}', "declares entities"),
        ("z.xml", f'<!DOCTYPE a [<!ENTITY x SYSTEM "a.xml">]>{VOC}', "declares entities"),
        ("yolo/z.txt", "0 .5 .5 .1 .1\n2 .5 .5 .1 .1", r"z\.txt:2:1: .*has no class 2"),
        ("yolo/z.txt", "0 15 10 45 20", "not pixels"),
        ("yolo/z.txt", "0 .5 .5 .1 .1\n0 .5 .5", "not by 2"),
        ("yolo/classes.txt", "other", "list different classes"),
        ("z.json", '{"images": [], "annotations": [{"category_id": 3}]}', "category 3 is not"),
        ("z.json", json.dumps(labelme([{"label": "a", "points": [1]}])), "shape 1 of 1: .*pairs"),
        ("z.json", json.dumps([task({"type": "ellipse", "value": {}})]), 'task 1 of 1: "x" must'),
    ],
)
def test_a_fault_is_located_and_imports_nothing(store, files, tmp_path, name, text, message):
    with pytest.raises(StudioError, match=message):
        import_paths(store, [*files.values(), write_text(tmp_path / name, text)])
    assert store.samples() == []


def test_folders_are_classes_only_within_splits_or_on_request(store, tmp_path):
    folders = ["a/train/cat", "a/train/dog", "a/val/images", "a/val/masks", "b/May", "b/June"]
    for index, folder in enumerate(folders):
        write_image(tmp_path / folder / f"{index}.png")

    def classes():
        return [[x.arguments[0] for x in labels_of(store, s.name)] for s in store.samples()]

    import_paths(store, [tmp_path / "a"], classes=False)
    assert "not taken as classes" in said(import_paths(store, [tmp_path / "b"]))
    assert classes() == [[]] * 6
    assert "(2): cat, dog" in said(import_paths(store, [tmp_path / "a"]))
    assert [sample.split for sample in store.samples()] == ["train"] * 2 + [None] * 4
    import_paths(store, [tmp_path / "b"], classes=True)
    assert classes() == [["cat"], ["dog"], [], [], ["May"], ["June"]]


def test_the_five_formats_of_real_photos_give_the_same_boxes(store, real_data):
    root, found = real_data / "formats/voc12_five_ways", {}
    names = sorted(path.name for path in (root / "images").iterdir())
    for folder in ("pascal_voc", "yolo", "cvat", "coco", "labelme_embedded_image"):
        import_paths(store, [root / folder])
        import_paths(store, [root / "images"])
        found[folder] = [boxes_of(store, name) for name in names]
        while store.undo():
            pass
    assert found["pascal_voc"][0] == [("person", (174, 101, 349, 351))]
    assert found["pascal_voc"] == found["yolo"] == found["cvat"] == found["coco"]
    assert found["labelme_embedded_image"][:3] == found["coco"][:3]
    report = import_paths(store, [root])
    assert [boxes_of(store, name) for name in names] == found["coco"]
    assert (len(store.samples()), report.added["images"]) == (100, 12)
    assert "differ" not in said(report)


@pytest.mark.parametrize(
    ("folder", "samples", "regions"),
    [("coco", 100, 852), ("formats/labelme", 6, 19), ("clevr_hans3", 180, 0)],
)
def test_real_folders_import_whole_and_only_once(store, real_data, folder, samples, regions):
    import_paths(store, [real_data / folder])
    assert (len(store.labelled_samples()), store.counts()["regions"]) == (samples, regions)
    assert all(sample.inputs[0].path for sample in store.samples())
    assert import_paths(store, [real_data / folder]).added == {}


@pytest.mark.parametrize("name", ["data.json", "data_obb.json", "data_polygons.json"])
def test_real_label_studio_exports(store, real_data, name):
    import_paths(store, [real_data / "formats/label_studio" / name])
    assert all(boxes_of(store, sample.name) for sample in store.samples())
    assert store.counts()["regions"]
