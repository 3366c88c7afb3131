# Written by bregkit; do not edit. Digest of the lines below: 7532f8e25c8f53525714
# mypy: ignore-errors
"""F(h, T) = a·hᵀT⁻¹h + tr φ(T), as for the Gaussian, with T definite and a of the same sign.

A point is one row: the d entries of h, then the d² of T. Throughout, m = T⁻¹h.
"""

from collections.abc import Sequence
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import Array
from ..compiler.native import cached_property
from .compensated import double_product, product_parts, two_parts
from .geometry import Changes, Geometry, Point, Pull, added
from .symmetric import columns, finite, first, outer, residual, rows, symmetric_part, times


class Natural(NamedTuple):
    x: Array
    T: Point
    m: Array
    lost: Any = 0.0  # further digits of x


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


def _rest_of_m(p: Natural) -> Any:
    left = residual(*split(p.x), p.m)
    if np.ndim(p.lost):
        left = left + residual(*split(p.lost), p.m)
    return p.T.solved(left)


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

    def _drift(self, q: Natural, difference: Array, lost: Array) -> tuple[Array, Array]:
        """T·(m - q.m) at the point q + difference + lost, all to twice the digits."""
        (h, T), (dh, dT) = split(difference), split(lost)
        high, low = double_product((columns(q.m), columns(_rest_of_m(q))), (symmetric_part(T), dT))
        drift, rest = two_parts(h, high[..., 0, :])
        return two_parts(drift, low[..., 0, :] - rest - dh)

    def gap(self, p: Natural, q: Natural, difference: Array, lost: Any = 0.0) -> Any:
        drift, rest = self._drift(q, difference, np.broadcast_to(lost, difference.shape))
        form = p.T.form(drift) + 2 * np.vecdot(rest, p.T.solved(drift))
        return self.a * form + self.trace.gap(p.T, q.T, split(difference)[1])

    def divergence(self, p: Natural, q: Natural) -> Any:
        return self.gap(p, q, *two_parts(p.x, q.x))

    def middle(self, p: Natural, q: Natural) -> Natural:
        x, lost = two_parts(self.tangent(p.x) / 2, self.tangent(q.x) / -2)
        T = self.trace.middle(p.T, q.T)
        return Natural(x, T, T.solved(split(x)[0]) + T.solved(split(lost)[0]), lost)

    def jensen_divergence(self, p: Natural, q: Natural) -> Any:
        middle, (half, lost) = self.middle(p, q), two_parts(p.x / 2, q.x / 2)
        return self.gap(p, middle, half, lost) / 2 + self.gap(q, middle, -half, -lost) / 2

    @cached_property
    def shortcut(self) -> Any:
        return self.trace.with_fraction(abs(self.a))

    def quick(self, name: str, *arguments: Any) -> Any:
        split(arguments[0])
        return self.shortcut and self.shortcut.quick(name, *arguments)

    def balanced(self, name: str, *stacks: Array) -> Sequence[Array]:
        return self.shortcut.balanced(name, *stacks) if self.shortcut else stacks

    def parts_of_difference(self, x: Array, y: Array) -> tuple[Array, ...]:
        return two_parts(x, y)

    def rise(self, p: Natural, q: Natural, difference: Array, lost: Any = 0.0) -> Any:
        dm = p.T.solved(self._drift(q, difference, np.broadcast_to(lost, difference.shape))[0])
        own = self.trace.rise(p.T, q.T, split(difference)[1])
        return _joined(2 * self.a * dm, own - self.a * outer(dm, p.m + q.m))

    def _centred(self, theta: Array) -> tuple[Array, Array]:
        """m, and the dual coordinate of T alone."""
        eta, H = split(theta)
        m = eta / (2 * self.a)
        high, low = product_parts(rows(eta / 2), columns(m))  # it cancels for a distant mean
        return m, symmetric_part((symmetric_part(H) + high) + low)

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

    def unattained(self, theta: Array) -> Any:
        return self.trace.unattained(self._centred(theta)[1])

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
