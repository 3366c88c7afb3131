# Written by bregkit; do not edit. Digest of the lines below: cb5b33759f03d73ed9a0
# mypy: ignore-errors
"""The functions of a matrix potential on traced arrays, each written once over a few primitives.

No running estimate passes through a factorisation, so the work is always in the widest type, and a
condition number tells where that is too little.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..derivatives.primitives import Maximum
from ..numbers.real import Truth
from .algebra import transposed
from .formulas import Pass, less, weighted
from .primitives import OnTape
from .traced import Traced


class Geometry(OnTape):
    keeps_middle = True

    def __init__(self, work: Pass, given: Sequence[Traced]) -> None:
        work.insist()
        self.work, self.given, self.zero = work, given, work.zero
        self.eps = 2.0 ** (1 - work.format.bits)  # of the data
        # By this factor a rounding of the work may grow, before a result is far off.
        self.room = 8 * work.far_off * 2.0 ** (work.zero.bits - work.format.bits)

    @abstractmethod
    def potential(self, p: Any) -> Any: ...

    @abstractmethod
    def gap(self, p: Any, q: Any, difference: Any) -> Any:
        """D(p‖q), given p - q to more digits than the points may hold."""

    @abstractmethod
    def rise(self, p: Any, q: Any, difference: Any) -> Any:
        """∇F(p) - ∇F(q), given p - q as for `gap`."""

    @abstractmethod
    def maximiser(self, theta: Any, simplex: bool = False) -> Maximum: ...

    @abstractmethod
    def changes(self, chosen: Sequence[int], order: int, p: Any, *u: Any) -> list[Any]:
        """As `by_parameters`, for each point."""

    @cached_property
    def on_diagonal(self) -> Truth:
        return transposed(self.work.positions).equals(self.work.positions)

    def diagonal(self, X: Any) -> Any:
        """As a row."""
        return transposed(X.where(self.on_diagonal, 0).sum())

    def inner(self, u: Any, v: Any) -> Any:
        return weighted(u, v).sum()

    def unit(self) -> Any:
        """The u with ⟨u, p⟩ = 1 on the simplex."""
        return self.zero.like(1)

    def value(self, name: str, *arguments: Any) -> Any:
        return getattr(self, name)(*arguments)

    def entropy(self, p: Any) -> Any:
        return -self.potential(p)

    def mirror_map(self, p: Any) -> Any:
        return self.gradient(p)

    def score(self, q: Any) -> Any:
        slope = self.mirror_map(q)
        return slope + (self.potential(q) - self.inner(q, slope)) * self.unit()

    def cross_entropy(self, p: Any, q: Any) -> Any:
        return self.inner(self.mirror_map(q), q - p) - self.potential(q)

    def divergence(self, p: Any, q: Any) -> Any:
        return self.gap(p, q, p - q)

    def jensen_divergence(self, p: Any, q: Any) -> Any:
        middle, half = self.middle(p, q), p * 0.5 - q * 0.5
        return self.gap(p, middle, half) * 0.5 + self.gap(q, middle, -half) * 0.5

    def metric(self, p: Any) -> Any:
        return self.hessian(p, self.units)

    def primal(self, theta: Any) -> Any:
        return self.maximiser(theta).point

    def inverse_mirror_map(self, theta: Any) -> Any:
        return self.primal(theta)

    def simplex_map(self, theta: Any) -> Any:
        return self.maximiser(theta, True).point

    def mirror_step(self, p: Any, g: Any, step: Any, simplex: bool) -> Any:
        return self.step(p, g, step, simplex).point

    def project(self, p: Any) -> Any:
        return self.projection(p).point

    def maximum(self, name: str, x: Any) -> Maximum:
        return self.maximiser(x, name.startswith("simplex"))

    def weighted_rise(self, p: Any, q: Any, w: Any) -> Any:
        return weighted(w, self.rise(p, q, p - q))

    def weighted_rise_from_middle(self, p: Any, q: Any, middle: Any, w: Any) -> Any:
        return weighted(w, self.rise(p, middle, p * 0.5 - q * 0.5))

    def weighted_target_slope(self, theta: Any, given: Any, y: Any, w: Any) -> Any:
        """The target was divided by its sum, so the loss does not change along it."""
        slope = less(self.gradient(y), theta)
        return weighted(w, slope - weighted(self.unit(), self.inner(y, slope))) / self.mass(given)

    def target(self, y: Any) -> Any:
        raise ValueError("this potential has no simplex")

    def summed(self, chosen: Sequence[int], changes: Sequence[Any]) -> list[Any]:
        """From a change for each point to the parameters' cotangents."""
        return [
            x.apply("sum_rows_like", self.given[k]) for k, x in zip(chosen, changes, strict=True)
        ]

    def by_parameters(self, chosen: Sequence[int], order: int, p: Any, *u: Any) -> list[Any]:
        return self.summed(chosen, self.changes(chosen, order, p, *u))
