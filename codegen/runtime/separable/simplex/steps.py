"""The tasks of the mirror step on the simplex, and of the projection."""

from math import inf, nan
from typing import Any

from ...math.elementary import doublings, less_ln2
from ...numbers.lanes import Lanes, Slot
from ...numbers.real import Number, Truth, no, when
from ..bundles import At, Peak, Total
from ..tasks import Task
from .maps import Scores, blank, grown


class _Pushes:
    """step·g, less a common offset: that has no effect, so it must not round the slopes."""

    def __init__(self, task: Task, g: Any, moving: bool) -> None:
        step, self.g, self.moving = task["step"], g, moving
        self.highest, self.lowest = Peak(task.rows), Peak(task.rows)
        self.sign, self.size = (
            step.like(1).where(step > 0, step.like(-1).where(step < 0, 0)),
            abs(step),
        )

    def signed(self, at: At) -> Lanes:
        if not self.moving:
            return self.sign.like(0)
        g = at[self.g]
        return g.like(0).where(self.sign.equals(0) & g.equals(g), g * self.sign)

    def note(self, at: At, where: Truth) -> Lanes:
        """The signed g. Its range `where` that holds decides the offset."""
        g = self.signed(at)
        self.highest.add(at, g, where)
        self.lowest.add(at, -g, where & (g > -inf))
        return g

    def centre(self, reach: Number) -> Lanes:
        """Choose the offset, and give the largest g.

        The offset makes no g larger, unless a push would otherwise be above `reach`.
        """
        best = self.highest.get()
        nearest = (-self.lowest.get()).at_least(0).at_most(best)
        offset = nearest.where((best - nearest) * self.size <= reach, best)
        self.offset = offset.where(best > -inf, 0)
        return best

    def of(self, g: Lanes) -> Lanes:
        return (g - self.offset).where(no(g.equals(self.offset)), 0) * self.size


