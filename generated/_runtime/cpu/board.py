# Written by bregkit; do not edit. Digest of the lines below: 042bb8ff51c977b1db6b
# mypy: ignore-errors
"""How threads share a job's tasks. This is the pool's compiled half, and needs no GIL.

The caller posts its job on the board and starts on it at once. A worker takes part only by
claiming a task, so the caller never waits for one that is slow to wake or has nothing to do.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import register_jitable

from ..compiler import fenv
from ..compiler.callbacks import FAILED
from ..compiler.native import (
    call,
    fetch,
    fetch_add,
    fetch_or,
    on_stack,
    operation,
    pointer,
    swap,
    swap_if,
)

# The board, as byte offsets. Addresses of C functions come first.
DIRECT, SERVE, CLOCK, YIELD, ACQUIRE, RELEASE, ASKED = range(0, 56, 8)
_TASK, _JOB, _COUNT, _SCRATCH, _SIZE, _FATAL, _SPIN, _ENDED = range(64, 128, 8)
_TICKETS, _DONE, _FLAGS, _TAKEN = range(128, 160, 8)
SEATS, SEAT = 192, 16  # then, for each thread, its lock and whether it sleeps on that
ASLEEP = 8
# The tickets' word holds the number of unclaimed tasks, and above it that of threads that may work.
_THREADS = 48
_LEFT = (1 << _THREADS) - 1

# In nanoseconds. Waking a thread takes about as long as the shortest spin.
_SHORTEST_SPIN, _LONGEST_SPIN, _POLL = 100_000, 400_000, 50_000_000

ALONE = 0  # in place of a team: a short job, on the calling thread

_timespec = on_stack(16)
_int32 = operation(
    types.int64,
    lambda builder, at: builder.zext(builder.load(pointer(builder, at, cgutils.int32_t)), at.type),
)


@register_jitable
def _now(board: int) -> Any:
    time = _timespec()
    call(fetch(board + CLOCK), time, 1)  # C's timespec_get, with TIME_UTC
    return fetch(time) * 1_000_000_000 + _int32(time + 8)


@register_jitable
def _wake(board: int, thread: int) -> None:
    seat = board + SEATS + thread * SEAT
    if fetch(seat + ASLEEP) and swap_if(seat + ASLEEP, 1, 0):
        call(fetch(board + RELEASE), fetch(seat))


@register_jitable
def _is_wanted(tickets: int, thread: int) -> Any:
    return tickets & _LEFT != 0 and thread < tickets >> _THREADS


@register_jitable
def _cancel(board: int, flags: int) -> None:
    fetch_or(board + _FLAGS, flags)
    fetch_add(board + _DONE, swap(board + _TICKETS, 0) & _LEFT)


@register_jitable
def _work(board: int, thread: int) -> Any:
    """Claim and finish one task, if there is one. Only a claim makes the job safe to read."""
    tickets = fetch(board + _TICKETS)
    while _is_wanted(tickets, thread) and not swap_if(board + _TICKETS, tickets, tickets - 1):
        tickets = fetch(board + _TICKETS)
    if not _is_wanted(tickets, thread):
        return False
    for other in range(2 * thread + 1, 2 * thread + 3):  # a tree, so no thread wakes them all
        if _is_wanted(tickets - 1, other):
            _wake(board, other)
    k, scratch = fetch(board + _COUNT) - (tickets & _LEFT), fetch(board + _SCRATCH)
    scratch += thread * fetch(board + _SIZE)
    flags = call(fetch(board + _TASK), fetch(board + _JOB), k, scratch, 0, 0, 0)
    if flags:
        fetch_or(board + _FLAGS, flags)
        if flags & fetch(board + _FATAL):
            _cancel(board, 0)
    fetch_add(board + _DONE, 1)
    return True


def direct(team: int, task: int, job: int, count: int, scratch: int, size: int, fatal: int) -> Any:
    """The caller's part. Now and then it lets Python see signals, and what workers have asked."""
    board, threads = fetch(team), min(fetch(team + 8), count)
    began = polled = now = _now(board)
    if threads < 2 or not swap_if(board + _TAKEN, 0, 1):  # another caller may have the workers
        flags = 0
        for k in range(count):
            flags |= call(task, job, k, scratch, 0, 0, 0)
            if flags & fatal:
                break
            if abs(_now(board) - polled) > _POLL:
                if call(fetch(board + SERVE), 0, 0, 0, 0, 0, 0):
                    return flags | FAILED
                polled = _now(board)
        return flags
    for k, word in enumerate((task, job, count, scratch, size, fatal)):
        swap(board + _TASK + 8 * k, word)
    swap(board + _DONE, 0)
    swap(board + _FLAGS, 0)
    gap = began - fetch(board + _ENDED)
    swap(board + _TICKETS, threads << _THREADS | count)
    busy = now
    while fetch(board + _DONE) < count:
        worked = _work(board, 0)
        now = _now(board)
        if worked:
            busy = now
        elif now - busy > _SHORTEST_SPIN:  # the last worker may be waiting for this very core
            call(fetch(board + YIELD))
        if (fetch(board + ASKED) and swap(board + ASKED, 0)) or abs(now - polled) > _POLL:
            if call(fetch(board + SERVE), 1, 0, 0, 0, 0, 0):
                _cancel(board, FAILED)
            polled = _now(board)
    # Workers spin for the next job only if they would have caught this one by spinning.
    spin = min(max(2 * (now - began), _SHORTEST_SPIN), _LONGEST_SPIN)
    swap(board + _SPIN, spin if gap < spin else 0)
    swap(board + _ENDED, now)
    flags = fetch(board + _FLAGS)
    swap(board + _TAKEN, 0)
    return flags


def assist(board: int, thread: int) -> None:
    """A worker's life. It ends with the process."""
    fenv.enter()  # a thread starts in the mode of the one that made it
    seat, busy = board + SEATS + thread * SEAT, _now(board)
    while True:
        if _work(board, thread):
            busy = _now(board)
        elif abs(_now(board) - busy) > fetch(board + _SPIN):
            swap(seat + ASLEEP, 1)
            if _is_wanted(fetch(board + _TICKETS), thread):
                _wake(board, thread)  # it came too late for anyone to have seen this thread asleep
            call(fetch(board + ACQUIRE), fetch(seat), 1)
            busy = _now(board)


def wait(board: int, counter: int, least: int) -> int:
    """For a task that needs what earlier ones have counted."""
    if fetch(counter) < least:
        began = _now(board)
        while fetch(counter) < least:
            if _now(board) - began > _SHORTEST_SPIN:
                call(fetch(board + YIELD))
    return 0


@register_jitable(forceinline=True)
def run(team: int, task: int, job: int, count: int, scratch: int, size: int, fatal: int) -> Any:
    """Call the C function task(job, k, scratch) for each k < count; the results, or-ed together.

    Tasks start in order, until one returns a flag that is in `fatal`. Each thread has its own
    `size` bytes from `scratch` on. A job that Ctrl-C has stopped has the flag FAILED.
    """
    found, flags = fenv.enter(), 0
    if team != ALONE and count > 1:
        flags = call(fetch(fetch(team) + DIRECT), team, task, job, count, scratch, size, fatal)
    else:
        for k in range(count):
            flags |= call(task, job, k, scratch, 0, 0, 0)
            if flags & fatal:
                break
    fenv.restore(found)
    return flags


@register_jitable(forceinline=True)
def team_size(team: int, count: int) -> Any:
    """How many threads `run` may give scratch space to."""
    return 1 if team == ALONE else min(fetch(team + 8), count)
