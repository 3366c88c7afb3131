# Written by bregkit; do not edit. Digest of the lines below: e764dabf9b9f24545ff3
# mypy: ignore-errors
"""exp, expm1, log, log1p and pow: range reduction and a polynomial, in any arithmetic."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce, wraps
from math import factorial, inf, nan
from operator import or_
from typing import Any, TypeVar, cast

from ..numbers.big import Big
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import Lanes, Usual
from ..numbers.real import R, Real, Truth, no, when
from ..numbers.series import Series, ln2

F = TypeVar("F", bound=Callable[..., Any])


def _exp_tail(k: int) -> Fraction:
    return Fraction(1, factorial(k + 2))


def atanh_tail(k: int) -> Fraction:
    """2 atanh(s) = 2s + s³·Σ atanh_tail(k)·s²ᵏ"""
    return Fraction(2, 2 * k + 3)


_EXP = Series(_exp_tail, -0.41, 0.41, weight=0.2)  # (eʳ - 1 - r)/r², with room for `pow`'s low word
SERIES_REACH = 0.7  # up to here, expm1 needs no reduction
EXPM1 = Series(_exp_tail, -SERIES_REACH, SERIES_REACH, weight=1.5)
LOG = Series(atanh_tail, 0, 0.0295, weight=0.015)
# Double words take the leading terms into the series too, where a step costs less.
_WHOLE_EXP = Series(lambda k: Fraction(1, factorial(k)), -0.35, 0.35, weight=1.5)
_WHOLE_LOG = Series(lambda k: Fraction(2, 2 * k + 1), 0, 0.0295, weight=0.5)
_POW = LOG._replace(weight=0.085)  # s³ times the largest exponent


def ln2_parts(bits: int) -> tuple[Fraction, Fraction]:
    """log 2 = head + tail, with a head so short that its product with any exponent is exact."""
    scale = 1 << (bits - (12 if bits > 24 else 9))
    head = Fraction(round(ln2(128) * scale), scale)
    return head, ln2(128) - head


def less_ln2(x: R, k: R) -> R:
    if not isinstance(x, Lanes):
        return x - k * ln2(x.bits)
    head, tail = ln2_parts(x.bits)
    return k.muladd(-tail, k.muladd(-head, x))


def _quickly(usual: Callable[[Lanes], Truth]) -> Callable[[F], F]:
    """In floats, run as `Usual`, and again with full care only if some lane is not `usual`."""

    def decorate(function: F) -> F:
        @wraps(function)
        def both(x: Real) -> Any:
            if not isinstance(x, Lanes):
                return function(x)
            if x.has_library and function.__name__ != "exp_remainder":
                return x._call(function.__name__)
            quick = x.wrap(function(x.as_usual()).ir)
            return quick.patched(no(usual(x)), lambda: function(x))

        return cast(F, both)

    return decorate


def moderate(x: Lanes) -> Truth:
    """exp(x) and exp(-x) are normal."""
    return abs(x) < 0.68 * x.format.bias


def _saturated(x: R) -> R:
    """x, held where exp has long overflowed or underflowed."""
    rough = x.rough
    if isinstance(rough, Usual):
        return x
    reach = rough.format.bias if isinstance(rough, Lanes) else Big(1, 2048, x.bits)
    return x.like(reach).where(rough > reach, x.like(-reach).where(rough < -reach, x))


def doublings(x: R) -> R:
    return x.like((x.rough * (1 / ln2(x.rough.bits))).nearest())


def exp_reduced(r: R, k: R) -> R:
    if isinstance(r, DoubleWord):
        return cast(R, r.polynomial(_WHOLE_EXP).ldexp(k.rough))
    grown = (r * r).muladd(r.polynomial(_EXP), r)
    if isinstance(grown, Usual):
        return cast(R, grown.muladd(power := grown.like(1).ldexp(k), power))
    return (grown + 1).ldexp(k.rough)


def fading_exp(x: Lanes) -> Lanes:
    """Down to zero with no branch: the power of two is kept normal, and the mantissa pays."""
    k, lift = doublings(x), x.bits + 8
    r = less_ln2(x, k)
    grown = (r * r).muladd(r.polynomial(_EXP), r)
    # A product that underflows is slow, and one with zero is not.
    alive = x > -0.6932 * (x.format.bias + x.bits)
    return grown.muladd(2.0**-lift, 2.0**-lift).where(alive, 0).doubled(k.where(alive, 0), lift)


@_quickly(lambda x: x < 0.69 * (x.format.bias - x.bits - 10) if x.tiny else moderate(x))
def exp(x: R) -> R:
    if isinstance(x, Usual) and x.tiny:  # its zero would not raise the underflow flag
        return cast(R, fading_exp(x))
    x = _saturated(x)
    k = doublings(x)
    return exp_reduced(less_ln2(x, k), k)


def _expm1_parts(x: R) -> tuple[R, R]:
    """eˣ - 1; and eˣ - 1 - x, if x is within the series' reach."""
    x = x if isinstance(x, Usual) else _saturated(x).at_least(-x.bits)
    k = x.like(0).where(abs(x.rough) < SERIES_REACH, doublings(x))
    r = less_ln2(x, k)
    tail = r * r * r.polynomial(EXPM1)
    return ((1 - x.like(1).ldexp(-k.rough)) + r + tail).ldexp(k.rough), tail