class _Product:
    """p·exp(rate·push), normalised. A product keeps the digits that a logarithm loses.

    The weights are scaled up by a power of two, so that those that count do not underflow.
    """

    def __init__(self, task: Task, p: Any, pushes: _Pushes) -> None:
        self.task, self.rows, self.p, self.pushes, self.rate = (
            task,
            task.rows,
            p,
            pushes,
            task["rate"],
        )
        self.weights, self.bias, self.room = (
            task.buffers[0],
            task.format.bias,
            3 * task.format.bias // 4,
        )

    def _growth(self, push: Lanes, best: Lanes) -> tuple[Lanes, Lanes]:
        """(m, k) with exp(rate·push) in proportion to m·2ᵏ; k is 0 for the `best` g."""
        peak = self.pushes.of(best.where(best > -inf, 0)) * self.rate
        x = (push * self.rate).at_least(peak - 2.75 * self.bias).at_most(peak)
        k = doublings(x)
        return grown(less_ln2(x, k)), k - doublings(peak)

    def quickly(self, best: Lanes, out: Any) -> Lanes:
        """The sum of the weights, if the largest p and the largest weight are of a usual size."""
        total, pushes = Total(self.rows), self.pushes

        def weigh(x: Lanes, g: Lanes) -> list[Lanes]:
            m, k = self._growth((g * pushes.sign - pushes.offset) * pushes.size, best)
            return [x * m.doubled(k.at_least(2 - self.bias - self.room), self.room)]

        def keep(at: At, weight: Lanes) -> None:
            at.prefetch(out)
            at[self.weights] = weight
            total.add(at, weight)

        self.rows.flow([(self.p, 0), (pushes.g, 0)], weigh, keep, total)
        return total.get()

    def carefully(self, best: Lanes) -> Lanes:
        """The same or NaN. Each weight's power of two is kept apart until the largest is known."""
        rows, powers, top, total = (
            self.rows,
            self.task.buffers[1],
            Peak(self.rows),
            Total(self.rows),
        )
        for at in rows.each(once=True):
            x, push = at[self.p], self.pushes.of(self.pushes.signed(at))
            (weight, power), (m, k) = x.where(best < inf, 1).frexp(), self._growth(push, best)
            at[self.weights] = (weight * m).where(x > 0, x * m)
            at[powers] = (power + k).where(x > 0, -inf)
            top.add(at, power + k, x > 0)
        shift = self.room - top.get().at_least(-8 * self.bias)
        for at in rows.each(total):
            at[self.weights] = weight = at[self.weights].ldexp(
                (at[powers] + shift).at_least(-1.5 * self.bias)
            )
            total.add(at, weight)
        return total.get()

    def write(self, out: Any) -> None:
        task, rows, p, moving = self.task, self.rows, self.p, self.pushes.moving
        lowest, highest, total = Peak(rows), Peak(rows), Total(rows)
        for at in rows.each(total):
            if moving:
                self.pushes.note(at, at[p] > 0)
            else:
                at.prefetch(out)
            lowest.add(at, -at[p])
            highest.add(at, at[p])
            total.add(at, at[p])
        least, most = -lowest.get(), highest.get()
        if not moving:
            self.pushes.note(task.first, most > 0)
        best = self.pushes.centre(self.bias / self.rate)
        for _ in when((least < task["least"]) | (most > task["most"])):
            for end in (least, most):  # the domain is an interval
                task.of("lift", end.where(least <= most, task["full"] * 0.5))
        mass, reach = self.quickly(best, out) if moving else total.get(), 2.0 ** (self.bias // 8)
        unit = 2.0**self.room if moving else 1
        usual = (most < reach) & (unit / reach < mass) & (mass < unit * reach)
        scale = Slot(1 / mass)
        for _ in no(usual).when(likely=False):
            found = self.carefully(best)
            scale.set((1 / found).where((found > 0) & (best > -inf), blank(task, best + found)))
        weights = self.weights if moving else p.like(no(usual).any()).choose(self.weights, p)
        for at in rows.each():
            if not moving:
                at.prefetch(p, rows_on=1)
            at[out] = at[weights] * scale.get() * task["mass"]


def mirror_step(task: Task, p: Any, g: Any, _: Any, out: Any, closed: bool, moving: bool) -> None:
    """The map at φ'(p) + step·g; unless `moving`, at φ'(p), which is the projection."""
    rows, pushes, (theta, slopes) = task.rows, _Pushes(task, g, moving), task.buffers[11:]
    if closed:
        return _Product(task, p, pushes).write(out)
    task.climb("lift", rows, p, p, slopes, theta)
    largest, steepest, sunk = Peak(rows), Peak(rows), rows.slot(False)
    for at in rows.each():
        x, slope = at[p], at[slopes]
        push = pushes.note(at, (abs(pushes.signed(at)) < inf) & (slope > -inf))
        largest.add(at, x, push > -inf)
        steepest.add(at, slope, push > -inf)
        sunk.set(sunk.get() | (slope.equals(-inf) & (x > 0)))
    pushes.centre(task.format.huge / 4)
    leader = largest.get()
    steep, leaders = abs(steepest.get()).equals(inf) & (leader > 0), Total(rows)
    for _ in steep.when(likely=False):
        for at in rows.each(leaders):
            leaders.add(at, rows.like(1), at[p].equals(leader) & (pushes.signed(at) > -inf))
    steep = steep & (leaders.get() >= task["rank"].where(task["rank"] > 1, 0))
    mass, drift = Total(rows), Total(rows)
    for at in rows.each(mass, drift):
        x, slope, push = at[p], at[slopes], pushes.of(pushes.signed(at))
        moved = slope.at_most(push).where(slope.equals(-inf) | push.equals(-inf), slope + push)
        moved = moved.where(push.equals(push), nan)
        # Where the largest p's slope is infinite, and those entries can hold the mass, slopes
        # count from it: the others' are -inf.
        at[theta] = push.where(x.equals(leader), -inf).where(steep & moved.equals(moved), moved)
        mass.add(at, x)
        drift.add(at, x * push)
    # A small step from a point of the simplex moves the threshold by about the mean push.
    scores, is_close = Scores(task, theta), abs(mass.get() / task["mass"] - 1) < 0.25
    scores.support(out, (scores.base - drift.get() / task["mass"]).where(is_close, nan))
    for _ in sunk.get().when(likely=False):
        for at in rows.each():  # next to 0, a slope that has overflowed yields to no finite push
            held = at[slopes].equals(-inf) & (at[p] > 0) & (at[p] < 2.0**-60) & at[out].equals(0)
            at[out] = at[p].where(held & (pushes.of(pushes.signed(at)) > -inf), at[out])
