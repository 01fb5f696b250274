"""Atomese in the query box, the Query menu and the editor."""

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from cmn_studio.syntax.atomese import write_query
from cmn_studio.ui.atomese_dialog import INDENTED, SCHEME, AtomeseDialog
from cmn_studio.ui.state.claims import claims
from cmn_studio.ui.style import theme
from tests.ui.window.driver import wait_until
from tests.ui.window.test_editor import offered

QUERY = "color(X, red), left(X, _Y), shape(_Y, cube)"


def test_a_query_in_atomese_is_answered_drawn_and_split_into_claims(demo):
    demo.ask(QUERY)
    document = demo.bench.query.canvas.document
    answers, kinds = demo.answers(), [node.kind for node in document.graph.nodes.values()]
    demo.ask("object(X)")
    demo.inspection.set_query(text := write_query(QUERY, indented=True))
    demo.settle()
    assert (demo.answers(), demo.bench.query.text.text()) == (answers, text)
    assert [node.kind for node in document.graph.nodes.values()] == kinds
    explanation = demo.inspection.explanation
    assert all(document.nodes_of(step.goal) for step in explanation.steps)
    claim = claims(explanation.result, [region.name for region in demo.inspection.regions])[0]
    demo.inspection.set_query(claim.query)
    demo.settle()
    (answer,) = demo.inspection.explanation.result.answers
    assert answer.probability == pytest.approx(claim.answer.probability)


def test_the_query_is_shown_copied_and_saved_as_atomese(weather, tmp_path):
    weather.ask("wet, \\+ rain")
    weather.press("Ctrl+Shift+C")
    assert QApplication.clipboard().text() == write_query("wet, \\+ rain")
    weather.press("Ctrl+Shift+A")
    dialog = weather.window.findChild(AtomeseDialog)
    dialog.choice.setCurrentText(INDENTED)
    assert dialog.text.text() == write_query("wet, \\+ rain", indented=True)
    dialog.choice.setCurrentText(SCHEME)
    weather.click(dialog.save)
    (chooser,) = (d for d in weather.window.findChildren(QFileDialog) if d.isVisible())
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "q"))
    chooser.accept()
    assert (tmp_path / "q.scm").read_text() == write_query("wet, \\+ rain") + "\n"


def open_file(user, name):
    user.studio.knowledge.create(name)
    wait_until(lambda: user.bench.knowledge.editor.file_name == name)
    wait_until(lambda: user.studio.knowledge.vocabulary)
    user.press("Ctrl+K")
    user.press("Ctrl+A")
    return user.bench.knowledge


def colours(editor):
    editor.viewport().repaint()
    block = editor.document().firstBlock()
    spans = block.layout().formats()
    return {block.text()[s.start :][: s.length]: s.format.foreground().color() for s in spans}


def test_atomese_is_completed_indented_coloured_and_commented(weather):
    panel = open_file(weather, "more.scm")
    weather.type("(Evalu")
    offered(panel.completer, "Evaluation")
    weather.press("Tab")
    weather.press("Return")
    weather.type('(Predicate "spr')
    offered(panel.completer, "sprinkler")
    weather.press("Tab")
    weather.type("))")
    assert panel.editor.text() == '(Evaluation\n  (Predicate "sprinkler"))'
    assert colours(panel.editor)["Evaluation"] == theme.current().accent
    weather.press("Ctrl+A")
    weather.press("Ctrl+/")
    assert panel.editor.text() == '; (Evaluation\n;   (Predicate "sprinkler"))'
    assert colours(panel.editor) == {"; (Evaluation": theme.current().muted}
    weather.settle()


def test_answer_set_programs_have_their_own_colours(weather):
    panel = open_file(weather, "more.lp")
    panel.editor.replace_text("#const n = 2. %* a *% {p(1..n)}.")
    found = colours(panel.editor)
    assert (found["#const"], found["%* a *%"]) == (theme.current().accent, theme.current().muted)
    assert found["1"] == theme.current().literal
    weather.settle()
