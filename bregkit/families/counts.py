"""Discrete families. The usual parameter is the mean, and may lie on the boundary, where θ = ±∞."""

from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated import exponential, fermi_dirac, shannon
from bregkit.generated._runtime.api import fenv
from bregkit.tally import LARGE, Tally

from . import twice
from .family import NONNEGATIVE, Distribution, Family, Range, stack
from .logits import categorical_kl, poisson_kl
from .shapes import Beta, Dirichlet, Gamma, log_poisson
from .twice import Twice

_MASK = 2.0**24  # a logit of this size stands for an infinite one


def _reaches(x: Array, size: float) -> bool:
    """Whether some entry is this large, or NaN."""
    return not (-size < x.min(initial=0) and x.max(initial=0) < size)


class _Count(Family):
    """With one usual parameter, in which KL is the divergence of the conjugate potential."""

    size: int | None = 1
    natural_role = "natural"
    conjugate: ClassVar[ModuleType] = shannon
    outcomes: ClassVar[Range]

    def _column(self, x: Array) -> Array:
        return x[..., None] if self.size else x

    @np.errstate(over="ignore")
    def check_natural(self, theta: Array) -> None:
        """The boundary belongs to the family, so θ need only have a mean."""
        self(*self.to_usual(theta))

    def inverted(self, mean: Array) -> Distribution:
        return self(mean[..., 0] if self.size else mean)

    @fenv.default
    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        return self.outcomes.check("x", checks.real("x", x))[..., None]

    @np.errstate(divide="ignore")
    def to_natural(self, *usual: Array) -> Array:
        return np.asarray(np.log(self._column(usual[0])))

    def derivative(self, name: str, p: Distribution) -> Any:
        if not p.is_usual:
            return self.apply(name, p.natural.clip(-_MASK, _MASK))
        mean = self._column(p.values[0])
        return mean.copy() if name == "mirror_map" else self.covariance(mean)

    def covariance(self, mean: Array) -> Array:
        """Of the statistic, as a matrix or its diagonal."""
        return np.asarray(self.conjugate.natural_gradient(mean, np.ones_like(mean)))

    def kl(self, p: Distribution, q: Distribution) -> Any:
        return self.conjugate.divergence(self._column(p.values[0]), self._column(q.values[0]))

    def logs(self, p: Distribution) -> Twice:
        """The log of a rate, or logits."""
        return (
            twice.log(twice.exactly(self._column(p.given[0])))
            if p.is_usual
            else twice.exactly(p.natural)
        )

    def mixed_kl(self, p: Distribution, q: Distribution) -> Any:
        return self.kl_of_logs(self.logs(p), self.logs(q))

    def converted_kl(self, p: Distribution, q: Distribution) -> tuple[Any, Any]:
        members = (Distribution(self, x.shape, x.natural, x.axes) for x in (p, q))
        return self.natural_kl(*members), 1

    def kl_of_logs(self, a: Twice, b: Twice) -> Any:
        return categorical_kl(a, b)

    def natural_kl(self, p: Distribution, q: Distribution) -> Any:
        if not (_reaches(p.natural, _MASK) or _reaches(q.natural, _MASK)):
            return super().natural_kl(p, q)
        a, b = np.broadcast_arrays(p.natural, q.natural)
        masked = np.asarray(((abs(a) >= _MASK) | (abs(b) >= _MASK)).any(-1))
        found = np.empty(masked.shape, np.result_type(a, b))
        found[~masked] = self.apply("divergence", b[~masked], a[~masked])
        found[masked] = self.mixed_kl(p.members(masked), q.members(masked))
        return found[()]

    def added(self, p: Distribution, increment: Array) -> Distribution:
        if not (p.tally or _reaches(p.natural, LARGE) or _reaches(increment, LARGE)):
            return super().added(p, increment)
        before = p.tally or Tally(np.zeros(()), {}).plus(p.natural.astype(float))
        with np.errstate(invalid="ignore"):
            tally = before.plus(increment.astype(float))
        theta, dtype = self.rounded(tally), np.result_type(p.natural, increment)
        huge = float(np.finfo(dtype).max)  # a sum of masks rules nothing out
        result = self.from_natural(
            np.where(np.isinf(theta), theta, theta.clip(-huge, huge)).astype(dtype)
        )
        result.tally = tally if tally.digits else None
        return result

    def rounded(self, theta: Tally) -> Array:
        return theta.total()


