"""Chooses the reader for a file. A new format is one more row in a table here."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cmn_studio.files import read_text
from cmn_studio.project.formats import clevr_questions, clevr_scenes
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.json_values import load_json
from cmn_studio.syntax.problog import read_clauses

KNOWN_KINDS = "images, CLEVR scenes or questions (.json) and Prolog knowledge (.pl)"

_JSON_READERS: tuple[Callable[[Path, Any], Contents | None], ...] = (
    clevr_scenes.read,
    clevr_questions.read,
)


def read_file(path: Path) -> Contents | None:
    """None if the file is of no known kind; a ``StudioError`` if it is, but is faulty."""
    reader = _READERS.get(path.suffix.lower())
    return reader(path) if reader else None


def _read_json(path: Path) -> Contents | None:
    document = load_json(path)
    return next(filter(None, (read(path, document) for read in _JSON_READERS)), None)


def _read_prolog(path: Path) -> Contents:
    text = read_text(path)
    read_clauses(text, str(path))
    return Contents(path, knowledge=text, format="Prolog")


_READERS: dict[str, Callable[[Path], Contents | None]] = {".json": _read_json, ".pl": _read_prolog}
