"""Points to be clustered, and their divergences from centres."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from bregkit.checks import Array
from bregkit.generated._runtime.api import loops
from bregkit.sklearn import passes

_BLOCK = 1 << 17  # entries of a table of divergences that are held at once
_TASK = 1 << 19  # entries of X in a task, at most: Ctrl-C is seen only between tasks


def bands(count: int, width: int) -> Iterator[slice]:
    step = max(256, _BLOCK // width)
    return (slice(start, start + step) for start in range(0, count, step))


def norms(rows: Array) -> Any:
    return np.sqrt(np.einsum("...i,...i->...", rows, rows))


def _bits(*masks: Array) -> Array:
    """The rows of the masks, side by side, as words."""
    packed = np.packbits(np.concatenate(masks, 1), 1)
    words = np.zeros((len(packed), -(-packed.shape[1] // 8)), np.int64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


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
        self.height = max(
            256, min(-(-len(X) // 32), _TASK // X.shape[1]) + 63 & -64
        )  # a task's rows
        parts = np.empty((3, -(-len(X) // self.height), X.shape[1]))
        self.each(passes.extremes, X, self.shares, parts)
        self.low, self.high = parts[0].min(0).astype(X.dtype), parts[1].max(0).astype(X.dtype)
        self.varies = self.low < self.high
        mean = parts[2].sum(0, keepdims=True) / self.shares.sum()
        [self.mean] = self.rounded(mean, np.zeros(len(X), int))
        self.spread = geometry("divergence", X, self.mean).astype(float, copy=False)
        self._centre(np.float32)

    def _centre(self, dtype: Any) -> None:
        self.offsets = np.empty(self.X.shape, dtype)
        self.each(passes.centred, self.X, self.mean, self.offsets)
        least = (np.finfo(dtype).tiny * self.X.shape[1]) ** 0.5  # what underflow may hide
        self.radii = norms(self.offsets).astype(float) + least
        self.reach = self.radii.max()

    def doubted(self, count: int) -> None:
        """Ranking takes few digits: it is in float32, until that leaves too many in doubt."""
        if count > len(self.X) / 16 + 64 and self.offsets.dtype != np.float64:
            self._centre(np.float64)

    def each(self, loop: Any, *arguments: Any) -> int:
        return loops.run(loop, -(-len(self.X) // self.height), self.height, *arguments)

    @cached_property
    def away(self) -> Array:
        """The ends of the columns that each point is away from."""
        return _bits(self.low != self.X, self.high != self.X)

    def rounded(self, means: Array, labels: Array | None = None) -> Array:
        """Rounding must not take a mean past an end of the domain. Nor onto one, given the `labels`
        of its cluster, if some of those points are not there: they could be infinitely far."""
        near: Array = np.maximum(means, self.low, dtype=self.X.dtype)
        np.minimum(near, self.high, out=near)
        if labels is None:
            return near
        ends = [(near == end) & self.varies for end in (self.low, self.high)]
        if (at := _bits(*ends)).any() and (self.away & at.take(labels, 0)).any():
            for end, other in (self.low, self.high), (self.high, self.low):
                away = np.zeros(near.shape, bool)
                np.logical_or.at(away, labels, end != self.X)
                near = np.where(away & (near == end), np.nextafter(end, other), near)
        return near


class Planes:
    """D(x‖c) - D(x‖m) = height - ⟨slope, x - m⟩ for each centre c, so one matrix product ranks
    the centres. A centre may be at a wall, where a coordinate's mirror map is infinite. A point is
    then infinitely far, or else it is at that wall too, and the slope there does not matter."""

    def __init__(self, points: Points, centres: Array) -> None:
        geometry, dtype, (k, d) = points.geometry, points.offsets.dtype, centres.shape
        both = np.concatenate([centres, points.mean[None]], dtype=float)
        theta, centres, mean = geometry("mirror_map", both), both[:-1], both[-1]
        # Where the points and the centres all agree, no slope matters.
        theta[:, ~points.varies & (centres == mean).all(0)] = 0
        self.slopes, apart = theta[:-1] - theta[-1], centres - mean
        self.walls, self.away = np.empty((2, 0, 0), np.int64)
        if geometry.module.KIND == "separable" and (steep := np.isinf(theta[:-1])).any():
            low, high = steep & (centres == points.low), steep & (centres == points.high)
            self.slopes[low | high] = theta[:-1][low | high] = 0
            self.walls, self.away = _bits(low, high).T.copy(), points.away
        self.heights = np.vecdot(self.slopes, apart) - geometry("divergence", centres, mean)
        own, inherited = (np.finfo(t).eps * (16 + d**0.5) for t in (dtype, float))
        info, steepest = np.finfo(dtype), norms(self.slopes).max()
        error = own * (steepest + info.tiny * d) + inherited * 2 * norms(theta).max()
        noise = np.array([error, error * norms(apart).max() + info.tiny])
        table = np.zeros((d + 1, k + -k % (64 // dtype.itemsize)), dtype)
        table[:d, :k], table[d, :k] = -self.slopes.T, self.heights
        largest = steepest * (1 + points.reach) + abs(self.heights).max() + noise[1]
        self.usable = bool(largest < info.max / 2)
        code = loops.vector_code(passes.product, dtype)
        self.arguments = code, points.offsets, table, noise, points.radii
