from xml.etree import ElementTree

from PIL import Image
from PySide6.QtWidgets import QFileDialog, QLineEdit

from tests.ui.window.driver import wait_until


def save(user, command, out, kind=None):
    user.window.commands[command].trigger()
    (dialog,) = (each for each in user.window.findChildren(QFileDialog) if each.isVisible())
    if kind:
        dialog.filterSelected.emit(kind)
    user.settle()
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(out))
    dialog.accept()
    wait_until(lambda: not user.studio.link.is_awaiting("report_of"))


def texts(path):
    return [each.text for each in ElementTree.parse(path).findall(".//{*}text")]


def test_views_are_saved_whole_and_with_real_text(demo, tmp_path):
    demo.studio.inspect("scene_001.jpg", "count(X, cool(X), N)", "tree")
    demo.settle()
    view = demo.bench.tree.view
    view.scale(3, 3)
    save(demo, "picture_tree", tmp_path / "tree", "SVG drawing (*.svg)")
    view.fit()
    assert {card.content.value for card in view.cards.values()} - {""} <= set(
        texts(tmp_path / "tree.svg")
    )
    assert "clip-path" not in (tmp_path / "tree.svg").read_text()  # Qt's would hide most cards.
    save(demo, "picture_answers", tmp_path / "answers.svg")
    assert set(demo.answers().values()) & set(texts(tmp_path / "answers.svg"))
    save(demo, "picture_image", tmp_path / "image")
    with Image.open(tmp_path / "image.png") as image:
        assert image.size == (demo.bench.image.size() * 2).toTuple()
        assert len(image.getcolors(10**6)) > 1000


def test_what_cannot_be_saved_is_refused_with_the_reason(weather, tmp_path):
    for command, name, reason in (
        ("picture_window", "a.jpg", "must end in .png or .svg"),
        ("picture_curves", "a.png", "the view is empty"),
    ):
        save(weather, command, tmp_path / name)
        assert reason in weather.window.notice.text.text()
        assert not (tmp_path / name).exists()


def test_the_report_and_pictures_follow_the_screen_and_keep_markup_as_text(weather, tmp_path):
    weather.ask("wet, _X = '<b>&'")
    weather.inspection.set_reasoning(semantics="min-max")
    weather.studio.blame.choose("no")
    save(weather, "save_report", tmp_path / "r")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("&lt;b&gt;&amp;", "≈ 0.500", "−log P(no)"))
    save(weather, "picture_window", tmp_path / "window.svg")
    assert any("<b>&" in text for text in texts(tmp_path / "window.svg") if text)
