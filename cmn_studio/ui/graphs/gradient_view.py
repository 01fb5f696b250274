"""Gradient flow: from the loss through rules and facts to modules and their layers."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QWidget

from cmn_studio.explain.views import FactGradient, GradientFlow, ParameterGradient, RuleGradient
from cmn_studio.studio.numbers import counted, gradient_text, probability_text, size_text
from cmn_studio.ui.graphs.card import Card, Content
from cmn_studio.ui.graphs.card_view import CardView
from cmn_studio.ui.graphs.edge import Stroke, curve, elbows
from cmn_studio.ui.graphs.footer import Note

FIRST_SHOWN = {"rule": 2, "fact": 5}
_PAGE = 10
_GAP = 4.0
_LANE = 8.0
_MAX_LANES = 4
_MODULE_SHARE = 0.35
_MODULE_GAP = 20.0
_THINNEST, _THICKEST = 1.0, 4.0
_HEALTH = {
    "flowing": "Gradient arrives here, so training will change it.",
    "frozen": "Its weights are not trained.",
    "unreached": "This answer does not depend on it.",
    "vanishing": "The gradient is too small to change it.",
    "exploding": "The gradient is so large that training may diverge.",
}
_AILING = ("vanishing", "exploding")
_LEGEND = (
    Note("▲ pulled up", Stroke("accent", 2.5)),
    Note("▼ pushed down", Stroke("warning", 2.5, dashed=True)),
    Note("wider is stronger"),
)


class GradientView(CardView):
    """Rules stand under the loss, and under them the facts with the modules alongside."""

    regions_selected = Signal(object)
    module_selected = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        self._flow: GradientFlow | None = None
        self._shown = dict(FIRST_SHOWN)
        self._unfolded: dict[str, bool] = {}
        hint = "Run a query and choose the right answer to see where its gradient goes."
        super().__init__("Gradient flow", hint, parent)

    def show_flow(self, flow: GradientFlow | None, crops: Mapping[str, QPixmap]) -> None:
        is_new = flow is None or self._flow is None or flow.expected != self._flow.expected
        self._flow, self.crops = flow, crops
        if is_new:
            self._shown = dict(FIRST_SHOWN)
            self.set_current(None)
        self.set_notes(_LEGEND if flow and flow.loss is not None else ())
        self.redraw()
        if is_new:
            self.scroll_to_start()

    def populate(self, width: float) -> None:
        if (flow := self._flow) is None:
            return
        loss = self.add_card("loss", _loss_content(flow), QPointF(), width)
        if flow.loss is None:
            return
        facts = flow.facts[: self._shown["fact"]]
        rules = sorted(flow.rules, key=partial(_rule_order, facts))[: self._shown["rule"]]
        left = 2 * _LANE + 2
        top = self._add_rules(flow, rules, loss, left, width)
        lanes = min(len(rules), _MAX_LANES)
        indent, column = left + lanes * _LANE + _LANE * bool(lanes), round(width * _MODULE_SHARE)
        self._add_facts(flow, facts, QPointF(indent, top), width - indent - column - _MODULE_GAP)
        self._add_modules(flow, facts, QPointF(width - column, top), column)
        self._join_facts(rules, facts, loss)

    def _add_rules(
        self,
        flow: GradientFlow,
        rules: Sequence[RuleGradient],
        loss: Card,
        left: float,
        width: float,
    ) -> float:
        last, largest = loss, _largest([rule.gradient for rule in rules])
        if rules:
            last = self._add_below(
                last, "rules", Content("Rules", style="plain"), left, width - left
            )
        for index, rule in enumerate(rules):
            # Each rule steps in, which leaves those above it a lane down to their facts.
            x = left + min(index, _MAX_LANES - 1) * _LANE
            hint = f"Derivative of the loss by a weight on this rule: {rule.gradient:.6g}"
            content = Content(
                rule.rule, gradient_text(rule.gradient), position=rule.position, hint=hint
            )
            last = self._add_below(last, f"rule {index}", content, x, width - x)
            self._hang(loss, _LANE, last, _stroke(rule.gradient, largest))
        last = self._add_more(last, "rule", len(flow.rules) - len(rules))
        return last.box.bottom() + _GAP

    def _add_facts(
        self, flow: GradientFlow, facts: Sequence[FactGradient], corner: QPointF, width: float
    ) -> None:
        heading = "Facts" if facts else "No uncertain fact bears on it"
        last = self.add_card("facts", Content(heading, style="plain"), corner, width)
        for index, fact in enumerate(facts):
            last = self._add_below(last, f"fact {index}", _fact_content(fact), corner.x(), width)
            last.on_click = partial(self.regions_selected.emit, fact.regions)
        self._add_more(last, "fact", len(flow.facts) - len(facts))

    def _add_modules(
        self, flow: GradientFlow, facts: Sequence[FactGradient], corner: QPointF, width: float
    ) -> None:
        if not flow.modules:
            return
        last = self.add_card("modules", Content("Modules", "norm", style="plain"), corner, width)
        # In the order of their facts, so that few edges cross.
        order = [fact.module for fact in facts]
        ranked = sorted(
            flow.modules, key=lambda m: order.index(m.name) if m.name in order else len(order)
        )
        for module in ranked:
            unfolded = self._unfolded.get(module.name, module is flow.modules[0])
            content = _module_content(module, unfolded)
            last = self._add_below(last, f"module {module.name}", content, corner.x(), width)
            last.on_click = partial(self.module_selected.emit, module.name)
            if module.layers:
                last.on_fold = partial(self._fold, module.name, not unfolded)
            largest = _largest([layer.norm for layer in module.layers])
            for layer in module.layers if unfolded else ():
                key, content = f"layer {module.name} {layer.name}", _layer_content(layer, largest)
                last = self._add_below(last, key, content, corner.x() + _LANE, width - _LANE)

    def _join_facts(
        self, rules: Sequence[RuleGradient], facts: Sequence[FactGradient], loss: Card
    ) -> None:
        largest = _largest([fact.gradient for fact in facts])
        for index, fact in enumerate(facts):
            card, stroke = self.cards[f"fact {index}"], _stroke(fact.gradient, largest)
            readers = [self.cards[f"rule {n}"] for n, r in enumerate(rules) if fact.term in r.facts]
            for reader in readers:
                self._hang(reader, _LANE / 2, card, stroke)
            if not readers:
                self._hang(loss, _LANE, card, stroke)
            if module := self.cards.get(f"module {fact.module}"):
                start = QPointF(card.box.right(), card.box.center().y())
                self.add_edge(curve(start, QPointF(module.x(), module.box.center().y())), stroke)

    def _hang(self, parent: Card, inset: float, child: Card, stroke: Stroke) -> None:
        """The trunk is shared by branches of either sign, so only the branch is styled."""
        x, y = parent.x() + inset, child.box.center().y()
        self.add_edge(elbows([QPointF(x, parent.box.bottom()), QPointF(x, y)]), Stroke())
        self.add_edge(elbows([QPointF(x, y), QPointF(child.x(), y)]), stroke)

    def _add_below(self, above: Card, key: str, content: Content, x: float, width: float) -> Card:
        gap = 1.0 if above.content.style == "plain" and above.content.bar is None else _GAP
        return self.add_card(key, content, QPointF(x, above.box.bottom() + gap), width)

    def _add_more(self, above: Card, noun: str, hidden: int) -> Card:
        if not hidden:
            return above
        content = Content(f"Show {counted(hidden, noun)}", style="link")
        card = self._add_below(
            above, f"more {noun}s", content, above.x() + _LANE, above.rect.width() - _LANE
        )
        card.on_click = partial(self._show_more, noun)
        return card

    def _show_more(self, noun: str) -> None:
        self._shown[noun] += _PAGE
        self.redraw()

    def _fold(self, module: str, unfolded: bool) -> None:
        self._unfolded[module] = unfolded
        self.redraw()


def _rule_order(facts: Sequence[FactGradient], rule: RuleGradient) -> tuple[float, int]:
    """Every rule that an answer cannot do without has the same gradient, so ties are common."""
    read = (index for index, fact in enumerate(facts) if fact.term in rule.facts)
    return -round(abs(rule.gradient), 2), next(read, len(facts))


def _largest(numbers: Sequence[float]) -> float:
    return max((abs(number) for number in numbers if math.isfinite(number)), default=0) or 1.0


def _share(number: float, largest: float) -> float:
    return abs(number) / largest if math.isfinite(number) else 1.0


def _stroke(gradient: float, largest: float) -> Stroke:
    width = _THINNEST + (_THICKEST - _THINNEST) * _share(gradient, largest)
    if gradient > 0:
        return Stroke("warning", width, dashed=True)
    return Stroke("accent" if gradient < 0 else "line", width)


def _loss_content(flow: GradientFlow) -> Content:
    title, method = f"Loss −log P({flow.expected})", f"Method: {flow.method}"
    if flow.loss is None:
        details = (
            "This answer has no proof, so no gradient flows.",
            "Check the rules and the regions.",
            method,
        )
        return Content(title, "∞", details, style="strong", warns=True)
    return Content(title, size_text(abs(flow.loss)), (method,), style="strong")


def _fact_content(fact: FactGradient) -> Content:
    detail = f"{gradient_text(fact.gradient)}  p {probability_text(fact.probability)}"
    hint = f"Derivative of the loss by this fact's probability: {fact.gradient:.6g}"
    return Content(fact.term, details=(detail,), regions=fact.regions, hint=hint)


def _module_content(module: ParameterGradient, unfolded: bool) -> Content:
    norm = "" if module.health in ("frozen", "unreached") else f" {size_text(module.norm)}"
    return Content(
        module.name,
        details=(f"{module.health}{norm}",),
        warns=module.health in _AILING,
        unfolded=unfolded if module.layers else None,
        hint=_HEALTH[module.health],
    )


def _layer_content(layer: ParameterGradient, largest: float) -> Content:
    return Content(
        layer.name,
        size_text(layer.norm),
        () if layer.health == "flowing" else (layer.health,),
        bar=_share(layer.norm, largest),
        style="plain",
        warns=layer.health in _AILING,
        hint=_HEALTH[layer.health],
    )
