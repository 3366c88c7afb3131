# Written by bregkit; do not edit. Digest of the lines below: c3ad0ed98513562eb446
# mypy: ignore-errors
"""erf, log Γ, polygamma and Lambert W, each to the precision of its argument."""

from fractions import Fraction
from functools import cache
from math import ceil, factorial, inf, log2
from math import pi as float_pi

from ..numbers import series
from ..numbers.big import Big
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import Lanes
from ..numbers.real import Real, Truth
from ..numbers.series import Series
from ..numbers.tracked import Operand, Size, Tracked, accumulate, branch, constant_bits, select
from . import elementary
from .functions import exp, log, pi, settled, smooth, sqrt


def _erf_term(k: int) -> Fraction:
    return Fraction((-1) ** k, factorial(k) * (2 * k + 1))


def _gauss_slope(x: Size, y: Size) -> tuple[Size, Size]:
    return elementary.exp(-x * x) * 1.13, 2 * abs(x) + 1


def _erf_near(x: Tracked) -> Tracked:
    total = (x.value * x.value).polynomial(Series(_erf_term, 0, 0.57))
    return settled(x * Tracked(total) * (2 / sqrt(pi())), 3.0)


@cache
def _trapezoid(bits: int) -> tuple[Fraction, list[Big]]:
    """The step h with exp(-π²/h²) below 2**-bits, and the weights exp(-(kh)²)."""
    h = Fraction(int(256 * float_pi / (0.6932 * (bits + 4)) ** 0.5), 256)
    first = elementary.exp(Big(0, 0, bits + 64).like(-h * h))
    weights, step = [first], first
    for _ in range(ceil((0.6932 * (bits + 4)) ** 0.5 / h)):
        step = step * first * first
        weights.append(weights[-1] * step)
    return h, weights


def _erfc_far(x: Tracked) -> Tracked:
    """For x >= 3/4: the trapezoid rule on erfc's integral over the line, less its pole's part."""
    a, bits = x.value, x.value.bits
    h, weights = _trapezoid(bits)
    z = a * a
    total = a.like(0)
    for k, weight in reversed(list(enumerate(weights, 1))):
        total = total + a.like(weight) / (z + (k * h) ** 2)
    scale = series.pi(bits + 8) / h
    bell = elementary.exp(-z)
    if isinstance(a, Lanes):  # the rounding of x² would cost x² roundings
        bell = bell.muladd(-(DoubleWord(a) * a).low.where(z < inf, 0), bell)
    value = (2 * a * total + 1 / a) * (1 / scale) * bell
    pole = 2 / elementary.expm1(a * (2 * scale))
    value = value - pole.where(a < scale, 0)
    lost = 0.0 if isinstance(a, Lanes) else 3 * z.rough * value.rough
    return Tracked(value, 5.0, accumulate(a.tiny, lost, 1))


@smooth(_gauss_slope)
def erf(x: Tracked) -> Tracked:
    def far() -> Tracked:
        value = 1 - _erfc_far(abs(x))
        return select(x < 0, -value, value)

    return branch(x, abs(x) < 0.75, lambda: _erf_near(x), far)


@smooth(_gauss_slope)
def erfc(x: Tracked) -> Tracked:
    def far() -> Tracked:
        value = _erfc_far(abs(x))
        return select(x < 0, 2 - value, value)

    return branch(x, abs(x) < 0.75, lambda: 1 - _erf_near(x), far)


