"""Knowledge files on disk: whether they have changed, and long ones a page at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from cmn_studio.files import reporting
from cmn_studio.project.layout import is_knowledge_name

LONGEST_EDITED = 2_000_000
"""Longer files are shown by the page, and cannot be typed in."""
PAGE_LINES = 2000
_COARSEST_CLOCK_NS = 2_000_000_000


class Stamp(NamedTuple):
    size: int
    modified: int
    changed: int
    inode: int

    @property
    def is_recent(self) -> bool:
        """A second write within one tick of the file system's clock may leave the stamp alone."""
        return abs(time.time_ns() - max(self.modified, self.changed)) < _COARSEST_CLOCK_NS


class Unsent(str):
    """Stands for the text of a long file, and differs whenever that does."""

    __slots__ = ()


class Excerpt(NamedTuple):
    text: str
    first: int
    last: int
    total: int
    """``first`` and ``last`` are line numbers, and this is the last of the whole file."""


def is_long(text: str) -> bool:
    return isinstance(text, Unsent) or len(text) > LONGEST_EDITED


def stamps(folder: Path) -> dict[str, Stamp]:
    """In order of name."""
    found = {}
    for path in sorted(folder.glob("*")):
        with reporting("read", path), suppress(FileNotFoundError):
            if is_knowledge_name(path.name) and path.is_file():
                s = path.stat()
                found[path.name] = Stamp(s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino)
    return found


def page_at(path: Path, line: int) -> Excerpt:
    """The page that holds a line, or else the last page."""
    with _opened(path) as file:
        page: list[str] = []
        first, total = 1, 0
        while lines := list(islice(file, PAGE_LINES)):
            if total < max(line, 1):
                page, first = lines, total + 1
            total += len(lines)
    return Excerpt("".join(page).removesuffix("\n"), first, first + len(page) - 1, total)


def lines_with(path: Path, text: str) -> list[int]:
    """The numbers of the lines that hold ``text``, in any letter case."""
    text = text.lower()
    with _opened(path) as file:
        return [number for number, line in enumerate(file, 1) if text in line.lower()]


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    # Bytes that are not UTF-8 are among the knowledge's problems, and need a page to point at.
    with reporting("read", path), path.open(encoding="utf-8-sig", errors="replace") as file:
        yield file
