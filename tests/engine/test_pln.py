"""Expected values are worked out by hand from the formulas in docs/pln.md."""

import itertools
import math
from importlib.resources import files

import pytest
import torch

import cmn_studio as cmn
from tests.test_docs import blocks

TERMS = "stv(0.1, 0.9)::concept(a). stv(0.2, 0.9)::concept(b). stv(0.4, 0.9)::concept(c). "
LINKS = "stv(0.9, 0.8)::is_a(a, b). stv(0.8, 0.7)::is_a(b, c). "
PAIR = "stv(0.3, 0.9)::a. stv(0.6, 0.5)::b. "
RIVALS = "stv(0.9, 0.5)::a. stv(0.5, 0.75)::a. "
LOOP = "stv(0.1, 0.8)::a. stv(0.9, 0.9)::b :- a. stv(0.9, 0.9)::a :- b. "


def values(rules, query, semantics="pln"):
    answers = cmn.solve(cmn.Program.from_text(rules), query, semantics=semantics)
    return {a.term: pytest.approx((a.probability, a.confidence), abs=1e-4) for a in answers}


def value(rules, query, semantics="pln"):
    (only,) = values(rules, query, semantics).values()
    return only


@pytest.mark.parametrize(
    ("rules", "query", "semantics", "expected"),
    [
        ("stv(0.5, 0.9)::a. stv(0.8, 0.6)::b :- a.", "b", "pln", (0.5, 0.6)),
        ("stv(0.5, 0)::a. stv(0.8, 0.6)::b :- a.", "b", "pln", (0, 0)),
        ("a. 0.7::b :- a.", "b", "pln", (0.7, 1)),
        (PAIR + "c :- a.", "c", "pln", (0.3, 0.9)),
        (PAIR, "a, b", "pln", (0.3, 0.5)),
        (PAIR, "a; b", "pln", (0.6, 0.5)),
        (PAIR + "c :- a. c :- b.", "c", "pln+revision", (0.6, 0.5)),
        (PAIR, "\\+ a", "pln", (0.7, 0.9)),
        (PAIR, "a, b", "pln+independent", (0.18, 0.5)),
        (PAIR, "a; b", "pln+independent", (0.72, 0.5)),
        (PAIR + "c :- fail.", "a, \\+ c", "pln", (0.3, 0.9)),
        (PAIR + "stv(0.5, 0)::c :- a.", "a; c", "pln", (0.3, 0.9)),
        (RIVALS, "a", "pln", (0.5, 0.75)),
        (RIVALS, "a", "pln+revision", (0.6, 0.7917)),
        ("0.2::a. 0.7::a.", "a", "pln", (0.7, 1)),
        ("stv(0.2, 0)::a. stv(0.7, 0)::a.", "a", "pln+revision", (0.7, 0)),
        (LOOP, "a", "pln", (0.1, 0.8)),
        (LOOP, "a", "pln+revision", (0.1, 0.8)),
        (LOOP, "b", "pln+revision", (0.27, 0.8)),
    ],
)
def test_the_formulas(rules, query, semantics, expected):
    assert value(rules, query, semantics) == expected


@pytest.mark.parametrize(
    ("rules", "query", "expected"),
    [
        (TERMS + LINKS, "is_a(a, c)", (0.75, 0.63)),
        (TERMS + LINKS, "is_a(b, a)", (0.45, 0.72)),
        (TERMS + LINKS, "is_a(a, b)", (0.9, 0.8)),
        (TERMS + LINKS, "is_a(a, a)", (0, 0)),
        # Terms with no truth value are read as 0.25, and cannot be inverted.
        (LINKS, "is_a(a, c)", (0.72 + 0.1 * 0.05 / 0.75, 0.63)),
        (LINKS, "is_a(b, a)", (0, 0)),
        # 0.9 of a cannot lie in a b that is a quarter of its size.
        (TERMS.replace("0.1,", "0.8,") + LINKS, "is_a(a, c)", (0, 0)),
        (TERMS.replace("0.1,", "0.8,") + LINKS, "is_a(b, a)", (0, 0)),
        (TERMS.replace("0.1, 0.9", "0.8, 0") + LINKS, "is_a(a, c)", (0.75, 0.63)),
        (TERMS + "is_a(a, b). stv(0.8, 0.7)::is_a(b, c).", "is_a(a, c)", (0.8, 0.63)),
        ("is_a(a, b). stv(0.8, 0.995)::is_a(b, c).", "is_a(a, c)", (0.8, 0.995)),
        ("is_a(a, b). is_a(b, c). 0.5::is_a(x, y).", "is_a(a, c)", (0, 0)),
        (TERMS + LINKS + "stv(0.1, 0.5)::is_a(a, c).", "is_a(a, c)", (0.75, 0.63)),
        (TERMS + LINKS + "stv(0.1, 0.7)::is_a(a, c).", "is_a(a, c)", (0.1, 0.7)),
        # Abduction: the link from b to c is (0.8, 0.63), by inversion.
        (
            TERMS + "stv(0.9, 0.8)::is_a(a, b). stv(0.4, 0.7)::is_a(c, b).",
            "is_a(a, c)",
            (0.75, 0.567),
        ),
        (
            (TERMS + LINKS).replace("is_a", "implies").replace("concept", "predicate"),
            "implies(a, c)",
            (0.75, 0.63),
        ),
    ],
)
def test_deduction_and_inversion(rules, query, expected):
    assert value(rules, query) == expected


