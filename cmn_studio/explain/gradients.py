"""The gradient of an expected answer's loss, from rules through facts down to layers."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cmn_studio.engine.graph import Atom, Choice, Leaf, Node, breadth_first, children
from cmn_studio.engine.inference import EXACT, PRODUCT, Inference
from cmn_studio.engine.questions import Posed
from cmn_studio.engine.semantics import Budget, learns_formula
from cmn_studio.explain.tensors import shortened
from cmn_studio.explain.views import (
    FactGradient,
    GradientFlow,
    Health,
    ParameterGradient,
    RuleGradient,
    Suspect,
)
from cmn_studio.logic.bookkeeping import SHARE
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import indicator
from cmn_studio.modules.devices import threads_for
from cmn_studio.modules.learnable import MODUS_PONENS, RULE_WEIGHTS
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax.writer import write, write_clause

GRADIENT_BUDGET = Budget(1 << 19, 16)
MAX_RULES = 12
VANISHING, EXPLODING = 1e-7, 1e4


class Belief(NamedTuple):
    """A choice's weights, and the derivative of ``log P`` by each before they are normalised."""

    choice: Choice
    prior: list[float]
    slopes: list[float]

    @property
    def pull(self) -> list[float]:
        """The derivatives after normalising, which no skipped level of a diagram can bias."""
        mean = sum(p * slope for p, slope in zip(self.prior, self.slopes, strict=True))
        return [slope - mean for slope in self.slopes]

    @property
    def posterior(self) -> list[float]:
        """By Bayes' rule. Only an approximate gradient can lead outside 0 to 1."""
        moved = (p * (1 + pull) for p, pull in zip(self.prior, self.pull, strict=True))
        return [min(max(p, 0.0), 1.0) for p in moved]

    @property
    def shift(self) -> float:
        return sum(abs(a - b) for a, b in zip(self.prior, self.posterior, strict=True)) / 2


def beliefs(choices: Sequence[Choice], weights: Tensor, slopes: Tensor) -> list[Belief]:
    priors, flat_slopes = weights[0].tolist(), slopes[0].tolist()
    found, start = [], 0
    for choice in choices:
        span = slice(start, start := start + choice.size)
        found.append(Belief(choice, priors[span], flat_slopes[span]))
    return found


def owner(choice: Choice) -> str | None:
    """The module that training would change."""
    return RULE_WEIGHTS if choice.clause.learnable else choice.module


@torch.enable_grad()
def gradient_flow(situation: Situation, query: str, expected: str, semantics: str) -> GradientFlow:
    situation = situation.under(semantics)
    posed = situation.pose(query)
    target = posed.options.get(expected, Atom("fail", ()))
    # Under crisp a wrong answer is impossible, which would leave nothing to show.
    before = ", before crisp's rounding" if semantics == "crisp" else ""
    semantics = "auto" if before else semantics
    inference = _inference(situation, posed, target, semantics)
    method = inference.method + before
    feed = situation.feed(inference.choices)
    weights = feed.weights()
    weights = weights if weights.requires_grad else weights.requires_grad_()
    log = inference(feed.replacing(weights)).log_probabilities[0, 0]
    if log == -math.inf:
        return GradientFlow(expected, None, method, (), (), (), ())
    trainable = [p for m in situation.modules.values() for p in m.parameters() if p.requires_grad]
    with threads_for(situation.modules.values()):
        slopes, *by_parameter = torch.autograd.grad(log, [weights, *trainable], allow_unused=True)
    ranked = sorted(beliefs(inference.choices, weights, slopes), key=lambda b: -b.shift)
    ranked = [belief for belief in ranked if _can_be_wrong(situation, belief.choice)]
    facts = {belief.choice: _fact(situation, belief) for belief in ranked}
    rule_semantics = "product" if inference.method == PRODUCT else semantics
    rules = [
        RuleGradient(
            write_clause(clause),
            clause.position,
            _rule_gradient(situation, query, expected, rule_semantics, clause, log.item()),
            tuple(fact.term for choice, fact in facts.items() if choice in read),
        )
        for clause, read in list(_rules_used(target).items())[:MAX_RULES]
    ]
    gradients = dict(zip(trainable, by_parameter, strict=True))
    modules = [
        _module(name, module, gradients)
        for name, module in situation.modules.items()
        if name != MODUS_PONENS or learns_formula(semantics)
    ]
    return GradientFlow(
        expected,
        max(-log.item(), 0.0),
        method,
        tuple(sorted(rules, key=lambda rule: -abs(rule.gradient))),
        tuple(facts.values()),
        tuple(sorted(modules, key=lambda module: -module.norm)),
        tuple(_suspect(situation, belief) for belief in ranked if belief.shift > 1e-9),
    )


