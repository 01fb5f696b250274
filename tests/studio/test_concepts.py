"""Concepts, their neighbourhoods, and links as edits of text."""

import json
import random

import networkx as nx
import pytest
import typer
from typer.testing import CliRunner

from cmn_studio.cli.concepts import concept
from cmn_studio.errors import StudioError
from cmn_studio.studio import knowledge, knowledge_files
from cmn_studio.studio.project import Project


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as made:
        yield made


def write(project, text, name="a.pl"):
    (path := project.store.knowledge_folder / name).write_bytes(text.encode())
    return path


def triples(found):
    return {(link.source, link.relation, link.target) for link in found.links}


def test_spellings_meet_and_only_ground_facts_about_names_are_links(project):
    write(
        project,
        """0.5::is_a(traffic_light, sign). 1/2::is_a("Traffic Light", 'sign').
        oa_rel("can be", 'traffic light', red). is_a(traffic_light, traffic_light).
        is_a("", traffic_light). height(traffic_light, 3).
        is_a(traffic_light, X) :- p(X). is_a(traffic_light, _).
        evidence(traffic_light, true). 0.5::c(traffic_light, a); 0.5::c(traffic_light, b).""",
    )
    links = project.neighbourhood("Traffic_light").links
    assert {(link.relation, link.target): link.probability for link in links} == {
        ("is a", "sign"): 0.75,
        ("is a", "traffic light"): 1,
        ("can be", "red"): 1,
    }
    assert len(links) == 3
    assert project.concepts("LIGHT") == ["traffic_light"]


@pytest.mark.parametrize("seed", range(8))
def test_small_neighbourhoods_agree_with_shortest_paths(project, seed):
    pick = random.Random(seed).choice
    facts = {(pick("abcdef"), pick(("is a", "near")), pick("abcdef")) for _ in range(9)}
    write(project, "".join(f"{r.replace(' ', '_')}({a}, {b}).\n" for a, r, b in facts))
    graph, centre = nx.Graph((a, b) for a, _, b in facts), min(facts)[0]
    for depth in (1, 2, 3):
        near = nx.single_source_shortest_path_length(graph, centre, depth - 1)
        found = project.neighbourhood(centre, depth)
        assert triples(found) == {fact for fact in facts if fact[0] in near or fact[2] in near}
        assert len(found.links) == found.graph().number_of_edges()


def test_a_hub_is_folded_behind_its_likeliest_links(project):
    write(project, "".join(f"0.5::is_a(k{n}, hub).\n" for n in range(3000)) + "is_a(zebra, hub).")
    (branch,) = project.neighbourhood("hub", 3).branches
    assert (branch.links[0].source, len(branch.links), branch.folded) == ("zebra", 24, 2977)


def test_the_vqar_hierarchy_has_the_links_of_its_table(project, shared):
    folder = shared / "data" / "vqar_kb"
    project.import_paths([folder / "is_a.pl", folder / "oa_rel.pl"])
    rows = [line.split("\t") for line in (folder / "is_a.tsv").read_text().splitlines()]
    (kinds,) = (b for b in project.neighbourhood("food").branches if b.title == "kinds of food")
    assert {link.source for link in kinds.links + kinds.rest} == {a for a, b in rows if b == "food"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("p.\n  is_a(a, b).  \nq.\n", "p.\nq.\n"),
        ("is_a(a, b). % why\np.", "% why\np."),
        ("p. is_a(a,b). 0.5::is_a(\"a\", 'B'). q. is_a(a, b).\nr.\n", "p. q.\nr.\n"),
        ("is_a(a, b). is_a(a, b).\nis_a(b, a).", "is_a(b, a)."),
        ("\ufeffis_a(a, b).\r\n\r\né('😀'). is_a(a, b).\r\n", "\ufeff\r\né('😀').\r\n"),
        ("p.\ris_a(a, b).\rq.\r", "p.\rq.\r"),
        ("is_a(a, % why\n     b).\n% is_a(a, b).\n", "% why\n% is_a(a, b).\n"),
        ("p :- is_a(a, b).\nis_a(a, b).", "p :- is_a(a, b).\n"),
    ],
)
def test_unlinking_removes_every_copy_and_nothing_else(project, before, after):
    path, other = write(project, before), write(project, 'kb("is a", a, b).\n', "b.pl")
    project.unlink("a", "is_a", "b")
    assert (path.read_bytes().decode(), other.read_text()) == (after, "")
    project.store.undo()
    assert (path.read_bytes().decode(), other.read_text()) == (before, 'kb("is a", a, b).\n')


