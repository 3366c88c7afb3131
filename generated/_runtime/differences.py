# Written by bregkit; do not edit. Digest of the lines below: ecd3ece215c0189a1fe3
"""What the forms of a potential of whole rows need beyond the elementary functions."""

from collections.abc import Callable
from math import inf, nan
from operator import mul, sub
from typing import Any, cast

from .lanes import Lanes
from .pair import Pair
from .quadrature import Curvature, close_remainder
from .real import no, repeat
from .special import stirling
from .tracked import Operand, Tracked, accumulate, aligned, lift, select
from .wide_remainders import log_remainder, xlogx_remainder


def signum(x: Tracked) -> Tracked:
    kind = x.value
    value = kind.like(1).where(kind > 0, kind.like(-1).where(kind < 0, 0))
    return Tracked(value, valid=x.valid & (x.exact or x.in_value(x.error) <= x.size))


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
    words = [Pair(x.value.rough) for x in operands if isinstance(x.value.rough, Lanes)]
    if not words:
        return cast(Tracked, operation(*operands[:2]) - operation(*operands[2:]))
    first, second = operation(*words[:2]), operation(*words[2:])
    highs, lows = Pair(first.hi) - second.hi, Pair(first.low) - second.low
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


def loggamma_remainder(z: Tracked, y: Tracked, h: Tracked) -> Tracked:
    """log Γ(z) - log Γ(y) - ψ(y)·h, as a sum in which no term is negative.

    log Γ(x) is log Γ(x + 1) - log x, until both points are large enough for Stirling's series.
    """
    kind, rough = h.value, h.value.rough
    start, terms = stirling(kind.bits, 1)
    least = z.value.rough.at_most(y.value.rough)
    shift, total, error = kind.like(0).cell(), kind.like(0).cell(), rough.like(0).cell()

    def small() -> object:
        return (least > 0) & (least + shift.get().rough < start)

    for _ in repeat(small):
        active, k = small(), Tracked(shift.get())
        term = log_remainder(z + k, y + k, h)
        total.update(active, total.get() + term.value)
        lost = accumulate(term.error, total.get().rough, 0.25)
        error.update(active, error.get() + lost.where(term.valid, inf))
        shift.update(active, k.value + 1)
    z, y = z + Tracked(shift.get()), y + Tracked(shift.get())

    # The series is a polynomial T in 1/x. Horner's rule gives T'(b) and T[a, b, b] beside T(b).
    a, b = 1 / z.value, 1 / y.value
    value, slope, bend = kind.like(0), kind.like(0), kind.like(0)
    for power in range(2 * len(terms) - 1, -1, -1):
        bend, slope = bend.muladd(a, slope), slope.muladd(b, value)
        value = (
            value.muladd(b, terms[power // 2] / (power * (power + 1))) if power % 2 else value * b
        )
    ratio = h / y
    tail = ratio * (ratio * Tracked(bend.muladd(a, slope) * a, 4.0 + z.rel, kind.tiny))
    series = xlogx_remainder(z, y, h) + (log_remainder(z, y, h) / 2 + tail)
    return series + Tracked(
        total.get().where(no(least <= 0), nan), 1.0, error.get(), error.get() < inf
    )
