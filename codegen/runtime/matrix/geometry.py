"""The functions of a potential on vectors or matrices, each written once over a few primitives.

A subclass holds one setting of the parameters. Everything here is in float64, with the core axes
last; `Functions` reads the users' arrays.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

from ..arguments.arrays import Array
from ..arguments.batches import REDUCING
from ..arguments.cotangents import Cotangents, less, weighted
from ..compiler.native import cached_property
from ..cpu.tables import Side, all_pairs, length
from ..derivatives import rules
from ..derivatives.logarithms import Coupled, Logarithms
from ..derivatives.primitives import Maximum, Primitives

Point = Any  # a checked point: a named tuple of arrays, with the point itself as `x`
Pull = Callable[[Array], Array]  # from a maximiser's cotangent to that of its dual coordinate
Changes = list[Any]  # one cotangent for each parameter


def added(*changes: Changes) -> Changes:
    return [sum(parts) for parts in zip(*changes, strict=True)]


def mapped(p: Point, change: Callable[[Array], Array]) -> Point:
    """Changes each array of a point. A lone number stands for every member of the batch."""
    if isinstance(p, tuple):
        return type(p)(*(mapped(part, change) for part in p))
    return change(p) if np.ndim(p) else p


def taken(p: Point, index: Any) -> Point:
    return mapped(p, lambda a: a[index])


def among(p: Point, chosen: Array, rank: int) -> Point:
    """The chosen members of the batch to which p broadcasts, along one axis."""
    axes = p.x.ndim - rank
    return mapped(p, lambda a: np.broadcast_to(a, chosen.shape + a.shape[axes:])[chosen])


def _maximum(p: Point, pull: Pull, simplex: bool = False) -> Maximum:
    return Maximum(p, lambda _, u: pull(u), simplex=simplex)


class Geometry(Primitives):
    rank: ClassVar[int] = 1  # the number of core axes
    few, keeps_middle = 0, True

    def __init_subclass__(cls) -> None:
        cls.axes = (-2, -1)[-cls.rank :]

    @abstractmethod
    def point(self, name: str, x: Array) -> Point:
        """Raises an error that has `name` in it, unless x is in the domain."""

    @abstractmethod
    def value(self, p: Point) -> Any: ...

    @abstractmethod
    def gap(self, p: Point, q: Point, difference: Array) -> Any:
        """D(p‖q), given p - q to more digits than the points may hold."""

    @abstractmethod
    def rise(self, p: Point, q: Point, difference: Array, lost: Any = 0.0) -> Any:
        """∇F(p) - ∇F(q), given p - q as for `gap`, and what its own rounding has lost."""

    @abstractmethod
    def maximiser(self, theta: Array) -> tuple[Point, Pull]: ...

    @abstractmethod
    def stepped(self, p: Point, g: Array, step: float, simplex: bool) -> tuple[Point, Pull]: ...

    @abstractmethod
    def conjugate(self, theta: Array) -> Any: ...

    @abstractmethod
    def by_value(self, p: Point, w: Array) -> Changes:
        """The derivatives of Σ w·F(p) in the parameters."""

    @abstractmethod
    def by_gradient(self, p: Point, u: Array) -> Changes:
        """Those of Σ ⟨u, ∇F(p)⟩."""

    @abstractmethod
    def by_hessian(self, p: Point, u: Array, v: Array) -> Changes:
        """Those of Σ ⟨u, ∇²F(p) v⟩."""

    @abstractmethod
    def is_serial(self, size: int) -> bool:
        """Whether points with a last axis of this size leave BLAS's own threads asleep."""

    @cached_property
    def easier(self) -> "Geometry | None":
        """The same potential by a faster route, which raises a ValueError where it is in doubt."""
        return None

    def quick(self, name: str, *arguments: Any) -> Any:
        """A faster route for stacks of unchecked arrays, in their own type, or None. Only its
        finite results count."""
        return getattr(self, f"quick_{name}", lambda *_: None)(*arguments)

    def balanced(self, name: str, *stacks: Array) -> Sequence[Array]:
        """Arguments with the same result, on which it is easier to find."""
        return stacks

    def dual(self, name: str, theta: Array) -> Array:
        """θ, checked."""
        return theta

    def tangent(self, u: Array) -> Array:
        """The part of u along which a point can move."""
        return u

    def unit(self, n: int) -> Array:
        """The u with ⟨u, p⟩ = 1 on the simplex."""
        return np.ones(n)

    def inner(self, u: Array, v: Array) -> Any:
        return weighted(u, v).sum(self.axes)

    def spread(self, w: Any) -> Any:
        """One number a point, ready to multiply it."""
        return np.asarray(w)[..., *[None] * self.rank]

    def potential(self, p: Point) -> Any:
        return self.value(p)

    def entropy(self, p: Point) -> Any:
        return -self.potential(p)

    def score(self, q: Point) -> Any:
        slope = self.gradient(q)
        offset = self.value(q) - self.inner(q.x, slope)
        return slope + self.spread(offset) * self.unit(q.x.shape[-1])

    def cross_entropy(self, p: Point, q: Point) -> Any:
        return self.inner(self.gradient(q), q.x - p.x) - self.value(q)

    def divergence(self, p: Point, q: Point) -> Any:
        return self.gap(p, q, p.x - q.x)

    def middle(self, p: Point, q: Point) -> Point:
        return self.point("the mean", p.x / 2 + q.x / 2)

    def between(self, p: Point, q: Point, t: float) -> Point:
        return self.point("a point between", p.x + t * (q.x - p.x))

    def jensen_divergence(self, p: Point, q: Point) -> Any:
        middle, half = self.middle(p, q), p.x / 2 - q.x / 2
        return self.gap(p, middle, half) / 2 + self.gap(q, middle, -half) / 2

    def pairwise_divergence(self, p: Point, q: Point, dtype: Any) -> Any:
        """Of points along one axis: F(p) - ⟨∇F(q), p⟩ + F*(∇F(q)), unless that cancels. A direct
        entry costs so much that this stays in float64, whatever `dtype` the result will have."""
        x, y, slopes = (a.reshape(len(a), -1) for a in (self.tangent(p.x), q.x, self.gradient(q)))
        at_p, at_q, ulps = self.value(p), self.value(q), 10 * (4 + x.shape[1] ** 0.5)
        # A slope is that of a point within rounding of q.
        blur = ulps * (length(slopes) + length(self.hessian(q, q.x).reshape(len(y), -1)))
        conjugates, error = np.vecdot(slopes, y) - at_q, ulps * abs(at_q) + blur * length(y)
        sides = Side(x, 0, at_p, ulps * abs(at_p)), Side(slopes, 0, conjugates, error, blur)

        def direct(i: Array, j: Array) -> Any:
            return self.divergence(taken(p, i), taken(q, j))

        return all_pairs(lambda _: sides, direct, (len(x), *y.shape))

    def mirror_map(self, p: Point) -> Any:
        return self.gradient(p)

    def basis(self, p: Point) -> tuple[Point, Array, tuple[int, ...]]:
        core, batch = p.x.shape[-self.rank :], p.x.ndim - self.rank
        basis = np.eye(np.prod(core, dtype=int)).reshape(core + core)
        roomy = taken(p, (slice(None),) * batch + (None,) * self.rank)
        return roomy, self.tangent(basis), tuple(range(-2 * self.rank, -self.rank))

    def metric(self, p: Point) -> Any:
        return self.hessian(*self.basis(p)[:2])

    def primal(self, theta: Array) -> Any:
        return self.maximiser(theta)[0].x

    def inverse_mirror_map(self, theta: Array) -> Any:
        return self.primal(theta)

    def unattained(self, theta: Array) -> Any:
        """For each θ, whether no point maximises ⟨θ, p⟩ - F(p)."""
        return np.zeros(theta.shape[: -self.rank], bool)

    def mirror_step(self, p: Point, g: Array, step: float, simplex: bool) -> Any:
        return self.stepped(p, g, step, simplex)[0].x

    def vjp(self, name: str, wanted: Sequence[bool], *arguments: Any) -> Cotangents:
        """`arguments` are those of the function, with the cotangent v after the arrays."""
        count = 2 if name == "mirror_step" else len(arguments) - 1
        arrays, (v, *steps) = arguments[:count], arguments[count:]
        if name != "pairwise_divergence":
            v = self.spread(v) if name in REDUCING else self.tangent(v)
        try:
            return rules.cotangents(self, name, (*arrays, *steps[:1]), v, wanted, *steps[1:])
        except ValueError:
            if name != "conjugate" or not (lost := self.unattained(arrays[0])).any():
                raise
        # Where no maximiser exists there is no slope, which a cotangent of zero does not need.
        theta, v = arguments
        found, needed = [*self.vjp(name, wanted, theta[~lost], v[~lost])], lost & (v != 0)
        if found[0] is not None:
            found[0], attained = np.zeros(theta.shape), found[0]
            found[0][~lost], found[0][needed] = attained, np.nan
        spoilt = np.nan if needed.any() else 1
        return found[0], *(None if change is None else change * spoilt for change in found[1:])

    def coordinates(self, p: Point) -> Any:
        return self.tangent(p.x)

    def taken(self, p: Point, index: Any) -> Point:
        return taken(p, index)

    def mass(self, u: Array) -> Any:
        return self.spread(self.inner(self.unit(u.shape[-1]), u))

    def difference(self, p: Point, q: Point) -> Any:
        return self.tangent(p.x - q.x)

    def centre(self, q: Point) -> Point:
        return taken(q, slice(1))

    def centred_gradients(self, p: Point, q: Point) -> tuple[Array, Array, Any]:
        """A gradient is that of a point within rounding, which matters where it is near zero."""
        centre = self.centre(q)
        blur = np.nan_to_num(self.hessian(centre, self.coordinates(centre)), posinf=0, neginf=0)
        return self.gradient(p), self.gradient(q), length(blur.ravel())

    def weighted_rise(self, p: Point, q: Point, w: Array) -> Any:
        return weighted(w, self.rise(p, q, *self.parts_of_difference(p.x, q.x)))

    def weighted_rise_from_middle(self, p: Point, q: Point, middle: Point, w: Array) -> Any:
        return weighted(w, self.rise(p, middle, *self.parts_of_difference(p.x / 2, q.x / 2)))

    def parts_of_difference(self, x: Array, y: Array) -> tuple[Array, ...]:
        """x - y, and what its rounding loses if `rise` needs that."""
        return (x - y,)

    def maximum(self, name: str, x: Array) -> Maximum:
        return _maximum(*self.maximiser(x))

    def step(self, p: Point, g: Array, step: float, simplex: bool) -> Maximum:
        return _maximum(*self.stepped(p, g, step, simplex), simplex)

    def weighted_maximiser(self, best: Maximum, w: Array) -> Any:
        return w * best.point.x

    def target(self, y: Array) -> Point:
        raise ValueError("this potential has no simplex")

    def by_parameters(self, chosen: Sequence[int], order: int, p: Point, *u: Array) -> list[Any]:
        if order == 0:
            changes = self.by_value(p, u[0].squeeze(self.axes))
        else:
            changes = self.by_gradient(p, *u) if order == 1 else self.by_hessian(p, *u)
        return [changes[k] for k in chosen]


