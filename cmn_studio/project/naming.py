"""How samples are named after their files, and how those files are found again."""

import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path


def name_parts(name: str) -> list[str]:
    """A path's folders and file name, spelt alike whichever system wrote them."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".", "..")] or [name]


def ends_with(path: str, ending: str) -> bool:
    wanted = name_parts(ending)
    return name_parts(path)[-len(wanted) :] == wanted


def shortest_names(paths: Sequence[str]) -> list[str]:
    """For each path, the fewest final parts that no other path ends with."""
    names = list(paths)
    pending = {index: path.split("/") for index, path in enumerate(paths)}
    for depth in range(1, max(map(len, pending.values()), default=0) + 1):
        endings = {index: "/".join(parts[-depth:]) for index, parts in pending.items()}
        uses = Counter(endings.values())
        for index, ending in endings.items():
            if uses[ending] == 1:
                names[index] = ending
                del pending[index]
    return names


class Locator:
    """Between the paths that a project stores and those of today. It works once per folder."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._relative_folder = cache(self._relative_to_project)
        self._places = cache(self._look)

    def relative(self, path: Path) -> str:
        folder, _, name = path.as_posix().rpartition("/")
        return self._relative_folder(folder) + name

    def locate(self, relative: str, absolute: str) -> Path:
        """Where an image is now, whether or not it moved along with the project."""
        folder, slash, name = relative.rpartition("/")
        old, beside, moved = self._places(folder + slash, absolute.removesuffix(name))
        return (beside if name in moved else old) / name

    def _relative_to_project(self, name: str) -> str:
        folder = Path(f"{name}/")
        # No relative path leads to another drive.
        if folder.drive == self._project.drive:
            folder = Path(os.path.relpath(folder, self._project))
        return f"{folder.as_posix().rstrip('/')}/"

    def _look(self, relative: str, absolute: str) -> tuple[Path, Path, set[str]]:
        old, beside = Path(absolute), Path(os.path.normpath(self._project / relative))
        # Only a project that has moved pays for a look at the disk.
        if beside != old:
            with suppress(OSError), os.scandir(beside) as entries:
                return old, beside, {entry.name for entry in entries}
        return old, beside, set()


def listing(names: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
