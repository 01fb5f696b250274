"""The window as a process of its own."""

import os
import subprocess
import sys

import pytest

from cmn_studio.errors import StudioError
from cmn_studio.project.store import Store
from cmn_studio.ui import app, display, places

QUIT_WHILE_TRAINING = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from cmn_studio.ui import app
from cmn_studio.ui.dialogs import OpenRunDialog

def use():
    (window,) = (w for w in application.topLevelWidgets() if hasattr(w, "studio"))
    studio = window.studio
    if studio.training.points:
        studio.inspection.correct("color(_X, red)", "scene_002.jpg", "yes")
        heavy = {"torch", "numba", "sqlalchemy"} & set(sys.modules)
        print(studio.link.worker.pid, *heavy)
        timer.stop()
        window.close()
        assert window.isVisible()
        window.findChild(OpenRunDialog).discard.click()
    elif studio.training.can_start:
        window.commands["fine_tune"].trigger()
    elif studio.inspection.fresh and window.mode == "inspect":
        studio.inspection.correct("leftmost(_A), color(_A, Color)", "scene_004.jpg", "purple")
        window.set_mode("train")

application = QApplication([])
timer = QTimer(interval=20)
timer.timeout.connect(use)
timer.start()
sys.exit(app.run(None, "cpu"))
"""


def test_first_start_opens_the_demo_and_quitting_in_training_leaves_nothing(tmp_path):
    folders = {"XDG_DATA_HOME": str(tmp_path / "data"), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    ran = subprocess.run(
        [sys.executable, "-c", QUIT_WHILE_TRAINING],
        env=os.environ | folders,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert ran.returncode == 0, ran.stderr
    assert "Traceback" not in ran.stderr
    pid, *heavy_imports = ran.stdout.split()
    assert heavy_imports == []
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)
    with Store(tmp_path / "data" / "cmn-studio" / "demo") as store:
        assert store.counts()["corrections"] == 2
        assert store.weights() is None


def test_without_a_display_the_command_line_is_pointed_to(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(StudioError, match=r"no display.*cmn-studio --help"):
        app.run(None, "cpu")


def test_a_missing_cursor_library_names_its_package(monkeypatch):
    def load(name):
        raise OSError(f"{name}: cannot open shared object file: No such file or directory")

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", "never contacted")
    monkeypatch.setattr(display.ctypes, "CDLL", load)
    with pytest.raises(StudioError, match="apt install libxcb-cursor0"):
        display.check()


@pytest.mark.parametrize(
    ("library", "package"),
    [("libEGL.so.1", "libegl1"), ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0")],
)
def test_other_missing_libraries_name_theirs(library, package):
    error = display.missing_library(f"{library}: cannot open shared object file")
    assert f"apt install {package}." in error.message


def test_paths_that_are_no_project_are_refused_before_anything_starts(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(StudioError, match="does not exist"):
        app.run(tmp_path / "absent", None)
    with pytest.raises(StudioError, match="neither a project nor a folder"):
        app.run(tmp_path / "notes.txt", None)


def test_the_last_project_is_reopened_unless_it_is_gone(tmp_path):
    Store.create(tmp_path / "mine", "blank").close()
    assert places.at_start(tmp_path / "mine") == places.Destination(tmp_path / "mine")
    assert places.at_start(tmp_path / "gone") == places.at_start(None) == places.demo()
