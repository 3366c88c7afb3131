# Written by bregkit; do not edit. Digest of the lines below: e8803c1fdcaa3ee60b79
# mypy: ignore-errors
"""The simplex map where φ' is infinite at 1, and one entry takes nearly all the mass."""

from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from ...numbers.lanes import Lanes, Slot
from ...numbers.real import no, repeat, when
from ..bundles import Peak, Total
from ..tasks import Task
from .threshold import LEVEL, TOP, Responses, toward

NEAR_ONE = 15 / 16  # above this, 1 - p has lost four bits


def correct(task: Task, x: Any, count: Any, _: Any, values: Any) -> None:
    """The level and the responses anew, as the largest one's rounding hides the others' sum δ.

    The formula `barrier` is the level at which the largest is 1 - δ, so the true level is a fixed
    point. As δ rises with the level, any level and its image lie on the two sides of it.
    """
    rows, top = replace(task.rows, count=count), task.first[task.cells[TOP]]
    less, bits = task.buffers[5], task.format.bits
    largest, second = Peak(rows), Peak(rows)
    for at in rows.each():
        largest.add(at, at[values])
        second.add(at, at[x] - top, at[x] < top)
    near = largest.get() > NEAR_ONE
    responses = Responses(task, rows, x, top.where(near, -inf))

    others = partial(responses.total, top)

    def image(delta: Lanes) -> Lanes:
        return task.of("barrier", delta.at_most(0.5).where(near, 0.5))

    def fixed_point() -> Lanes:
        start = image(rows.like(0.5))
        stop = (start - second.get()).at_most(task.format.huge / 2)  # the runner-up has a half
        levels = Slot(task.first[task.cells[LEVEL]].at_least(start).at_most(stop))
        lo, hi, before, gap_before = Slot(start), Slot(stop), Slot(stop), Slot(start - stop)
        moving, step = Slot(near), rows.slot(0)
        for _ in repeat(moving.get):
            level = levels.get()
            gap = image(others(level, less)) - level
            lo.set(lo.get().at_least(level + gap.at_most(0)))
            hi.set(hi.get().at_most(level + gap.at_least(0)))
            secant = level - gap * (level - before.get()) / (gap - gap_before.get())
            usable = (lo.get() <= secant) & (secant <= hi.get()) & (abs(gap_before.get()) < inf)
            new = secant.where(usable & (step.get() < 8), lo.get() + (hi.get() - lo.get()) / 2)
            far = abs(new - level) > abs(level) * 2.0 ** (2 - bits)
            moving.set(moving.get() & far & (step.get() < 200))
            levels.update(moving.get(), new)
            for cell, value in ((before, level), (gap_before, gap), (step, step.get() + 1)):
                cell.set(value)
        return Lanes(task.builder, levels.get().ir)

    def preimage(level: Lanes, least: Lanes, most: Lanes) -> Any:
        """By halving the bit patterns between the two."""
        lo, hi, going = Slot(least), Slot(most), Slot(near)
        for _ in repeat(going.get):
            middle = toward(lo.get(), hi.get(), rows.like(2.0 ** (bits + 5)))
            going.set(going.get() & (lo.get() < middle) & (middle < hi.get()))
            small = image(middle) > level
            lo.update(going.get() & small, middle)
            hi.update(going.get() & no(small), middle)
        return lo.get()

    for _ in when(near):
        # A sparse map's small entries can move a lot within one rounding of the level. So find δ
        # from the level, and mix the two sides to match.
        level, more = fixed_point(), responses.p
        margin = abs(level) * 2.0 ** (4 - bits)
        least, most = others(level - margin, less), others(level + margin, more)
        share = ((preimage(level, least, most) - least) / (most - least)).where(most > least, 0)
        total = Total(rows)
        for at in rows.each(total):
            at[less] = p = at[less] + share * (at[more] - at[less])
            total.add(at, p)
        rest = 1 - total.get()
        for at in rows.each():
            at[values] = at[less].where(at[x] < top, rest).where(near, at[values])
        task.first[task.cells[LEVEL]] = level.where(near, task.first[task.cells[LEVEL]])