@pytest.mark.parametrize(
    ("before", "link", "after"),
    [
        ("is_a(a, b_c). % so\r\np.", "D/is a/b c", "is_a(a, b_c). % so\r\nis_a(d, b_c).\r\np."),
        ('r("can be", "a", "b").', "c/can_be/b", 'r("can be", "a", "b").\nr("can be", "c", "b").'),
        ("is_a(a, b). p :-\n  q.", "it's/is_a/b", "is_a(a, b).\nis_a('it\\'s', b). p :-\n  q."),
        ("0.5::is_a(a_a, b).", "A a/is a/b", "0.5::is_a(a_a, b)."),
    ],
)
def test_a_link_follows_its_relation_in_form_and_place(project, before, link, after):
    path = write(project, before)
    project.link(*link.split("/"))
    project.link(*link.split("/"))
    assert path.read_bytes().decode() == after
    project.store.undo()
    assert path.read_bytes().decode() == before


def test_new_relations_go_to_a_file_of_their_own(project):
    project.link("cup", "Used for", "drinking tea")
    project.link("cup", "has", "handle")
    expected = "used_for(cup, 'drinking tea').\nhas(cup, handle).\n"
    assert project.store.knowledge()["links.pl"] == expected


@pytest.mark.parametrize(
    ("operation", "arguments", "message"),
    [
        ("link", (" ", "is_a", "b"), "needs a name"),
        ("link", ("a", ":-", "b"), "cannot name a relation"),
        ("link", ("a", "member", "b"), "built in"),
        ("link", ("a", "color", "b"), "what a module sees"),
        ("unlink", ("a", "is_a", "b"), "no fact"),
        ("neighbourhood", ("a", 0), "between 1 and 4"),
    ],
)
def test_what_cannot_be_done_is_refused(project, operation, arguments, message):
    write(project, "nn(net, [X], C, [red]) :: color(X, C) :- region(X).")
    with pytest.raises(StudioError, match=message):
        getattr(project, operation)(*arguments)
    assert project.store.undo_title() is None


def test_nothing_is_unlinked_while_a_file_cannot_be_read(project):
    path = write(project, "is_a(a, b).")
    write(project, "is_a(a, b). p(", "b.pl")
    with pytest.raises(StudioError, match=r"b\.pl:1:"):
        project.unlink("a", "is_a", "b")
    assert path.read_text() == "is_a(a, b)."


def test_the_command_links_shows_and_unlinks(project):
    (app := typer.Typer()).command()(concept)

    def run(*arguments):
        return CliRunner().invoke(app, [str(project.store.folder), *arguments])

    assert run("dog", "--link", "is_a", "animal").stdout == "dog is a …\n  animal\n"
    (branch,) = json.loads(run("animal", "--json").stdout)["branches"]
    assert branch["links"][0]["places"][0].endswith("links.pl:1:1")
    assert "names that hold it: animal" in str(run("anim").exception)
    assert "no links left" in run("dog", "--unlink", "is_a", "animal").stdout


def test_settled_files_are_read_once_and_changes_are_noticed(project, monkeypatch):
    path, reads = write(project, "a."), []
    monkeypatch.setattr(knowledge, "read_text", lambda p: reads.append(p) or p.read_text())
    files = knowledge.Knowledge(project.store)
    files.program()
    path.write_text("b.")  # Of the same size, and perhaps within the same tick of the clock.
    assert ("b", 0) in files.program().predicates
    monkeypatch.setattr(knowledge_files, "_COARSEST_CLOCK_NS", 0)
    program = files.program()
    reads.clear()
    assert files.program() is program
    assert not reads
    path.write_text("other.")
    assert ("other", 0) in files.program().predicates


def test_faults_behind_many_facts_are_found(project):
    write(project, "".join(f"p({n}).\n" for n in range(3000)) + "p(X) :- nope(X).")
    assert [problem.position.line for problem in project.problems()] == [3001]


def test_a_module_that_takes_any_word_is_offered_the_hierarchy(project):
    write(
        project,
        """nn(n, [X, word(W)]) :: name(X, W) :- region(X).
        nn(a, [X, word(W)]) :: attr(X, W) :- region(X).
        nn(r, [box(X), box(Y), word(R)]) :: rel(X, R, Y) :- region(X), region(Y).
        called(X, W) :- name(X, W).
        is_a(polar_bear, animal). is_a(red, colour). is_a(colour, attribute). relation(on).
        is_a(orange, colour). is_a(orange, fruit).""",
    )
    known = {p.name: p.arguments for p in project.vocabulary()}
    assert known["name"][1].values == known["called"][1].values
    assert set(known["name"][1].values) == {"polar bear", "animal", "orange", "fruit"}
    assert (set(known["attr"][1].values), known["rel"][1].values) == ({"red", "orange"}, ("on",))
    assert [argument.kind for argument in known["rel"]] == ["region", "name", "region"]


def test_names_are_still_found_while_a_clause_is_half_typed(project):
    write(project, "is_a(dog, animal).")
    project.problems()
    path = write(project, "is_a(dog, animal). is_a(cat, an")
    assert project.concepts("an") == ["animal"]
    path.unlink()
    assert project.concepts("an") == []
