"""What crosses between the window and its worker. Both ends are ours, so it is pickled."""

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import IO, Any

from cmn_studio.errors import StudioError
from cmn_studio.progress import Progress


class Lane(Enum):
    """A thread of the worker. Lanes run side by side, and each takes its requests in order."""

    EDITS = "edits"
    READS = "reads"
    QUERIES = "queries"
    ANALYSIS = "analysis"
    EVALUATION = "evaluation"
    TRAINING = "training"
    FILES = "files"
    PERCEPTION = "perception"
    RETRIEVAL = "retrieval"

    @property
    def newest_wins(self) -> bool:
        """Whether a request cancels the earlier ones for the same operation."""
        return self not in (Lane.EDITS, Lane.TRAINING, Lane.FILES)

    @property
    def gives_way_to(self) -> tuple["Lane", ...]:
        """Lanes share one interpreter, so long work pauses for whatever the user waits on."""
        if self is Lane.EVALUATION:
            return (Lane.QUERIES, Lane.TRAINING)
        long = (Lane.ANALYSIS, Lane.TRAINING, Lane.PERCEPTION, Lane.RETRIEVAL)
        return (Lane.QUERIES,) if self in long else ()


@dataclass(frozen=True)
class Call:
    """``operation`` names a function of ``worker_operations`` or a method of ``Project``.

    A ``durable`` call holds a user's work: it outlives a crash of the worker, and is finished
    even when the window goes away. ``begun_at`` is the project's revision when an earlier worker
    began it.
    """

    lane: Lane
    folder: Path
    operation: str
    arguments: tuple[Any, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    durable: bool = False
    begun_at: int | None = None


@dataclass(frozen=True)
class Begun:
    """The detail of a ``Progress`` sent just before an edit that must not happen twice."""

    revision: int


@dataclass(frozen=True)
class Request:
    id: int
    call: Call


@dataclass(frozen=True)
class Cancel:
    id: int


@dataclass(frozen=True)
class Progressed:
    id: int
    progress: Progress


@dataclass(frozen=True)
class Finished:
    id: int
    value: Any


@dataclass(frozen=True)
class Failed:
    id: int
    error: StudioError


@dataclass(frozen=True)
class Dropped:
    """The request was cancelled, or a newer one took its place."""

    id: int


@dataclass(frozen=True)
class Died:
    reason: str


Reply = Progressed | Finished | Failed | Dropped
"""A request gets any number of ``Progressed`` and then exactly one of the others."""


def read_messages(stream: IO[bytes]) -> Iterator[Any]:
    """Ends when the other process does, also in the middle of a message."""
    while True:
        try:
            yield pickle.load(stream)
        except (EOFError, pickle.UnpicklingError):
            return
