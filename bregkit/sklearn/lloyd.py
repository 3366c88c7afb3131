"""Lloyd's iteration, for D(point‖centre). The best centre is the mean."""

from typing import Any, NamedTuple

import numpy as np

from bregkit.checks import Array
from bregkit.generated._runtime.api import loops
from bregkit.generated._runtime.api.loops import POOL
from bregkit.sklearn import passes
from bregkit.sklearn.points import Planes, Points, bands, norms

_BAND = 1 << 25  # entries of X that are added up in one call, after which Python sees Ctrl-C
_PATIENCE = 16  # iterations before the first look at whether the inertia still falls


class Clustering(NamedTuple):
    centres: Array
    labels: Array
    inertia: float
    iterations: int


class Lloyd:
    """One run. A point is looked at again only when the planes have moved by its `slack`."""

    def __init__(self, points: Points, centres: Array) -> None:
        self.points, self.geometry, self.k = points, points.geometry, len(centres)
        self.centres, self.planes, self.slack = centres, Planes(points, centres), 0 * points.shares
        self.labels = np.zeros(len(points.X), np.intp)
        self.labels = self._nearest(self.planes)
        self._add_up()

    def _nearest(self, planes: Planes) -> Array:
        points, before, self.planes = self.points, self.planes, planes
        if not (before.usable and np.array_equal(before.walls, planes.walls)):
            self.slack[:] = 0
        if not planes.usable:
            points.doubted(len(points.X))
            return self.geometry.nearest(points.X, self.centres)
        turns, rises = norms(planes.slopes - before.slopes), planes.heights - before.heights
        drift, found = (
            np.array([turns + turns.max(), rises - rises.min()]),
            np.empty_like(self.labels),
        )
        state = planes.away, planes.walls, drift, self.slack, self.labels, found
        if points.each(passes.assign, *planes.arguments, *state):
            close = np.flatnonzero(found < 0)
            points.doubted(len(close))
            found[close] = self.geometry.nearest(points.X[close], self.centres)
        return found

    def _add_up(self) -> None:
        d = self.points.X.shape[1]
        self.totals, self.peak = np.zeros((self.k, 2, d + 1)), np.zeros((self.k, d + 1))
        found, self.labels = self.labels, np.full_like(self.labels, -1)
        self._move(found)

    def _move(self, found: Array) -> bool:
        """Whether any label changes."""
        X, shares = self.points.X, self.points.shares
        tasks = min(POOL.size, self.k, -(-len(X) // 4096))
        changed, height = 0, _BAND // X.shape[1] + 1
        for start in range(0, len(X), height):
            band = (x[start : start + height] for x in (X, shares, self.labels, found))
            changed |= loops.run(passes.move, tasks, tasks, *band, self.totals, self.peak)
        self.labels = found
        if (self.totals[:, 1] < self.peak / 16).any():  # a sum has cancelled
            self._add_up()
        return bool(changed)

    def _means(self) -> Array:
        """An empty cluster moves to the point that is farthest from any centre."""
        X, weights = self.points.X, self.totals[:, 1, -1:]
        means = self.totals[:, 0, :-1] / np.where(weights, weights, 1)
        centres = self.points.rounded(means, self.labels)
        if not weights.all():
            # A mean of equal points must equal them, or its rounding would pass for a distance.
            errors = np.zeros_like(means)
            np.add.at(errors, self.labels, (X - centres[self.labels]) * self.points.shares[:, None])
            means = centres + errors / np.where(weights, weights, 1)
            centres = self.points.rounded(means, self.labels)
            gaps = self.geometry("divergence", X, centres[self.labels])
            for empty in np.flatnonzero(weights == 0):
                centres[empty] = X[gaps.argmax()]
                gaps = np.minimum(gaps, self.geometry("divergence", X, centres[empty]))
        return centres

    def _escapes(self) -> Array:
        """The labels after each point that gains by it joins a cluster that is infinitely far.

        Lloyd's step never tries that, though the centre would leave the wall as they join.
        """
        points, centres, labels = self.points, self._means(), self.labels.copy()
        weights, least = self.totals[:, 1, -1], np.full(len(labels), np.nan)

        def joining(rows: Any, centre: Array, weight: Array) -> Any:
            x, w = points.X[rows], points.shares[rows]
            mean = x - centre
            mean *= (w / (weight + w)).astype(mean.dtype)[:, None]
            mean = points.rounded(np.add(mean, centre, out=mean))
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
        return labels

    def _settle(self, iterations: int, limit: int, tol: float) -> Clustering:
        points, geometry, settled = self.points, self.geometry, False
        small = tol * np.average(points.spread, weights=points.shares) / points.X.shape[1]
        last, review = np.inf, iterations + _PATIENCE
        while iterations < limit and not settled:
            previous, self.centres, iterations = self.centres, self._means(), iterations + 1
            changed = self._move(self._nearest(Planes(points, self.centres)))
            settled = not changed or geometry("divergence", self.centres, previous).sum() <= small
            if iterations == review and not settled:  # rounding alone may keep the labels moving
                inertia = self._inertia()
                settled, last, review = last <= inertia < np.inf, inertia, review + review // 2
        return Clustering(self.centres, self.labels, self._inertia(), iterations)

    def _inertia(self) -> float:
        points = self.points
        return float(
            points.weights @ self.geometry("divergence", points.X, self.centres[self.labels])
        )

    def _walled(self) -> bool:
        return bool(self.planes.walls.size) or not self.planes.usable

    def run(self, limit: int, tol: float) -> Clustering:
        best = self._settle(0, limit, tol)
        while best.iterations < limit and self._walled() and self._move(self._escapes()):
            found = self._settle(best.iterations, limit, tol)
            if not found.inertia < best.inertia:  # the moves were judged one at a time
                break
            best = found
        return best
