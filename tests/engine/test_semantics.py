"""Each semantics against its definition, worked out here by other means."""

import itertools
import math
from functools import reduce

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import cmn_studio as cmn
from cmn_studio.engine.semantics import SEMANTICS
from tests.engine import worlds
from tests.engine.test_random_programs import gradient, inputs, model_of

FACTS = 5
LITERALS = st.tuples(st.integers(0, FACTS - 1), st.booleans())
BODIES = st.lists(st.lists(LITERALS, min_size=1, max_size=3), min_size=1, max_size=5)
PROOFS = st.lists(st.frozensets(st.integers(0, FACTS - 1), min_size=1), min_size=1, unique=True)
OPERATORS = {
    "product": (lambda a, b: a * b, lambda a, b: a + b - a * b),
    "min-max": (torch.minimum, torch.maximum),
    "lukasiewicz": (lambda a, b: (a + b - 1).clamp(min=0), lambda a, b: (a + b).clamp(max=1)),
}


def chances(seed):
    generator = torch.Generator().manual_seed(seed)
    return (0.05 + 0.9 * torch.rand(2, FACTS, generator=generator).double()).requires_grad_()


def ask(rules, semantics, x, query="goal"):
    program = cmn.Program.from_text(f"nn(net, [X]) :: f(X).\n{rules}")
    return cmn.Model(program, {"net": torch.nn.Identity()}, semantics)(query, x=x)


def rules_for(bodies):
    texts = [[f"{'' if sign else 'not '}f(x({fact}))" for fact, sign in body] for body in bodies]
    return "\n".join(f"goal :- {', '.join(body)}." for body in texts)


def assert_same_with_gradient(found, expected, x):
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(gradient(value.sum(), {"x": x}) for value in (found, expected)))


@pytest.mark.parametrize("semantics", OPERATORS)
@settings(max_examples=40)
@given(bodies=BODIES, seed=st.integers(0, 99))
def test_fuzzy_semantics_apply_their_operators(semantics, bodies, seed):
    x, (both, either) = chances(seed), OPERATORS[semantics]
    # A fact beside its own negation puts Łukasiewicz's operators on a kink, with no derivative.
    bodies = [list(dict(body).items()) for body in bodies]
    values = [reduce(both, [x[:, i] if sign else 1 - x[:, i] for i, sign in b]) for b in bodies]
    result, expected = ask(rules_for(bodies), semantics, x), reduce(either, values)
    assert (result.exact, result.low.max(), result.high.min()) == (False, 0, 1)
    torch.testing.assert_close(result.probabilities[:, 0], expected)
    if semantics != "lukasiewicz" or (sum(values) - 1).abs().min() > 1e-9:
        assert_same_with_gradient(result.probabilities[:, 0], expected, x)


def test_a_count_under_min_max_is_its_best_subset():
    x = chances(0)
    result = ask("", "min-max", x, "count(I, (between(0, 4, I), f(x(I))), N)")
    subsets = torch.tensor(list(itertools.product([False, True], repeat=FACTS)))
    degrees = torch.where(subsets[:, None], x, 1 - x).amin(2)
    expected = torch.stack([degrees[subsets.sum(1) == n].amax(0) for n in range(FACTS + 1)], dim=1)
    assert_same_with_gradient(result.probabilities, expected, x)


def test_min_max_finds_the_widest_path_through_a_nonlinear_cycle():
    rules = """
        path(I, J) :- between(0, 4, I), J is (I + 1) mod 5, f(x(I)).
        path(I, K) :- path(I, J), path(J, K).
    """
    x = chances(1)
    found = ask(rules, "min-max", x, "path(3, 1)").probabilities[:, 0]
    assert_same_with_gradient(found, x[:, [3, 4, 0]].amin(1), x)


@settings(max_examples=40)
@given(PROOFS, st.integers(1, 4), st.integers(0, 99))
def test_top_k_counts_the_union_of_the_likeliest_proofs(proofs, k, seed):
    x = chances(seed)
    result = ask(rules_for([[(fact, True) for fact in proof] for proof in proofs]), f"top-{k}", x)
    expected = []
    for row in x:
        best = sorted(proofs, key=lambda proof, row=row: -row[list(proof)].prod().item())[:k]
        covered = [
            math.prod(p if true else 1 - p for p, true in zip(row, world, strict=True))
            for world in itertools.product([False, True], repeat=FACTS)
            if any(all(world[fact] for fact in proof) for proof in best)
        ]
        expected.append(sum(covered))
    assert_same_with_gradient(result.probabilities[:, 0], torch.stack(expected), x)
    assert not result.exact
    assert result.method == f"top-{k} proofs, a lower bound"
    assert torch.equal(result.low, result.probabilities)


