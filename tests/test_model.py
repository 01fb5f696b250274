import copy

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
