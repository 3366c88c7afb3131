"""The gamma distribution and its kin.

The natural parameter shape - 1 has lost a small shape's digits. So a member that was made from
usual parameters computes with a second module, whose variable is the shape itself.
"""

from collections.abc import Callable
from math import pi
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.generated import burg, shannon
from bregkit.generated._runtime.api import fenv

from . import twice
from .family import NONNEGATIVE, POSITIVE, Distribution, Family, Range, stack

_STIRLING = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_LARGE = 16  # from here on, Stirling's series is within a rounding error
_NARROW = 1e-5  # below this, log k - ψ(k) is 1/(2k) + 1/(12k²) to the last digit


@np.errstate(all="ignore")
def log_poisson(k: Array, rate: Array) -> Any:
    """k log(rate) - rate - log Γ(k + 1), without the cancellation of its terms at large k."""
    from scipy.special import gammaln, xlogy

    series = np.log(2 * pi * k) / 2 + np.polyval(np.array(_STIRLING, k.dtype), k**-2) / k
    rest = np.where(k < _LARGE, gammaln(k + 1) - xlogy(k, k) + k, series)
    return -shannon.divergence(k[..., None], rate[..., None]) - rest


@np.errstate(all="ignore")
def _log_gamma(shape: Array, rate: Array, x: Array) -> Any:
    from scipy.special import gammaln, xlogy

    plain = shape * np.log(rate) + xlogy(shape - 1, x) - rate * x - gammaln(shape)
    centred = log_poisson(shape, np.asarray(rate * x)) + np.log(shape) - np.log(x)
    return np.where((shape > 2) & np.isfinite(centred), centred, plain)[()]


class _Shaped(Family):
    offset: ClassVar[Any] = 1  # the second module's variable, less θ
    natural_role = "natural"

    def __init__(self, module: ModuleType, shifted: ModuleType) -> None:
        super().__init__(module)
        self.shifted = shifted

    def pack(self, *usual: Array) -> Array:
        return stack(*usual)

    def unpack(self, point: Array) -> tuple[Array, ...]:
        return tuple(np.moveaxis(point, -1, 0))

    def to_natural(self, *usual: Array) -> Array:
        return np.asarray(self.pack(*usual) - np.array(self.offset, usual[0].dtype))

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        return self.unpack(theta + np.array(self.offset, theta.dtype))

    def inverted(self, mean: Array) -> Distribution:
        return self(*self.unpack(self.shifted.inverse_mirror_map(mean)))

    def derivative(self, name: str, p: Distribution) -> Any:
        return getattr(self.shifted, name)(self.pack(*p.values))

    def kl(self, p: Distribution, q: Distribution) -> Any:
        return self.shifted.divergence(self.pack(*q.values), self.pack(*p.values))

    def mixed_kl(self, p: Distribution, q: Distribution) -> Any:
        """KL of the rounded shapes, and for a close pair what the rounding changed."""
        usual, natural = (p, q) if p.is_usual else (q, p)
        other = self.pack(*usual.values).astype(np.float64)
        point, lost = twice.added(natural.natural, self.offset)
        found = self.shifted.divergence(*((point, other) if p.is_usual else (other, point)))
        [bent] = self.shifted.mirror_map_vjp(point, lost)  # the Hessian times `lost`
        close = (abs(gap := point - other) < abs(point) / 2).all(-1) & lost.any(-1)
        with np.errstate(invalid="ignore"):
            return found + np.where(close, np.vecdot(bent, gap + lost / 2), 0)

    def added(self, p: Distribution, increment: Array) -> Distribution:
        return self(*self.unpack(self.pack(*p.values) + increment))


