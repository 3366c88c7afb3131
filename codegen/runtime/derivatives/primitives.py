"""What a kind of potential supplies to the rules, at one setting of its parameters.

A point is whatever the kind makes of a checked argument. A weight w is one number for each point,
with axes of size 1 where the point has its entries. A weight of zero wins over an infinite value.
The defaults are for rows of numbers; a kind overrides those that it can do in one pass.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import less, to_parameter, weighted
from ..arguments.targets import on_simplex_vjp
from .logarithms import Logarithms

Point: TypeAlias = Any
Linear = Callable[..., Any]  # its last argument is the one in which it is linear


class Maximum:
    """A maximiser of ⟨θ, p⟩ - F(p), given as the point or as what finds it when it is needed.

    `response(point, u)` is its change for a change u of θ, a symmetric map. `constraint(dp, da)` is
    its further change, if it lies on a surface that moves with a start p or with the parameters.
    """

    __slots__ = "_point", "constraint", "response", "simplex", "theta"

    def __init__(
        self,
        point: Point | Callable[[], Point],
        response: Any,
        theta: Any = None,
        simplex: bool = False,
        constraint: Callable[[Any, Any], Any] | None = None,
    ) -> None:
        self._point, self.response, self.theta, self.simplex = point, response, theta, simplex
        self.constraint = constraint

    @property
    def point(self) -> Point:
        if callable(self._point):
            self._point = self._point()
        return self._point


class Primitives(ABC):
    axes: tuple[int, ...] = (-1,)  # along which the entries of a point run
    few = 1 << 12  # terms of a table of pairs, for which a product is not worth its preparation
    keeps_middle = False  # whether `weighted_rise_from_middle` needs the midpoint

    # If F is quadratic: the point p - q.
    offset: Callable[[Point, Point], Point] | None = None
    # If the Hessian has a null space that turns with p: the projection on that, at (p, u).
    null_part: Linear | None = None
    # For `Tangent.fused`: from the cotangent of a result to that of the point.
    score_transposed: Linear | None = None
    metric_transposed: Linear | None = None
    natural_gradient_transposed: Linear | None = None
    log_softmax_transposed: Linear | None = None  # if the simplex map is a softmax
    knots: Any = None  # if a parameter moves a kink or an end: `Knots`, or what stands for them

    @abstractmethod
    def gradient(self, p: Point) -> Any: ...

    @abstractmethod
    def hessian(self, p: Point, u: Array) -> Any:
        """∇²F(p) u"""

    @abstractmethod
    def third(self, p: Point, u: Array, v: Array) -> Any:
        """The gradient in p of ⟨u, ∇²F(p) v⟩."""

    @abstractmethod
    def natural_gradient(self, p: Point, g: Array) -> Any:
        """The pseudo-inverse of the Hessian, times g."""

    @abstractmethod
    def weighted_rise(self, p: Point, q: Point, w: Array) -> Any:
        """w·(∇F(p) - ∇F(q)), which keeps its digits when p is close to q."""

    @abstractmethod
    def weighted_rise_from_middle(self, p: Point, q: Point, middle: Point, w: Array) -> Any:
        """w·(∇F(p) - ∇F((p + q)/2)), for the exact midpoint, of which `middle` is a rounding."""

    @abstractmethod
    def maximum(self, name: str, x: Array) -> Maximum:
        """The one behind the function `name`, from the first array of its `_vjp`."""

    @abstractmethod
    def step(self, p: Point, g: Array, step: float, simplex: bool) -> Maximum: ...

    @abstractmethod
    def target(self, y: Array) -> Point:
        """The point of the simplex that y is a rounding of."""

    @abstractmethod
    def basis(self, p: Point) -> tuple[Point, Any, tuple[int, ...]]:
        """The directions whose products with the Hessian make up `metric`; p with axes for them
        to run along, and those axes."""

    @abstractmethod
    def by_parameters(self, chosen: Sequence[int], order: int, p: Point, *u: Array) -> list[Any]:
        """The derivatives in the chosen parameters of Σ u·F(p), Σ ⟨u, ∇F(p)⟩ or Σ ⟨u₀, ∇²F(p) u₁⟩,
        for the order 0, 1 or 2."""

    def by_knots(self, best: Maximum, chosen: Sequence[int], v: Array) -> list[Any]:
        """With `knots`: what they add to the parameters' cotangents, for that of a maximiser."""
        raise NotImplementedError

    def sided_gradient(self, p: Point) -> Any:
        """With `knots`: the gradient from their `slope`."""
        raise NotImplementedError

    def logarithms(self, theta: Array) -> Logarithms:
        """Of the maximiser on the simplex."""
        raise ValueError("this potential has no simplex")

    def coordinates(self, p: Point) -> Any:
        return p

    def taken(self, p: Point, index: Array) -> Point:
        """Some of the points along the first axis."""
        return p.take(index, 0)

    def mass(self, u: Array) -> Any:
        """⟨1, u⟩, where ⟨1, p⟩ = 1 on the simplex."""
        return u.sum(self.axes, keepdims=True)

    def difference(self, p: Point, q: Point) -> Any:
        return less(p, q)

    def middle(self, p: Point, q: Point) -> Point:
        return np.where(p == q, p, p / 2 + q / 2)

    def between(self, p: Point, q: Point, t: float) -> Point:
        """The point at the share t of the way from p to q."""
        return p + t * less(q, p)

    def centre(self, q: Point) -> Point:
        """One point amid those along the first axis. A rounded mean may leave the domain."""
        some = q[:: len(q) // 16 + 1]
        return (some / len(some)).sum(0, keepdims=True).clip(some.min(0), some.max(0))

    def centred_gradients(self, p: Point, q: Point) -> tuple[Array, Array, Any]:
        """The gradients less a common vector. Each has an error of a few ulp of its length plus
        the number that comes last."""
        centre, one = self.centre(q), np.ones((1, 1), self.coordinates(p).dtype)
        return self.weighted_rise(p, centre, one), self.weighted_rise(q, centre, one), 0.0

    def projection(self, p: Point) -> Maximum:
        x = self.coordinates(p)
        return self.step(p, np.zeros(x.shape, x.dtype), 1.0, True)

    def weighted(self, w: Array, x: Array) -> Any:
        return weighted(w, x)

    def to_parameter(self, w: Array, change: Array, parameter: Any) -> Any:
        return to_parameter(w, change, parameter)

    def weighted_gradient(self, p: Point, w: Array) -> Any:
        return self.weighted(w, self.gradient(p))

    def weighted_hessian_difference(self, q: Point, p: Point, w: Array) -> Any:
        """w·∇²F(q)(q - p)"""
        return self.hessian(q, self.weighted(w, self.difference(q, p)))

    def weighted_maximiser(self, best: Maximum, w: Array) -> Any:
        return self.weighted(w, self.coordinates(best.point))

    def weighted_residual(self, best: Maximum, given: Array, y: Point | None, w: Array) -> Any:
        """w·(p - y), for the maximiser p. y is `target(given)`, if the rule has needed that."""
        return w * self.difference(best.point, self.target(given) if y is None else y)

    def weighted_target_slope(self, theta: Array, given: Array, y: Point, w: Array) -> Any:
        """w times the gradient of F(y) - ⟨θ, y⟩ in `given`, where y is `target(given)`."""
        slope = self.weighted(w, less(self.gradient(y), theta))
        return on_simplex_vjp(np.broadcast_to(given, slope.shape), slope, self.axes[0])
