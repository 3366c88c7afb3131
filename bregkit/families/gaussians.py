"""Normal distributions. They compute about their mean, which costs no digits however far it is."""

from collections.abc import Callable
from math import isqrt, log, pi
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks, roots
from bregkit.checks import Array
from bregkit.generated import burg, logdet
from bregkit.generated._runtime.api import fenv

from . import twice
from .family import POSITIVE, Distribution, Family, Range, Update, result_type, stack
from .logits import exp_remainder
from .twice import Twice, exactly
from .whitening import Whitening, exact_times, times

_LOG_ROOT_TAU = log(2 * pi) / 2


def _half_square(x: Array, centre: Array, scale: Array, low: Any = None) -> Any:
    """((x - centre + low)/scale)²/2, which overflows only if its value does."""
    z = (x - centre if low is None else x - centre + low) / scale
    if np.isinf(z).any():
        z = np.where(np.isinf(z), (x / 2 - centre / 2) / scale * 2, z)
    return z * (z / 2)


class Normal(Family):
    """T = (x, x²) and θ = (mean, -1/2)/scale²."""

    usual: ClassVar = {"mean": Range(), "scale": POSITIVE}
    size, natural_role = 2, "natural"

    def to_natural(self, *usual: Array) -> Array:
        mean, scale = usual
        return stack(mean / scale / scale, -0.5 / scale / scale)

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        precision = -2 * theta[..., 1]
        return theta[..., 0] / precision, precision**-0.5

    @fenv.default
    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        x = Range().check("x", checks.real("x", x))
        return stack(x, x * x)

    def kl(self, p: Distribution, q: Distribution) -> Any:
        (mean, scale), (centre, width) = p.values, q.values
        squares = _half_square(mean, centre, width) + _half_square(scale, width, width)
        return squares + burg.divergence(scale[..., None], width[..., None])

    def _unrounded(self, p: Distribution) -> tuple[Twice, ...]:
        """The mean and the scale."""
        if p.is_usual:
            return tuple(map(exactly, p.values))
        theta = p.natural.astype(np.float64)
        (mean, scale), precision = self.to_usual(theta), -2 * theta[..., 1]
        root = scale * precision
        shortfall = twice.excess(root, scale, precision) + twice.excess(1.0, scale, root)
        return (
            Twice(mean, mean * twice.excess(theta[..., 0], mean, precision)),
            Twice(scale, scale * shortfall / 2),
        )

    def converted_kl(self, p: Distribution, q: Distribution) -> tuple[Any, Any]:
        return self.kl(p, q), 4 + (q.values[0] / q.values[1]) ** 2

    def mixed_kl(self, p: Distribution, q: Distribution) -> Any:
        (mean, scale), (centre, width) = self._unrounded(p), self._unrounded(q)
        growth = twice.minus(scale, width).hi / width.hi
        close = abs(growth) < 0.5
        near = exp_remainder(np.log1p(np.where(close, growth, 0)))
        far = burg.divergence(scale.hi[..., None], width.hi[..., None])
        means = _half_square(mean.hi, centre.hi, width.hi, mean.lo - centre.lo)
        return means + growth * (growth / 2) + np.where(close, near, far)

    def log_density(self, p: Distribution, x: Array) -> Any:
        x = Range().check("x", checks.real("x", x))
        (mean, scale), low = p.values, None
        if not p.is_usual and (far := abs(mean) > 16 * scale).any():  # the mean's rounding shows
            low = np.zeros_like(mean)
            low[far] = twice.minus(exactly(mean[far]), self._unrounded(p.members(far))[0]).hi
        return -_half_square(x, mean, scale, low) - np.log(scale) - _LOG_ROOT_TAU

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        return rng.normal(p.values[0], p.values[1], shape)

    def standardised(self, p: Distribution, x: Array) -> tuple[Array, Update]:
        mean, scale = p.values

        def update(increment: Array) -> Distribution:
            shift, growth = self(0, 1).update(increment).values
            return self(mean + scale * shift, scale * growth).labelled(p.axes)

        return (x - mean) / scale, update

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


def _unpacked(theta: Array) -> tuple[Array, Array]:
    """Λμ and Λ."""
    d = isqrt(theta.shape[-1])
    return theta[..., :d], -2 * theta[..., d:].reshape(*theta.shape[:-1], d, d)


def _whitening(p: Distribution, always: bool = False) -> Whitening:
    """Of the matrix that it was made from."""
    if p.is_usual:
        return Whitening("covariance", p.values[1], always)
    return Whitening("precision", _unpacked(p.natural)[1], always)


def _half_distance(p: Distribution, whitening: Whitening, x: Twice) -> Any:
    """(x - μ)ᵀΛ(x - μ)/2"""
    if p.is_usual and not whitening.is_ill.any():
        z = times(whitening.first, x.hi - p.values[0])
    elif p.is_usual:
        z = whitening(twice.minus(x, exactly(p.values[0])))
    else:
        z = whitening(
            twice.minus(exact_times(whitening.matrix, x), exactly(_unpacked(p.natural)[0]))
        )
    return np.vecdot(z, z / 2)


