# Written by bregkit; do not edit. Digest of the lines below: 0cad77851626aad7dbf1
# mypy: ignore-errors
"""F(h, T) = a·hᵀT⁻¹h + tr φ(T), as for the Gaussian, with T definite and a of the same sign.

A point is one row: the d entries of h, then the d² of T. Throughout, m = T⁻¹h.
"""

from collections.abc import Sequence
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..native import cached_property
from .geometry import Changes, Geometry, Point, Pull, added
from .symmetric import (
    finite,
    first,
    outer,
    product_parts,
    symmetric_part,
    times,
    two_parts,
)


class Natural(NamedTuple):
    x: Array
    T: Point
    m: Array


def split(x: Array, name: str = "a point") -> tuple[Array, Array]:
    d = isqrt(x.shape[-1])
    if x.shape[-1] != d + d * d:
        raise ValueError(
            f"{name} must have d + d² entries, a vector and then a matrix, not {x.shape[-1]}"
        )
    return x[..., :d], x[..., d:].reshape(*x.shape[:-1], d, d)


def _joined(h: Array, T: Array) -> Array:
    d = h.shape[-1]
    x = np.empty((*np.broadcast_shapes(h.shape[:-1], T.shape[:-2]), d + d * d))
    x[..., :d], x[..., d:] = h, T.reshape(*T.shape[:-2], d * d)
    return x


def _residual(h: Array, T: Array, m: Array) -> Any:
    """h - Tm, which cancels for a mean far from the origin."""
    exact, rest = product_parts(symmetric_part(T), m[..., None])
    return (h - exact[..., 0]) - rest[..., 0]


