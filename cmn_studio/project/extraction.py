"""Images that an import makes itself. They enter the project with the import, or not at all."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from cmn_studio.errors import StudioError
from cmn_studio.files import content_hash, reporting
from cmn_studio.project import layout
from cmn_studio.project.formats.entries import ImageEntry
from cmn_studio.project.records import Size

_UNSAFE = re.compile(r'[<>:"/\\|?*\0-\x1f\ud800-\udfff]|^\.')
_LONGEST_NAME = 200


def safe_name(name: str) -> str:
    """A name for one visible file or folder on any system, whatever a stranger wrote."""
    return _UNSAFE.sub("_", name.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore"))


class Extraction:
    """Holds the files in the cache until ``keep``. Leaving with an exception takes them back."""

    def __init__(self, project: Path) -> None:
        self._project, self._target = project, project / layout.EXTRACTED
        self._places = cache(self._make_folder)
        self._cleanup, self._rollback = ExitStack(), ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._cleanup, suppress(OSError):
            if failure:
                self._rollback.close()

    def add(self, folder: str, name: str, content: bytes, size: Size) -> ImageEntry:
        """``folder`` is named after the content of the source, so equal paths hold equal images."""
        name = safe_name(name) or "image"
        with reporting("write", self._target):
            waiting, final = self._places(folder)
            # Replacing or deleting thousands of files takes minutes on some disks.
            if not (path := final / name).is_file() or path.read_bytes() != content:
                (waiting / name).write_bytes(content)
        return ImageEntry(path, content_hash(content), size)

    def keep(self, images: Iterable[ImageEntry]) -> None:
        """Call this last within the command, while other writers are locked out."""
        for folder in dict.fromkeys(image.path.parts[-2] for image in images):
            if self._target.is_symlink() or (self._target / folder).is_symlink():
                raise StudioError(
                    f"{self._target} has a link; nothing is written outside a project"
                )
            with reporting("write", self._target):
                if not self._target.exists():
                    self._target.mkdir()
                    self._rollback.callback(self._target.rmdir)
                self._move(*self._places(folder))

    def _move(self, waiting: Path, final: Path) -> None:
        if not final.exists():
            self._rollback.callback(shutil.rmtree, final, ignore_errors=True)
            shutil.move(waiting, final)
            return
        for file in list(waiting.iterdir()):
            if not (place := final / file.name).exists():
                self._rollback.callback(place.unlink, missing_ok=True)
            shutil.move(file, place)

    def _make_folder(self, folder: str) -> tuple[Path, Path]:
        (self._waiting / folder).mkdir()
        return self._waiting / folder, self._target / folder

    @cached_property
    def _waiting(self) -> Path:
        (cache_folder := self._project / layout.CACHE).mkdir(exist_ok=True)
        folder = tempfile.TemporaryDirectory(
            prefix="import-", dir=cache_folder, ignore_cleanup_errors=True
        )
        return Path(self._cleanup.enter_context(folder))
