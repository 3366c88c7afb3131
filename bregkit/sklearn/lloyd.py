"""k-means++ seeding and Lloyd's iteration, for D(point‖centre). The best centre is the mean."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from bregkit.checks import Array
from bregkit.sklearn.points import Planes, Points, bands, norms


class Clustering(NamedTuple):
    centres: Array
    labels: Array
    inertia: float
    iterations: int


def _costs(points: Points, centres: Array) -> Array:
    """The divergences of all points, in a row for each centre."""
    table, noise = Planes(points, centres).table(slice(None))
    table += points.spread
    if (doubtful := ~((table > 64 * noise) & (table < np.inf)).all(0)).any():
        table[:, doubtful] = points.geometry("pairwise_divergence", points.X[doubtful], centres).T
    return table


def seedings(points: Points, k: int, rng: Any, greedy: bool) -> Iterator[Array]:
    """Ever new sets of k points: by greedy k-means++, or by their weights alone."""
    X, shares, geometry = points.X, points.shares, points.geometry
    # Drawing in an order that the points decide makes a weight of 2 the same as two copies.
    order = ((X - points.low) @ np.cos(np.arange(X.shape[1]))).argsort()
    # A point at a wall of the domain, such as a histogram with an empty bin, is infinitely far
    # from most others. The cost of merging still ranks them.
    extremes = np.array([points.low, points.high]) if geometry.module.KIND == "separable" else X
    walls = not np.isfinite(geometry("mirror_map", extremes)[:, points.low < points.high]).all()

    def draw(chances: Array, count: int) -> Any:
        totals = (chances if chances.any() else shares)[order].cumsum()
        return X[order[totals.searchsorted((1 - rng.random(count)) * totals[-1])]]

    while True:
        seeds, least = [], np.full(len(X), np.inf, X.dtype)
        for _ in range(k):
            weighed = greedy and 0 < (top := least.max()) < np.inf
            sizes = least / top if weighed else least > 0
            candidates = draw(shares * sizes, 2 + int(math.log(k)) if weighed else 1)
            costs = geometry.merging(X, candidates) if walls else _costs(points, candidates)
            best = (np.minimum(costs, least, out=costs) @ shares).argmin()
            seeds.append(candidates[best])
            least = costs[best]
        yield np.array(seeds)


class Lloyd:
    """One run. A point is looked at again only when the planes have moved by its `slack`."""

    def __init__(self, points: Points, centres: Array) -> None:
        self.points, self.geometry, self.k = points, points.geometry, len(centres)
        self.centres, self.planes, self.slack = centres, Planes(points, centres), 0 * points.shares
        self.labels = np.zeros(len(points.X), np.intp)
        self.labels[:] = self._nearest(self.planes)[1]
        self._add_up()

    def _nearest(self, planes: Planes) -> tuple[Array, Array]:
        """The rows that were looked at, and their labels."""
        points, before, self.planes = self.points, self.planes, planes
        turns, rises = norms(planes.slopes - before.slopes), planes.heights - before.heights
        self.slack -= points.radii * (turns + turns.max())[self.labels]
        self.slack -= (rises - rises.min())[self.labels]
        rows = np.flatnonzero(~(self.slack > 0))
        labels, slack = np.empty(len(rows), np.intp), np.zeros(len(rows))
        for band in bands(len(rows) * planes.usable, self.k):
            table, noise = planes.table(rows[band] if len(rows) < len(self.slack) else band)
            best = table.min(0)
            places = np.arange(self.k, dtype=np.min_scalar_type(self.k))[:, None]
            labels[band] = found = ((table == best) * places).max(0)
            table[found, np.arange(len(found))] = np.inf
            slack[band] = np.where(np.isfinite(best), table.min(0) - best - 2 * noise, 0)
        if (close := ~(slack > 0)).any():
            labels[close] = self.geometry.nearest(points.X[rows[close]], self.centres)
        self.slack[rows] = slack
        return rows, labels

    def _add_up(self) -> None:
        self.totals = self.peak = self.points.totals(slice(None), self.labels, self.k)

    def _move(self, rows: Array, labels: Array) -> bool:
        """Whether any label changes."""
        changed = labels != self.labels[rows]
        rows, labels, d = rows[changed], labels[changed], self.points.X.shape[1]
        self.totals = self.totals + self.points.totals(rows, labels, self.k)
        self.peak = np.maximum(self.peak, self.totals)
        self.totals -= self.points.totals(rows, self.labels[rows], self.k)
        self.labels[rows] = labels
        if (self.totals < self.peak / 16)[:, d:].any():  # a sum has cancelled, perhaps to zero
            self._add_up()
        return bool(len(rows))

    def _means(self) -> Array:
        """An empty cluster moves to the point that is farthest from any centre."""
        X, weights = self.points.X, self.totals[:, -1:]
        means = self.totals[:, : X.shape[1]] / np.where(weights, weights, 1)
        centres = self.points.rounded(means, self.labels)
        if not weights.all():
            gaps = self.geometry("divergence", X, centres[self.labels])
            for empty in np.flatnonzero(weights == 0):
                centres[empty] = X[gaps.argmax()]
                gaps = np.minimum(gaps, self.geometry("divergence", X, centres[empty]))
        return centres

    def _escapes(self) -> tuple[Array, Array]:
        """The rows that gain by joining a cluster from whose centre they are infinitely far.

        Lloyd's step never tries that, though the centre would leave the wall as they join.
        """
        points, centres, labels = self.points, self._means(), self.labels.copy()
        weights, least = self.totals[:, -1], np.full(len(labels), np.nan)

        def joining(rows: Any, centre: Array, weight: Array) -> Any:
            x, w = points.X[rows], points.shares[rows]
            mean = points.rounded(centre + (x - centre) * (w / (weight + w))[:, None])
            own, others = (self.geometry("divergence", p, mean) for p in (x, centre))
            return w * own + weight * others

        for band in bands(len(labels), max(centres.shape)):
            x, own, w = points.X[band], labels[band], points.shares[band]
            far = self.geometry("pairwise_divergence", x, centres) == np.inf
            free = np.flatnonzero(far.any(1) & ((rest := weights[own] - w) > 0))
            left = centres[own[free]] + (centres[own] - x)[free] * (w / rest)[free, None]
            least[free + band.start] = joining(free + band.start, points.rounded(left), rest[free])
            for j in np.flatnonzero(far.any(0)):
                rows = np.flatnonzero(far[:, j]) + band.start
                better = (cost := joining(rows, centres[j], weights[j])) < least[rows]
                labels[rows[better]], least[rows[better]] = j, cost[better]
        rows = np.flatnonzero(labels != self.labels)
        return rows, labels[rows]

    def _settle(self, iterations: int, limit: int, tol: float) -> Clustering:
        points, geometry, settled = self.points, self.geometry, False
        small = tol * np.average(points.spread, weights=points.shares) / points.X.shape[1]
        while iterations < limit and not settled:
            previous, self.centres, iterations = self.centres, self._means(), iterations + 1
            changed = self._move(*self._nearest(Planes(points, self.centres)))
            settled = not changed or geometry("divergence", self.centres, previous).sum() <= small
        inertia = points.weights @ geometry("divergence", points.X, self.centres[self.labels])
        return Clustering(self.centres, self.labels.copy(), float(inertia), iterations)

    def run(self, limit: int, tol: float) -> Clustering:
        best = self._settle(0, limit, tol)
        while best.iterations < limit and not self.planes.usable and self._move(*self._escapes()):
            found = self._settle(best.iterations, limit, tol)
            if not found.inertia < best.inertia:  # the moves were judged one at a time
                break
            best = found
        return best
