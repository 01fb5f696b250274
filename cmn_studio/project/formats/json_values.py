"""Loads JSON and checks the types of its values, with messages that name the key."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from cmn_studio.errors import Position, StudioError
from cmn_studio.files import read_text
from cmn_studio.progress import track

T = TypeVar("T")
Record = dict[str, Any]

_NOUNS = {str: "text", int: "a whole number", list: "a list", dict: "an object"}
_LARGEST_NUMBER = 1e15


def load_json(path: Path) -> Any:
    """Equal steps of programs come back as one shared object, so change nothing in the result."""
    steps: dict[str, Record] = {}

    def share(record: Record) -> Record:
        # A question file repeats a few hundred steps, which would be most of its memory.
        return steps.setdefault(repr(record), record) if "inputs" in record else record

    try:
        return json.loads(read_text(path), object_hook=share)
    except json.JSONDecodeError as error:
        position = Position(str(path), error.lineno, error.colno)
        raise StudioError(f"this is not valid JSON: {error.msg}", position) from None
    except (RecursionError, ValueError):
        raise StudioError(f"{path}: the JSON is nested too deeply or has a huge number") from None


def read_each(
    path: Path, records: Sequence[Any], noun: str, read: Callable[[Record], T]
) -> list[T]:
    """Read a list of objects. A fault is reported with the file and the object's place in it."""
    results = []
    for number, record in enumerate(track(records, f"Reading {path.name}"), start=1):
        try:
            results.append(read(checked(record, dict, "it")))
        except StudioError as error:
            raise StudioError(f"{path}: {noun} {number} of {len(records)}: {error}") from None
    return results


def checked(value: Any, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        raise StudioError(f"{what} must be {_NOUNS[kind]}, not {shown(value)}")
    return value


def optional(record: Record, kind: type[T], *keys: str) -> T | None:
    """The value of the first of ``keys`` that is there and not null."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value if type(value) is kind else checked(value, kind, f'"{key}"')
    return None


def required(record: Record, kind: type[T], *keys: str) -> T:
    if (value := optional(record, kind, *keys)) is None:
        raise StudioError(f'"{keys[0]}" is missing')
    return value


def numbers(record: Record, key: str, count: int) -> list[float]:
    values = required(record, list, key)
    usable = all(type(value) in (int, float) and abs(value) < _LARGEST_NUMBER for value in values)
    if len(values) != count or not usable:
        raise StudioError(f'"{key}" must be {count} numbers, not {shown(values)}')
    return values


def shown(value: Any, limit: int = 60) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= limit else f"{text[:limit]}..."
