"""Results go to standard output; notes and progress to standard error."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from cmn_studio.errors import Position
from cmn_studio.progress import Progress, Watcher, watched_by

if TYPE_CHECKING:
    import rich.progress

_live = ExitStack()


def emit(as_json: bool, data: Mapping[str, object], lines: Iterable[str]) -> None:
    _close_bar()
    print(json.dumps(plain(data), allow_nan=False) if as_json else "\n".join(lines))


def note(text: str) -> None:
    _close_bar()
    print(text, file=sys.stderr)


def plain(value: object) -> object:
    """Dataclasses as dictionaries, and positions as ``file:line:column``."""
    if dataclasses.is_dataclass(value):
        return plain(vars(value))
    if isinstance(value, Position):
        return str(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


@contextmanager
def progress_bars() -> Iterator[None]:
    with watched_by(Watcher(_show if sys.stderr.isatty() else lambda _: None)):
        try:
            yield
        finally:
            _close_bar()


@cache
def _bar() -> "tuple[rich.progress.Progress, rich.progress.TaskID]":
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    bar = _live.enter_context(rich.progress.Progress(console=console, transient=True))
    return bar, bar.add_task("")


def _show(progress: Progress) -> None:
    bar, task = _bar()
    bar.update(task, description=progress.activity, completed=progress.done, total=progress.total)


def _close_bar() -> None:
    _live.close()
    _bar.cache_clear()
