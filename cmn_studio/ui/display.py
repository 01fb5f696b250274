"""Checks that Qt can start, because Qt itself would abort the process with a page of text."""

import ctypes
import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from cmn_studio.errors import StudioError

_COMMAND_LINE = "Everything but the window works without it: see cmn-studio --help"
_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
}


def check() -> None:
    spec = find_spec("PySide6")
    if spec is None or spec.origin is None:
        raise StudioError(f"the window needs PySide6: install cmn-studio[window]. {_COMMAND_LINE}")
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    uses_x11 = sys.platform == "linux" and platform in ("", "xcb")
    if uses_x11 and (platform or not os.environ.get("WAYLAND_DISPLAY")):
        _check_x11(Path(spec.origin).parent)
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        raise missing_library(str(error)) from None


def missing_library(complaint: str) -> StudioError:
    """Names the Debian package of the library in the system loader's ``complaint``."""
    if not (found := re.search(r"(lib[\w.+-]+?)\.so\.(\d+)(?=: cannot open)", complaint)):
        return StudioError(f"Qt cannot be loaded: {complaint}. {_COMMAND_LINE}")
    stem, version = found.groups()
    package = _PACKAGES.get(found[0], f"{stem.lower()}{'-' if stem[-1].isdigit() else ''}{version}")
    return StudioError(
        f"the window needs the system library {found[0]}; on Debian or Ubuntu, "
        f"run: sudo apt install {package}. {_COMMAND_LINE}"
    )


def _check_x11(pyside: Path) -> None:
    if not (display := os.environ.get("DISPLAY")):
        raise StudioError(f"there is no display to open the window on. {_COMMAND_LINE}")
    plugin = pyside / "Qt" / "plugins" / "platforms" / "libqxcb.so"
    try:
        ctypes.CDLL("libxcb-cursor.so.0")
        if plugin.exists():
            ctypes.CDLL(str(plugin))
        reachable = _can_connect(ctypes.CDLL("libxcb.so.1"))
    except OSError as error:
        raise missing_library(str(error)) from None
    if not reachable:
        raise StudioError(f"cannot connect to the display {display}. {_COMMAND_LINE}")


def _can_connect(xcb: ctypes.CDLL) -> bool:
    """The connection stays open: some X servers reset when their only client leaves."""
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
