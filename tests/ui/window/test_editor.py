"""Completion, find, the editor's keys, and long files."""

import pytest

from cmn_studio.errors import Position
from cmn_studio.studio import knowledge_files
from cmn_studio.ui.completion import spot_between
from cmn_studio.ui.style import theme
from tests.ui.window.conftest import WEATHER
from tests.ui.window.driver import wait_until


@pytest.fixture
def panel(weather):
    weather.press("Ctrl+K")
    weather.press("Ctrl+End")
    wait_until(lambda: weather.studio.knowledge.vocabulary)
    yield weather.bench.knowledge
    weather.bench.knowledge.finder.leave()


def offered(completer, first):
    wait_until(lambda: completer.list.isVisible() and completer.list.rows[0].title == first, 10)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p(Old).\nq(X) :- r(f(1, 2), [a, b], Y|), s(Z).\nt(W).", ("Y", "r", 2, ("X", "Z"))),
        ("q :- (a ; b|", ("b", None, 0, ())),
        ("name(X, 'traffic l|", ("'traffic l", "name", 1, ("X",))),
        ("p('(', |", ("", "p", 1, ())),
        ("p. % wh|", None),
        ("/* a\nb|", None),
    ],
)
def test_the_place_of_the_caret(text, expected):
    assert spot_between(*text.split("|")) == expected


def test_a_query_is_completed_with_predicates_values_concepts_and_variables(demo):
    query = demo.bench.query
    wait_until(lambda: demo.studio.knowledge.vocabulary)
    demo.ask("colo")
    offered(query.completer, "color(region, name)")
    demo.press("Tab")
    demo.type("Thing, pu")
    offered(query.completer, "purple")
    demo.press("Return")
    demo.type("), shape(T")
    offered(query.completer, "Thing")
    demo.press("Tab")
    demo.type(", S), kind_of(S, round")
    offered(query.completer, "round_shape")
    demo.click_row(query.completer.list, 0)
    demo.type(")")
    assert query.text.text() == "color(Thing, purple), shape(Thing, S), kind_of(S, round_shape)"
    demo.settle()
    assert demo.inspection.error is None


def test_escape_closes_the_list_alone_and_enter_breaks_a_finished_line(weather, panel):
    weather.type("cold :- spr")
    offered(panel.completer, "sprinkler")
    weather.press("Esc")
    assert panel.editor.hasFocus()
    assert not panel.completer.list.isVisible()
    for text in ("inkler,", "rain."):
        weather.type(text)
        weather.press("Return")
    assert panel.editor.text() == WEATHER + "cold :- sprinkler,\n    rain.\n"


def test_find_wraps_and_replacing_all_is_one_step(weather, panel):
    panel.editor.replace_text("% 😀\n" + WEATHER)
    weather.press("Ctrl+F")
    weather.type("RAIN")
    assert (panel.finder.count.text(), panel.editor.line) == ("1 of 2", 2)
    weather.press("Shift+F3")
    assert (panel.finder.count.text(), panel.editor.line) == ("2 of 2", 4)
    assert panel.editor.textCursor().selectedText() == "rain"
    panel.finder.replacement.setText(r"\1")
    weather.click(panel.finder.all)
    assert panel.editor.text() == "% 😀\n" + WEATHER.replace("rain", r"\1")
    weather.press("Esc")
    weather.press("Ctrl+Z")
    assert panel.editor.text() == "% 😀\n" + WEATHER


def test_comments_toggle_and_definitions_are_a_key_away(weather, panel):
    panel.editor.go_to(Position("", 4, 10))
    weather.press("F12")
    assert panel.editor.line == 2
    weather.press("Ctrl+A")
    weather.press("Ctrl+/")
    assert panel.editor.text() == "".join(f"% {line}" for line in WEATHER.splitlines(True))
    weather.press("Ctrl+/")
    assert panel.editor.text() == WEATHER


def test_block_comments_are_coloured_and_quoted_openings_are_not(panel):
    panel.editor.replace_text("p('/*').\nq(a). /* r\ns(a).\n*/ t(a).\n")
    panel.editor.grab()
    blocks = list(panel.editor.visible_blocks())[1:3]
    spans = [block.layout().formats()[0] for block in blocks]
    colours = [span.format.foreground().color().name() for span in spans]
    assert colours == [theme.current().accent, theme.current().muted]


def test_a_long_file_is_paged_searched_and_never_written(weather, panel, monkeypatch):
    monkeypatch.setattr(knowledge_files, "LONGEST_EDITED", 10_000)
    text = "".join(f"n(c{number}).\n" for number in range(1, 5001))
    (path := weather.workspace.folder / "knowledge" / "long.pl").write_text(text)
    wait_until(lambda: "long.pl" in weather.studio.knowledge.names)
    weather.studio.knowledge.position_requested.emit(Position("long.pl", 2500, 1))
    wait_until(lambda: panel.editor.line == 2500)
    weather.type("x")
    weather.press("Return")
    assert panel.editor.textCursor().block().text() == "n(c2500)."
    weather.press("Ctrl+F")
    weather.type("C4999")
    weather.press("Return")
    wait_until(lambda: panel.editor.line == 4999)
    assert panel.pager.note.text().startswith("Lines 4,001 to 5,000 of 5,000")
    assert (weather.studio.knowledge.drafts, path.read_text()) == ({}, text)
