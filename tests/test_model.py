import copy
import math

import pytest
import torch
from torch import nn

import cmn_studio as cmn

SUM = cmn.Program.from_text("""
    nn(digit_net, [X], D, [0, 1, 2]) :: digit(X, D).
    total(0, 0).
    total(N, S) :- N > 0, I is N - 1, total(I, Rest), digit(digits(I), D), S is Rest + D.
""")


class Recorder(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function, self.calls = function, []

    def forward(self, *args):
        self.calls.append([tuple(arg.shape) for arg in args])
        return self.function(*args)


def digits(*shape):
    return torch.randn(*shape, 3, generator=torch.Generator().manual_seed(0)).softmax(-1)


def test_a_sum_is_the_convolution_of_its_digits_from_one_module_call():
    net, batch = Recorder(lambda x: x), digits(4, 2)
    result = cmn.Model(SUM, {"digit_net": net}, semantics="exact")("total(2, S)", digits=batch)
    expected = torch.zeros(4, 5)
    for low in range(3):
        expected[:, low : low + 3] += batch[:, 0, low, None] * batch[:, 1]
    assert result.answers == [{"S": total} for total in range(5)]
    assert result.exact
    torch.testing.assert_close(result.probabilities, expected)
    torch.testing.assert_close(result.log_probabilities, expected.log())
    assert net.calls == [[(8, 3)]]


def test_gradients_agree_with_finite_differences():
    model = cmn.Model(SUM, {"digit_net": nn.Softmax(-1)})
    logits = digits(2, 3).double().requires_grad_()
    assert torch.autograd.gradcheck(
        lambda x: model("total(3, S)", digits=x).log_probabilities, logits
    )


def test_a_network_learns_digits_from_their_sums_alone():
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(3, 3), nn.Softmax(-1))
    model = cmn.Model(SUM, {"digit_net": net})
    truth = torch.randint(3, (64, 2))
    optimiser = torch.optim.Adam(model.parameters(), 0.2)
    for _ in range(40):
        logs = model("total(2, S)", digits=torch.eye(3)[truth]).log_probabilities
        optimiser.zero_grad()
        nn.functional.nll_loss(logs, truth.sum(1)).backward()
        optimiser.step()
    assert net(torch.eye(3)).argmax(1).tolist() == [0, 1, 2]


def test_a_variable_chooses_the_module_and_tensors_pass_between_modules():
    program = cmn.Program.from_text("""
        nn(encoder, [X], E) :: encoded(X, E).
        nn(Concept, [E]) :: holds(Concept, E).
        is_a(bright, look). is_a(dark, look). is_a(loud, sound).
        looks(Concept) :- is_a(Concept, look), encoded(image, E), holds(Concept, E).
    """)
    modules = {
        "encoder": Recorder(lambda image: image.mean((1, 2))),
        "bright": nn.Identity(),
        "dark": Recorder(lambda level: 1 - level),
        "loud": Recorder(torch.sigmoid),
    }
    result = cmn.Model(program, modules)("looks(C)", image=torch.full((2, 4, 4), 0.75))
    assert result.answers == [{"C": "bright"}, {"C": "dark"}]
    assert result.probabilities.tolist() == [[0.75, 0.25]] * 2
    assert (len(modules["encoder"].calls), len(modules["loud"].calls)) == (1, 0)


def test_a_failing_ground_query_has_one_impossible_answer():
    result = cmn.Model(SUM, {"digit_net": nn.Identity()})("total(2, 9)", digits=digits(3, 2))
    assert result.answers == [{}]
    assert result.probabilities.tolist() == [[0]] * 3


def test_a_model_can_be_copied_after_use():
    model = cmn.Model(SUM, {"digit_net": nn.Identity()})
    before = model("total(2, S)", digits=digits(1, 2)).probabilities
    after = copy.deepcopy(model)("total(2, S)", digits=digits(1, 2)).probabilities
    assert torch.equal(before, after)


def test_past_the_budget_exact_refuses_and_auto_says_that_it_sampled():
    modules, batch = {"digit_net": nn.Identity()}, digits(1, 6)
    with pytest.raises(cmn.StudioError, match="auto gives an interval"):
        cmn.Model(SUM, modules, "exact", budget=10)("total(6, S)", digits=batch)
    sampled = cmn.Model(SUM, modules, budget=10)("total(6, S)", digits=batch)
    truth = cmn.Model(SUM, modules)("total(6, S)", digits=batch).probabilities
    assert not sampled.exact
    assert "sampled" in sampled.method
    assert ((sampled.low <= truth) & (truth <= sampled.high)).all()


@pytest.mark.parametrize(
    ("modules", "inputs", "message"),
    [
        ({}, {"digits": digits(1, 2)}, "no module named digit_net"),
        (None, {"digit": digits(1, 2)}, "needs the input digits; the inputs given are digit"),
        (None, {"digits": digits(1, 1)}, r"read digits\(1\), but .* \[1, 1, 3\]"),
        (None, {"digits": digits(1, 2).log()}, "no probability; end it with a softmax"),
        (None, {"digits": digits(1, 2) * torch.nan}, "returned nan"),
        (None, {"digits": digits(1, 2) / 2}, "sums to 0.5"),
        (None, {"digits": torch.ones(1, 2, 4) / 4}, "4 numbers per item where the clause needs 3"),
        (None, {"digits": digits(1, 2), "other": digits(2, 2)}, "one batch size"),
    ],
)
def test_a_mismatch_between_rules_modules_and_inputs_is_named(modules, inputs, message):
    model = cmn.Model(SUM, {"digit_net": nn.Identity()} if modules is None else modules)
    with pytest.raises(cmn.StudioError, match=message):
        model("total(2, S)", **inputs)