@settings(max_examples=15)
@given(worlds.programs(), st.integers(0, 99))
def test_top_k_bounds_the_truth_and_reaches_it_with_enough_proofs(rules, seed):
    tensors, exact = inputs(seed), model_of(rules, semantics="exact")
    few, many = model_of(rules, semantics="top-2"), model_of(rules, semantics="top-1000")
    for query in ("p(X)", "t(X)"):
        truth, bounded = exact(query, **tensors).probabilities, few(query, **tensors)
        assert ((bounded.low - 1e-12 <= truth) & (truth <= bounded.high + 1e-12)).all()
        torch.testing.assert_close(many(query, **tensors).probabilities, truth)


def test_crisp_takes_each_likeliest_value_and_passes_the_gradient_through():
    x = torch.tensor([[0.6, 0.45, 0.45, 0, 0], [0.6, 0.55, 0, 0, 0]], requires_grad=True)
    result = ask(rules_for([[(0, True), (1, True)], [(0, True), (2, True)]]), "crisp", x)
    result.probabilities.sum().backward()
    assert result.probabilities.tolist() == [[0], [1]]
    assert x.grad[:, :3].tolist() == [[0, 1, 1], [1, 1, 0]]


@pytest.mark.parametrize("semantics", [name for name in SEMANTICS if name != "pln"])
def test_evidence_and_failure_work_under_every_semantics_of_worlds(semantics):
    program = cmn.Program.from_text("0.8::a. 0.6::b. c :- fail. evidence(a). query(b). query(c).")
    b, c = cmn.solve(program, semantics=semantics)
    assert b.low - 1e-12 <= 0.6 <= b.high + 1e-12
    assert (b.probability > 0.49, c.probability, c.log_probability) == (True, 0, None)


def test_a_sampled_query_trains_towards_an_answer_that_is_never_drawn():
    torch.manual_seed(0)
    program = cmn.Program.from_text("nn(net, [X]) :: f(X). on(I) :- between(0, 11, I), f(x(I)).")
    model = cmn.Model(program, {"net": torch.nn.Sigmoid()}, budget=1)
    logits = torch.full((1, 12), -3.0, requires_grad=True)
    optimiser = torch.optim.Adam([logits], 0.3)
    for _ in range(40):
        result = model("count(I, on(I), 12)", x=logits)
        assert (result.exact, result.log_probabilities.isfinite().item()) == (False, True)
        assert result.low <= result.probabilities <= result.high
        optimiser.zero_grad()
        (-result.log_probabilities).sum().backward()
        optimiser.step()
    assert logits.sigmoid().prod() > 0.7


def test_rare_evidence_gets_more_worlds():
    program = cmn.Program.from_text("0.01::a. 0.5::b. c :- a, b. evidence(a).")
    result = cmn.Model(program, budget=1)("c")
    assert result.low < 0.5 < result.high < result.low + 0.02


def test_product_stays_accurate_where_rows_are_reused_many_times():
    rules = """
        at(0, I) :- between(0, 4, I), f(x(I)).
        at(N, I) :- N > 0, M is N - 1, between(0, 4, I), at(M, _), f(x(I)).
    """
    x = (chances(2).detach() / 5).requires_grad_()
    expected = x
    for _ in range(200):
        expected = -(-expected[:, :, None] * x[:, None]).log1p().sum(1).expm1()
    found = ask(rules, "product", x, "at(200, I)").log_probabilities
    assert_same_with_gradient(found, expected.log(), x)


@pytest.mark.parametrize(
    "evidence",
    [
        "1e-9::o. evidence(o). evidence(f(x(0))). evidence(f(x(1)), false).",
        "0.05::o. e :- o, f(x(0)). e :- o, f(x(4)). evidence(e).",
    ],
)
def test_sampled_values_and_gradients_respect_evidence(evidence):
    torch.manual_seed(0)
    rules = f"nn(net, [X]) :: f(X). on(I) :- between(0, 4, I), f(x(I)). {evidence}"
    program, x = cmn.Program.from_text(rules), chances(3)
    sampled, exact = (
        cmn.Model(program, {"net": torch.nn.Identity()}, budget=budget)("count(I, on(I), 2)", x=x)
        for budget in (1, None)
    )
    assert ((sampled.low <= exact.probabilities) & (exact.probabilities <= sampled.high)).all()
    assert (sampled.high - sampled.low).max() < 0.02
    slopes = [gradient(result.probabilities.sum(), {"x": x}) for result in (sampled, exact)]
    torch.testing.assert_close(*slopes, atol=0.08, rtol=0)


@pytest.mark.parametrize("semantics", SEMANTICS)
def test_validating_first_does_not_break_training(semantics):
    program = cmn.Program.from_text("nn(net, [X]) :: f(X). t(0.9)::g :- f(x(0)), f(x(2)).")
    model = cmn.Model(program, {"net": torch.nn.Identity()}, semantics)
    x = torch.tensor([[0.8, 0.5, 0.95]] * 2, requires_grad=True)
    with torch.inference_mode():
        model("g", x=x)
    result = model("g", x=x)
    result.probabilities.sum().backward()
    assert result.probabilities.dtype == torch.float32
    assert x.grad[0, 0] > 0
