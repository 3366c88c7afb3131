"""The one pool of threads in a process, safe across forks and among a program's own threads.

Workers run compiled code only. Where that needs Python, the job's caller runs it for them, so each
exception arises on the thread that will raise it, and Ctrl-C can stop all of a job.
"""

import atexit
import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
from numba import types

from ..compiler.callbacks import FAILED, address, catching
from ..compiler.native import compiled, entry_point, once_per_process
from . import board, cpus
from .board import ALONE

_WORD = types.int64


def _c_functions() -> dict[int, Any]:
    """Python's own locks need no GIL, and are the same on every system."""
    if os.name == "posix":
        clock, pause = ctypes.CDLL(None).timespec_get, ctypes.CDLL(None).sched_yield
    else:
        clock = ctypes.CDLL("ucrtbase")["_timespec64_get"]
        pause = ctypes.CDLL("kernel32").SwitchToThread
    return {
        board.CLOCK: clock,
        board.YIELD: pause,
        board.ACQUIRE: ctypes.pythonapi.PyThread_acquire_lock,
        board.RELEASE: ctypes.pythonapi.PyThread_release_lock,
    }


def _held_lock() -> int:
    lock: int = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))()
    ctypes.pythonapi["PyThread_acquire_lock"](ctypes.c_void_p(lock), 1)
    return lock


class _Thread(threading.local):
    error: BaseException | None = None  # what a callback raised
    is_worker = is_alone = False


@dataclass(eq=False)
class _Request:
    work: Callable[[], int]
    flags: int | None = None
    bell: threading.Lock = field(default_factory=threading.Lock)


class Pool:
    def __init__(self) -> None:
        self.size = cpus.available()  # with the caller
        self.limits, self.thread = cpus.Limits(self.size), _Thread()
        self.code: tuple[Any, ...] = ()
        self.reset()
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        space = np.zeros((board.SEATS + self.size * board.SEAT + 64) // 8, np.int64)
        self.board = space[-space.ctypes.data % 64 // 8 :]
        self.address: int = self.board.ctypes.data
        self.teams = np.array([(self.address, count) for count in range(self.size + 1)], np.int64)
        self.first_team: int = self.teams.ctypes.data
        self.workers: list[threading.Thread] = []
        self.requests: set[_Request] = set()
        self.ready, self.starting = 0, threading.RLock()
        for offset, function in _c_functions().items():
            self.board[offset // 8] = address(function)

    def threads(self) -> int:
        """How many threads the calling thread's next job may use."""
        return 1 if self.thread.is_alone else self.limits.threads()

    def team(self) -> int:
        """What `board.run` needs to share a job, and to let Ctrl-C stop it."""
        threads = self.threads()
        if threads > self.ready:
            self._start(threads)
        return self.first_team + 16 * threads

    def _start(self, threads: int) -> None:
        # Compiling comes first, so that its lock is never taken inside ours.
        code = compiled(board.direct, _WORD(*[_WORD] * 7)), catching(self._serve, self.thread)
        if threads > 1:
            assist = compiled(board.assist, types.none(_WORD, _WORD))
        with self.starting:
            direct, serve = self.code = self.code or code
            self.board[[board.DIRECT // 8, board.SERVE // 8]] = direct.address, address(serve)
            with suppress(RuntimeError):  # the system allows no more threads
                for k in range(len(self.workers) + 1, threads):
                    self.board[(board.SEATS + k * board.SEAT) // 8] = _held_lock()
                    worker = threading.Thread(None, self._assist, f"bregkit-{k}", (assist, k))
                    worker.daemon = True
                    self.workers.append(worker)  # first, so that Ctrl-C cannot give k to two
                    worker.start()
            self.ready = max(self.ready, threads)

    def _assist(self, assist: Any, k: int) -> None:
        self.thread.is_worker = True
        assist.ctypes(self.address, k)

    def stop(self) -> None:
        """Let the workers fall asleep for good, before the interpreter unloads their code."""
        self.limits.size, deadline = 1, time.monotonic() + 1
        asleep = self.board[(board.SEATS + board.ASLEEP) // 8 :: board.SEAT // 8][1:]
        started = sum(worker.is_alive() for worker in self.workers)
        while asleep.sum() < started and time.monotonic() < deadline:
            time.sleep(1e-4)

    def callback(self, function: Callable[..., int]) -> Any:
        """`function` of six words as a C function. If it raises, it returns the flag FAILED, and
        whoever started the job must call `raise_error`."""
        return catching(partial(self._on_caller, function), self.thread)

    def _on_caller(self, function: Callable[..., int], *words: int) -> int:
        if not self.thread.is_worker:
            return function(*words)
        request = _Request(partial(function, *words))
        request.bell.acquire()
        self.requests.add(request)
        self.board[board.ASKED // 8] = 1
        while request.flags is None:
            request.bell.acquire(timeout=0.05)  # a signal can come between answer and bell
        self.requests.remove(request)
        return request.flags

    def _serve(self, has_workers: int, *_: int) -> int:
        """Entering any Python function also runs the handlers of signals."""
        for request in [*self.requests] * has_workers:
            if request.flags is None:
                request.flags = FAILED if self.thread.error else request.work()
                request.bell.release()
        return 0

    def raise_error(self) -> None:
        """Raise what a callback, or a signal's handler, raised during this thread's last job."""
        if self.thread.error is not None:
            raise vars(self.thread).pop("error")


# Every emitted package has its own copy of this file. The number changes with the board's layout
# and the pool's methods, so that packages of different releases share a pool only if they can.
POOL = once_per_process("pool 1", Pool)


@contextmanager
def alone() -> Iterator[None]:
    """Keep this thread's jobs on this thread, where a scheduler has filled the cores already."""
    before, POOL.thread.is_alone = POOL.thread.is_alone, True
    try:
        yield
    finally:
        POOL.thread.is_alone = before


def _run(team: int, task: int, job: int, count: int, scratch: int, size: int) -> Any:
    return board.run(team, task, job, count, scratch, size, 0)


@cache
def _entry() -> Any:
    return entry_point(_run, (_WORD,) * 6)


def share(
    task: int, count: int, fields: Sequence[Any], scratch: int = 0, alone: bool = False
) -> int:
    """Call the C function task(fields, k, scratch) for each k < count; the results, or-ed together.

    Tasks start in order, and Ctrl-C stops the job between two of them. An array among the fields
    is passed by its address, and each thread has `scratch` bytes. A short job runs `alone`.
    """
    team, size = ALONE if alone else POOL.team(), scratch + 64 & -64
    space = np.empty((1 if alone else min(count, POOL.size)) * size + 64, np.uint8)
    job = np.array([x.ctypes.data if isinstance(x, np.ndarray) else x for x in fields], np.int64)
    flags = _entry()(team, task, job.ctypes.data, count, space.ctypes.data + 63 & -64, size)
    POOL.raise_error()
    return int(flags)
