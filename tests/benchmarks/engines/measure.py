"""Timing that holds up on a busy machine."""

import ctypes
import multiprocessing
import platform
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import TypeVar

import torch

T = TypeVar("T")

_TURN_SECONDS = 0.03
_FEWEST_TURNS = 5
_QUANTILE = 0.1
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


@dataclass(frozen=True)
class Settings:
    """``seconds`` go to timing each engine on each workload; ``limit`` ends a slow process."""

    device: torch.device
    threads: int
    seconds: float
    limit: float


class Unavailable(Exception):
    """There is no figure, and the message goes in its place."""


def describe(error: Exception) -> str:
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        return f"{error.name} is not installed"
    first_line = str(error).partition("\n")[0][:80].replace("|", "/")
    return f"failed: {type(error).__name__}: {first_line}"


def keep_freed_memory() -> None:
    """Else glibc may hand it back after each call, and page faults would slow the rivals most."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        ctypes.CDLL(None).mallopt(_M_MMAP_MAX, 0)


def timed(step: Callable[[], T], device: torch.device) -> tuple[float, T]:
    """The seconds until the device has finished ``step``, and what it returned."""
    start = time.perf_counter()
    result = step()
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return time.perf_counter() - start, result


def race(steps: Mapping[str, Callable[[], object]], settings: Settings) -> dict[str, float]:
    """Seconds per call. The steps take turns, so that other load falls on all alike.

    Load only ever adds time, so a low quantile is steadier than the median.
    """
    times: dict[str, list[float]] = {name: [] for name in steps}
    end, turns = time.perf_counter() + settings.seconds * len(steps), 0
    while turns < _FEWEST_TURNS or time.perf_counter() < end:
        turns += 1
        for name, step in steps.items():
            turn_end = time.perf_counter() + _TURN_SECONDS
            times[name].append(timed(step, settings.device)[0])
            while time.perf_counter() < turn_end:
                times[name].append(timed(step, settings.device)[0])
    return {name: sorted(found)[int(_QUANTILE * len(found))] for name, found in times.items()}


def in_new_process(work: Callable[[], T], settings: Settings) -> T:
    """Run ``work`` where nothing is cached in memory, and where native code can be stopped."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(work, settings.threads, theirs))
    process.start()
    theirs.close()
    try:
        ours.recv()  # Starting Python and importing torch do not count towards the limit.
        if not ours.poll(settings.limit):
            raise Unavailable(f"over {settings.limit:g} s")
        result: T | Unavailable = ours.recv()
    except EOFError:
        raise Unavailable("failed: its process died") from None
    finally:
        process.kill()
        process.join()
    if isinstance(result, Unavailable):
        raise result
    return result


def _serve(work: Callable[[], object], threads: int, parent: Connection) -> None:
    torch.set_num_threads(threads)
    parent.send(None)
    try:
        parent.send(work())
    except Exception as error:
        parent.send(Unavailable(describe(error)))
