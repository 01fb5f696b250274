"""Projects under pln, and the weights that they learn in rules."""

import math
from importlib.resources import files

import pytest
import torch
from safetensors.torch import load_file

import cmn_studio as cmn
from cmn_studio.project import commands

CALM = "stv(t(0.6), 0.8)::calm(X) :- color(X, green).\n"
GREEN = math.exp(5) / (math.exp(5) + 2)
"""What the strips' network says of a green square."""


def write(project, text):
    commands.write_knowledge(project.store, "more.pl", text)


def test_the_tree_names_each_formula_and_puts_the_kept_conclusion_first(project):
    rules = (files("cmn_resources") / "examples/deduction.pl").read_text()
    write(project, rules + "stv(0.99, 0.1)::is_a(owl, flier).\n" + CALM)
    why = project.explain("is_a(owl, flier), calm(_X)", "rgb.png", proofs=2, semantics="pln")
    nodes = why.tree.nodes
    link, calm = (nodes[name] for name in nodes[why.tree.root].proofs[0].children)
    assert (link.probability, link.confidence) == pytest.approx((0.75, 0.63))
    assert [p.rule for p in link.proofs] == ["deduction", "stv(0.99, 0.1) :: is_a(owl, flier)."]
    assert [
        (nodes[n].term, nodes[n].kind, nodes[n].confidence) for n in link.proofs[0].children
    ] == [
        ("is_a(owl, bird)", "fact", 0.8),
        ("is_a(bird, flier)", "fact", 0.7),
        *((f"concept({name})", "fact", 0.9) for name in ("owl", "bird", "flier")),
    ]
    assert calm.proofs[0].rule.startswith("modus ponens: stv(t(0.6), 0.8) :: calm(X)")
    assert why.steps[0].attention["o1"] == pytest.approx(0.6 * GREEN + 0.2 * (1 - GREEN))
    revised = project.explain("is_a(owl, flier)", "rgb.png", semantics="pln+revision").tree
    assert revised.nodes[revised.root].revised


def test_the_gradient_flow_is_that_of_modus_ponens(project):
    write(project, CALM)
    flow = project.gradient_flow("calm(o1)", "rgb.png", "yes", semantics="pln")
    strength = 0.6 * GREEN + 0.2 * (1 - GREEN)
    assert flow.loss == pytest.approx(-math.log(strength))
    assert {fact.module: fact.gradient for fact in flow.facts} == pytest.approx(
        {"rule_weights": -GREEN / strength, "color_net": -0.4 * (1 - GREEN) / strength}, rel=1e-4
    )
    modules = project._situations.modules
    model = cmn.Model(
        cmn.Program.from_text(f"nn(n, [X], V, [red, green, blue]) :: color(X, V). {CALM}"),
        {"n": modules["color_net"]},
        "pln",
    )
    log = model("calm(x)", x=torch.tensor([[0.0, 1, 0]])).log_probabilities
    (by_layer,) = torch.autograd.grad(log, list(modules["color_net"].parameters()))
    norms = {module.name: module.norm for module in flow.modules}
    assert norms["color_net"] == pytest.approx(by_layer.norm().item(), rel=1e-4)


def test_all_images_at_once_agree_with_each_alone(project):
    write(project, CALM)
    hits = project.retrieve("calm(o1)", semantics="pln")
    for hit in hits:
        (alone,) = project.ask("calm(o1)", hit.image, semantics="pln")[0].answers
        assert (hit.probability, hit.confidence) == pytest.approx((alone.probability, 0.8))
    assert [match.name for match in project.matches("calm(X)", "rgb.png", semantics="pln")] == [
        "o1"
    ]


def test_a_deduced_value_can_be_the_right_answer(project):
    write(project, "0.9::is_a(red, warm). 0.9::is_a(warm, nice).")
    assert project.correct("is_a(red, X)", "rgb.png", "nice", "pln") == "nice"
    assert project.gradient_flow("is_a(red, X)", "rgb.png", "nice", semantics="pln").loss > 0


@pytest.mark.parametrize("semantics", ["auto", "pln"])
def test_a_rules_weight_trains_and_survives_edits(project, tmp_path, semantics):
    def weight():
        return {module.name: module.values for module in project.modules()}["rule_weights"]

    write(project, CALM)
    greens = [("rgb", "o1"), ("grr", "o0"), ("gbg", "o0"), ("gbg", "o2")]
    for number, (strip, region) in enumerate(greens):
        project.correct(f"calm({region})", f"{strip}.png", "no" if number else "yes")
    run = project.fine_tune(semantics=semantics)
    assert run.modules == ("rule_weights",)
    assert run.learnt == {"calm(X)": pytest.approx(0.27, abs=0.02)}  # One in four, held back a bit.
    assert weight() == {"calm(X)": 0.6}
    project.keep(run)
    write(project, f"t(_)::other.\n\n{CALM}")
    assert weight() == {"other": 0.5, **run.learnt}
    for facts in ("modules", "both"):
        (answer,) = project.ask("calm(o1)", "rgb.png", facts=facts)[0].answers
        assert answer.probability == pytest.approx(run.learnt["calm(X)"] * GREEN)
    project.export(tmp_path / "out.safetensors", "weights")
    assert any(key.startswith("rule_weights.") for key in load_file(tmp_path / "out.safetensors"))
    project.restore()
    assert weight()["calm(X)"] == 0.6


def test_the_formula_trains_beside_a_label(project):
    def blue():
        return project.ask("color(o2, blue)", "rgb.png")[0].answers[0].probability

    write(project, "0.9::calm(X) :- color(X, green).")
    project.correct("calm(o0)", "rgb.png", "yes")
    project.correct("color(o2, C)", "rgb.png", "blue")
    semantics, before = "pln+learnable", blue()
    assert [module.name for module in project.modules(semantics="pln")] == ["color_net"]
    assert project.ask("calm(o0)", "rgb.png", semantics=semantics)[0].best == "no"
    project.keep(project.fine_tune(["modus_ponens", "color_net"], steps=300, semantics=semantics))
    (after,) = project.ask("calm(o0)", "rgb.png", semantics=semantics)[0].answers
    assert after.probability > 0.3
    assert blue() > 2 * before


def test_an_inspected_model_brings_its_learnt_weights(tmp_path):
    program = cmn.Program.from_file(files("cmn_resources") / "examples/modus_ponens.pl")
    net = torch.nn.Sequential(torch.nn.Linear(2, 1), torch.nn.Sigmoid())
    model, thing = cmn.Model(program, {"apple_net": net}, "pln+learnable"), torch.ones(2)
    for parameter in (*model.weights.parameters(), model.modus_ponens.weights):
        parameter.data += 0.25
    expected = model("green(thing)", thing=thing[None]).probabilities.item()
    data = [{"thing": thing}]
    with cmn.inspect(model, data, "green(thing)", project=tmp_path / "p", window=False) as project:
        (result,) = project.ask("green(thing)", semantics="pln+learnable")
        assert result.answers[0].probability == pytest.approx(expected)
        project.export(tmp_path / "out.safetensors", "weights")
    net.load_state_dict(load_file(tmp_path / "out.safetensors"))


def test_the_formula_is_a_module_only_where_it_is_learnt(project):
    write(project, CALM)
    for semantics in ("auto", "pln", "pln+learnable"):
        flow = project.gradient_flow("calm(o1)", "rgb.png", "yes", semantics=semantics)
        assert ("modus_ponens" in [m.name for m in flow.modules]) == ("learnable" in semantics)
