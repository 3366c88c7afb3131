"""The inverse of an increasing function: Newton's steps inside a bracket."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from fractions import Fraction
from math import inf, nan

from ..numbers.big import Big
from ..numbers.lanes import DOUBLE, Lanes
from ..numbers.real import Cell, Real, Truth, no, repeat
from ..numbers.tracked import Operand, Tracked, aligned, data_bits

_MOST_STEPS, _REACH = 300, 4096
# While a form is written: where its search should begin, in the lanes where that is in range.
guess: ContextVar[Real | None] = ContextVar("guess", default=None)


def _float(x: Real) -> Real:
    """The iterates have a float's digits in every arithmetic; only the residual has more."""
    return x.like(Big(x.m, x.e, DOUBLE.bits, x.special)) if isinstance(x, Big) else x


def _range(x: Real) -> tuple[Real, Real]:
    """The least and the greatest size of an iterate. With integers, a root may be no float."""
    if isinstance(x, Lanes):
        return x.like(x.format.tiny * 2.0 ** (1 - x.bits)), x.like(x.format.huge)
    return Big(1, -_REACH, x.bits), Big(1, _REACH, x.bits)


def _start(lo: Real, hi: Real) -> Real:
    """Zero if it is inside: a bracket is halved by ratio, so its ends must have one sign."""
    above, below = lo + abs(lo).at_least(1), hi - abs(hi).at_least(1)
    start = (lo * 0.5 + hi * 0.5).where(lo > -inf, below).where(hi < inf, above)
    return lo.like(0).where((lo < 0) & (hi > 0), start)


def _between(x: Real, lo: Real, hi: Real, stride: Real) -> Real:
    """Halve the bracket: by ratio where it is wide, but within `stride` times x, its nearer end."""
    least, greatest = _range(x)
    small = abs(lo).at_most(abs(hi)).at_least(least)
    large = abs(lo).at_least(abs(hi)).at_most(greatest)
    anchor = large.at_most(1).where(x.equals(0), abs(x))
    wide = (small.sqrt() * large.sqrt()).at_most(anchor * stride).at_least(anchor / stride)
    size = wide.where(large > 4 * small, small + (large - small) * 0.5)
    return size.where(hi > 0, -size).where(no((lo < 0) & (hi > 0)), 0)


def solve(
    function: Callable[[Tracked], tuple[Operand, Operand]], theta: Tracked, a: Operand, b: Operand
) -> Tracked:
    """The x in (a, b) with f(x) = θ, where `function` gives f and f'.

    The error that is reported leaves out what a few roundings of an input θ would cause.
    """
    kind, rough = theta.value, theta.value.rough
    bits = min(rough.bits, DOUBLE.bits)
    ends = [_float(aligned(end, theta)[0].value.rough) for end in (a, b)]
    start = _float(_start(*ends))
    first = start if (near := guess.get()) is None else _float(start.like(near))
    first = first.where((ends[0] < first) & (first < ends[1]), start)
    lo, hi, point = (value.cell() for value in (*ends, first))
    stride, last_step, error, steps = (rough.like(v).cell() for v in (2, inf, inf, 0))
    # How far each end of the bracket may lie on the wrong side of the root.
    doubts = [rough.like(0).cell() for _ in ends]
    slack = theta.size * (4 * theta.exact * Fraction(2) ** (kind.bits - data_bits.get()))

    def searching() -> Truth:
        return steps.get() < _MOST_STEPS

    for _ in repeat(searching):
        active, x = searching(), point.get()
        value, slope = (aligned(f, theta)[0] for f in function(Tracked(kind.like(x))))
        residual = value - theta
        r, noise = residual.value.rough, rough.like(residual.error).where(residual.valid, inf)
        unsure = no(abs(r) > residual.in_value(noise))
        # An overflow has no sign to trust, but it does come of going too far from the start.
        too_high = (r > 0) | (no(r.equals(r)) & (x > start))
        sides: list[tuple[Cell, Truth]] = [(lo, no(too_high)), (hi, too_high)]
        for (end, side), doubt in zip(sides, doubts, strict=True):
            end.update(active & side, x)
            doubt.update(active & side, rough.like(inf).where(unsure, 0))

        rate = slope.value.rough.where(slope.in_value(rough.like(slope.error)) < slope.size, 0)
        step = r / rate
        newton = _float(x - step)
        inside = (newton > lo.get()) & (newton < hi.get())
        brisk = inside & (abs(step) < 0.3 * last_step.get())
        split = _float(_between(x, lo.get(), hi.get(), stride.get()))
        arrived = (abs(step) <= abs(x) * 2.0 ** (1 - bits)) & (rate < inf)
        if isinstance(x, Big) and arrived and hi.get() - lo.get() > abs(x) * 2.0 ** (4 - bits):
            # Nothing overflows here, so a step of 1 down exp(x) from 10²⁰ looks like the last.
            # Believe a tiny step once a neighbour has shown the other sign.
            newton = _float(x - abs(x) * 2.0 ** (2 - bits) * (1 if too_high else -1))
            arrived, brisk, inside, step = False, not last_step.get().equals(0), True, x.like(0)
        arrived = arrived | (unsure & (noise < inf))
        shut = no(arrived | brisk | ((split > lo.get()) & (split < hi.get())))

        spread = ((noise - slack) / rate).where(no(noise <= slack), 0)
        error.update(active & arrived, spread)
        error.update(active & shut, doubts[0].get() + doubts[1].get())
        following = newton.where(inside, x).where(arrived, newton.where(brisk, split))
        beyond = hi.get().where(hi.get() > 0, lo.get())  # a root past the largest float
        point.update(active, beyond.where(no(abs(beyond) < inf), x).where(shut, following))
        last_step.set(abs(step).where(inside, inf))
        stride.update(no(brisk), (stride.get() * stride.get()).at_most(_range(x)[1]))
        steps.set(rough.like(_MOST_STEPS).where(arrived | shut, steps.get() + 1))
    rounding = 2.0 ** min(kind.bits - bits, 64)
    root = kind.like(point.get()).where(error.get() < inf, nan)
    if isinstance(root, Big):  # here a root past the largest float can be a number, and so be good
        root = root.at_most(1 << _REACH).at_least(-1 << _REACH)
    return Tracked(root, rounding, error.get())


def stationary(x: Tracked) -> Tracked:
    """x as an exact number, for a function whose derivative vanishes there."""
    close = x.in_value(x.abs) <= x.size * 2.0 ** (4 - data_bits.get())
    normal = (x.size >= x.value.rough.tiny) | x.size.equals(0)  # a subnormal root lacks digits
    return replace(x, rel=0.0, abs=0.0, valid=x.valid & close & normal)
