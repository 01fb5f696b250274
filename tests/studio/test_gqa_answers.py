"""Translated programs and imported knowledge, answered from labels."""

import json
from collections import defaultdict

import networkx as nx
import pytest

from cmn_studio import Project
from cmn_studio.project import commands
from cmn_studio.project.formats.gqa_programs import translate
from tests.project.examples import write_json
from tests.project.gqa_examples import program, thing

OBJECTS = {
    "1": thing("man", 10, 10, "standing", relations={"wearing": "2", "behind": "4"}),
    "2": thing("shirt", 10, 35, "red", "striped"),
    "3": thing("dog", 100, 150, "brown", "small", relations={"on": "4"}),
    "4": thing("bed", 150, 170, "brown", "wood"),
    "5": thing("cat", 300, 20, "white"),
    "6": thing("shirt", 350, 150, "blue"),
}
ANSWERS = {
    "select: dog > exist: ?": "yes",
    "select: cow > exist: ?": "no",
    "select: animal > filter color: white > query: name": "cat",
    "select: animal > filter color: not(white) > query: name": "dog",
    "select: animal > filter hposition: right > query: color": "white",
    "select: animal > filter vposition: bottom > choose name: cat|dog": "dog",
    "select: man > relate: _,wearing,o > query: name": "shirt",
    "select: he > relate: shirt,wearing,o > query: color": "red",
    "select: shirt > relate: person,wearing,s > query: name": "man",
    "select: man > relate: _,wearing,s > exist: ?": "no",
    "select: bed > query: material": "wood",
    "select: cat > query: hposition": "right",
    "select: cat > choose vposition: bottom|top": "top",
    "select: dog > choose color: white|brown": "brown",
    "select: bed > relate: animal,to the left of,s > query: name": "dog",
    "select: bed > relate: animal,to the left of,o > query: name": "cat",
    "select: dog > choose rel: cat,to the left of|to the right of,s": "right",
    "select: dog > choose rel: cat,to the left of|to the right of,o": "left",
    "select: bed > choose rel: man,in front of|behind,s": "behind",
    "select: dog > verify rel: bed,on,o": "yes",
    "select: dog > verify rel: bed,on,s": "no",
    "select: man > verify hposition: right": "no",
    "select: shirt > verify color: red > verify pattern: striped [0] > and: [1, 2]": "yes",
    "select: shirt > verify color: blue > verify pattern: striped [0] > and: [1, 2]": "no",
    "select: cow > exist: ? > select: cat > exist: ? > or: [1, 3]": "yes",
    "select: cow > exist: ? > select: cat > exist: ? > and: [1, 3]": "no",
    "select: dog > select: bed > same color: [0, 1]": "yes",
    "select: dog > select: cat > same color: [0, 1]": "no",
    "select: dog > select: cat > different color: [0, 1]": "yes",
    "select: dog > select: bed > different color: [0, 1]": "no",
    "select: dog > select: man > different color: [0, 1]": "no",
    "select: dog > select: bed > common: [0, 1]": "color",
    "select: dog > relate: _,same color,_ > query: name": "bed",
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    scenes = {"room": {"width": 400, "height": 200, "objects": OBJECTS}}
    with Project.create(folder / "project", "photos") as project:
        project.import_paths([write_json(folder / "scenes.json", scenes)])
        yield project


@pytest.mark.parametrize(("steps", "answer"), ANSWERS.items())
def test_a_translation_gives_the_answer_worked_out_by_hand(room, steps, answer):
    (result,) = room.ask(translate(program(steps)), "room.jpg", facts="labels")
    assert [option.term for option in result.options if option.probability > 0.5] == [answer]


def test_cycles_and_reserved_relations_change_no_answer(tmp_path):
    rows = ["dog,IsA,pup", "pup,is a,dog", "pup,is_a,pup", "pup,IsA,good_boy", "dog,evidence,false"]
    rows += ["dog,query,cat", "dog,member,pack", "dog,is,blue", "dog,:-,cat", "dog,region,o9"]
    (tmp_path / "facts.csv").write_text("\n".join(rows))
    scenes = write_json(tmp_path / "scenes.json", {"room": {"objects": OBJECTS}})
    with Project.create(tmp_path / "project", "photos") as project:
        project.import_paths([scenes, tmp_path / "facts.csv"])
        assert not project.problems()
        query = "member(_K, ['good boy']), name(X, _K), triple(dog, is, blue), query(dog, cat)"
        (result,) = project.ask(query, "room.jpg", facts="labels")
    assert [(option.term, option.probability) for option in result.options] == [("o2", 1)]


class Oracle:
    """The same questions by plain Python, from the TSV files and the scene graphs."""

    def __init__(self, data):
        def rows(name):
            return [line.split("\t") for line in (data / "vqar_kb" / name).read_text().splitlines()]

        self.scenes = json.loads((data / "gqa" / "val_sceneGraphs.json").read_text())
        self.parents = nx.DiGraph(rows("is_a.tsv"))
        self.having = defaultdict(set)
        for relation, kind, value in rows("oa_rel.tsv"):
            self.having[relation, value].add(kind)

    def things(self, scene, kinds):
        narrower = (nx.ancestors(self.parents, kind) for kind in kinds if kind in self.parents)
        names = set(kinds).union(*narrower)
        return {id_: each for id_, each in scene["objects"].items() if each["name"] in names}

    def holds(self, scene, kind, relation, ability):
        firsts, seconds = self.things(scene, {kind}), self.things(scene, self.having[ability])
        return any(
            a["x"] + a["w"] / 2 < b["x"] + b["w"] / 2
            if relation == "left"
            else {"name": relation, "object": id_} in a["relations"]
            for a in firsts.values()
            for id_, b in seconds.items()
        )


@pytest.fixture(scope="module")
def vqar(shared, tmp_path_factory):
    """The whole folder, where each fact is there twice, in place of the shipped hierarchy."""
    data = shared / "data"
    with Project.create(tmp_path_factory.mktemp("vqar") / "project", "photos") as project:
        commands.write_knowledge(project.store, "things.pl", "")
        before = project.info()["facts"]
        project.import_paths([data / "gqa" / "val_sceneGraphs.json", data / "vqar_kb"])
        assert project.info()["facts"] - before == 1426 + 1964
        yield project, Oracle(data)


@pytest.mark.parametrize(
    ("kind", "relation", "ability"),
    [
        ("animal", "left", ("can be", "eaten")),
        ("tableware", "left", ("can be", "eaten")),
        ("person", "on", ("is used for", "transporting people")),
    ],
)
def test_questions_through_the_knowledge_agree_with_plain_python(vqar, kind, relation, ability):
    project, oracle = vqar
    link = "left(_A, _B)" if relation == "left" else f"rel(_A, {relation}, _B)"
    query = f'name(_A, {kind}), {link}, oa_rel("{ability[0]}", _K, "{ability[1]}"), name(_B, _K)'
    wanted = {
        f"{id_}.jpg"
        for id_, scene in oracle.scenes.items()
        if oracle.holds(scene, kind, relation, ability)
    }
    # The scenes that have both kinds of thing are those in which the relation decides.
    close = {
        f"{id_}.jpg"
        for index, (id_, scene) in enumerate(oracle.scenes.items())
        if index < 10
        or (oracle.things(scene, {kind}) and oracle.things(scene, oracle.having[ability]))
    }
    results = [project.ask(query, image, facts="labels")[0] for image in close]
    assert {result.image for result in results if result.best == "yes"} == wanted
    trees = [project.explain(query, image, facts="labels").tree for image in wanted]
    used = [{node.term.partition("(")[0] for node in tree.nodes.values()} for tree in trees]
    assert all("oa_rel" in predicates for predicates in used)
    assert any("is_a" in predicates for predicates in used)
