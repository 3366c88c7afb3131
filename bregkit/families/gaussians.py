"""Normal distributions. They compute about their mean, which costs no digits however far it is."""

from collections.abc import Callable
from math import isqrt, log, pi
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.generated import burg, logdet

from .family import POSITIVE, Distribution, Family, Range, stack

_LOG_ROOT_TAU = log(2 * pi) / 2


def _half_square(x: Array, centre: Array, scale: Array) -> Any:
    """((x - centre)/scale)²/2, which overflows only if its value does."""
    z = (x - centre) / scale
    if np.isinf(z).any():
        z = np.where(np.isinf(z), (x / 2 - centre / 2) / scale * 2, z)
    return z * (z / 2)


class Normal(Family):
    """T = (x, x²) and θ = (mean, -1/2)/scale²."""

    usual: ClassVar = {"mean": Range(), "scale": POSITIVE}
    size = 2

    def to_natural(self, *usual: Array) -> Array:
        mean, scale = usual
        return stack(mean / scale / scale, -0.5 / scale / scale)

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        precision = -2 * theta[..., 1]
        return theta[..., 0] / precision, precision**-0.5

    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        x = Range().check("x", checks.real("x", x))
        return stack(x, x * x)

    def kl(self, p: Distribution, q: Distribution) -> Any:
        (mean, scale), (centre, width) = p.values, q.values
        squares = _half_square(mean, centre, width) + _half_square(scale, width, width)
        return squares + burg.divergence(scale[..., None], width[..., None])

    def log_density(self, p: Distribution, x: Array) -> Any:
        (mean, scale), x = p.values, Range().check("x", checks.real("x", x))
        return -_half_square(x, mean, scale) - np.log(scale) - _LOG_ROOT_TAU

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        return rng.normal(p.values[0], p.values[1], shape)

    def matched(self, x: Array, mean: Callable[[Array], Array], size: int | None) -> Distribution:
        x = checks.real("samples", x)
        shift = mean(x - (centre := mean(x)))
        return self(centre + shift, np.sqrt(mean((x - centre - shift) ** 2)))


def _packed(vector: Array, matrix: Array) -> Array:
    batch, d = np.broadcast_shapes(vector.shape[:-1], matrix.shape[:-2]), vector.shape[-1]
    flat = np.broadcast_to(matrix, (*batch, d, d)).reshape(*batch, d * d)
    return np.concatenate([np.broadcast_to(vector, (*batch, d)), flat], -1)


def _outer(x: Array) -> Array:
    return np.asarray(x[..., :, None] * x[..., None, :])


def _whitener(name: str, matrix: Array) -> Array:
    return np.linalg.inv(checks.cholesky(name, matrix))


def _times(matrix: Array, x: Array) -> Array:
    return np.asarray((matrix @ x[..., None])[..., 0])


class MultivariateNormal(Family):
    """T = (x, xxᵀ) and θ = (Λμ, -Λ/2), each as one vector with the matrix in row-major order."""

    usual: ClassVar = {"mean": Range(axes=1), "covariance": Range(axes=2)}

    def check(self, *usual: Array) -> None:
        mean, covariance = usual
        checks.cholesky("covariance", covariance)
        if mean.shape[-1] != covariance.shape[-1]:
            raise ValueError(f"mean has shape {mean.shape}, but covariance has {covariance.shape}")

    def to_natural(self, *usual: Array) -> Array:
        root = _whitener("covariance", usual[1])
        return _packed(_times(root.mT, _times(root, usual[0])), -root.mT @ root / 2)

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        d = isqrt(theta.shape[-1])
        root = _whitener("precision", -2 * theta[..., d:].reshape(*theta.shape[:-1], d, d))
        return _times(root.mT, _times(root, theta[..., :d])), root.mT @ root

    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        x = self._points(x, size)
        return _packed(x, _outer(x))

    def _points(self, x: ArrayLike, size: int | None) -> Array:
        return Range(axes=1).check("x", self.vector("x", x, size and isqrt(size)))

    def kl(self, p: Distribution, q: Distribution) -> Any:
        (mean, covariance), (centre, spread) = p.values, q.values
        z = _times(_whitener("covariance", spread), mean - centre)
        return np.vecdot(z, z / 2) + logdet.divergence(covariance, spread) / 2

    def log_density(self, p: Distribution, x: Array) -> Any:
        root = _whitener("covariance", p.values[1])
        z = _times(root, self._points(x, p.size) - p.values[0])
        return (np.log(np.diagonal(root, 0, -2, -1)) - z * (z / 2) - _LOG_ROOT_TAU).sum(-1)

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        mean, covariance = p.values
        z = rng.standard_normal((*shape, mean.shape[-1]))
        return np.asarray(mean + _times(checks.cholesky("covariance", covariance), z))

    def matched(self, x: Array, mean: Callable[[Array], Array], size: int | None) -> Distribution:
        x = self._points(x, size)
        shift = mean(x - (centre := mean(x)))
        return self(centre + shift, mean(_outer(x - centre - shift)))
