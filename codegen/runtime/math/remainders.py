"""Differences and Taylor remainders f(z) - f(y) - f'(y)(z - y) that do not cancel, in floats.

`h` is z - y. It is passed where z and y are rounded, so that their difference has lost digits.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ..numbers.lanes import Lanes
from ..numbers.real import Truth
from ..numbers.series import Series, ln2
from ..numbers.tracked import (
    Operand,
    Size,
    Tracked,
    accumulate,
    aligned,
    distance,
    first_of,
    lift,
    select,
)
from . import elementary
from .functions import sqrt

_TAIL = Series(elementary.atanh_tail, 0, 0.0405, weight=0.11)


@dataclass(frozen=True)
class _Ratio:
    """z/y = 2ᵏ·(1 + s)/(1 - s): one division and one odd series serve close and far alike."""

    k: Lanes
    scaled: Lanes  # y·2ᵏ, which is near z
    d: Lanes  # z - y·2ᵏ
    s: Lanes
    square: Lanes
    tail: Lanes  # (2 atanh(s) - 2s)/s³
    drift: Size  # the errors of z, y and h, as one error in log(z/y)
    valid: Truth

    @property
    def rest(self) -> Lanes:
        """log(z/y) - k·log 2"""
        return (self.s * self.square).muladd(self.tail, self.s + self.s)


def _ratio(z: Tracked, y: Tracked, h: Tracked | None) -> _Ratio:
    a, b, h = z.value, y.value, h or distance(z, y)
    assert isinstance(a, Lanes) and isinstance(b, Lanes)
    scaled, k, is_near = b.brought_near(a)
    valid = a.ordinary() & b.ordinary()
    valid = valid if is_near is True else valid & is_near
    d = a - scaled if h is None else a.like(h.value).where(k.equals(0), a - scaled)
    s = d / (a + scaled)
    square = s * s

    drift: Size = 0.0
    for x in (z, y):
        if not x.exact:
            ratio, fit = x.relative_abs()
            drift, valid = drift + ratio + x.rel, valid & fit
    if h is not None:
        near = accumulate(abs(s) * (2 * (drift + h.rel)), h.abs, b.inverse_size())
        drift, valid = near.where(k.equals(0), drift), valid & h.valid
    return _Ratio(k, scaled, d, s, square, square.polynomial(_TAIL), drift, valid)


def log_ratio(z: Tracked, y: Tracked, h: Tracked | None = None) -> Tracked:
    """log(z/y)"""
    r = _ratio(z, y, h)
    value = r.k.muladd(ln2(128), r.rest)
    return Tracked(value, 3.5, r.drift, r.valid, finite=True)


def xlogx_remainder(z: Tracked, y: Tracked, h: Tracked | None = None) -> Tracked:
    """z·log(z/y) - z + y. With 2sz = d + ds, the terms of first order drop out exactly."""
    r = _ratio(z, y, h)
    head = r.k.format.round(ln2(128))
    doublings = (r.k * head).fma(z.value, -(r.scaled - y.value))
    if r.k.bits > 24:  # float32 happens to hold log 2 almost exactly
        doublings = (r.k * (ln2(128) - Fraction(head))).muladd(z.value, doublings)
    value = (r.s * z.value * r.square).muladd(r.tail, r.d.muladd(r.s, doublings))
    error = accumulate(value.tiny, r.drift, value + abs(z.value - y.value))
    return Tracked(value, 5.5, error, r.valid, finite=True, sign=1)


def log_remainder(z: Tracked, y: Tracked, h: Tracked | None = None) -> Tracked:
    """z/y - 1 - log(z/y)"""
    return xlogx_remainder(y, z, None if h is None else -h) / y


def exp_remainder(h: Tracked) -> Tracked:
    """eʰ - 1 - h"""
    value = elementary.exp_remainder(h.value)
    slope = value + h.value
    result = h.mapped(value, 3.0, abs(slope))
    subtracted = abs(slope).where(abs(h.value) >= elementary.SERIES_REACH, 0)
    return replace(result, abs=accumulate(result.abs, subtracted, 1.25), sign=1)


def _reduced(c: Tracked, k: Lanes, rest: Lanes, reach: float) -> tuple[Lanes, Lanes, Lanes]:
    """x = c·(k·log 2 + rest), and (r, n) with x = r + n·log 2; n is 0 within `reach`.

    c·k - n is exact, so r keeps its digits however large x is.
    """
    k = k.as_usual()
    scale = k.wrap(k.like(c.value).ir)
    part = scale * rest
    x = (scale * ln2(128)).muladd(k, part)
    n = (x * (1 / ln2(128))).nearest()
    n = n.where(abs(x) >= reach, 0) if reach else n
    whole = scale.fma(k, -n) if c.low is None else k.muladd(c.low, scale.fma(k, -n))
    return x, whole.muladd(ln2(128), part), n


def _power(x: Tracked, c: Tracked) -> tuple[Lanes, Truth]:
    """xᶜ with a logarithm of one word, and where it is valid."""
    lanes: Any = x.value
    m, k = lanes.as_usual().frexp()
    s = (m - 1) / (m + 1)
    rest = s.muladd((s * s).muladd((s * s).polynomial(elementary.LOG), 1 - m), m - 1)
    t, r, n = _reduced(c, k, rest, 0)
    return elementary.exp_reduced(r, n), elementary.moderate(t)


def _exp_remainder(c: Tracked, k: Lanes, rest: Lanes) -> tuple[Lanes, Truth]:
    """eˣ - 1 - x at x = c·(k·log 2 + rest), and where it is valid."""
    x, r, n = _reduced(c, k, rest, elementary.SERIES_REACH)
    tail, power = r * r * r.polynomial(elementary.EXPM1), r.like(1).ldexp(n)
    # 2ⁿ(1 + r + tail) - 1 - r - n·log 2, which is the tail itself at n = 0.
    line = (power - 1).muladd(r, n.muladd(-ln2(128), power - 1))
    return power.muladd(tail, line), elementary.moderate(x)


def _any_exponent(z: Tracked, y: Tracked, a: Tracked, h: Tracked | None, within: bool) -> Tracked:
    """The second divided difference of λ ↦ (z/y)^λ at 0, 1 and a, taken about the middle one.

    Then both of its terms are positive. For a outside (0, 1), one of them is KL.
    """

    def rounded(c: Tracked) -> Tracked:
        return aligned(c, z)[0]

    def term(c: Tracked, sign: int = 1) -> tuple[Any, Truth]:
        value, valid = _exp_remainder(rounded(c * sign), r.k, r.rest)
        return value * rounded(1 / c).value, valid

    if within:
        r, base, exponent, largest = _ratio(z, y, h), z, a, lift(1)
        (first, fit), (second, valid) = term(a, -1), term(1 - a)
        total, valid = first + second, valid & fit
    else:  # swapping z with y and a with 1 - a changes only the factor in front
        keep, base, exponent = a > 1, y, a - 1
        u, v, largest = select(keep, z, y), select(keep, y, z), select(keep, a - 1, -a)
        h = None if h is None else select(keep, h, -h)
        r = _ratio(u, v, h)
        second, valid = term(largest)
        total = (
            second.muladd(u.value, xlogx_remainder(u, v, h).value)
            * rounded(1 / (largest + 1)).value
        )
    front, fit = _power(base, rounded(exponent))
    value, steep, reach = front * total, rounded(exponent).size, rounded(largest).size
    # Fitted to the worst of 400,000 draws for each of 19 exponents.
    rel = accumulate(accumulate(11.5 if within else 7.5, 0.8, steep), 2.5 * reach, abs(r.rest))
    if not (base.exact and isinstance(r.drift, float) and not r.drift):
        nearness = (abs(r.k.muladd(ln2(128), r.rest)) + 4.0**-r.k.bits).inverse_size()
        rel = accumulate(rel, r.drift, nearness * 2 + (reach + 1))
        rel = accumulate(rel, base.relative_abs()[0] + base.rel, steep)
        fit = fit & (rel < 2.0 ** (r.k.bits - 4))
    error = accumulate(front.tiny and front.muladd(3 * front.tiny, front.tiny), value, rel)
    return Tracked(value, 0.0, error, r.valid & valid & fit)


def power_remainder(z: Tracked, y: Tracked, a: Operand, h: Tracked | None = None) -> Tracked:
    """(zᵃ - yᵃ - a·yᵃ⁻¹(z - y))/(a(a - 1)), as accurate near a = 0 and a = 1 as elsewhere."""
    h = h or distance(z, y)
    exponent, gap = lift(a), h or z - y

    def rise() -> Tracked:
        return gap / (sqrt(z) + sqrt(y))

    within = (exponent > 0) & (exponent < 1)
    # The usual exponents need no logarithm.
    return first_of(
        z,
        (exponent == 2, lambda: gap * gap / 2),
        (exponent == 1.5, lambda: rise() * rise() * (2 * sqrt(z) + sqrt(y)) * Fraction(2, 3)),
        (exponent == 0.5, lambda: 2 * rise() * (rise() / sqrt(y))),
        (within, lambda: _any_exponent(z, y, exponent, h, True)),
        (True, lambda: _any_exponent(z, y, exponent, h, False)),
    )
