"""Signed measures with exact weights: what two samples share drops out before any rounding."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import Array

POINT = 1127  # every float is a whole number of 2⁻ᴾᴼᴵᴺᵀ
_NEAR = 2.0**-10  # of the spread of the points
_ROUNDS = 8


class Measure(NamedTuple):
    """Points as rows, and their weights as Python's integers."""

    points: Array
    weights: Array

    def times(self, factor: int) -> Measure:
        return Measure(self.points, self.weights * factor)


def whole(x: Array) -> Array:
    """Finite floats as Python's integers, in units of 2⁻ᴾᴼᴵᴺᵀ."""
    m, k = np.frexp(x)
    digits = np.ldexp(m, 53).astype(np.int64).astype(object)
    return np.asarray(digits << (k + POINT - 53).astype(object))


def measure(points: Array, weights: Array | None) -> Measure:
    """A point with no weight does not count, even if it is NaN."""
    if weights is None:
        return Measure(points.astype(float), np.ones(len(points), object))
    return Measure(points[weights != 0].astype(float), whole(weights[weights != 0]))


def groups(points: Array) -> tuple[Array, Array]:
    """An order in which equal rows are neighbours, and where each run of them starts."""
    rows = np.ascontiguousarray(points + 0.0)  # the sum turns -0 into 0
    keys = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    order = keys.argsort()
    keys = keys[order]
    return order, np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])


def stacked(*measures: Measure) -> Measure:
    return Measure(*map(np.concatenate, zip(*measures, strict=True)))


def merged(*measures: Measure) -> Measure:
    """The sum, with each point once, and none whose weight is 0."""
    points, weights = stacked(*measures)
    order, starts = groups(points)
    weights = np.add.reduceat(weights[order], starts)
    kept = weights != 0
    return Measure(points[order[starts[kept]]], weights[kept])


@cache
def directions(d: int) -> Array:
    """Fixed ones that no lattice favours."""
    return np.random.default_rng(0).normal(size=(_ROUNDS, d))


def variety(points: Array) -> float:
    """About how many of the points are distinct; fewer if many are repeated."""
    keys = points @ directions(points.shape[1])[0]
    return len(np.unique(keys)) ** 2 / len(keys)


class Matching(NamedTuple):
    """A measure as `dipoles` plus the `rest`; `lone` points kept most of their weight there.

    A dipole's row holds two points. The second has its weight, and the first the opposite.
    """

    dipoles: Measure
    rest: Measure
    lone: int


def matched(given: Measure, d: int) -> Matching:
    """Neighbours along some direction pair up if they are near, and of opposite signs.

    Any matching is exact; a poor one only takes longer to sum.
    """
    points, weights = given.points, given.weights.copy()
    free, found = np.arange(len(points)), [(np.zeros(0, int), np.zeros(0, int), weights[:0])]
    if len(points):
        places = (points - np.median(points, 0)).reshape(len(points), -1, d).sum(1)
        reach = _NEAR * np.median(abs(places).max(1))
    for direction in directions(d):
        if len(free) < 2:
            break
        free = free[np.argsort(places[free] @ direction)]
        positive, gaps = weights[free] > 0, abs(np.diff(places[free], axis=0)).max(1)
        gaps[(positive[1:] == positive[:-1]) | ~(gaps <= reach)] = np.inf
        around = np.r_[np.inf, gaps, np.inf]
        k = np.flatnonzero((gaps < around[:-2]) & (gaps <= around[2:]))
        first = abs(weights[free[k]]) >= abs(weights[free[k + 1]])
        heavy, light = free[k + ~first], free[k + first]
        found.append((heavy, light, weights[light]))
        weights[heavy] += weights[light]
        weights[light] = 0
        free = free[abs(weights[free]) * 1024 > abs(given.weights[free])]
    starts, ends, amounts = map(np.concatenate, zip(*found, strict=True))
    left: Any = weights != 0
    dipoles = Measure(np.hstack([points[starts], points[ends]]), amounts)
    return Matching(dipoles, Measure(points[left], weights[left]), len(free))
