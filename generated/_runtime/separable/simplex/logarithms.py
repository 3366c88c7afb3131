# Written by bregkit; do not edit. Digest of the lines below: 0ca55b993b15c9ad6287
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
from ...arguments.targets import NEAR_CAP
from ...derivatives.logarithms import FLOOR, Logarithms, below_top, root
from ...formulas.formula import Formula, Given
from ...math.elementary import log, log1p
from ...numbers.lanes import DOUBLE, Lanes, Slot
from ...numbers.real import Truth, no, when
from ..bands import MASKED
from ..bundles import At, Total
from ..tasks import Task
from .constants import Constants, constants
from .definition import SimplexFormulas
from .maps import Scores
from .threshold import Responses

_HIGH = 0.75  # from here on, 1 - p is less exact than p
_MOST_MOBILE = 2.0**600  # stands for an infinite dp/dθ, which only enters in ratios


class _NextToOne:
    """What the entries next to 1 lack of it, where the small entries show that."""

    def __init__(self, task: Task, scores: Scores, p: Any) -> None:
        self.task, self.scores, self.p, rows = task, scores, p, task.rows
        rest, self.ties, self.is_known = Total(rows), rows.slot(1), rows.slot(True)
        for at in rows.each(rest):
            rest.add(at, at[p], at[p] < _HIGH)
        self.lack = Slot(rest.get())
        for _ in when(no(task["mass"].equals(1))):
            count, ties, short = totals = [Total(rows) for _ in range(3)]
            for at in rows.each(*totals):
                count.add(at, rows.like(1), at[p] >= _HIGH)
                ties.add(at, rows.like(1), self.leads(at))
                short.add(at, abs(at[p] - 1), (at[p] >= _HIGH) & no(self.leads(at)))
            is_whole = count.get().equals(task["mass"])
            self.lack.update(no(is_whole), rows.like(inf))
            self.ties.set(ties.get())
            self.is_known.set(is_whole & short.get().equals(0))

    def leads(self, at: At) -> Truth:
        """The entries from which levels count. They lack it all, if the others are exactly 1."""
        return (at[self.p] >= _HIGH) & at[self.scores.x].equals(self.scores.base)

    def at_barrier(self, level: Lanes, out: Any) -> None:
        """Where φ' is infinite at 1, each of several entries has its own formula for it."""
        task, rows, headroom = self.task, self.task.rows, self.task.buffers[7]
        walled = (task["walled"] > 0) & task["cap"].equals(1) & (task["rank"] > 1)

        def is_high(at: At) -> Truth:
            return walled & (at[self.p] >= _HIGH)

        for _ in when(walled):
            responses = Responses(task, rows, self.scores.x)
            responses.evaluate("headroom", self.scores.base, level, headroom, is_high)
            for at in rows.each(once=True):
                lack = at[headroom].at_most(self.lack.get()).where(is_high(at), 0)
                at[out] = log1p(0 - lack).where(is_high(at), at[out])


def log_simplex_map(task: Task, theta: Any, _: Any, __: Any, out: Any, closed: bool) -> None:
    """An entry that underflows without a closed form is marked with +inf, and reported."""
    scores, rows = Scores(task, theta), task.rows
    if closed:
        offset = log1p(scores.rest()) - task["log_mass"]
        offset = offset.where(scores.top > -inf, scores.blank + inf)
        for at in rows.each():
            at[out] = (at[scores.x] - scores.base).muladd(task["rate"], -offset)
        return
    p, faint = task.buffers[11], rows.slot(False)
    level = scores.support(p)[-1]
    high = _NextToOne(task, scores, p)
    top = log1p(0 - (high.lack.get() / high.ties.get()).where(high.is_known.get(), 0))
    for at in rows.each(once=True):
        x, is_normal = at[p], at[p] >= task.format.tiny
        inside = (at[scores.x] - scores.base) + level > task["edge"]
        lost = (x < task.format.tiny) & inside & (scores.top > -inf) & at.present
        faint.set(faint.get() | lost)
        zero = (x - inf).where(no(lost), inf)  # NaN stays
        found = top.where(high.leads(at) & high.is_known.get(), log(x.where(is_normal, 1)))
        at[out] = found.where(is_normal, zero)
    high.at_barrier(level, out)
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


def _spread(x: Array, where: Array, filler: float) -> Array:
    whole = np.full(where.shape, filler, float)
    whole[where] = x
    return whole


