"""The passage between points and their dual coordinates, on a domain or on the simplex."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api.arguments import slack

Gradient = Callable[[Array], ArrayLike]
_TINY = np.finfo(float).tiny


class Geometry:
    """Works in float64, whatever the type of the starting point."""

    roles: tuple[Hashable, ...] = -1, "entries"  # of the last two axes of a point

    @cached_property
    def axes(self) -> Axes:
        return Axes()

    def __init__(
        self, module: ModuleType, p0: ArrayLike, simplex: bool, parameters: Mapping[str, float]
    ) -> None:
        self.simplex = simplex
        p0 = self.axes.read("p0", p0, *self.roles)
        parameters = self.axes.parameters(parameters, "entries")
        self.primal, self.dual, self.metric = (
            checks.emitted(module, name, parameters)
            for name in ("simplex_map" if simplex else "primal", "mirror_map", "metric")
        )
        if simplex and "_CAP" in vars(module):
            try:  # a lone entry must be able to hold the mass
                self.primal(np.zeros(1))
            except ValueError:
                raise ValueError("on the simplex, the domain must contain (0, 1)") from None
        p0 = checks.real("p0", p0)
        checks.forbid("p0", p0, ~np.isfinite(p0), "is not finite")
        if not (p0.ndim and p0.size):
            raise ValueError(f"p0 must be a vector with at least one entry, not {p0!r}")
        self.dtype, self.p0 = p0.dtype, p0.astype(np.float64)
        if simplex:
            self.p0 = self.on_simplex(self.p0)
        self.theta0: Array = self.dual(self.p0)
        self.frozen = np.isinf(self.theta0).nonzero()  # entries that cannot move
        kind = getattr(module, "KIND", None)
        self.coupled = kind in ("multivariate", "matrix")
        if kind == "multivariate" and not simplex:
            self.ends = module.bounds(self.p0, **parameters)
        if hasattr(module, "metric_parts"):
            self.metric = checks.emitted(module, "metric_parts", parameters)

    def on_simplex(self, p0: Array) -> Array:
        return checks.distribution("p0", p0)

    def dual_or(self, p: Array, theta: Array) -> Array:
        """∇F(p), or θ where that is infinite."""
        slope = self.dual(p)
        return np.where(np.isinf(slope), theta, slope)

    def centred(self, g: Array, p: Array) -> Array:
        """g less its mean under p."""
        return np.asarray(g - np.vecdot(g, p)[..., None])

    def shaped(self, g: ArrayLike) -> Array:
        """A copy, since a gradient function may reuse its buffer."""
        if not (type(g) is np.ndarray and g.dtype.kind == "f"):
            g = checks.real("the gradient", self.axes.read("the gradient", g, *self.roles))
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
        if self.simplex:
            return 0.0, np.inf
        return (-np.inf, np.inf) if self.coupled else _at_ends(self.primal, (-np.inf, np.inf))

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


class MatrixGeometry(Geometry):
    """A point is a symmetric matrix, and its eigenvalues take the place of entries."""

    roles = "entries", "entries"

    def __init__(
        self, module: ModuleType, p0: ArrayLike, simplex: bool, parameters: Mapping[str, float]
    ) -> None:
        super().__init__(module, p0, simplex, parameters)
        if not np.isfinite(self.theta0).all():
            raise ValueError("p0 has an eigenvalue at which the slope is infinite: start inside")
        self.p0 = _symmetric(self.p0)
        if not simplex:
            self.ends = _at_ends(lambda x: self.primal([x])[0], (-np.inf, np.inf))
        self.slopes = _at_ends(lambda x: self.dual([x])[0], self.ends)

    def on_simplex(self, p0: Array) -> Array:
        if p0.ndim < 2:
            raise ValueError(f"p0 must be a square matrix, but has shape {p0.shape}")
        trace = np.asarray(np.linalg.trace(p0))
        checks.forbid("the trace of p0", trace, abs(trace - 1) > slack(p0.shape[-1]), "is not 1")
        return np.asarray(p0 / trace[..., None, None])

    def dual_or(self, p: Array, theta: Array) -> Array:
        slope = self.dual(p)
        return np.where(np.isfinite(slope).all((-2, -1), keepdims=True), slope, theta)

    def centred(self, g: Array, p: Array) -> Array:
        mean = (g * p).sum((-2, -1), where=p != 0, keepdims=True)
        return np.where(np.eye(g.shape[-1], dtype=bool), g - mean, g)

    @np.errstate(invalid="ignore")
    def effective(self, g: Array, p: Array) -> Array:
        return self.centred(_symmetric(g), p) if self.simplex else _symmetric(g)

    def settled(self, theta: Array, p: Array) -> tuple[Array, Array]:
        """θ can run on past ∇F(p) only where an eigenvalue may rest on an end."""
        if (np.isfinite(self.ends) & np.isfinite(self.slopes)).any():
            theta = self.dual_or(p, theta)
        sizes = np.sqrt(abs(theta).max(-1))
        return theta, sizes[..., None] * sizes[..., None, :]

    def residual(self, p: Array, g: Array) -> float:
        values, axes = np.linalg.eigh(g)
        return super().residual(np.vecdot(axes.mT, axes.mT @ p), values)


def geometry_of(
    module: ModuleType, p0: ArrayLike, simplex: bool, parameters: Mapping[str, float]
) -> Geometry:
    has_matrices = "," in getattr(module, "SIGNATURES", {}).get("potential", "")
    return (MatrixGeometry if has_matrices else Geometry)(module, p0, simplex, parameters)


def _symmetric(x: Array) -> Array:
    return x / 2 + x.mT / 2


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
