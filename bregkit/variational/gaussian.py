"""The Gaussian surrogate, kept as a square root so that it cannot cease to be positive definite."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks, roots
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv

COORDINATES = "coordinates"  # the role of that axis


def finite(name: str, value: ArrayLike, *shapes: tuple[int, ...]) -> Array:
    """A copy in float64, in one of the shapes if any are given."""
    x = checks.real(name, value).astype(np.float64)
    if shapes and x.shape not in shapes:
        raise ValueError(f"{name} has shape {x.shape}, not {' or '.join(map(str, shapes))}")
    checks.forbid(name, x, ~np.isfinite(x), "is not finite")
    return x


def square_root(name: str, value: ArrayLike, d: int) -> Array:
    """Of a positive number or diagonal, as a vector; of a matrix, as its Cholesky factor."""
    x = finite(name, value, (), (d,), (d, d))
    if x.ndim == 2:
        return checks.cholesky(name, x)
    checks.forbid(name, x, x <= 0, "is not positive")
    return np.full(d, np.sqrt(x))


def dense(root: Array) -> Array:
    return root if root.ndim == 2 else np.diag(root)


def inverse(root: Array) -> Array:
    """The root of the inverse matrix."""
    return roots.inverse(root).T if root.ndim == 2 else 1 / root


def times(rows: Array, root: Array) -> Array:
    return rows @ root if root.ndim == 2 else rows * root


def squared(root: Array) -> Array:
    return times(root, root.T)


def joined(*parts: Array) -> Array:
    """The root of the sum of their squares, which is never formed. A matrix may have any width."""
    if all(root.ndim == 1 for root in parts):
        return np.asarray(np.hypot.reduce(parts))
    return np.asarray(np.linalg.qr(np.hstack([*map(dense, parts)]).T, mode="r")).T


class Gaussian:
    """N(mean, covariance), given its covariance or its precision; by default the identity.

    Either may be a number, the diagonal, or a matrix. A diagonal Gaussian reports both as vectors.
    """

    axes = Axes()  # the labels of its coordinates, if it was made from pandas objects

    @fenv.default
    def __init__(
        self,
        mean: ArrayLike,
        covariance: ArrayLike | None = None,
        *,
        precision: ArrayLike | None = None,
    ) -> None:
        self.axes = Axes()
        self.mean = finite("mean", self.axes.read("mean", mean, COORDINATES))
        covariance = self.axes.read("covariance", covariance, COORDINATES, COORDINATES)
        precision = self.axes.read("precision", precision, COORDINATES, COORDINATES)
        if self.mean.ndim != 1 or not (d := self.mean.size):
            raise ValueError(f"mean must be a vector that is not empty, not {self.mean!r}")
        if precision is None:
            self.root = square_root("covariance", 1 if covariance is None else covariance, d)
        elif covariance is None:
            self.root = inverse(square_root("precision", precision, d))
        else:
            raise TypeError("give the covariance or the precision, not both")

    @staticmethod
    def from_root(mean: Array, root: Array, axes: Axes | None = None) -> Gaussian:
        """The law of mean + root·z for a standard normal z. Nothing is checked."""
        q = object.__new__(Gaussian)
        q.mean, q.root, q.axes = mean, root, axes or Axes()
        return q

    def __repr__(self) -> str:
        return f"Gaussian(mean={self.mean!r}, covariance={self.covariance!r})"

    @property
    @fenv.default
    def covariance(self) -> Array:
        return squared(self.root)

    @property
    @fenv.default
    def precision(self) -> Array:
        return squared(inverse(self.root))

    @property
    @fenv.default
    def entropy(self) -> float:
        root = self.root
        volume = roots.log_determinant(root) if root.ndim == 2 else np.log(root).sum()
        return float(volume + len(root) * (1 + np.log(2 * np.pi)) / 2)

    @fenv.default
    def sample(self, size: int | tuple[int, ...] = (), seed: Any = None) -> Array:
        """`seed` is anything that `numpy.random.default_rng` takes."""
        z = np.random.default_rng(seed).standard_normal((*checks.shape(size), len(self.mean)))
        return self.mean + times(z, self.root.T)

    def _rows(self, name: str, value: ArrayLike) -> Array:
        x = checks.real(name, Axes(self.axes).read(name, value, None, COORDINATES))
        if x.shape[-1:] != self.mean.shape:
            raise ValueError(f"{name} has shape {x.shape}, not (..., {len(self.mean)})")
        return x

    @fenv.default
    def score(self, x: ArrayLike) -> Array:
        """The gradient in the mean of the log density at each row: precision·(x - mean)."""
        root = inverse(self.root)
        return times(times(self._rows("x", x) - self.mean, root), root.T)

    @fenv.default
    def precondition(self, g: ArrayLike) -> Array:
        """The natural gradient in the mean for each row: covariance·g."""
        return times(times(self._rows("g", g), self.root), self.root.T)

    @fenv.default
    def predictive(self, noise: ArrayLike, design: ArrayLike | None = None) -> Gaussian:
        """The law of design·w + e, where w has this law and e ~ N(0, noise): covariances add."""
        mean, root, axes = self.mean, self.root, Axes(self.axes if design is None else {})
        if design is not None:
            axes.read("design", design, COORDINATES, None)
            design = np.atleast_2d(finite("design", self._rows("design", design)))
            if design.ndim > 2:
                raise ValueError(f"design must be a matrix, but has shape {design.shape}")
            mean, root = design @ mean, times(design, root)
        added = square_root("noise", axes.read("noise", noise, COORDINATES, COORDINATES), len(mean))
        return Gaussian.from_root(mean.copy(), joined(root, added), axes)


def starting(start: ArrayLike | Gaussian, diagonal: bool, axes: Axes) -> Gaussian:
    """With its coordinates in the order that `axes` has for them, if any."""
    q = start if isinstance(start, Gaussian) else Gaussian(start)
    mean, root, order = q.mean, q.root, axes.order("start", q.axes, COORDINATES)
    if diagonal and root.ndim == 2:
        root = 1 / np.hypot.reduce(inverse(root), 1)
    if order is not None:
        mean, root = mean[order], root[order]
    return Gaussian.from_root(mean, root if diagonal else dense(root), Axes(q.axes | axes))
