import math

import pytest
import torch
from torch import nn

import cmn_studio as cmn
from cmn_studio.errors import BudgetError
from cmn_studio.logic.checks import problems
from cmn_studio.plugin import resource
from cmn_studio.progress import Cancelled, Watcher, watched_by
from cmn_studio.syntax.asp import process

ENDLESS_JOIN = "n(1..2000).\nok.\n:- n(A), n(B), n(C), n(D), A + B + C + D < 0."


def program(text):
    return cmn.Program.from_text(text, "a.lp")


def solved(rules, query=None, **options):
    return {answer.term: answer.probability for answer in cmn.solve(rules, query, **options)}


def example(name):
    return cmn.Program.from_file(resource("examples", name))


def test_models_that_share_an_assignment_share_its_probability():
    coin = example("coin.lp")
    assert solved(coin) == pytest.approx({"win": 0.3})
    assert list(solved(coin, ":- win. :- tails.").values()) == pytest.approx([0.3])
    (best,) = cmn.Model(coin).most_probable()
    assert (best.atoms, best.probability) == (("tails",), pytest.approx(0.4))


def test_an_assignment_without_a_model_loses_its_mass():
    rules = program("0.6 heads; 0.4 tails. :- tails. sure.")
    assert solved(rules, "sure") == pytest.approx({"sure": 0.6})


def test_the_first_queen_stands_as_often_as_in_the_92_solutions():
    queens = program("""
        { q(R, 1..8) } = 1 :- R = 1..8.
        :- q(A, C), q(B, C), A < B.
        :- q(A, C), q(B, D), A < B, B - A = |D - C|.""")
    counts = [4, 8, 16, 18, 18, 16, 8, 4]
    assert list(solved(queens, "q(1, C)").values()) == pytest.approx([n / 92 for n in counts])


def test_independent_choices_are_not_enumerated_together():
    rules = program("{ p(1..60) }. many :- #count { X : p(X) } >= 32.")
    expected = sum(math.comb(60, n) for n in range(32, 61)) / 2**60
    assert solved(rules, "many", semantics="exact") == pytest.approx({"many": expected})


def test_long_addition_with_carries_is_exact():
    rules = program("""
        place(0..19).
        nn(net(1, a(P)), [0,1,2,3,4,5,6,7,8,9]) :- place(P).
        nn(net(1, b(P)), [0,1,2,3,4,5,6,7,8,9]) :- place(P).
        carry(0, 0).
        column(P, A + B + C) :- net(0, a(P), A), net(0, b(P), B), carry(P, C).
        carry(P + 1, S / 10) :- column(P, S).
        result(P, S \\ 10) :- column(P, S).""")
    model, even = cmn.Model(rules, {"net": nn.Identity()}, "exact"), torch.full((1, 20, 10), 0.1)
    label = "".join(f":- not result({place}, 9). " for place in range(20))
    log = model(label, a=even, b=even).log_probabilities.item()
    assert log == pytest.approx(-20 * math.log(10), rel=1e-5)


def test_observations_train_the_addition_example():
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(10, 10), nn.Softmax(-1))
    model = cmn.Model(example("addition.lp"), {"digit_net": net})
    pairs = torch.cartesian_prod(torch.arange(10), torch.arange(10))
    labels = [f":- not total({total})." for total in pairs.sum(1).tolist()]
    optimiser = torch.optim.Adam(model.parameters(), 0.2)
    for _ in range(30):
        results = model.each(labels, digits=torch.eye(10)[pairs])
        optimiser.zero_grad()
        (-sum(result.log_probabilities.sum() for result in results)).backward()
        optimiser.step()
    assert net(torch.eye(10)).argmax(1).tolist() == list(range(10))


def test_a_probability_marked_with_an_at_sign_is_learnt():
    model = cmn.Model(example("coin.lp"))
    optimiser = torch.optim.SGD(model.parameters(), 0.05)
    for _ in range(40):
        optimiser.zero_grad()
        (
            -0.9 * model("heads").log_probabilities - 0.1 * model("tails").log_probabilities
        ).backward()
        optimiser.step()
    assert model.weights.current()["heads"] == pytest.approx(0.9, abs=0.01)
    assert "heads" in model.most_probable()[0].atoms


