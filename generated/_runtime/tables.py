# Written by bregkit; do not edit. Digest of the lines below: 66a8734b3a59da4e2a7f
# mypy: ignore-errors
"""A table of divergences from one matrix product, with the entries that cancel done directly."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numba import types

from .arrays import Array
from .native import compiled
from .pool import POOL

_TOLERANCE = 1e-11
_THIN, _SERIAL = 20, 1 << 19  # columns; the multiplications that BLAS does on one thread
_AT_ONCE = 1 << 18  # numbers in the pairs of one direct call

Side = tuple[Array, Array, Array, Array]  # rows, an addend for each, and two factors of the noise


def in_threads(work: Callable[[Any], Any], items: Sequence[Any], threads: int = 0) -> list[Any]:
    """For work that mostly drops the GIL. The threads end with the call, so a fork is safe."""
    if (threads := min(threads or POOL.size, len(items))) < 2:
        return [*map(work, items)]
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def serve() -> None:
        for k in waiting:
            results[k] = work(items[k])

    with ThreadPoolExecutor(threads - 1) as pool:
        helpers: list[Future[None]] = []
        with suppress(RuntimeError):  # the main thread has ended, or there may be no more threads
            helpers += (pool.submit(serve) for _ in range(threads - 1))
        serve()
    for helper in helpers:
        helper.result()
    return results


def mark(D: Any, a: Any, b: Any, scale: Any, offset: Any, counts: Any) -> None:
    """Count in each row the entries that do not stand clear of a·scale + b + offset."""
    for i in range(len(D)):
        row, first, second, sure = D[i], a[i], b[i], 0
        for j in range(len(row)):
            sure += (row[j] > first * scale[j] + (second + offset[j])) & (row[j] < np.inf)
        counts[i] = len(row) - sure


@cache
def _mark() -> Any:
    row = types.float64[::1]
    return compiled(mark, (types.float64[:, ::1], *[row] * 4, types.int64[::1]), entry=True)


def all_pairs(left: Side, right: Side, direct: Callable[[Array, Array], Array]) -> Array:
    """⟨x, y⟩ plus the two addends, for each row x on the left and y on the right."""
    (x, own, a, b), (y, other, scale, offset) = left, right
    first = np.column_stack([x, own, np.ones(len(x))])
    second = np.column_stack([y, np.ones(len(y)), other]).T
    second = np.ascontiguousarray(second) if len(second) <= _THIN else second
    noise = (4 + x.shape[1] ** 0.5) * 2**-53 / _TOLERANCE
    a, b, offset = noise * a, noise * b + 2.0**-960, noise * offset
    D, counts, kernel = np.empty((len(x), len(y))), np.empty(len(x), np.int64), _mark()
    # A thin product costs no more than its result, so it is made and checked a band at a time.
    height = max(1, _SERIAL // second.size) if len(second) <= _THIN else len(x)

    def fill(first_row: int) -> None:
        for start in range(first_row, min(first_row + 8 * height, len(x)), height):
            band = slice(start, start + height)
            np.matmul(first[band], second, out=D[band])
            kernel(D[band], a[band], b[band], scale, offset, counts[band])

    in_threads(fill, range(0, len(x), 8 * height))
    rows, size = np.flatnonzero(counts), max(1, _AT_ONCE // x.shape[1])
    for start in range(0, len(rows), height := max(1, _AT_ONCE // len(y))):
        some = rows[start : start + height]
        floor = a[some, None] * scale + (b[some, None] + offset)
        i, j = np.nonzero(~((D[some] > floor) & (D[some] < np.inf)))
        for k in range(0, len(i), size):
            pairs = some[i[k : k + size]], j[k : k + size]
            D[pairs] = direct(*pairs)
    return D
