from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.window.driver import wait_until


def test_a_line_lights_up_its_region_and_shows_its_rule(demo):
    panel = demo.bench.why_not
    demo.ask("color(o0, C)")
    assert panel.search.found is None
    demo.bench.reveal("why_not")
    wait_until(lambda: panel.search.found)
    assert "Type another" in panel.content.hint

    QTest.keyClicks(panel.expected, demo.inspection.explanation.result.options[-1].term)
    QTest.keyClick(panel.expected, Qt.Key.Key_Return)
    wait_until(lambda: panel.search.found)
    assert "color_net" in panel.summary.text()
    demo.click_row(panel.list, 1)
    assert demo.studio.selection.regions == ("o0",)
    editor = demo.bench.knowledge.editor
    assert editor.isVisible()
    assert "color_net" in editor.toPlainText().splitlines()[editor.line - 1]

    demo.ask("colr(o0, red)")
    wait_until(lambda: panel.search.found)
    assert "did you mean color/2?" in panel.content.hint
