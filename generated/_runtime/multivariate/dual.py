# Written by bregkit; do not edit. Digest of the lines below: ff4d4a5a96277833afbe
# mypy: ignore-errors
"""The functions of a joint or a summed potential that invert its mirror map, on tables of rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf, isfinite
from typing import Any, TypeVar

import numpy as np

from ..arrays import FORMATS, Array
from ..cotangents import weighted
from .ascent import Ascent
from .formula import RowFormula
from .hessians import Dense, Hessian, LowRank
from .newton import Newton
from .space import Given, Space

T = TypeVar("T")
_NO_MAXIMISER = (
    "no finite maximiser exists{}: its dual coordinate is outside the dual domain, "
    "or so near its edge that the maximiser overflows"
)


class BadRow(ValueError):
    """Its arguments are a message with a slot for the row's position, and the row's number."""


def _refuse(bad: Any, message: str) -> None:
    if bad.any():
        raise BadRow(message, int(bad.argmax()))


def _on_rows(rows: Array, work: Callable[..., T], *args: Any) -> T:
    """`work` on a selection of rows, with errors in the numbers of the whole table."""
    try:
        return work(*args)
    except BadRow as error:
        raise BadRow(error.args[0], int(rows[error.args[1]])) from None


def completed(result: Array, left: Array, rest: Callable[..., Array], *xs: Array) -> Array:
    """With the rows that are `left` from `rest`."""
    if len(left):
        result[left] = _on_rows(left, rest, *(x[left] for x in xs))
    return result


def _below_top(theta: Array) -> tuple[Array, Array]:
    top = theta.max(1, keepdims=True).astype(float)
    return top[:, 0], np.where(theta == top, 0, theta - top)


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
        if derivatives := self.formulas.get("derivatives"):
            self.ascent, self.response = (Ascent.of(derivatives, way) for way in (False, True))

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

    def kinks(self, n: int, given: Given, simplex: bool) -> Array:
        lo, hi = self.ends(n, given, simplex)
        points = self.space.float_kinks(n, given)
        return points[(points > lo[0]) & (points < min(hi[0], 1 if simplex else inf))]

    def settings(self, n: int, given: Given, simplex: bool, may_rest: bool = True) -> Given:
        """The numbers that an `Ascent` takes."""
        return (*given, simplex, may_rest, *np.transpose(self.ends(n, given, simplex)).flat)

    def _newton(self, n: int, given: Given, simplex: bool = False) -> Newton:
        return Newton(
            lambda p, theta: self.at("residual", given, p, theta, gain=2.0**-28),
            lambda p: self.hessian(p, given),
            lambda p, q: self.at("divergence", given, p, q, gain=2.0**-30, strict=simplex),
            *self.ends(n, given, simplex),
            self.kinks(n, given, simplex),
            simplex,
        )

    def inner(self, n: int, given: Given) -> Array:
        """A point inside the domain."""
        row = [np.nan] * (self.space.size or 1)
        lo, hi = self.ends(n, given)
        for i in range(len(row)):  # an end may move with the variables before it
            ends = self.space.float_ends(row, given)[:, i] if self.space.size else (lo[0], hi[0])
            row[i] = _within(*ends)
        return np.resize(row, n)

    def _start(self, theta: Array, given: Given) -> Array:
        """A point inside the domain, but at an end where θ is infinite."""
        n = theta.shape[1]
        lo, hi = self.ends(n, given)
        start = np.where(theta == -inf, lo, np.where(theta == inf, hi, self.inner(n, given)))
        _refuse(np.isinf(start).any(1), _NO_MAXIMISER)
        return start

    def _closed(self, name: str, given: Given, rest: Callable[..., Array], *xs: Array) -> Array:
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
        newton = self._newton(theta.shape[1], given)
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
            p[left], bad[left] = _on_rows(left, self._carefully, theta[left], given, exact)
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
        solved = partial(self._maximiser, given=given, exact=True, message=message)
        return self._closed("inverse", given, solved, theta)

    def primal(self, theta: Array, given: Given) -> Array:
        solved = partial(self._maximiser, given=given, exact=False, message=_NO_MAXIMISER)
        return self._closed("inverse", given, solved, theta)

    def _height(self, theta: Array, p: Array, given: Given) -> Array:
        """⟨θ, p⟩ - F(p), where a zero wins over an infinity."""

        def plainly(p: Array, theta: Array) -> Array:
            products = np.where((p == 0) | (theta == 0), 0, theta * p)
            return np.asarray(products.sum(1) - self.at("potential", given, p))

        tables = p.astype(float, copy=False), theta.astype(float, copy=False)
        return completed(*self.formulas["height"].first(*tables, given=given), plainly, *tables)

    def conjugate(self, theta: Array, given: Given) -> Array:
        def solved(theta: Array) -> Array:
            return self._height(theta, self.primal(theta, given), given)

        return self._closed("conjugate", given, solved, theta)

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
        _refuse(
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
        newton = self._newton(theta.shape[1], given, simplex=True)
        best = newton.maximise(theta, start, np.ones(theta.shape))
        _refuse(~best.found & ~np.isnan(top), "Newton's steps found no maximiser{}")
        best.p[empty] = 0
        return best.p

    def simplex_conjugate(self, theta: Array, given: Given) -> Array:
        def plainly(p: Array, theta: Array) -> Array:
            top, below = _below_top(theta)
            return np.asarray(top + self._height(below, p, given))

        tables = self.simplex_map(theta, given), theta.astype(float, copy=False)
        return completed(*self.formulas["height"].first(*tables, given=given), plainly, *tables)

    def fenchel_young_loss(self, theta: Array, y: Array, given: Given) -> Array:
        """D(y‖p), which does not cancel, and what the entries outside the support add."""
        _refuse((y < 0).any(1), "y{} has a negative entry")
        rounding, y = 2.0 ** (3 - FORMATS[y.dtype].bits), y.astype(float)
        p, (top, below) = self.simplex_map(theta, given), _below_top(theta)
        gap = below - self.at("mirror_map", given, p)
        level = np.take_along_axis(gap, p.argmax(1)[:, None], 1)
        outside = np.where((p == 0) & (y != 0), (level - gap) * y, 0).sum(1)
        loss = self.at("divergence", given, y, p) + outside
        direct = self._height(below, p, given) - self._height(below, y, given)
        lack = 1 - y.sum(1)  # off the simplex, y owes the multiplier its share
        lack = np.where(abs(lack) > rounding, lack, 0)
        loss = np.where(np.isfinite(loss), loss + weighted(lack, level[:, 0]), direct)
        return np.asarray(loss + weighted(lack, top))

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

    def _stepped(self, parameters: Given, p: Array, g: Array) -> Array:
        """A flat F steps across its flat direction."""
        given, n, theta = parameters[:-1], p.shape[1], self.pushed(p, g, parameters, False)
        if "step" in self.formulas:
            return self.primal(theta, given)

        def carefully(p: Array, theta: Array) -> Array:
            newton = self._newton(n, given)
            inside = (p > newton.lo) & (p < newton.hi) & np.isfinite(theta)
            start = np.where(inside, p, self._start(theta, given))
            best = newton.maximise(theta, start, self.flat(p) if self.symmetry else None)
            _refuse(~best.found & ~np.isnan(theta).any(1), _NO_MAXIMISER)
            if self.symmetry == "scale":
                unit = p / abs(p).max(1, keepdims=True)
                return np.asarray(best.p * (np.vecdot(unit, p) / np.vecdot(unit, best.p))[:, None])
            return best.p + (p - best.p).mean(1, keepdims=True) if self.symmetry else best.p

        normal = p if self.symmetry == "scale" else np.full(n, float(bool(self.symmetry)))
        quick = self.ascent.solve(theta, p, normal, self.settings(n, given, False))
        return completed(*quick, carefully, p.astype(float, copy=False), theta)

    def mirror_step(self, p: Array, g: Array, parameters: Given, simplex: Any = False) -> Array:
        if simplex not in (True, False):
            raise TypeError(f"simplex must be True or False, not {simplex!r}")
        if simplex and not self.has_simplex:
            raise ValueError("the domain does not contain the simplex")
        if simplex:
            return self.simplex_map(self.pushed(p, g, parameters, True), parameters[:-1])
        return self._closed("step", parameters, partial(self._stepped, parameters), p, g)

    def project(self, p: Array, given: Given) -> Array:
        return self.simplex_map(
            self.at("mirror_map", given, p.astype(float, copy=False), gain=2), given
        )