@pytest.mark.parametrize("output", [[0.7, 0.2], [[0.7], [0.2]], [[0.7, 0.3], [0.2, 0.8]]])
def test_of_two_values_only_the_first_needs_a_probability(output):
    model = cmn.Model(program("nn(lamp(2, x), [on, off])."), {"lamp": nn.Identity()})
    result = model("lamp(I, x, V)", x=torch.tensor([output]))
    assert result.probabilities[0].tolist() == pytest.approx([0.3, 0.7, 0.8, 0.2])


@pytest.mark.parametrize(
    "semantics", ["top-k", "product", "min-max", "lukasiewicz", "crisp", "pln"]
)
def test_every_semantics_gives_the_degree_of_its_problog_twin(semantics):
    twin = cmn.Program.from_text("0.8::a. 0.7::b. 0.2::c. both :- a, b. ok :- both, \\+ c.")
    rules = program("0.8 a. 0.7 b. 0.2 c. both :- a, b. :- c.")
    expected = solved(twin, "ok", semantics=semantics)["ok"]
    assert solved(rules, "both", semantics=semantics) == pytest.approx({"both": expected})


def test_notations_see_each_other(tmp_path):
    (facts := tmp_path / "a.pl").write_text(
        "edge(a, b). 0.5::edge(b, c). edge('New York', a). far :- reach(a, c)."
    )
    (first := tmp_path / "b.LP").write_text("reach(X, Y) :- edge(X, Y).")
    (second := tmp_path / "c.lp").write_text("reach(X, Z) :- reach(X, Y), edge(Y, Z).")
    rules = cmn.Program.from_file(facts, first, second)
    assert solved(rules, "far") == pytest.approx({"far": 0.5})
    assert solved(rules, ':- not reach("New York", b).') == {'reach("New York",b)': 1}
    assert not list(problems(rules))
    facts.write_text("edge(X, X) :- node(X).")
    with pytest.raises(cmn.StudioError, match=r"b.LP:1:1: edge/2 has a rule in a.pl"):
        cmn.Program.from_file(facts, first, second)


def test_a_file_reads_the_same_however_it_is_saved(tmp_path):
    text = '% größer\n#const n = 2.\n%* a %* b *% *%\nname("é%", n).\n0.25 a; 0.75 b.\nc :- a.'
    (path := tmp_path / "é.lp").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    rules = cmn.Program.from_file(path)
    assert solved(rules, ':- not c. :- not name("é%", n)') == {'c, name("é%",2)': 0.25}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a :- b", "1:7: syntax error, unexpected end; is a full stop missing"),
        ('% é\na("é"). b c.', "2:11: syntax error"),
        ("é.", "1:1: 'é' can stand only in a quoted string"),
        ("a.\nb(1). c(X) :- not b(X).", "2:7: the variable X is unsafe"),
        ('a. #include "b.lp".', "1:4: #include is not supported"),
        ("#script (python)\nprint(1)\n#end.", "1:1: #script is not supported"),
        ("a(@f(1)).", "1:3: @ functions are not supported"),
        (":~ a. [1@1]", "1:1: weak constraints are not supported"),
        ("#program step(t).", "1:1: only #program base"),
        ("a(3000000000).", "1:3: an integer is at most"),
        pytest.param(f"a({'1+' * 50_000}1).", "1:4004: .* 2,000 operators", id="long sum"),
        ("a. %* b", "1:4: this comment is never closed"),
        ("0,6 a; 0,4 b.", "1:1: write a probability with a decimal point"),
        ("0.7 a; 0.4 b.", "1:1: .* sum to 1.1"),
        ("0.5 a :- b.", "1:1: .* has no body"),
        ("nn(m(1, a), [1]).", "1:1: .* at least two values"),
        ("{ x }. nn(m(1, a), [1, 2]) :- x.", "1:8: the body of an nn atom must follow from facts"),
        ("nn(m(1, a), [1, 2, 3]). m(0, a, 1).", r"1:25: .* write :- not m\(0,a,1\)"),
        ('a("x"). a(x).', "1:9: .* would be one atom"),
        ("a.\np(1..1000000000).", "2:1: grounding passes the limit of 200,000 rules"),
    ],
)
def test_a_fault_is_named_and_located(text, message):
    with pytest.raises(cmn.StudioError, match=f"^a.lp:{message}"):
        program(text)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (":- not p(X).", "1:1: the variable X is unsafe"),
        (":- p(1). p(2).", "1:10: an observation has only constraints"),
        (":- #sum { X : p(X) } > 1.", "1:4: an aggregate other than a plain #count"),
    ],
)
def test_a_fault_in_an_observation_is_located(query, message):
    with pytest.raises(cmn.StudioError, match=f"^query:{message}"):
        solved(program("p(1)."), query)


