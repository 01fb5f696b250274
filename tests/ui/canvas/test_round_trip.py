import json
import random

import pytest

from cmn_studio.logic.program import Program
from cmn_studio.logic.vocabulary import vocabulary
from cmn_studio.project.formats.clevr_programs import translate
from cmn_studio.syntax.problog import read_query
from cmn_studio.syntax.writer import write
from cmn_studio.ui.canvas.model.catalogue import catalogue
from cmn_studio.ui.canvas.model.document import Document
from cmn_studio.ui.canvas.model.faces import face, title
from cmn_studio.ui.canvas.model.from_text import read_graph
from cmn_studio.ui.canvas.model.graph import Kind
from cmn_studio.ui.canvas.model.meaning import renaming
from cmn_studio.ui.canvas.model.to_text import write_graph
from tests.ui.canvas.worlds import VOCABULARY, Floundered, answers, random_query, scene

SCENES = [scene(seed) for seed in range(8)]
READINGS = {
    "color(X, C), left(X, _Y), shape(_Y, cube)": (
        "objects > shape > left of > answer > its color > answer"
    ),
    "unique(_A, (size(_A, small), shape(_A, cube))), unique(_B, (left(_B, _A), color(_B, red))), "
    "size(_B, Size)": (
        "objects > size > shape > the one > left of > color > the one > its size > answer"
    ),
    r"unique(_A, shape(_A, cube)), count(_B, (color(_A, _C), color(_B, _C), _B \= _A), Count)": (
        "objects > shape > the one > same color > count > answer"
    ),
    "count(_A, (color(_A, red) ; shape(_A, cube), size(_A, large)), _N), "
    "count(_B, shape(_B, sphere), _M), _N > _M": (
        "objects > color > objects > shape > size > or > count > "
        "objects > shape > count > greater > answer"
    ),
    "unique(_A, color(_A, red)), size(_A, _V), unique(_B, shape(_B, cube)), size(_B, _V)": (
        "objects > color > the one > objects > shape > the one > "
        "its size > its size > same > answer"
    ),
    r"object(X), \+ color(X, red)": "objects > objects > color > not > and > answer",
    "color(o1, C)": "o1 > its color > answer",
    "count(_A, object(_A), 2)": "objects > count > same > answer",
}


def titles(graph):
    return " > ".join(title(graph, node) for node in graph.nodes.values())


def from_links_alone(graph):
    """The query once an edit has made the canvas forget the typed order and names."""
    graph.wording = {}
    return read_query(write(write_graph(graph).query))


def everywhere(query):
    return [answers(query, facts) for facts in SCENES]


@pytest.mark.parametrize(("text", "reading"), READINGS.items())
def test_typical_queries_read_as_a_dataflow(text, reading):
    graph, written = read_graph(read_query(text), VOCABULARY)
    assert titles(graph) == reading
    assert write(written.query, spaced=True) == text
    assert everywhere(from_links_alone(graph)) == everywhere(read_query(text))


@pytest.mark.parametrize(
    "text",
    [
        "true",
        "Goal",
        "X > 3",
        "X = f(Y, [1, 2.5 | T]), 'odd name'(\"text\", Y)",
        "sum(1, _B, _C), S is _B * _C, S > 3",
        r"\+ color(X, red), shape(X, cube)",
        "not(color(_X, red))",
        "count(X, color(X, C), N)",
        "count([X, Y], left(X, Y), N)",
        "count(X, 3, N), unique(1, 2)",
        "left(X, X)",
        "left(X, Y), left(Y, Z), left(Z, X)",
        "(color(X, red) -> size(X, S) ; S = none)",
        ", ".join(f"left(_X{n}, _X{n + 1})" for n in range(90)),
    ],
    ids=lambda text: text[:40],
)
@pytest.mark.parametrize("known", [VOCABULARY, []], ids=["vocabulary", "none"])
def test_any_query_is_shown_and_written_back(text, known):
    graph, _ = read_graph(read_query(text), known)
    assert all(face(graph, node).rows[0].text for node in graph.nodes)
    assert write_graph(graph).query == read_query(text)


def test_an_enormous_query_is_one_text_node():
    text, document = ", ".join(f"left(_X{n}, _X{n + 1})" for n in range(1500)), Document()
    document.set_text(text)
    assert [node.kind for node in document.graph.nodes.values()] == [Kind.TEXT, Kind.ANSWER]
    assert not document.commit()
    assert document.text == text
    assert "edit its text" in document.problem()


def test_random_queries_keep_their_meaning():
    linked = 0
    for seed in range(700):
        query = read_query(random_query(random.Random(seed)))
        graph, _ = read_graph(query, VOCABULARY)
        assert write(write_graph(graph).query) == write(query)
        try:
            expected = everywhere(query)
        except Floundered:
            continue
        linked += bool(graph.wording)
        assert everywhere(from_links_alone(graph)) == expected, write(query)
    assert linked > 300


def test_random_edits_only_write_queries_that_run():
    written = set()
    for seed in range(60):
        rng, document = random.Random(seed), Document()
        document.set_vocabulary(VOCABULARY)
        document.set_text(rng.choice(list(READINGS)))
        for _ in range(12):
            _edit_at_random(document, rng)
            if document.commit() and document.text:
                written.add(document.text)
    for text in written:
        answers(read_query(text), SCENES[0])
    assert len(written) > 60


def _edit_at_random(document, rng):
    nodes = list(document.graph.nodes)
    # Arithmetic on these could fail for its values, which no link can know.
    entries = [e for e in catalogue(document.graph) if e.node.kind is not Kind.CONSTANT]
    if not nodes or rng.random() < 0.6:
        document.add(rng.choice(entries).node, after=rng.choice(nodes or [None]))
    elif rng.random() < 0.3:
        document.remove([rng.choice(nodes)])
    elif link := document.free_link(rng.choice(nodes), rng.choice(nodes)):
        document.graph.link(link)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("left(X, _A), size(_A, small)", "size(_Q,small) , left(X,_Q).", True),
        ("left(X, _A)", "left(_A, X)", False),
        ("size(X, small)", "size(Y, small)", False),
        ("left(_A, _B), size(_A, small)", "left(_A, _B), size(_B, small)", False),
        (r"size(X, small), \+ color(X, red)", r"\+ color(X, red), size(X, small)", False),
    ],
)
def test_rewording_is_told_from_a_change_of_meaning(one, other, same):
    assert (renaming(read_query(one), read_query(other), ()) is not None) is same


def test_official_clevr_questions_need_no_text_nodes(shared, pytestconfig):
    rules = (pytestconfig.rootpath / "resources/clevr/scene.pl").read_text(encoding="utf-8")
    known = vocabulary(Program.from_text(rules + "region(o1)."))
    path = shared / "data/clevr/questions/CLEVR_val_questions.json"
    for question in json.loads(path.read_text(encoding="utf-8"))["questions"]:
        query = read_query(translate(question["program"]))
        graph, written = read_graph(query, known)
        assert written.query == query
        assert all(node.kind is not Kind.TEXT for node in graph.nodes.values())
