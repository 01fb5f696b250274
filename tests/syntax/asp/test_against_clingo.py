"""Random programs, against clingo's own enumeration of each assignment's stable models."""

import math
import random
from itertools import product

import clingo
import pytest
import torch

import cmn_studio as cmn

ATOMS = ["a", "b", "c", "d", "p(1)", "p(2)", "-a"]
RANDOM = {
    ("m(0,x,u)", "m(0,x,v)", "m(0,x,w)"): (0.5, 0.3, 0.2),
    ("m(1,x,u)", "m(1,x,v)", "m(1,x,w)"): (0.15, 0.6, 0.25),
    ("s(0,y,on)", "s(0,y,off)"): (0.7, 0.3),
    ("heads", "tails", None): (0.55, 0.35, 0.1),
}
DECLARATIONS = "nn(m(2,x),[u,v,w]). nn(s(1,y),[on,off]). 0.55 heads; @0.35 tails.\n"
INPUTS = {
    "x": torch.tensor([list(RANDOM.values())[:2]], dtype=torch.float64),
    "y": torch.tensor([[0.7]], dtype=torch.float64),
}
MODULES = {"m": torch.nn.Identity(), "s": torch.nn.Identity()}
READABLE = ATOMS + [atom for atoms in RANDOM for atom in atoms if atom]
OBSERVATIONS = [
    ":- not {0}.",
    ":- {0}, not {1}. :- not not {2}.",
    ":- m(I,x,V), m(I+1,x,V), not {0}.",
    ":- #count{{ I : m(I,x,u) ; 7 : {0} ; I : p(I) }} != 1.",
    ":- I = 1..2, not p(I), m(2-I,x,(u;w)).",
    ":- p(X), 1 <= #count{{ I,V : m(I,x,V), I < X, V != w }} < 2, not m(_,x,v).",
    ":- p(X), (-3)/X = -1, (-3)\\X = -1.",
]


def literal(rng):
    return rng.choice(["", "", "", "not ", "not ", "not not "]) + rng.choice(READABLE)


def aggregate(rng):
    elements = "; ".join(f"{rng.randint(-1, 3)},{n} : {literal(rng)}" for n in range(3))
    function, comparison = rng.choice(["sum", "count", "max"]), rng.choice(["<", ">=", "=", "!="])
    return f"#{function}{{ {elements} }} {comparison} {rng.randint(0, 3)}"


def rule(rng):
    x, y, z = rng.sample(ATOMS, 3)
    heads = [x, x, x, x, "", f"{{{x}}}", f"1 {{{x}; {y}; {z} : {literal(rng)}}} 2", f"{x}; {y}"]
    body = [literal(rng) for _ in range(rng.randint(1, 2))]
    body += [aggregate(rng)] if rng.random() < 0.25 else []
    body += [f"{rng.choice(ATOMS)} : {literal(rng)}"] if rng.random() < 0.1 else []
    return f"{rng.choice(heads)} :- {'; '.join(body)}."


def stable_models(text):
    control = clingo.Control(["0", "--warn=none", "--eq=0"])
    control.add(text)
    control.ground()
    with control.solve(yield_=True) as handle:
        return {frozenset(map(str, model.symbols(atoms=True))) for model in handle}


def weighted_models(rules, observation):
    """Each stable model's probability, and whether it meets the observation."""
    for choices in product(*(zip(*pair, strict=True) for pair in RANDOM.items())):
        text = rules + "".join(f"{atom}." for atom, _ in choices if atom)
        models = stable_models(text)
        observed = stable_models(text + observation) if models else ()
        for model in models:
            yield model, math.prod(p for _, p in choices) / len(models), model in observed


def check(seed):
    rng = random.Random(seed)
    rules = "\n".join(rule(rng) for _ in range(rng.randint(3, 9)))
    rules += "".join(f"\n{atom} :- 1 = 2." for atom in ATOMS)
    observation = OBSERVATIONS[seed % len(OBSERVATIONS)].format(*rng.sample(READABLE, 3))
    expected = list(weighted_models(rules, observation))
    model = cmn.Model(cmn.Program.from_text(DECLARATIONS + rules, "r.lp"), MODULES, "exact")
    for atom in ATOMS:
        wanted = sum(p for atoms, p, _ in expected if atom in atoms)
        assert model(atom, **INPUTS).probabilities.item() == pytest.approx(wanted), (atom, rules)
    met = {atoms: p for atoms, p, holds in expected if holds}
    found = model(observation, **INPUTS).probabilities.item()
    assert found == pytest.approx(sum(met.values())), (observation, rules)
    (best,) = model.most_probable(observation, **INPUTS)
    assert best.proved
    assert best.probability == pytest.approx(max(met.values(), default=0))
    assert best.probability == pytest.approx(met.get(frozenset(best.atoms), 0))


# In 21, clingo puts a random atom into a disjunction. In 129, a choice has a fact in its head.
# In 292, clingo loses models unless it is given --eq=0.
@pytest.mark.parametrize("seed", [*range(7), 21, 129, 292])
def test_probabilities_and_the_best_model_agree_with_enumeration(seed):
    check(seed)