@cache
def _stirling(bits: int, order: int) -> tuple[int, list[Fraction]]:
    """A start s, and the cₖ of the tail Σ cₖ/x^(2k + order) of log Γ's derivative of order + 1."""
    start = bits // (7 if bits < 128 else 3) + 3 + max(order, 0)
    terms = []
    for k, b in enumerate(series.bernoulli(bits // 4 + 8), 1):
        terms.append(b * Fraction(factorial(2 * k + order - 1), factorial(2 * k)))
        if abs(terms[-1]) * 2 ** (bits + 2) < start ** (2 * k):
            break
    return start, terms


def _stirling_tail(y: Tracked, order: int) -> Tracked:
    z, total = 1 / (y.value * y.value), y.value.like(0)
    for c in reversed(_stirling(y.value.bits, order)[1]):
        total = total.muladd(z, c)
    return Tracked(total, 1.5) / y ** (2 + order)


def _shifted(x: Tracked, order: int) -> tuple[Truth, list[Tracked], Tracked]:
    """Whether x is too small for Stirling's series; x, x + 1, ...; and where the series starts."""
    start = _stirling(x.value.bits, order)[0]
    small = x < start
    return small, [x, *(x + k for k in range(1, start))], select(small, x + start, x)


@smooth(lambda x, y: (abs(elementary.log(x)) + 1 / x, 1 / x))
def loggamma(x: Tracked) -> Tracked:
    """For x > 0."""
    small, steps, y = _shifted(x, -1)
    product = steps[1]
    for step in steps[2:]:
        product = product * step
    stirling = (y - 0.5) * (log(y) - 1) + (log(2 * pi()) - 1) / 2 + _stirling_tail(y, -1)
    return stirling - log(select(small, product * x, 1))


def polygamma(order: int, x: Operand) -> Tracked:
    """For x > 0."""

    def slope(x: Size, y: Size) -> tuple[Size, Size]:
        nearness = (order + 2) / x
        return (abs(y) * (order + 1) / x if order else (1 + 1 / x) / x), nearness

    @smooth(slope)
    def value(x: Tracked) -> Tracked:
        small, steps, y = _shifted(x, order)
        poles = x.value.like(0)
        for step in reversed(steps):
            poles = poles + ((1 / step) ** (order + 1)).value
        rest = Tracked(poles.where(small, 0), 2.0 + order, x.value.tiny) + 1 / y ** (order + 1) / 2
        rest = rest * factorial(order) + _stirling_tail(y, order)
        if order == 0:
            return log(y) - rest
        size = rest + factorial(order - 1) / y**order
        return size if order % 2 else -size

    return value(x)


def _lambert_slope(x: Size, w: Size) -> tuple[Size, Size]:
    return elementary.exp(-w) / abs(1 + w), 2 / abs(x + 0.36787944117144233)


def _lambert(x: Tracked, w: Real) -> Tracked:
    """Halley's steps on w - x·exp(-w) from a start within a few percent."""
    for _ in range(ceil(log2(w.bits / 4) / log2(3))):
        e = x.value * elementary.exp(-w)
        f = w - e
        w = w - f / (1 + e + f * e / (2 + 2 * e))
    # One tracked Newton step measures what is left.
    image = x * exp(-Tracked(w))
    step = (Tracked(w) - image) / (1 + image)
    left = step.size * step.size / abs(1 + image.value.rough) * Fraction(2) ** w.bits
    result = Tracked(w) - step
    return Tracked(result.value, result.rel, result.abs + left, result.valid)


def _near_branch_point(x: Real, sign: int) -> Real:
    e = elementary.exp(Big(1, 0, constant_bits.get()))
    p = sign * (2 * (x * x.like(e) + 1)).at_least(0).sqrt()
    return p * (1 + p * (p * Fraction(11, 72) - Fraction(1, 3))) - 1


@smooth(_lambert_slope)
def lambertw(x: Tracked) -> Tracked:
    a = x.value
    rise = elementary.log1p(a)
    start = rise * (1 - elementary.log1p(rise) / (2 + rise))
    return _lambert(x, _near_branch_point(a, 1).where(a < -0.25, start))


@smooth(lambda x, w: (abs(w / (x * (1 + w))), 2 / abs(x).at_most(abs(x + 0.36787944117144233))))
def lambertw_m1(x: Tracked) -> Tracked:
    a = x.value
    first = elementary.log(-a)
    second = elementary.log(-first)
    start = first - second + second / first
    return _lambert(x, _near_branch_point(a, -1).where(a < -0.25, start))
