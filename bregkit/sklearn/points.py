"""Points to be clustered, and their divergences from centres."""

import math
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from bregkit.checks import Array

_BLOCK = 1 << 17  # entries of a table of divergences that are held at once


def bands(count: int, width: int) -> Iterator[slice]:
    step = max(256, _BLOCK // width)
    return (slice(start, start + step) for start in range(0, count, step))


def norms(rows: Array) -> Any:
    return np.sqrt(np.einsum("...i,...i->...", rows, rows))


def _rows(x: Array, rows: slice | Array) -> Array:
    return x[rows] if isinstance(rows, slice) else x.take(rows, 0)  # quicker than indexing


def _members(labels: Any, k: int, shares: Array | None = None) -> Any:
    """The matrix that adds up the rows of each cluster."""
    entries = np.ones(len(labels), bool) if shares is None else shares
    return csc_array((entries, labels, np.arange(len(labels) + 1)), (k, len(labels)))


class Geometry:
    """A potential's functions of points that are rows; a matrix is flattened to one."""

    def __init__(self, module: ModuleType, parameters: Mapping[str, Any], size: int) -> None:
        self.module, self.parameters = module, parameters
        square = module.SIGNATURES["potential"].startswith("(n,n)")
        self.point = (math.isqrt(size),) * 2 if square else (size,)
        if math.prod(self.point) != size:
            raise ValueError(f"each row of X must be a square matrix, but has {size} entries")

    def __call__(self, name: str, *arrays: Array) -> Any:
        points = (x.reshape(*x.shape[:-1], *self.point) for x in arrays)
        result = getattr(self.module, name)(*points, **self.parameters)
        return result.reshape(arrays[0].shape) if name == "mirror_map" else result

    def merging(self, X: Array, centres: Array) -> Array:
        """Half the inertia of a centre and a point as one cluster. Zeros leave it finite."""
        return np.array([self("jensen_divergence", X, centre) for centre in centres])

    def nearest(self, X: Array, centres: Array) -> Array:
        """A point that is infinitely far from every centre takes the cheapest to merge with."""
        labels = np.empty(len(X), np.intp)
        for band in bands(len(X), len(centres)):
            table = self("pairwise_divergence", x := X[band], centres)
            best = table.argmin(1)
            if (lost := table[np.arange(len(x)), best] == np.inf).any():
                best[lost] = self.merging(x[lost], centres).argmin(0)
            labels[band] = best
        return labels


class Points:
    """With positive weights. `spread` is the divergence of each from their mean m."""

    def __init__(self, geometry: Geometry, X: Array, weights: Array) -> None:
        self.geometry, self.X, self.weights = geometry, X, weights
        self.shares = np.ldexp(weights, -np.frexp(weights.max())[1])
        self.low, self.high = X.min(0), X.max(0)
        [self.mean] = self.rounded(self.shares[None] @ X / self.shares.sum(), np.zeros(len(X), int))
        self.spread, self.offsets = geometry("divergence", X, self.mean), X - self.mean
        self.radii = norms(self.offsets)

    def rounded(self, means: Array, labels: Array | None = None) -> Array:
        """Rounding must not take a mean past an end of the domain. Nor onto one, given the `labels`
        of its cluster, if some of those points are not there: they could be infinitely far."""
        near: Array = means.astype(self.X.dtype).clip(self.low, self.high)
        for end, other in [(self.low, self.high), (self.high, self.low)] * (labels is not None):
            if (columns := ((near == end) & (end != other)).any(0)).any():
                away = np.zeros(near.shape, bool)
                away[:, columns] = _members(labels, len(near)) @ (
                    self.X[:, columns] != end[columns]
                )
                near = np.where(away & (near == end), np.nextafter(end, other), near)
        return near

    def totals(self, rows: Any, labels: Array, k: int) -> Array:
        """For each cluster, side by side: Σ share·x, Σ share·|x| and Σ share over these rows."""
        x, shares = _rows(self.X, rows).astype(float, copy=False), self.shares[rows]
        members = _members(labels, k, shares)
        sums = members @ x
        sizes = sums if (self.low >= 0).all() else members @ abs(x)
        return np.column_stack([sums, sizes, np.bincount(labels, shares, k)])


class Planes:
    """D(x‖c) - D(x‖m) = height - ⟨slope, x - m⟩ for each centre c, so one matrix product ranks
    the centres. That fails for a centre at a wall, where the mirror map is infinite."""

    def __init__(self, points: Points, centres: Array) -> None:
        geometry, both = points.geometry, np.vstack([centres, points.mean]).astype(float)
        self.points, theta, centres, mean = (
            points,
            geometry("mirror_map", both),
            both[:-1],
            both[-1],
        )
        # Where the points and the centres all agree, no slope matters.
        theta[:, (points.low == points.high) & (centres == mean).all(0)] = 0
        self.slopes, apart = theta[:-1] - theta[-1], centres - mean
        self.heights = np.vecdot(self.slopes, apart) - geometry("divergence", centres, mean)
        own, inherited = (
            np.finfo(t).eps * (16 + len(mean) ** 0.5) for t in (points.X.dtype, float)
        )
        self.error = own * norms(self.slopes).max() + inherited * 2 * norms(theta).max()
        self.reach = norms(apart).max()
        self.usable = bool(np.isfinite(self.heights + self.error * self.reach).all())

    def table(self, rows: Any) -> tuple[Array, Array]:
        """A row for each centre, and the rounding error of each column."""
        offsets, dtype = _rows(self.points.offsets, rows), self.points.X.dtype
        table = (-self.slopes).astype(dtype) @ offsets.T
        table += self.heights[:, None].astype(dtype)
        return table, self.error * (self.points.radii[rows] + self.reach) + np.finfo(dtype).tiny
