"""Makes docs/images/window.png from the real window on a fresh demo. Needs no display."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from cmn_studio.studio.worker import Worker
from cmn_studio.ui import places
from cmn_studio.ui.app import open_window
from cmn_studio.ui.window import MainWindow

TARGET = Path(__file__).resolve().parents[1] / "docs" / "images" / "window.png"
SIZE = (1440, 860)
PATIENCE_SECONDS = 180


def wait_until(condition: Callable[[], object]) -> None:
    """Returns a moment after the condition holds, when the views have caught up."""
    deadline, held = time.monotonic() + PATIENCE_SECONDS, False
    while not held:
        if time.monotonic() > deadline:
            raise SystemExit("the window never reached the state to be pictured")
        held = bool(condition())
        loop = QEventLoop()
        QTimer.singleShot(400, loop.quit)
        loop.exec()


def arrange(window: MainWindow) -> None:
    """A wrong answer about the tour's first image, traced to its likeliest cause."""
    studio, inspection = window.studio, window.studio.inspection
    window.resize(*SIZE)
    wait_until(lambda: studio.verdicts.evaluation)
    window.tour.dismiss.click()
    wrong = [q for q in inspection.questions if studio.verdicts.predictions[q.id] != q.answer]
    studio.inspect(None, max((q.query or "" for q in wrong), key=len), "gradients")
    inspection.run()
    wait_until(lambda: studio.blame.flow)
    assert studio.blame.flow
    suspect = studio.blame.flow.suspects[0]
    studio.selection.select_regions(suspect.regions)
    studio.selection.select_module(suspect.module)
    wait_until(lambda: not studio.link.titled())
    # The status bar gives the last answer's time, and the first to a query includes compiling.
    inspection.run()
    wait_until(lambda: inspection.fresh and not studio.link.titled())
    window.workbench.fit()


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_DATA_HOME=home, XDG_CONFIG_HOME=home, QT_QPA_PLATFORM="offscreen")
        application = QApplication([])
        window = open_window(Worker("cpu"), places.demo())
        try:
            arrange(window)
            TARGET.parent.mkdir(exist_ok=True)
            if not window.grab().save(str(TARGET)):
                raise SystemExit(f"cannot write {TARGET}")
        finally:
            window.close()
            application.quit()
    print(TARGET)


if __name__ == "__main__":
    main()
