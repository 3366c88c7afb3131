# Written by bregkit; do not edit. Digest of the lines below: 6f9bdad16c40d3950842
# mypy: ignore-errors
"""F(x) = xᵀMx/2, where M is a weighted sum of whole powers of matrix parameters."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import Array
from ..arguments.targets import on_simplex
from ..compiler.native import cached_property
from ..cpu.tables import Side, all_pairs
from . import active_set
from .compensated import Double, double_product, scaled_parts, two_parts
from .geometry import Changes, Pull, WithSimplex, taken
from .linear import FineLinear, Linear
from .spectra import definite
from .symmetric import CRAMPED, EPS, composed, finite, symmetric_part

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
    lost: Any = 0.0  # what rounding took from integers


def _operands(p: Vector, q: Vector) -> tuple[Array, Any]:
    """Two arrays with the difference p - q; the second may be None."""
    if np.ndim(p.lost) or np.ndim(q.lost):
        return (p.x - q.x) + (p.lost - q.lost), None
    return p.x, q.x


def _whitened(M: Double, root: Array) -> tuple[FineLinear, FineLinear]:
    """M and its inverse with twice the digits, from a root of the inverse that has the usual."""
    high, low = double_product((root.T, 0), double_product(M, (root, 0)))
    excess, V = np.linalg.eigh((high - np.eye(len(root))) + low)
    back = two_parts(root, -root @ composed(V, np.expm1(-np.log1p(excess) / 2)))
    return FineLinear(double_product(M, back), M), FineLinear(back)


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
        A, values, V, *_ = self.given[position]
        return symmetric_part(A) if power == 1 else composed(V, values**power)

    def _spectrum(self) -> tuple[Any, Array]:
        (term, *others) = self.terms
        if all(other.matrix in (term.matrix, -1) for other in others) and term.power:
            _, values, V, *_ = self.given[term.matrix]
            return sum(t.weight * values**t.power for t in self.terms), V
        return definite("the sum of the matrices", self.M, EPS)[1:3]

    def _exact(self) -> Double:
        """M, without the rounding of the weighted sum."""
        total, lost = np.zeros((2, self.n, self.n))
        for term in self.terms:
            high, low = scaled_parts(self._power(term.matrix, term.power), term.weight)
            total, rest = two_parts(total, -high)
            lost += low + rest
        return total, lost

    @cached_property
    def _both(self) -> tuple[Linear, Linear] | tuple[FineLinear, FineLinear]:
        values, V = self._spectrum()
        roots = np.sqrt(np.maximum(values, 0))  # only a rounding can be negative
        W, (term, *others) = composed(V, 1 / values), self.terms
        # A condition number that no scaling of the coordinates changes.
        if np.diagonal(self.M) @ np.diagonal(W) < CRAMPED**-2:
            return Linear(self.M, V * roots), Linear(W, V / roots)
        if term.power == -1 and not others:
            inverse = scaled_parts(self._power(term.matrix, 1), 1 / term.weight)
            return _whitened(inverse, V * roots)[::-1]
        if roots.all() and all(each.power in (0, 1) for each in self.terms):
            return _whitened(self._exact(), V / roots)
        return FineLinear((V * roots, 0)), FineLinear((V / roots, 0))

    @property
    def forth(self) -> Linear | FineLinear:
        return self._both[0]

    @property
    def back(self) -> Linear | FineLinear:
        return self._both[1]

    def is_serial(self, size: int) -> bool:
        return size <= 128

    def quick(self, name: str, *arguments: Any) -> Any:
        if name not in _UNCHECKED or arguments[0].shape[1] != self.n:
            return None
        return _UNCHECKED[name](*self._both, *arguments) if isinstance(self.forth, Linear) else None

    def dual(self, name: str, theta: Array) -> Array:
        if theta.shape[-1] != self.n:
            raise ValueError(
                f"rows of {name} have {theta.shape[-1]} entries, but the matrix has order {self.n}"
            )
        return theta

    def point(self, name: str, x: Array) -> Vector:
        return Vector(finite(name, self.dual(name, x)))

    def target(self, y: Array) -> Vector:
        return Vector(on_simplex("y", self.dual("y", y)))

    def value(self, p: Vector) -> Any:
        return self.forth.form(p.x)

    def divergence(self, p: Vector, q: Vector) -> Any:
        return self.forth.form(*_operands(p, q))

    def jensen_divergence(self, p: Vector, q: Vector) -> Any:
        return self.forth.form(*_operands(p, q), 0.125)

    def gap(self, p: Vector, q: Vector, difference: Array) -> Any:
        return self.forth.form(difference)

    def gradient(self, p: Vector) -> Any:
        return self.forth.times(p.x)

    def rise(self, p: Vector, q: Vector, difference: Array, lost: Any = 0.0) -> Any:
        return self.forth.times(difference)

    def difference(self, p: Vector, q: Vector) -> Any:
        x, less = _operands(p, q)
        return x if less is None else x - less

    def offset(self, p: Vector, q: Vector) -> Vector:
        return Vector(self.difference(p, q))

    def mass(self, u: Array) -> Any:
        return (u @ np.ones(self.n))[..., None]

    def weighted_rise(self, p: Vector, q: Vector, w: Array) -> Any:
        return self.weighted_gradient(self.offset(p, q), w)

    def centred_gradients(self, p: Vector, q: Vector) -> tuple[Array, Array, Any]:
        centre = self.centre(q)
        return self.gradient(self.offset(p, centre)), self.gradient(self.offset(q, centre)), 0.0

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
        x = Vector(active_set.maximiser(self.M, theta))
        free = (x.x > 0) & np.isfinite(theta)
        return x, lambda v: _spoilt(active_set.on_face(self.M, free, v, 0), x.x)

    def stepped(self, p: Vector, g: Array, step: float, simplex: bool) -> tuple[Vector, Pull]:
        if simplex:  # a common offset has no effect, so it must not round the slopes
            top = (g.max if step > 0 else g.min)(-1, keepdims=True)
            return self.maximiser(self.gradient(p) + step * (g - top), True)
        return Vector(_spoilt(self.back.times(g, None, step, p.x, 1), p.x)), self.back.times

    def conjugate(self, theta: Array) -> Any:
        """An infinite θ, or an overflow, shows as inf - inf."""
        found = self.back.form(theta)
        return np.where(np.isnan(found) & ~np.isnan(theta).any(-1), np.inf, found)

    def unattained(self, theta: Array) -> Any:
        return np.isinf(theta).any(-1)

    def simplex_conjugate(self, theta: Array) -> Any:
        p = self.maximiser(theta, True)[0]
        return self.inner(p.x, theta) - self.value(p)

    def project(self, p: Vector) -> Any:
        return self.simplex_map(self.gradient(p))

    def fenchel_young_loss(self, theta: Array, given: Array) -> Any:
        """D(y‖p), and the slack of the entries that p leaves out."""
        y, p = self.target(given), self.maximiser(theta, True)[0]
        gaps = active_set.slack(self.M, p.x, theta)
        return self.divergence(y, p) + self.inner(y.x, np.where(p.x > 0, 0, gaps.clip(0)))

    def centre(self, q: Vector) -> Vector:
        """The divergence is the same about any origin."""
        some = np.sort(q.x[:: len(q.x) // 16 + 1], 0)
        return Vector(np.nan_to_num(some[len(some) // 2]) if len(some) else np.zeros(self.n))

    def pairwise_divergence(self, p: Vector, q: Vector, dtype: Any) -> Any:
        """F(p) + F(q) - ⟨x, y⟩, for the images x and y under a root."""
        centre, ulps = self.centre(q), 20 * (4 + self.n**0.5)
        x, y = (self.forth.rooted(*_operands(point, centre)) for point in (p, q))
        a, b = np.vecdot(x, x) / 2, np.vecdot(y, y) / 2
        return all_pairs(
            lambda _: (Side(x, 0, a, ulps * a), Side(y, 0, b, ulps * b)),
            lambda i, j: self.divergence(taken(p, i), taken(q, j)),
            (len(x), *y.shape),
            dtype,
        )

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
