import gzip
from itertools import permutations

import pytest

from cmn_studio.errors import StudioError
from cmn_studio.progress import Cancelled, Watcher, watched_by
from cmn_studio.project import commands
from cmn_studio.project.importing import import_paths
from cmn_studio.project.records import Label, Region
from tests.project.examples import (
    GREEN,
    RED,
    everything,
    labels_of,
    question,
    scene,
    write_image,
    write_questions,
    write_scenes,
    write_text,
)


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    write_image(folder / "images/a.png")
    write_scenes(folder / "scenes.json", scene("a.png", split="val"))
    write_questions(folder / "questions.json", question("a.png"), question("a.png"))
    (folder / "rules.pl").write_text("0.5::rain.\n")
    return folder


@pytest.mark.parametrize("names", list(permutations(["images", "scenes.json", "questions.json"])))
@pytest.mark.parametrize("together", [True, False])
def test_order_does_not_matter(store, data, names, together):
    paths = [data / name for name in names]
    for call in [paths] if together else [[path] for path in paths]:
        import_paths(store, call)
    (sample,) = store.samples()
    assert (sample.name, sample.split) == ("a.png", "val")
    assert [(each.name, each.path) for each in sample.inputs] == [("image", data / "images/a.png")]
    assert list(store.counts().values()) == [1, 2, 12, 2, 0]
    assert store.labelled_samples() == {sample.id}


def test_a_repeated_import_changes_nothing_and_says_so(store, data):
    added = {"samples": 1, "images": 1, "regions": 2, "labels": 12, "questions": 2}
    assert import_paths(store, [data]).added == added | {"knowledge files": 1}
    commands.add_correction(store, store.samples()[0].id, "q", "a", label=GREEN, replaces=[RED])
    before = everything(store), store.revision()
    report = import_paths(store, [data, data / "scenes.json"])
    assert (everything(store), store.revision()) == before
    assert (report.added, len(report.skipped)) == ({}, 4)


