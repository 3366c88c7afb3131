"""The dimensions in which a typed kernel has an integral, from its growth at both ends."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from random import Random

from mpmath import libmp

from bregkit.symbolic.veto.arithmetic import ONE, Box, NoValue, Number, has_sign, sign
from bregkit.symbolic.veto.evaluator import Expr, Point
from bregkit.symbolic.veto.functions import log
from bregkit.symbolic.veto.samples import given
from bregkit.symbolic.veto.spaces import Disagreement, Space

DIMENSIONS = (1, 2, 3, 4, 5, 9)
_OCTAVES = 2**20  # between two distances: so many that only the leading term of k is left
_STEEP = 64  # a kernel that falls like this power is integrable in each of the dimensions
_TOLERANCE = Fraction(1, 2**100)


def finite_where(space: Space, setting: Point, rng: Random, finite: Expr, dimension: str) -> None:
    """Between its ends a kernel that is defined is bounded, so they decide."""
    powers = {}
    for side in -1, 1:
        with suppress(ArithmeticError):
            powers[side] = _power(space, setting, side)
    for d in DIMENSIONS:
        diverges = [not has_sign(side * (d + m) + _TOLERANCE, -1) for side, m in powers.items()]
        if any(diverges) or len(diverges) == 2:
            with suppress(ArithmeticError):
                said = space.evaluator.holds(finite, setting | {dimension: Fraction(d)})
                if said == any(diverges):
                    raise Disagreement(
                        f"the integral of |k| is {'infinite' if said else 'finite'} "
                        f"in dimension {d}{given(setting)}"
                    )


def _power(space: Space, setting: Point, side: int) -> Number:
    """The m for which |k| goes like rᵐ: toward 0 if `side` is -1, and toward infinity if it is 1.

    Raises `NoValue` unless two stretches give the same m, as they do not for a logarithm.
    """
    octaves = [side * _OCTAVES * k for k in (1, 2, 3)]
    values = [space.value([_two_to(k)], setting) for k in octaves]
    bounds = [_two_to(-_STEEP * abs(k)) for k in octaves]
    if all(has_sign(b * b - v * v, 1) for b, v in zip(bounds, values, strict=True)):
        return Fraction(-side * _STEEP)
    u, v, w = (log(value * sign(value)) / (log(2 * ONE) * octaves[0]) for value in values)
    if sign((change := w - 2 * v + u) * change - _TOLERANCE**2 / 4) > 0:
        raise NoValue
    return w - v


def _two_to(exponent: int) -> Box:
    return Box((libmp.from_man_exp(1, exponent),) * 2)
