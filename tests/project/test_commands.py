from dataclasses import replace
from itertools import permutations

import pytest

from cmn_studio.errors import StudioError
from cmn_studio.project import commands
from cmn_studio.project.importing import import_paths
from cmn_studio.project.records import Label, Question, Region
from cmn_studio.project.store import Store
from tests.project.examples import (
    GREEN,
    RED,
    YELLOW,
    everything,
    labels_of,
    question,
    scene,
    write_image,
    write_questions,
    write_scenes,
)

COLORS = {RED, GREEN, YELLOW}


def recolor(store, sample_id, label, old):
    color = label.arguments[1]
    return commands.add_correction(
        store, sample_id, "color(o0, C)", color, label=label, replaces=[old]
    )


def test_every_command_is_undone_and_redone_exactly_after_reopening(store, tmp_path):
    scenes = write_scenes(tmp_path / "scenes.json", scene("a.png"))
    questions = write_questions(tmp_path / "questions.json", question("a.png"))
    steps = [
        lambda: import_paths(store, [scenes, questions]),
        lambda: import_paths(store, [write_image(tmp_path / "x/a.png")], "test"),
        lambda: import_paths(store, [write_image(tmp_path / "y/a.png", "blue")]),
        lambda: commands.write_knowledge(store, "a.pl", "one."),
        lambda: commands.write_knowledge(store, "a.pl", "twö."),
        lambda: commands.save_query(store, "first", "a"),
        lambda: commands.save_query(store, "second", "b"),
        lambda: commands.save_query(store, "first", "c"),
        lambda: commands.delete_query(store, "first"),
        lambda: recolor(store, store.sample("x/a.png").id, GREEN, RED),
        lambda: commands.delete_correction(store, store.questions()[-1].id),
        lambda: commands.adopt_weights(store, {"color": b"1"}, "note"),
        lambda: commands.restore_weights(store, None),
    ]
    states, titles, revisions = [everything(store)], [], {store.revision()}
    for step in steps:
        step()
        states.append(everything(store))
        titles.append(store.undo_title())
        revisions.add(store.revision())
    with Store(store.folder) as reopened:
        for title, state in zip(reversed(titles), reversed(states[:-1]), strict=True):
            assert (reopened.undo(), everything(reopened)) == (title, state)
            revisions.add(store.revision())
        assert reopened.undo() is None
    for title, state in zip(titles, states[1:], strict=True):
        assert (store.redo_title(), store.redo(), everything(store)) == (title, title, state)
        revisions.add(store.revision())
    assert store.redo() is None
    assert len(revisions) == 3 * len(steps) + 1


def test_only_a_command_with_an_effect_ends_redo(store):
    commands.save_query(store, "a", "a")
    commands.save_query(store, "b", "b")
    store.undo()
    commands.save_query(store, "a", "a")
    assert store.redo_title() == "Save the query “b”"
    commands.save_query(store, "c", "c")
    assert store.redo_title() is None
    store.clear_history()
    assert (store.undo(), list(store.saved_queries())) == (None, ["a", "c"])


@pytest.mark.parametrize("name", ["../a.pl", "/a.pl", "..\\a.pl", "C:a.pl", "a.txt", "", "a\0.pl"])
def test_a_knowledge_name_stays_in_its_folder(store, name):
    with pytest.raises(StudioError, match="cannot name a knowledge file"):
        commands.write_knowledge(store, name, "a.")
    assert store.undo_title() is None


def test_undo_refuses_to_destroy_an_outside_edit(store, tmp_path):
    path = store.knowledge_folder / "a.pl"
    path.write_bytes(b"\xef\xbb\xbforiginal.\r\n")
    commands.write_knowledge(store, "a.pl", "inside.")
    path.write_text("outside.")
    with pytest.raises(StudioError, match=r"a\.pl was edited outside"):
        store.undo()
    assert path.read_text() == "outside."
    path.rename(tmp_path / "a.pl")
    assert store.undo() == "Edit a.pl"
    assert path.read_bytes() == b"\xef\xbb\xbforiginal.\r\n"


def test_a_correction_is_stored_every_time_and_keeps_region_names(store, sample_id):
    stored = store.annotations(sample_id).regions
    regions = [Region("o1", (5, 5, 6, 6), True), Region("o2", (7, 7, 9, 9), True)]
    ids = [commands.add_correction(store, sample_id, "a", "no", regions=regions) for _ in range(2)]
    assert store.questions(sample_id) == [Question(i, sample_id, "", "a", "no", True) for i in ids]
    assert store.annotations(sample_id).regions == (*stored, regions[1])
    assert (store.counts()["corrections"], store.counts()["questions"]) == (2, 0)


def test_a_label_replaces_its_own_denial(store, sample_id):
    denial = replace(RED, holds=False)
    commands.add_correction(store, sample_id, "color(o0, red)", "no", label=denial)
    assert labels_of(store, "a.png") & {RED, denial} == {denial}


def test_a_predicate_is_listed_while_it_has_a_label(store, sample_id):
    label = Label("weighs", ("o0", 2, 0.5))
    correction = commands.add_correction(store, sample_id, "q", "yes", label=label)
    assert label in labels_of(store, "a.png")
    assert ("weighs", 3) in store.label_predicates()
    commands.delete_correction(store, correction)
    assert ("weighs", 3) not in store.label_predicates()


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_the_newest_remaining_correction_decides_the_label(store, sample_id, order):
    labels = [RED, GREEN, GREEN, YELLOW]
    olds = [RED, *labels[:-1]]
    ids = [recolor(store, sample_id, new, old) for new, old in zip(labels, olds, strict=True)]
    remaining = dict(enumerate(labels))
    for index in order:
        commands.delete_correction(store, ids[index])
        del remaining[index]
        assert labels_of(store, "a.png") & COLORS == {[RED, *remaining.values()][-1]}


def test_a_stale_id_finds_nothing(store, sample_id):
    undone = commands.add_correction(store, sample_id, "a", "yes")
    store.undo()
    commands.add_correction(store, sample_id, "b", "yes")
    with pytest.raises(StudioError, match="no correction"):
        commands.delete_correction(store, undone)
    with pytest.raises(StudioError, match="no longer in the project"):
        commands.add_correction(store, sample_id + 1, "a", "yes")
    with pytest.raises(StudioError, match="no weights version 7"):
        commands.restore_weights(store, 7)
    with pytest.raises(StudioError, match="no saved query"):
        commands.delete_query(store, "absent")


def test_weights_accumulate_over_the_version_in_use(store):
    def in_use():
        return {module: path.read_bytes() for module, path in store.weights().files.items()}

    first = commands.adopt_weights(store, {"color": b"c1", "shape": b"s1"}, "first")
    commands.adopt_weights(store, {"shape": b"s2"}, "second")
    assert in_use() == {"color": b"c1", "shape": b"s2"}
    commands.restore_weights(store, first)
    assert in_use() == {"color": b"c1", "shape": b"s1"}
    commands.restore_weights(store, None)
    assert store.weights() is None
    commands.adopt_weights(store, {"size": b"z"}, "third")
    assert in_use() == {"size": b"z"}
    assert [version.note for version in store.weights_history()] == ["first", "second", "third"]
