# Written by bregkit; do not edit. Digest of the lines below: a6f15d562a1e53ebcfff
# mypy: ignore-errors
"""The functions of a joint or a summed potential that invert its mirror map, on tables of rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf, isfinite
from typing import Any

import numpy as np

from ..arrays import FORMATS, Array
from ..cotangents import weighted
from .formula import RowFormula
from .hessians import Dense, Hessian, LowRank
from .newton import Maximum, Newton
from .space import Given, Space

_NO_MAXIMISER = (
    "no finite maximiser exists{}: its dual coordinate is outside the dual domain, "
    "or so near its edge that the maximiser overflows"
)


class BadRow(ValueError):
    """Its arguments are a message with a slot for the row's position, and the row's number."""


def _refuse(bad: Any, message: str) -> None:
    if bad.any():
        raise BadRow(message, int(bad.argmax()))


def _within(lo: float, hi: float) -> float:
    if isfinite(lo) and isfinite(hi):
        return lo / 2 + hi / 2
    return lo + max(1, abs(lo)) if isfinite(lo) else hi - max(1, abs(hi)) if isfinite(hi) else 1.0


class Dual:
    """`symmetry` is "shift" or "scale" if ∇F does not change along (1, …, 1) or along p."""

    def __init__(
        self, space: Space, formulas: Sequence[RowFormula], symmetry: str, has_simplex: bool
    ) -> None:
        self.space, self.symmetry, self.has_simplex = space, symmetry, has_simplex
        self.formulas = {formula.name: formula for formula in formulas}

    def at(
        self, name: str, given: Given, *xs: Array, gain: float = 1.0, strict: bool = True
    ) -> Array:
        return self.formulas[name](*xs, given=given, gain=gain, strict=strict)

    def parts(self, p: Array, given: Given, gain: float) -> tuple[Array, Array, Array]:
        found = self.at("factors", given, p, gain=gain)
        m = found.shape[1] - 1
        return found[:, 0], found[:, 1:], self.at("core", given, p, gain=gain).reshape(-1, m, m)

    def hessian(self, p: Array, given: Given) -> Hessian:
        if n := self.space.size:
            return Dense(self.at("metric", given, p, gain=0).reshape(-1, n, n))
        return LowRank(*self.parts(p, given, 0))

    def flat(self, p: Array) -> Array:
        return p if self.symmetry == "scale" else np.ones(p.shape)

    def ends(self, n: int, given: Given, simplex: bool = False) -> tuple[Array, Array]:
        lo, hi = self.space.box(n, given)
        return np.fmax(lo, 0 if simplex else -inf), np.fmin(hi, inf)

    def _newton(self, n: int, given: Given, simplex: bool = False) -> Newton:
        return Newton(
            lambda p, gain: self.at("mirror_map", given, p, gain=gain),
            lambda p: self.hessian(p, given),
            lambda p, q: self.at("divergence", given, p, q, gain=2.0**-30, strict=simplex),
            *self.ends(n, given, simplex),
            simplex,
        )

    def _start(self, theta: Array, given: Given) -> Array:
        """A point inside the domain, but at an end where θ is infinite."""
        row = [np.nan] * (self.space.size or 1)
        lo, hi = self.ends(theta.shape[1], given)
        for i in range(len(row)):  # an end may move with the variables before it
            ends = self.space.float_ends(row, given)[:, i] if self.space.size else (lo[0], hi[0])
            row[i] = _within(*ends)
        start = np.where(theta == -inf, lo, np.where(theta == inf, hi, row))
        _refuse(np.isinf(start).any(1), _NO_MAXIMISER)
        return start

    def _closed(self, theta: Array, given: Given) -> tuple[Array, Array]:
        """The closed form, and the rows where there is none, or its gradient is not θ."""
        if "inverse" not in self.formulas:
            return np.zeros(theta.shape), np.arange(len(theta))
        p = self.at("inverse", given, theta)
        slope = self.at("mirror_map", given, p, gain=2.0**-12, strict=False)
        agree = abs(slope - theta) <= 2.0**-20 * abs(theta)
        return p, np.flatnonzero(~agree.all(1)) if not agree.all() else np.arange(0)

    def _is_level(self, theta: Array, given: Given) -> Any:
        """Whether some row of θ is zero, and is the gradient at the origin."""
        origin = np.zeros((1, theta.shape[1]))
        if theta.any(1).all() or self.space.outside(origin, given).any():
            return np.False_
        return ~self.at("mirror_map", given, origin).any()

    def _maximiser(self, theta: Array, given: Given, exact: bool, message: str) -> Array:
        """Of ⟨θ, p⟩ - F(p) on the domain. If it must be `exact`, its gradient is θ."""
        rounding, theta = 2.0 ** (7 - FORMATS[theta.dtype].bits), theta.astype(float, copy=False)
        (closed, left), bad = self._closed(theta, given), np.zeros(len(theta), bool)
        p = closed.copy() if len(left) else closed
        if len(left) and not self.symmetry:  # where the metric vanishes, steps never arrive
            p[left] = 0
            left = left[theta[left].any(1) | ~self._is_level(theta[left], given)]
        if len(left):
            newton = self._newton(theta.shape[1], given)
            newton = replace(newton, flat=self.flat) if self.symmetry else newton
            gone = (theta[left] == 0) & self.space.bottomless & (self.symmetry == "shift")
            start = np.where(gone, -inf, self._start(theta, given)[left])
            best = newton.maximise(np.where(gone, -inf, theta[left]), start)
            # On the edge of the dual domain, steps stop short of a limit that is infinite.
            endless = np.isinf(closed[left]) & (exact and not self.symmetry)
            p[left] = np.where(endless, closed[left], best.p)
            bad[left] = ~best.found | (exact & best.residual.any(1))
        if self.symmetry:
            p = self._representative(p, theta, given)
            # Along the flat direction, ⟨θ, p⟩ - F(p) has this slope.
            rise = weighted(self.flat(p), theta - self.at("mirror_map", given, p, gain=0)).sum(1)
            tilted = abs(rise) > rounding * abs(weighted(self.flat(p), theta)).sum(1)
            apex = ~theta.any(1) | (tilted & (rise < 0))
            apex &= self.symmetry == "scale" and not exact
            p[apex], bad = 0, (bad | tilted) & ~apex
        if bad.any():
            _refuse(bad & ~np.isnan(theta).any(1), message)
        return p

    def _representative(self, p: Array, theta: Array, given: Given) -> Array:
        """Of the points with one gradient, that of unit length; or where F, or else Σp, is zero."""
        if self.symmetry == "scale":
            p = p / abs(p).max(1, keepdims=True)
            return np.asarray(p / np.linalg.norm(p, axis=1, keepdims=True))
        height = self.at("potential", given, p, gain=8)[:, None] / theta.sum(1, keepdims=True)
        return np.asarray(p - np.where(self.at_zero(theta), height, p.mean(1, keepdims=True)))

    def at_zero(self, theta: Array) -> Array:
        """Where a shift changes F, and so can bring it to zero."""
        rate, size = theta.sum(1, keepdims=True), abs(theta).sum(1, keepdims=True)
        return np.asarray((abs(rate) > 2.0**-16 * size) & (self.symmetry == "shift"))

    def inverse_mirror_map(self, theta: Array, given: Given) -> Array:
        message = "θ{} is outside the dual domain: no point has it as its gradient"
        return self._maximiser(theta, given, True, message)

    def primal(self, theta: Array, given: Given) -> Array:
        return self._maximiser(theta, given, False, _NO_MAXIMISER)

    def _height(self, theta: Array, p: Array, given: Given) -> Array:
        """⟨θ, p⟩ - F(p), where a zero wins over an infinity."""
        products = np.where((p == 0) | (theta == 0), 0, theta * p)
        return np.asarray(products.sum(1) - self.at("potential", given, p))

    def conjugate(self, theta: Array, given: Given) -> Array:
        return self._height(theta, self.primal(theta, given), given)

    def on_simplex(self, theta: Array, given: Given, masked: str = "raise") -> Maximum:
        """The residual and the multiplier are for θ less its largest entry."""
        if masked not in ("raise", "zeros"):
            raise ValueError(f"masked must be 'raise' or 'zeros', not {masked!r}")
        top = theta.max(1, keepdims=True).astype(float)
        empty = top[:, 0] == -inf
        _refuse(
            empty & (masked == "raise"),
            "every entry{} is masked (its dual coordinate is -inf), so none can take the mass; "
            "simplex_map has masked='zeros' for that",
        )
        theta = np.where(theta == top, 0, theta - top)
        live = theta != -inf
        newton = self._newton(theta.shape[1], given, simplex=True)
        best = newton.maximise(theta, live / live.sum(1, keepdims=True), np.ones(theta.shape))
        if (lost := ~best.found & ~np.isnan(top[:, 0])).any():
            raise FloatingPointError(f"Newton's steps found no maximiser for row {lost.argmax()}")
        best.p[empty] = 0
        return best

    def simplex_map(self, theta: Array, given: Given, masked: str = "raise") -> Array:
        return self.on_simplex(theta, given, masked).p

    def simplex_conjugate(self, theta: Array, given: Given) -> Array:
        top = theta.max(1, keepdims=True).astype(float)
        below = np.where(theta == top, 0, theta - top)
        return np.asarray(top[:, 0] + self._height(below, self.simplex_map(theta, given), given))

    def fenchel_young_loss(self, theta: Array, y: Array, given: Given) -> Array:
        """D(y‖p), which does not cancel, and what the entries outside the support add."""
        _refuse((y < 0).any(1), "y{} has a negative entry")
        rounding, y = 2.0 ** (3 - FORMATS[y.dtype].bits), y.astype(float)
        p, top = self.simplex_map(theta, given), theta.max(1, keepdims=True).astype(float)
        below = np.where(theta == top, 0, theta - top)
        gap = below - self.at("mirror_map", given, p)
        level = np.take_along_axis(gap, p.argmax(1)[:, None], 1)
        outside = np.where((p == 0) & (y != 0), (level - gap) * y, 0).sum(1)
        loss = self.at("divergence", given, y, p) + outside
        direct = self._height(below, p, given) - self._height(below, y, given)
        lack = 1 - y.sum(1)  # off the simplex, y owes the multiplier its share
        lack = np.where(abs(lack) > rounding, lack, 0)
        loss = np.where(np.isfinite(loss), loss + weighted(lack, level[:, 0]), direct)
        return np.asarray(loss + weighted(lack, top[:, 0]))

    def stepped(self, p: Array, g: Array, parameters: Given, simplex: Any) -> Maximum:
        """The last of `parameters` is the step. A flat F steps across its flat direction."""
        if simplex not in (True, False):
            raise TypeError(f"simplex must be True or False, not {simplex!r}")
        if simplex and not self.has_simplex:
            raise ValueError("the domain does not contain the simplex")
        given, step, p, g = parameters[:-1], parameters[-1], p.astype(float), g.astype(float)
        slope = self.at("mirror_map", given, p, gain=8)
        if simplex:  # a common offset of g has no effect, so it must not round the slopes
            finite = np.where(np.isfinite(g), g * np.sign(step), -inf).max(1, keepdims=True)
            g = g - np.sign(step) * np.where(finite > -inf, finite, 0)
        push = weighted(step, g) + np.where(np.isnan(g), g, 0)
        theta = np.where(np.isinf(slope) & ~np.isnan(push), slope, slope + push)
        if simplex:
            return self.on_simplex(theta, given)
        if "inverse" in self.formulas and not self.symmetry:
            zeros = np.zeros((len(p), 1))
            return Maximum(self.primal(theta, given), zeros, zeros, zeros == 0)
        newton = self._newton(p.shape[1], given)
        inside = (p > newton.lo) & (p < newton.hi) & np.isfinite(theta)
        start = np.where(inside, p, self._start(theta, given))
        normal = self.flat(p) if self.symmetry else None
        best = newton.maximise(theta, start, normal)
        _refuse(~best.found & ~np.isnan(theta).any(1), _NO_MAXIMISER)
        if self.symmetry == "scale":
            unit = p / abs(p).max(1, keepdims=True)
            factor = np.vecdot(unit, p) / np.vecdot(unit, best.p)
            return best._replace(p=best.p * factor[:, None])
        if self.symmetry:
            return best._replace(p=best.p + (p - best.p).mean(1, keepdims=True))
        return best

    def mirror_step(self, p: Array, g: Array, parameters: Given, simplex: Any = False) -> Array:
        return self.stepped(p, g, parameters, simplex).p

    def project(self, p: Array, given: Given) -> Array:
        return self.mirror_step(p, np.zeros(p.shape), (*given, 1.0), True)
