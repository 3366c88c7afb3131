"""The elementary functions of emitted formulas, with their errors.

exp, expm1, log, log1p and pow stand on `elementary`; the rest are written in terms of those.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import wraps
from math import factorial, inf

from ..numbers import series
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import Lanes
from ..numbers.real import Real, Truth, no
from ..numbers.series import Series
from ..numbers.tracked import (
    Operand,
    Size,
    Tracked,
    accumulate,
    aligned,
    combined,
    constant_bits,
    data_bits,
    lift,
    select,
)
from . import elementary

Function = Callable[[Operand], Tracked]


def ratio(numerator: int, denominator: int) -> Tracked:
    return lift(Fraction(numerator, denominator))


def pi() -> Tracked:
    return lift(series.pi(constant_bits.get() + 8))


def at(x: Operand, end: Operand, ulps: int = 0) -> Truth:
    """Whether the input x is `end`, as nearly as its type can say, or within `ulps` of it."""
    reach = abs(lift(end)) * Fraction(2 * ulps + 1, 1 << data_bits.get())
    return (lift(x) == end) | (abs(lift(x) - end) < reach)


def reaches(gap: Operand) -> Truth:
    """gap >= 0, whatever its rounding. One that is lost in thousands of bits is taken as it is."""
    x = lift(gap)
    if x.value.bits > 4096:
        return x >= 0
    return (x.valid & (x.value.rough >= x.in_value(x.error) * 4)) | (x == inf)


def inside(x: Operand, lo: Operand, hi: Operand) -> Truth:
    """lo < x < hi; the usual intervals take one comparison."""
    x = lift(x)
    value = x.value
    if isinstance(value, Lanes) and isinstance(lo, int | float) and isinstance(hi, int | float):
        if (lo, hi) == (-inf, inf):
            return abs(value) < inf
        if lo == 0 and value.format.round(hi) == hi:
            return value.within(value.format.tiny * 2.0 ** (1 - value.bits), hi)
    return (x > lo) & (x < hi)


def _power_of(x: Tracked, value: Real, rel: float, exponent: Size) -> Tracked:
    """A function whose relative error is `exponent` times that of x."""
    ratio, valid = x.relative_abs()
    result = Tracked(value, rel, 0.0, valid, sign=1)
    if isinstance(exponent, float):
        rel = combined(rel, x.rel * exponent)
    else:
        ratio = accumulate(ratio, x.rel, 1)
    error = accumulate(0.0, accumulate(0.0, ratio, exponent), result.size)
    return Tracked(result.value, rel, error, valid, sign=1)


def sqrt(x: Operand) -> Tracked:
    x = lift(x).with_room_for_a_remainder()
    return _power_of(x, x.value.sqrt(), 1.0, 0.5)


def _reduced_inexactly(x: Operand) -> Tracked:
    """Only `Lanes` subtracts multiples of log 2 exactly; the others lose a rounding of x."""
    x = lift(x)
    return x if isinstance(x.value, Lanes) else Tracked(x.value, x.rel + 2, x.abs, x.valid)


def exp(x: Operand) -> Tracked:
    x = _reduced_inexactly(x)
    value = elementary.exp(x.value)
    return replace(x.mapped(value, 1.5, value.rough), sign=1)


def expm1(x: Operand) -> Tracked:
    x = _reduced_inexactly(x)
    value = elementary.expm1(x.value)
    return x.mapped(value, 2.0, value.rough + 1)


def log(x: Operand) -> Tracked:
    x = lift(x)
    ratio, valid = x.relative_abs()
    return Tracked(elementary.log(x.value), 1.5, accumulate(ratio, x.rel, 1), valid)


def log1p(x: Operand) -> Tracked:
    x = lift(x)
    if x.sign > 0 and not isinstance(x.abs, Real):  # its condition number is at most 1
        return Tracked(elementary.log1p(x.value), combined(x.rel, 2), x.abs, x.valid, sign=1)
    nearness = (x.value.rough + 1).inverse_size()
    return x.mapped(elementary.log1p(x.value), 2.0, nearness, nearness)


def pow(x: Operand, y: Operand) -> Tracked:
    """xʸ for x >= 0."""
    base, power = aligned(x, y)
    if not isinstance(base.value, Lanes) or base.value is not lift(x).value:
        x, zero = lift(x), (lift(x) == 0) & (lift(y) > 0)
        grown = exp(y * log(x))
        return select(zero, Tracked(grown.value.like(0), valid=x.error <= 0), grown)
    assert isinstance(power.value, Lanes)
    value = elementary.pow(base.value, DoubleWord(power.value, power.low))
    result = _power_of(base, value, 1.5, power.size)
    # |log x| is at most the bias; an exponent that was rounded kept its second word.
    shift = power.error if power.low is None else power.abs
    reach: Size = value.format.bias
    if value.has_library and power.low is None:  # there is no second word, so every bit counts
        reach = abs(elementary.log(base.value)).at_most(reach)
    error = accumulate(result.abs + value.tiny, accumulate(0.0, shift, reach), value)
    # A large exponent brings the orders beyond the first much nearer.
    steady = base.within_reach(base.relative_abs()[0], power.size)
    return Tracked(value, result.rel, error, result.valid & power.valid & steady, sign=1)


def smooth(bound: Callable[..., tuple[Size, Size]]) -> Callable[[Callable[..., Tracked]], Function]:
    """Work on the exact value of x, then add what the error of x does to the result.

    `bound(x, f(x))` gives |f'(x)|, and one over the distance within which f' stays that small.
    """

    def decorate(body: Callable[..., Tracked]) -> Function:
        @wraps(body)
        def function(x: Operand) -> Tracked:
            x = lift(x)
            result = body(Tracked(x.value))
            if x.exact:
                return result
            moved = x.mapped(result.value, 0.0, *bound(x.value.rough, result.value.rough))
            valid = result.valid & moved.valid
            return Tracked(result.value, result.rel, moved.abs + result.abs, valid)

        return function

    return decorate


def settled(value: Tracked, rel: float) -> Tracked:
    """`value`, from a formula in which nothing cancels: in floats, it is within `rel`."""
    if not isinstance(value.value, Lanes):
        return Tracked(value.value, value.rel + rel, value.abs + value.value.tiny, value.valid)
    return Tracked(value.value, rel, value.value.tiny, value.size < inf)


def _odd(x: Tracked, value: Tracked) -> Tracked:
    return select(x < 0, -value, value)


@smooth(lambda x, y: (abs(y) + 1, 1.0))
def sinh(x: Tracked) -> Tracked:
    grown = expm1(abs(x))
    return settled(_odd(x, (grown + grown / (grown + 1)) / 2), 3.0)


@smooth(lambda x, y: (y, 1.0))
def cosh(x: Tracked) -> Tracked:
    grown = exp(abs(x))
    return settled((grown + 1 / grown) / 2, 2.5)


@smooth(lambda x, y: (1 - y * y + Fraction(4, 1 << y.bits), 1.0))
def tanh(x: Tracked) -> Tracked:
    shrunk = expm1(-2 * abs(x))
    return settled(_odd(x, -shrunk / (shrunk + 2)), 3.5)


def _inverse_reach(x: Size, y: Size) -> tuple[Size, Size]:
    nearness = abs(x).at_least(1).inverse_size()
    return nearness, nearness


@smooth(_inverse_reach)
def asinh(x: Tracked) -> Tracked:
    a = abs(x)
    far = a > Fraction(2) ** (x.value.bits // 2 + 1)  # where 1 + a² is a², and may overflow
    value = log1p(select(far, a - 1, a + a * a / (1 + sqrt(1 + a * a))))
    return settled(_odd(x, value + select(far, log(2), 0)), 3.5)


def acosh(x: Operand) -> Tracked:
    return 2 * asinh(sqrt((lift(x) - 1) / 2))


@smooth(lambda x, y: ((1 - x * x).inverse_size(), (1 - abs(x)).inverse_size()))
def atanh(x: Tracked) -> Tracked:
    a = abs(x)
    return settled(_odd(x, log1p(2 * a / (1 - a)) / 2), 3.0)


def _sine_tail(k: int) -> Fraction:
    return Fraction((-1) ** (k + 1), factorial(2 * k + 3))


def _cosine_tail(k: int) -> Fraction:
    return Fraction((-1) ** (k + 1), factorial(2 * k + 2))


def _arctan_tail(k: int) -> Fraction:
    return Fraction((-1) ** (k + 1), 2 * k + 3)


def _sine(x: Operand, quarters: int) -> Tracked:
    """sin(x + quarters·π/2)"""
    x = lift(x)
    value, half_pi = x.value, series.pi(2 * x.value.bits + 8) / 2
    k = (value * (1 / half_pi)).nearest()
    if isinstance(value, Lanes):  # two words of π/2 leave r right to its last digit
        wide = DoubleWord(value) - DoubleWord(value.like(k)) * half_pi
        r = Tracked(wide.hi, 1.0, abs(value) * 2.0 ** (2 - value.bits))
    else:
        r = Tracked(value - k * half_pi, 1.0, 2 * abs(value.rough).where(no(k.equals(0)), 0))
    z = r.value * r.value
    sine = (r.value * z).muladd(z.polynomial(Series(_sine_tail, 0, 0.65, 0.75)), r.value)
    cosine = z.muladd(z.polynomial(Series(_cosine_tail, 0, 0.65, 1.0)), 1)
    turn = k.rough + quarters
    turn = turn - 4 * (turn * 0.25 - 0.375).nearest()  # 0, 1, 2 or 3
    odd = turn.equals(1) | turn.equals(3)
    result = cosine.where(odd, sine)
    slope = abs(sine.rough.where(odd, cosine.rough))
    error = accumulate(r.abs, x.error, 1)
    valid = x.within_reach(error, 1.0)
    error = accumulate(value.tiny, error, slope + x.in_value(error))
    valid = valid & (z.rough < 0.65) & (abs(k.rough) < Fraction(2) ** (k.rough.bits - 4))
    return Tracked((-result).where(turn > 1, result), 2.0, error, valid)


def sin(x: Operand) -> Tracked:
    return _sine(x, 0)


def cos(x: Operand) -> Tracked:
    return _sine(x, 1)


def tan(x: Operand) -> Tracked:
    return sin(x) / cos(x)


@smooth(lambda x, y: ((1 + x * x).inverse_size(), abs(x).at_least(1).inverse_size()))
def atan(x: Tracked) -> Tracked:
    a = abs(x.value)
    far, middle = a > 2.414, a > 0.4142
    t = (-a.like(1)).where(far, (a - 1).where(middle, a)) / a.where(far, (a + 1).where(middle, 1))
    z = t * t
    angle = (t * z).muladd(z.polynomial(Series(_arctan_tail, 0, 0.172, 0.2)), t)
    quarter = series.pi(a.bits + 8) / 4
    start = a.like(2 * quarter).where(far, a.like(quarter).where(middle, 0))
    return settled(_odd(x, Tracked(start + angle)), 3.5)


def asin(x: Operand) -> Tracked:
    x = lift(x)
    return 2 * atan(x / (1 + sqrt((1 - x) * (1 + x))))


def acos(x: Operand) -> Tracked:
    x = lift(x)
    return 2 * atan(sqrt((1 - x) / (1 + x)))
