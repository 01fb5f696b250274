"""What GQA's scene graph and question files have in common: records under their ids."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from cmn_studio.errors import StudioError
from cmn_studio.progress import track
from cmn_studio.project.formats.json_values import Record, checked

T = TypeVar("T")


def first_record(document: Any) -> Record:
    first = next(iter(document.values()), None) if isinstance(document, dict) else None
    return first if isinstance(first, dict) else {}


def read_by_id(
    path: Path, document: Record, noun: str, read: Callable[[str, Record], T]
) -> list[T]:
    results = []
    for id_, record in track(list(document.items()), f"Reading {path.name}"):
        try:
            results.append(read(id_, checked(record, dict, "it")))
        except StudioError as error:
            raise StudioError(f"{path}: {noun} {id_}: {error}") from None
    return results


def image_name(image_id: str) -> str:
    return image_id if "." in image_id else f"{image_id}.jpg"
