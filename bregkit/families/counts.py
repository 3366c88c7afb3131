"""Discrete families. The usual parameter is the mean, and may lie on the boundary, where θ = ±∞."""

from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.generated import exponential, fermi_dirac, shannon

from .family import NONNEGATIVE, Distribution, Family, Range, stack
from .shapes import Beta, Dirichlet, Gamma, log_poisson


class _Count(Family):
    """With one usual parameter, in which KL is the divergence of the conjugate potential."""

    size: int | None = 1
    conjugate: ClassVar[ModuleType] = shannon
    outcomes: ClassVar[Range]

    def _column(self, x: Array) -> Array:
        return x[..., None] if self.size else x

    def from_natural(self, theta: ArrayLike) -> Distribution:
        theta = self.vector("theta", theta)
        return self(*self.to_usual(theta)) if np.isinf(theta).any() else super().from_natural(theta)

    def inverted(self, mean: Array) -> Distribution:
        return self(mean[..., 0] if self.size else mean)

    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        return self.outcomes.check("x", checks.real("x", x))[..., None]

    @np.errstate(divide="ignore")
    def to_natural(self, *usual: Array) -> Array:
        return np.asarray(np.log(self._column(usual[0])))

    def derivative(self, name: str, p: Distribution) -> Any:
        if not p.is_usual:
            return super().derivative(name, p)
        mean = self._column(p.values[0])
        return mean.copy() if name == "mirror_map" else self.covariance(mean)

    def covariance(self, mean: Array) -> Array:
        """Of the statistic, as a matrix or its diagonal."""
        return np.asarray(self.conjugate.natural_gradient(mean, np.ones_like(mean)))

    def kl(self, p: Distribution, q: Distribution) -> Any:
        return self.conjugate.divergence(self._column(p.values[0]), self._column(q.values[0]))


class Poisson(_Count):
    """T = x and θ = log rate."""

    usual: ClassVar = {"rate": NONNEGATIVE}
    outcomes = Range(0, ends="[)", whole=True)

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        return (np.exp(theta)[..., 0],)

    def log_density(self, p: Distribution, x: Array) -> Any:
        return log_poisson(self.statistic(x)[..., 0], p.values[0])

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        return rng.poisson(p.values[0], shape)

    def evidence(self, prior: Distribution, x: Array) -> Array:
        if type(prior.family) is not Gamma:
            return super().evidence(prior, x)
        counts = self.statistic(x)[..., 0]
        return stack(counts, -np.ones_like(counts))


class Bernoulli(_Count):
    """T = x, and θ is the log-odds."""

    usual: ClassVar = {"probability": Range(0, 1, "[]")}
    conjugate: ClassVar = fermi_dirac
    outcomes = Range(0, 1, "[]", whole=True)

    def to_natural(self, *usual: Array) -> Array:
        return np.asarray(fermi_dirac.mirror_map(usual[0][..., None]))

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        return (fermi_dirac.primal(theta)[..., 0],)

    def kl(self, p: Distribution, q: Distribution) -> Any:
        if q.is_usual:
            return super().kl(p, q)
        # A probability near 1 has lost what the log-odds still know.
        odds, chance = q.natural[..., 0], p.values[0]
        return shannon.fenchel_young_loss(
            stack(odds, np.zeros_like(odds)), stack(chance, 1 - chance)
        )

    def log_density(self, p: Distribution, x: Array) -> Any:
        return -np.logaddexp(0, (1 - 2 * self.statistic(x)) * p.natural)[..., 0][()]

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        return rng.binomial(1, p.values[0], shape)

    def evidence(self, prior: Distribution, x: Array) -> Array:
        if type(prior.family) is not Beta:
            return super().evidence(prior, x)
        successes = self.statistic(x)[..., 0]
        return stack(successes, 1 - successes)


class Categorical(_Count):
    """Outcomes are the labels 0, 1, ...; T is their indicator vector, and θ holds logits."""

    usual: ClassVar = {"probabilities": Range(0, axes=1, ends="[)")}
    size = None

    def check(self, *usual: Array) -> None:
        checks.distribution("probabilities", usual[0])

    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        labels = Range(0, size or np.inf, "[)", whole=True).check("x", checks.real("x", x))
        size = size or int(np.nanmax(labels, initial=0)) + 1
        return np.asarray((labels[..., None] == np.arange(size)) + 0 * labels[..., None])

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        return (shannon.simplex_map(theta),)

    def covariance(self, mean: Array) -> Array:
        """A variance is minus the rest of its row, which is right for a probability near 1 too."""
        diagonal = np.eye(mean.shape[-1], dtype=bool)
        products = np.where(diagonal, 0, mean[..., :, None] * mean[..., None, :])
        return np.where(diagonal, products.sum(-1, keepdims=True), -products)

    @np.errstate(all="ignore")
    def kl(self, p: Distribution, q: Distribution) -> Any:
        if not q.is_usual:
            return shannon.fenchel_young_loss(q.natural, p.values[0])
        # The sums miss 1 by a rounding error, which for a close pair is much of the difference.
        a, b = np.broadcast_arrays(p.values[0], q.values[0])
        total, gap, close = a.sum(-1, keepdims=True), b - a, abs(b - a) < a / 2
        drift = np.log1p(gap.sum(-1, keepdims=True) / total)
        logs = np.where(close, np.log1p(gap / a) - drift, 0)[..., None]
        near = np.vecdot(a, exponential.divergence(logs, np.zeros(1, logs.dtype)))
        far = shannon.divergence(np.where(close, 0, a), np.where(close, 0, b * np.exp(-drift)))
        return (near + far) / total[..., 0]

    def log_density(self, p: Distribution, x: Array) -> Any:
        return -shannon.fenchel_young_loss(p.natural, self.statistic(x, p.size))

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        checks.forbid("probabilities", p.values[0], np.isnan(p.values[0]), "cannot be sampled")
        return np.asarray((p.natural + rng.gumbel(size=(*shape, p.size))).argmax(-1))

    def evidence(self, prior: Distribution, x: Array) -> Array:
        if type(prior.family) is not Dirichlet:
            return super().evidence(prior, x)
        return self.statistic(x, prior.size)
