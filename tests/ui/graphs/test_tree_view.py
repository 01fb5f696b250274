from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette, QPixmap, QTextDocument
from PySide6.QtTest import QTest

from cmn_studio.errors import Position
from cmn_studio.explain.views import Proof, Tree, TreeNode
from cmn_studio.studio.numbers import probability_text
from cmn_studio.ui.graphs import TreeView
from tests.ui.graphs.pointer import card, click, record, shown, titles

PLACE = Position("rules.pl", 3, 1)
RULE = r"warm(X) :- color(X, red), \+ shape(X, cube)."


def rule(term, *children, against=(), proof_count=1, probability=0.5):
    proof = Proof(RULE, PLACE, {"X": "o1"}, children, against)
    return TreeNode(term, "rule", probability, (), None, (proof,), proof_count)


def seen(term, probability, *children):
    proofs = (Proof(None, None, {}, children),)
    return TreeNode(term, "module", probability, ("o1",), "some_net", proofs, 1)


def tree(*nodes, method="exact"):
    return Tree(nodes[0].term, {node.term: node for node in nodes}, method)


ROOT = rule("warm(o1)", "color(o1, red)", against=("shape(o1, cube)",), proof_count=3)
FACTS = (seen("color(o1, red)", 0.55, "object(o1)"), seen("shape(o1, cube)", 0.1, "object(o1)"))
WARM = tree(ROOT, *FACTS, seen("object(o1)", 0.999))


@pytest.fixture
def view(qtbot):
    view = shown(qtbot, TreeView())
    view.show_tree(WARM, {})
    return view


def test_the_weak_fact_stands_out_and_certain_detail_is_folded(view):
    assert titles(view) == ["warm(o1)", "color(o1, red)", "shape(o1, cube)", "Show 2 more proofs"]
    assert [each.content.title for each in view.cards.values() if each.content.warns] == [
        "color(o1, red)"
    ]
    assert card(view, "warm(o1)").content.details == (RULE, "X = o1")
    assert card(view, "shape(o1, cube)").content.details == ("✕ must not hold · some_net",)


def test_a_doubtful_object_is_not_folded_away(view):
    view.show_tree(tree(ROOT, *FACTS, seen("object(o1)", 0.6)), {})
    assert "object(o1)" in titles(view)


def test_only_the_way_to_a_doubt_starts_open(view):
    sure, unsure = rule("sure", "object(o1)", probability=0.999), rule("unsure", FACTS[0].term)
    view.show_tree(tree(rule("both", "sure", "unsure"), sure, unsure, *WARM.nodes.values()), {})
    assert titles(view) == ["both", "sure", "unsure", "color(o1, red)"]


def test_a_node_that_came_without_its_proof_can_ask_for_it(view):
    asked = record(view.unfold_requested)
    view.show_tree(tree(rule("a", "b"), replace(rule("b"), proofs=())), {})
    click(view, "Show 1 more proof")
    assert asked == [("b", 1)]


def test_a_shared_node_is_drawn_once(view):
    selected = record(view.node_selected)
    click(view, "color(o1, red)", fold=True)
    click(view, "shape(o1, cube)", fold=True)
    assert titles(view)[2:5] == ["object(o1)", "shape(o1, cube)", "↑ object(o1)"]
    click(view, "↑ object(o1)")
    assert card(view, "object(o1)").is_current
    assert selected == [(WARM.nodes["object(o1)"],)]


def test_a_cycle_ends_in_a_pointer(view):
    view.show_tree(tree(rule("a", "b"), rule("b", "a")), {})
    assert titles(view) == ["a", "b", "↑ a"]


def test_more_proofs_are_asked_for_and_then_listed(view):
    asked = record(view.unfold_requested)
    click(view, "Show 2 more proofs")
    assert asked == [("warm(o1)", 3)]
    fuller = replace(ROOT, proofs=ROOT.proofs * 3)
    view.show_tree(replace(WARM, nodes={**WARM.nodes, ROOT.term: fuller}), {})
    assert [title for title in titles(view) if "roof" in title] == [
        f"Proof {n} of 3" for n in (1, 2, 3)
    ]


def test_a_double_click_opens_the_rule(view):
    opened = record(view.source_requested)
    click(view, "warm(o1)", double=True)
    assert opened == [(PLACE,)]
    assert isinstance(opened[0][0], Position)


def test_arrow_keys_walk_and_fold(view):
    selected = record(view.node_selected)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Left):
        QTest.keyClick(view, key)
    assert [node.term for (node,) in selected] == ["warm(o1)", "color(o1, red)", "warm(o1)"]
    assert titles(view) == ["warm(o1)"]


def test_the_scroll_position_lasts_as_long_as_the_root(view):
    leaves = [seen(f"fact({n})", 0.5) for n in range(12)]
    long = tree(rule("all", *(leaf.term for leaf in leaves)), *leaves)
    view.show_tree(long, {})
    bar = view.verticalScrollBar()
    bar.setValue(90)
    view.show_tree(replace(long), {})
    assert bar.value() == 90
    view.show_tree(tree(rule("other", *(leaf.term for leaf in leaves)), *leaves), {})
    assert bar.value() == bar.minimum()


def test_a_huge_tree_opens_folded(view):
    nodes = [rule(f"n{n}", *(f"n{50 * n + k}" for k in range(1, 51))) for n in range(20_000)]
    view.show_tree(tree(*nodes), {})
    assert 10 < len(view.cards) < 120


def test_an_approximate_method_is_named(view):
    assert not view.footer.isVisible()
    view.show_tree(replace(WARM, method="sampled"), {})
    assert view.footer.isVisible()
    assert view.footer.notes[0].text == "Method: sampled"


def test_regions_light_their_nodes(view):
    view.highlight_regions({"o1"})
    view.show_tree(WARM, {})
    assert [key for key, each in view.cards.items() if each.is_lit] == [f.term for f in FACTS]


def test_crops_are_drawn_and_the_palette_is_followed(view):
    crop = QPixmap(40, 40)
    crop.fill(QColor("#12ab34"))
    view.show_tree(WARM, {"o1": crop})
    view.setPalette(QPalette(QColor("#202020")))
    image = view.grab().toImage()
    box = card(view, "color(o1, red)").box
    assert image.pixelColor(view.mapFromScene(box.left() + 30, box.top() + 15)).name() == "#12ab34"
    assert image.pixelColor(2, 370) == view.palette().base().color()


def test_markup_in_a_term_stays_text_in_its_tooltip(view):
    term = "name(o1, '<b>dog</b> &amp;')"
    view.show_tree(tree(seen(term, 0.5)), {})
    tooltip = QTextDocument()
    tooltip.setHtml(card(view, term).toolTip())
    assert term in tooltip.toPlainText()


def test_without_a_tree_the_view_is_empty(view):
    view.show_tree(None, {})
    assert view.is_empty()


def test_probabilities_are_never_rounded_to_certainty():
    texts = [probability_text(p) for p in (0, 3e-7, 0.5, 0.9999, 1)]
    assert texts == ["0", "3e-7", "0.50", ">0.99", "1"]
