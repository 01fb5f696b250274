import itertools
import math
from dataclasses import replace

import pytest

from cmn_studio.errors import Position
from cmn_studio.explain.views import FactGradient, GradientFlow, ParameterGradient, RuleGradient
from cmn_studio.ui.graphs import GradientView
from cmn_studio.ui.graphs.edge import Edge
from tests.ui.graphs.pointer import card, click, record, shown, titles

PLACE = Position("rules.pl", 7, 1)
RULE = "warm(X) :- color(X, red)."
FACTS = (
    FactGradient("color(o1, red)", 0.2, -4.0, "color_net", ("o1",)),
    FactGradient("shape(o2, cube)", 0.7, 1.0, "shape_net", ("o2",)),
    *(FactGradient(f"size(o{n}, large)", 0.5, 0.01, "size_net", (f"o{n}",)) for n in range(3, 10)),
)
LAYERS = (ParameterGradient("hidden", 3.0, "flowing"), ParameterGradient("out", 1e-9, "vanishing"))
FLOW = GradientFlow(
    expected="red",
    loss=1.61,
    method="exact",
    rules=(RuleGradient(RULE, PLACE, -1.0, ("color(o1, red)",)),),
    facts=FACTS,
    modules=(
        ParameterGradient("color_net", 3.0, "flowing", LAYERS),
        ParameterGradient("shape_net", 0.0, "frozen"),
        ParameterGradient("size_net", math.inf, "exploding"),
        ParameterGradient("left_net", 0.0, "unreached"),
    ),
    suspects=(),
)


@pytest.fixture
def view(qtbot):
    view = shown(qtbot, GradientView())
    view.show_flow(FLOW, {})
    return view


def arriving(view, title):
    """The edge that ends on a card's left side."""
    box = card(view, title).box
    edges = [item for item in view.scene().items() if isinstance(item, Edge)]
    ends = {edge: edge.path.currentPosition() for edge in edges}
    return next(
        e for e, end in ends.items() if (end.x(), end.y()) == (box.left(), box.center().y())
    )


def test_edges_show_sign_and_size_without_colour(view):
    up, down = arriving(view, "color(o1, red)").stroke, arriving(view, "shape(o2, cube)").stroke
    assert (up.dashed, down.dashed) == (False, True)
    assert up.width > down.width
    assert card(view, "color(o1, red)").content.details[0].startswith("▲ −4.00")


def test_a_fact_that_no_rule_reads_hangs_from_the_loss(view):
    rule_left = card(view, RULE).x()
    assert arriving(view, "shape(o2, cube)").path.pointAtPercent(0).x() < rule_left
    assert arriving(view, "color(o1, red)").path.pointAtPercent(0).x() > rule_left


def test_health_method_and_legend_are_in_words(view):
    health = [card(view, module.name).content.details[0].split()[0] for module in FLOW.modules]
    assert health == ["flowing", "frozen", "exploding", "unreached"]
    assert card(view, "out").content.details == ("vanishing",)
    assert "exact" in card(view, "Loss −log P(red)").content.details[0]
    assert [note.text for note in view.footer.notes[:2]] == ["▲ pulled up", "▼ pushed down"]


def test_small_facts_and_layers_fold(view):
    assert "size(o9, large)" not in titles(view)
    click(view, "Show 4 more facts")
    click(view, "color_net", fold=True)
    assert "size(o9, large)" in titles(view)
    assert "hidden" not in titles(view)


def test_cards_fit_the_panel_without_overlap(view):
    boxes = [each.box for each in view.cards.values()]
    assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))
    assert not view.horizontalScrollBar().isVisible()


def test_clicks_select_regions_modules_and_rules(view):
    regions, modules = record(view.regions_selected), record(view.module_selected)
    sources = record(view.source_requested)
    click(view, "color(o1, red)")
    click(view, "shape_net")
    click(view, RULE, double=True)
    assert (regions, modules, sources) == ([(("o1",),)], [("shape_net",)], [(PLACE,)])


def test_regions_light_their_facts(view):
    view.highlight_regions({"o2"})
    assert [each.content.title for each in view.cards.values() if each.is_lit] == [FACTS[1].term]


def test_an_impossible_answer_says_that_nothing_flows(view):
    view.show_flow(replace(FLOW, loss=None), {})
    (loss,) = view.cards.values()
    assert "no gradient flows" in loss.content.details[0]
    view.show_flow(None, {})
    assert view.is_empty()
