"""The functions of a joint or a summed potential that maximise on the simplex."""

from __future__ import annotations

from functools import partial
from math import inf
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.reuse import reused
from ..arguments.targets import on_simplex
from ..formulas.formula import Given
from .base import completed, refuse
from .dual import STUCK, Dual
from .logarithms import RowLogarithms


def _below_top(theta: Array) -> tuple[Array, Array]:
    top = theta.max(1, keepdims=True).astype(float)
    return top[:, 0], np.where(theta == top, 0, theta - top)


class Simplex(Dual):
    @reused
    def simplex_map(self, theta: Array, given: Given, masked: str = "raise") -> Array:
        if masked not in ("raise", "zeros"):
            raise ValueError(f"masked must be 'raise' or 'zeros', not {masked!r}")
        n = theta.shape[1]
        quick = self.ascent.solve(
            theta, np.full(n, 1 / n), np.ones(n), self.settings(n, given, True)
        )
        return completed(*quick, partial(self._on_simplex, given, masked), theta)

    def _on_simplex(self, given: Given, masked: str, theta: Array) -> Array:
        top, theta = _below_top(theta)
        empty = top == -inf
        refuse(
            empty & (masked == "raise"),
            "every entry{} is masked (its dual coordinate is -inf), so none can take the mass; "
            "simplex_map has masked='zeros' for that",
        )
        live = theta != -inf
        start = live / live.sum(1, keepdims=True)
        if not self.space.size:
            # Masks may leave a face on which F is affine; and equal entries share the mass.
            rows = np.flatnonzero(~live.all(1) & ~empty)
            bends = self.at("curvature", given, start[rows], gain=0)
            live[rows] &= (theta[rows] == 0) | (live[rows] & (bends != 0)).any(1, keepdims=True)
            start = live / live.sum(1, keepdims=True)
            theta = np.where(live & (live & (theta != 0)).any(1, keepdims=True), theta, -inf)
        newton = self.newton(theta.shape[1], given, simplex=True)
        best = self.maximise(newton, given, theta, start, np.ones(theta.shape))
        refuse(~best.found & ~np.isnan(top), STUCK)
        best.p[empty] = 0
        return best.p

    def logarithms(self, theta: Array, given: Given, masked: str, F: Any = None) -> RowLogarithms:
        theta = theta.astype(float, copy=False)
        return RowLogarithms(self, given, theta, self.simplex_map(theta, given, masked), F)

    def log_simplex_map(self, theta: Array, given: Given, masked: str = "raise") -> Array:
        return self.logarithms(theta, given, masked).value()

    def simplex_conjugate(self, theta: Array, given: Given) -> Array:
        def plainly(p: Array, theta: Array) -> Array:
            top, below = _below_top(theta)
            return np.asarray(top + self.height(below, p, given))

        tables = self.simplex_map(theta, given), theta.astype(float, copy=False)
        return completed(*self.formulas["height"].first(*tables, given=given), plainly, *tables)

    def fenchel_young_loss(self, theta: Array, y: Array, given: Given) -> Array:
        """D(y‖p), which does not cancel, and what the entries outside the support add."""
        y, p = on_simplex("y", y.astype(float, copy=False)), self.simplex_map(theta, given)
        below = _below_top(theta)[1]
        gap = below - self.at("mirror_map", given, p)
        level = np.take_along_axis(gap, p.argmax(1)[:, None], 1)
        outside = np.where((p == 0) & (y != 0), np.maximum(level - gap, 0) * y, 0).sum(1)
        loss = self.at("divergence", given, y, p) + outside

        def directly(theta: Array, y: Array, p: Array) -> Array:
            return np.asarray(self.height(theta, p, given) - self.height(theta, y, given)).clip(0)

        return completed(loss, np.flatnonzero(~np.isfinite(loss)), directly, below, y, p)

    def mirror_step(self, p: Array, g: Array, parameters: Given, simplex: Any = False) -> Array:
        if simplex not in (True, False):
            raise TypeError(f"simplex must be True or False, not {simplex!r}")
        if simplex and not self.has_simplex:
            raise ValueError("the domain does not contain the simplex")
        if simplex:
            return self.simplex_map(self.pushed(p, g, parameters, True), parameters[:-1])
        return self.closed("step", parameters, partial(self.stepped, parameters), p, g)

    def project(self, p: Array, given: Given) -> Array:
        return self.simplex_map(
            self.at("mirror_map", given, p.astype(float, copy=False), gain=2), given
        )
