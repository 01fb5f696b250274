"""Where things are in a project folder."""

import re
from pathlib import Path

from cmn_studio.errors import StudioError

DATABASE = "project.sqlite"
KNOWLEDGE = "knowledge"
WEIGHTS = "weights"
CACHE = "cache"
SUBFOLDERS = (KNOWLEDGE, WEIGHTS, CACHE)
EXTRACTED = "extracted"
OWN_PARTS = (*SUBFOLDERS, EXTRACTED, DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm")
STAND_IN = "embedded-"
"""Starts the name of an extracted image's folder if the real file is to replace it."""

_KNOWLEDGE_NAME = re.compile(r"[^./\\:\0][^/\\:\0]*\.(pl|scm|atomese|lp)", re.IGNORECASE)


def is_knowledge_name(name: str) -> bool:
    return _KNOWLEDGE_NAME.fullmatch(name) is not None


def knowledge_path(folder: Path, name: str) -> Path:
    if not is_knowledge_name(name):
        raise StudioError(f"{name!r} cannot name a knowledge file; use a plain name like rules.pl")
    if (folder / KNOWLEDGE).is_symlink():
        raise StudioError(f"{folder / KNOWLEDGE} is a link; nothing is written outside a project")
    return folder / KNOWLEDGE / name


def weights_path(folder: Path, content_hash: str) -> Path:
    return folder / WEIGHTS / f"{content_hash}.safetensors"
