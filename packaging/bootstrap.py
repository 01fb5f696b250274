"""Sets up ``.venv`` with the pinned dependencies, then opens the window or runs the tests.

    python3 packaging/bootstrap.py run [ARGUMENTS FOR cmn-studio]
    python3 packaging/bootstrap.py test [ARGUMENTS FOR pytest]

It uses the standard library alone, since it runs before anything is installed.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
EXTRAS = {"run": "window,photos", "test": "window,photos,test"}

QT_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 "
    "libxcb-shape0 libxcb-xkb1 fonts-dejavu-core"
)
"""What Qt's wheels expect of a Debian or Ubuntu system; a desktop has nearly all of it."""


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in EXTRAS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("CMN Studio needs Python 3.11 or newer.")
    command, *rest = arguments
    install(EXTRAS[command])
    provide_qt_libraries()
    if command == "run":
        return subprocess.call([PROGRAMS / "cmn-studio", *rest])
    return subprocess.call([PYTHON, "-m", "pytest", *rest], cwd=ROOT)


def install(extras: str) -> None:
    """Does nothing if this very set-up was completed before, so that later starts work offline."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if stamp.exists() and stamp.read_text() in (extras, EXTRAS["test"]):
        return
    print("Installing CMN Studio into .venv; this takes a few minutes, once.", flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    for old in ENVIRONMENT.glob("installed-*"):
        old.unlink()
    step(PYTHON, "-m", "pip", "install", "-q", "-c", CONSTRAINTS, "-e", f".[{extras}]")
    step(PYTHON, "-m", "cmn_studio.engine.warm_up")
    stamp.write_text(extras)


def provide_qt_libraries() -> None:
    """A bare Linux lacks them. Install them as root, as in a container; else say how to."""
    probe: list[str | Path] = [PYTHON, "-c", "import PySide6.QtWidgets"]
    if (ENVIRONMENT / "qt-loads").exists():
        return
    if subprocess.call(probe, stderr=subprocess.DEVNULL):
        if not (shutil.which("apt-get") and os.geteuid() == 0):
            sys.exit(f"Qt needs system libraries. On Debian: sudo apt-get install {QT_PACKAGES}")
        step("apt-get", "update", "-qq")
        step("apt-get", "install", "-qq", "-y", "--no-install-recommends", *QT_PACKAGES.split())
        step(*probe)
    (ENVIRONMENT / "qt-loads").touch()


def step(*command: str | Path) -> None:
    if subprocess.call(command, cwd=ROOT):
        sys.exit(f"This step failed: {' '.join(map(str, command))}")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