class Fraction(Geometry):
    def __init__(self, trace: Any, weight: float, slopes: Sequence[float]) -> None:
        """`trace` is the geometry of tr φ(T); `slopes` are those of a, in each parameter."""
        self.trace, self.a, self.slopes = trace, weight, slopes

    def point(self, name: str, x: Array) -> Natural:
        h, T = split(finite(name, x), name)
        if np.isnan(h).any():
            T = np.where(np.isnan(h)[..., None].any(-2, keepdims=True), np.nan, T)
        found = self.trace.definite(f"the matrix of {name}", T)
        return Natural(x, found, found.solved(h))

    @cached_property
    def easier(self) -> Geometry | None:
        return self.trace.easier and Fraction(self.trace.easier, self.a, self.slopes)

    def dual(self, name: str, theta: Array) -> Array:
        self.trace.dual(f"the matrix of {name}", split(finite(name, theta), name)[1])
        return theta

    def is_serial(self, size: int) -> bool:
        return bool(self.trace.is_serial(isqrt(size)))

    def tangent(self, u: Array) -> Array:
        h, T = split(u)
        return _joined(h, symmetric_part(T))

    def _moved(self, p: Natural, u: Array) -> tuple[Array, Array]:
        """How m and T move along u."""
        h, T = split(u)
        return p.T.solved(h - times(T, p.m)), T

    def value(self, p: Natural) -> Any:
        return self.a * p.T.form(split(p.x)[0]) + self.trace.value(p.T)

    def gradient(self, p: Natural) -> Any:
        return _joined(2 * self.a * p.m, self.trace.gradient(p.T) - self.a * outer(p.m, p.m))

    def hessian(self, p: Natural, u: Array) -> Any:
        dm, dT = self._moved(p, u)
        return _joined(2 * self.a * dm, self.trace.hessian(p.T, dT) - 2 * self.a * outer(dm, p.m))

    def third(self, p: Natural, u: Array, v: Array) -> Any:
        (dm, dT), (em, eT) = self._moved(p, u), self._moved(p, v)
        z = -p.T.solved(times(dT, em) + times(eT, dm))
        own = -2 * self.a * (outer(z, p.m) + outer(dm, em))
        return _joined(2 * self.a * z, self.trace.third(p.T, dT, eT) + own)

    def natural_gradient(self, p: Natural, g: Array) -> Any:
        gh, gT = split(g)
        dT = self.trace.natural_gradient(p.T, gT + outer(gh, p.m))
        return _joined(times(symmetric_part(p.T.x), gh / (2 * self.a)) + times(dT, p.m), dT)

    def _drift(self, q: Natural, difference: Array, lost: Array) -> Any:
        """T·(m - q.m) at the point q + difference + lost, with q.m to twice the digits."""
        (h, T), (dh, dT) = split(difference), split(lost)
        low = q.T.solved(_residual(*split(q.x), q.m))
        return _residual(h, T, q.m) + (dh - times(dT, q.m) - times(T, low))

    def gap(self, p: Natural, q: Natural, difference: Array, lost: Any = 0.0) -> Any:
        drift = self._drift(q, difference, np.broadcast_to(lost, difference.shape))
        return self.a * p.T.form(drift) + self.trace.gap(p.T, q.T, split(difference)[1])

    def divergence(self, p: Natural, q: Natural) -> Any:
        return self.gap(p, q, *two_parts(p.x, q.x))

    @cached_property
    def shortcut(self) -> Any:
        return self.trace.with_fraction(abs(self.a))

    def quick(self, name: str, *arguments: Any) -> Any:
        split(arguments[0])
        return self.shortcut and self.shortcut.quick(name, *arguments)

    def balanced(self, name: str, *stacks: Array) -> Sequence[Array]:
        return self.shortcut.balanced(name, *stacks) if self.shortcut else stacks

    def rise(self, p: Natural, q: Natural) -> Any:
        dm = p.T.solved(self._drift(q, *two_parts(p.x, q.x)))
        return _joined(2 * self.a * dm, self.trace.rise(p.T, q.T) - self.a * outer(dm, p.m + q.m))

    def _centred(self, theta: Array) -> tuple[Array, Array]:
        """m, and the dual coordinate of T alone."""
        eta, H = split(theta)
        m = eta / (2 * self.a)
        return m, symmetric_part(H) + self.a * outer(m, m)

    def _with_mean(self, m: Array, T: Point) -> tuple[Natural, Pull]:
        if (lost := (T.values == 0).any(-1)).any():
            raise ValueError(f"no maximiser exists for {first('the row', lost)[0]}: T is singular")
        p = Natural(_joined(times(T.x, m), T.x), T, m)
        return p, lambda v: self.natural_gradient(p, v)

    def maximiser(self, theta: Array) -> tuple[Natural, Pull]:
        m, H = self._centred(theta)
        return self._with_mean(m, self.trace.maximiser(H)[0])

    def stepped(self, p: Natural, g: Array, step: float, simplex: bool) -> tuple[Natural, Pull]:
        gh, gT = split(g)
        dm = step * gh / (2 * self.a)
        T = self.trace.stepped(p.T, gT + outer(gh, p.m + dm / 2), step, False)[0]
        return self._with_mean(p.m + dm, T)

    def conjugate(self, theta: Array) -> Any:
        return self.trace.conjugate(self._centred(theta)[1])

    def _by_weight(self, change: Array) -> Changes:
        return [slope * change.sum() if slope else 0.0 for slope in self.slopes]

    def by_value(self, p: Natural, w: Array) -> Changes:
        own = self._by_weight(w * p.T.form(split(p.x)[0]))
        return added(own, self.trace.by_value(p.T, w))

    def by_gradient(self, p: Natural, u: Array) -> Changes:
        h, T = split(u)
        own = self._by_weight(np.vecdot(2 * h - times(T, p.m), p.m))
        return added(own, self.trace.by_gradient(p.T, T))

    def by_hessian(self, p: Natural, u: Array, v: Array) -> Changes:
        (dm, dT), (em, eT) = self._moved(p, u), self._moved(p, v)
        own = self._by_weight(2 * np.vecdot(dm, times(p.T.x, em)))
        return added(own, self.trace.by_hessian(p.T, dT, eT))
