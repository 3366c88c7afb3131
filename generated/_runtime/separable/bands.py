# Written by bregkit; do not edit. Digest of the lines below: 7e65fe2035c6e280ea72
# mypy: ignore-errors
"""Runs a task on each row of up to three arrays, in bundles, on the pool's threads.

Short rows always go side by side, and long ones always alone and with no gaps. So a row's result
has the same bits in any batch, in any layout and on any number of threads.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from ..compiler.native import TASK, as_words, call, compiled, entry_point, on_stack, viewed_as
from ..cpu import board
from ..formulas.driver import TILE, any_array
from ..numbers.lanes import VECTOR_BYTES, Format

SHORT = 32  # the longest row that shares its vectors with others
LONGEST_PACKED, MOST_PACKED = 2048, 256  # of a row that may be packed: its entries, and those kept
MASKED = 16  # the flag for a row with no maximiser, or one left to NumPy; the job goes on
CROWDED = 32  # the flag for a row that cannot hold the mass
HEADER, BUFFERS = 8 * VECTOR_BYTES, 13  # a thread's scratch space: bytes, and then bundles
UNUSED, NUMBER, ROW = 0, 1, 2  # what an array holds for each row

FORMULAS = "response headroom headroom_rate potential lift divergence mobility own others"
# A row sums to `mass`, and no entry is above `full`. Levels count from the slope `origin`. The
# response ψ is zero up to `edge`, `full` at `ceiling`, and like a power 1/bend; if ψ' = rate·ψ, the
# map has a closed form. φ' has a jump if `kinked`.
# The `cap` is the domain's upper end if that matters, and otherwise the mass. φ' is infinite there
# if `walled`. The mass is whole·cap + leftover, and it takes `rank` entries to hold it.
CONSTANTS = "mass log_mass full origin edge ceiling bend rate kinked".split()  # noqa: SIM905
CONSTANTS += "cap walled whole leftover rank".split()  # noqa: SIM905
# φ is `at_0` at 0, and `at_1` at `full`. From `least` to `most`, p is known to be in the domain.
# Up to the level `free`, the cap holds no entry back. Idle lanes are given the level `easy`.
_DERIVED = "at_0", "at_1", "least", "most", "free", "easy"


def _record(words: str, *others: Any) -> np.dtype[Any]:
    return np.dtype([*((name, np.int64) for name in words.split()), *others])


# What stays the same from call to call: addresses of code, of ladders, and of the parameters.
# `rough` finds a level that is too high, and `warm` and `near` come near the right one. Each is
# `approach`, or a quicker task that is enough, or 0.
PLAN = _record(
    f"work copy task inner rough warm near approach settle select parameters {FORMULAS}",
    *((name, float) for name in (*CONSTANTS, *_DERIVED)),
    ("holds", np.int64, 4),
)
# A row is packed if at most `packed` entries count, in the scratch space from `packing` on. `start`
# is 0, or the address of the levels from which a bundle's search starts.
JOB = _record(
    "plan each claim space size n count wide rows height band bands packed packing start",
    ("step", float),
)
# Where parameters vary, a job has one of these for each index of its first axis, from `each` on.
EACH = _record("plan", ("step", float))
_ARRAY = _record("address outer row step width copy")
as_plan, _as_job, _as_each, _as_array = (
    viewed_as(numba.from_dtype(record)) for record in (PLAN, JOB, EACH, _ARRAY)
)
_ARRAYS, _STRIDE, _EACH = JOB.itemsize, _ARRAY.itemsize, EACH.itemsize
_new_job, _eight_words = on_stack(_ARRAYS + 4 * _STRIDE), on_stack(64)
_SMALL = 40_000  # bytes of scratch space that come from the stack
_small_scratch = on_stack(_SMALL)


@register_jitable
def packed_space(entries: Any) -> Any:
    """The bytes of a packed bundle, which may also hold a sample of each row."""
    return (entries + SHORT | 1) * VECTOR_BYTES


def work(address: int, claim: int, scratch: int, _: int, __: int, ___: int) -> Any:
    """The task for one claim of a job's bands."""
    job = _as_job(address)
    plan, height, size, wide = as_plan(job.plan), job.height, job.size, job.wide
    down, first = (job.rows + height - 1) // height, claim * job.claim
    lanes, places = VECTOR_BYTES // size, _eight_words()
    # A band's copy has these strides, in the sense of `memory.copy`.
    jump, gap, step = (
        (job.space, job.space, size) if wide else (job.space // lanes, size, VECTOR_BYTES)
    )
    at = as_words(places)  # where each array's first bundle is, and then how far apart they are
    flags, outer, row = 0, first // down, first % down * height
    own = _new_job() if job.each else address  # other threads read the job, so change a copy
    for k in range(_ARRAYS // 8 if job.each else 0):
        as_words(own)[k] = as_words(address)[k]
    for _band in range(first, min(first + job.claim, job.bands)):
        if job.each:
            each, copy = _as_each(job.each + outer * _EACH), _as_job(own)
            plan, copy.plan, copy.step = as_plan(each.plan), each.plan, each.step
        rows, place = height if row + height < job.rows else job.rows - row, 0
        idle = 0 if wide else -rows & (lanes - 1)
        for k in range(4):
            a = _as_array(address + _ARRAYS + k * _STRIDE)
            place = a.address + outer * a.outer + row * a.row
            spare = scratch + HEADER + (BUFFERS + (a.copy - 1) * job.band) * job.space
            at[k], at[4 + k] = (spare, job.space) if a.copy else (place, a.row)
            if a.copy and k < 3:
                if idle:  # these lanes repeat the first row
                    last = spare + (rows & -lanes) * jump
                    call(plan.copy, lanes, a.width, place, 0, 0, a.step, last, jump, gap, step)
                if rows > 1 or not idle:
                    call(
                        plan.copy,
                        rows,
                        a.width,
                        place,
                        a.row,
                        a.row,
                        a.step,
                        spare,
                        jump,
                        gap,
                        step,
                    )
        flags |= call(
            plan.task, own, scratch, places, rows if wide else (rows + idle) // lanes, 0, 0
        )
        if flags & ~MASKED:
            break
        a = _as_array(address + _ARRAYS + 3 * _STRIDE)
        if a.copy:
            call(plan.copy, rows, a.width, at[3], jump, gap, step, place, a.row, a.row, a.step)
        row += rows
        if row == job.rows:
            outer, row = outer + 1, 0
    return flags


@cache
def worker() -> Any:
    return compiled(work, TASK)


def start(plan: int, x: Any, y: Any, z: Any, out: Any, step: float, each: int, team: int) -> Any:
    """The flags of a job on rows along the last of three axes, none of which is empty."""
    address, (outer, rows, n), size = _new_job(), x.shape, x.itemsize
    job, lanes, wide = _as_job(address), VECTOR_BYTES // size, n > SHORT
    job.plan, job.step, job.each = plan, step, each
    job.size, job.n, job.count, job.wide, job.rows = size, n, n if wide else n * lanes, wide, rows
    job.space = (job.count // lanes + 4 | 1) * VECTOR_BYTES  # odd, to spread over the cache's sets
    packs = as_plan(plan).inner != 0 and SHORT < n <= LONGEST_PACKED
    job.packed, job.start = min(n, MOST_PACKED) * packs, 0
    height, copies = (lanes if packs else 1) if wide else lanes * (1 + 80 // n), 0
    given = (x.ctypes.data, y.ctypes.data, z.ctypes.data, out.ctypes.data)
    strides = (x.strides, y.strides, z.strides, out.strides)
    for k in range(4):
        a, holds = _as_array(address + _ARRAYS + k * _STRIDE), as_plan(plan).holds[k]
        a.address, (a.outer, a.row, a.step) = given[k], strides[k]
        a.width = n if holds == ROW else holds
        copied = holds != UNUSED and not (wide and (holds == NUMBER or a.step == size))
        copies += copied
        a.copy = copies * copied  # counts from one
        if wide and copied and a.row == size:  # memory runs down the columns: use whole lines
            height = 4 * lanes if n <= 4 * TILE else lanes
    job.height = height = rows if rows < height else height
    job.bands = outer * ((rows + height - 1) // height)
    job.band = height if wide else (height + lanes - 1) // lanes  # in bundles
    job.claim = job.bands if team == board.ALONE else 8 * TILE // (height * n + 64) + 1
    task, claims = as_plan(plan).work, 1 if team == board.ALONE else -(-job.bands // job.claim)
    job.packing = HEADER + (BUFFERS + copies * job.band) * job.space
    each = job.packing + packs * (HEADER + (BUFFERS + 3) * packed_space(job.packed))
    needed = board.team_size(team, claims) * each
    if needed <= _SMALL:
        return board.run(team, task, address, claims, _small_scratch(), each, ~MASKED), 0
    space = np.empty(needed + VECTOR_BYTES, np.uint8)
    scratch = (np.int64(space.ctypes.data) + VECTOR_BYTES - 1) & -VECTOR_BYTES
    flags = board.run(team, task, address, claims, scratch, each, ~MASKED)
    return flags, len(space)  # so that it lives until then


register_jitable(forceinline=True)(start)


@cache
def entry(format: Format) -> Any:
    word = types.int64
    arguments = (word, *[any_array(format, 3)] * 4, types.float64, word, word)
    return entry_point(start, arguments)