class Poisson(_Count):
    """T = x and θ = log rate."""

    usual: ClassVar = {"rate": NONNEGATIVE}
    outcomes = Range(0, ends="[)", whole=True)

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        return (np.exp(theta)[..., 0],)

    def log_density(self, p: Distribution, x: Array) -> Any:
        k = self.statistic(x)[..., 0]
        if p.is_usual:
            return log_poisson(k, p.values[0])
        found, theta = np.array(log_poisson(k, p.values[0])), p.natural[..., 0]
        # There the rate may have underflowed, or is so large that its rounding would show.
        if (rough := np.broadcast_to((theta < -80) | (theta > 8), found.shape)).any():
            k, theta = (np.broadcast_to(x, found.shape)[rough] for x in (k, theta))
            gap = poisson_kl(twice.log(twice.exactly(k)), twice.exactly(theta))
            found[rough] = log_poisson(k, k) - gap
        return found[()]

    def converted_kl(self, p: Distribution, q: Distribution) -> tuple[Any, Any]:
        rate = (q if p.is_usual else p).values[0]
        return self.kl(p, q), np.where(rate < np.finfo(float).tiny, np.inf, rate)

    def kl_of_logs(self, a: Twice, b: Twice) -> Any:
        return poisson_kl(a, b)[..., 0]

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        return rng.poisson(p.values[0], shape)

    def evidence(self, prior: Distribution, x: Array) -> Array:
        if type(prior.family) is not Gamma:
            return super().evidence(prior, x)
        counts = self.statistic(x)[..., 0]
        return stack(counts, -np.ones_like(counts))


class Bernoulli(_Count):
    """T = x, and θ is the log-odds."""

    usual: ClassVar = {"probability": Range()}
    conjugate: ClassVar = fermi_dirac
    outcomes = Range(0, 1, "[]", whole=True)

    def meant(self, *usual: Array) -> tuple[Array, ...]:
        return (checks.chance("probability", usual[0]),)

    def to_natural(self, *usual: Array) -> Array:
        return np.asarray(fermi_dirac.mirror_map(usual[0][..., None]))

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        return (fermi_dirac.primal(theta)[..., 0],)

    def logs(self, p: Distribution) -> Twice:
        """A probability near 1 has lost what the log-odds still know."""
        if not p.is_usual:
            return twice.exactly(stack(p.natural[..., 0], np.zeros(())))
        return twice.log(twice.added(np.array([0, 1]), p.values[0][..., None] * np.array([1, -1])))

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

    usual: ClassVar = {"probabilities": Range(axes=1)}
    size, natural_role = None, "outcomes"

    def meant(self, *usual: Array) -> tuple[Array, ...]:
        return (checks.distribution("probabilities", usual[0]),)

    def check_natural(self, theta: Array) -> None:
        Range(ends="[]", axes=1).check("theta", theta)
        if _reaches(theta, np.inf):
            self.to_usual(theta)  # which refuses a row of -inf

    def numbered(self, x: Any, axes: Axes) -> Array:
        return np.asarray(axes.positions("x", x, "outcomes"))

    def named(self, x: Array, axes: Axes) -> Array:
        numbers = axes.numbers("outcomes")
        return x if numbers is None else np.asarray(numbers[x])

    def derivative(self, name: str, p: Distribution) -> Any:
        return p.values[0].copy() if name == "mirror_map" else self.covariance(p.values[0])

    def logs(self, p: Distribution) -> Twice:
        return (
            twice.log(twice.exactly(np.maximum(p.given[0], 0))) if p.is_usual else super().logs(p)
        )

    def converted_kl(self, p: Distribution, q: Distribution) -> tuple[Any, Any]:
        if p.is_usual:
            return shannon.fenchel_young_loss(q.natural, p.values[0]), 1
        return super().converted_kl(p, q)

    def rounded(self, theta: Tally) -> Array:
        """Logits that are all far from 0 are measured from the largest, to keep their digits."""
        total = theta.total()
        return np.where(
            abs(total.max(-1, keepdims=True)) < LARGE, total, theta.from_leader().total()
        )

    @fenv.default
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
        # The sums miss 1 by a rounding error, which for a close pair is much of the difference.
        a, b = np.broadcast_arrays(np.maximum(p.given[0], 0), np.maximum(q.given[0], 0))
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
        with np.errstate(divide="ignore"):  # a large offset of the logits would absorb the noise
            logs = np.log(p.values[0])
        return np.asarray((logs + rng.gumbel(size=(*shape, p.size))).argmax(-1))

    def evidence(self, prior: Distribution, x: Array) -> Array:
        if type(prior.family) is not Dirichlet:
            return super().evidence(prior, x)
        return self.statistic(x, prior.size)
