"""Atomese on the command line and in a project."""

import pytest

import cmn_studio as cmn
from cmn_studio.plugin import resource
from tests.cli.test_commands import cli
from tests.test_docs import blocks

__all__ = ["cli"]

ZOO = """; Animals
(Inheritance (Concept "dog") (Concept "animal")) ; tame
(Inheritance (stv 0.5 0.9)
  (Concept "sponge") ; odd
  (Concept "animal"))
(Evaluation (Predicate "chases") (List (Concept "dog") (Concept "cat")))
(List (Inheritance (Concept "cat") (Concept "animal")))
(define (animals) (Get (Inheritance (Variable "$X") (Concept "animal"))))
"""


@pytest.fixture
def zoo(tmp_path):
    (tmp_path / "zoo.scm").write_text(ZOO)
    with cmn.Project.create(tmp_path / "project") as project:
        project.import_paths([tmp_path / "zoo.scm"])
        yield project


def test_a_files_definitions_serve_solve_ask_and_explain(cli, zoo, tmp_path):
    query, folder = "(cog-execute! (animals))", tmp_path / "project"
    for command in (
        ("solve", tmp_path / "zoo.scm", "--query"),
        ("ask", folder),
        ("explain", folder),
    ):
        answers = cli(*command, query, "--json")["answers"]
        found = {answer["bindings"]["$X"]: answer["probability"] for answer in answers}
        assert found == {"cat": 1, "dog": 1, "sponge": 0.5}
    assert not zoo.problems()


def test_a_query_is_exported_and_solved(cli, zoo, tmp_path):
    cli("atomese", "chases(X, Y), is_a(Y, animal)", "--indented", "--out", tmp_path / "q.atomese")
    (answer,) = cli("solve", tmp_path / "zoo.scm", tmp_path / "q.atomese", "--json")["answers"]
    assert answer["bindings"] == {"$X": "dog", "$Y": "cat"}
    assert cli("atomese", "rain") == '(Satisfaction (Evaluation (Predicate "rain") (List)))\n'
    assert "query:1:" in cli("atomese", "rain(", code=2)


def test_the_concept_graph_edits_atomese_as_atomese(zoo, tmp_path):
    file = tmp_path / "project" / "knowledge" / "zoo.scm"
    zoo.link("owl", "is_a", "animal")
    assert file.read_text() == ZOO + '(Inheritance (Concept "owl") (Concept "animal"))\n'
    for name in ("owl", "dog", "sponge"):
        zoo.unlink(name, "is_a", "animal")
    assert file.read_text() == "; Animals\n; tame\n; odd\n" + ZOO[ZOO.index("(Evaluation") :]
    with pytest.raises(cmn.StudioError, match=r"zoo.scm:5:7: .* remove it by hand"):
        zoo.unlink("cat", "is_a", "animal")
    zoo.unlink("dog", "chases", "cat")
    assert zoo.concepts("dog") == []


def test_a_correction_in_atomese_labels_the_module(tmp_path):
    image = min(resource("demo", "test").glob("*.[jp]*g"))
    query = '(Get (Evaluation (Predicate "color") (List (Concept "o0") (Variable "$C"))))'
    with cmn.Project.create(tmp_path / "project", "clevr") as project:
        project.import_paths([image])
        project.correct(query, image.name, "Cyan")
        (result,) = project.ask("color(o0, C)", image.name, facts="both")
        assert result.answers[0].bindings == {"C": "cyan"}
        (result,) = project.ask(query, image.name, facts="labels")
        assert [answer.term for answer in result.answers] == ["cyan"]


def test_the_manuals_examples_run():
    program = cmn.Program.from_text(blocks("atomese.md", "scheme")[0], "birds.scm")
    assert {a.term: a.probability for a in cmn.solve(program)} == {"owl": 0.9, "wren": 1}
    exec(blocks("atomese.md", "python")[0], names := {})
    assert names["result"].probabilities.shape == (4, 8)


def test_a_file_with_a_faulty_rule_is_not_imported(zoo, tmp_path):
    rule = '(Implication (GroundedPredicate "scm:ripe") (Predicate "sweet"))'
    (tmp_path / "bad.scm").write_text(rule)
    with pytest.raises(cmn.StudioError, match=r'bad.scm:1:14: .*"scm:ripe" is not supported'):
        zoo.import_paths([tmp_path / "bad.scm"])
    assert not zoo.problems()


def test_bookkeeping_is_neither_counted_nor_offered(zoo):
    assert (zoo.info()["facts"], zoo.info()["rules"]) == (5, 0)
    assert {predicate.name for predicate in zoo.vocabulary()} == {"is_a", "chases", "list_link"}


def test_a_misspelt_predicate_is_pointed_out(zoo):
    (result,) = zoo.ask(cmn.write_query("chase(X, cat)"))
    assert result.hints == ("nothing is stored for chase/2; did you mean chases/2?",)


def test_two_queries_with_one_result_are_both_listed():
    gets = (cmn.write_query(query) for query in ("is_a(sponge, X)", "is_a(dog, X)"))
    answers = cmn.solve(cmn.Program.from_text(ZOO + "".join(gets), "zoo.scm"))
    assert [(a.term, a.probability) for a in answers] == [("animal", 0.5), ("animal", 1)]
