"""Faults that users of other engines have met, with their right values."""

import itertools
import math

import pytest
import torch

import cmn_studio as cmn
from cmn_studio.engine import budget
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.queries import ground
from cmn_studio.engine.rules import RuleBase
from cmn_studio.syntax.problog import read_query

IDENTITY = {"net": torch.nn.Identity()}


def solve(text, query=None):
    return {a.term: a.probability for a in cmn.solve(cmn.Program.from_text(text), query)}


def test_the_values_of_one_choice_exclude_each_other():
    choice = "0.25::c(red); 0.6::c(blue); 0.15::c(green)."
    assert solve(choice, "c(red); c(blue)") == {"c(red); c(blue)": pytest.approx(0.85)}
    assert solve(choice, "c(red), c(blue)") == {"c(red), c(blue)": 0}


@pytest.mark.parametrize("text", ["0.7::a; 0.6::b.", "P::a; 0.6::b :- P = 0.7."])
def test_a_choice_that_sums_to_more_than_one_is_refused(text):
    with pytest.raises(cmn.StudioError, match=r"rules:1:1: .* sum to 1\.3"):
        solve(text, "a")


def test_overlapping_proofs_are_counted_once():
    program = cmn.Program.from_text(
        "nn(net, [X]) :: is_true(X).\n"
        "goal :- is_true(x(0)), is_true(x(1)).  goal :- is_true(x(0)), is_true(x(2))."
    )
    chances = torch.tensor([[0.6, 0.5, 0.9]], dtype=torch.float64, requires_grad=True)
    probability = cmn.Model(program, IDENTITY)("goal", x=chances).probabilities
    probability.backward()
    assert probability.item() == pytest.approx(0.57)
    assert chances.grad[0].tolist() == pytest.approx([0.95, 0.06, 0.30])


@pytest.mark.parametrize(
    "body",
    ["not red, red, cube", "(not red, red), cube", "not red, (red, cube)", r"\+(red), red, cube"],
)
def test_a_contradiction_is_impossible_however_it_is_bracketed(body):
    assert solve(f"0.6::red. 0.5::cube. goal :- {body}.", "goal") == {"goal": 0}


def test_small_values_are_not_cut_off():
    assert solve("3e-8::a; 4e-8::b. c :- a; b.", "c")["c"] == pytest.approx(7e-8, rel=1e-12)
    seen = "0.1::f(I) :- between(1, 1000, I). evidence(f(I)) :- between(1, 1000, I)."
    assert solve(f"{seen} 0.3::other.", "other")["other"] == pytest.approx(0.3)


@pytest.mark.parametrize("facts", [12, 1000])
def test_gradients_survive_a_long_conjunction(facts):
    program = cmn.Program.from_text(
        "nn(net, [X]) :: f(X). all(0). all(N) :- N > 0, I is N - 1, f(x(I)), all(I)."
    )
    logits = torch.full((1, facts, 1), -math.log(9), requires_grad=True)
    loss = -cmn.Model(program, {"net": torch.nn.Sigmoid()})(
        f"all({facts})", x=logits
    ).log_probabilities
    loss.backward()
    assert loss.item() == pytest.approx(facts * math.log(10), rel=1e-6)
    torch.testing.assert_close(logits.grad, torch.full_like(logits, -0.9))


def test_a_cycle_never_supports_itself():
    text = "0.5::ice. 0.2::wet. 0.4::wet :- ice. 0.3::ice :- wet. query(ice). query(wet)."
    assert solve(text) == pytest.approx({"ice": 0.53, "wet": 0.36})


@pytest.mark.parametrize("query", ["a", "b", "c"])
def test_a_negative_cycle_names_each_rule_and_its_line(query):
    with pytest.raises(cmn.StudioError, match="negative cycle") as raised:
        solve("a :- \\+ c.\nc :- b.\nb :- a.", query)
    for rule in ("rules:1:1: a :- \\+ c.", "rules:2:1: c :- b.", "rules:3:1: b :- a."):
        assert rule in str(raised.value)


@pytest.mark.parametrize(
    ("rule", "query"),
    [
        ("n(Y) :- n(X), Y is X + 1.", "n(Z)"),
        ("n(X) :- Y is X + 1, n(Y).", "n(1)"),
        ("n(s(X)) :- n(X).", "n(Z)"),
        ("n(X) :- between(1, inf, X).", "n(Z)"),
        ("n(X) :- n(f(X, X)).", "n(Z)"),
        ("n([_ | T]) :- n(T).", "n(Z)"),
        ("n(L) :- append(L, [a], M), n(M).", "n([])"),
        ("n(L) :- length(L, N), n([N | L]).", "n([])"),
        ("n(X) :- append(X, _, _).", "n(Z)"),
        ("n(X) :- G = n(f(X)), call(G).", "n(1)"),
        ("n(X) :- findall(a, n(f(X)), _).", "n(1)"),
    ],
)
def test_endless_grounding_stops_and_names_the_rule(rule, query):
    grounder = Grounder(RuleBase(cmn.Program.from_text(f"n(0).\n{rule}")), budget=20_000)
    with pytest.raises(cmn.StudioError, match=r"rules:2:1: grounding stopped") as raised:
        ground(grounder, read_query(query))
    assert rule in str(raised.value)
    assert len(ground(grounder, read_query("between(1, 3, X)")).answers) == 3


def test_slow_grounding_is_stopped_by_the_clock(monkeypatch):
    monkeypatch.setattr(budget.time, "thread_time", itertools.count(step=100).__next__)
    with pytest.raises(cmn.StudioError, match=r"grounding stopped: .* after \d+ s"):
        solve("n(X) :- Y is X + 1, n(Y).", "n(0)")
