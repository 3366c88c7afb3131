"""The compiled passes of k-means over all points. None depends on the potential.

`planes` has a column for each centre: minus its slopes, then its height. A set of walls, or of
the ends that a point is away from, has two bits for each coordinate.
"""

from typing import Any

import numpy as np

from bregkit.generated._runtime.api.loops import call, jitable
from bregkit.generated._runtime.api.simd import FORMATS, Lanes, Word, in_registers, transposed

BATCH = 64  # points whose planes are found at once


def product(
    dtype: np.dtype[Any], rows: Word, planes: Word, d: Word, k: Word, out: Word, _: Word
) -> int:
    """A row for each of k planes, at the points whose addresses are in `rows`."""
    format, size = FORMATS[dtype], dtype.itemsize
    lanes, width, block = format.lanes, k * size, rows.reserve(8 * 64)
    for i in k.like(BATCH).upto(8):
        points = [*map((rows + i * 8).word, range(8))]
        for j in k.upto(lanes):
            column = planes + j * size

            def added(c: Word, r: int, total: Lanes, at: Any = (points, column)) -> Any:
                slopes = (at[1] + c * width).vector(format, lanes)
                return (at[0][r] + c * size).scalar(format, lanes).muladd(slopes, total)

            heights = (column + d * width).vector(format, lanes)
            for r, total in enumerate(in_registers([heights] * 8, d, added)):
                (block + 64 * r).store(total)
            for first in range(0, lanes, 8):
                square = [(block + (64 * r + first * size)).vector(format, 8) for r in range(8)]
                for n, row in enumerate(transposed(square), first):
                    (out + ((j + n) * BATCH + i) * size).store(row)
    return 0


@jitable
def _fill(table: Any, at: Any, rows: Any, code: int, x: Any, planes: Any) -> None:
    for r in range(len(rows)):
        at[r] = x.ctypes.data + np.int64(rows[r]) * x.strides[0]
    for r in range(len(rows), BATCH):
        at[r] = x.ctypes.data
    call(code, at.ctypes.data, planes.ctypes.data, x.shape[1], len(table), table.ctypes.data, 0)


def assign(
    task: int, height: int, code: int, offsets: Any, planes: Any, noise: Any, radii: Any,
    away: Any, walls: Any, drift: Any, slack: Any, labels: Any, found: Any,
) -> Any:  # fmt: skip
    """The lowest plane at each point whose slack the drift uses up; -1 if rounding may decide."""
    rows, count, close = np.empty(height + 1, np.uint64), np.uint64(0), 0  # no sign, no wrapping
    for i in range(np.uint64(task * height), np.uint64(min((task + 1) * height, len(labels)))):
        own = np.uint64(labels[i])
        left = slack[i] - (radii[i] * drift[0, own] + drift[1, own])
        found[i], slack[i], rows[count] = own, left, i
        count += np.uint64(not left > 0)
    table, at = np.empty((planes.shape[1], BATCH), planes.dtype), np.empty(BATCH, np.int64)
    best, second, label = (
        np.empty(BATCH, table.dtype),
        np.empty(BATCH, table.dtype),
        np.empty(BATCH, np.int32),
    )
    turn, rest = 2 * noise[0], 2 * noise[1]
    for first in range(0, np.int64(count), BATCH):
        some = rows[first : min(first + BATCH, np.int64(count))]
        _fill(table, at, some, code, offsets, planes)
        for word in range(len(walls)):
            for r in range(len(some)):
                at[r] = away[some[r], word]
            for j in range(walls.shape[1]):
                wall = walls[word, j]
                for r in range(len(some) * (wall != 0)):
                    table[j, r] = np.inf if at[r] & wall else table[j, r]
        for r in range(len(some)):
            best[r], second[r], label[r] = np.inf, np.inf, 0
        for j in range(drift.shape[1]):
            for r in range(len(some)):
                value, least, runner = table[j, r], best[r], second[r]
                other = least if value < least else value
                second[r] = other if other < runner else runner
                label[r] = max(label[r], np.int32(j * (value < least)))
                best[r] = value if value < least else least
        for r in range(len(some)):
            i, gap = some[r], np.float64(second[r]) - best[r]
            gap -= turn * radii[i] + rest
            slack[i], found[i] = gap, label[r]
            if not (gap > 0 and abs(best[r]) < np.inf):
                slack[i], found[i], close = 0, -1, 1
    return close


