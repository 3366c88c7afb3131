"""An exponential family on any emitted log-partition, and its members."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv
from bregkit.generated._runtime.api.arguments import floats
from bregkit.tally import Tally

Sampler = Callable[[np.random.Generator, Array, tuple[int, ...]], ArrayLike]
Update = Callable[[Array], "Distribution"]


class Range(NamedTuple):
    """Of a parameter or an outcome, which has `axes` axes of its own."""

    lo: float = -np.inf
    hi: float = np.inf
    ends: str = "()"
    axes: int = 0
    whole: bool = False

    def check(self, name: str, x: Array) -> Array:
        """NaN passes, and spoils its own member of a batch."""
        lo, hi, ends, axes, whole = self
        left, right = tuple(ends)
        if x.ndim < axes or 0 in x.shape[x.ndim - axes :]:
            kind = "a vector" if axes == 1 else "a matrix"
            raise ValueError(f"{name} must be {kind}, or a batch of them, but has shape {x.shape}")
        wrong = (x < lo if left == "[" else x <= lo) | (x > hi if right == "]" else x >= hi)
        interval = f"{left}{lo:g}, {hi:g}{right}".replace("inf", "oo")
        checks.forbid(name, x, wrong, f"is outside {interval}")
        if whole:
            checks.forbid(name, x, x > np.floor(x), "is not a whole number")
        return x

    def batch(self, x: Array) -> tuple[int, ...]:
        return tuple(x.shape[: x.ndim - self.axes])


# The roles of the last two axes of an array with 0, 1 or 2 axes of its own; see `Axes`.
_ROLES: tuple[tuple[Hashable, ...], ...] = (-2, -1), (-1, "outcomes"), ("outcomes", "outcomes")
POSITIVE, NONNEGATIVE = Range(0), Range(0, ends="[)")


def stack(*columns: Array) -> Array:
    return np.stack(np.broadcast_arrays(*columns), -1)


class Family:
    """The densities exp(⟨θ, T(x)⟩ - A(θ))·h(x), where A is the potential of an emitted module.

    `statistic(x)` gives T along a new last axis; by default an outcome is its own statistic.
    `log_base(x)` is log h, by default 0. `sampler(rng, theta, shape)` draws outcomes for a batch
    of that shape, to which `theta` broadcasts. The module's parameters are keywords.
    """

    # A subclass with usual parameters names them, and gives to_natural and to_usual.
    usual: ClassVar[dict[str, Range]] = {}
    size: int | None = None  # the number of natural parameters, if it is fixed
    natural_role = "outcomes"  # "natural" where θ does not have one entry for each outcome
    outcome_axes = 0
    axes = Axes()  # the labels of the module's parameters

    def __init__(
        self,
        module: ModuleType,
        statistic: Callable[[Array], ArrayLike] | None = None,
        *,
        log_base: Callable[[Array], ArrayLike] | None = None,
        sampler: Sampler | None = None,
        **parameters: Any,
    ) -> None:
        checks.emitted(module, "potential", parameters)
        if "," in module.SIGNATURES["potential"]:
            raise ValueError("a family needs a potential of vectors, not of matrices")
        self.module, self.axes = module, Axes()
        self.parameters = self.axes.parameters(parameters, self.natural_role)
        if type(self).statistic is Family.statistic and not statistic:
            self.outcome_axes = 1
        self._statistic, self._log_base, self._sampler = statistic, log_base, sampler

    def __repr__(self) -> str:
        own = f"Family({self.module.__name__})"
        return own if type(self) is Family else type(self).__name__

    def __eq__(self, other: object) -> bool:
        """So that a member is still of its family after pickling."""
        return (
            isinstance(other, Family)
            and (type(self), self.module) == (type(other), other.module)
            and self._statistic is other._statistic
            and self.parameters.keys() == other.parameters.keys()
            and all(np.array_equal(v, other.parameters[k]) for k, v in self.parameters.items())
        )

    def __hash__(self) -> int:
        return hash(self.module)

    @fenv.default
    def __call__(self, *values: ArrayLike, **named: ArrayLike) -> Distribution:
        """The member with these usual parameters, which broadcast to a batch."""
        names = tuple(self.usual)
        if not names:
            raise TypeError("this family has no usual parameters; use from_natural or from_mean")
        if len(values) > len(names) or set(named) != set(names[len(values) :]):
            raise TypeError(f"{self} takes the parameters {', '.join(names)}")
        axes, given = Axes(self.axes), dict(zip(names, values, strict=False)) | named
        read = [axes.read(name, given[name], *_ROLES[self.usual[name].axes]) for name in names]
        arrays = floats(names, read, align=False)[1]
        ranges = [*zip(names, self.usual.values(), arrays, strict=True)]
        usual = tuple(within.check(name, x.copy()) for name, within, x in ranges)
        shape = checks.common_shape("batches", **{n: within.batch(x) for n, within, x in ranges})
        self.check(*usual)
        return Distribution(self, shape, usual, axes)

    @fenv.default
    def from_natural(self, theta: ArrayLike) -> Distribution:
        """The member with the natural parameters along the last axis."""
        axes = Axes(self.axes)
        theta = self.vector("theta", axes.read("theta", theta, -1, self.natural_role)).copy()
        try:
            self.check_natural(theta)
        except ValueError as error:
            raise ValueError(f"theta is not a natural parameter of {self}: {error}") from None
        return Distribution(self, theta.shape[:-1], theta, axes)

    @fenv.default
    def from_mean(self, mean: ArrayLike) -> Distribution:
        """The member under which the statistic has this mean."""
        axes = Axes(self.axes)
        mean = self.vector("mean", axes.read("mean", mean, -1, self.natural_role))
        try:
            return self.inverted(mean).labelled(axes)
        except ValueError as error:
            raise ValueError(f"the statistic of {self} cannot have this mean: {error}") from None

    @fenv.default
    def statistic(self, x: ArrayLike, size: int | None = None) -> Array:
        """T(x) along the last axis. `size` is its length, where the outcomes do not tell."""
        found = self._statistic(np.asarray(x)) if self._statistic else x
        return self.vector("the statistic", found, size)

    def apply(self, name: str, *arrays: Array) -> Any:
        return checks.emitted(self.module, name, self.parameters)(*arrays)

    def vector(self, name: str, value: ArrayLike, size: int | None = None) -> Array:
        x, size = np.atleast_1d(checks.real(name, value)), size or self.size
        if size and x.shape[-1] != size:
            raise ValueError(f"{name} has shape {x.shape}, but its last axis must have size {size}")
        return x

    # What follows is right for every family. A subclass overrides it to keep more digits.

    def check(self, *usual: Array) -> None:
        """What the ranges of the usual parameters do not say."""

    def check_natural(self, theta: Array) -> None:
        total = self.apply("potential", theta)
        checks.forbid("A(theta)", total, np.isinf(total), "is not finite")

    def meant(self, *usual: Array) -> tuple[Array, ...]:
        """The usual parameters that these are roundings of."""
        return usual

    def numbered(self, x: Any, axes: Axes) -> Array:
        """Outcomes as `statistic` takes them, where they may be labels."""
        return np.asarray(x)

    def named(self, x: Array, axes: Axes) -> Array:
        """The inverse of `numbered`."""
        return x

    def to_natural(self, *usual: Array) -> Array:
        raise NotImplementedError

    def to_usual(self, theta: Array) -> tuple[Array, ...]:
        return ()

    def size_of(self, p: Distribution) -> int:
        return int(p.natural.shape[-1])

    def inverted(self, mean: Array) -> Distribution:
        return self.from_natural(self.apply("inverse_mirror_map", mean))

    def derivative(self, name: str, p: Distribution) -> Any:
        return self.apply(name, p.natural)

    def kl(self, p: Distribution, q: Distribution) -> Any:
        """For when both were made from usual parameters."""
        return self.natural_kl(p, q)

    def mixed_kl(self, p: Distribution, q: Distribution) -> Any:
        """For when one was. The result may be in float64, whatever their types."""
        return self.kl(p, q)

    def converted_kl(self, p: Distribution, q: Distribution) -> tuple[Any, Any] | None:
        """A quicker `mixed_kl`, of members in float64, that rounds the parameters of one.

        With it comes the squared size of those parameters in the Fisher metric.
        """
        return None

    def natural_kl(self, p: Distribution, q: Distribution) -> Any:
        return self.apply("divergence", q.natural, p.natural)

    def log_density(self, p: Distribution, x: Array) -> Any:
        pairing = np.vecdot(p.natural, self.statistic(x, p.size))
        base = checks.real("log_base", self._log_base(x)) if self._log_base else 0
        return pairing - self.apply("potential", p.natural) + base

    def draw(self, rng: np.random.Generator, p: Distribution, shape: tuple[int, ...]) -> ArrayLike:
        if not self._sampler:
            raise ValueError(f"{self} cannot be sampled: give Family a sampler")
        return self._sampler(rng, p.natural, shape)

    def added(self, p: Distribution, increment: Array) -> Distribution:
        return self.from_natural(p.natural + increment)

    def standardised(self, p: Distribution, x: Array) -> tuple[Array, Update]:
        """Samples of a member in coordinates that suit the statistic, and its `update` there."""
        return self.numbered(x, p.axes), p.update

    def matched(self, x: Array, mean: Callable[[Array], Array], size: int | None) -> Distribution:
        """The member with the moments of the samples x, over which `mean` averages."""
        return self.from_mean(mean(self.statistic(x, size)))

    def evidence(self, prior: Distribution, x: Array) -> Array:
        """What each outcome adds to the natural parameters of a conjugate prior."""
        raise ValueError(f"{prior.family} is not known as a conjugate prior of {self}; use update")


class Distribution:
    """A batch of members of a family. It computes from the parameters that it was made from."""

    axes = Axes()  # the labels of its batch and its outcomes, if it was made from pandas objects
    tally: Tally | None = None  # θ in full, where updates have added masks to it

    def __init__(
        self, family: Family, shape: tuple[int, ...], given: Array | tuple[Array, ...], axes: Axes
    ) -> None:
        self.family, self.shape, self.is_usual = family, shape, isinstance(given, tuple)
        self.axes = axes
        if isinstance(given, tuple):
            self.given, self.values = given, family.meant(*given)
        else:
            self.natural = given

    def labelled(self, axes: Axes) -> Distribution:
        self.axes = axes
        return self

    @cached_property
    def given(self) -> tuple[Array, ...]:
        """What it was made from."""
        return self.values if self.is_usual else (self.natural,)

    def remade(self, shape: tuple[int, ...], change: Callable[[Array, int], Array]) -> Distribution:
        """From change(x, its number of axes besides the batch), for each array x that was given."""
        if not self.is_usual:
            return Distribution(self.family, shape, change(self.natural, 1), self.axes)
        ranges = zip(self.given, self.family.usual.values(), strict=True)
        usual = tuple(change(x, within.axes) for x, within in ranges)
        return Distribution(self.family, shape, usual, self.axes)

    def members(self, mask: Array) -> Distribution:
        """Those that a mask picks, from the batch broadcast to its shape."""

        def picked(x: Array, own: int) -> Array:
            return np.asarray(np.broadcast_to(x, mask.shape + x.shape[x.ndim - own :])[mask])

        return self.remade((int(mask.sum()),), picked)

    def _in_order_of(self, axes: Axes) -> Distribution:
        orders = {role: axes.order("other", self.axes, role) for role in self.axes}
        if all(order is None for order in orders.values()):
            return self

        role_within = "outcomes" if self.is_usual else self.family.natural_role

        def ordered(x: Array, own: int) -> Array:
            for axis, role in enumerate([-2, -1, *[role_within] * own], -2 - own):
                if orders.get(role) is not None and x.ndim >= -axis and x.shape[axis] > 1:
                    x = x.take(orders[role], axis)
            return x

        return self.remade(self.shape, ordered)

    @cached_property
    @fenv.default
    def natural(self) -> Array:
        return self.family.to_natural(*self.values)

    @cached_property
    @fenv.default
    def values(self) -> tuple[Array, ...]:
        return self.family.to_usual(self.natural)

    @property
    def size(self) -> int:
        """The number of natural parameters."""
        return self.family.size or self.family.size_of(self)

    @property
    def usual(self) -> dict[str, Any]:
        return {name: x[()] for name, x in zip(self.family.usual, self.values, strict=True)}

    @property
    @fenv.default
    def mean_parameters(self) -> Array:
        """∇A(θ), the mean of the statistic."""
        return np.asarray(self.family.derivative("mirror_map", self))

    @property
    @fenv.default
    def fisher(self) -> Array:
        """∇²A(θ): the Fisher information about θ, and the covariance of the statistic."""
        metric: Array = self.family.derivative("metric", self)
        if metric.ndim > len(self.shape) + 1:
            return metric
        return np.where(np.eye(metric.shape[-1], dtype=bool), metric[..., None], 0)

    @np.errstate(over="ignore")
    @fenv.default
    def kl(self, other: Distribution) -> Any:
        """KL(self‖other), the mean of log(self/other) under self. It is D_A(θ_other‖θ_self)."""
        if not isinstance(other, Distribution) or other.family != self.family:
            raise TypeError(f"KL needs another member of {self.family}, not {other!r}")
        checks.common_shape("batches", self=self.shape, other=other.shape)
        if self.size != other.size:
            raise ValueError(f"the two have {self.size} and {other.size} natural parameters")
        family, other = self.family, other._in_order_of(self.axes)
        if self.is_usual == other.is_usual:
            return (family.kl if self.is_usual else family.natural_kl)(self, other)
        return _mixed_kl(self, other)

    @np.errstate(over="ignore")
    @fenv.default
    def log_density(self, x: ArrayLike) -> Any:
        """At outcomes that broadcast against the batch."""
        x = Axes(self.axes).read("x", x, *_ROLES[self.family.outcome_axes])
        return self.family.log_density(self, self.family.numbered(x, self.axes))

    @fenv.default
    def sample(self, size: int | tuple[int, ...] = (), seed: Any = None) -> Array:
        """Outcomes, with the axes of `size` before those of the batch."""
        rng = np.random.default_rng(seed)
        drawn = self.family.draw(rng, self, (*checks.shape(size), *self.shape))
        return self.family.named(np.asarray(drawn), self.axes)

    @fenv.default
    def update(self, increment: ArrayLike) -> Distribution:
        """The member at θ + increment: Bayes' rule for a likelihood exp⟨increment, T⟩."""
        axes = Axes(self.axes)
        increment = axes.read("increment", increment, -1, self.family.natural_role)
        increment = self.family.vector("increment", increment, self.size)
        checks.common_shape("batches", self=self.shape, increment=increment.shape[:-1])
        return self.family.added(self, increment).labelled(axes)

    @fenv.default
    def observe(self, likelihood: Family, data: ArrayLike) -> Distribution:
        """The posterior of this conjugate prior, after the outcomes along the first axis."""
        if np.ndim(data) == 2:
            data = Axes(self.axes).read("data", data, None, -1)
        outcomes = np.atleast_1d(likelihood.numbered(data, self.axes))
        evidence = likelihood.evidence(self, outcomes)
        total = evidence.sum(0, float)  # NumPy adds rows one by one, which stalls in float32
        return self.update(total.astype(np.result_type(evidence, result_type(self))))


@np.errstate(all="ignore")
def _mixed_kl(p: Distribution, q: Distribution) -> Any:
    """Rounding the parameters changes KL by about eps·size·√KL, so only close pairs need more."""
    family, dtype = p.family, result_type(p, q)
    p, q = _in_float64(p), _in_float64(q)
    if (converted := family.converted_kl(p, q)) is None:
        return np.asarray(family.mixed_kl(p, q), dtype)[()]
    found, least = np.array(converted[0]), (np.finfo(float).eps / np.finfo(dtype).eps / 64) ** 2
    if (doubtful := ~((found > least * converted[1]) & (found < np.inf))).any():
        found[doubtful] = family.mixed_kl(p.members(doubtful), q.members(doubtful))
    return found.astype(dtype)[()]


def _in_float64(p: Distribution) -> Distribution:
    return p if result_type(p) == np.float64 else p.remade(p.shape, lambda x, _: x.astype(float))


def result_type(*members: Distribution) -> np.dtype[Any]:
    return np.result_type(*(x for member in members for x in member.given))