@pytest.mark.parametrize(("confidence", "expected"), [(1, (0.6, 0.648)), (0.5, (0.6, 0.63))])
def test_a_middle_term_that_covers_everything_passes_on_the_last_term(confidence, expected):
    rules = f"""stv(0.3, 0.9)::concept(a). stv(0.999, {confidence})::concept(b).
        stv(0.6, 0.8)::concept(c). stv(0.998, 0.8)::is_a(a, b). stv(0.6, 0.7)::is_a(b, c)."""
    assert value(rules, "is_a(a, c)") == expected


def test_only_pln_adds_links():
    (answer,) = cmn.solve(cmn.Program.from_text(TERMS + LINKS), "is_a(a, c)")
    assert (answer.probability, answer.confidence) == (0, None)


def test_a_link_has_one_value_however_it_is_asked():
    rules = TERMS + LINKS + "stv(0.5, 0.9)::concept(d). stv(0.9, 0.6)::is_a(c, d)."
    every = values(rules, "is_a(X, Y)")
    assert len(every) == 12
    for x, y in itertools.permutations("abcd", 2):
        term = f"is_a({x},{y})"
        for query in (term, f"is_a({x}, Y)", f"is_a(X, {y})"):
            assert values(rules, query)[term].expected == every[term]


def test_chains_end_at_eight_links_and_take_the_best_bracketing():
    rules = " ".join(f"stv(1, 0.9)::is_a(n{i}, n{i + 1})." for i in range(12))
    found = values(rules, "is_a(n0, X)")
    assert found.keys() == {f"is_a(n0,n{i})" for i in range(1, 9)}
    assert found["is_a(n0,n8)"] == (1, 0.9**4)
    assert value(rules, "is_a(n0, n8)", "pln+revision") == (1, 0.9**4)


@pytest.mark.parametrize("semantics", ["pln", "pln+independent"])
def test_a_count_is_the_or_of_its_subsets(semantics):
    chances = [0.9, 0.3, 0.6]
    rules = " ".join(f"stv({p}, 0.{7 + i})::f({i})." for i, p in enumerate(chances)) + " f(3)."
    every, some = (min, max) if semantics == "pln" else (math.prod, sum)
    for number in range(4):
        subsets = itertools.combinations(range(3), number)
        ways = [every(p if i in s else 1 - p for i, p in enumerate(chances)) for s in subsets]
        assert value(rules, f"count(X, f(X), {number + 1})", semantics) == (some(ways), 0.7)


def test_a_large_cycle_gives_the_widest_path():
    ring = " ".join(f"0.{9 - i % 3}::e({i}, {(i + 1) % 12})." for i in range(12))
    rules = ring + " 0.1::e(0, 5). r(0). r(Y) :- r(X), e(X, Y). e(11, 1)."
    assert [value(rules, f"r({n}), r(_)") for n in (1, 2, 5)] == [(0.9, 1), (0.8, 1), (0.7, 1)]


class Judge(torch.nn.Identity):
    gives_confidence = True


GRADED = """
nn(net, [X]) :: f(X).
is_a(a, b) :- f(x(0)).
nn(net, [x(1)]) :: is_a(b, c).
stv(t(0.8), 0.95)::g :- f(x(2)), \\+ f(x(3)).
stv(0.4, 0.3)::g :- is_a(a, c); is_a(c, b).
on(I) :- between(0, 3, I), f(x(I)).
"""


@pytest.mark.parametrize("semantics", ["pln", "pln+independent+revision+learnable"])
@pytest.mark.parametrize("query", ["g", "is_a(X, Y)", "count(I, on(I), N)"])
def test_gradients_of_both_numbers_match_finite_differences(semantics, query):
    torch.manual_seed(0)
    model = cmn.Model(cmn.Program.from_text(TERMS + GRADED), {"net": Judge()}, semantics)
    x = (0.1 + 0.8 * torch.rand(3, 4, 2, dtype=torch.float64)).requires_grad_()

    def both(x, *_):
        result = model(query, x=x)
        return result.probabilities + 2 * result.confidences

    assert torch.autograd.gradcheck(both, (x, *model.parameters()))


