"""Finds the files that a name could mean, in a time that does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from cmn_studio.project.images import split_suffix
from cmn_studio.project.naming import name_parts

T = TypeVar("T")


class Located(NamedTuple, Generic[T]):
    item: T
    location: str


class Namesakes(Generic[T]):
    """A name fits a location if one ends with the other. Either may lack the image's suffix."""

    def __init__(self, entries: Iterable[tuple[T, str]] = ()) -> None:
        self._waiting: dict[str, list[Located[T]]] = defaultdict(list)
        self._by_ending: dict[str, list[Located[T]]] = defaultdict(list)
        self._by_whole: dict[str, list[Located[T]]] = defaultdict(list)
        for item, location in entries:
            self.add(item, location)

    def add(self, item: T, location: str) -> None:
        stem = split_suffix(name_parts(location.rpartition("/")[2])[-1])[0]
        self._waiting[stem].append(Located(item, location))

    def fitting(self, name: str) -> list[Located[T]]:
        endings, suffix = _endings(name), split_suffix(name)[1]
        # Most names have no namesake, and need no index.
        if len(alike := self._waiting.get(endings[0], [])) == len(endings) == 1 and (
            endings[0] not in self._by_ending
        ):
            found = alike
        else:
            self._index(endings[0])
            shorter = [each for ending in endings[:-1] for each in self._by_whole.get(ending, ())]
            found = [*self._by_ending.get(endings[-1], ()), *shorter]
        return [e for e in found if not suffix or split_suffix(e.location)[1] in ("", suffix)]

    def _index(self, stem: str) -> None:
        for entry in self._waiting.pop(stem, ()):
            endings = _endings(entry.location)
            self._by_whole[endings[-1]].append(entry)
            for ending in endings:
                self._by_ending[ending].append(entry)


class Nearest(Generic[T]):
    """Among some files, those that share the most folders with another."""

    def __init__(self, entries: list[Located[T]]) -> None:
        self._all = entries
        self._within: dict[str, list[Located[T]]] = defaultdict(list)
        for entry in entries if len(entries) > 1 else ():
            for folder in _folders(entry.location):
                self._within[folder].append(entry)

    def to(self, location: str) -> list[Located[T]]:
        folders = _folders(location) if self._within else ()
        return next((self._within[each] for each in folders if each in self._within), self._all)


def _endings(location: str) -> list[str]:
    """Without the suffix, shortest first."""
    parts = name_parts(split_suffix(location)[0])
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def _folders(location: str) -> list[str]:
    """Innermost first."""
    parts = location.split("/")
    return ["/".join(parts[:end]) for end in reversed(range(1, len(parts)))]
