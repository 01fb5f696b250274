"""Starts the window. Qt is imported late, so that the worker starts first and faults are told."""

from __future__ import annotations

import gc
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from cmn_studio.studio.worker import Worker
from cmn_studio.ui import display, places

if TYPE_CHECKING:
    from cmn_studio.ui.window import MainWindow

SWITCH_SECONDS = 0.001


def run(path: Path | None, device: str | None, worker: Worker | None = None) -> int:
    """Opens a project, a folder of images, or with None the last project or else the demo."""
    destination = places.of_path(path) if path else None
    worker = worker or Worker(device)
    try:
        display.check()
        from PySide6.QtWidgets import QApplication

        application = QApplication.instance() or QApplication([places.APPLICATION])
        window = open_window(worker, destination)
        for number in (signal.SIGINT, signal.SIGTERM):
            # The window's own timers run Python often enough for a handler to get its turn.
            signal.signal(number, lambda *_: window.close_soon())
        return application.exec()
    finally:
        worker.close()


def open_window(worker: Worker, destination: places.Destination | None) -> MainWindow:
    """Needs a ``QApplication``."""
    from cmn_studio.ui.state.studio import Studio

    # Decoding threads must hand the interpreter back before a frame is missed.
    sys.setswitchinterval(SWITCH_SECONDS)
    studio = Studio(worker)
    # The worker reads the project while the widgets are built; its reply waits for the event loop.
    studio.workspace.open(destination or places.at_start(studio.preferences.last_project))
    from cmn_studio.ui.window import MainWindow

    window = MainWindow(studio)
    window.show()
    # A full collection of the objects made so far would stall the window for tens of milliseconds.
    gc.freeze()
    return window
