"""Runs the window as a child of the user's process, which serves it as its worker.

Nothing of the model has to be pickled that way, and Qt stays out of the user's process.
"""

import gc
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from cmn_studio.errors import StudioError
from cmn_studio.studio.project import Project
from cmn_studio.studio.worker_main import Server

WINDOW = (sys.executable, "-P", "-m", "cmn_studio.ui.hosted")


def host_window(folder: Path, open_project: Callable[[Path], Project]) -> None:
    """Returns when the window is closed."""
    with tempfile.TemporaryFile() as complaints:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [*WINDOW, folder], stdin=pipe, stdout=pipe, stderr=complaints
        ) as child:
            assert child.stdin
            assert child.stdout
            server = Server(child.stdin, open_project)
            serving = Thread(target=server.serve, args=[child.stdout], daemon=True)
            serving.start()
            try:
                serving.join()
            except KeyboardInterrupt:
                child.terminate()
                serving.join()
                raise
            finally:
                server.stop()
                gc.unfreeze()
        if child.returncode:
            complaints.seek(0)
            said = complaints.read().decode(errors="replace").strip()
            raise StudioError(said or f"the window ended with code {child.returncode}")
