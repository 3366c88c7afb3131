"""A table of divergences from one matrix product, with the entries that cancel done directly."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import types

from .arrays import Array
from .native import compiled

_TOLERANCE = 1e-11
_BAND = 1 << 16
_AT_ONCE = 1 << 18  # numbers in the pairs of one direct call

Side = tuple[Array, Array, Array, Array]  # rows, an addend for each, and two factors of the noise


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
    second = np.vstack([y.T, np.ones(len(y)), other])
    noise = (4 + x.shape[1] ** 0.5) * 2**-53 / _TOLERANCE
    a, b, offset = noise * a, noise * b + 2.0**-960, noise * offset
    D, counts = np.empty((len(x), len(y))), np.empty(len(x), np.int64)
    # A band is checked while it is in the cache, unless the product is the greater cost.
    height = max(_BAND // len(y), 8 * len(second))
    for band in (slice(start, start + height) for start in range(0, len(x), height)):
        np.matmul(first[band], second, out=D[band])
        _mark()(D[band], a[band], b[band], scale, offset, counts[band])
    rows, size = np.flatnonzero(counts), max(1, _AT_ONCE // x.shape[1])
    for start in range(0, len(rows), height := max(1, _AT_ONCE // len(y))):
        some = rows[start : start + height]
        floor = a[some, None] * scale + (b[some, None] + offset)
        i, j = np.nonzero(~((D[some] > floor) & (D[some] < np.inf)))
        for k in range(0, len(i), size):
            pairs = some[i[k : k + size]], j[k : k + size]
            D[pairs] = direct(*pairs)
    return D
