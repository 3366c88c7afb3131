# Written by bregkit; do not edit. Digest of the lines below: 4677c5cee803bb3abedd
"""A table of divergences from one matrix product, with the entries that cancel done directly."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import types

from .arrays import Array
from .native import compiled

_TOLERANCE = 1e-11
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
    D: Array = (
        np.column_stack([x, own, np.ones(len(x))]) @ np.column_stack([y, np.ones(len(y)), other]).T
    )
    noise = (4 + x.shape[1] ** 0.5) * 2**-53 / _TOLERANCE
    a, b, offset, counts = (
        noise * a,
        noise * b + 2.0**-960,
        noise * offset,
        np.empty(len(x), np.int64),
    )
    _mark()(D, a, b, np.ascontiguousarray(scale), offset, counts)
    rows, size = np.flatnonzero(counts), max(1, _AT_ONCE // x.shape[1])
    for start in range(0, len(rows), height := max(1, _AT_ONCE // len(y))):
        band = rows[start : start + height]
        floor = a[band, None] * scale + (b[band, None] + offset)
        i, j = np.nonzero(~((D[band] > floor) & (D[band] < np.inf)))
        for k in range(0, len(i), size):
            pairs = band[i[k : k + size]], j[k : k + size]
            D[pairs] = direct(*pairs)
    return D