def test_a_scene_given_twice_in_one_call_is_stored_once(store, tmp_path):
    import_paths(
        store, [write_scenes(tmp_path / "s.json", scene("a.png"), scene("a.png", "green"))]
    )
    assert labels_of(store, "a.png") & {RED, GREEN} == {RED}
    assert store.counts()["regions"] == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("z.json", '{"scenes": [\n  }', r"z\.json:2:3: .*not valid JSON"),
        ("z.json", "[" * 100_000, r"z\.json: .*nested too deeply"),
        ("z.json", '{"other": 1}', r"z\.json: the known kinds are"),
        ("z.json", '[{"image": "a", "question": "\\ud800"}]', "not valid Unicode"),
        ("z.txt", "notes", r"z\.txt: the known kinds are"),
        ("z.pl", "a.\nb :- .", r"z\.pl:2:"),
        ("z.png", None, r"cannot import .*z\.png"),
    ],
    ids=["syntax", "nesting", "other JSON", "surrogate", "other kind", "rules", "missing"],
)
def test_a_fault_imports_nothing(store, data, tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_text(content)
    before = everything(store)
    with pytest.raises(StudioError, match=message):
        import_paths(store, [data, tmp_path / name])
    assert (everything(store), store.undo_title()) == (before, None)
    assert list(store.knowledge_folder.iterdir()) == []


def test_cancelling_at_the_last_step_imports_nothing(store, data):
    def cancel_late(progress):
        if (progress.activity, progress.done) == ("Adding questions", 1):
            watcher.cancelled.set()

    before, watcher = everything(store), Watcher(cancel_late)
    with watched_by(watcher), pytest.raises(Cancelled):
        import_paths(store, [data])
    assert everything(store) == before


@pytest.mark.parametrize("name", ["cut.png", "cut.jpg"])
def test_a_truncated_image_flags_only_itself(store, tmp_path, name):
    write_image(tmp_path / "in/whole.JPG")
    cut = write_image(tmp_path / "in" / name)
    cut.write_bytes(cut.read_bytes()[:-30])
    (tmp_path / "in/notes.txt").write_text("notes")
    flagged, unknown = import_paths(store, [tmp_path / "in"]).skipped
    assert f"cannot read the image {cut}" in flagged
    assert unknown == "files of no known kind (1): notes.txt"
    assert [sample.name for sample in store.samples()] == ["whole.JPG"]


def test_a_large_folder_shows_its_first_images_before_any_is_checked(store, tmp_path):
    content = write_image(tmp_path / "in/cut.png").read_bytes()
    for number in range(14_999):
        (tmp_path / f"in/{number:05d}.png").write_bytes(content)
    (tmp_path / "in/cut.png").write_bytes(content[:-30])
    reports = []
    with watched_by(Watcher(reports.append)):
        report = import_paths(store, [tmp_path / "in"])
    assert (reports[0].detail.paths[0], reports[0].detail.count) == (
        tmp_path / "in/00000.png",
        15_000,
    )
    (flagged,) = report.skipped
    assert "cut.png" in flagged
    assert len(store.samples()) == 14_999


def test_tables_are_read_but_text_files_only_when_named(store, tmp_path):
    write_text(tmp_path / "in/family.txt", "ann\tparent\tbob\nbob\tparent\tcy\n")
    (tmp_path / "in/kinds.csv.gz").write_bytes(gzip.compress(b"dog,is_a,animal\ncat,is_a,animal\n"))
    import_paths(store, [tmp_path / "in"])
    assert list(store.knowledge()) == ["kinds.pl"]
    assert import_paths(store, [tmp_path / "in/family.txt"]).read == {"triples": 1}
    assert list(store.knowledge()) == ["family.pl", "kinds.pl"]


def test_folders_are_searched_through_links_but_not_into_projects(store, tmp_path_factory):
    root, elsewhere = store.folder.parent, tmp_path_factory.mktemp("elsewhere")
    write_image(elsewhere / "a.png")
    write_image(store.cache_folder / "thumbnail.png")
    write_image(root / ".hidden/b.png")
    (root / "link").symlink_to(elsewhere)
    (root / "loop").symlink_to(root)
    assert import_paths(store, [root]).skipped == ()
    assert [sample.name for sample in store.samples()] == ["a.png"]


@pytest.mark.parametrize("user_first", [True, False])
def test_the_users_split_beats_a_files_and_stays(store, data, user_first):
    calls = [([data / "images"], "test"), ([data / "scenes.json"], None)]
    for paths, split in calls if user_first else reversed(calls):
        import_paths(store, paths, split)
    report = import_paths(store, [data / "questions.json"], "train")
    assert store.sample("a.png").split == "test"
    assert report.skipped == (
        "not moved to train, since a sample keeps its split, test (1): a.png",
    )


def test_knowledge_is_neither_overwritten_nor_doubled(store, data):
    commands.write_knowledge(store, "Rules.pl", "mine.")
    with pytest.raises(StudioError, match="already has a different knowledge file"):
        import_paths(store, [data / "rules.pl"])
    assert "already has a different" in import_paths(store, [data]).skipped[0]
    (data / "copy.pl").write_text("mine.")
    assert import_paths(store, [data / "copy.pl"]).added == {}
    assert store.knowledge() == {"Rules.pl": "mine."}


def test_a_scene_graph_keeps_the_names_and_labels_of_detected_regions(store, data):
    import_paths(store, [data / "images"])
    sample_id = store.sample("a.png").id
    near_sphere, stray = Region("o0", (31, 1, 52, 21), True), Region("o1", (0, 30, 9, 39), True)
    commands.add_correction(store, sample_id, "q", "a", regions=[near_sphere, stray], label=GREEN)
    report = import_paths(store, [data / "scenes.json"])
    sphere, cube = Region("o0", (30, 0, 50, 20)), Region("o2", (0, 0, 20, 20))
    assert store.annotations(sample_id).regions == (sphere, stray, cube)
    labels = labels_of(store, "a.png")
    assert {GREEN, Label("shape", ("o0", "sphere")), Label("left", ("o2", "o0"))} <= labels
    assert not {Label("color", ("o0", "blue")), Label("object", ("o1",))} & labels
    assert "color(o0, blue) in a.png" in report.skipped[0]
