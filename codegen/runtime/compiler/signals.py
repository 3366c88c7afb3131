"""Signals wait for a compilation to end.

An exception at an arbitrary point leaves numba's registries half filled for the rest of the
process, and one inside llvmlite's callbacks is lost.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def deferred() -> Iterator[None]:
    """Run Python's handlers, such as that of Ctrl-C, when the block is over."""
    is_main = threading.current_thread() is threading.main_thread()  # no other runs them
    handlers: dict[int, Any] = {k: signal.getsignal(k) for k in signal.valid_signals() if is_main}
    arrived: dict[int, Any] = {}
    try:
        with ExitStack() as restore:
            for number, handler in handlers.items():
                if callable(handler):
                    restore.callback(signal.signal, number, handler)
                    signal.signal(number, arrived.__setitem__)
            yield
    finally:
        for number, frame in arrived.items():
            handlers[number](number, frame)
