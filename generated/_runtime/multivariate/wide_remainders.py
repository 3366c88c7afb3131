# Written by bregkit; do not edit. Digest of the lines below: e4008ff00d38893a56ed
# mypy: ignore-errors
"""The primitives of `remainders`, in every arithmetic. Beyond floats, all stand on eʰ - 1 - h."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from ..math import elementary, remainders
from ..math.functions import log, log1p, pow
from ..numbers.lanes import Lanes
from ..numbers.tracked import Operand, Tracked, accumulate, branch, lift, select

Primitive = Callable[..., Tracked]


def _beyond_floats(wide: Primitive) -> Primitive:
    narrow: Primitive = getattr(remainders, wide.__name__.strip("_"))

    @wraps(wide)
    def primitive(x: Tracked, *others: object) -> Tracked:
        return (narrow if isinstance(x.value, Lanes) else wide)(x, *others)

    return primitive


@_beyond_floats
def exp_remainder(h: Tracked) -> Tracked:
    value = elementary.exp_remainder(h.value)
    slope = abs((value + h.value).rough)
    result = replace(h, rel=h.rel + 2).mapped(value, 4.0, slope)  # as in `exp`
    return replace(result, abs=accumulate(result.abs, h.size.where(h.size > 0.5, 0), 3.0))


@_beyond_floats
def log_ratio(z: Tracked, y: Tracked, h: Tracked | None = None) -> Tracked:
    rise = (z - y if h is None else h) / y
    return branch(z, abs(rise) < 0.5, lambda: log1p(rise), lambda: log(z / y))


@_beyond_floats
def log_remainder(z: Tracked, y: Tracked, h: Tracked | None = None) -> Tracked:
    return exp_remainder(log_ratio(z, y, h))


@_beyond_floats
def xlogx_remainder(z: Tracked, y: Tracked, h: Tracked | None = None) -> Tracked:
    return z * exp_remainder(-log_ratio(z, y, h))


@_beyond_floats
def _power_remainder(z: Tracked, y: Tracked, a: Tracked, h: Tracked | None) -> Tracked:
    growth = log_ratio(z, y, h)
    return pow(z, a) * (exp_remainder(-a * growth) / a + exp_remainder((1 - a) * growth) / (1 - a))


def power_remainder(z: Tracked, y: Tracked, a: Operand, h: Tracked | None = None) -> Tracked:
    """A parameter may make the exponent 0 or 1, where this is a remainder of the logarithm."""
    exponent = lift(a)

    def limit() -> Tracked:
        return select(exponent == 1, xlogx_remainder(z, y, h), log_remainder(z, y, h))

    singular = (exponent == 0) | (exponent == 1)
    return branch(z, singular, limit, lambda: _power_remainder(z, y, exponent, h))
