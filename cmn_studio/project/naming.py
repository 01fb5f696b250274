"""How samples are named after their files, and how those files are found again."""

import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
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


def relative_path(folder: Path, path: Path) -> str:
    # No relative path leads to another drive.
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def locate(folder: Path, relative: str, absolute: str) -> Path:
    """Where an image is now, whether or not it moved along with the project."""
    beside = os.path.normpath(f"{folder}/{relative}")
    # Only a project that has moved pays for a look at the disk.
    if beside != absolute and os.access(beside, os.F_OK):
        return Path(beside)
    return Path(absolute)


def listing(names: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
