import random

import pytest

import cmn_studio as cmn
from cmn_studio.engine.semantics import SEMANTICS
from cmn_studio.errors import StudioError
from cmn_studio.explain import near_misses
from cmn_studio.explain.why_not_views import outline
from cmn_studio.project import commands
from cmn_studio.project.records import Label

SCENE = """0.9::shape(a, cube). shape(b, sphere). color(a, blue). 0.8::color(b, red).
red_cube(X) :- shape(X, cube), color(X, red).
"""


@pytest.fixture
def knowing(tmp_path):
    with cmn.Project.create(tmp_path / "knowledge only", "blank") as project:

        def know(text, name="rules.pl"):
            commands.write_knowledge(project.store, name, text)
            return project

        yield know


def broken(attempt):
    return [each.term for each in attempt.literals if each.status != "holds"]


def missing(attempt):
    """The failed goals at the ends of the closest proof."""
    for each in attempt.literals:
        if each.status == "failed":
            yield from missing(each.attempts[0]) if each.attempts else [each.term]


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_a_red_cube_lacks_one_literal_for_each_object(knowing, semantics):
    why = knowing(SCENE).why_not("red_cube(_)", semantics=semantics)
    assert (why.answer, why.probability, why.cause) == ("yes", 0, "closest")
    attempts = why.attempts[0].literals[0].attempts
    assert {each.bindings["X"]: broken(each) for each in attempts} == {
        "a": ["color(a, red)"],
        "b": ["shape(b, cube)"],
    }
    assert [each.position.line for each in attempts] == [2, 2]
    assert attempts[0].literals[1].instead[0].term == "color(a, blue)"


@pytest.mark.parametrize("facts", ["labels", "both"])
def test_two_exclusive_labels_are_both_named(project, facts):
    sample = project.store.sample("rgb.png")
    regions = project._current().for_labels(sample)[1]
    for value in ("red", "blue"):
        label = Label("color", ("o0", value))
        commands.add_correction(
            project.store, sample.id, f"color(o0, {value})", "yes", regions=regions, label=label
        )
    why = project.why_not("cool(o0)", "rgb.png", facts=facts)
    assert why.cause == "conflicting_labels"
    assert {each.term for each in why.conflicts} == {"color(o0, red)", "color(o0, blue)"}
    assert all(each.term in why.summary and each.regions == ("o0",) for each in why.conflicts)
    assert "nan" not in repr(why)
    assert project.why_not("region(o0)", "rgb.png", facts=facts).cause == "holds"


def test_an_improbable_answer_leads_to_its_module(project):
    why = project.why_not("cool(X)", "rgb.png", "o2")
    (fact,) = why.attempts[0].literals[0].attempts[0].literals
    assert (fact.status, fact.source, fact.regions) == ("improbable", "color_net", ("o2",))
    assert fact.probability == pytest.approx(
        project.ask(fact.term, "rgb.png")[0].answers[0].probability
    )
    assert (fact.position.line, fact.instead[0].term) == (1, "color(o2, red)")


@pytest.mark.parametrize(
    ("query", "answer", "cause", "words"),
    [
        ("colr(X, red)", None, "misspelt", "did you mean color/2?"),
        ("color(o0, C)", "gren", "misspelt", "did you mean green?"),
        ("cool(X)", "o9", "misspelt", "has no region o9"),
        ("flies(X)", None, "no_rule", "flies/1"),
        ("color(X, red), color(X, blue)", None, "contradiction", "red) and color("),
        ("color(o2, red), cool(o2)", None, "contradiction", "color(o2, red) and cool(o2)"),
        ("cool(o1), \\+ cool(o1)", None, "contradiction", "cool(o1) and \\+"),
        ("count(X, cool(X), N)", "7", "closest", "count(X, cool(X), 7), which fails"),
        ("cool(o1)", "No", "closest", "\\+"),
        ("cool(X), X = a", None, "closest", "= a, which fails"),
        ("unique(_X, region(_X)), cool(_X)", "no", "closest", "at unique("),
        ("cool(o1)", None, "holds", "yes holds"),
    ],
)
def test_each_cause_is_named(project, query, answer, cause, words):
    why = project.why_not(query, "rgb.png", answer)
    assert why.cause == cause
    assert words in why.summary


def test_names_and_empty_predicates_in_plain_knowledge(knowing):
    project = knowing(":- unknown(fail).\nlikes(alice, tea).")
    assert "did you mean alice?" in project.why_not("likes(alise, X)").summary
    assert project.why_not("likes(X, _), owns(X, _)").cause == "no_rule"
    with pytest.raises(StudioError, match="yes or no"):
        project.why_not("likes(alice, tea)", answer="maybe")


def test_other_notations(knowing):
    project = knowing("bird(tux). penguin(tux).\nflies(X) :- bird(X), not penguin(X).", "a.lp")
    why = project.why_not("flies(tux)")
    assert "flies(tux), which fails" in why.summary
    assert "Clingo drops" in why.notes[-1]
    why = knowing("0.3 r; 0.7 nr.\n0.2 s; 0.8 ns.\n:- r, not s.", "a.lp").why_not("r, \\+ s")
    assert (why.cause, why.attempts[0].clash) == ("contradiction", ("r", "\\+ s"))
    project = knowing('(Inheritance (Concept "cat") (Concept "pet"))', "b.scm")
    links = (f'(Inheritance (Variable "$x") (Concept "{name}"))' for name in ("pet", "wild"))
    query = f"(And {' '.join(links)})"
    assert "is_a(cat, wild)" in project.why_not(query).summary


def test_a_search_that_is_cut_short_says_so(knowing, monkeypatch):
    project = knowing("down(N) :- N > 0, M is N - 1, down(M).\nloop :- loop.")
    assert "cut short" in project.why_not("down(100)").notes[0]
    assert not project.why_not("down(3)").notes
    assert not project.why_not("loop").notes
    monkeypatch.setattr(near_misses, "MAX_GOALS", 0)
    why = project.why_not("down(3)")
    assert [line.status for line in outline(why)] == [None, "untried"]
    assert "cut short" in why.notes[0]
    assert "cut short" in why.summary


def random_program(rng):
    facts = [
        f"{rng.choice(['', '0.9::'])}{name}({rng.choice('abc')}, {rng.choice('abc')})."
        for name in "pqr"
        for _ in range(2)
    ]
    rules = [
        f"{head}(X, Y) :- {rng.choice(below)}(X, Z), {rng.choice(below)}({rng.choice(ends)})."
        for head, below in (("s", "pqr"), ("t", "pqs"), ("u", "rst"))
        for ends in [["Z, Y", "Y, Z", "Y, X"]] * 2
    ]
    return "\n".join(facts + rules)


def test_adding_the_missing_literals_proves_the_answer(knowing):
    rng, mended = random.Random(0), 0
    for _ in range(40):
        text, query = random_program(rng), f"u({rng.choice('abc')}, {rng.choice('abc')})"
        why = knowing(text).why_not(query)
        if why.probability == 0:
            added = "".join(f"\n{term}." for term in missing(why.attempts[0]))
            assert "u(" not in added
            (answer,) = cmn.solve(cmn.Program.from_text(text + added), query)
            assert answer.probability > 0, text + added
            mended += 1
    assert mended > 15