class Diagonal(Logarithms):
    """For θ and its map p, of one shape. The parameters broadcast against them."""

    def __init__(
        self, formulas: SimplexFormulas, theta: Array, p: Array, given: Given, axis: int
    ) -> None:
        super().__init__(p, axis)
        self.formulas, self.given, self.dtype = formulas, given, theta.dtype
        self.theta, self.is_normal = theta.astype(float, copy=False), p >= FLOOR
        if not (small := (p < FLOOR) & (theta > -inf)).any():
            return
        known = self.known
        # Where φ' has all but reached its limit, floats cannot tell an underflow from a zero.
        low, middle = (self.at(formulas.lift, np.float64(x)) for x in (FLOOR, known.full / 2))
        if not (small := small & ~(low - known.edge < 2.0**-52 * (middle - known.edge))).any():
            return
        theta, threshold = self.scores, self.tau
        small = small & (theta > -inf)
        lone = known.walled & self._are_all(self.is_normal) & (self.total(small) > 0)
        self.refine(theta, threshold, small & ~lone & (theta - threshold > known.edge))
        if lone.any():
            self.faint |= (small := small & lone)
            logs, threshold = self._at_barrier(theta, lone & self.is_normal, small)
            self.logs[small], self.tau = logs[small], np.where(lone, threshold, self.tau)
            self.p = np.where(small, np.exp(self.logs), self.p)

    @cached_property
    def known(self) -> Constants:
        return constants(self.formulas, self.given)

    def _are_all(self, entries: Array) -> Any:
        """Whether these entries of a row would have just the mass, if each were at the cap."""
        return (self.total(entries) == self.known.whole) & (self.known.leftover == 0)

    @cached_property
    def scores(self) -> Any:
        """θ less a constant for each row, and less each entry's origin of the levels."""
        theta, origin = self.theta, self.known.origin
        if self.known.capped.any():  # the largest may be any distance above the threshold
            least = np.where(self.is_normal, theta, inf).min(self.axis, keepdims=True)
            theta = np.where(theta == least, 0, theta - least)
        else:
            theta = below_top(theta, self.axis)
        if np.ndim(origin):
            theta = theta - (origin - self.total(np.where(self.largest(self.p), origin, 0)))
        return theta

    @cached_property
    def tau(self) -> Any:
        """The threshold of `scores`."""
        below = np.where(self.is_normal, np.nextafter(self.p, 0), self.known.full / 2)
        return self.threshold(self.scores, self.at(self.formulas.lift, below))

    def value(self) -> Array:
        """As in `_NextToOne`."""
        mass, high = self.formulas.mass, self.p >= _HIGH
        if mass == 1:
            return super().value()
        least = np.where(high, self.theta, inf).min(self.axis, keepdims=True)
        leads = high & (self.theta == least)
        own = np.where(leads, self.p, inf).min(self.axis, keepdims=True)
        is_known = self.total(high & (self.p != np.where(leads, own, 1))) == 0
        lack = self.total(np.where(high, 0, self.p)) / self.total(leads)
        logs = np.where(
            leads & is_known & (self.total(high) == mass), np.log1p(0 - lack), self.logs
        )
        near, headroom = self.walled
        return np.where(near & (self.known.cap == 1), np.log1p(-np.exp(headroom)), logs)

    def at(self, formula: Formula, *arrays: Any, where: Array | None = None) -> Any:
        """If the arrays hold only the entries `where`, so must the parameters."""
        given = [*(self.known.given if len(formula.parameters) > len(self.given) else self.given)]
        for k, x in enumerate(given):
            if where is not None and type(x) is Entrywise:
                given[k] = entrywise(np.broadcast_to(x, where.shape)[where])
        return formula.apply(arrays, given, -1, False)

    def tail(self, name: str, u: Array, where: Array, end: float = 0) -> Any:
        """With the `end` 1, it is for pᵢ = cap - eᵘ."""
        return self.at(getattr(self.formulas.tail, name), u, np.float64(end), where=where)

    def _log_total(self, logs: Array) -> Any:
        top = logs.max(self.axis, keepdims=True, initial=-DOUBLE.huge)
        return top + np.log(self.total(np.exp(logs - top)))

    def _headroom(self, levels: Array, where: Array) -> Array:
        """log(cap - p) for the entries `where`, and -inf for the others."""
        assert self.formulas.headroom
        found = self.at(self.formulas.headroom, levels[where], np.float64(0), where=where)
        logs = _spread(np.log(found), where, -inf)
        if (far := where & (logs < np.log(FLOOR)) & (levels < inf)).any():
            own = levels[far]
            logs[far] = root(
                lambda u: (own - self.tail("slope", u, far, 1), -self.tail("rate", u, far, 1)),
                2.0**-52 * abs(own),
            )
        return logs

    def _at_barrier(self, theta: Array, top: Array, small: Array) -> tuple[Array, Array]:
        """(the logarithms, τ) where φ' is infinite at the cap, and all but the `top` underflow.

        Their sum is what the top lack of the cap. The unknown is the logarithm of the most that one
        of those lacks, which sets τ.
        """
        pivot = top & self.largest(np.where(top, -theta, -inf))
        rest = top & ~pivot

        def sides(u: Array) -> tuple[Array, Array, Array]:
            """The logarithms of the small entries and of what the top lack, and τ."""
            threshold = self.total(
                _spread(theta[pivot] - self.tail("slope", u, pivot, 1), pivot, 0)
            )
            # NaN stands for an entry that would be far above the floor.
            logs = np.nan_to_num(self.solved(theta, threshold, small), nan=np.log(FLOOR) / 2)
            lacks = _spread(u, pivot, -inf)
            if rest.any():
                lacks = np.fmax(lacks, self._headroom(theta - threshold, rest))
            return _spread(logs, small, -inf), lacks, threshold

        def summed(logs: Array, end: float) -> list[Array]:
            """For each row, the logarithm of the sum, and its derivative in the level."""
            found, where = self._log_total(logs), logs > -inf
            rates = np.exp(logs - found)[where] / self.tail("rate", logs[where], where, end)
            rate = self.total(_spread(rates, where, 0))
            return [np.broadcast_to(x, pivot.shape)[pivot] for x in (found, rate)]

        def excess(u: Array) -> tuple[Array, Array]:
            logs, lacks, _ = sides(u)
            (found, rise), (total, fall) = summed(logs, 0), summed(lacks, 1)
            rate = (fall - rise) * self.tail("rate", u, pivot, 1)
            # Where it is steep, a short step does not mean that the root is near.
            return total - found, np.where((rate > 64) & (abs(total - found) > 2.0**-20), nan, rate)

        logs, lacks, threshold = sides(np.fmax(root(excess, np.zeros(pivot.sum())), -DOUBLE.huge))
        return (logs - self._log_total(logs)) + self._log_total(lacks), threshold

    @cached_property
    def walled(self) -> tuple[Array, Array]:
        """The entries next to an infinite slope at the cap, and log(cap - p) for those."""
        near = np.zeros(self.p.shape, bool)
        if self.formulas.headroom:
            near = (self.p > NEAR_CAP * self.known.cap) & self.known.walled
        if not near.any():
            return near, np.zeros(())
        logs = np.where(near, 0.0, -inf)
        if np.any(self.known.rank > 1) or np.any(self.known.leftover):
            logs = self._headroom(self.scores - self.tau, near)
        # The other entries show their sum, with more digits than τ does.
        exact = (logs - self._log_total(logs)) + self._log_total(np.where(near, -inf, self.logs))
        logs = np.where(self._are_all(near), exact, logs)
        return logs > -inf, logs

    def _far(self, formula: Formula, values: Array, faint: Array) -> Array:
        """`values`, with a formula of the tail where p itself has too few digits."""
        for end, where, u in ((0.0, faint, self.logs), (1.0, *self.walled)):
            if where.any():
                values[where] = self.at(formula, u[where], np.float64(end), where=where)
        return values

    def transposed(self, v: Array) -> Array:
        """w - s·Σw/Σs, for s = dp/dθ and w = v·s/p."""
        p, (near, headroom), is_normal = self.p, self.walled, self.p >= FLOOR
        s = self.at(self.formulas.mobility, np.where(is_normal & ~near, p, self.known.full / 2))
        s = np.where(is_normal, np.minimum(s, _MOST_MOBILE), 0)
        faint = self.faint | (is_normal & (s < FLOOR) & (p < 2.0**-100))
        ratios = np.where(is_normal, s / p, 0)
        if faint.any() or near.any():
            inverse = abs(1 / self._far(self.formulas.tail.rate, np.ones(p.shape), faint))
            logs = np.where(near, headroom, self.logs)
            ratios = np.where(faint, inverse, np.where(near, inverse * np.exp(logs) / p, ratios))
            # Next to a barrier every s may underflow, so they count in units of their sum.
            unit = np.where(self.total(near) > 0, self._log_total(logs), 0)
            s = np.where(faint | near, np.exp(logs - unit) * inverse, s / np.exp(unit).clip(FLOOR))
        w, mobility = v * ratios, self.total(s)
        shares = s / np.where(mobility > 0, mobility, 1)
        return self.balanced(w - shares * self.total(w), self.largest(s))

    def to_theta(self, cotangent: Array) -> Array:
        return cotangent.astype(self.dtype, copy=False)

    def by_parameters(self, chosen: Sequence[int], cotangent: Array) -> list[Any]:
        p, found = np.where((self.p >= FLOOR) & ~self.walled[0], self.p, self.known.full / 2), []
        for k in chosen:
            usual, far = self.formulas.tail.changes[k]
            change = self._far(far, self.at(usual, p), self.faint)
            found.append(to_parameter(cotangent, change, self.given[k]))
        return found

    def by_knots(self, knots: Any, chosen: Sequence[int], v: Array) -> Any:
        p = np.where(self.logs > -inf, np.maximum(self.p, FLOOR), 0)
        return knots.by_parameters(self.given, p, self.axis, chosen, np.where(p > 0, v / p, 0))
