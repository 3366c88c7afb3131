# Written by bregkit; do not edit. Digest of the lines below: 1d0870c79acf574d3ed3
# mypy: ignore-errors
"""What the forms of a potential of whole rows need beyond the elementary functions."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import inf, nan
from operator import mul, sub
from typing import Any, cast

from ..compiler.status_flags import uses_flags
from ..math import functions
from ..math.quadrature import Curvature, close_remainder
from ..numbers.big import Big
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import Lanes
from ..numbers.real import Real, Truth, no, repeat
from ..numbers.series import bernoulli
from ..numbers.tracked import Operand, Tracked, accumulate, aligned, lift, select
from .wide_remainders import log_remainder, xlogx_remainder

_FADED = 1 << 20  # exp(-x) is below 2**-x from here on, with all of x's rounding
_ROUNDINGS = 9.0  # of `loggamma_remainder`; with those of its inputs, the worst of 400,000 draws


def exp(x: Operand) -> Tracked:
    """Far down, as at a mask of -1e30 less the row's maximum, no rounding can save it from 0."""
    x, result = lift(x), functions.exp(x)
    kind, rough = x.value, x.value.rough
    if isinstance(kind, Lanes) and x.exact:
        return result
    top = rough + 4 * x.in_value(rough.like(x.error))
    gone = (top < (-2048 if kind.tiny or uses_flags.get() else -_FADED)) & x.valid
    if isinstance(kind, Lanes):
        return replace(result, valid=result.valid | gone)
    # Double words and integers lose a rounding of x, which leaves such a result no digits.
    bound = Tracked(kind.like(0), abs=kind.tiny or rough.like(Big(1, -_FADED, kind.bits)))
    return replace(select(gone & no(result.valid), bound, result), sign=1)


def signum(x: Tracked) -> Tracked:
    kind = x.value
    value = kind.like(1).where(kind > 0, kind.like(-1).where(kind < 0, 0))
    return Tracked(value, valid=x.valid & (x.exact or x.in_value(x.error) <= x.size))


def whole(count: Tracked) -> Tracked:
    """A sum of ones, which has no error."""
    return Tracked(count.value, valid=count.valid)


def endless(x: Operand) -> Tracked:
    """x times infinity, where zero wins. Such a number is only ever added to its like."""
    kind = lift(x).value
    rough = kind.rough
    value = rough.like(inf).where(rough > 0, rough.like(-inf).where(rough < 0, rough))
    return Tracked(kind.like(value))


def walls(*parts: Tracked) -> Tracked:
    """The sum of several results of `endless`, which double words would turn into NaN."""
    total = parts[0]
    for part in parts[1:]:
        a, b = aligned(total, part)
        total = Tracked(a.value.like(a.value.rough + b.value.rough))
    return total


def _gap(operation: Callable[[Any, Any], Any], *operands: Tracked) -> Tracked:
    """a∘b - c∘d for floats, whose sums and products are exact in two words."""
    words = [DoubleWord(x.value.rough) for x in operands if isinstance(x.value.rough, Lanes)]
    if not words:
        return cast(Tracked, operation(*operands[:2]) - operation(*operands[2:]))
    first, second = operation(*words[:2]), operation(*words[2:])
    highs, lows = DoubleWord(first.hi) - second.hi, DoubleWord(first.low) - second.low
    value = operands[0].value.like(highs + lows)
    lost = accumulate(value.tiny, abs(lows.hi), 2.0 ** (value.bits - 2 * lows.hi.bits))
    return Tracked(value, 2.0, lost)


def shifted_gap(p: Tracked, top_p: Tracked, q: Tracked, top_q: Tracked) -> Tracked:
    """(p - top_p) - (q - top_q), to its last digits."""
    return _gap(sub, p, q, top_p, top_q)


def scaled_gap(p: Tracked, top_p: Tracked, q: Tracked, top_q: Tracked) -> Tracked:
    """p·top_q/top_p - q, to its last digits."""
    return _gap(mul, p, top_q, q, top_p) / top_p


def remainder(direct: Tracked, curvature: Curvature, y: Tracked, h: Tracked) -> Tracked:
    """f(z) - f(y) - f'(y)·h: as given, or as an integral of f'' where that has the less error."""
    close = close_remainder(curvature, y, h)
    errors = [h.value.rough.like(x.error).where(x.valid, inf) for x in (close, direct)]
    return select(errors[0] < errors[1], close, direct)


@cache
def _stirling(bits: int) -> tuple[int, list[Fraction]]:
    """A start, and the cₖ of log Γ's tail Σ cₖ/x^(2k - 1), whose curvature is good from there."""
    start, terms = bits // (8 if bits < 128 else 3) + 1, []
    for k, b in enumerate(bernoulli(bits // 3 + 8), 1):
        if abs(b) * 2 ** (bits + 1) < start ** (2 * k):
            break
        terms.append(b / (2 * k * (2 * k - 1)))
    return start, terms


def _tail_remainder(a: Real, b: Real) -> Real:
    """The remainder of Stirling's tail w·Q(w²), from w = b to w = a, over (h·b)²."""
    value, slope, divided, far, near = a.like(0), a.like(0), a.like(0), a * a, b * b
    for c in reversed(_stirling(a.bits)[1]):  # Q(b²), Q'(b²) and Q[a², b², b²], by Horner's rule
        divided, slope, value = (
            divided.muladd(far, slope),
            slope.muladd(near, value),
            value.muladd(near, c),
        )
    rate = (2 * near).muladd(slope, value)
    second = ((a + b) * (a + b) * a).muladd(divided, (a + 2 * b) * slope)
    return a * a.muladd(second, rate)


def loggamma_remainder(z: Tracked, y: Tracked, h: Tracked) -> Tracked:
    """log Γ(z) - log Γ(y) - ψ(y)·h, as a sum in which no term is negative.

    log Γ(x) is log Γ(x + 1) - log x, until both points are large enough for Stirling's series.
    """
    kind, gap, start = h.value, Tracked(h.value), _stirling(h.value.bits)[0]
    least = z.value.rough.at_most(y.value.rough)
    shift, total = kind.like(0).cell(), kind.like(0).cell()

    def shifted() -> list[Tracked]:
        return [Tracked(x.value + shift.get()) for x in (z, y)]

    def small() -> Truth:
        return (least > 0) & (least + shift.get().rough < start)

    for _ in repeat(small):
        active, term = small(), log_remainder(*shifted(), gap)
        total.update(active, total.get() + term.value.where(term.valid, nan))
        shift.update(active, shift.get() + 1)
    high, low = shifted()
    a, b = 1 / high.value, 1 / low.value
    leading, second = xlogx_remainder(high, low, gap), log_remainder(high, low, gap)
    value = (kind * b * (kind * b)).muladd(
        _tail_remainder(a, b), second.value * 0.5
    ) + leading.value
    value = value + total.get()

    (moved, fit), (drift, sure) = z.relative_abs(), y.relative_abs()
    size = value.rough
    error = accumulate(
        kind.tiny * 16, accumulate(moved + drift, h.abs, h.value.rough.inverse_size()), 3 * size
    )
    error = least.like(error).where(size > 0, kind.tiny * 16)
    valid = fit & sure & h.valid & leading.valid & second.valid & (least > 0) & (size < inf)
    return Tracked(
        value,
        _ROUNDINGS * (1 if kind.bits <= 53 else start) + z.rel + y.rel + 2 * h.rel,
        error,
        valid,
    )
