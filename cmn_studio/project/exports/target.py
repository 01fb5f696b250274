"""Sees to it that an export destroys nothing."""

import filecmp
import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.files import reporting
from cmn_studio.project import layout
from cmn_studio.project.images import IMAGE_SUFFIXES
from cmn_studio.project.records import ExportReport


def write_safely(project: Path, out: Path, write: Callable[[], ExportReport]) -> ExportReport:
    """A different file that was at ``out`` is kept beside it. ``write`` must be atomic."""
    with reporting("write", out):
        _check(project, out)
        if not out.is_file():
            return write()
        endings = chain([".bak"], (f".{number}.bak" for number in count(2)))
        backup = next(path for e in endings if not os.path.lexists(path := Path(f"{out}{e}")))
        try:
            shutil.copy2(out, backup)
            report = write()
        except BaseException:
            backup.unlink(missing_ok=True)
            raise
        if filecmp.cmp(out, backup, shallow=False):
            backup.unlink()
            return report
    return replace(report, notes=(*report.notes, f"the file that was there is kept as {backup}"))


def _check(project: Path, out: Path) -> None:
    place = out.resolve()
    if place == project or any(place.is_relative_to(project / part) for part in layout.OWN_PARTS):
        raise StudioError(f"{out} is part of the project; export to another place")
    if place.name == layout.DATABASE or (out.suffix.lower() in IMAGE_SUFFIXES and out.exists()):
        raise StudioError(f"an export never replaces an image or a database, such as {out}")
