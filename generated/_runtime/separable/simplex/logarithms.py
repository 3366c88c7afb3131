# Written by bregkit; do not edit. Digest of the lines below: c12ace626df26dc40f92
# mypy: ignore-errors
"""The logarithm of a separable potential's simplex map: compiled tasks, and any row in NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import inf, nan
from typing import Any

import numpy as np

from ...arguments.arrays import Array
from ...arguments.cotangents import to_parameter
from ...arguments.parameters import Entrywise, entrywise
from ...derivatives.logarithms import FLOOR, Logarithms, below_top, root
from ...formulas.formula import Formula, Given
from ...math.elementary import log, log1p
from ...numbers.lanes import DOUBLE, Lanes
from ...numbers.real import no
from ..bands import MASKED
from ..bundles import At, Total
from ..tasks import Task
from .barrier import NEAR_ONE
from .definition import SimplexFormulas
from .maps import Scores

_MOST_MOBILE = 2.0**600  # stands for an infinite dp/dθ, which only enters in ratios


def log_simplex_map(task: Task, theta: Any, _: Any, __: Any, out: Any, closed: bool) -> None:
    """An entry that underflows without a closed form is marked with 1, and reported."""
    scores, rows = Scores(task, theta), task.rows
    if closed:
        offset = log1p(scores.rest()).where(scores.top > -inf, scores.blank + inf)
        for at in rows.each():
            at[out] = (at[scores.x] - scores.base).muladd(task["rate"], -offset)
        return
    p, rest, faint = task.buffers[11], Total(rows), rows.slot(False)
    level = scores.support(p)[-1]
    for at in rows.each(rest):
        rest.add(at, at[p], at[p] < 0.75)
    top = log1p(0 - rest.get())
    for at in rows.each(once=True):
        x, is_normal = at[p], at[p] >= task.format.tiny
        inside = (at[scores.x] - scores.base) + level > task["edge"]
        lost = (x < task.format.tiny) & inside & (scores.top > -inf) & at.present
        faint.set(faint.get() | lost)
        zero = (x - inf).where(no(lost), 1)  # NaN stays
        at[out] = log(x.where(is_normal, 1)).where(x < 0.75, top).where(is_normal, zero)
    for _ in faint.get().when(likely=False):
        task.flag(MASKED)


def log_softmax_transposed(task: Task, theta: Any, v: Any, _: Any, out: Any, closed: bool) -> None:
    """rate·(v - p·Σv). The largest entries stay out of the sums, as they would cancel."""
    scores, rows, weights = Scores(task, theta), task.rows, task.buffers[11]
    rest, ties, pull, top_pull = totals = [Total(rows) for _ in range(4)]

    def add(at: At, weight: Lanes, x: Lanes, cotangent: Lanes) -> None:
        at.prefetch(out)
        at[weights] = weight
        rest.add(at, weight, weight < 1)
        ties.add(at, weight, no(weight < 1))
        pull.add(at, cotangent, (weight < 1) & (x > -inf))
        top_pull.add(at, cotangent, no(weight < 1))

    scores.exponentials(add, totals, scores.x, v)
    others, below, above = rest.get() + (ties.get() - 1), pull.get(), top_pull.get()
    share, rate = 1 / (others + 1), task["rate"]
    mean, idle = (below + above) * share, rows.like(0).where(scores.top.equals(scores.top), nan)
    for at in rows.each():
        weight, own = at[weights], at[v]
        top = (own * others - (below + (above - own))) * share
        moved = (own - weight * mean).where(weight < 1, top) * rate
        at[out] = moved.where((at[scores.x] > -inf) & (scores.top > -inf), idle)


class Diagonal(Logarithms):
    """For θ and its map p, of one shape. The parameters broadcast against them."""

    def __init__(
        self, formulas: SimplexFormulas, theta: Array, p: Array, given: Given, axis: int
    ) -> None:
        super().__init__(p, axis)
        self.formulas, self.given, self.dtype = formulas, given, theta.dtype
        theta = theta.astype(float, copy=False)
        if not (small := (p < FLOOR) & (theta > -inf)).any():
            return
        origin, edge, ceiling = self.constants
        # Where φ' has all but reached its limit, floats cannot tell an underflow from a zero.
        low, middle = (self.at(formulas.lift, np.float64(x)) for x in (FLOOR, 0.5))
        if not (small := small & ~(low - edge < 2.0**-52 * (middle - edge))).any():
            return
        theta = below_top(theta, axis)
        if np.ndim(origin):
            theta = theta - (origin - self.total(np.where(self.largest(p), origin, 0)))
        is_normal = p >= FLOOR
        slopes = self.at(formulas.lift, np.where(is_normal, np.nextafter(p, 0), 0.5))
        threshold, small = self.threshold(theta, slopes), small & (theta > -inf)
        lone = (ceiling == inf) & (self.total(is_normal) == 1) & (self.total(small) > 0)
        self.refine(theta, threshold, small & ~lone & (theta - threshold > edge))
        if lone.any():
            self.faint |= (small := small & lone)
            self.logs[small] = self._at_barrier(theta, lone & is_normal, small)[small]
            self.p = np.where(small, np.exp(self.logs), self.p)

    @cached_property
    def constants(self) -> list[Any]:
        """The origin of the levels; and the levels at which an entry is 0, and 1."""
        formula = self.formulas.constants
        return [formula.apply((np.float64(k),), self.given, -1, False) for k in range(3)]

    def at(self, formula: Formula, *arrays: Any, where: Array | None = None) -> Any:
        """If the arrays hold only the entries `where`, so must the parameters."""
        given = [*self.given]
        if len(formula.parameters) > len(given):  # the edge, and a parameter must be finite
            edge = np.maximum(self.constants[1], -DOUBLE.huge)
            given.append(entrywise(edge) if np.ndim(edge) else float(edge))
        for k, x in enumerate(given):
            if where is not None and type(x) is Entrywise:
                given[k] = entrywise(np.broadcast_to(x, where.shape)[where])
        return formula.apply(arrays, given, -1, False)

    def tail(self, name: str, u: Array, where: Array, end: float = 0) -> Any:
        """With the `end` 1, it is for pᵢ = 1 - eᵘ."""
        return self.at(getattr(self.formulas.tail, name), u, np.float64(end), where=where)

    def _log_total(self, logs: Array) -> Any:
        top = logs.max(self.axis, keepdims=True, initial=-DOUBLE.huge)
        return top + np.log(self.total(np.exp(logs - top)))

    def _at_barrier(self, theta: Array, top: Array, small: Array) -> Any:
        """The logarithms where φ' is infinite at 1, and all entries but the `top` one underflow.

        That of their sum sets the top's slope, and so their own: it is a fixed point.
        """

        def spread(x: Array, where: Array, filler: float) -> Array:
            whole = np.full(where.shape, filler, float)
            whole[where] = x
            return whole

        def others(total: Array) -> Array:
            threshold = self.total(spread(theta[top] - self.tail("slope", total, top, 1), top, 0))
            # NaN stands for an entry that would be far above the floor.
            u = np.nan_to_num(self.solved(theta, threshold, small), nan=np.log(FLOOR) / 2)
            return spread(u, small, -inf)

        def excess(total: Array) -> tuple[Array, Array]:
            found = self._log_total(logs := others(total))
            rates = np.exp(logs - found)[small] / self.tail("rate", logs[small], small)
            rise = self.total(spread(rates, small, 0))
            found, rise = (np.broadcast_to(x, top.shape)[top] for x in (found, rise))
            rate = 1 - rise * self.tail("rate", total, top, 1)
            # Where it is steep, a short step does not mean that the root is near.
            return total - found, np.where((rate > 64) & (abs(total - found) > 2.0**-20), nan, rate)

        logs = others(total := np.fmax(root(excess, np.zeros(top.sum())), -DOUBLE.huge))
        return (logs - self._log_total(logs)) + self.total(spread(total, top, 0))

    @cached_property
    def walled(self) -> tuple[Array, Array]:
        """The entries next to an infinite slope at 1, and each row's log(1 - p) for those."""
        near = self.p > NEAR_ONE
        if not self.formulas.barrier or not (near := near & (self.constants[2] == inf)).any():
            return np.zeros(near.shape, bool), np.zeros(())
        total = self._log_total(np.where(near, -inf, self.logs))
        return near & (total > -inf), np.where((self.total(near) > 0) & (total > -inf), total, 0)

    def _far(self, formula: Formula, values: Array, faint: Array) -> Array:
        """`values`, with a formula of the tail where p itself has too few digits."""
        near, total = self.walled
        for end, where, u in ((0.0, faint, self.logs), (1.0, near, total)):
            if where.any():
                own = np.broadcast_to(u, where.shape)[where]
                values[where] = self.at(formula, own, np.float64(end), where=where)
        return values

    def transposed(self, v: Array) -> Array:
        """w - s·Σw/Σs, for s = dp/dθ and w = v·s/p."""
        p, (near, total), is_normal = self.p, self.walled, self.p >= FLOOR
        s = self.at(self.formulas.mobility, np.where(is_normal & ~near, p, 0.5))
        s = np.where(is_normal, np.minimum(s, _MOST_MOBILE), 0)
        faint = self.faint | (is_normal & (s < FLOOR) & (p < 2.0**-100))
        ratios = np.where(is_normal, s / p, 0)
        if faint.any() or near.any():
            inverse = abs(1 / self._far(self.formulas.tail.rate, np.ones(p.shape), faint))
            ratios = np.where(faint, inverse, np.where(near, inverse * np.exp(total) / p, ratios))
            # Next to a barrier every s may underflow, so they count in units of 1 - p.
            s = np.where(faint, np.exp(self.logs - total) * inverse, s / np.exp(total).clip(FLOOR))
            s = np.where(near, inverse, s)
        w, mobility = v * ratios, self.total(s)
        shares = s / np.where(mobility > 0, mobility, 1)
        return self.balanced(w - shares * self.total(w), self.largest(s))

    def to_theta(self, cotangent: Array) -> Array:
        return cotangent.astype(self.dtype, copy=False)

    def by_parameters(self, chosen: Sequence[int], cotangent: Array) -> list[Any]:
        p, found = np.where((self.p >= FLOOR) & ~self.walled[0], self.p, 0.5), []
        for k in chosen:
            usual, far = self.formulas.tail.changes[k]
            change = self._far(far, self.at(usual, p), self.faint)
            found.append(to_parameter(cotangent, change, self.given[k]))
        return found

    def by_knots(self, knots: Any, chosen: Sequence[int], v: Array) -> Any:
        p = np.where(self.logs > -inf, np.maximum(self.p, FLOOR), 0)
        return knots.by_parameters(self.given, p, self.axis, chosen, np.where(p > 0, v / p, 0))
