# Written by bregkit; do not edit. Digest of the lines below: 353e041023dcbbb61d72
# mypy: ignore-errors
"""F(x) = xᵀMx/2, where M is a weighted sum of whole powers of matrix parameters."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types

from ..arrays import Array
from ..cotangents import weighted
from ..native import cached_property, compiled, given
from ..tables import Side, all_pairs
from . import faces
from .geometry import Changes, Pull, WithSimplex
from .stacks import WIDTH
from .symmetric import CRAMPED, composed, definite, fine_product, finite, symmetric_part

_UNROLLED = 8  # up to this order, a loop of fixed length beats BLAS
_SLICED = 128  # and up to this, BLAS takes a slice of rows on the caller's thread
_ORDER: Any = None  # `_distances` gives it its value


class Term(NamedTuple):
    weight: float
    slopes: Sequence[float]  # of the weight, in each parameter
    matrix: int = -1  # the parameter's position
    power: int = 0


class Vector(NamedTuple):
    x: Array


def _spoilt(p: Vector) -> Array:
    """An addend that gives the NaN of a row to a result that does not depend on it."""
    return np.where(np.isnan(p.x).any(-1, keepdims=True), np.nan, 0)


def distances(p: Any, q: Any, root: Any, out: Any) -> None:
    """‖root·(p - q)‖²/2 for each row; NaN in place of infinity. One row serves for all."""
    p_step, q_step = np.uint64(len(p) > 1), np.uint64(len(q) > 1)
    for row in range(len(out)):
        total, at = 0.0, np.uint64(row)
        for i in range(_ORDER):
            image = 0.0
            for j in range(_ORDER):
                image += root[i, j] * (p[at * p_step, j] - q[at * q_step, j])
            total += image * image
        out[row] = total / 2 if total < np.inf else np.nan


@cache
def _distances(n: int) -> Any:
    rows = types.Array(types.float64, 2, "C", readonly=True)
    signature = (rows, rows, rows, types.float64[::1])
    return compiled(given(distances, _ORDER=n), signature, n, entry=True)


class Quadratic(WithSimplex):
    def __init__(self, *terms: Term, given: Sequence[Any], eps: float) -> None:
        """Each matrix that is `given` comes as its spectrum."""
        self.terms, self.given, self.eps = terms, given, eps
        orders = {len(given[term.matrix].x) for term in terms if term.power}
        if len(orders) > 1:
            raise ValueError(f"the matrix parameters have different orders, {sorted(orders)}")
        self.n = max(orders)
        self.M: Any = sum(term.weight * self._power(term.matrix, term.power) for term in terms)

    def _power(self, position: int, power: int) -> Any:
        if not power:
            return np.eye(self.n)
        A, values, V = self.given[position]
        return symmetric_part(A) if power == 1 else composed(V, values**power)

    @cached_property
    def spectrum(self) -> tuple[Any, Array]:
        (term, *others) = self.terms
        if all(other.matrix in (term.matrix, -1) for other in others) and term.power:
            _, values, V = self.given[term.matrix]
            return sum(t.weight * values**t.power for t in self.terms), V
        return definite("the sum of the matrices", self.M, 2.0**-52)[1:]

    @cached_property
    def root(self) -> Array:
        """M = root·rootᵀ"""
        values, V = self.spectrum
        root: Array = V * np.sqrt(np.maximum(values, 0))  # only a rounding can be negative
        return root

    @cached_property
    def cancels(self) -> bool:
        values = self.spectrum[0]
        return bool(values.min() < CRAMPED**2 * values.max())

    def is_serial(self, size: int) -> bool:
        return size <= _SLICED

    def quick(self, name: str, *arrays: Array) -> Array | None:
        if name != "divergence" or self.cancels or arrays[0].shape[1] != self.n:
            return None
        if self.n > _UNROLLED:
            result: Array = self.value(Vector(arrays[0] - arrays[1]))
            return np.where(result < np.inf, result, np.nan)
        result = np.empty(max(map(len, arrays)))
        _distances(self.n)(*map(np.ascontiguousarray, (*arrays, self.root.T)), result)
        return result

    def _times(self, u: Array, M: Array) -> Any:
        rows: Any = u.reshape(-1, self.n)
        if self.n <= _SLICED and not len(rows) % WIDTH:
            rows = rows.reshape(-1, WIDTH, self.n)
        return (fine_product(rows, M) if self.cancels else rows @ M).reshape(u.shape)

    def dual(self, name: str, theta: Array) -> Array:
        if theta.shape[-1] != self.n:
            raise ValueError(
                f"rows of {name} have {theta.shape[-1]} entries, but the matrix has order {self.n}"
            )
        return theta

    def point(self, name: str, x: Array) -> Vector:
        return Vector(finite(name, self.dual(name, x)))

    def value(self, p: Vector) -> Any:
        image = self._times(p.x, self.root)
        return np.einsum("...i,...i->...", image, image) / 2

    def gap(self, p: Vector, q: Vector, difference: Array) -> Any:
        return self.value(Vector(difference))

    def gradient(self, p: Vector) -> Any:
        return self._times(p.x, self.M)

    def rise(self, p: Vector, q: Vector) -> Any:
        return self._times(p.x - q.x, self.M)

    def hessian(self, p: Vector, u: Array) -> Any:
        return self._times(u, self.M) + _spoilt(p)

    def third(self, p: Vector, u: Array, v: Array) -> Any:
        return np.zeros(np.broadcast_shapes(p.x.shape, u.shape, v.shape))

    def _solved(self, g: Array) -> Any:
        values, V = self.spectrum
        return self._times(self.dual("g", g), V) / values @ V.T

    def natural_gradient(self, p: Vector, g: Array) -> Any:
        return self._solved(g) + _spoilt(p)

    def maximiser(self, theta: Array, simplex: bool = False) -> tuple[Vector, Pull]:
        if not simplex:
            return Vector(self._solved(finite("theta", theta))), self._solved
        x = Vector(faces.maximiser(self.M, theta))
        free = (x.x > 0) & np.isfinite(theta)
        return x, lambda v: faces.on_face(self.M, free, v, 0) + _spoilt(x)

    def stepped(self, p: Vector, g: Array, step: float, simplex: bool) -> tuple[Vector, Pull]:
        if simplex:  # a common offset has no effect, so it must not round the slopes
            return self.maximiser(self.gradient(p) + step * (g - g.mean(-1, keepdims=True)), True)
        return Vector(p.x + step * self.natural_gradient(p, g)), self._solved

    def conjugate(self, theta: Array) -> Any:
        values, V = self.spectrum
        return (self._times(finite("theta", theta), V) ** 2 / values).sum(-1) / 2

    def simplex_conjugate(self, theta: Array) -> Any:
        p = self.maximiser(theta, True)[0]
        return self.inner(p.x, theta) - self.value(p)

    def project(self, p: Vector) -> Any:
        return self.simplex_map(self.gradient(p))

    def fenchel_young_loss(self, theta: Array, y: Vector) -> Any:
        """D(y‖p) and the slack of the entries that p leaves out, if y is on the simplex."""
        p, top = self.maximiser(theta, True)[0], theta.max(-1, keepdims=True)
        gaps = faces.slack(self.M, p.x, np.where(theta == top, 0, theta - top))
        left_out = self.inner(y.x, np.where(p.x > 0, 0, gaps))
        level, excess = self.inner(p.x, theta - self.gradient(p)), (y.x - p.x).sum(-1)
        excess = np.where(abs(excess) <= self.n * self.eps, 0, excess)
        return self.divergence(y, p) + left_out - weighted(excess, level)

    def _centred(self, p: Vector, q: Vector) -> tuple[Vector, Vector]:
        """The divergence is the same about any origin."""
        some = np.sort(q.x[:: len(q.x) // 16 + 1], 0)
        centre = np.nan_to_num(some[len(some) // 2]) if len(some) else 0
        return Vector(p.x - centre), Vector(q.x - centre)

    def pairwise_divergence(self, p: Vector, q: Vector) -> Any:
        x, y = (self._times(point.x, self.root) for point in self._centred(p, q))
        a, b = np.vecdot(x, x) / 2, np.vecdot(y, y) / 2
        ulps = 20 * (4 + self.n**0.5)
        return all_pairs(
            lambda _: (Side(x, 0, a, ulps * a), Side(y, 0, b, ulps * b)),
            lambda i, j: self.value(Vector(p.x[i] - q.x[j])),
            (len(x), *y.shape),
        )

    def divergence_vjp(self, p: Vector, q: Vector, v: Array) -> Any:
        to_p, *changes = self.potential_vjp(Vector(p.x - q.x), v)
        return to_p, -to_p, *changes

    def jensen_divergence_vjp(self, p: Vector, q: Vector, v: Array) -> Any:
        return self.divergence_vjp(p, q, v / 4)

    def pairwise_divergence_vjp(self, p: Vector, q: Vector, v: Array) -> Any:
        return super().pairwise_divergence_vjp(*self._centred(p, q), v)

    def by_value(self, p: Vector, w: Array) -> Changes:
        return self.by_hessian(p, p.x, self.spread(w / 2) * p.x)

    def by_gradient(self, p: Vector, u: Array) -> Changes:
        return self.by_hessian(p, p.x, u)

    def by_hessian(self, p: Vector, u: Array, v: Array) -> Changes:
        _, u, v = (a.reshape(-1, self.n) for a in np.broadcast_arrays(p.x, u, v))
        to_M, changes = symmetric_part(u.T @ v), [0.0] * len(self.given)
        for weight, slopes, position, power in self.terms:
            share = np.sum(to_M * self._power(position, power))
            changes = [
                change + slope * share for change, slope in zip(changes, slopes, strict=True)
            ]
            # d(Aᵏ) = Σ Aⁱ dA Aᵏ⁻¹⁻ⁱ, over 0 ≤ i < k; or minus that, over k ≤ i < 0.
            for i in range(min(power, 0), max(power, 0)):
                inner = self._power(position, i) @ to_M @ self._power(position, power - 1 - i)
                changes[position] = changes[position] + np.sign(power) * weight * inner
        return changes
