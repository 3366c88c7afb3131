"""The expected log joint, gradient and curvature under a Gaussian, in its whitened coordinates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array

from .ascent import Outside
from .gaussian import COORDINATES, Gaussian, dense, times

Function = Callable[[Array], ArrayLike]


class Expected(NamedTuple):
    """Of ℓ(mean + root·z), as a function of z."""

    value: float | None
    gradient: Array
    curvature: Array  # minus the Hessian, or its diagonal


def returned(name: str, value: ArrayLike, *shapes: tuple[int, ...]) -> Array:
    """What a user's function gave, copied since it may reuse its buffer."""
    x = checks.real(name, value).astype(np.float64)
    if x.shape not in shapes:
        raise ValueError(f"{name} has shape {x.shape}, not {' or '.join(map(str, shapes))}")
    if (wrong := ~np.isfinite(x)).any():
        raise Outside(f"{name} is not finite: it holds {x[wrong][0]}")
    return x


def _whitened(q: Gaussian, hessian: Array) -> Array:
    if q.root.ndim == 2:
        return np.asarray(-q.root.T @ dense(hessian) @ q.root)
    return np.asarray(-q.root * (np.diag(hessian) if hessian.ndim == 2 else hessian) * q.root)


def exact(function: Callable[[Array, Array], Any], q: Gaussian) -> Expected:
    d, found = len(q.mean), function(q.mean.copy(), q.covariance)
    if not isinstance(found, tuple | list) or len(found) != 3:
        raise TypeError("expectations must return the expected log joint, gradient and Hessian")
    g = q.axes.read("the expected gradient", found[1], COORDINATES)
    hessian = q.axes.read("the expected Hessian", found[2], COORDINATES, COORDINATES)
    return Expected(
        None if found[0] is None else float(returned("the expected log joint", found[0], ())),
        times(returned("the expected gradient", g, (d,)), q.root),
        _whitened(q, returned("the expected Hessian", hessian, (d, d), (d,))),
    )


@dataclass
class Sampled:
    """A random rule that is unbiased, and exact for cubics once its directions span the space.

    Take the mean, and pairs of points ±r·u along orthonormal directions u, with r² ~ χ²(d + 2) and
    weights in 1/r² (Genz and Monahan, 1998). Stein's identity, E[∇²ℓ] = E[∇ℓ zᵀ], then becomes a
    central difference of gradients along each u.
    """

    gradient: Function
    log_joint: Function | None
    hessian: Function | None
    pairs: int
    vectorized: bool
    rng: np.random.Generator
    njev: int = 0

    def each(
        self, name: str, function: Function, q: Gaussian, w: Array, *shapes: tuple[int, ...]
    ) -> Array:
        if self.vectorized:
            found = q.axes.read(name, function(w.copy()), None, COORDINATES if shapes[0] else None)
            return returned(name, found, *((len(w), *shape) for shape in shapes))
        rows = (q.axes.read(name, function(row), COORDINATES, COORDINATES) for row in w.copy())
        return np.array([returned(name, row, *shapes) for row in rows])

    def __call__(self, q: Gaussian) -> Expected:
        d, is_full = len(q.mean), q.root.ndim == 2
        width = d if is_full and not self.hessian else min(d, self.pairs)
        frames = np.linalg.qr(self.rng.standard_normal((-(-self.pairs // width), d, width)))[0]
        u = frames.mT.reshape(-1, d)
        z = u * np.sqrt(self.rng.chisquare(d + 2, (n := len(u), 1)))
        weights = d / (2 * n * (z * z).sum(1))
        offsets = times(z, q.root.T)
        w = np.vstack([q.mean, q.mean + offsets, q.mean - offsets])

        def mean(values: Array) -> Any:
            bends = (values[1 : n + 1] - values[0]) + (values[n + 1 :] - values[0])
            return values[0] + np.tensordot(weights, bends, 1)

        self.njev += len(w)
        g = self.each("the gradient", self.gradient, q, w, (d,))
        value = None
        if self.log_joint:
            value = float(mean(self.each("the log joint", self.log_joint, q, w, ())))
        hessians = self.hessian and self.each("the Hessian", self.hessian, q, w, (d, d), (d,))
        with np.errstate(over="ignore", invalid="ignore"):
            fall = times(g[n + 1 :] - g[1 : n + 1], q.root) * weights[:, None]
            if hessians is not None:
                curvature = _whitened(q, mean(hessians))
            elif is_full:
                curvature = fall.T @ z
            else:  # with too few directions, subtract the noise that q's own curvature would have
                curvature = (fall * z).sum(0) + (width < d) * (1 - d * (u * u).mean(0))
            return Expected(value, times(mean(g), q.root), curvature)
