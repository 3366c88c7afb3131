# Written by bregkit; do not edit. Digest of the lines below: 3e7dc0923aa51a0c41bf
# mypy: ignore-errors
"""The logarithm of a maximiser p on the simplex, for every kind of potential.

Next to 1 it is log1p of minus the other entries. Where pᵢ underflows it is the root u of
∂F/∂pᵢ(eᵘ) = θᵢ - τ, for the threshold τ that the other entries show. A kind supplies that slope as
a formula in u, its *tail*. Everything here is in float64.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf, log, nan
from typing import Any

import numpy as np

from ..arguments.arrays import Array

FLOOR = 2.0**-1000  # below this an entry counts as underflowed, so that sums of 1/p are finite
_EPS, _HUGE, _MOST_STEPS = 2.0**-52, float(np.finfo(float).max), 200


def root(f: Callable[[Array], tuple[Array, Array]], noise: Array) -> Array:
    """The root of each of some increasing functions, below log(FLOOR) or just above it.

    `f` gives their values and slopes. The result is -inf if a function levels off above zero, and
    NaN if it is level at the start, and no higher than its `noise`.
    """
    u = np.full(noise.shape, log(FLOOR))
    (value, rate), lo, hi = f(u), np.full(u.shape, -inf), u / 2
    going = (value > noise) | (~(rate * -u <= np.maximum(noise, -value)) & (abs(value) < inf))
    found, bend = np.full(u.shape, nan), np.zeros(u.shape)
    for _ in range(_MOST_STEPS):
        if not going.any():
            return found
        lo, hi = np.where(value < 0, u, lo), np.where(value > 0, u, hi)
        # Newton's step for a slope that grows like exp(bend·u), as that of a power of p does.
        step = -value / rate
        new = u + np.where(abs(bend * step) < _EPS, step, np.log1p(bend * step) / bend)
        is_near = (abs(new - u) <= 4 * _EPS * -u) & (rate < inf) | (abs(value) <= noise)
        is_level = (value > 0) & ((rate == 0) | (u == -_HUGE))
        arrived = going & (is_near | is_level | (hi - lo <= 4 * _EPS * -u))
        found[arrived] = np.where(is_level, -inf, np.where(abs(new - u) < -u, new, u))[arrived]
        going &= ~arrived
        # The first step only measures the bend, since a straight one could go far too far.
        farthest = np.maximum(np.where(u == log(FLOOR), u * 1.125, new), -_HUGE)
        between = np.where(lo > -inf, -np.sqrt(-lo) * np.sqrt(-hi), np.maximum(4 * u, -_HUGE))
        new = np.where(new < farthest, farthest, np.maximum(new, -_HUGE))
        new = np.where(going, np.where((lo < new) & (new < hi), new, between), u)
        value, next_rate = f(new)
        bend = np.nan_to_num(np.log(next_rate / rate) / (new - u), posinf=0, neginf=0)
        bend[abs(bend * (new - u)) < 16 * _EPS] = 0
        u, rate = new, next_rate
    raise FloatingPointError("the logarithm of an entry that underflows was not found")


def below_top(theta: Array, axis: int) -> Array:
    """θ less the largest entry of its row. Entries of +inf give 0, and leave -inf to the rest."""
    top = theta.max(axis, keepdims=True)
    return np.where((theta == top) & (top > -inf), 0, np.where(top > -inf, theta - top, theta))


class Logarithms:
    """Of the rows p along an axis. `faint` marks the entries that come from the tail."""

    def __init__(self, p: Array, axis: int = -1) -> None:
        self.p, self.axis = p, axis
        self.logs, self.faint = np.log(p), np.zeros(p.shape, bool)

    def total(self, x: Array) -> Any:
        return x.sum(self.axis, keepdims=True)

    def largest(self, x: Array) -> Any:
        """A mask with one entry in each row."""
        mask = np.zeros(x.shape, bool)
        np.put_along_axis(mask, x.argmax(self.axis, keepdims=True), True, self.axis)
        return mask

    def value(self) -> Array:
        is_top = self.largest(self.p) & (self.p > 0.5)
        rest = self.total(np.where(is_top, 0, self.p))
        return np.where(is_top, np.log1p(0 - rest), self.logs)

    def balanced(self, cotangent: Array, pivot: Array) -> Array:
        """A shift of θ has no effect, so the entry in which most cancels is minus the others."""
        return np.where(pivot, 0 - self.total(np.where(pivot, 0, cotangent)), cotangent)

    def pull_back(self, v: Array) -> Array:
        """From the cotangent of the logarithms to that of θ. An entry of -inf is a constant."""
        v = np.where(self.logs == -inf, np.float64(0), v)
        scale = np.frexp(abs(v).max(self.axis, keepdims=True))[1]
        found = np.ldexp(self.transposed(np.ldexp(v, -scale)), scale)
        mass = self.total(self.p)  # 0 for a row that is wholly masked, or NaN
        return np.where(mass > 0, found, mass)

    def transposed(self, v: Array) -> Array:
        """`pull_back` for a v of at most 1."""
        raise NotImplementedError

    def to_theta(self, cotangent: Array) -> Array:
        """From the coordinates in which `pull_back` gives it."""
        return cotangent

    def by_parameters(self, chosen: Sequence[int], cotangent: Array) -> list[Any]:
        """The derivatives of ⟨cotangent, ∇F(p)⟩ in the chosen parameters."""
        raise NotImplementedError

    def by_knots(self, knots: Any, chosen: Sequence[int], v: Array) -> list[Any]:
        """As `Knots.by_parameters`, from the cotangent of the logarithms."""
        raise NotImplementedError

    def tail(self, name: str, u: Array, where: Array) -> Array:
        """At the entries `where`, for pᵢ = eᵘ: ∂F/∂pᵢ as "slope", and its "rate" in u."""
        raise NotImplementedError

    def threshold(self, theta: Array, slopes: Array) -> Any:
        """τ, from the slopes just below p. An entry that rests at a kink or at 1 shows more."""
        levels = np.where(self.p >= FLOOR, theta - slopes, inf)
        return np.fmin.reduce(levels, self.axis, keepdims=True)

    def solved(self, theta: Array, threshold: Array, where: Array) -> Array:
        """The logarithms of the entries `where`; NaN if θ cannot tell them from zero."""
        own, tau = theta[where], np.broadcast_to(threshold, where.shape)[where]
        return root(
            lambda u: (self.tail("slope", u, where) - (own - tau), self.tail("rate", u, where)),
            _EPS * abs(tau) + _EPS * abs(own),
        )

    def refine(self, theta: Array, threshold: Array, where: Array) -> None:
        u, self.faint = self.solved(theta, threshold, where), where.copy()
        self.faint[where] = u > -inf
        self.logs[where] = np.where(np.isnan(u), self.logs[where], u)
        self.p = np.where(self.faint, np.exp(self.logs), self.p)


class Coupled(Logarithms):
    """For any Hessian. F has the primitives, and `response(u)` is dp for a change u of θ."""

    def __init__(self, F: Any, point: Any, p: Array, response: Callable[[Array], Array]) -> None:
        super().__init__(p)
        self.F, self.point, self.response = F, point, response

    def pushed(self, u: Array) -> Array:
        """The response, which is the same for u less a constant."""
        pivot = self.largest(self.p)
        u = np.where(self.p >= FLOOR, u - self.total(np.where(pivot, u, 0)), 0)
        return self.balanced(self.response(u), pivot)

    def transposed(self, v: Array) -> Array:
        return self.pushed(v / self.p)

    def by_parameters(self, chosen: Sequence[int], cotangent: Array) -> Any:
        return self.F.by_parameters(chosen, 1, self.point, cotangent)

    def by_knots(self, knots: Any, chosen: Sequence[int], v: Array) -> Any:
        return self.F.by_knots(self.F.maximum("simplex_map", self.p), chosen, v)