def _inference(situation: Situation, posed: Posed, target: Atom, semantics: str) -> Inference:
    budget = None if semantics == EXACT else GRADIENT_BUDGET
    return situation.settle(Inference([target], posed.given, semantics, budget, smooth=True))


def _can_be_wrong(situation: Situation, choice: Choice) -> bool:
    is_divisor = indicator(choice.atoms[0])[0] == SHARE
    return not (is_divisor or choice.is_geometry or situation.labelling.allowed(choice))


def _fact(situation: Situation, belief: Belief) -> FactGradient:
    """Of a choice, show the value that the loss would raise most."""
    choice, value = belief.choice, 0
    if len(choice.atoms) == 1:
        slope = belief.slopes[0] - belief.slopes[-1]
    else:
        gains = [
            after - before for before, after in zip(belief.prior, belief.posterior, strict=True)
        ]
        value = max(range(len(choice.atoms)), key=gains.__getitem__)
        slope = belief.pull[value]
    atom = choice.atoms[value]
    term, regions = write(shortened(atom), spaced=True), situation.regions_in(atom)
    return FactGradient(term, belief.prior[value], -slope, owner(choice), regions)


def _suspect(situation: Situation, belief: Belief) -> Suspect:
    """Of a choice, name the value that is believed now."""
    value = max(range(len(belief.choice.atoms)), key=belief.prior.__getitem__)
    atom = belief.choice.atoms[value]
    before, after = belief.prior[value], belief.posterior[value]
    term = write(shortened(atom))
    return Suspect(term, before, after, owner(belief.choice), situation.regions_in(atom))


def _is_rule(clause: Clause) -> bool:
    return clause.body is not None and clause.is_written and not clause.neural


def _rules_used(target: Atom) -> dict[Clause, set[Choice]]:
    """Each rule in the proof graph, nearest first, with the choices that it reads itself."""
    bodies: dict[Clause, list[Node]] = {}
    first: dict[object, Clause] = {}
    for node in breadth_first([target]):
        for clause, _, premises in node.derivations if type(node) is Atom else ():
            if _is_rule(clause):
                bodies.setdefault(first.setdefault(clause.statement, clause), []).extend(premises)
    return {clause: set(_choices_read(premises)) for clause, premises in bodies.items()}


def _choices_read(premises: list[Node]) -> Iterator[Choice]:
    seen = set(premises)
    for node in (pending := list(seen)):
        if type(node) is Leaf:
            yield node.choice
        elif type(node) is not Atom or not any(_is_rule(way[0]) for way in node.derivations):
            pending.extend(fresh := set(children(node)) - seen)
            seen |= fresh


@torch.no_grad()
def _rule_gradient(
    situation: Situation, query: str, expected: str, semantics: str, rule: Clause, log: float
) -> float:
    """P is linear in the chance that the whole rule is in force: two points give the slope."""
    muted = Posed(situation.grounder.without(rule), query)
    inference = _inference(
        situation, muted, muted.options.get(expected, Atom("fail", ())), semantics
    )
    without = inference(situation.feed(inference.choices)).log_probabilities[0, 0]
    return float((without - log).clamp(max=700).expm1())


def _module(
    name: str, module: nn.Module, gradients: Mapping[nn.Parameter, Tensor | None]
) -> ParameterGradient:
    layers = tuple(
        ParameterGradient(path or name, *_health(own, gradients))
        for path, layer in module.named_modules()
        if (own := list(layer.parameters(recurse=False)))
    )
    return ParameterGradient(name, *_health(list(module.parameters()), gradients), layers)


def _health(
    parameters: Sequence[nn.Parameter], gradients: Mapping[nn.Parameter, Tensor | None]
) -> tuple[float, Health]:
    if not any(parameter.requires_grad for parameter in parameters):
        return 0.0, "frozen"
    reached = [g for parameter in parameters if (g := gradients.get(parameter)) is not None]
    if not any(gradient.any() for gradient in reached):
        return 0.0, "unreached"
    norm = math.hypot(*(float(gradient.double().norm()) for gradient in reached))
    return norm, "vanishing" if norm < VANISHING else "flowing" if norm < EXPLODING else "exploding"
