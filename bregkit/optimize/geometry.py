"""The passage between points and their dual coordinates, on a domain or on the simplex."""

from collections.abc import Callable, Mapping
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array

Gradient = Callable[[Array], ArrayLike]


class Geometry:
    """Works in float64, whatever the type of the starting point."""

    def __init__(
        self, module: ModuleType, p0: ArrayLike, simplex: bool, parameters: Mapping[str, float]
    ) -> None:
        self.simplex = simplex
        self.primal, self.dual, self.metric = (
            checks.emitted(module, name, parameters)
            for name in ("simplex_map" if simplex else "primal", "mirror_map", "metric")
        )
        p0 = checks.distribution("p0", p0) if simplex else checks.real("p0", p0)
        checks.forbid("p0", p0, ~np.isfinite(p0), "is not finite")
        if not (p0.ndim and p0.size):
            raise ValueError(f"p0 must be a vector with at least one entry, not {p0!r}")
        self.dtype, self.p0 = p0.dtype, p0.astype(np.float64)
        self.theta0: Array = self.dual(self.p0)
        self.coupled = getattr(module, "KIND", None) == "multivariate"
        if self.coupled and not simplex:
            self.ends = module.bounds(self.p0, **parameters)
        if hasattr(module, "metric_parts"):
            self.metric = checks.emitted(module, "metric_parts", parameters)

    def shaped(self, g: ArrayLike) -> Array:
        """A copy, since a gradient function may reuse its buffer."""
        g = checks.real("the gradient", g).astype(np.float64)
        if g.shape != self.p0.shape:
            raise ValueError(f"the gradient has shape {g.shape}, but p has shape {self.p0.shape}")
        return g

    def effective(self, g: Array, p: Array) -> Array:
        """g without what cannot move p: its entries where θ is infinite, and on the simplex a
        common offset, which would only cost θ its digits."""
        with np.errstate(invalid="ignore"):
            if self.simplex:
                g = g - np.take_along_axis(g, p.argmax(-1, keepdims=True), -1)
        return np.where(np.isinf(self.theta0), 0, g)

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
        metric, column = self.metric(p), abs(p)[..., None]
        if isinstance(metric, tuple):
            d, U, C = map(abs, metric)
            U = np.where(np.isinf(U), 0, U)
            return np.asarray(np.nan_to_num(abs(p) * d) + (U @ (C @ (U.mT @ column)))[..., 0])
        return np.asarray((abs(metric) @ column)[..., 0] if self.coupled else abs(p) * metric)

    def settled(self, theta: Array, p: Array) -> tuple[Array, Array]:
        """∇F(p) for p = primal(θ), and a bound on what rounding p does to it.

        It is taken from θ, which still knows a weight that has underflowed in p.
        """
        with np.errstate(invalid="ignore", over="ignore"):
            blur = np.nan_to_num(self._blur(p), posinf=np.inf)
            if self.simplex:  # find the multiplier from the weight that gives it best
                slope = self.dual(p)
                doubt = np.where(p > np.finfo(float).tiny, blur + abs(slope), np.inf)
                best = doubt.argmin(-1, keepdims=True)
                multiplier = np.take_along_axis(theta - slope, best, -1)
                known = np.isfinite(doubt).any(-1, keepdims=True) & np.isfinite(multiplier)
                theta = theta - np.where(known, multiplier, 0)
            if self.coupled:  # the slope at an end depends on the other entries
                slope, (lo, hi) = self.dual(p), self.ends
                theta = np.where(((p == lo) | (p == hi)) & np.isfinite(slope), slope, theta)
            else:
                theta = np.clip(theta, *self.slopes)
            return theta, np.finfo(float).eps * np.nan_to_num(blur + abs(theta), posinf=0)

    def residual(self, p: Array, g: Array) -> float:
        """0 exactly where p is stationary for descent along the effective gradient g."""
        if self.simplex:
            least = np.where(self.theta0 == -np.inf, np.inf, g).min(-1, keepdims=True)
            return float(np.vdot(p, g - least))
        lo, hi = self.ends
        return float((abs(g) * np.minimum(1, np.where(g > 0, p - lo, hi - p))).max())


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
