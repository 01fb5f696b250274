import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from problog import get_evaluatable
from problog.program import PrologString

import cmn_studio as cmn
from cmn_studio.engine import gates
from cmn_studio.engine.circuit import concatenate
from cmn_studio.engine.evaluate import evaluate
from tests.engine import worlds

MODULES = {"color_net": torch.nn.Identity(), "link_net": torch.nn.Identity()}
SEEDS = st.integers(0, 1000)


def inputs(seed):
    generator = torch.Generator().manual_seed(seed)
    colors = torch.randn(1, 2, 3, generator=generator).double().softmax(-1)
    links = torch.rand(1, 2, 1, generator=generator).double()
    return {"colors": colors.requires_grad_(), "links": links.requires_grad_()}


def model_of(rules, **options):
    return cmn.Model(cmn.Program.from_text(worlds.source(rules)), MODULES, **options)


def gradient(value, tensors):
    value = value + 0 * sum(tensor.sum() for tensor in tensors.values())
    found = torch.autograd.grad(value, list(tensors.values()), retain_graph=True)
    return torch.cat([part.flatten() for part in found])


def assert_agrees_with_enumeration(rules, seed):
    model, tensors = model_of(rules, semantics="exact"), inputs(seed)
    truth = worlds.enumerate_worlds(rules, tensors["colors"][0], tensors["links"][0])
    for (head, thing), expected in truth.items():
        found = model(f"{head}({thing})", **tensors).probabilities[0, 0]
        torch.testing.assert_close(found, expected, atol=1e-12, rtol=0)
        torch.testing.assert_close(gradient(found, tensors), gradient(expected, tensors))
        result = model(f"{head}(X)", **tensors)
        listed = dict(zip((a["X"] for a in result.answers), result.probabilities[0], strict=True))
        torch.testing.assert_close(listed.get(thing, 0 * expected), expected, atol=1e-12, rtol=0)


@settings(max_examples=60)
@given(worlds.programs(), SEEDS)
def test_probabilities_and_gradients_agree_with_enumeration(rules, seed):
    assert_agrees_with_enumeration(rules, seed)


@settings(max_examples=15)
@given(worlds.programs(), SEEDS)
def test_a_cycle_too_dense_to_eliminate_is_iterated(rules, seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gates, "_ELIMINATION_GATES", -(10**6))
        assert_agrees_with_enumeration(rules, seed)


@settings(max_examples=20)
@given(worlds.programs(), SEEDS)
def test_past_the_budget_the_interval_holds_the_truth(rules, seed):
    torch.manual_seed(seed)
    model, tensors = model_of(rules, budget=1), inputs(seed)
    truth = worlds.enumerate_worlds(rules, tensors["colors"][0], tensors["links"][0])
    for (head, thing), expected in truth.items():
        result = model(f"{head}({thing})", **tensors)
        assert result.low.item() - 1e-12 <= expected <= result.high.item() + 1e-12
        assert result.high - result.low <= (0 if result.exact else 0.02)
        found = gradient(result.probabilities[0, 0], tensors)
        torch.testing.assert_close(found, gradient(expected, tensors), atol=0.07, rtol=0)


@settings(max_examples=20)
@given(worlds.programs(), SEEDS)
def test_the_fused_and_plain_sweeps_agree_on_a_batch_of_different_circuits(rules, seed):
    model = model_of(rules)
    parts = [model.compiled(f"{head}(X)").inference.circuit for head in "pqst"]
    circuit = concatenate(parts)
    torch.manual_seed(seed)
    weights = torch.rand(3, circuit.weights).double()
    weights = (weights * (torch.rand_like(weights) > 0.2)).requires_grad_()
    apart = weights.split([part.weights for part in parts], dim=1)
    expected = torch.cat([evaluate(*pair)[0] for pair in zip(parts, apart, strict=True)], dim=1)
    mix = torch.randn(2, *expected.shape).double()
    slopes = []
    for fused in (True, False):
        values, logs = evaluate(circuit, weights, fused=fused)
        torch.testing.assert_close(values, expected)
        slopes += torch.autograd.grad([values, logs], weights, list(mix))
    torch.testing.assert_close(*slopes)


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=7))
def test_a_nonlinear_recursion_with_evidence_agrees_with_problog(edges):
    text = "".join(f"0.{3 + i % 5}::edge({a}, {b}).\n" for i, (a, b) in enumerate(edges))
    text += f"""
        path(X, Y) :- edge(X, Y).
        path(X, Z) :- path(X, Y), path(Y, Z).
        evidence(path{edges[0]}). query(path(_, _)).
    """
    # ProbLog takes minutes on the non-linear rule, so it gets the linear one that means the same.
    linear = PrologString(text.replace("path(X, Y), path(Y, Z)", "edge(X, Y), path(Y, Z)"))
    theirs = get_evaluatable().create_from(linear).evaluate()
    ours = {answer.term: answer.probability for answer in cmn.solve(cmn.Program.from_text(text))}
    assert ours == pytest.approx({str(term): p for term, p in theirs.items()})