class Gamma(_Shaped):
    """T = (log x, x) and θ = (shape - 1, -rate)."""

    usual: ClassVar = {"shape": POSITIVE, "rate": POSITIVE}
    size, offset = 2, (1, 0)

    def pack(self, *usual: Array) -> Array:
        return stack(usual[0], -usual[1])

    def unpack(self, point: Array) -> tuple[Array, ...]:
        return point[..., 0], -point[..., 1]

    @np.errstate(divide="ignore")
    @fenv.default
    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        x = NONNEGATIVE.check("x", checks.real("x", x))
        return stack(np.log(x), x)

    def log_density(self, p: Distribution, x: Array) -> Any:
        return _log_gamma(p.values[0], p.values[1], self.statistic(x)[..., 1])

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        return np.asarray(rng.standard_gamma(p.values[0], shape) / p.values[1])

    def matched(self, x: Array, mean: Callable[[Array], Array], size: int | None) -> Distribution:
        """The shape depends on log(mean x) - mean(log x), which is a mean of divergences."""
        x = self.statistic(x)[..., 1]
        centre = (rough := mean(x)) + mean(x - rough)
        gap = mean(burg.divergence(x[..., None], centre[..., None]))
        shape, _ = self.from_mean(stack(-np.maximum(gap, _NARROW), np.ones_like(gap))).values
        with np.errstate(divide="ignore"):
            shape = np.where(gap < _NARROW, (3 + np.sqrt(9 + 12 * gap)) / (12 * gap), shape)
        return self(shape, shape / centre)


class Dirichlet(_Shaped):
    """T = log x and θ = concentration - 1."""

    usual: ClassVar = {"concentration": Range(0, axes=1)}
    natural_role, outcome_axes = "outcomes", 1

    def pack(self, *usual: Array) -> Array:
        return usual[0]

    def unpack(self, point: Array) -> tuple[Array, ...]:
        return (point,)

    def _shares(self, x: ArrayLike, size: int | None) -> Array:
        return checks.distribution("x", self.vector("x", x, size))

    @np.errstate(divide="ignore")
    @fenv.default
    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        return np.asarray(np.log(self._shares(x, size)))

    def log_density(self, p: Distribution, x: Array) -> Any:
        """Independent gamma variables, given that their sum is 1."""
        total = (shapes := self.pack(*p.values)).sum(-1, keepdims=True)
        parts = _log_gamma(shapes, total, self._shares(x, p.size)).sum(-1)
        return parts - _log_gamma(total, total, np.ones_like(total))[..., 0]

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        """From the logarithms of gamma variables, since all of a small shape's may underflow."""
        shapes, size = self.pack(*p.values).astype(np.float64), (*shape, p.size)
        logs = np.log(rng.standard_gamma(shapes + 1, size)) - rng.exponential(size=size) / shapes
        return np.asarray(shannon.simplex_map(logs))


class Beta(Dirichlet):
    """T = (log x, log(1 - x)) and θ = (a - 1, b - 1)."""

    usual: ClassVar = {"a": POSITIVE, "b": POSITIVE}
    size, pack, unpack = 2, _Shaped.pack, _Shaped.unpack
    natural_role, outcome_axes = "natural", 0

    def _shares(self, x: ArrayLike, size: int | None) -> Array:
        x = Range(0, 1, "[]").check("x", checks.real("x", x))
        return stack(x, 1 - x)

    @np.errstate(divide="ignore")
    @fenv.default
    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        x = self._shares(x, size)[..., 0]
        return stack(np.log(x), np.log1p(-x))

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        return rng.beta(p.values[0], p.values[1], shape)


class Exponential(Family):
    """T = -x and θ = rate."""

    usual: ClassVar = {"rate": POSITIVE}
    size, natural_role = 1, "natural"

    def to_natural(self, *usual: Array) -> Array:
        return usual[0][..., None]

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        return (theta[..., 0],)

    @fenv.default
    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        return -NONNEGATIVE.check("x", checks.real("x", x))[..., None]

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        return np.asarray(rng.standard_exponential(shape) / p.values[0])

    def evidence(self, prior: Distribution, x: Array) -> Array:
        if type(prior.family) is not Gamma:
            return super().evidence(prior, x)
        negated = self.statistic(x)[..., 0]
        return stack(np.ones_like(negated), negated)