@_quickly(moderate)
def expm1(x: R) -> R:
    return _expm1_parts(x)[0]


@_quickly(moderate)
def exp_remainder(x: R) -> R:
    """eˣ - 1 - x"""
    value, tail = _expm1_parts(x)
    return tail.where(abs(x.rough) < SERIES_REACH, value - x)


def _log_reduced(f: R, k: Real, x: Real) -> R:
    """log x, for x = 2ᵏ(1 + f)."""
    s = f / (f + 2)
    z = s * s
    if isinstance(k, Lanes) and isinstance(f, Lanes):
        # 2s = f - s·f, which keeps the rounding of s out of the leading term.
        head, tail = ln2_parts(f.bits)
        rest = s.muladd(z.muladd(z.polynomial(LOG), -f), k * tail)
        value = cast(R, k.muladd(head, f + rest))
    else:
        value = s * z.polynomial(_WHOLE_LOG) + f.like(k) * ln2(f.bits)
    if isinstance(x, Usual):
        return value
    ends = f.like(inf).where(x > 0, f.like(-inf).where(x.equals(0), nan))
    return value.where((x > 0) & (x < inf), ends)


@_quickly(lambda x: x.ordinary())
def log(x: R) -> R:
    m, k = x.frexp()
    return _log_reduced(m - 1, k, x.rough)


@_quickly(lambda x: (x + 1).ordinary())
def log1p(x: R) -> R:
    total = x + 1
    _, k = total.frexp()
    return _log_reduced(x.ldexp(-k) + (x.like(1).ldexp(-k) - 1), k, total.rough)


def _careful_pow(x: Lanes, y: DoubleWord) -> Lanes:
    m, k = x.frexp()
    head, tail = ln2_parts(x.bits)
    s = DoubleWord(m - 1, None, x.bits + (10 if x.bits > 24 else 7)) / (DoubleWord(m) + 1)
    z = s * s
    t = (s * z.muladd(z.polynomial(LOG), 2) + DoubleWord(k * head, k * tail)) * y
    held = _saturated(t.hi)
    n = doublings(held)
    value = exp_reduced(less_ln2(held, n) + t.low.where(held.equals(t.hi), 0), n)
    # Where y·log x is not finite, only its sign matters.
    growth = (x - 1) * y.hi
    ends = x.like(inf).where(growth > 0, x.like(0).where(growth < 0, nan))
    ends = x.like(1).where(y.equals(0) | x.equals(1), ends.where(x >= 0, nan))
    return value.where((x > 0) & (x < inf) & (abs(t.hi) < inf), ends)


def pow(x: Lanes, y: DoubleWord) -> Lanes:
    """xʸ for x >= 0. A parameter is often a half or a whole number that needs no logarithm."""
    plain: dict[float, Callable[[], Lanes]] = {
        1: lambda: x,
        2: lambda: x * x,
        0.5: lambda: x.sqrt(),
        1.5: lambda: x * x.sqrt(),
        -0.5: lambda: 1 / (x + 0).sqrt(),
        -1: lambda: 1 / (x + 0),  # the sum turns -0 into 0
    }
    result, is_plain = x.cell(), (reduce(or_, map(y.equals, plain)))
    if x.has_library and not is_plain.ir.value:  # the second word of y counts to the first order
        value = x._call("pow", y.hi)
        grown = value.muladd(log(x) * y.low, value) if y.low.ir.value != 0 else value
        return grown.where((x > 0) & (value < inf) & (x < inf), value)
    for _ in when(no(is_plain)):
        result.set(_general_pow(x, y))
    for _ in when(is_plain):
        for exponent, power in plain.items():
            for _ in y.equals(exponent).when(likely=False):  # or LLVM would take every root
                result.update(y.equals(exponent), power())
    return cast(Lanes, result.get())


def _general_pow(x: Lanes, y: DoubleWord) -> Lanes:
    """exp multiplies the error of y·log x by up to 745, so that takes two words."""
    m, k = x.as_usual().frexp()
    head, tail = ln2_parts(x.bits)
    f = m - 1
    s = f / (m + 1)
    z, twice = s * s, s + s
    # log x = hi + lo. The division's remainder is exact; 2/(m + 1) is 1 - s.
    lost = (-s).fma(f, f - twice) * ((1 - s) * (1 + z))
    hi = k.muladd(head, twice)
    lo = (s * z).muladd(z.polynomial(_POW), k.muladd(tail, lost + (twice - k.muladd(-head, hi))))
    t = hi * y.hi
    rest = lo.muladd(y.hi, hi.fma(y.hi, -t))
    rest = rest if y.lo is None else (hi + lo).muladd(y.lo, rest)
    n = doublings(t)
    value = x.wrap(exp_reduced(less_ln2(t, n) + rest, n).ir)
    # `lo` has one word, which serves while y is small.
    usual = x.ordinary() & moderate(t) & (abs(y.hi) <= 16)
    return value.patched(no(usual), lambda: _careful_pow(x, y))