class WithSimplex(Geometry):
    """What follows from a maximiser on the simplex."""

    @abstractmethod
    def maximiser(self, theta: Array, simplex: bool = False) -> tuple[Point, Pull]: ...

    @abstractmethod
    def target(self, y: Array) -> Point:
        """The point of the simplex that y is a rounding of."""

    def simplex_map(self, theta: Array) -> Any:
        return self.maximiser(theta, True)[0].x

    def logarithms(self, theta: Array) -> Logarithms:
        p, pull = self.maximiser(theta, True)
        return Coupled(self, p, p.x, pull)

    def log_simplex_map(self, theta: Array) -> Any:
        return self.logarithms(theta).value()

    def maximum(self, name: str, x: Array) -> Maximum:
        simplex = name.startswith("simplex")
        return _maximum(*self.maximiser(x, simplex), simplex)

    def radial_slope(self, p: Point, slope: Array) -> Any:
        """⟨p, ∇F(p)⟩, where `slope` is that gradient."""
        return self.inner(p.x, slope)

    def weighted_target_slope(self, theta: Array, given: Array, y: Point, w: Array) -> Any:
        """The target was divided by its sum, so the loss does not change along it."""
        slope, theta, unit = self.gradient(y), self.tangent(theta), self.unit(given.shape[-1])
        level = self.radial_slope(y, slope) - self.inner(y.x, theta)
        slope = less(slope, theta) - weighted(unit, self.spread(level))
        return weighted(w, slope) / self.mass(given)