def costs(
    task: int, height: int, code: int, offsets: Any, planes: Any, noise: Any, radii: Any,
    spread: Any, out: Any, doubtful: Any,
) -> Any:  # fmt: skip
    """The divergence of each point, in a row for each centre."""
    rows = np.empty(BATCH, np.uint64)
    table, at = np.empty((planes.shape[1], BATCH), planes.dtype), np.empty(BATCH, np.int64)
    turn, rest = 64 * noise[0], 64 * noise[1]
    for first in range(task * height, min((task + 1) * height, len(spread)), BATCH):
        count, start = min(BATCH, len(spread) - first), np.uint64(first)
        for r in range(count):
            rows[r], doubtful[first + r] = first + r, 0
        _fill(table, at, rows[:count], code, offsets, planes)
        for j in range(len(out)):
            for r in range(count):
                i = start + np.uint64(r)
                out[j, i] = value = table[j, r] + spread[i]
                doubtful[i] |= not ((value > turn * radii[i] + rest) & (value < np.inf))
    return 0


def move(
    task: int, tasks: int, X: Any, shares: Any, labels: Any, found: Any, totals: Any, peak: Any
) -> Any:
    """Whether any point leaves. Each task has some clusters, whose totals are two rows:
    Σ share·x; and Σ share·|x|, then Σ share."""
    d, rows, count = X.shape[1], np.empty(len(X), np.uint64), np.uint64(0)
    first, last = len(totals) * task // tasks, len(totals) * (task + 1) // tasks
    for leaving in range(2):
        clusters, count = labels if leaving else found, np.uint64(0)
        for i in range(len(X)):
            rows[count] = i
            count += np.uint64(
                (found[i] != labels[i]) & (clusters[i] >= first) & (clusters[i] < last)
            )
        for i in rows[:count]:
            share, own = shares[i] * (1 - 2 * leaving), np.uint64(clusters[i])
            for c in range(d):
                totals[own, 0, c] += share * X[i, c]
            for c in range(d):
                totals[own, 1, c] += share * abs(X[i, c])
            totals[own, 1, d] += share
        for j in range(first, last * (1 - leaving)):
            for c in range(d + 1):
                peak[j, c] = max(peak[j, c], totals[j, 1, c])
    return count


def extremes(task: int, height: int, X: Any, shares: Any, out: Any) -> Any:
    """Each column's least and greatest entry, and its Σ share·x."""
    low, high, sums = out[0, task], out[1, task], out[2, task]
    for c in range(X.shape[1]):
        low[c], high[c], sums[c] = np.inf, -np.inf, 0
    for i in range(task * height, min((task + 1) * height, len(X))):
        for c in range(X.shape[1]):
            x = X[i, c]
            low[c], high[c] = x if x < low[c] else low[c], x if x > high[c] else high[c]
            sums[c] += shares[i] * x
    return 0


def draw(_: int, sizes: Any, order: Any, chances: Any, picks: Any) -> Any:
    """The points at which the sizes, added up in this order, reach these shares of their sum."""
    totals, total = np.empty(len(order)), 0.0
    for i in range(len(order)):
        totals[i] = total = total + sizes[order[i]]
    for r in range(len(picks)):
        low, high = 0, len(order) - 1
        while low < high:  # numba takes half a second to compile NumPy's search
            middle = (low + high) // 2
            if totals[middle] < (1 - chances[r]) * total:
                low = middle + 1
            else:
                high = middle
        picks[r] = order[low]
    return 0


def centred(task: int, height: int, X: Any, mean: Any, offsets: Any) -> Any:
    for i in range(task * height, min((task + 1) * height, len(X))):
        for c in range(X.shape[1]):
            offsets[i, c] = X[i, c] - mean[c]
    return 0
