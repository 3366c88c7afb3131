"""Σⱼ w[i, j]·(x[i] - y[j]) from one matrix product, with the rows that cancel done pair by pair."""

from collections.abc import Callable, Iterator
from math import prod
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..cpu.tables import length
from .primitives import Point, Primitives

_TOLERANCE = {8: 1e-10, 4: 1e-5}  # for floats of so many bytes, as for the table of divergences
_ULPS = 2  # of a row's length, from its own errors and those of the product
_AT_ONCE = 1 << 18  # numbers in the pairs of one direct call
Sides = Callable[[], tuple[Array, Array, Any]]
Direct = Callable[[Point, Point, Array], Array]


def rises(F: Primitives, p: Point, q: Point, w: Array) -> Array:
    """Σⱼ w[i, j]·(∇F(p[i]) - ∇F(q[j]))"""
    return _summed(F, p, q, w, lambda: F.centred_gradients(p, q), F.weighted_rise)


def differences(F: Primitives, p: Point, q: Point, w: Array) -> Array:
    """Σⱼ w[i, j]·(p[i] - q[j])"""

    def sides() -> tuple[Array, Array, float]:
        centre = F.centre(q)
        return F.difference(p, centre), F.difference(q, centre), 0.0

    return _summed(F, p, q, w, sides, lambda p, q, w: F.weighted(w, F.difference(p, q)))


def _by_product(x: Array, y: Array, floor: Any, w: Array) -> tuple[Array, Array]:
    """The sums, and the rows in which they do not stand clear of their noise."""
    total = w @ np.ones(w.shape[1], w.dtype)
    found = w @ y
    np.subtract(total[:, None] * x, found, out=found)
    squares, lost = np.vecdot(found, found), False
    if not np.isfinite(squares).all():  # only the finite entries can cancel
        lost = np.isnan(found).any(1)
        x, y, kept = (np.where(np.isfinite(a), a, 0) for a in (x, y, found))
        squares = np.vecdot(kept, kept)
    own, other = length(x) + floor, length(y).max() + floor
    # The errors of different rows are independent, so they add up as a root of squares.
    spread = np.sqrt(np.einsum("ij,ij->i", w, w)) + np.finfo(w.dtype).tiny ** 0.5
    noise = _ULPS * np.finfo(found.dtype).eps * (abs(total) * own + spread * (own + other))
    sure = noise < _TOLERANCE[found.itemsize] * np.sqrt(squares)
    return found, np.flatnonzero(lost | ~sure)


def _taken(F: Primitives, p: Point, q: Point, w: Array, i: Array, j: Array) -> tuple[Any, ...]:
    return F.taken(p, i), F.taken(q, j), w[i, j].reshape(-1, *[1] * len(F.axes))


def nonzero_pairs(
    F: Primitives, p: Point, q: Point, w: Array, rows: Array
) -> Iterator[tuple[Any, ...]]:
    """(i, p[i], q[j], w[i, j]) for the pairs that count in these rows, some at a time."""
    size = max(1, prod(F.coordinates(p).shape[1:]))
    band, step = _AT_ONCE // w.shape[1] + 1, _AT_ONCE // size + 1
    for first in range(0, len(rows), band):
        i, j = np.nonzero(w[rows[first : first + band]])
        for k in range(0, len(i), step):
            some = rows[first + i[k : k + step]]
            yield some, *_taken(F, p, q, w, some, j[k : k + step])


def _summed(F: Primitives, p: Point, q: Point, w: Array, sides: Sides, direct: Direct) -> Array:
    shape, size = F.coordinates(p).shape, prod(F.coordinates(p).shape[1:])
    if not w.size * size:
        return np.zeros(shape, w.dtype)
    if w.size * size <= F.few:
        every = direct(*_taken(F, p, q, w, *np.divmod(np.arange(w.size), w.shape[1])))
        return np.asarray(every.reshape(*w.shape, size).sum(1).reshape(shape))
    x, y, floor = sides()
    found, doubtful = _by_product(x.reshape(-1, size), y.reshape(-1, size), floor, w)
    if len(doubtful):
        totals = np.zeros((len(doubtful), size))
        for i, *pairs in nonzero_pairs(F, p, q, w, doubtful):
            some, starts = np.unique(doubtful.searchsorted(i), return_index=True)
            totals[some] += np.add.reduceat(direct(*pairs).reshape(-1, size), starts, dtype=float)
        found[doubtful] = totals
    return found.reshape(shape)
