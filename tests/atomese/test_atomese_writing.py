"""A query that is written as Atomese and read back has the same answers."""

import json
import random

import pytest

import cmn_studio as cmn
from cmn_studio.logic.terms import numbered
from cmn_studio.project.formats.clevr_programs import translate
from cmn_studio.syntax.atomese import goal_of, write_query
from cmn_studio.syntax.notations import read_query

PROGRAM = cmn.Program.from_text("""
    0.3::p(1). 0.6::p(2). p(3). 0.5::q(1, 2). q(2, 2). 0.7::q(3, 1). 0.4::is_a(1, 3).
    0.9::r(f(1), [2, a]). r(1.0, 'a "b"\\n'). r(0.5, []). '$odd'(1).""")
RELATIONS = "=", "\\=", "==", "<", ">=", "=:=", "is", "=<", "=\\="


def outcome(query):
    try:
        answers = cmn.solve(PROGRAM, query)
    except cmn.StudioError:
        return None
    named = ({name.lstrip("$"): value for name, value in a.bindings.items()} for a in answers)
    return [(values, round(a.probability, 9)) for values, a in zip(named, answers, strict=True)]


def test_both_forms():
    query = "is_a(X, color), \\+ seen(X, _)"
    assert write_query(query) == "\n".join([
        "(Bind",
        '  (VariableList (Variable "$X") (Variable "$any"))',
        "  (And",
        '    (Inheritance (Variable "$X") (Concept "color"))',
        '    (Not (Evaluation (Predicate "seen") (List (Variable "$X") (Variable "$any")))))',
        '  (Variable "$X"))',
    ])  # fmt: skip
    indented = write_query(query, indented=True)
    assert indented.startswith('BindLink\n  VariableList\n    VariableNode "$X"\n')
    assert write_query(indented) == write_query(query)


@pytest.mark.parametrize(
    "query",
    [
        "r(X, Y)", "r(f(X), [Y | T])", "r(1.0, 'a \"b\"\\n')", "r(1, _)", "r(0.5, [])", "'$odd'(X)",
        "findall(_X, p(_X), L)", "forall(p(_X), q(_X, _))", "G = p(1), G", "\\+ q(X, 3), p(X)",
        "p(X), p(_X), X < _X", "p(X), 3 is X + 1", "X is 7 mod 4 / 3", "var(X), between(1, 2, X)",
        "count(X-Y, q(X, Y), N)", "count(_X, q(_X, Y), N), p(Y)", "true", "fail ; p(1)",
    ],
)  # fmt: skip
def test_unusual_queries(query):
    expected = outcome(query)
    assert expected
    assert outcome(write_query(query)) == outcome(write_query(query, indented=True)) == expected


def random_goal(rng, depth):
    def term():
        return rng.choice(["X", "Y", "_Z", "X", "Y", "1", "2"])

    def inner():
        return f"({random_goal(rng, depth - 1)})"

    plain = [
        lambda: f"p({term()})",
        lambda: f"{rng.choice(['q', 'q', 'is_a'])}({term()}, {term()})",
        lambda: f"q({term()}, _)",
        lambda: f"{term()} {rng.choice(RELATIONS)} {term()}",
        lambda: f"{term()} {rng.choice(RELATIONS[4:])} {term()} {rng.choice('+-*/')} 2",
    ]
    nested = [
        lambda: f"\\+ {inner()}",
        lambda: f"({inner()} ; {inner()})",
        lambda: f"count(_W, (q(_W, {term()}), {inner()}), {term()})",
        lambda: f"unique({(name := rng.choice(['X', '_Z']))}, (p({name}), {inner()}))",
    ]
    kinds = plain[:2] + plain + (nested if depth else [])
    return ", ".join(rng.choice(kinds)() for _ in range(rng.randint(1, 3)))


def test_random_queries():
    rng, answered = random.Random(1), 0
    for number in range(300):
        if (expected := outcome(query := random_goal(rng, 2))) is not None:
            assert outcome(write_query(query, indented=number % 2)) == expected, query
            answered += any(probability for _, probability in expected)
    assert answered > 60


def test_clevr_questions_read_back_as_the_very_same_goals(shared):
    path = shared / "data" / "clevr" / "questions" / "CLEVR_val_questions.json"
    for number, question in enumerate(json.loads(path.read_text())["questions"][::10]):
        text = write_query(query := translate(question["program"]), indented=number % 2)
        assert numbered([goal_of(read_query(text))]) == numbered(
            [read_query(query.replace("=:=", "="))]
        )
        assert "pl:" not in text
