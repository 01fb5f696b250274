"""Recursion that uses no Python stack, for terms and proofs of any depth."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

Request = TypeVar("Request")
Result = TypeVar("Result")


def unwind(
    first: Generator[Request, Result, Result],
    call: Callable[[Request], Generator[Request, Result, Result]],
) -> Result:
    """Run ``first``. Where it yields a request, it is sent what ``call(request)`` returns."""
    stack = [first]
    result: Any = None
    while stack:
        try:
            request = stack[-1].send(result)
        except StopIteration as finished:
            stack.pop()
            result = finished.value
        else:
            stack.append(call(request))
            result = None
    return cast("Result", result)
