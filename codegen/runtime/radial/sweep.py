"""Sums over all pairs of two sets of points: packing, the order of the blocks, and threads.

Blocks meet as in a tournament. No block plays twice in a round, so threads never share a sum,
and each sum receives its terms in one order, whatever the number of threads.
"""

from collections.abc import Callable
from functools import cache
from time import perf_counter
from typing import Any

import numpy as np
from numba import types

from ..arguments.arrays import FORMATS, Array
from ..compiler.native import (
    TASK,
    array_of,
    as_words,
    call,
    compiled,
    entry_point,
    fma,
    given,
    job_of,
)
from ..cpu import board
from ..cpu.board import ALONE
from ..cpu.pool import POOL
from ..cpu.words import lasting
from ..formulas.driver import any_array
from .tiles import BLOCK_BYTES, CLASSES, FIELDS, MOMENTS, RIGHT, SIDE, STORE, SUMS, SYMMETRIC, TOP

# A sweep's space starts with these numbers. The sums follow, and then what the tasks work on.
# LARGEST and SMALLEST are sizes of coordinates other than 0. LEAST is the size of the smallest
# first sum of a point, and NaN if any sum is not finite.
FLAGS, TASKS, TOTAL, TOTAL_LOW, LARGEST, SMALLEST, LEAST, HEAD = range(8)
_SLICE_SECONDS = 0.05
_SLICE_WORK = 1 << 28  # pairs times channels in the first slice

_as_job, _new_job = job_of([*FIELDS, "side"])
_SIZE: Any = None  # `entry` gives these their values
_floats: Any = None


def work(address: int, task: int, scratch: int, _: int, __: int, ___: int) -> Any:
    """One pair of blocks in a round."""
    job = _as_job(address)
    rows, columns = (job.m + job.side - 1) // job.side, (job.n + job.side - 1) // job.side
    packed, k = (job.d + job.extras + job.columns) * job.stride // _SIZE, job.first + task
    i, j = k, (k + job.round) % columns
    if job.options & RIGHT and rows > columns:
        i, j = (k + job.round) % rows, k
    if job.options & CLASSES and i != j:
        labels = _floats(job.x + job.d * job.stride)
        early, late = (i, j) if i < j else (j, i)
        if labels[early * packed + job.side - 1] != labels[late * packed]:
            return 0
    return call(job.task, address, i, j, scratch, 0, 0)


