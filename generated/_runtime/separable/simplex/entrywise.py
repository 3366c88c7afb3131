# Written by bregkit; do not edit. Digest of the lines below: 4183e8dc2298b124909d
# mypy: ignore-errors
"""The functions of the simplex where each entry has its own parameters, and so its own φ.

The compiled search keeps one set of constants for a whole call. This one runs in NumPy, in float64,
on all rows at once, and evaluates the same formulas with their parameters as operands.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...arguments.arrays import Array
from ...arguments.cotangents import weighted
from ...arguments.parameters import NotEntrywise, entrywise
from ...arguments.targets import on_simplex
from ...formulas.formula import Formula, Given
from ...numbers.lanes import DOUBLE
from .constants import ROUNDING, Constants, crowded
from .definition import SimplexFormulas

_CLOSE = 2.0**-51  # a sum within this share of the mass is right but for its rounding
_MOST_STEPS = 600  # at worst, every other step halves the bracket, and every fourth by rank


def _halfway_in_rank(a: Array, b: Array) -> Array:
    """The float with as many floats between it and a as between it and b."""

    def ranked(bits: Array) -> Array:  # its own inverse
        return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)

    return ranked((ranked(a.view(np.int64)) >> 1) + (ranked(b.view(np.int64)) >> 1)).view(float)


def _bracket(f: Callable[[Array, Array], Array], lo: Array, hi: Array) -> tuple[Array, Array]:
    """For increasing functions f(which, t): equal ends at a root, or the two floats around it.

    As in Brent's method, a secant step must be under half of the step before the last.
    """
    rows, lo, hi = np.arange(len(lo)), lo.copy(), hi.copy()
    a, b, at_a, at_b = lo.copy(), hi.copy(), f(rows, lo), f(rows, hi)
    last = before = np.full(len(lo), np.inf)
    hi[:] = np.where(at_a >= -_CLOSE, a, b)
    lo[:] = np.where(at_b <= _CLOSE, hi, a)
    for k in range(_MOST_STEPS):
        left = np.nextafter(lo[rows], np.inf) < hi[rows]
        rows, a, b, at_a, at_b, last, before = (
            x[left] for x in (rows, a, b, at_a, at_b, last, before)
        )
        if not len(rows):
            return lo, hi
        low, high = lo[rows], hi[rows]
        t = b - (b - a) * (at_b / (at_b - at_a))
        good = (low <= t) & (t <= high) & (abs(t - b) < before / 2) & np.isfinite(at_a)
        t = np.where(good, t, low / 2 + high / 2 if k % 4 < 3 else _halfway_in_rank(low, high))
        t = t.clip(np.nextafter(low, np.inf), np.nextafter(high, -np.inf))
        a, at_a, b, at_b, last, before = b, at_b, t, f(rows, t), abs(t - b), last
        lo[rows], hi[rows] = np.where(at_b <= _CLOSE, t, low), np.where(at_b >= -_CLOSE, t, high)
    raise FloatingPointError("no threshold was found")


class Rows:
    """A batch of this `shape` as a table of rows, with its parameters."""

    def __init__(
        self, simplex: SimplexFormulas, shape: tuple[int, ...], given: Given, axis: int
    ) -> None:
        self.simplex, self.shape, self.axis = simplex, shape, axis
        self.batch = np.moveaxis(np.broadcast_to(0, shape), axis, -1).shape[:-1]
        self.known, self.mass = (known := Constants(simplex, given)), simplex.mass
        self.origin, self.whole, self.is_capped = known.origin, known.given, known.capped.any()
        if known.walled.any():
            raise NotEntrywise(
                "where φ' is infinite at the upper end of the domain, the simplex takes one value "
                "a row"
            )
        self.ceiling, self.full, self.end = (
            self.table(np.asarray(x)) for x in (known.ceiling, known.full, known.end)
        )
        self.given = [entrywise(self.table(np.asarray(x))) for x in self.whole]

    def table(self, x: Array) -> Array:
        """Rows along the last axis; a lone row if they are all the same."""
        x = np.moveaxis(x[(None,) * (len(self.shape) - x.ndim)], self.axis, -1)
        rows = x if x.size == x.shape[-1] else np.broadcast_to(x, (*self.batch, x.shape[-1]))
        return np.ascontiguousarray(rows, float).reshape(-1, x.shape[-1])

    def shaped(self, table: Array) -> Array:
        if table.ndim == 1:
            return table.reshape(self.batch)
        return np.moveaxis(table.reshape(*self.batch, table.shape[1]), -1, self.axis)

    def at(self, formula: Formula, *arrays: Array, rows: Array | None = None) -> Array:
        given = self.given[: len(formula.parameters)]
        given = [x if rows is None or len(x) == 1 else x[rows] for x in given]
        return formula.apply(arrays, given, -1, False)

    def point(self, x: Array) -> Array:
        """As `table`. In float32, the domain's end may have been rounded up."""
        p = self.table(x)
        return np.where(p == self.end.astype(x.dtype), self.end, p) if self.simplex.cap else p

    def _holds(self, entries: Array) -> Array:
        """Whether these entries of each row can hold the mass."""
        room = np.where(entries, self.full, 0).sum(1, keepdims=True)
        return np.asarray(room >= self.mass * (1 - ROUNDING))

    def _first(self, levels: Array) -> Any:
        """The entry that completes the mass, if each is full at its level and empty below it."""
        if not self.is_capped:
            return levels.argmin(1)[:, None]
        order = levels.argsort(1)
        room = np.take_along_axis(np.broadcast_to(self.full, order.shape), order, 1).cumsum(1)
        # These sums round more than that of `_holds`, which has the last word.
        need = np.minimum(self.mass * (1 - ROUNDING), room[:, -1:])
        last = (levels < np.inf).sum(1, keepdims=True) - 1
        return np.take_along_axis(order, np.minimum((room < need).sum(1, keepdims=True), last), 1)

    def maximise(self, scores: Array, origin: Array) -> tuple[Array, Array, Array]:
        """(p, x, t): on the support, φ'(p) less its origin is x + t. Spoilt rows have x = 0."""
        top, ceiling = scores.max(1, keepdims=True), self.ceiling
        is_usual = np.isfinite(top)
        if self.is_capped:
            if ((top > -np.inf) & ~self._holds(scores > -np.inf)).any():
                raise crowded(self.mass)
            is_usual |= (top == np.inf) & ~self._holds(scores == np.inf)
        scores = np.where(is_usual, scores, np.where(scores < top, -np.inf, 0))
        full = origin + ceiling
        full = full - full.min(1, keepdims=True)
        # Levels count from that entry. A first guess at it keeps an offset from rounding `full`.
        first = self._first(full - (scores - np.take_along_axis(scores, self._first(-scores), 1)))

        def from_first(x: Array) -> Array:
            return np.asarray(x - np.take_along_axis(np.broadcast_to(x, scores.shape), first, 1))

        x = from_first(scores) - from_first(origin)

        def response(rows: Array, t: Array) -> Array:
            return self.at(self.simplex.response, x[rows], t[:, None], rows=rows)

        even = self.at(self.simplex.lift, np.minimum(self.mass / x.shape[1], self.full))
        lo, hi = _bracket(
            lambda rows, t: np.log(response(rows, t).sum(1) / self.mass),
            (even - x).min(1).clip(-DOUBLE.huge),
            np.take_along_axis(ceiling - x, first, 1)[:, 0],
        )
        p = response(np.arange(len(x)), hi)
        if len(rows := np.flatnonzero(lo < hi)):  # each entry lies between its values at the ends
            least = response(rows, lo[rows])
            rise = p[rows] - least
            p[rows] = least + rise * ((self.mass - least.sum(1)) / rise.sum(1))[:, None]
        # Dividing by a sum that is right but for its rounding would move an entry off its kink.
        total, largest = p.sum(1, keepdims=True) / self.mass, p.max(1, keepdims=True) / self.mass
        is_off = (abs(total - 1) > 4 * _CLOSE) | (largest >= total.clip(max=1))
        is_full = (x + hi[:, None] >= ceiling) & self.is_capped
        return np.where(is_full, self.full, p / np.where(is_off, total, 1)), x, hi[:, None]

    def pull_back(self, p: Array, v: Array) -> Array:
        """s·(v - Σsv/Σs), for s = dp/dθ, as in `tangent.pull_back`."""
        s = np.where(p > 0, self.at(self.simplex.mobility, np.where(p > 0, p, self.full / 2)), 0)
        gaps = v - np.take_along_axis(v, s.argmax(1)[:, None], 1)
        terms = np.where(s > 0, weighted(gaps, s), 0)
        shares = np.where(s < np.inf, s / s.sum(1, keepdims=True), 1)
        moved = np.where(s > 0, terms - shares * terms.sum(1, keepdims=True), 0)
        return np.where(np.isnan(p).any(1, keepdims=True), np.nan, moved)

    def conjugate(self, theta: Array, p: Array, slopes: Array) -> Array:
        """The Lagrangian, in which the rounding of p has no effect of the first order."""
        k, rest = p.argmax(1)[:, None], p.copy()
        np.put_along_axis(rest, k, 0, 1)
        top, slope, most = (np.take_along_axis(x, k, 1) for x in (theta, slopes, p))
        missing = (self.mass - most) - rest.sum(1, keepdims=True)
        terms = weighted(rest, theta - top) - self.at(self.simplex.potential, p)
        value = self.mass * top + (terms.sum(1, keepdims=True) - weighted(missing, slope))
        return np.where(np.isfinite(top), value, top)[:, 0]

    def loss(self, y: Array, p: Array, levels: Array) -> Array:
        """D(y‖p), plus what the entries that rest at an end or on a kink hold back."""
        simplex = self.simplex
        held = weighted(y - p, self.at(simplex.lift, p) - levels)
        terms = self.at(simplex.divergence, y, p) + held
        # A vertical tangent, or an entry that has underflowed, leaves only the definition.
        change = self.at(simplex.potential, y) - self.at(simplex.potential, p)
        direct = change - weighted(y - p, levels + self.table(self.origin))
        is_lost = ~np.isfinite(terms) | ((p > 0) & (p < DOUBLE.tiny) & (y > 0))
        return np.asarray(np.where(is_lost, np.where(y == p, 0, direct), terms).sum(1).clip(0))


