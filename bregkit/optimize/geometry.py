"""The passage between points and their dual coordinates, on a domain or on the simplex."""

from collections.abc import Callable, Mapping
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array

Gradient = Callable[[Array], ArrayLike]
_TINY = np.finfo(float).tiny


class Geometry:
    """Works in float64, whatever the type of the starting point."""

    @cached_property
    def axes(self) -> Axes:
        return Axes()

    def __init__(
        self, module: ModuleType, p0: ArrayLike, simplex: bool, parameters: Mapping[str, float]
    ) -> None:
        self.simplex = simplex
        p0 = self.axes.read("p0", p0, -1, "entries")
        parameters = self.axes.parameters(parameters, "entries")
        self.primal, self.dual, self.metric = (
            checks.emitted(module, name, parameters)
            for name in ("simplex_map" if simplex else "primal", "mirror_map", "metric")
        )
        p0 = checks.real("p0", p0)
        checks.forbid("p0", p0, ~np.isfinite(p0), "is not finite")
        if not (p0.ndim and p0.size):
            raise ValueError(f"p0 must be a vector with at least one entry, not {p0!r}")
        self.dtype, self.p0 = p0.dtype, p0.astype(np.float64)
        if simplex:
            self.p0 = checks.distribution("p0", self.p0)
        self.theta0: Array = self.dual(self.p0)
        self.frozen = np.isinf(self.theta0).nonzero()  # entries that cannot move
        self.coupled = getattr(module, "KIND", None) == "multivariate"
        if self.coupled and not simplex:
            self.ends = module.bounds(self.p0, **parameters)
        if hasattr(module, "metric_parts"):
            self.metric = checks.emitted(module, "metric_parts", parameters)

    def shaped(self, g: ArrayLike) -> Array:
        """A copy, since a gradient function may reuse its buffer."""
        if not (type(g) is np.ndarray and g.dtype.kind == "f"):
            g = checks.real("the gradient", self.axes.read("the gradient", g, -1, "entries"))
        g = np.array(g, np.float64)
        if g.shape != self.p0.shape:
            raise ValueError(f"the gradient has shape {g.shape}, but p has shape {self.p0.shape}")
        return g

    @np.errstate(invalid="ignore")
    def effective(self, g: Array, p: Array) -> Array:
        """g without what cannot move p: its entries where θ is infinite, and on the simplex a
        common offset, which would only cost θ its digits."""
        g = g - _entry(g, p.argmax(-1)) if self.simplex else g.copy()
        g[self.frozen] = 0
        return g

    @cached_property
    def ends(self) -> tuple[Any, ...]:
        """The least and the greatest value of a coordinate; ±inf where no θ leads to one."""
        return (0.0, np.inf) if self.simplex else _at_ends(self.primal, (-np.inf, np.inf))

    @cached_property
    def slopes(self) -> tuple[Any, ...]:
        """The mirror map at those ends."""
        return _at_ends(self.dual, self.ends)

    def _blur(self, p: Array) -> Array:
        """|metric|·|p|, or somewhat more."""
        metric, size = self.metric(p), abs(p)
        if isinstance(metric, tuple):
            d, U, C = map(abs, metric)
            U = np.where(np.isinf(U), 0, U)
            blur = np.nan_to_num(size * d) + (U @ (C @ (U.mT @ size[..., None])))[..., 0]
        else:
            blur = (abs(metric) @ size[..., None])[..., 0] if self.coupled else size * metric
        blur[np.isnan(blur)] = 0
        return np.asarray(blur)

    @np.errstate(invalid="ignore", over="ignore")
    def settled(self, theta: Array, p: Array) -> tuple[Array, Array]:
        """∇F(p) for p = primal(θ), and how far it moves with p, for each relative change.

        It is taken from θ, which still knows a weight that has underflowed in p.
        """
        blur = self._blur(p)
        if self.simplex or self.coupled:
            slope = self.dual(p)
        if self.simplex:  # find the multiplier from the weight that gives it best
            doubt = blur + abs(slope)
            doubt[p <= _TINY] = np.inf
            best = doubt.argmin(-1)
            multiplier = _entry(theta, best) - _entry(slope, best)
            theta = theta - np.where(np.isfinite(_entry(doubt, best) + multiplier), multiplier, 0)
        if self.coupled:  # the slope at an end depends on the other entries
            lo, hi = self.ends
            theta = np.where(((p == lo) | (p == hi)) & np.isfinite(slope), slope, theta)
        elif self.slopes != (-np.inf, np.inf):
            theta = theta.clip(*self.slopes)
        return theta, blur

    def residual(self, p: Array, g: Array) -> float:
        """0 exactly where p is stationary for descent along the effective gradient g."""
        if self.simplex:
            free = np.where(self.theta0 == -np.inf, np.inf, g) if self.frozen[0].size else g
            return float(np.vdot(p, g - free.min(-1, keepdims=True)))
        lo, hi = self.ends
        return float((abs(g) * np.minimum(1, np.where(g > 0, p - lo, hi - p))).max())


def _entry(x: Array, places: Any) -> Any:
    """One entry of each row, ready to broadcast."""
    return x[places] if x.ndim == 1 else np.take_along_axis(x, places[..., None], -1)


def _at_ends(function: Callable[..., Any], ends: tuple[Any, ...]) -> tuple[Any, ...]:
    def value(end: float, otherwise: float) -> Any:
        try:
            return function([end])[0]
        except ValueError:
            return otherwise

    return tuple(map(value, ends, (-np.inf, np.inf)))


def positive(name: str, value: float) -> float:
    if not 0 < value < np.inf:
        raise ValueError(f"{name} must be positive and finite, not {value}")
    return float(value)
