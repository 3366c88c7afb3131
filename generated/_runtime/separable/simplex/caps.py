# Written by bregkit; do not edit. Digest of the lines below: 55daaff74f639d60bd66
# mypy: ignore-errors
"""Rows whose entries can reach the upper end of the domain, the cap, before they have all the mass.

If k entries are needed to hold the mass, the kth largest is in the support and not held back by
the cap. So levels count from that one, as they otherwise do from the largest.
"""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any

from ...arguments.targets import NEAR_CAP
from ...numbers.lanes import Lanes, Slot
from ...numbers.real import Number, Truth, no, repeat, when
from ..bands import CROWDED
from ..bundles import At, Peak, Total
from ..tasks import Task
from .threshold import TOP, Balance, Responses, Search


def left_by(task: Task, count: Number) -> Lanes:
    """The mass less so many caps. Nothing cancels in it."""
    return (task["whole"] - count).muladd(task["cap"], task["leftover"])


def select(task: Task, x: Any, *_: Any) -> None:
    """From each row's largest entry in the cell TOP to its kth largest, by bisection."""
    rows, rank, top = task.rows, task["rank"], task.first[task.cells[TOP]]
    lo, hi = rows.slot(-inf), Slot(top)
    for _loop in repeat(lambda: lo.get() < hi.get()):
        going, middle = lo.get() < hi.get(), lo.get() * 0.5 + hi.get() * 0.5
        middle = middle.where(middle > lo.get(), hi.get()).where(lo.get() > -inf, -task.format.huge)
        count, above, below = Total(rows), Peak(rows), Peak(rows)
        for at in rows.each(count):
            is_below = at[x] < middle
            count.add(at, rows.like(1), no(is_below))
            above.add(at, -at[x], no(is_below))
            below.add(at, at[x], is_below)
        surplus = count.get() - rank
        nearest = (-above.get()).where(surplus >= 0, below.get())
        lo.update(going & (surplus >= -1), nearest)
        hi.update(going & (surplus <= 0), nearest)
    for _loop in (hi.get().equals(-inf) & (top > -inf)).when(likely=False):
        task.exit(CROWDED)
    task.first[task.cells[TOP]] = hi.get()


class _Capped(Responses):
    """The entries at the cap, or next to an infinite slope there, count by what they lack of it.

    Their rounding would otherwise hide the small entries.
    """

    def _mend_slopes(self, headroom: Any, is_near: Callable[[At], Truth]) -> None:
        """The unchecked ones may come from a p that has rounded to the cap."""
        task, rows, (given, rates, excesses) = self.task, self.rows, self.spare
        for at in rows.each():
            at[given] = at[headroom].where(is_near(at), task["cap"] * (1 - NEAR_CAP))
        task.climb("headroom_rate", rows, given, given, rates, excesses)
        for at in rows.each():
            at[self.slopes] = (-at[rates]).where(is_near(at), at[self.slopes])

    def total(self, pivot: Lanes, t: Lanes) -> Balance:
        task, rows, cap, walled = self.task, self.rows, self.task["cap"], self.task["walled"] > 0
        near = rows.slot(False)
        checked = headroom = task.buffers[7]

        def is_near(at: At) -> Truth:
            return walled & (at[self.p] > NEAR_CAP * cap)

        # Far above the threshold the checked response may be slow, and the unchecked one tells.
        self.evaluate(
            "response", pivot, t, checked, lambda at: self.below(at, pivot, t)[1] & no(is_near(at))
        )
        for at in rows.each():
            at[self.p], at[headroom] = (
                cap.where(is_near(at), self.response(at, pivot, t, checked)),
                0,
            )
            near.set(near.get() | (is_near(at) & at.present))
        for _ in when(near.get()):
            self.evaluate("headroom", pivot, t, headroom, is_near)
            self._mend_slopes(headroom, is_near)
        coarse, fine, lack, count, rise, fall = totals = [Total(rows) for _ in range(6)]
        for at in rows.each(*totals):
            high = is_near(at) | ((at[self.p] >= cap) & (at[self.x] > self.top))
            room = at[headroom].where(is_near(at), 0)
            self.add(at, at[self.p].where(no(high), 0), coarse, fine)
            at[self.p] = (cap - room).where(high, at[self.p])
            lack.add(at, room)
            count.add(at, rows.like(1), high)
            rise.add(at, at[self.slopes], no(is_near(at)))
            fall.add(at, at[self.slopes], is_near(at))
        left = left_by(task, count.get())
        held = (coarse.get() + fine.get()) - left.at_most(0)
        return Balance(held, lack.get() + left.at_least(0), -rise.get(), -fall.get())


def settle_capped(task: Task, x: Any, count: Any, _: Any, values: Any) -> None:
    """As `threshold.settle`. A row whose support can only just hold the mass needs no search."""
    search, rows = Search(task, x, count, _Capped), replace(task.rows, count=count)

    def is_live(at: At) -> Truth:
        return search.responses.below(at, search.top, search.ceiling)[1]

    for at in rows.each(support := Total(rows)):
        support.add(at, rows.like(1), is_live(at))
    tight = left_by(task, support.get()) >= 0
    for _ in when(tight):
        for at in rows.each():
            at[values] = task["cap"].where(is_live(at), 0)
    search.active.set(no(tight))
    search.t.update(tight & (search.ceiling < inf), search.ceiling)
    search.settle(values)
