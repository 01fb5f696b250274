import cProfile
import pstats
import shutil

import pytest

from cmn_studio.errors import StudioError
from cmn_studio.project.importing import import_paths
from cmn_studio.project.records import Label
from cmn_studio.project.store import Store
from tests.project.examples import GREEN, RED, labels_of, scene, write_image, write_scenes


def paths_by_name(store):
    return {sample.name: sample.inputs[0].path for sample in store.samples()}


def test_names_grow_only_as_far_as_they_must(store, tmp_path):
    first = write_image(tmp_path / "x/cats/1.png")
    import_paths(store, [first])
    assert paths_by_name(store) == {"1.png": first}
    others = {"y/cats/1.png": "blue", "y/dogs/1.png": "green", "y/dogs/other.png": "red"}
    import_paths(store, [write_image(tmp_path / name, color) for name, color in others.items()])
    assert list(paths_by_name(store)) == ["dogs/1.png", "other.png", "x/cats/1.png", "y/cats/1.png"]
    assert store.sample(str(first)).name == "x/cats/1.png"
    assert store.sample("dogs/other.png").name == "other.png"
    with pytest.raises(StudioError, match=r"choose from x/cats/1\.png, y/cats/1\.png$"):
        store.sample("cats/1.png")
    with pytest.raises(StudioError, match=r"did you mean other\.png\?"):
        store.sample("othre.png")


def test_annotations_go_to_the_nearest_namesake(store, tmp_path):
    for folder, color in [("train", "red"), ("val", "green")]:
        write_image(tmp_path / "data" / folder / "images/1.png", color)
        write_scenes(tmp_path / "data" / folder / "scenes.json", scene("1.png", color))
    import_paths(store, [tmp_path / "data"])
    assert RED in labels_of(store, "train/images/1.png")
    assert GREEN in labels_of(store, "val/images/1.png")
    with pytest.raises(StudioError, match=r"1\.png could be any of"):
        import_paths(store, [write_scenes(tmp_path / "scenes.json", scene("1.png"))])


def test_awaited_images_are_told_apart_by_their_folders(store, tmp_path):
    scenes = write_scenes(tmp_path / "s.json", scene("x\\1.png"), scene("y/1.png", "green"))
    import_paths(store, [scenes])
    assert paths_by_name(store) == {"x/1.png": None, "y/1.png": None}
    paths = {name: write_image(tmp_path / name) for name in ("y/1.png", "x/1.png")}
    import_paths(store, paths.values())
    assert paths_by_name(store) == paths
    assert GREEN in labels_of(store, "y/1.png")


def test_an_awaited_image_is_not_guessed(store, sample_id, tmp_path):
    paths = [write_image(tmp_path / color / "a.png", color) for color in ("red", "blue")]
    with pytest.raises(StudioError, match="import the right one first"):
        import_paths(store, paths)
    import_paths(store, paths[1:])
    import_paths(store, paths)
    assert store.sample("blue/a.png").id == sample_id


@pytest.mark.parametrize("images_move", [True, False])
def test_a_moved_project_keeps_each_label_on_its_image(tmp_path, monkeypatch, images_move):
    old, new = tmp_path / "old", tmp_path / "new/deeper"
    names = {"b.png": "red", "back\\slash.png": "green"}
    for name, color in names.items():
        write_image(old / "数据 é" / name, color)
    write_scenes(old / "scenes.json", *(scene(name, color) for name, color in names.items()))
    with Store.create(old / "project", "blank") as store:
        import_paths(store, [old])
    new.mkdir(parents=True)
    for name in ["project", "数据 é"] if images_move else ["project"]:
        shutil.move(old / name, new / name)
    images = (new if images_move else old) / "数据 é"
    monkeypatch.chdir(new.parent)
    with Store("deeper/project") as store:
        assert paths_by_name(store) == {name: images / name for name in names}
        write_image(images / "a.png", "white")
        assert import_paths(store, [images]).added == {"samples": 1, "images": 1}
        assert RED in labels_of(store, "b.png")
        assert GREEN in labels_of(store, "back\\slash.png")


def test_a_missing_image_keeps_its_labels_and_is_relinked(store, sample_id, tmp_path):
    import_paths(store, [path := write_image(tmp_path / "a.png")])
    moved = path.rename(tmp_path / "renamed.png")
    assert RED in labels_of(store, "a.png")
    assert import_paths(store, [moved]).added == {"relinked images": 1}
    assert paths_by_name(store) == {"renamed.png": moved}
    assert store.sample("renamed.png").id == sample_id


def test_a_copy_is_skipped_and_an_edit_changes_the_hash(store, tmp_path):
    import_paths(store, [path := write_image(tmp_path / "a.png")])
    (before,) = store.sample("a.png").inputs
    assert "copies" in import_paths(store, [write_image(tmp_path / "copy/a.png")]).skipped[0]
    assert import_paths(store, [write_image(path, "blue")]).added == {"changed images": 1}
    (after,) = store.sample("a.png").inputs
    assert after.path == before.path
    assert after.content_hash != before.content_hash


@pytest.mark.parametrize("whole_name", [True, False])
def test_the_work_for_namesakes_grows_as_their_number(tmp_path, whole_name):
    def calls_for(number):
        root, profile = tmp_path / str(number), cProfile.Profile()
        for index in range(number):
            write_image(root / f"{index}/pictures/a.png", (index, 0, 0))
            name = f"{index}/pictures/a.png" if whole_name else "a.png"
            write_scenes(root / f"{index}/scenes.json", scene(name, f"tone{index}"))
        with Store.create(tmp_path / f"project{number}", "blank") as store:
            profile.runcall(import_paths, store, [root])
            assert Label("color", ("o0", "tone7")) in labels_of(store, "7/pictures/a.png")
        return pstats.Stats(profile).total_calls

    assert calls_for(200) < 4.5 * calls_for(50)


def test_samples_follow_changes_made_by_another_process(store, tmp_path):
    assert store.samples() == []
    with Store(store.folder) as other:
        import_paths(other, [write_image(tmp_path / "a.png")])
        assert list(paths_by_name(store)) == ["a.png"]
        other.undo()
    assert store.samples() == []
