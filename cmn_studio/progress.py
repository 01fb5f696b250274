"""Lets long work report its progress and be cancelled, without knowing who is watching."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """Unwinds work whose result nobody wants any more."""


class Progress(NamedTuple):
    activity: str
    done: int
    total: int
    detail: object = None


@dataclass
class Watcher:
    on_progress: Callable[[Progress], None]
    cancelled: Event = field(default_factory=Event)


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    """Raise ``Cancelled`` if the watcher has given up."""
    if (watcher := _watcher.get()) and watcher.cancelled.is_set():
        raise Cancelled


def report(progress: Progress) -> None:
    checkpoint()
    if watcher := _watcher.get():
        watcher.on_progress(progress)


def track(items: Sequence[T], activity: str) -> Iterator[T]:
    for done, item in enumerate(items):
        report(Progress(activity, done, len(items)))
        yield item
