"""The functions of a joint or a summed potential that invert its mirror map, on tables of rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf, nan
from typing import Any

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..arguments.cotangents import weighted
from ..arguments.reuse import reused
from ..formulas.formula import Given
from .base import Formulas, completed, on_rows, refuse
from .newton import Maximum
from .rays import beyond_closed_form, unbounded

_NO_MAXIMISER = (
    "no finite maximiser exists{}: its dual coordinate is outside the dual domain, "
    "or so near its edge that the maximiser overflows"
)
STUCK = "Newton's steps found no maximiser{}"
_HUGE, _MOST_REFINEMENTS = 2.0**40, 128
_FAR = 2.0**8  # steps that stall this far from their start were on their way out
_INWARDS = 2.0**4, 2.0**8, 2.0**12  # roundings, by which θ is moved off the dual domain's edge
_FAINT = 2.0**-960  # of a row's largest entry: Newton's steps underflow, and the sum ignores it
_LEAST_MOVE = 2.0**-110  # of a row's largest entry


def _settle(heights: Array, rate: float) -> Array:
    """Whether the gains shrink by this rate as θ nears the edge. Before a pole they do not."""
    near, middle, far = heights
    return np.asarray(near - middle <= np.maximum((middle - far) * rate, 2.0**-48 * abs(near)))


class Dual(Formulas):
    def _inside(self, theta: Array, given: Given) -> Array:
        """A point inside the domain, or one for each row.

        Under scaling, the steps keep ⟨θ, p⟩ as it was, so that must be positive if it can be.
        """
        inner = self.inner(theta.shape[1], given)
        if self.symmetry != "scale" or ((level := theta @ inner) > 0).all():
            return inner
        finite = np.where(np.isinf(theta), 0, theta.astype(float))
        finite /= abs(finite).max(1, keepdims=True)
        ray, level = finite.clip(*self.ends(len(inner), given)), finite @ inner
        rise = np.vecdot(ray, ray)
        start = ray + inner * (rise / (2 * (rise - level)))[:, None]
        return np.where(((level <= 0) & (rise > 0))[:, None], start, inner)

    def _start(self, theta: Array, given: Given) -> Array:
        """A point inside the domain, but at an end where θ is infinite."""
        lo, hi = self.ends(theta.shape[1], given)
        return np.where(theta == -inf, lo, np.where(theta == inf, hi, self._inside(theta, given)))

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

    def _carefully(
        self, theta: Array, last: Array, given: Given, exact: bool, slack: float
    ) -> tuple[Array, Array, Array]:
        """The maximisers, the rows with none, and those of them where the steps only got stuck.

        The compiled steps stopped at `last`. θ may miss the dual domain by the share `slack`.
        """
        p, start = np.zeros(theta.shape), self._start(theta, given)
        bad = unbounded(self, theta, last, given, slack)
        left = ~bad
        if not self.symmetry:  # where the metric vanishes, steps never arrive
            left &= theta.any(1) | ~self._is_level(theta, given)
        newton = self.newton(theta.shape[1], given)
        newton = replace(newton, flat=self.flat) if self.symmetry else replace(newton, limits=exact)
        gone = (theta[left] == 0) & self.space.bottomless & (self.symmetry == "shift")
        aim, start = (np.where(gone, -inf, x[left]) for x in (theta, start))
        best = self.maximise(newton, given, aim, start)
        far, stuck = abs(best.p - start).max(1, initial=0) > _FAR, np.zeros(len(theta), bool)
        stuck[left] = ~(best.found | best.endless | far | np.isnan(aim).any(1))
        # Far out, the rounding of p can explain any residual.
        beyond = np.zeros(len(far), bool)
        beyond[far] = unbounded(self, theta[left][far], best.p[far], given, slack)
        if not (self.symmetry or self.space.size or self.space.kinks or self.smoothed):
            hopeful = ~beyond & (best.found | (abs(best.p).max(1, initial=0) > _HUGE))
            self._refine(best, theta[left], np.flatnonzero(hopeful), given)
        p[left], bad[left] = best.p, beyond | ~best.found | (exact & best.residual.any(1))
        p[bad] = nan
        return p, bad, stuck

    def _approached(
        self, theta: Array, outwards: Array, given: Given, bits: int, rest: Callable[..., Array]
    ) -> tuple[Array, Array]:
        """The maximisers for θ moved against the signs `outwards` by each of `_INWARDS`, from the
        closed form or `rest`; and their heights at θ itself."""
        centre = self.at("mirror_map", given, self.inner(theta.shape[1], given)[None], gain=0)
        # An entry that is zero, or next to nothing, cannot move by its own roundings.
        least = abs(theta).max(1, keepdims=True) * _LEAST_MOVE * (theta * centre >= 0)
        move = least * np.sign(centre) - outwards * abs(theta) * 2.0**-bits
        inside = np.concatenate([theta + k * move for k in _INWARDS])
        p, count = self.closed("inverse", given, rest, inside), len(_INWARDS)
        heights = self.height(np.tile(theta, (count, 1)), p, given)
        return p.reshape(count, *theta.shape), heights.reshape(count, -1)

    def _from_inside(self, theta: Array, last: Array, given: Given, bits: int) -> Array:
        """For rows within rounding of the dual domain, maximisers just inside it; else NaN."""

        def solved(theta: Array) -> Array:
            p, bad = self._maximiser(theta, given, False, lenient=False)
            p[bad] = nan
            return p

        found, way = np.full(theta.shape, nan), last - self.inner(theta.shape[1], given)
        for outwards in np.sign(theta), np.sign(np.nan_to_num(way)):
            nearest = theta - outwards * abs(theta) * _INWARDS[0] * 2.0**-bits
            rows = np.flatnonzero(np.isnan(found[:, 0]) & np.isfinite(theta).all(1))
            if len(rows := rows[~unbounded(self, nearest[rows], last[rows], given)]):
                p, heights = self._approached(theta[rows], outwards[rows], given, bits, solved)
                finite = _settle(heights, 1 / 2)
                found[rows[finite]] = p[0, finite]
        return found

    def _edge_height(self, theta: Array, given: Given) -> tuple[Array, Array]:
        """The conjugate on the edge of the closed form's domain, and the rows that are left.

        Newton's steps would be slow there. The heights must be linear in the distance from it.
        """
        bits, theta = FORMATS[theta.dtype].bits, theta.astype(float, copy=False)
        _, heights = self._approached(
            theta, np.sign(theta), given, bits, lambda x: np.full(x.shape, nan)
        )
        limit = heights[0] + (heights[0] - heights[1]) / (_INWARDS[1] / _INWARDS[0] - 1)
        return limit, np.flatnonzero(~_settle(heights, 1 / 8))

    def _refine(self, best: Maximum, theta: Array, rows: Array, given: Given) -> None:
        """Where one entry dwarfs the rest, the Hessian's parts cancel, and the steps stop short.

        `natural_gradient` keeps its digits there. Its steps count only if they converge.
        """
        lo, hi = self.ends(theta.shape[1], given)
        p = np.nan_to_num(best.p, posinf=_HUGE, neginf=-_HUGE)
        usable = ((p > lo) & (p < hi) & (theta != 0)).all(1) & np.isfinite(best.p).any(1)
        rows = rows[usable[rows]]
        H = self.hessian(p[rows], given)
        rows = rows[(H.diagonal < 2.0**-16 * H.pull(np.ones(len(lo)))).any(1)]
        # Such an entry seems to run away long before it arrives.
        p, best.found[rows] = p[rows], best.found[rows] & np.isfinite(best.p[rows]).all(1)
        for _ in range(_MOST_REFINEMENTS if len(rows) else 0):
            residual = self.at("residual", given, p, theta[rows], gain=2.0**-16)
            step = self.at("natural_gradient", given, p, residual, gain=2.0**-24)
            done = (abs(step) <= 2.0**-36 * abs(p)).all(1)
            p = np.clip(p + step, (p + lo) / 2, (p + hi) / 2)
            best.p[rows[done]], best.found[rows[done]] = p[done], True
            going = ~done & (abs(p) < _HUGE**4).all(1)
            if not going.any():
                break
            rows, p = rows[going], p[going]

    @reused
    def _maximiser(
        self, theta: Array, given: Given, exact: bool, lenient: bool = True
    ) -> tuple[Array, Array]:
        """Of ⟨θ, p⟩ - F(p) on the domain, and the rows that have none. If `exact`, ∇F(p) is θ.

        If `lenient`, θ may have been rounded across the dual domain's edge, and a row at which the
        steps get stuck is an error.
        """
        n, bits = theta.shape[1], FORMATS[theta.dtype].bits
        rounding = 2.0 ** (7 - bits)
        normal, numbers = (
            theta if self.symmetry else np.zeros(n),
            self.settings(n, given, False, not exact),
        )
        bad = beyond_closed_form(self, theta, given)
        if np.isinf(theta).any():
            bad |= np.isinf(self._start(theta, given)).any(1)
        aim = np.where(bad[:, None], nan, theta) if bad.any() else theta  # NaN takes no steps
        p, left = self.ascent.solve(aim, self._inside(theta, given), normal, numbers)
        theta, p[bad] = theta.astype(float, copy=False), nan
        if len(left := left[~bad[left]]):
            last, slack = p[left], rounding if self.symmetry else 0
            p[left], bad[left], stuck = self._carefully(theta[left], last, given, exact, slack)
            if lenient and not (exact or self.symmetry) and len(edge := left[bad[left]]):
                p[edge] = self._from_inside(theta[edge], last[bad[left]], given, bits)
                bad[edge] = np.isnan(p[edge, 0])
            on_rows(left, refuse, stuck & bad[left] & lenient, STUCK)
        if self.symmetry:
            # Along the flat direction, ⟨θ, p⟩ - F(p) has this slope.
            rise = weighted(self.flat(p), theta - self.at("mirror_map", given, p, gain=0)).sum(1)
            tilted = abs(rise) > rounding * abs(weighted(self.flat(p), theta)).sum(1)
            apex = ~theta.any(1) | (tilted & (rise < 0))
            apex &= self.symmetry == "scale" and not exact
            p[tilted], bad = nan, (bad | tilted) & ~apex
            p = self._representative(p, theta, given)
            p[apex] = 0
        return p, bad & ~np.isnan(theta).any(1) if bad.any() else bad

    def _solved(self, theta: Array, given: Given, exact: bool, message: str) -> Array:
        p, bad = self._maximiser(theta, given, exact)
        refuse(bad, message)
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
        solved = partial(self._solved, given=given, exact=True, message=message)
        return self.closed("inverse", given, solved, theta)

    def primal(self, theta: Array, given: Given) -> Array:
        solved = partial(self._solved, given=given, exact=False, message=_NO_MAXIMISER)
        return self.closed("inverse", given, solved, theta)

    def subgradient(self, theta: Array, given: Given) -> Array:
        """Of the conjugate: `primal`, with NaN in the rows that have no maximiser."""

        def solved(theta: Array) -> Array:
            p, bad = self._maximiser(theta, given, False)
            p[bad] = nan
            return p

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
            if self.symmetry == "shift":
                least = _FAINT * abs(theta).max(1, keepdims=True)
                theta = np.where((abs(theta) < least) & (least < inf), 0, theta)
            p = self.subgradient(theta, given)
            height = self.height(theta, p, given)
            height[np.isnan(p[:, 0]) & ~np.isnan(theta).any(1)] = inf
            return height

        def rest(theta: Array) -> Array:
            if self.symmetry or "inverse" not in self.formulas:
                return solved(theta)
            return completed(*self._edge_height(theta, given), solved, theta)

        return self.closed("conjugate", given, rest, theta)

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
            return np.asarray(theta)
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
            refuse(np.isinf(self._start(theta, given)).any(1), _NO_MAXIMISER)
            best = self.maximise(
                newton, given, theta, start, self.flat(p) if self.symmetry else None
            )
            refuse(~best.found & ~np.isnan(theta).any(1), _NO_MAXIMISER)
            if self.symmetry == "scale":
                unit = p / abs(p).max(1, keepdims=True)
                return np.asarray(best.p * (np.vecdot(unit, p) / np.vecdot(unit, best.p))[:, None])
            return best.p + (p - best.p).mean(1, keepdims=True) if self.symmetry else best.p

        normal = p if self.symmetry == "scale" else np.full(n, float(bool(self.symmetry)))
        quick = self.ascent.solve(theta, p, normal, self.settings(n, given, False))
        return completed(*quick, carefully, p.astype(float, copy=False), theta)
