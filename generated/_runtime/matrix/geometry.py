# Written by bregkit; do not edit. Digest of the lines below: f3c9d79d8eccfdb108e7
# mypy: ignore-errors
"""The functions of a potential on vectors or matrices, each written once over a few primitives.

A subclass holds one setting of the parameters. Everything here is in float64, with the core axes
last; `Functions` reads the users' arrays. A `_vjp` returns the cotangents of the arrays, not yet
summed over broadcast axes, and then those of the parameters.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, ClassVar

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import weighted
from ..compiler.native import cached_property
from ..cpu.tables import Side, all_pairs, length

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


class Geometry(ABC):
    rank: ClassVar[int] = 1  # the number of core axes

    @abstractmethod
    def point(self, name: str, x: Array) -> Point:
        """Raises an error that has `name` in it, unless x is in the domain."""

    @abstractmethod
    def value(self, p: Point) -> Any: ...

    @abstractmethod
    def gradient(self, p: Point) -> Any: ...

    @abstractmethod
    def hessian(self, p: Point, u: Array) -> Any: ...

    @abstractmethod
    def third(self, p: Point, u: Array, v: Array) -> Any:
        """The gradient in p of ⟨u, ∇²F(p) v⟩."""

    @abstractmethod
    def natural_gradient(self, p: Point, g: Array) -> Any: ...

    @abstractmethod
    def gap(self, p: Point, q: Point, difference: Array) -> Any:
        """D(p‖q), given p - q to more digits than the points may hold."""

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

    def held(self, parameters: int) -> "Geometry":
        """The same, for a caller who wants no cotangent of a parameter."""
        held = copy(self)
        held.easier = self.easier and self.easier.held(parameters)
        for name in "by_value", "by_gradient", "by_hessian":
            setattr(held, name, lambda *_: [0.0] * parameters)
        return held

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
        return weighted(u, v).sum((-2, -1)[-self.rank :])

    def spread(self, w: Any) -> Any:
        """One number a point, ready to multiply it."""
        return np.expand_dims(w, (-2, -1)[-self.rank :])

    def potential(self, p: Point) -> Any:
        return self.value(p)

    def potential_vjp(self, p: Point, v: Array) -> Any:
        return weighted(self.spread(v), self.gradient(p)), *self.by_value(p, v)

    def entropy(self, p: Point) -> Any:
        return -self.potential(p)

    def entropy_vjp(self, p: Point, v: Array) -> Any:
        return self.potential_vjp(p, -v)

    def score(self, q: Point) -> Any:
        slope = self.gradient(q)
        offset = self.value(q) - self.inner(q.x, slope)
        return slope + self.spread(offset) * self.unit(q.x.shape[-1])

    def score_vjp(self, q: Point, v: Array) -> Any:
        mass = self.inner(self.unit(q.x.shape[-1]), v)
        u = self.tangent(v) - self.spread(mass) * q.x
        return self.hessian(q, u), *added(self.by_value(q, mass), self.by_gradient(q, u))

    def cross_entropy(self, p: Point, q: Point) -> Any:
        return self.inner(self.gradient(q), q.x - p.x) - self.value(q)

    def cross_entropy_vjp(self, p: Point, q: Point, v: Array) -> Any:
        u = self.spread(v) * self.tangent(q.x - p.x)
        changes = added(self.by_value(q, -v), self.by_gradient(q, u))
        return weighted(self.spread(-v), self.gradient(q)), self.hessian(q, u), *changes

    def divergence(self, p: Point, q: Point) -> Any:
        return self.gap(p, q, p.x - q.x)

    def divergence_vjp(self, p: Point, q: Point, v: Array) -> Any:
        u = self.spread(v) * self.tangent(q.x - p.x)
        changes = added(self.by_value(p, v), self.by_value(q, -v), self.by_gradient(q, u))
        return weighted(self.spread(v), self.rise(p, q)), self.hessian(q, u), *changes

    def rise(self, p: Point, q: Point) -> Any:
        """∇F(p) - ∇F(q)"""
        return self.gradient(p) - self.gradient(q)

    def middle(self, p: Point, q: Point) -> Point:
        return self.point("the mean", p.x / 2 + q.x / 2)

    def jensen_divergence(self, p: Point, q: Point) -> Any:
        middle, half = self.middle(p, q), p.x / 2 - q.x / 2
        return self.gap(p, middle, half) / 2 + self.gap(q, middle, -half) / 2

    def jensen_divergence_vjp(self, p: Point, q: Point, v: Array) -> Any:
        middle = self.middle(p, q)
        changes = added(self.by_value(p, v / 2), self.by_value(q, v / 2), self.by_value(middle, -v))
        return *(weighted(self.spread(v / 2), self.rise(x, middle)) for x in (p, q)), *changes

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

    def pairwise_divergence_vjp(self, p: Point, q: Point, v: Array) -> Any:
        rows, columns = v.sum(1), v.sum(0)
        to_p = self.spread(rows) * self.gradient(p) - np.tensordot(v, self.gradient(q), 1)
        u = self.tangent(self.spread(columns) * q.x - np.tensordot(v.T, p.x, 1))
        changes = added(self.by_value(p, rows), self.by_value(q, -columns), self.by_gradient(q, u))
        return to_p, self.hessian(q, u), *changes

    def mirror_map(self, p: Point) -> Any:
        return self.gradient(p)

    def mirror_map_vjp(self, p: Point, v: Array) -> Any:
        return self.hessian(p, self.tangent(v)), *self.by_gradient(p, self.tangent(v))

    def _basis(self, p: Point) -> tuple[Point, Array]:
        """p with room for the axes of a direction, and every direction."""
        core, batch = p.x.shape[-self.rank :], p.x.ndim - self.rank
        basis = np.eye(np.prod(core, dtype=int)).reshape(core + core)
        return taken(p, (slice(None),) * batch + (None,) * self.rank), self.tangent(basis)

    def metric(self, p: Point) -> Any:
        return self.hessian(*self._basis(p))

    def metric_vjp(self, p: Point, v: Array) -> Any:
        (p, basis), v = self._basis(p), self.tangent(v)
        to_p = self.third(p, basis, v).sum(tuple(range(-2 * self.rank, -self.rank)))
        return to_p, *self.by_hessian(p, basis, v)

    def natural_gradient_vjp(self, p: Point, g: Array, v: Array) -> Any:
        result, to_g = self.natural_gradient(p, g), self.natural_gradient(p, self.tangent(v))
        return -self.third(p, result, to_g), to_g, *self.by_hessian(p, result, -to_g)

    def _pulled(self, result: Point, pull: Pull, v: Array) -> Any:
        to_theta = pull(self.tangent(v))
        return to_theta, *self.by_gradient(result, -to_theta)

    def primal(self, theta: Array) -> Any:
        return self.maximiser(theta)[0].x

    def primal_vjp(self, theta: Array, v: Array) -> Any:
        return self._pulled(*self.maximiser(theta), v)

    def inverse_mirror_map(self, theta: Array) -> Any:
        return self.primal(theta)

    def inverse_mirror_map_vjp(self, theta: Array, v: Array) -> Any:
        return self.primal_vjp(theta, v)

    def unattained(self, theta: Array) -> Any:
        """For each θ, whether no point maximises ⟨θ, p⟩ - F(p)."""
        return np.zeros(theta.shape[: -self.rank], bool)

    def conjugate_vjp(self, theta: Array, v: Array) -> Any:
        """Where no maximiser exists there is no slope, which a cotangent of zero does not need."""
        try:
            p = self.maximiser(theta)[0]
        except ValueError:
            if not (lost := self.unattained(theta)).any():
                raise
            to_theta, needed = np.zeros(theta.shape), lost & (v != 0)
            to_theta[~lost], *changes = self.conjugate_vjp(theta[~lost], v[~lost])
            to_theta[needed] = np.nan
            return to_theta, *(change * (np.nan if needed.any() else 1) for change in changes)
        return self.spread(v) * p.x, *self.by_value(p, -v)

    def mirror_step(self, p: Point, g: Array, step: float, simplex: bool) -> Any:
        return self.stepped(p, g, step, simplex)[0].x

    def mirror_step_vjp(self, p: Point, g: Array, v: Array, step: float, simplex: bool) -> Any:
        u, *changes = self._pulled(*self.stepped(p, g, step, simplex), v)
        changes = added(changes, self.by_gradient(p, u))
        return self.hessian(p, u), step * u, np.sum(u * g), *changes


class WithSimplex(Geometry):
    """What follows from a maximiser on the simplex."""

    @abstractmethod
    def maximiser(self, theta: Array, simplex: bool = False) -> tuple[Point, Pull]: ...

    @abstractmethod
    def target(self, y: Array) -> Point:
        """The point of the simplex that y is a rounding of."""

    def simplex_map(self, theta: Array) -> Any:
        return self.maximiser(theta, True)[0].x

    def simplex_map_vjp(self, theta: Array, v: Array) -> Any:
        return self._pulled(*self.maximiser(theta, True), v)

    def simplex_conjugate_vjp(self, theta: Array, v: Array) -> Any:
        p = self.maximiser(theta, True)[0]
        return self.spread(v) * p.x, *self.by_value(p, -v)

    def project_vjp(self, p: Point, v: Array) -> Any:
        to_p, _, _, *changes = self.mirror_step_vjp(p, np.zeros(p.x.shape), v, 1.0, True)
        return to_p, *changes

    def fenchel_young_loss_vjp(self, theta: Array, given: Array, v: Array) -> Any:
        (to_theta, *changes), w = self.simplex_conjugate_vjp(theta, v), self.spread(v)
        y, unit = self.target(given), self.unit(given.shape[-1])
        slope = self.gradient(y) - self.tangent(theta)
        # The target was divided by its sum, so the loss does not change along it.
        slope = slope - weighted(unit, self.spread(self.inner(y.x, slope)))
        to_y = weighted(w, slope) / self.spread(self.inner(unit, given))
        return to_theta - w * self.tangent(y.x), to_y, *map(np.add, changes, self.by_value(y, v))
