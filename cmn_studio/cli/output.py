"""Results go to standard output; notes and progress to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import cache, wraps
from typing import TYPE_CHECKING, TextIO

from cmn_studio.errors import Position
from cmn_studio.progress import Progress, Watcher, watched_by

if TYPE_CHECKING:
    import rich.progress

_live = ExitStack()
_results: ContextVar[TextIO | None] = ContextVar("results", default=None)


def with_own_output(command: Callable[..., None]) -> Callable[..., None]:
    """Whatever a plug-in prints goes to standard error, so that it cannot spoil the results."""

    @wraps(command)
    def guarded(*args: object, **kwargs: object) -> None:
        token = _results.set(sys.stdout)
        try:
            with redirect_stdout(sys.stderr):
                command(*args, **kwargs)
        finally:
            _results.reset(token)

    return guarded


def emit(as_json: bool, data: Mapping[str, object], lines: Iterable[str]) -> None:
    _close_bar()
    print(
        as_json_text(data) if as_json else "\n".join(lines),
        file=_results.get(),
    )


def as_json_text(data: Mapping[str, object]) -> str:
    return json.dumps(data, allow_nan=False, default=_fields)


def note(text: str) -> None:
    _close_bar()
    print(text, file=sys.stderr)


def _fields(value: object) -> object:
    """Dataclasses as dictionaries, and positions as ``file:line:column``."""
    fields = value if isinstance(value, Mapping) else vars(value)
    return {key: _placed(item) if isinstance(item, tuple) else item for key, item in fields.items()}


def _placed(item: object) -> object:
    if isinstance(item, Position):
        return str(item)
    return list(map(_placed, item)) if isinstance(item, tuple) else item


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
