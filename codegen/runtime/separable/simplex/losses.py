"""The tasks that give a number for each row: the maximum on the simplex, and its loss."""

from collections.abc import Iterator
from math import inf
from typing import Any

from ...arguments.targets import NEAR_CAP
from ...math.elementary import log1p
from ...numbers.lanes import Lanes
from ...numbers.real import Truth, no
from ..bundles import At, Total
from ..tasks import Task
from .caps import left_by
from .maps import Scores, Solution
from .sieve import Sieve
from .target import Target


def _easy(task: Task) -> Lanes:
    """The p that a stage is given in the lanes that do not count."""
    return task["full"] * 0.5


def simplex_conjugate(task: Task, theta: Any, _: Any, __: Any, out: Any, closed: bool) -> None:
    """The largest entries' caps are kept out of each sum, so that a tail keeps its digits."""
    scores, rows = Scores(task, theta), task.rows
    if closed:
        value = log1p(scores.rest()) * task["mass"] / task["rate"] - task["at_1"]
        zeros = task["n"] - 1
    else:
        (rows, x, p, level), (given, values, excesses) = scores.support(), task.buffers[:3]
        for at in rows.each():
            at[given] = at[p].where(at[p] > 0, _easy(task))
        task.climb("potential", rows, given, given, values, excesses)
        total, rest, ones, count = (Total(rows) for _ in range(4))
        for at in rows.each(total, rest, ones, count):
            share, one = at[p], rows.like(1).where(at[p] > task["cap"] * 0.5, 0)
            total.add(at, (at[x] - scores.base) * share - at[values], share > 0)
            rest.add(at, share - one * task["cap"])
            ones.add(at, one)
            count.add(at, rows.like(1), share > 0)
        # The Lagrangian is stationary, so what the rounding of the largest p lost comes back.
        surplus, zeros = rest.get() - left_by(task, ones.get()), task["n"] - count.get()
        value = total.get() + ((level + task["origin"]) * surplus).where(abs(surplus) > 0, 0)
    value = value - (zeros * task["at_0"]).where(zeros > 0, 0)
    rows.single()[out] = scores.top.muladd(task["mass"], value)


class _Loss:
    """Σ φ(y) - φ(p) - φ'(p)(y - p), with the slope that θ tells in place of φ'(p).

    That is D(y‖p), which does not cancel, and a further term where p is at an end or a kink.
    """

    def __init__(self, task: Task, theta: Any, y: Any, closed: bool) -> None:
        self.task, self.rows, self.y, self.closed = task, task.rows, y, closed
        self.solution = Solution(task, theta, task.buffers[11], closed)
        self.edge, self.ceiling, self.full = task["edge"], task["ceiling"], task["full"]

    def slope(self, x: Lanes, level: Lanes) -> Any:
        return (x - self.solution.base) + level

    def is_blurred(self, y: Lanes, p: Lanes, x: Lanes | None) -> Truth:
        """Whether p hides the tangent: it may have underflowed, or be at a kink or a barrier."""
        low = (p < self.task.format.tiny) & no(y.equals(0))
        if x is None:  # a softmax
            return low
        is_inside = self.slope(x, self.solution.level()) > self.edge
        low = low & ((p > 0) | self.edge.equals(-inf) | is_inside)
        high = (p >= NEAR_CAP * self.task["cap"]) & (self.task["walled"] > 0)
        kink = (p > 0) & (self.task["kinked"] > 0)
        return (low | high | kink) & no(y.equals(p))

    def usual(self) -> tuple[Lanes, Truth]:
        """(the terms that are not blurred, whether any is)"""
        task, rows, solution, closed = self.task, self.rows, self.solution, self.closed
        targets, shares, values, excesses, notes = task.buffers[:5]
        sieve, ends = Sieve(rows, notes), Total(rows)
        columns = [(self.y, targets, 0.0), (solution.target, shares, 0.0)]
        if closed:  # D(0‖p) = p/rate

            def visit(at: At, weight: Lanes, y: Lanes) -> None:
                ends.add(at, weight, y <= 0)
                sieve.note(at, no(y.equals(0)))

            solution.weigh(visit, [ends], self.y)
        else:
            columns.append((solution.x, values, 0))
            for at in rows.each():
                at.prefetch(self.y, rows_on=1)
                sieve.note(at, no(at[self.y].equals(0) & at[solution.target].equals(0)))
        kept, given, stored, *x = sieve.fold(columns)
        self.target = Target(task, kept, given)
        blurred = rows.slot(False)
        for at in kept.each(*[ends] * (not closed)):
            y, p = self.target.entry(at[given]), solution.p(at[stored])
            hidden = self.is_blurred(y, p, None if closed else at[x[0]])
            blurred.set(blurred.get() | hidden)
            idle = y.equals(0 if closed else p) | hidden
            if not closed:
                end = self.edge.where(p < self.full, self.ceiling)
                gap = end - self.slope(at[x[0]], solution.level())
                ends.add(
                    at, (gap * (y - p)).at_least(0), (p.equals(0) | (p >= self.full)) & no(idle)
                )
            at[targets], at[shares] = y.where(no(idle), _easy(task)), p.where(no(idle), _easy(task))
        task.climb("divergence", kept, targets, shares, values, excesses, summed=True)
        for at in kept.each(total := Total(kept)):
            total.add(at, at[values])
        loss = total.get() + (solution.p(ends.get()) / task["rate"] if closed else ends.get())
        return loss, blurred.get()

    def blurred(self) -> Lanes:
        """Through D(y‖p) where that is finite, and otherwise as the formula stands."""
        task, rows, level = self.task, self.rows, self.solution.level()
        targets, shares, excesses, gaps, slopes, high, low = task.buffers[:6] + task.buffers[7:8]

        def entries(*totals: Total) -> Iterator[tuple[At, Lanes, Lanes, Truth]]:
            for at in rows.each(*totals):
                y, p = self.target.entry(at[self.y]), self.solution.p(at[self.solution.target])
                yield at, y, p, self.is_blurred(y, p, None if self.closed else at[self.solution.x])

        for at, y, p, hidden in entries():
            at[targets], at[shares] = y.where(hidden, _easy(task)), p.where(hidden, _easy(task))
        task.climb("divergence", rows, targets, shares, gaps, excesses)
        task.climb("lift", rows, shares, shares, slopes, excesses)
        task.climb("potential", rows, targets, targets, high, excesses)
        task.climb("potential", rows, shares, shares, low, excesses)
        for at, y, p, hidden in entries(total := Total(rows)):
            slope = self.slope(at[self.solution.x], level)
            gap = at[gaps] + (at[slopes] - slope) * (y - p)
            direct = at[high] - at[low] - (task["origin"] + slope) * (y - p)
            total.add(at, gap.where((abs(gap) < inf) & (p > 0), direct).at_least(0), hidden)
        return total.get()


def fenchel_young_loss(task: Task, theta: Any, y: Any, _: Any, out: Any, closed: bool) -> None:
    terms = _Loss(task, theta, y, closed)
    usual, blurred = terms.usual()
    loss = usual.cell()
    for _ in blurred.when(likely=False):
        loss.set(loss.get() + terms.blurred())
    task.rows.single()[out] = loss.get()
