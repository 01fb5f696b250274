"""Keeps Python's cycle collector out of work that makes millions of lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 200_000


@contextmanager
def paused_collector(*, settle: bool = False) -> Iterator[None]:
    """Building a program or a graph frees nothing, and collecting would take half of the time.

    The collector later visits what was built once in each generation. ``settle`` has it done now,
    in one visit, so that it interrupts nothing that has to be quick.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        if settle and was_enabled and gc.get_count()[0] > _MANY_OBJECTS:
            gc.collect()
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def rare_collections() -> Iterator[None]:
    """For a command, which mostly loads libraries and gathers results, and then ends."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_MANY_OBJECTS, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