@np.errstate(invalid="ignore", divide="ignore")
def _stein_loss(covariance: Whitening, precision: Whitening, power: int) -> Any:
    """Σ λ - 1 - log λ, over the eigenvalues λ of (ΛΣ)^power, for a power of ±1."""
    # In the coordinates that whiten Σ, ΣΛΣ - Σ has the eigenvalues of ΛΣ - I, and their digits.
    half, second = covariance.half, covariance.second
    product = twice.matmul(twice.matmul(half, exactly(precision.matrix)), half.transposed())
    gap = second @ twice.minus(product, covariance.white).hi @ second.mT
    finite = np.asarray(np.isfinite(gap).all((-2, -1)))
    gaps = np.linalg.eigvalsh(np.where(finite[..., None, None], gap, 0))
    close = finite & (1 + gaps[..., 0] > np.maximum(1, gaps[..., -1]) / 64)
    near = exp_remainder(power * np.log1p(np.where(close[..., None], gaps, 0))).sum(-1)
    if power > 0:
        trace = np.trace(
            twice.matmul(*map(exactly, (precision.matrix, covariance.matrix))).hi, 0, -2, -1
        )
    else:
        root = twice.matmul(exactly(covariance.first), exactly(precision.first.mT)).hi
        trace = np.square(second @ root @ precision.second.mT).sum((-2, -1))
    units = np.diagonal(precision.first, 0, -2, -1)
    logs = covariance.log_determinant(units) + precision.log_determinant(1 / units)
    return np.where(close, near, trace - gaps.shape[-1] - power * logs)


class MultivariateNormal(Family):
    """T = (x, xxᵀ) and θ = (Λμ, -Λ/2), each as one vector with the matrix in row-major order."""

    usual: ClassVar = {"mean": Range(axes=1), "covariance": Range(axes=2)}
    natural_role, outcome_axes = "natural", 1

    def size_of(self, p: Distribution) -> int:
        last = p.given[0].shape[-1]
        return int(last * (last + 1) if p.is_usual else last)

    def check(self, *usual: Array) -> None:
        mean, covariance = usual
        checks.cholesky("covariance", covariance)
        if mean.shape[-1] != covariance.shape[-1]:
            raise ValueError(f"mean has shape {mean.shape}, but covariance has {covariance.shape}")

    def to_natural(self, *usual: Array) -> Array:
        whitening = Whitening("covariance", usual[1])
        theta = _packed(whitening.solve(usual[0]).hi, -whitening.inverse() / 2)
        return theta.astype(usual[0].dtype, copy=False)

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        pull, precision = _unpacked(theta)
        whitening = Whitening("precision", precision)
        return tuple(x.astype(theta.dtype) for x in (whitening.solve(pull).hi, whitening.inverse()))

    @fenv.default
    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        x = self._points(x, size)
        return _packed(x, _outer(x))

    def _points(self, x: ArrayLike, size: int | None) -> Array:
        return Range(axes=1).check("x", self.vector("x", x, size and isqrt(size)))

    def kl(self, p: Distribution, q: Distribution) -> Any:
        means = _half_distance(q, _whitening(q), exactly(p.values[0])).astype(result_type(p, q))
        return means + logdet.divergence(p.values[1], q.values[1]) / 2

    def mixed_kl(self, p: Distribution, q: Distribution) -> Any:
        own, other = _whitening(p, always=True), _whitening(q, always=True)
        if p.is_usual:
            return _half_distance(q, other, exactly(p.values[0])) + _stein_loss(own, other, 1) / 2
        mean = own.solve(_unpacked(p.natural)[0])
        return _half_distance(q, other, mean) + _stein_loss(other, own, -1) / 2

    def log_density(self, p: Distribution, x: Array) -> Any:
        whitening, x = _whitening(p), self._points(x, p.size)
        volume = whitening.log_determinant() / (2 if p.is_usual else -2)
        found = -_half_distance(p, whitening, exactly(x)) - (volume + x.shape[-1] * _LOG_ROOT_TAU)
        return found.astype(np.result_type(x, result_type(p)))

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        mean, covariance = p.values
        z = rng.standard_normal((*shape, mean.shape[-1]))
        return np.asarray(mean + times(checks.cholesky("covariance", covariance), z))

    def standardised(self, p: Distribution, x: Array) -> tuple[Array, Update]:
        mean, root = p.values[0], checks.cholesky("covariance", p.values[1].astype(np.float64))

        def update(increment: Array) -> Distribution:
            shift, growth = self(np.zeros(len(mean)), np.eye(len(mean))).update(increment).values
            return self(mean + root @ shift, root @ growth @ root.T).labelled(p.axes)

        return (x - mean) @ roots.inverse(root).T, update

    def matched(self, x: Array, mean: Callable[[Array], Array], size: int | None) -> Distribution:
        x = self._points(x, size)
        shift = mean(x - (centre := mean(x)))
        gaps = x - centre - shift
        rows = [mean(gaps * gaps[..., [k]]) for k in range(x.shape[-1])]  # never N matrices at once
        return self(centre + shift, np.stack(rows, -1))
