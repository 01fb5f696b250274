"""How functions are compiled by numba. All release the GIL, so other threads go on."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """For calls from Python. The machine code is kept on disk."""
    return cast("Function", njit(cache=True, nogil=True)(function))


def helper(function: Function) -> Function:
    """For calls from kernels, which keep its code with their own."""
    return cast("Function", njit(nogil=True)(function))


def inner(function: Function) -> Function:
    """A helper for inner loops. It makes no array, and so need not count references to any."""
    options: dict[str, Any] = {"nogil": True, "_nrt": False}
    return cast("Function", njit(**options)(function))
