# Written by bregkit; do not edit. Digest of the lines below: 8758111c3691098a3527
# mypy: ignore-errors
"""F(X) = tr φ(X) for φ(x) = -b·log|x| + cx + k, without the eigenvalues of X.

`ByCholesky` gets values from Cholesky factors, and `Inverses` gets derivatives from the inverse.
`Inverses` serves well-conditioned matrices only, and raises a ValueError for any other.
"""

from collections.abc import Sequence
from copy import copy
from math import isqrt
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ..arguments.arrays import Array
from ..compiler.native import cached_property
from .cholesky import Parts
from .factors import factored
from .geometry import Changes, Geometry, Point, Pull
from .shortcuts import LOSS, ByEigenvalues
from .symmetric import diagonal, symmetric_part, times


class Inverted(NamedTuple):
    x: Array
    values: Array  # of the diagonal
    inverse: Array
    rest: Array  # log det of the diagonal, less that of x

    def solved(self, r: Array) -> Any:
        return times(self.inverse, r)

    def form(self, r: Array) -> Any:
        return np.vecdot(r, self.solved(r))


def _doubt() -> NoReturn:
    raise ValueError("this needs eigenvalues")


def _stack(X: Array) -> Array:
    return X.reshape(-1, *X.shape[-2:]) if X.size else _doubt()


class Inverses(Geometry):
    rank = 2

    def __init__(self, trace: "ByCholesky") -> None:
        self.trace, self.b, self.far = trace, trace.b, np.array(trace.sign * 2.0**1000)
        self.c = float(trace.at("mirror_map", self.far) + self.b / self.far)

    def _rest(self, X: Array, inverse: Array | None = None) -> Array:
        parts, _, limit = self.trace.parts(None, _stack(X), inverse)
        sure = (parts.of_q <= limit) & (parts.divergence < np.inf)
        return parts.divergence.reshape(X.shape[:-2]) if sure.all() else _doubt()

    def point(self, name: str, x: Array) -> Inverted:
        return Inverted(x, diagonal(x), inverse := np.empty(x.shape), self._rest(x, inverse))

    definite = point

    def dual(self, name: str, theta: Array) -> Array:
        return self.trace.dual(name, theta)

    def tangent(self, u: Array) -> Any:
        return symmetric_part(u)

    def unit(self, n: int) -> Array:
        return np.eye(n)

    def is_serial(self, size: int) -> bool:
        return self.trace.is_serial(size)

    def value(self, p: Any) -> Any:
        return self.trace.value(p) + self.b * p.rest

    def gradient(self, p: Inverted) -> Any:
        return self.c * np.eye(p.x.shape[-1]) - self.b * p.inverse

    def hessian(self, p: Inverted, u: Array) -> Any:
        return symmetric_part(p.inverse @ (self.b * u) @ p.inverse)

    def third(self, p: Inverted, u: Array, v: Array) -> Any:
        return self.hessian(p, -2 * symmetric_part(u) @ p.inverse @ symmetric_part(v))

    def natural_gradient(self, p: Inverted, g: Array) -> Any:
        return symmetric_part((X := symmetric_part(p.x)) @ (g / self.b) @ X)

    def rise(self, p: Inverted, q: Inverted, difference: Array, lost: Any = 0.0) -> Any:
        return symmetric_part(q.inverse @ (self.b * symmetric_part(difference)) @ p.inverse)

    def gap(self, p: Inverted, q: Inverted, difference: Array) -> Any:
        total = self.trace.quick_divergence(*map(_stack, np.broadcast_arrays(p.x, q.x)))
        return total.reshape(difference.shape[:-2]) if np.isfinite(total).all() else _doubt()

    def _inverse_of(self, Y: Array) -> tuple[Inverted, Pull]:
        y = self.point("", Y)
        p = self.point("", y.inverse)
        return p, lambda v: self.natural_gradient(p, v)

    def _shifted(self, theta: Array) -> Any:
        """The inverse of the maximiser."""
        return (self.c * np.eye(theta.shape[-1]) - theta) / self.b

    def maximiser(self, theta: Array) -> tuple[Inverted, Pull]:
        return self._inverse_of(self._shifted(theta))

    def primal(self, theta: Array) -> Any:
        return self.point("", self._shifted(theta)).inverse

    def stepped(self, p: Inverted, g: Array, step: float, simplex: bool) -> tuple[Inverted, Pull]:
        if simplex:
            _doubt()
        return self._inverse_of(p.inverse - step / self.b * symmetric_part(g))

    def conjugate(self, theta: Array) -> Any:
        rest = self._rest(self._shifted(theta))
        return self.trace.at("conjugate", diagonal(theta)).sum(-1) + self.b * rest

    def _slopes(self) -> list[tuple[Any, Any]]:
        """Of b and c, in each parameter."""
        curvatures = self.trace.by("metric", np.array(self.trace.sign))
        slopes = self.trace.by("slope", self.far)
        return [(b, slope + b / self.far) for b, slope in zip(curvatures, slopes, strict=True)]

    def by_value(self, p: Any, w: Array) -> Changes:
        pairs = zip(self.trace.by_value(p, w), self._slopes(), strict=True)
        return [own + b * np.sum(w * p.rest) for own, (b, _) in pairs]

    def by_gradient(self, p: Inverted, u: Array) -> Changes:
        unit = self.unit(u.shape[-1])
        return [np.sum(u * (c * unit - b * p.inverse)) for b, c in self._slopes()]

    def by_hessian(self, p: Inverted, u: Array, v: Array) -> Changes:
        return [b / self.b * np.sum(u * self.hessian(p, v)) for b, _ in self._slopes()]


