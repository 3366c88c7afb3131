"""A kernel that is far wider than the data, as k(0) and a polynomial for the little that it falls.

Divergences and mutual information ignore a constant, and the polynomial keeps the digits that the
constant would swallow.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ..math import elementary
from ..numbers.big import Big
from .extended import DEGREE
from .radial import Setting
from .scales import logarithm, ours

_NODES = [round(math.sin(math.pi * k / (2 * DEGREE)) ** 2 * 1024) / 1024 for k in range(DEGREE + 1)]
# Near 0 a narrow part of the kernel could hide between the nodes.
_CHECKS = [0.99, 0.81, 0.56, 0.31, 0.11, 0.04, 2.0**-8, 2.0**-16, 2.0**-32]
_BITS = (512, 1024, 2048, 4096)


class Fit(NamedTuple):
    """k(r) = peak + fall·Σ coefficients[n - 1]·tⁿ within |fall|·error, for t = (r/radius)ᵖᵒʷᵉʳ."""

    peak: Big
    fall: Big
    power: float
    coefficients: list[float]
    error: float


def _interpolated(values: list[Big]) -> list[Big]:
    """The coefficients of the polynomial that has these values at the nodes, by Newton's form."""
    c = [*values]
    for k in range(1, len(c)):
        for i in reversed(range(k, len(c))):
            c[i] = (c[i] - c[i - 1]) / (_NODES[i] - _NODES[i - k])
    for k in reversed(range(len(c) - 1)):
        for i in range(k, len(c) - 1):
            c[i] = c[i] - c[i + 1] * _NODES[k]
    return c


def _power(fall: Callable[[Big], Big], one: Big) -> float:
    """The power of r with which the kernel starts to fall; 1 if powers of r itself will do."""

    def between(r: Big) -> float:
        ratio = one.like(elementary.log(fall(r) / fall(r / 2)))
        return float(ratio / elementary.log(one * 2))

    if not 0.01 < (rough := between(one)) < 256:
        return 1.0
    power = between(Big(1, -math.ceil(96 / min(rough, 1 if rough < 4.5 else rough)), one.bits))
    return power if power > 0.01 and power not in (1, 2, 3, 4) else 1.0


@lru_cache(256)
def fitted(setting: Setting, doublings: int) -> Fit | None:
    """Out to the radius 2ᵈᵒᵘᵇˡⁱⁿᵍˢ; None if the kernel is not nearly constant that far."""

    def kernel(t: Big) -> tuple[Big, Big]:
        square = t * t * Big(1, 2 * doublings, t.bits)
        value, error = setting.kernel.extended["value"].exactly(setting.given, square)
        return ours(value), ours(error)

    for bits in _BITS:  # the second power of the fall may be all that is left of a sum
        one = Big(1, 0, bits)
        (peak, _), (end, doubt) = kernel(one * 0), kernel(one)
        if not abs(size := end - peak) < abs(peak) / 16:
            return None
        if doubt.equals(0) or logarithm(abs(size / peak)) > (400 - bits) * math.log(2) / 2:
            break
    if not setting.kernel.extended["value"].smooth(setting.given, doublings - 1200, doublings):
        return None
    size, doubts = size if abs(size) > 0 else one, []

    def fall(t: Big, power: float = 1.0) -> Big:
        r = t if power == 1 or t.equals(0) else elementary.exp(elementary.log(t) / power)
        value, error = kernel(r)
        doubts.append(error)
        return (value - peak) / size

    power = _power(fall, one)
    doubts.clear()
    c = _interpolated([fall(one * t, power) for t in _NODES])
    misses = []
    for t in _CHECKS:
        total = one * 0
        for coefficient in reversed(c):
            total = total * t + coefficient
        misses.append(abs(total - fall(one * t, power)))
    error = 8 * sum(map(float, [*misses, *(doubt / abs(size) for doubt in doubts)]))
    return Fit(peak, size, power, [*map(float, c[1:])], error) if error < 2.0**-60 else None
