# Written by bregkit; do not edit. Digest of the lines below: f7a1d9a9d4682dfc01f3
# mypy: ignore-errors
"""Floats times numbers of any size."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..math import elementary
from ..numbers.big import Big
from ..numbers.series import ln2
from .radial import BITS

ONE = Big(1, 0, BITS)
_LN2_HEAD = round(ln2(64) * 2**30) / 2**30
_LN2_TAIL = float(ln2(128) - Fraction(_LN2_HEAD))


def ours(x: Any) -> Big:
    """A number that may come from another copy of the runtime."""
    return Big(x.m, x.e, x.bits, x.special)


def power_of_e(shift: float) -> Big:
    if not shift:
        return ONE
    return ONE.like(elementary.exp(Big(0, 0, BITS + abs(math.frexp(shift)[1])).like(shift)))


def logarithm(x: Big) -> float:
    if not 0 < x < math.inf:
        return -math.inf if x.equals(0) else float(x) if x > 0 else math.nan
    m, k = x.frexp()
    return math.log1p(float(m - 1)) + float(k * ln2(BITS))


def largest(x: Any) -> float:
    """The largest size in an array, or NaN. It makes no copy."""
    return float(np.maximum(np.max(x), -np.min(x)))


def scaled(values: Any, factor: Big, shift: Any = None) -> Array:
    """values·factor·exp(the sum of a row's shifts), with no overflow on the way."""
    size = factor.m.bit_length()
    mantissa, doublings = float(Big(factor.m, -size, BITS, factor.special)), size + factor.e
    doublings = max(-(2**40), min(doublings, 2**40))
    if shift is None and abs(doublings) < 1000:
        return values * math.ldexp(mantissa, doublings)  # type: ignore[no-any-return]
    if shift is None:
        return np.ldexp(values * mantissa, max(-4000, min(doublings, 4000)))  # type: ignore[no-any-return]
    shift = shift.sum(1).clip(-(2.0**40), 2.0**40).reshape(-1, *[1] * (values.ndim - 1))
    k = np.nan_to_num(np.rint(shift / math.log(2)))
    rest = np.exp(shift - k * _LN2_HEAD - k * _LN2_TAIL)
    return np.ldexp(values * mantissa * rest, (k + doublings).clip(-4000, 4000).astype(int))  # type: ignore[no-any-return]
