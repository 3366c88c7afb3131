"""Greedy k-means++ under D(point‖centre). Several seedings share each pass over the points."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from bregkit.checks import Array
from bregkit.generated._runtime.api import loops
from bregkit.sklearn import passes
from bregkit.sklearn.points import Planes, Points

_TABLE = 1 << 22  # divergences that may be held at once, however few numbers X has


def _costs(points: Points, centres: Array) -> Array:
    """The divergences of all points, in a row for each centre."""
    X, planes = points.X, Planes(points, centres)
    table, doubtful = np.empty((len(centres), len(X)), X.dtype), np.ones(len(X), np.int8)
    if planes.usable and not planes.walls.size:
        points.each(passes.costs, *planes.arguments, points.spread, table, doubtful)
    if len(rows := np.flatnonzero(doubtful.view(bool))):
        points.doubted(len(rows))
        table[:, rows] = points.geometry("pairwise_divergence", X[rows], centres).T
    return table


def seedings(points: Points, k: int, count: int, rng: Any, greedy: bool) -> Iterator[Array]:
    """Sets of k points: by greedy k-means++, or by their weights alone."""
    X, shares, geometry = points.X, points.shares, points.geometry
    # Drawing in an order that the points decide makes a weight of 2 the same as two copies.
    order = np.einsum(
        "ij,j->i", X - points.low, np.cos(np.arange(X.shape[1], dtype=X.dtype))
    ).argsort()
    # A point at a wall of the domain, such as a histogram with an empty bin, is infinitely far
    # from most others. The cost of merging still ranks them.
    extremes = np.array([points.low, points.high]) if geometry.module.KIND == "separable" else X
    walls = not np.isfinite(geometry("mirror_map", extremes)[:, points.varies]).all()
    trials = 2 + int(math.log(k))

    def draw(least: Array, chances: Array) -> Any:
        weighed = greedy and 0 < (top := least.max()) < np.inf
        sizes = shares * (least / top if weighed else least > 0)
        picks = np.empty(trials if weighed else 1, np.intp)
        loops.run(passes.draw, 1, sizes if sizes.any() else shares, order, chances, picks)
        return X[picks]

    together = max(1, max(_TABLE, X.size) // (trials * len(X)))
    for start in range(0, count, together):
        chances = rng.random((min(together, count - start), k, trials))
        seeds = np.empty((len(chances), k, X.shape[1]), X.dtype)
        least = np.full((len(chances), len(X)), np.inf, X.dtype)
        for j in range(k):
            drawn = [*map(draw, least, chances[:, j])]
            pooled = np.concatenate(drawn)
            table = geometry.merging(X, pooled) if walls else _costs(points, pooled)
            for run, candidates in enumerate(drawn):
                costs, table = table[: len(candidates)], table[len(candidates) :]
                np.minimum(costs, least[run], out=costs)
                best = np.einsum("ji,i->j", costs, shares).argmin()
                seeds[run, j], least[run] = candidates[best], costs[best]
        yield from seeds
