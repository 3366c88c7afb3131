# Written by bregkit; do not edit. Digest of the lines below: 0c3bb4254d91a0364944
# mypy: ignore-errors
"""Threads that help with a large job, safe across forks and among a program's own threads.

A caller posts its job on the board and starts on it at once. Workers that are awake claim
blocks of it too, so a slow or absent worker delays nothing. Between jobs a worker spins for
about a millisecond, since waking takes as long as a mid-sized job, and then sleeps.
"""

import atexit
import ctypes
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from .native import call, compiled, fetch, fetch_add, fetch_or, swap, swap_if

# The board, as byte offsets. A job is an address whose first word is its function work(job, 0).
_JOB, _ROUND, _INSIDE, _NAP = 0, 8, 64, 128
_FREE, _CLOSING = 0, 1
_SPINS = 3_000_000


@register_jitable
def post(board: int, job: int) -> Any:
    """False if another thread's job is on the board: the caller then works alone."""
    posted = swap_if(board + _JOB, _FREE, job)
    if posted:
        fetch_add(board + _ROUND, 1)
    return posted


@register_jitable
def close(board: int) -> None:
    swap(board + _JOB, _CLOSING)
    spins = 0
    while fetch(board + _INSIDE):
        spins += 1
        if spins > _SPINS // 8:  # the worker may be waiting for this very core
            call(fetch(board + _NAP))
    swap(board + _JOB, _FREE)


def assist(board: int) -> None:
    seen, idle = -1, 0
    while idle < _SPINS:
        idle += 1
        round = fetch(board + _ROUND)
        if round != seen:
            seen, idle = round, 0
            fetch_add(board + _INSIDE, 1)
            job = fetch(board + _JOB)
            if job != _FREE and job != _CLOSING:
                call(fetch(job), job, 0)
            fetch_add(board + _INSIDE, -1)


def _nap() -> int:
    time.sleep(5e-5)
    return 0


_NAP_IN_C = ctypes.CFUNCTYPE(ctypes.c_int64)(_nap)


class Pool:
    size: int = numba.config.NUMBA_NUM_THREADS  # with the caller

    def __init__(self) -> None:
        self.reset()
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self.board = np.zeros(_NAP // 8 + 1, np.int64)
        self.board[-1] = ctypes.cast(_NAP_IN_C, ctypes.c_void_p).value or 0
        self.address: int = self.board.ctypes.data
        self.workers: list[threading.Thread] = []
        self.asleep: list[Any] = []
        self.starting = threading.Lock()
        self.stopped = False

    def wake(self) -> int:
        """Get the workers spinning, and return the board's address."""
        if self.starting.acquire(blocking=False) and self.size > 1:
            loop = compiled(assist, types.none(types.int64), entry=True)
            with suppress(RuntimeError):  # the system allows no more threads
                for _ in range(self.size - 1):
                    worker = threading.Thread(target=self._serve, args=(loop,), daemon=True)
                    worker.start()
                    self.workers.append(worker)
        self._ring()
        return self.address

    def _ring(self) -> None:
        while self.asleep:
            try:
                self.asleep.pop().release()
            except IndexError:  # another caller woke the last one
                return

    def _serve(self, loop: Any) -> None:
        bell = threading.Lock()
        bell.acquire()
        while not self.stopped:
            loop(self.address)
            self.asleep.append(bell)
            if not self.stopped:
                bell.acquire()

    def stop(self) -> None:
        """No worker may be inside compiled code when the interpreter unloads it."""
        self.stopped = True
        self._ring()
        for worker in self.workers:
            worker.join(1)


POOL = Pool()

# The head of a job for `claim`, and the byte offsets after its function.
HEAD = "work task count claimed flags room free_room end".split()  # noqa: SIM905
_TASK, _COUNT, _CLAIMED, _FLAGS, _ROOM, _FREE_ROOM, _END, _HEAD = range(8, 72, 8)


def claim(job: int, board: int) -> Any:
    room = fetch_add(job + _FREE_ROOM, fetch(job + _ROOM))
    posted = board > 0 and post(board, job)
    flags = 0
    while room < fetch(job + _END):
        k = fetch_add(job + _CLAIMED, 1)
        if k >= fetch(job + _COUNT):
            break
        flags |= call(fetch(job + _TASK), job + _HEAD, k, room, 0, 0, 0)
    fetch_or(job + _FLAGS, flags)
    if posted:
        close(board)
    return fetch(job + _FLAGS)


@cache
def claimer() -> tuple[Any, Any]:
    function = compiled(claim, types.int64(types.int64, types.int64))
    return function, function.ctypes


def wait(board: int, counter: int, least: int) -> int:
    """For a task that needs what earlier ones have counted."""
    spins = 0
    while fetch(counter) < least:
        spins += 1
        if spins > _SPINS // 8:  # as in `close`
            call(fetch(board + _NAP))
    return 0


def share(task: int, count: int, fields: Sequence[Any], room: int = 0, alone: bool = False) -> int:
    """Call the C function task(fields, k, room) for each k < count; the results, or-ed together.

    Tasks start in order. An array among the fields is passed by its address, and each thread has
    `room` bytes of its own.
    """
    threads, size = 1 if alone else min(count, POOL.size), room + 64 & -64
    space, (function, work) = np.empty(threads * size + 64, np.uint8), claimer()
    start = space.ctypes.data + 63 & -64
    words = [x.ctypes.data if isinstance(x, np.ndarray) else x for x in fields]
    end = start + threads * size
    job = np.array([function.address, task, count, 0, 0, size, start, end, *words], np.int64)
    return int(work(job.ctypes.data, POOL.wake() if threads > 1 else 0))
