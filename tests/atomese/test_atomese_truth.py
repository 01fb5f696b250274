"""Truth values of nodes, what counts as stored, and Atomese beside an answer-set program."""

import pytest

import cmn_studio as cmn
from cmn_studio.project import commands
from tests.atomese.test_atomese_matching import NAMES, program

VALUED = {
    "a": '(Concept "a" (stv 0.5 0.9))',
    "p": '(Predicate "p" (stv 0.5 0.9))',
    "(Evaluation p a)": "(Evaluation (stv 0.5 0.9) p a)",
}
CHAIN = "(Inheritance (stv 0.8 0.9) a b) (Inheritance (stv 0.7 0.6) b c)"


def truths(knowledge, query, semantics="pln"):
    found = cmn.solve(program(knowledge), query, semantics=semantics)
    return {a.term: (round(a.probability, 6), a.confidence) for a in found}


@pytest.mark.parametrize("premise", VALUED)
@pytest.mark.parametrize(
    ("conclusion", "term"),
    [
        ('(Concept "b")', "concept(b)"),
        ('(Predicate "q")', "predicate(q)"),
        ("(Number 7)", "number_node(7)"),
        ("(Evaluation q b)", "q(b)"),
    ],
)
def test_modus_ponens_takes_nodes_and_links_as_either_side(premise, conclusion, term):
    apart = f"{VALUED[premise]} (Implication (stv 0.8 0.6) {premise} {conclusion})"
    inline = f"(Implication (stv 0.8 0.6) {VALUED[premise]} {conclusion})"
    for knowledge in (apart, inline):
        assert truths(knowledge, conclusion) == {term: (0.5, 0.6)}
        assert truths(knowledge, conclusion, "exact") == {term: (0.4, None)}


def test_modus_ponens_follows_a_chain_and_takes_variables():
    chain = '(Implication (stv 1 0.5) q (Predicate "r")) (Implication (stv 0.8 0.6) p q)'
    assert truths(VALUED["p"] + chain, '(Predicate "r")') == {"predicate(r)": (0.6, 0.5)}
    rule = "(Implication (stv 0.8 0.6) (Evaluation p x) (Evaluation q x))"
    assert truths(VALUED["(Evaluation p a)"] + rule, "(Evaluation q x)") == {"q(a)": (0.5, 0.6)}


def test_a_node_without_a_truth_value_has_no_confidence():
    assert truths("", '(Concept "a")') == {"concept(a)": (1, 0)}
    assert truths("", '(Concept "other")') == {"concept(other)": (0, 0)}
    assert truths(VALUED["a"], "(Absent a)", "exact") == {"\\+stored(a)": (0, None)}


def test_present_and_absent_ignore_deduced_links():
    assert truths(CHAIN, "(Get (Inheritance a x))").keys() == {"b", "c"}
    assert truths(CHAIN, "(Get (Present (Inheritance a x)))") == {"b": (0.8, 0.9)}
    assert truths(CHAIN, "(Get (Present (Inheritance a x)))", "exact") == {"b": (0.8, None)}
    assert list(truths(CHAIN, "(Absent (Inheritance a c))").values()) == [(1, 1)]
    assert [s for s, _ in truths(CHAIN, "(Absent (Inheritance a b))").values()] == [0]


@pytest.mark.parametrize("semantics", ["pln", "exact"])
def test_bookkeeping_has_no_name_in_answers_or_trees(tmp_path, semantics):
    rule = (
        "(Implication (And d (Present (Inheritance a b)) (Absent (Member a c))) (Evaluation q a))"
    )
    query = "(And d (Evaluation q a) (Present (Inheritance a b)) (Absent (Inheritance a c)))"
    with cmn.Project.create(tmp_path / "p", "digits") as project:
        commands.write_knowledge(project.store, "a.scm", NAMES + CHAIN + rule)
        why = project.explain(query, "held_out_001", semantics=semantics)
    assert "concept(d)" in why.tree.nodes
    assert "$" not in repr(why)


def test_atomese_reads_what_an_answer_set_program_defines(tmp_path):
    (tmp_path / "k.lp").write_text("0.6 h. s(1) :- h. r(1, 2) :- h.")
    (tmp_path / "k.scm").write_text(
        '(Get (Evaluation (Predicate "s") (Variable "$S")))'
        '(Implication (Predicate "r") (Predicate "t"))'
    )
    both = cmn.Program.from_file(tmp_path / "k.lp", tmp_path / "k.scm")
    assert [(a.term, a.probability) for a in cmn.solve(both)] == [("1", pytest.approx(0.6))]
    assert cmn.solve(both, "t(1, 2)")[0].probability == pytest.approx(0.6)


def test_a_text_is_recognised_with_its_printing_and_its_comments():
    text = """#;(Member (Concept "x") (Concept "s"))
        (Member (Concept "a") #; #; 1 (b) (Concept "s"))
        (define q (Get (Member (Variable "$X") (Concept "s"))))
        (display "Members:") (display (cog-execute! q)) (newline) #;q"""
    assert [answer.term for answer in cmn.solve(cmn.Program.from_text(text))] == ["a"]
    with pytest.raises(cmn.StudioError, match="1:14: nothing follows"):
        cmn.Program.from_text('(Concept "a" #;)')


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("p(x)", "a.pl:2:1"),
        ("evaluate(gone, x)", "query:1:1"),
        ('(Evaluation (GroundedPredicate "py:gone") (Concept "x"))', "query:1:1"),
    ],
)
def test_a_missing_module_is_placed_at_its_caller(query, place):
    model = cmn.Model(cmn.Program.from_text("\np(X) :- evaluate(gone, X).", "a.pl"))
    with pytest.raises(cmn.StudioError, match=f"{place}: there is no module named gone"):
        model(query)
