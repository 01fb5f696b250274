"""Reading and writing files, with faults reported in the user's terms."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cmn_studio.errors import Position, StudioError


@contextmanager
def reporting(verb: str, path: Path) -> Iterator[None]:
    """Turn the system's refusal into "cannot <verb> <path>: <reason>"."""
    try:
        yield
    except OSError as error:
        raise StudioError(f"cannot {verb} {path}: {error.strerror or error}") from None


def read_text(path: Path) -> str:
    try:
        with reporting("read", path):
            return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        lines = error.object[: error.start].split(b"\n")
        position = Position(str(path), len(lines), len(lines[-1].decode()) + 1)
        raise StudioError("this is not UTF-8 text; save the file as UTF-8", position) from None


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def staged(path: Path, content: bytes) -> Iterator[Path]:
    """A hidden file beside ``path`` that is safely on disk, and is removed unless renamed."""
    path.parent.mkdir(exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    file = temporary.open("xb")
    try:
        with file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with reporting("write", path), staged(path, content) as temporary:
        temporary.replace(path)
