# Written by bregkit; do not edit. Digest of the lines below: 98bd93c9556a3289684e
# mypy: ignore-errors
"""The functions of a joint or a summed potential that invert its mirror map, on tables of rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

import numpy as np

from ..arrays import FORMATS, Array
from ..cotangents import weighted
from ..formula import Given
from .base import Formulas, completed, on_rows, refuse

_NO_MAXIMISER = (
    "no finite maximiser exists{}: its dual coordinate is outside the dual domain, "
    "or so near its edge that the maximiser overflows"
)


class Dual(Formulas):
    def _start(self, theta: Array, given: Given) -> Array:
        """A point inside the domain, but at an end where θ is infinite."""
        n = theta.shape[1]
        lo, hi = self.ends(n, given)
        start = np.where(theta == -inf, lo, np.where(theta == inf, hi, self.inner(n, given)))
        refuse(np.isinf(start).any(1), _NO_MAXIMISER)
        return start

    def closed(self, name: str, given: Given, rest: Callable[..., Array], *xs: Array) -> Array:
        """By a closed form, and by `rest` where there is none or it does not hold."""
        if name not in self.formulas:
            return rest(*xs)
        return completed(*self.formulas[name].attempt(*xs, given=given), rest, *xs)

    def _is_level(self, theta: Array, given: Given) -> Any:
        """Whether some row of θ is zero, and is the gradient at the origin."""
        origin = np.zeros((1, theta.shape[1]))
        if theta.any(1).all() or self.space.outside(origin, given).any():
            return np.False_
        return ~self.at("mirror_map", given, origin).any()

    def _carefully(self, theta: Array, given: Given, exact: bool) -> tuple[Array, Array]:
        """The maximisers, and the rows that have none."""
        p, bad, left = np.zeros(theta.shape), np.zeros(len(theta), bool), np.ones(len(theta), bool)
        if not self.symmetry:  # where the metric vanishes, steps never arrive
            left = theta.any(1) | ~self._is_level(theta, given)
        newton = self.newton(theta.shape[1], given)
        newton = replace(newton, flat=self.flat) if self.symmetry else replace(newton, limits=exact)
        gone = (theta[left] == 0) & self.space.bottomless & (self.symmetry == "shift")
        start = np.where(gone, -inf, self._start(theta, given)[left])
        best = newton.maximise(np.where(gone, -inf, theta[left]), start)
        p[left], bad[left] = best.p, ~best.found | (exact & best.residual.any(1))
        return p, bad

    def _maximiser(self, theta: Array, given: Given, exact: bool, message: str) -> Array:
        """Of ⟨θ, p⟩ - F(p) on the domain. If it must be `exact`, its gradient is θ."""
        n, rounding = theta.shape[1], 2.0 ** (7 - FORMATS[theta.dtype].bits)
        normal, numbers = (
            theta if self.symmetry else np.zeros(n),
            self.settings(n, given, False, not exact),
        )
        p, left = self.ascent.solve(theta, self.inner(n, given), normal, numbers)
        theta, bad = theta.astype(float, copy=False), np.zeros(len(theta), bool)
        if len(left):
            p[left], bad[left] = on_rows(left, self._carefully, theta[left], given, exact)
        if self.symmetry:
            p = self._representative(p, theta, given)
            # Along the flat direction, ⟨θ, p⟩ - F(p) has this slope.
            rise = weighted(self.flat(p), theta - self.at("mirror_map", given, p, gain=0)).sum(1)
            tilted = abs(rise) > rounding * abs(weighted(self.flat(p), theta)).sum(1)
            apex = ~theta.any(1) | (tilted & (rise < 0))
            apex &= self.symmetry == "scale" and not exact
            p[apex], bad = 0, (bad | tilted) & ~apex
        if bad.any():
            refuse(bad & ~np.isnan(theta).any(1), message)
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
        solved = partial(self._maximiser, given=given, exact=True, message=message)
        return self.closed("inverse", given, solved, theta)

    def primal(self, theta: Array, given: Given) -> Array:
        solved = partial(self._maximiser, given=given, exact=False, message=_NO_MAXIMISER)
        return self.closed("inverse", given, solved, theta)

    def height(self, theta: Array, p: Array, given: Given) -> Array:
        """⟨θ, p⟩ - F(p), where a zero wins over an infinity."""

        def plainly(p: Array, theta: Array) -> Array:
            products = np.where((p == 0) | (theta == 0), 0, theta * p)
            return np.asarray(products.sum(1) - self.at("potential", given, p))

        tables = p.astype(float, copy=False), theta.astype(float, copy=False)
        return completed(*self.formulas["height"].first(*tables, given=given), plainly, *tables)

    def conjugate(self, theta: Array, given: Given) -> Array:
        def solved(theta: Array) -> Array:
            return self.height(theta, self.primal(theta, given), given)

        return self.closed("conjugate", given, solved, theta)

    def pushed(self, p: Array, g: Array, parameters: Given, simplex: bool) -> Array:
        """∇F(p) + step·g. The last of `parameters` is the step."""
        step, p, g = parameters[-1], p.astype(float, copy=False), g.astype(float, copy=False)
        slope = self.at("mirror_map", parameters[:-1], p, gain=2)
        if simplex:  # a common offset of g has no effect, so it must not round the slopes
            finite = np.where(np.isfinite(g), g * np.sign(step), -inf).max(1, keepdims=True)
            g = g - np.sign(step) * np.where(finite > -inf, finite, 0)
        theta = step * g
        theta += slope
        if np.isfinite(theta).all():
            return theta
        push = weighted(step, g) + np.where(np.isnan(g), g, 0)
        return np.where(np.isinf(slope) & ~np.isnan(push), slope, slope + push)

    def stepped(self, parameters: Given, p: Array, g: Array) -> Array:
        """A flat F steps across its flat direction."""
        given, n, theta = parameters[:-1], p.shape[1], self.pushed(p, g, parameters, False)
        if "step" in self.formulas:
            return self.primal(theta, given)

        def carefully(p: Array, theta: Array) -> Array:
            newton = self.newton(n, given)
            inside = (p > newton.lo) & (p < newton.hi) & np.isfinite(theta)
            start = np.where(inside, p, self._start(theta, given))
            best = newton.maximise(theta, start, self.flat(p) if self.symmetry else None)
            refuse(~best.found & ~np.isnan(theta).any(1), _NO_MAXIMISER)
            if self.symmetry == "scale":
                unit = p / abs(p).max(1, keepdims=True)
                return np.asarray(best.p * (np.vecdot(unit, p) / np.vecdot(unit, best.p))[:, None])
            return best.p + (p - best.p).mean(1, keepdims=True) if self.symmetry else best.p

        normal = p if self.symmetry == "scale" else np.full(n, float(bool(self.symmetry)))
        quick = self.ascent.solve(theta, p, normal, self.settings(n, given, False))
        return completed(*quick, carefully, p.astype(float, copy=False), theta)
