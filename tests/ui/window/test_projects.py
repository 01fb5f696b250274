"""Opening and importing, and what happens when the worker dies."""

import os
import signal

from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from cmn_studio.ui import places
from cmn_studio.ui.file_dialogs import ImportReportDialog
from tests.ui.window.driver import LEFT, wait_until


def make_images(folder):
    folder.mkdir()
    for name in ("a.png", "b.png"):
        Image.new("RGB", (96, 64), "red" if name == "a.png" else "blue").save(folder / name)
    return folder


def drop(widget, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    rest = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(widget, QDragEnterEvent(QPointF(widget.rect().center()), *rest))
    QApplication.sendEvent(widget, QDropEvent(QPointF(widget.rect().center()), *rest))


def test_dropped_files_are_imported_and_a_bad_one_is_named(weather, tmp_path):
    folder = make_images(tmp_path / "photos")
    (folder / "torn.png").write_bytes((folder / "a.png").read_bytes()[:40])
    drop(weather.bench.query.canvas.viewport(), folder)
    weather.settle()
    assert weather.workspace.catalogue.names == ("a.png", "b.png")
    assert "torn.png" in weather.window.notice.text.text()
    assert weather.studio.picture.picture.image.pixelColor(5, 5).name() == "#ff0000"
    (folder / "b.png").unlink()
    weather.click_row(weather.bench.images.view, 1)
    weather.settle()
    assert "missing" in weather.bench.image.content.hint
    weather.press("Ctrl+Z")
    weather.settle()
    assert (weather.workspace.catalogue.names, weather.inspection.image) == ((), None)


def test_a_folder_of_images_gets_a_project_elsewhere(user, tmp_path):
    folder = make_images(tmp_path / "photos")
    user.window.open_path(folder)
    wait_until(lambda: user.workspace.catalogue.names == ("a.png", "b.png"))
    assert user.workspace.folder.is_relative_to(places.data_folder())
    assert sorted(path.name for path in folder.iterdir()) == ["a.png", "b.png"]
    assert places.of_path(folder) == places.Destination(user.workspace.folder, None, (folder,))
    assert user.studio.preferences.last_project == user.workspace.folder


def test_photos_dropped_on_the_demo_get_a_project_of_their_own(tmp_path):
    folder, demo = make_images(tmp_path / "photos"), places.demo().folder
    (rules := tmp_path / "rules.pl").touch()
    assert places.of_drop([folder], demo) == places.of_drop([folder], None)
    assert places.of_drop([folder], demo) == places.of_path(folder)
    assert places.of_drop([folder, rules], demo).images == (folder, rules)
    assert places.of_drop([folder / "a.png"], demo).title == "My photos"
    assert places.of_drop([rules], demo) is None
    assert places.of_drop([folder], tmp_path / "mine") is None


def test_an_image_shows_before_its_import_ends_and_the_report_stays(weather, tmp_path):
    previews, workspace = [], weather.workspace
    workspace.preview_changed.connect(note := lambda: previews.append(workspace.preview))
    (make_images(tmp_path / "photos") / "notes.xyz").touch()
    workspace.import_paths([tmp_path / "photos"])
    weather.settle()
    workspace.preview_changed.disconnect(note)
    assert (previews, workspace.preview) == ([tmp_path / "photos" / "a.png"], None)
    weather.window.commands["import_report"].trigger()
    dialog = weather.window.findChild(ImportReportDialog)
    assert "notes.xyz" in dialog.skipped.toPlainText()
    dialog.accept()


def test_a_model_that_cannot_be_had_gives_one_notice_and_boxes_can_still_be_drawn(user, tmp_path):
    user.workspace.open(
        places.Destination(tmp_path / "p", "photos", (make_images(tmp_path / "i"),))
    )
    notice, perception = user.window.model_notice, user.studio.perception
    wait_until(lambda: notice.isVisible() and user.studio.picture.picture)
    assert "no_model" in notice.text.text()
    assert user.window.notice.isHidden()
    user.click(notice.retry)
    assert perception.error is None
    wait_until(notice.isVisible)
    user.studio.boxes.draw("a.png", (1, 2, 30, 40), "dog")
    wait_until(lambda: user.bench.image.view.stored == {"o0": (1, 2, 30, 40)})


def test_a_new_project_is_made_from_the_dialog(weather, tmp_path):
    weather.press("Ctrl+N")
    weather.answer_dialog(str(tmp_path / "new"))
    wait_until(lambda: weather.workspace.folder == tmp_path / "new")
    wait_until(lambda: "color" in {each.name for each in weather.studio.knowledge.vocabulary})


def test_a_damaged_project_is_refused_and_the_open_one_stays(weather, tmp_path):
    folder = weather.workspace.folder
    (tmp_path / "project.sqlite").write_text("not a database, whatever its name may say")
    weather.window.open_path(tmp_path)
    wait_until(weather.window.notice.isVisible)
    assert "damaged" in weather.window.notice.text.text()
    assert weather.workspace.folder == folder


def test_a_dead_worker_is_reported_and_replaced_and_loses_nothing(demo):
    worker = demo.studio.link.worker
    dead = worker.pid
    demo.press("S")
    os.kill(dead, signal.SIGSTOP)
    demo.press("1")
    demo.press("2")
    os.kill(dead, signal.SIGKILL)
    demo.settle()
    assert "was killed" in demo.window.notice.text.text()
    assert worker.pid != dead
    stored = [question.answer for question in demo.inspection.questions if question.is_correction]
    assert stored == list(demo.studio.selection.concept.options)[:2]
    assert demo.answers()
