"""Wording and small widgets, without a project."""

import math

import pytest
from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QColor, QImage

from cmn_studio.explain.views import Answer
from cmn_studio.ui import wording
from cmn_studio.ui.style import theme
from cmn_studio.ui.style.colour_map import viridis
from cmn_studio.ui.train.plots import decades
from cmn_studio.ui.widgets.controls import Label
from cmn_studio.ui.widgets.image_view import ImageView
from cmn_studio.ui.widgets.source_edit import SourceEdit


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (Answer("a", {}, 0.57, -0.56, True, 0.57, 0.57), "0.570"),
        (Answer("a", {}, 7e-8, -16.5, True, 7e-8, 7e-8), "7e-8"),
        (Answer("a", {}, 0.99999, 0.0, True, 0.99999, 0.99999), ">0.999"),
        (Answer("a", {}, 0.0, -1000 * math.log(10), True, 0.0, 0.0), "1e-1000"),
        (Answer("a", {}, 0.5, -0.69, False, 0.4809, 0.5101), "0.500 [0.480, 0.511]"),
        (Answer("a", {}, 0.5, -0.69, False, 0.0, 1.0), "≈ 0.500"),
    ],
)
def test_numbers_claim_no_more_than_is_known(answer, text):
    assert wording.estimate(answer) == text


def test_markup_in_a_label_stays_text(qtbot):
    assert Label("<b></b>").sizeHint().width() > Label("b").sizeHint().width() * 3


@pytest.mark.parametrize(
    ("values", "exponents"),
    [([1.0], [0, 1]), ([0.07, 9.0], [-2, -1, 0, 1]), ([3e-9, 20.0], [-9, -6, -3, 0, 3])],
)
def test_a_logarithmic_axis_has_few_ticks_that_span_its_values(values, exponents):
    assert list(decades(values)) == exponents


def test_the_colour_map_grows_lighter_all_the_way():
    colours = [viridis(step / 20) for step in range(21)]
    luma = [0.2126 * c.redF() + 0.7152 * c.greenF() + 0.0722 * c.blueF() for c in colours]
    assert luma == sorted(set(luma))


def test_the_overlay_is_on_a_fixed_scale_and_inner_regions_can_be_picked(qtbot):
    view, image = ImageView(), QImage(100, 50, QImage.Format.Format_RGB32)
    qtbot.addWidget(view)
    image.fill(0)
    view.resize(416, 216)
    view.set_image(image, QSize(200, 100))
    view.set_regions({"outer": (20, 20, 180, 90), "inner": (120, 50, 160, 80)}, ())
    for value, colour in ((0.75, viridis(0.75)), (0.01, QColor("black"))):
        view.set_attention({"outer": value}, opacity=1.0)
        assert view.grab().toImage().pixelColor(108, 128) == colour
    picked = [view.region_at(QPointF(x, 138)) for x in (20, 108, 288)]
    assert picked == [None, "outer", "inner"]


def test_highlighting_follows_block_comments_and_wide_characters(qtbot):
    editor = SourceEdit("rules")
    qtbot.addWidget(editor)
    editor.setPlainText("a. /* one\nTwo */ '𝑥', X")
    editor.grab()
    spans = editor.document().findBlockByNumber(1).layout().formats()
    found = {(span.start, span.length): span.format.foreground().color().name() for span in spans}
    assert found[0, 6] == theme.current().muted
    assert found[13, 1] == theme.current().warning
