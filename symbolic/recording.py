"""Notes each declaration and claim that a file makes while it runs, however it holds them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from traceback import walk_stack
from typing import Any, TypeVar, cast

Constructor = TypeVar("Constructor", bound=Callable[..., Any])

# This is shared by all threads, since the file may start some of its own.
_recordings: list[dict[object, int | None]] = []
_in_constructor = ContextVar("in_constructor", default=False)


@contextmanager
def recording() -> Iterator[dict[object, int | None]]:
    """What is made inside, in order, each with the line of the file that was running."""
    _recordings.append({})
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()


def record(made: object) -> bool:
    """Whether it was noted. What a module makes while it is imported belongs to that module."""
    if not _recordings or _in_constructor.get():
        return False
    frames = (frame for frame, _ in walk_stack(sys._getframe()))
    running = next((frame for frame in frames if frame.f_code.co_name == "<module>"), None)
    if running and running.f_globals.get("__spec__"):  # a file that is run has no import spec
        return False
    _recordings[-1][made] = running.f_lineno if running else None
    return True


def recorded(constructor: Constructor) -> Constructor:
    """Note what an `__init__` or a factory makes, but none of the parts that it makes for that."""

    @wraps(constructor)
    def construct(owner: object, /, *args: Any, **options: Any) -> Any:
        token = _in_constructor.set(True)
        try:
            result = constructor(owner, *args, **options)
        finally:
            _in_constructor.reset(token)
        record(owner if result is None else result)
        return result

    return cast(Constructor, construct)
