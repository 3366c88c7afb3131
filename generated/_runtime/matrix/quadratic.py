# Written by bregkit; do not edit. Digest of the lines below: 89c13feb47acef4a808c
# mypy: ignore-errors
"""F(x) = xᵀMx/2, where M is a weighted sum of whole powers of matrix parameters."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..cotangents import weighted
from ..native import cached_property
from ..tables import Side, all_pairs
from . import faces
from .geometry import Changes, Pull, WithSimplex
from .linear import Linear
from .symmetric import CRAMPED, EPS, composed, definite, finite, symmetric_part

# From M, its inverse and the arguments. Each result shows any infinity or NaN among its inputs.
_UNCHECKED: dict[str, Callable[..., Any]] = {
    "potential": lambda M, W, p: M.form(p),
    "entropy": lambda M, W, p: M.form(p, scale=-0.5),
    "score": lambda M, W, q: np.subtract(slope := M.times(q), M.form(q)[:, None], slope),
    "cross_entropy": lambda M, W, p, q: M.below(q, p),
    "divergence": lambda M, W, p, q: M.form(p, q),
    "jensen_divergence": lambda M, W, p, q: M.form(p, q, 0.125),
    "mirror_map": lambda M, W, p: M.times(p),
    "inverse_mirror_map": lambda M, W, theta: W.times(theta),
    "primal": lambda M, W, theta: W.times(theta),
    "conjugate": lambda M, W, theta: W.form(theta),
    "natural_gradient": lambda M, W, p, g: W.times(g, z=p),
    "mirror_step": lambda M, W, p, g, step, simplex: (
        None if simplex else W.times(g, None, step, p, 1)
    ),
}


class Term(NamedTuple):
    weight: float
    slopes: Sequence[float]  # of the weight, in each parameter
    matrix: int = -1  # the parameter's position
    power: int = 0


class Vector(NamedTuple):
    x: Array


def _spoilt(result: Array, p: Array) -> Any:
    """Gives the NaN of a row to a result that does not depend on it."""
    wrong = np.isnan(p)
    return np.where(wrong.any(-1, keepdims=True), np.nan, result) if wrong.any() else result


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

    def _spectrum(self) -> tuple[Any, Array]:
        (term, *others) = self.terms
        if all(other.matrix in (term.matrix, -1) for other in others) and term.power:
            _, values, V = self.given[term.matrix]
            return sum(t.weight * values**t.power for t in self.terms), V
        return definite("the sum of the matrices", self.M, EPS)[1:]

    @cached_property
    def _both(self) -> tuple[Linear, Linear]:
        values, V = self._spectrum()
        roots = np.sqrt(np.maximum(values, 0))  # only a rounding can be negative
        W = composed(V, 1 / values)
        # A condition number that no scaling of the coordinates changes.
        cancels = not np.diagonal(self.M) @ np.diagonal(W) < CRAMPED**-2
        return Linear(self.M, V * roots, cancels), Linear(W, V / roots, cancels)

    @property
    def forth(self) -> Linear:
        return self._both[0]

    @property
    def back(self) -> Linear:
        return self._both[1]

    def is_serial(self, size: int) -> bool:
        return size <= 128

    def quick(self, name: str, *arguments: Any) -> Any:
        if name not in _UNCHECKED or self.forth.cancels or arguments[0].shape[1] != self.n:
            return None
        return _UNCHECKED[name](*self._both, *arguments)

    def dual(self, name: str, theta: Array) -> Array:
        if theta.shape[-1] != self.n:
            raise ValueError(
                f"rows of {name} have {theta.shape[-1]} entries, but the matrix has order {self.n}"
            )
        return theta

    def point(self, name: str, x: Array) -> Vector:
        return Vector(finite(name, self.dual(name, x)))

    def value(self, p: Vector) -> Any:
        return self.forth.form(p.x)

    def gap(self, p: Vector, q: Vector, difference: Array) -> Any:
        return self.forth.form(difference)

    def gradient(self, p: Vector) -> Any:
        return self.forth.times(p.x)

    def rise(self, p: Vector, q: Vector) -> Any:
        return self.forth.times(p.x, q.x)

    def hessian(self, p: Vector, u: Array) -> Any:
        return _spoilt(self.forth.times(u, z=p.x), p.x)

    def metric(self, p: Vector) -> Any:
        return _spoilt(np.tile(self.M, (*p.x.shape[:-1], 1, 1)), p.x[..., None, :])

    def third(self, p: Vector, u: Array, v: Array) -> Any:
        return np.zeros(np.broadcast_shapes(p.x.shape, u.shape, v.shape))

    def natural_gradient(self, p: Vector, g: Array) -> Any:
        return _spoilt(self.back.times(g, z=p.x), p.x)

    def maximiser(self, theta: Array, simplex: bool = False) -> tuple[Vector, Pull]:
        if not simplex:
            return Vector(self.back.times(finite("theta", theta))), self.back.times
        x = Vector(faces.maximiser(self.M, theta))
        free = (x.x > 0) & np.isfinite(theta)
        return x, lambda v: _spoilt(faces.on_face(self.M, free, v, 0), x.x)

    def stepped(self, p: Vector, g: Array, step: float, simplex: bool) -> tuple[Vector, Pull]:
        if simplex:  # a common offset has no effect, so it must not round the slopes
            return self.maximiser(self.gradient(p) + step * (g - g.mean(-1, keepdims=True)), True)
        return Vector(_spoilt(self.back.times(g, None, step, p.x, 1), p.x)), self.back.times

    def conjugate(self, theta: Array) -> Any:
        return self.back.form(finite("theta", theta))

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

    def _centre(self, q: Vector) -> Any:
        """The divergence is the same about any origin."""
        some = np.sort(q.x[:: len(q.x) // 16 + 1], 0)
        return np.nan_to_num(some[len(some) // 2]) if len(some) else 0

    def pairwise_divergence(self, p: Vector, q: Vector, dtype: Any) -> Any:
        """F(p) + F(q) - ⟨x, y⟩, for the images x and y under a root."""
        centre, ulps = self._centre(q), 20 * (4 + self.n**0.5)
        x, y = (self.forth.rooted(point.x, centre) for point in (p, q))
        a, b = np.vecdot(x, x) / 2, np.vecdot(y, y) / 2
        return all_pairs(
            lambda _: (Side(x, 0, a, ulps * a), Side(y, 0, b, ulps * b)),
            lambda i, j: self.forth.form(p.x.take(i, 0), q.x.take(j, 0)),
            (len(x), *y.shape),
            dtype,
        )

    def divergence_vjp(self, p: Vector, q: Vector, v: Array) -> Any:
        to_p, *changes = self.potential_vjp(Vector(p.x - q.x), v)
        return to_p, -to_p, *changes

    def jensen_divergence_vjp(self, p: Vector, q: Vector, v: Array) -> Any:
        return self.divergence_vjp(p, q, v / 4)

    def pairwise_divergence_vjp(self, p: Vector, q: Vector, v: Array) -> Any:
        centre = self._centre(q)
        return super().pairwise_divergence_vjp(Vector(p.x - centre), Vector(q.x - centre), v)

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
