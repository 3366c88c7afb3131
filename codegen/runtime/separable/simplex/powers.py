"""The unchecked part of the threshold search, where the response is a power, as in entmax.

A float's bit pattern is nearly its logarithm, so a rough power costs a few instructions.
"""

from collections.abc import Callable
from typing import Any

from ...math.elementary import doublings, exp_reduced, less_ln2, log
from ...numbers.lanes import SINGLE, Format, Lanes, Slot
from ...numbers.real import Number, no, repeat, when
from ..bundles import At, Bundle, Total
from ..tasks import Task
from .threshold import BOUND, LEVEL, NEXT, RISE, ROUGH, TOP, Responses, newton_step

LEAST_BEND = 0.1  # of the powers that are served; the error grows with the exponent
_SURE = 1.07  # the rough power is at most 1.062 times the true one
_STEPS = 12


def _rough_power(x: Lanes, exponent: Lanes) -> Lanes:
    """For 0 <= x <= 1 and an exponent of at least 0."""
    builder, one = x.builder, SINGLE.pattern(1.0)
    bits, exponent = x.to(SINGLE).pattern() - one, exponent.to(SINGLE)
    scaled = exponent * exponent.wrap(builder.sitofp(bits.ir, exponent.ir.type))
    scaled = scaled.at_least(SINGLE.pattern(2.0**-60) - one)
    return x.like((bits.wrap(builder.fptosi(scaled.ir, bits.ir.type)) + one).floats())


def _fine_power(x: Lanes, exponent: Lanes) -> Lanes:
    """The same to about six digits."""
    y = (log(x.to(SINGLE).at_least(2.0**-60)) * exponent.to(SINGLE)).at_least(-40).as_usual()
    k = doublings(y)
    return x.like(exp_reduced(less_ln2(y, k), k))


def _plain_power(x: Lanes, exponent: Lanes) -> Lanes:
    """For the exponent 0 or 1."""
    return x.muladd(exponent, 1 - exponent)


def is_enough(bend: Any, format: Format) -> Any:
    """Whether `approach` has all the digits that `threshold.settle` needs."""
    return (bend == 1) | (bend == 0.5) | (format is SINGLE)


def approach(task: Task, x: Any, count: Any, aim: Any, _: Any) -> None:
    """As `threshold.approach`, for the response uᵃ, where u runs from 0 at the edge to 1.

    The sum's ath root is convex in the level. So Newton's steps need no bracket, and each ends at a
    level that is too high, if the power is right.
    """
    rows, first, cells = Bundle(task.format, count, task.rows.wide), task.first, task.cells
    edge, ceiling, bend, top = task["edge"], task["ceiling"], task["bend"], first[cells[TOP]]
    span, exponent, slopes = ceiling - edge, 1 / bend - 1, Responses(task, rows, x).slopes
    scale, unit = 1 / span, -task["mass"] / (bend * span)
    t, bound = Slot(first[cells[LEVEL]]), Slot(first[cells[BOUND]])

    def search(power: Callable[..., Lanes], target: Number, tolerance: Number) -> None:
        """The last step is from a sum that is within `tolerance` of the target."""
        going, steps, level = rows.slot(True), rows.slot(0), Slot(t.get())
        for _ in repeat(going.get):
            level.update(going.get(), t.get())  # a row that has arrived repeats its last step
            offset, total, rise = (level.get() - edge) * scale, Total(rows), Total(rows)
            for at in rows.each(total, rise):
                u = (at[x] - top).muladd(scale, offset).at_least(0)
                ratio = power(u, exponent).where(u > 0, 0)
                At(rows, at.index)[slopes] = ratio * unit
                total.add(at, ratio * u)
                rise.add(at, ratio)
            found, rate = total.get(), rise.get()
            mass, first[cells[RISE]] = found / target, -unit * rate
            new = level.get() - newton_step(mass, bend) * bend * span * target / rate
            t.update((new > edge) & (abs(mass - 1) > 2.0 ** (2 - mass.bits)), new.at_most(ceiling))
            bound.update(found >= _SURE, level.get())
            steps.set(steps.get() + 1)
            going.set(going.get() & no(abs(mass - 1) < tolerance) & (steps.get() < _STEPS))

    is_plain, rough = (
        exponent.equals(0) | exponent.equals(1),
        aim.equals(ROUGH).mask(rows.format.lanes),
    )
    near = rows.like(2.0 ** (-task.format.bits / 2))
    for _ in when(is_plain):
        search(_plain_power, rows.like(1.01).where(rough, 1), rows.like(0.8).where(rough, near))
        bound.set(t.get())
    for _ in when(no(is_plain)):
        search(_rough_power, rows.like(1.12).where(rough, 1), rows.like(0.2).where(rough, 0.5))
        for _ in when(no(rough)):
            search(_fine_power, 1, 2e-3)
    for cell, value in (LEVEL, t), (NEXT, t), (BOUND, bound):
        first[cells[cell]] = value.get()