def sweep(asked: Any, a: Any, b: Any, space: Any, first: int, last: int, team: int) -> Any:
    """Run the tasks from `first` to `last`, and return 0; or the size that `space` must have.

    No array is returned, since numba's boxing would turn Ctrl-C into a SystemError.

    `asked` is the address of `work`, then the fields in `tiles.ASKED`. A row of `a` or `b` holds
    a point's coordinates, its extra numbers and its weights; a missing weight is 1. In a job of
    `products` the coordinates are elsewhere, and its `rows` start with the threads' scratch space.
    """
    address = _new_job()
    job, words = _as_job(address), as_words(address)
    for k in range(1, len(asked)):
        words[k - 1] = asked[k]
    side, scratch, room = BLOCK_BYTES // _SIZE, 0, 0
    if job.rows:
        side, scratch, room = SIDE, as_words(job.rows)[0], as_words(job.rows)[1]
    m, n, options, d = len(a), len(b), job.options, job.d
    rows, columns = (m + side - 1) // side, (n + side - 1) // side
    used = side if rows + columns > 2 else (m if m > n else n) + 128 // _SIZE - 1 & -128 // _SIZE
    stride = used + 64 // _SIZE  # an odd number of cache lines
    channels = d + job.extras + job.columns
    outs = job.columns * ((options & SUMS) + (d if options & MOMENTS else 0))
    symmetric, right = options & SYMMETRIC != 0, options & RIGHT != 0
    stored = m * n if options & STORE and not job.matrix else 0  # a small matrix follows the sums
    results = HEAD + (m + (n if right else 0)) * outs + stored
    x_size, y_size = rows * channels * stride, 0 if symmetric else columns * channels * stride
    left_size, right_size = 2 * rows * outs * stride, 2 * columns * outs * stride * right
    needed = results + 9 + (x_size + y_size + left_size + right_size) * _SIZE // 8
    if len(space) < needed:
        return needed
    job.m, job.n, job.side, flags = m, n, side, 0
    job.x, job.stride = (space.ctypes.data + 8 * results + 63) & -64, stride * _SIZE
    job.y = job.x if symmetric else job.x + x_size * _SIZE
    job.left = job.x + (x_size + y_size) * _SIZE
    job.right = job.left + left_size * _SIZE
    job.matrix = job.matrix or space.ctypes.data + 8 * results - 8 * stored
    sums, places = _floats(job.left), _floats(job.x)

    if not first:
        largest, smallest = 0.0, np.inf
        for second in range(1 if symmetric else 2):
            points = b if second else a
            for start in range(0, len(points), side):
                for c in range(channels):
                    at = second * x_size + (start // side * channels + c) * stride
                    weight, there = c >= d + job.extras, c < points.shape[1]
                    for i in range(used):  # past the end, the last point again with no weight
                        inside = start + i < len(points)
                        value = points[start + i if inside else -1, c] if there else 1.0
                        places[at + i] = value if inside or not weight else 0.0
                        if inside and (c < d or (job.target and not weight)):
                            size = abs(value)
                            largest = size if size > largest or size != size else largest
                            smallest = size if 0 < size < smallest else smallest
        for i in range(left_size + right_size):
            sums[i] = -np.inf if options & TOP else 0.0
        space[LARGEST], space[SMALLEST] = largest, smallest

    tasks = rows * (rows + 1) // 2 if symmetric else rows * columns
    each = columns if right and rows > columns else rows
    while first < last and first < tasks and not flags:
        job.round, job.first = first // each, first % each
        stop = first - job.first + each
        stop = stop if stop < last else last
        stop = stop if stop < tasks else tasks
        flags = board.run(team, asked[0], address, stop - first, scratch, room, -1)
        first = stop
    space[FLAGS], space[TASKS] = flags, tasks

    total = lost = unsound = 0.0
    least = np.inf
    for second in range(1 + right if first >= tasks else 0):
        for i in range(n if second else m):
            block, place = i // side, i % side
            for k in range(outs):
                at = second * left_size + (block * outs + k) * 2 * stride + place
                high, low = np.float64(sums[at]), np.float64(sums[at + stride])
                space[HEAD + (second * m + i) * outs + k] = (
                    high + low if abs(low) < np.inf else high
                )
                unsound += 0.0 * high
                if k == 0 and (symmetric or not second):
                    least = abs(high) if abs(high) < least and not second else least
                    u = np.float64(places[(block * channels + d + job.extras) * stride + place])
                    term = u * high if u else 0.0
                    new = total + term
                    part = new - total
                    lost += (total - (new - part)) + (term - part) + fma(u, high, -term) + u * low
                    total = new
    space[TOTAL], space[TOTAL_LOW] = total, lost if lost == lost else 0.0
    space[LEAST] = least + unsound
    return 0


@cache
def entry(dtype: np.dtype[Any]) -> tuple[Any, int]:
    """`sweep`, and the address of `work`."""
    format, word, space = FORMATS[dtype], types.int64, types.float64[::1]
    known = {"_SIZE": dtype.itemsize, "_floats": array_of(dtype)}
    points = any_array(format, 2)
    arguments = (types.UniTuple(word, 13), points, points, space, word, word, word)
    worker = compiled(given(work, **known), TASK, format.bits)
    return entry_point(given(sweep, **known), arguments), lasting(worker)


NOTHING = np.empty(0)


def in_slices(
    asked: tuple[int, ...], a: Array, b: Array, cost: int, between: Callable[[Array, float], object]
) -> Array:
    """Python runs between slices, so it sees Ctrl-C. `between` gets the share that is done.

    `cost` is the work for one pair, in passes over a channel.
    """
    run, side = entry(a.dtype)[0], SIDE if asked[-1] else BLOCK_BYTES // a.itemsize
    each = min(len(a), side) * min(len(b), side) * cost
    shared = len(a) > side and len(a) * len(b) * cost > 1 << 21
    space = np.empty(run(asked, a, b, NOTHING, 0, 0, ALONE))
    first, count = 0, max(_SLICE_WORK // each, POOL.size)
    while True:
        began = perf_counter()
        run(asked, a, b, space, first, first + count, POOL.team() if shared else ALONE)
        first += count
        between(space, min(first / space[TASKS], 1.0))
        if first >= space[TASKS]:
            return space
        pace = min(_SLICE_SECONDS / (perf_counter() - began + 1e-6), 8)
        count = max(int(count * pace), POOL.size)