class ByCholesky(ByEigenvalues):
    """For φ(x) = -b·log|x| + cx + k, on one side of zero."""

    weight = 0.0

    def with_fraction(self, weight: float) -> Geometry:
        (other := copy(self)).weight = weight
        return other

    @cached_property
    def b(self) -> float:
        return float(self.at("metric", np.array(self.sign)))

    @cached_property
    def easier(self) -> Geometry:
        return Inverses(self)

    def natural_gradient(self, p: Point, g: Array) -> Any:
        return self.easier.natural_gradient(p, g)

    def balanced(self, name: str, *stacks: Array) -> Sequence[Array]:
        """No scaling of the coordinates changes a divergence, and powers of two lose nothing."""
        if not name.endswith("divergence"):
            return stacks
        n, (P, Q) = isqrt(stacks[0][0].size), (X.reshape(len(X), -1) for X in stacks)
        own = -np.add(*(np.frexp(X[:, -n * n :: n + 1])[1] for X in (P, Q))) // 4
        both = (own[:, :, None] + own[:, None]).reshape(len(own), -1)
        shifts = np.hstack([own, both])[:, -P.shape[1] :].reshape(-1, *stacks[0].shape[1:])
        return [np.ldexp(X.astype(float, copy=False), shifts) for X in stacks]

    def parts(
        self, P: Array | None, Q: Array, out: Array | None = None
    ) -> tuple[Parts, int, float]:
        """With them, the order, and the condition number that the result's type allows."""
        n = isqrt(Q[0].size)
        parts = factored(P, Q, n, self.sign, self.eps, out)
        return parts, n, LOSS * n**0.5 * (2**16 if Q.dtype == np.float32 else 1)

    def quick_potential(self, X: Array) -> Any:
        """F of the diagonal, and the divergence from there."""
        parts, n, limit = self.parts(None, X)
        sure = (parts.of_q <= limit) & (parts.divergence < np.inf)
        diagonal = X.reshape(len(X), -1)[:, -n * n :: n + 1].astype(float)
        diagonal[~sure] = np.nan
        own = self.formulas["potential"].apply((diagonal,), self.given, -1, True)
        return own + self.b * parts.divergence + self.weight * parts.far

    def quick_divergence(self, P: Array, Q: Array) -> Any:
        (own, of_q, of_p, fraction, moved, far), n, limit = self.parts(P, Q)
        total, sure = self.b * own, (of_q <= limit) & (of_p <= limit * np.maximum(own, 1))
        if self.weight:
            total += self.weight * fraction
            terms = np.sqrt(moved) + np.sqrt(own / n) * np.sqrt(far)  # that cancel in the fraction
            sure &= (of_q + of_p) * self.weight * np.sqrt(fraction) * terms <= 2 * limit * total
        return np.where(sure, total, np.nan)

    def quick_jensen_divergence(self, P: Array, Q: Array) -> Any:
        """The rounding of the mean adds only its own divergence, which is of second order."""
        P, Q = P.astype(float, copy=False), Q.astype(float, copy=False)
        M = P / 2 + Q / 2
        far = self.parts(None, M)[0].far if self.weight else 0
        total = self.quick_divergence(P, M) / 2 + self.quick_divergence(Q, M) / 2
        return np.where(total > 2.0**-34 * (self.b + self.weight * far), total, np.nan)