def _stepped(rows: Rows, p: Array, g: Array, step: Any) -> Array:
    """The dual coordinates after a step, less a constant that would swallow those of p."""
    lift = rows.table(rows.simplex.lift.apply((rows.shaped(rows.point(p)),), rows.whole, -1, False))
    g, step = rows.table(g), rows.table(np.asarray(step))
    pivot = np.take_along_axis(g, (lift + step * g).argmax(1)[:, None], 1)
    return np.asarray(lift + weighted(step, g - np.where(np.isfinite(pivot), pivot, 0)))


def run(
    simplex: SimplexFormulas, name: str, arrays: Sequence[Array], given: Given, axis: int, step: Any
) -> tuple[Array, int]:
    """The result of the function `name`, and whether some row is wholly masked."""
    shape = np.broadcast_shapes(*map(np.shape, (*arrays[:2], *given, step)))
    if not shape[axis]:
        raise ValueError("a row of the simplex needs from 1 to 2**31 - 1 entries, not 0")
    rows, first = Rows(simplex, shape, given, axis), np.broadcast_to(arrays[0], shape)
    dtype = arrays[0].dtype
    if name == "pull_back":
        moved = rows.pull_back(rows.point(first), rows.table(np.broadcast_to(arrays[1], shape)))
        return rows.shaped(moved).astype(dtype, copy=False), False
    if name in ("project", "mirror_step"):
        if rows.table(np.asarray(step)).shape[1] > 1:
            raise NotEntrywise("a step on the simplex is one number a row")
        g = np.broadcast_to(arrays[1] if name == "mirror_step" else 0.0, shape)
        scores, origin = _stepped(rows, first, g, step), np.zeros((1, 1))
    else:
        scores, origin = rows.table(first), rows.table(rows.origin)
    top = scores.max(1)
    p, x, t = rows.maximise(scores, origin)
    if name in ("fenchel_young_loss", "residual"):
        y = np.broadcast_to(arrays[1], shape)
        y = rows.point(on_simplex("y", y, axis, simplex.mass, rows.known.end))
        result = p - y if name == "residual" else rows.loss(y, p, x + t)
    else:
        result = rows.conjugate(scores, p, x + t + origin) if name == "simplex_conjugate" else p
    if arrays[2:]:  # a cotangent for each row
        result *= rows.table(arrays[2])
    result[top == -np.inf], result[np.isnan(top)] = 0, np.nan
    return rows.shaped(result).astype(dtype, copy=False), bool((top == -np.inf).any())