def test_an_impossible_label_does_not_break_the_backward_pass():
    batch = digits(3, 2).requires_grad_()
    result = cmn.Model(SUM, {"digit_net": nn.Identity()})("total(2, 9)", digits=batch)
    result.probabilities.sum().backward()
    assert batch.grad is None


def test_one_call_serves_a_module_that_reads_several_inputs():
    program = cmn.Program.from_text("nn(net, [X]) :: f(X). g :- f(a(2)), f(b), f(a(0)).")
    net = Recorder(lambda x: x.flatten(1).mean(1))
    model, a = cmn.Model(program, {"net": net}), torch.tensor([[[0.5], [0.0], [0.25]]])
    assert model("g", a=a, b=torch.full((1, 1), 0.5)).probabilities.item() == 1 / 16
    assert model("g", a=a, b=torch.full((1, 4), 0.5)).probabilities.item() == 1 / 16
    assert net.calls == [[(3, 1)], [(2, 1)], [(1, 4)]]


@pytest.mark.parametrize("rate", [0.02, 0.3])
def test_learnable_weights_reach_the_observed_frequencies(rate):
    torch.manual_seed(0)
    program = cmn.Program.from_text("""
        t(_)::coin(heads); t(_)::coin(tails); 0.2::coin(edge).
        t(0.9)::lucky(X) :- coin(X).
        t(_)::sure.
    """)
    model = cmn.Model(program)
    seen = {"coin(heads), lucky(heads)": 3, "coin(heads), not lucky(heads)": 9, "coin(tails)": 4}
    optimiser = torch.optim.Adam(model.parameters(), rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 200)
    for _ in range(200):
        loss = -sum(n * model(query).log_probabilities for query, n in {**seen, "sure": 1}.items())
        optimiser.zero_grad()
        loss.backward()
        assert loss.isfinite()
        optimiser.step()
        schedule.step()
    learnt = {"coin(heads)": 0.6, "coin(tails)": 0.2, "lucky(X)": 0.25, "sure": 1}
    assert model.weights.current() == pytest.approx(learnt, abs=0.02)
    restored = cmn.Model(program)
    restored.load_state_dict(model.state_dict())
    assert restored("lucky(heads)").probabilities.item() == pytest.approx(0.15, abs=0.02)


@pytest.mark.parametrize("budget", [None, 300])
def test_samples_with_different_queries_share_a_batch(budget):
    net, batch = Recorder(lambda x: x), digits(4, 6).requires_grad_()
    model = cmn.Model(SUM, {"digit_net": net}, budget=budget)
    queries = ["total(1, S)", "total(6, S)", "total(2, 9)", "total(2, 3)"]
    together = model.each(queries, digits=batch)
    assert net.calls == [[(9, 3)]]
    assert [result.exact for result in together] == [True, not budget, True, True]
    for sample, (query, result) in enumerate(zip(queries, together, strict=True)):
        alone = cmn.Model(SUM, {"digit_net": net})(query, digits=batch[sample, None])
        slack = 1e-6 if result.exact else 0.05
        assert result.answers == alone.answers
        torch.testing.assert_close(result.probabilities, alone.probabilities, atol=slack, rtol=0)
    slopes = [torch.autograd.grad(r.probabilities.sum(), batch) for r in (result, alone)]
    torch.testing.assert_close(*slopes)


@pytest.mark.parametrize("semantics", ["exact", "min-max"])
@pytest.mark.parametrize(("gap", "dtype"), [(95, torch.float32), (13, torch.float16)])
def test_a_saturated_softmax_gets_a_finite_gradient(semantics, gap, dtype):
    logits = torch.tensor([[[gap, 0, 0]]], dtype=dtype, requires_grad=True)
    model = cmn.Model(SUM, {"digit_net": nn.Softmax(-1)}, semantics)
    model("total(1, 2)", digits=logits).log_probabilities.backward()
    assert logits.grad.isfinite().all()
    assert logits.grad[0, 0, 2] > 0 > logits.grad[0, 0, 0]


def test_numbers_reach_a_module_in_the_inputs_type():
    program = cmn.Program.from_text("nn(net, [X, N]) :: above(X, N).")
    model = cmn.Model(program, {"net": Recorder(lambda x, n: (x @ n).sigmoid())})
    result = model("above(x, 0.1)", x=torch.ones(1, 1, dtype=torch.float64))
    assert result.probabilities.item() == pytest.approx(1 / (1 + math.exp(-0.1)), rel=1e-14)


def test_learnt_weights_are_saved_by_their_rule_and_not_its_place():
    saved = cmn.Model(cmn.Program.from_text("t(0.3)::a. t(0.6)::b.")).state_dict()
    model = cmn.Model(cmn.Program.from_text("t(_)::b. t(_)::a."))
    model.load_state_dict(saved)
    assert model.weights.current() == pytest.approx({"a": 0.3, "b": 0.6})


def test_misuse_of_labels_and_evidence_is_explained():
    model = cmn.Model(SUM, {"digit_net": nn.Identity()})
    with pytest.raises(cmn.StudioError, match="only modules can read the input y"):
        model("total(2, y)", digits=digits(2, 2), y=torch.tensor([0, 1]))
    with pytest.raises(cmn.StudioError, match=r"use model\.each"):
        model(["total(2, 0)"], digits=digits(1, 2))
    observed = cmn.Program.from_text("nn(net, [X]) :: f(X). evidence(f(x)).")
    with pytest.raises(cmn.StudioError, match="sample 1 of the batch, the evidence is impossible"):
        cmn.Model(observed, {"net": nn.Identity()})("f(x)", x=torch.tensor([0.5, 0.0]))
