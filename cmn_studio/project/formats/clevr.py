"""What CLEVR's scene and question files have in common."""

import unicodedata
from functools import lru_cache
from typing import Any, get_args

from cmn_studio.errors import StudioError
from cmn_studio.plugin import Split
from cmn_studio.project.formats.json_values import Record, optional

ATTRIBUTES = ("color", "shape", "size", "material")
RELATIONS = ("left", "right", "front", "behind")

_SPLITS: dict[str, Split] = {split: split for split in get_args(Split)}
_WORDS = {
    *("gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"),
    *("cube", "sphere", "cylinder", "small", "large", "rubber", "metal"),
    *("yes", "no", "true", "false"),
    *RELATIONS,
}


@lru_cache
def word(text: str) -> str:
    """One of CLEVR's own words in its usual spelling, however it was typed; any other as it is."""
    plain = unicodedata.normalize("NFKC", text).strip().removesuffix(".").lower()
    return plain if plain in _WORDS else text.strip()


def records_in(document: Any, key: str, marks: set[str]) -> list[Any] | None:
    """The list under ``key``, or a bare list of records that have one of the keys in ``marks``."""
    if isinstance(document, dict):
        records = document.get(key)
        return records if isinstance(records, list) else None
    first = document[0] if isinstance(document, list) and document else None
    return document if isinstance(first, dict) and marks & first.keys() else None


def file_split(document: Any) -> str | None:
    info = document.get("info") if isinstance(document, dict) else None
    split = info.get("split") if isinstance(info, dict) else None
    return split if isinstance(split, str) else None


def image_and_split(record: Record, default_split: str | None) -> tuple[str, Split | None]:
    split = optional(record, str, "split") or default_split
    # CoGenT's splits are trainA, valB and so on; the generator's default, "new", is none of ours.
    return _image_name(record, split), _SPLITS.get((split or "").strip().rstrip("AB").lower())


def _image_name(record: Record, split: str | None) -> str:
    if name := (optional(record, str, "image_filename") or "").strip():
        return name
    if name := (optional(record, str, "image") or "").strip():
        return name if "." in name else f"{name}.png"
    index = optional(record, int, "image_index")
    if index is None or not split:
        raise StudioError('it names no image; give "image_filename", or "image_index" and "split"')
    return f"CLEVR_{split}_{index:06d}.png"
