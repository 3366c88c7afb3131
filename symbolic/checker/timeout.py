"""A limit on time behind the budgets of work, so that nothing can hang, not even in SymPy."""

from __future__ import annotations

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

SECONDS = 120.0
T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T:
    """Raises `TimeoutError`. The work is stopped as by Ctrl-C, so no cache keeps half an answer."""

    class Stop(BaseException):
        """Of this limit alone, so that no limit inside it takes it for its own."""

    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    thread, stop = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(Stop)
    is_running, gate, deadline = True, threading.Lock(), time.process_time() + seconds

    def watch() -> None:
        # In processor time, so that a busy machine refuses no more than an idle one.
        wait = min(seconds, threading.TIMEOUT_MAX)
        while not gate.acquire(timeout=wait) and is_running:
            if (left := deadline - time.process_time()) <= 0:
                interrupt(thread, stop)
            wait = max(left, 0.25)  # and again: Python drops what is raised in a finaliser

    gate.acquire()
    try:
        try:
            threading.Thread(target=watch, name="bregkit timeout", daemon=True).start()
            return work()
        finally:
            is_running = False
            gate.release()
    except Stop:
        raise TimeoutError(f"it takes more than {seconds:g} seconds") from None
