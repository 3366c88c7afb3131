# Written by bregkit; do not edit. Digest of the lines below: 1fdf9874f291b42f4955
# mypy: ignore-errors
"""The simplex map of a bundle, and the tasks that give it.

A task is `closed` if the response is an exponential, which makes the map a softmax.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from math import inf, nan
from typing import Any

from ..bands import MASKED
from ..bundles import At, Bundle, Sieve, Total
from ..elementary import fading_exp, log
from ..lanes import Lanes, Slot
from ..memory import steps
from ..native import ADDRESS
from ..real import no
from ..tasks import Task
from .threshold import BOUND, LEVEL, NEAR, ROUGH, TOP

_SAMPLE = 4  # vectors


def blank(task: Task, top: Lanes) -> Lanes:
    """What fills a row whose largest entry is -inf or NaN. The first kind is reported."""
    for _ in top.equals(-inf).when(likely=False):
        task.builder.store(ADDRESS(MASKED), task.flags)
    return top.like(0).where(top.equals(-inf), nan)


class Scores:
    """The rows θ, and the largest entry `top` of each.

    `x` is θ with its own maximum `base` finite: in a row that has none, 0 or -inf.
    """

    def __init__(self, task: Task, theta: Any) -> None:
        self.task, self.sample = task, task.buffers[9]
        rows, builder, lanes = task.rows, task.builder, task.format.lanes
        # The maxima of disjoint parts are a sample of a long row's large entries.
        tops, sound = [rows.slot(-inf) for _ in range(_SAMPLE)], rows.slot(True)
        grouped = builder.and_(rows.count, ADDRESS(-_SAMPLE * lanes))

        def include(top: Slot, at: At) -> None:
            x = at[theta]
            sound.set(sound.get() & x.equals(x))
            top.update(at.present, top.get().at_least(x))

        with steps(builder, ADDRESS(0), grouped, _SAMPLE * lanes) as (i, _):
            for k, top in enumerate(tops):
                include(top, At(rows, builder.add(i, ADDRESS(k * lanes))))
        for at in rows.each(start=grouped):
            include(tops[0], at)
        for k, top in enumerate(tops):
            At(rows, ADDRESS(k * lanes))[self.sample] = top.get()
        largest = rows.spread(reduce(Lanes.at_least, (top.get() for top in tops)), Lanes.at_least)
        top, usual = Slot(largest), (abs(largest) < inf) & sound.get()
        for _ in no(usual).when(likely=False):
            top.set(largest + rows.spread(rows.like(0).where(sound.get(), nan), Lanes.__add__))
            for at in rows.each():  # infinite entries share the mass
                shared = rows.like(-inf).where(at[theta] < top.get(), 0)
                at[task.buffers[6]] = at[theta].where(abs(top.get()) < inf, shared)
            for k in range(_SAMPLE):
                At(rows, ADDRESS(k * lanes))[self.sample] = -inf
        self.top: Lanes = top.get()
        self.x = builder.select(no(usual).any(), task.buffers[6], theta)
        self.base, self.blank = self.top.where(abs(self.top) < inf, 0), blank(task, self.top)

    def exponentials(self, finish: Callable[[At, Lanes], None], *totals: Total) -> None:
        """finish(at, exp(rate·(x - base))) for each vector; lanes past the end have zero."""
        rate = self.task["rate"]
        self.task.rows.flow(
            [(self.x, -inf)], lambda x: [fading_exp((x - self.base) * rate)], finish, *totals
        )

    def support(self, target: Any = None, guess: Any = None) -> tuple[Bundle, Any, Any, Lanes]:
        """(a bundle that holds the support, its θ, its p, the level); all of p goes to `target`."""
        task, base = self.task, self.base
        rows, builder, first, cells = task.rows, task.builder, task.first, task.cells
        edge, ceiling, sieve = task["edge"], task["ceiling"], Sieve(rows, task.buffers[0])
        first[cells[TOP]], first[cells[BOUND]] = base, ceiling
        first[cells[LEVEL]] = ceiling.where(ceiling < inf, 0)
        sample = _SAMPLE * task.format.lanes
        sparse = builder.and_(rows.wide, (edge > -inf).any())
        with builder.if_then(sparse):
            # The level of a few large entries is too high for all of them.
            with builder.if_then(builder.icmp_signed(">=", rows.count, ADDRESS(4 * sample))):
                task.call("approach", self.sample, ADDRESS(sample), ROUGH)
            bound = first[cells[BOUND]]
            slack = (abs(base) + abs(edge) + abs(bound)) * 2.0 ** (3 - task.format.bits)
            least = base - (bound - edge + slack)
            for at in rows.each():
                at.prefetch(self.x, rows_on=1)
                sieve.note(at, at[self.x] >= least)
                if target:
                    at[target] = 0
        sieve.rows = replace(rows, wide=sparse)
        kept, x = sieve.pack([(self.x, task.buffers[9], -inf)], task.buffers[8] if target else None)
        p, kept = (
            sieve.either(task.buffers[10], target or task.buffers[10]),
            replace(kept, wide=rows.wide),
        )
        if guess:
            start = first[cells[LEVEL]]
            first[cells[LEVEL]] = guess.where((edge < guess) & (guess < start), start)
        for name in ("approach", "settle", "correct"):
            task.call(name, x, kept.count, NEAR, p)
        if target:
            sieve.scatter(p, target)
            for _ in no(self.top > -inf).when(likely=False):
                for at in rows.each():
                    at[target] = at[target].where(self.top > -inf, self.blank)
        return kept, x, p, first[cells[LEVEL]]


class Solution(Scores):
    """On the support, φ'(pᵢ) = origin + (xᵢ - base) + level. `target` is space for p."""

    def __init__(self, task: Task, theta: Any, target: Any, closed: bool, soon: Any) -> None:
        """`soon` is an array that the next pass needs."""
        super().__init__(task, theta)
        self.target, self.closed, rows = target, closed, task.rows
        if not closed:
            self._level = self.support(target)[-1]
            return
        total = Total(rows)

        def keep(at: At, weight: Lanes) -> None:
            at.prefetch(soon)
            at[target] = weight
            total.add(at, weight)

        self.exponentials(keep, total)
        self.mass = total.get()
        self.scale = (1 / self.mass).where(self.top > -inf, self.blank)

    def p(self, at: At) -> Lanes:
        return at[self.target] * self.scale if self.closed else at[self.target]

    def level(self) -> Lanes:
        return -log(self.mass) / self.task["rate"] if self.closed else self._level


def simplex_map(task: Task, theta: Any, _: Any, __: Any, out: Any, closed: bool) -> None:
    solution = Solution(task, theta, task.buffers[11] if closed else out, closed, out)
    for at in task.rows.each() if closed else ():
        at[out] = solution.p(at)


def residual(task: Task, theta: Any, y: Any, v: Any, out: Any, closed: bool, aimed: bool) -> None:
    """v·(p - y), for one v a row: the cotangent that a loss gives θ. Unless `aimed`, y is 0."""
    rows, solution = task.rows, Solution(task, theta, task.buffers[11], closed, y if aimed else out)
    weight = rows.spread(rows.single()[v], Lanes.__add__)
    for at in rows.each():
        at[out] = weight * (solution.p(at) - at[y] if aimed else solution.p(at))
