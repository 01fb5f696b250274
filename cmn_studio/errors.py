"""Faults in what a user gave us, as opposed to faults in the program."""

import traceback
from types import FrameType
from typing import NamedTuple

_MACHINERY = "cmn_studio", "torch", "contextlib", "functools", "importlib"


class Position(NamedTuple):
    """A place in a text; lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class StudioError(Exception):
    """Bad input. The message names the cause and is fit to show as it is."""

    traceback = ""
    """Where the cause is an exception in a user's own code."""

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message, position)
        self.message = message
        self.position = position

    def __str__(self) -> str:
        return f"{self.position}: {self.message}" if self.position else self.message


class MissingInput(StudioError):
    """A sample lacks the image, or the labels, that its facts would come from."""


class BudgetError(StudioError):
    """The work would pass a stated limit."""


class UnlearntWord(StudioError):
    """A module was asked about a word that it does not know."""


class UsersFault(StudioError):
    """An exception in a user's module or data set, or in a plug-in."""

    def __reduce__(self) -> tuple[object, ...]:
        return StudioError, (self.message,), vars(self)

    def __init__(self, source: str, error: BaseException) -> None:
        super().__init__(f"{source} failed with {type(error).__name__}: {error}")
        frames = error.__traceback__
        # What leads up to the user's own code is of no interest to them.
        while frames and _is_ours(frames.tb_frame):
            frames = frames.tb_next
        lines = traceback.format_exception(type(error), error, frames or error.__traceback__)
        self.traceback = "".join(lines)


def _is_ours(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] in _MACHINERY
