"""k-means++ seeding and Lloyd's iteration, for D(point‖centre). The best centre is the mean."""

import math
from collections.abc import Mapping
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array

from bregkit.checks import Array

_BLOCK = 1 << 18  # entries of a table of divergences that are held at once


class Geometry:
    """A potential's functions of points that are rows; a matrix is flattened to one."""

    def __init__(self, module: ModuleType, parameters: Mapping[str, Any], size: int) -> None:
        self.module, self.parameters, self.point = module, parameters, (size,)
        if module.SIGNATURES["potential"].startswith("(n,n)"):
            self.point = (math.isqrt(size),) * 2  # type: ignore[assignment]
            if math.prod(self.point) != size:
                raise ValueError(f"each row of X must be a square matrix, but has {size} entries")

    def __call__(self, name: str, *arrays: Array) -> Any:
        points = (x.reshape(*x.shape[:-1], *self.point) for x in arrays)
        return getattr(self.module, name)(*points, **self.parameters)

    def merging(self, X: Array, centres: Array) -> Any:
        """What it costs to put a point and a centre in one cluster. Zeros leave it finite."""
        return np.column_stack([self("jensen_divergence", X, centre) for centre in centres])

    def nearest(self, X: Array, centres: Array) -> Array:
        """A point that is infinitely far from every centre takes the cheapest to merge with."""
        labels, step = np.empty(len(X), np.int32), max(1, _BLOCK // len(centres))
        for start in range(0, len(X), step):
            x = X[start : start + step]
            table = self("pairwise_divergence", x, centres)
            best = table.argmin(1)
            if (lost := table[np.arange(len(x)), best] == np.inf).any():
                best[lost] = self.merging(x[lost], centres).argmin(1)
            labels[start : start + step] = best
        return labels


class Clustering(NamedTuple):
    centres: Array
    labels: Array
    inertia: float
    iterations: int


class Lloyd:
    """For these points, whose weights are positive."""

    def __init__(self, geometry: Geometry, X: Array, weights: Array) -> None:
        self.geometry, self.X, self.weights = geometry, X, weights
        self.wide, self.low, self.high = X.astype(float, copy=False), X.min(0), X.max(0)
        self.shares = np.ldexp(weights, -np.frexp(weights.max())[1])
        self.mean = self.means(np.zeros(len(X), np.int32), 1)[0][0]
        self.spread = np.average(geometry("divergence", X, self.mean), weights=self.shares)

    def means(self, labels: Array, k: int) -> tuple[Array, Array]:
        """Each cluster's mean and weight."""
        members = csc_array((self.shares, labels, np.arange(len(labels) + 1)), (k, len(labels)))
        totals = np.bincount(labels, self.shares, k)
        means = members @ self.wide / np.where(totals, totals, 1)[:, None]
        # Rounding must take a mean neither past an end of the domain nor onto one, where the
        # cluster's own points could be infinitely far.
        rounded = means.astype(self.X.dtype).clip(self.low, self.high)
        onto = ((rounded == self.high) & (means < self.high)) | (
            (rounded == self.low) & (means > self.low)
        )
        inwards = np.where(rounded == self.high, self.low, self.high)
        return np.where(onto, np.nextafter(rounded, inwards), rounded), totals

    def seeds(self, k: int, rng: Any, greedy: bool) -> Array:
        """Greedy k-means++, or points drawn by weight alone."""
        # Drawing in an order that the points decide makes a weight of 2 the same as two copies.
        order = (self.wide @ np.cos(np.arange(self.X.shape[1]))).argsort()
        X, shares, geometry = self.X[order], self.shares[order], self.geometry

        def draw(chances: Array, count: int) -> Array:
            totals = (chances if chances.any() else shares).cumsum()
            return X[totals.searchsorted((1 - rng.random(count)) * totals[-1])]

        seeds = [draw(shares, 1)[0]]
        # A point at a wall of the domain, such as a histogram with an empty bin, is infinitely far
        # from most others. The cost of merging still ranks them.
        walls = not np.isfinite(geometry("mirror_map", X)).all()

        def costs(points: Array) -> Any:
            return (
                geometry.merging(X, points) if walls else geometry("pairwise_divergence", X, points)
            )

        least = costs(seeds[0][None])[:, 0]
        for _ in range(k - 1):
            size = least / (least.max() or 1) if greedy and least.max() < np.inf else least > 0
            candidates = draw(shares * size, 2 + int(math.log(k)) if greedy else 1)
            trials = np.minimum(costs(candidates), least[:, None])
            best = (shares @ trials).argmin()
            seeds.append(candidates[best])
            least = trials[:, best]
        return np.array(seeds)

    def _updated(self, labels: Array, k: int) -> Array:
        """The means. An empty cluster moves to the point that is farthest from any centre."""
        centres, totals = self.means(labels, k)
        if not totals.all():
            gaps = self.geometry("divergence", self.X, centres[labels])
            for empty in np.flatnonzero(totals == 0):
                centres[empty] = self.X[gaps.argmax()]
                gaps = np.minimum(gaps, self.geometry("divergence", self.X, centres[empty]))
        return centres

    def run(self, centres: Array, limit: int, tol: float) -> Clustering:
        geometry, k = self.geometry, len(centres)
        labels, iterations, settled = geometry.nearest(self.X, centres), 0, False
        while iterations < limit and not settled:
            previous, before = centres, labels
            centres = self._updated(labels, k)
            labels, iterations = geometry.nearest(self.X, centres), iterations + 1
            moved = geometry("divergence", centres, previous).sum()
            settled = (labels == before).all() or moved <= tol * self.spread / self.X.shape[1]
        inertia = self.weights @ geometry("divergence", self.X, centres[labels])
        return Clustering(centres, labels, float(inertia), iterations)