def test_grounding_that_yields_nothing_is_stopped_and_can_be_cancelled(monkeypatch):
    watcher = Watcher(lambda _: None)
    watcher.cancelled.set()
    with watched_by(watcher), pytest.raises(Cancelled):
        program(ENDLESS_JOIN)
    monkeypatch.setattr(process, "SECONDS", 0.2)
    with pytest.raises(BudgetError, match=r"a.lp:3:1: grounding passes the limit of 0.2 s"):
        program(ENDLESS_JOIN)


def test_too_many_models_refuse_a_probability_but_not_the_best_model():
    rules = program("0.9 a. ok.\n{ p(1..30) }.\n:- p(X), p(X + 1), p(X + 2), a.")
    with pytest.raises(BudgetError, match=r"a.lp:2:1: .* more than 10,000"):
        solved(rules, "ok")
    (best,) = cmn.Model(rules).most_probable(":- not p(7).")
    assert {"a", "p(7)"} <= set(best.atoms)
    assert not best.counted
    assert "upper bound" in best.caveats[0]


def test_a_shown_term_is_refused_by_name():
    with pytest.raises(cmn.StudioError, match=r"a.lp:2:1: #show with a term is not supported"):
        program("0.6 h. p(1..2). #show.\n#show q(X) : p(X), h.")


def test_the_most_probable_model_obeys_evidence():
    model = cmn.Model(program("0.3 h. g :- h. evidence(g). query(h)."))
    (best,) = model.most_probable()
    assert (best.atoms, best.probability) == (("g", "h"), pytest.approx(0.3))
    assert not model.most_probable(":- h.")[0].found
    assert cmn.Model(program("0.8 h. evidence(h, false).")).most_probable()[0].atoms == ()


def test_a_constant_has_its_value_in_a_goal():
    rules = program("#const n=2. 0.5 h. p(n) :- h. n :- h.")
    for query in ("p(n)", "p(_X), _X =< n", "\\+ p(n)", "\\+ n", "count(X, p(X), 1)", ":- p(n)."):
        assert list(solved(rules, query).values()) == pytest.approx([0.5]), query


def test_each_sample_may_have_its_own_observation():
    model = cmn.Model(program("nn(m(1, x), [a, b, c])."), {"m": nn.Identity()})
    x = torch.tensor([[0.5, 0.3, 0.2]] * 3)
    found = model.most_probable([None, ":- m(0, x, a).", "m(0, x, c)"], x=x)
    assert [best.probability for best in found] == pytest.approx([0.5, 0.3, 0.2])
    for wrong in (["m(0, x, c)"], [1, 2, 3], 7):
        with pytest.raises(cmn.StudioError, match="one for each sample"):
            model.most_probable(wrong, x=x)


def test_an_atom_in_no_head_gets_a_note():
    rules = program(
        "0.5 h. #defined e/0. {c} :- e. b(X) :- c, X = 1..0.\na :- h, not typo, not b(1)."
    )
    note = "typo/0 in a.lp:2 is in no rule's head, so it is always false"
    assert cmn.Model(rules).most_probable()[0].caveats == [note]


def test_a_text_without_a_name_hints_at_the_ending():
    with pytest.raises(cmn.StudioError, match=r"give it a name that ends in \.lp"):
        cmn.Program.from_text("0.6 heads; 0.4 tails.")