def test_a_modules_confidence_is_used_by_pln_alone():
    program = cmn.Program.from_text("nn(net, [X], V, [p, q]) :: f(X, V).")
    x = torch.tensor([[[0.25, 0.5], [0.75, 0.125]], [[1, 0.25], [0, 1]]])
    model = cmn.Model(program, {"net": Judge()}, "pln")
    assert model("f(x, V)", x=x).confidences.tolist() == [[0.5, 0.125], [0.25, 1]]
    each = model.each(["f(x, q)", "f(x, p)"], x=x)
    assert [result.confidences.item() for result in each] == [0.125, 0.25]
    exact = cmn.Model(program, {"net": Judge()})("f(x, V)", x=x)
    assert (exact.probabilities.tolist(), exact.confidences) == ([[0.25, 0.75], [1, 0]], None)
    with pytest.raises(cmn.StudioError, match="net returned a confidence outside"):
        model("f(x, V)", x=x * torch.tensor([1, 3]))


def test_the_learnable_formula_is_the_stated_one():
    program = cmn.Program.from_text("stv(0.5, 0.9)::a. stv(0.8, 0.6)::b :- a.")
    model = cmn.Model(program, semantics="pln+learnable")
    (weights,) = model.parameters()
    assert model("b").probabilities.item() == pytest.approx(0.5, abs=0.02)
    weights.data = torch.tensor([1.0, 2, 3, -4], dtype=torch.float64)
    assert model("b").probabilities.item() == pytest.approx(1 / (1 + math.exp(0.2)))


@pytest.mark.parametrize(
    ("rules", "semantics", "message"),
    [
        ("0.5::a. evidence(a).", "pln", "pln cannot condition on evidence"),
        ("stv(0.5, 2)::a.", "pln", "rules:1:1: a confidence is a number from 0 to 1, not 2"),
        ("stv(0.5, t(0.5))::a.", "pln", "a confidence is a number"),
        ("stv(1.5, 1)::a.", "pln", "between 0 and 1"),
        ("stv(0.5)::a.", "pln", r"write stv\(Strength, Confidence\)"),
        ("stv(0.5, 1)::a; stv(0.5, 0.5)::b.", "pln", "share one confidence"),
        ("a.", "pln+other", r"any of \+independent"),
    ],
)
def test_faults_are_named(rules, semantics, message):
    with pytest.raises(cmn.StudioError, match=message):
        value(rules, "a", semantics)


def test_the_shipped_deduction_and_the_first_rules_of_the_manual():
    rules = (files("cmn_resources") / "examples/deduction.pl").read_text()
    assert values(rules, None) == {"is_a(owl,flier)": (0.75, 0.63), "is_a(bird,owl)": (0.45, 0.72)}
    assert value(blocks("pln.md", "prolog")[0], None) == (0.5, 0.6)


def test_atomese_links_and_the_default_truth_value():
    text = """(Concept "A" (stv 0.1 0.9)) (Concept "B" (stv 0.2 0.9)) (Concept "C" (stv 0.4 0.9))
        (Inheritance (stv 0.9 0.8) (Concept "A") (Concept "B"))
        (Inheritance (stv 0.8 0.7) (Concept "B") (Concept "C"))
        (Inheritance (Concept "A") (Concept "C")) (Inheritance (Concept "C") (Concept "D"))
        (Evaluation (Predicate "apple") (Concept "a"))
        (Implication (stv 0.8 0.6) (Predicate "apple") (Predicate "green"))"""
    program, link = (
        cmn.Program.from_text(text, "a.scm"),
        '(Inheritance (Concept "{}") (Concept "{}"))',
    )
    for query, expected in {
        link.format("A", "C"): (0.75, 0.63),
        f"(Not {link.format('A', 'C')})": (0.25, 0.63),
        link.format("C", "D"): (1, 0),
        link.format("B", "D"): (0, 0),
        "apple(a)": (1, 0),
        "green(a)": (0, 0),
    }.items():
        (answer,) = cmn.solve(program, query, semantics="pln")
        assert (answer.probability, answer.confidence) == pytest.approx(expected), query


@pytest.mark.parametrize("ending", [".pl", ".scm"])
def test_labels_on_green_train_the_apple_network_and_the_rules_strength(ending):
    names = {}
    exec(blocks("pln.md", "python")[0].replace(".pl", ending), names)
    unseen = torch.randn(2000, 5)
    right = (names["apple_net"](unseen)[:, 0] > 0.5) == (unseen[:, 0] + unseen[:, 1] > 0)
    assert right.float().mean() > 0.97
    assert list(names["model"].weights.current().values()) == [pytest.approx(0.9, abs=0.03)]
