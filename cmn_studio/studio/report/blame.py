"""Whose fault an answer is: the suspects and the gradient flow."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from cmn_studio.explain.views import FactGradient, GradientFlow, ParameterGradient, Suspect
from cmn_studio.studio.estimates import probability
from cmn_studio.studio.numbers import gradient_text, size_text
from cmn_studio.studio.report.markup import Part, left_out, note, number, place, section, table, tag
from cmn_studio.studio.report.pictures import Pictures

MOST_ROWS = 15
LEAST_SHIFT = 0.001


def blame_sections(flow: GradientFlow, pictures: Pictures) -> list[Element]:
    if flow.loss is None:
        reason = f"No values of the facts give {flow.expected}, so no gradient flows."
        return [section("Suspects", tag("p", f"{reason} Look at the query and the rules."))]
    loss = note(
        f"From the loss −log P({flow.expected}) = {size_text(flow.loss)}. Method: {flow.method}. "
        "▲ means that training would pull a value up, and ▼ down."
    )
    return [_suspects(flow, pictures), section("Gradient flow", loss, *_tables(flow, pictures))]


def _suspects(flow: GradientFlow, pictures: Pictures) -> Element:
    moved = [each for each in flow.suspects if abs(each.posterior - each.prior) >= LEAST_SHIFT]
    if not moved:
        return section("Suspects", tag("p", f"No fact stands against {flow.expected}."))
    rows = [
        (*_fact(s, pictures), number(probability(s.prior)), number(probability(s.posterior)))
        for s in moved[:MOST_ROWS]
    ]
    return section(
        "Suspects",
        note(f"The facts that move most if the answer is {flow.expected}. Method: {flow.method}."),
        table(("Fact", "From", "Now", f"Given {flow.expected}"), rows),
        left_out(len(moved) - MOST_ROWS, "weaker suspects"),
    )


def _tables(flow: GradientFlow, pictures: Pictures) -> Iterator[Part]:
    rules = [
        (tag("code", rule.rule), place(rule.position), number(gradient_text(rule.gradient)))
        for rule in flow.rules[:MOST_ROWS]
    ]
    facts = [
        (*_fact(f, pictures), number(probability(f.probability)), number(gradient_text(f.gradient)))
        for f in flow.facts[:MOST_ROWS]
    ]
    yield table(("Rule", "Place", "Gradient"), rules) if rules else None
    yield left_out(len(flow.rules) - MOST_ROWS, "less affected rules")
    yield table(("Fact", "From", "Probability", "Gradient"), facts) if facts else None
    yield left_out(len(flow.facts) - MOST_ROWS, "less affected facts")
    yield table(("Module", "State", "Norm"), map(_module, flow.modules)) if flow.modules else None


def _fact(fact: Suspect | FactGradient, pictures: Pictures) -> Sequence[Part]:
    subject = tag("span.fact", pictures.crops(fact.regions), tag("code", fact.term))
    return subject, fact.module or "knowledge"


def _module(module: ParameterGradient) -> Sequence[Part]:
    layers = " · ".join(
        f"{layer.name}: {size_text(layer.norm)}"
        + f" ({layer.health})" * (layer.health != module.health)
        for layer in module.layers
        if module.health != "unreached"
    )
    name = tag("span", module.name, tag("small", layers) if layers else None)
    return name, module.health, number(size_text(module.norm))
