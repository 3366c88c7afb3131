"""SymPy's functions on the real line, with a bound on the error of each value."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import mpmath
from mpmath import libmp

from bregkit.symbolic.veto.arithmetic import (
    HALF,
    ONE,
    PRECISION,
    ZERO,
    Box,
    Dual,
    NotReal,
    NoValue,
    Number,
    bounds,
    boxed,
    has_sign,
    shortened,
    sign,
    standard,
)

_MP = mpmath.MPContext()  # so that the caller's precision neither matters nor changes
_MP.prec = PRECISION
_ERROR = _MP.ldexp(1, 32 - PRECISION)  # far more than mpmath's own
_TINY = libmp.from_man_exp(1, -(10**9))  # more than exp is beyond its reach on the left
PI = Box((libmp.mpf_pi(PRECISION, "f"), libmp.mpf_pi(PRECISION, "c")))


@dataclass(frozen=True, eq=False)
class Function:
    """It is monotone between `lo` and `hi`, unless it `turns`."""

    compute: Callable[[Any], Any]
    derivative: Callable[[Number], Number]
    exact: dict[int, int]  # some values, by argument
    lo: Number | None = None
    hi: Number | None = None
    turns: bool = False  # then its slope is at most 1 near each turning point
    reach: float = 1e100  # mpmath is slow for larger arguments

    def __call__(self, x: Number) -> Number:
        if isinstance(x, Dual):
            return Dual(self(x.value), self.derivative(x.value) * x.slope, x.level)
        if isinstance(x, Fraction) and x.denominator == 1 and x.numerator in self.exact:
            return Fraction(self.exact[x.numerator])
        if self.lo is not None and sign(x - self.lo if self.lo else x) < 0:
            raise NotReal
        if self.hi is not None and sign(x - self.hi) > 0:
            raise NotReal
        return _image(self, boxed(x).ends)


@lru_cache(maxsize=4096)  # the tests of one declaration share most of their points
def _image(function: Function, ends: tuple[Any, Any]) -> Box:
    lo, hi = map(_MP.make_mpf, ends)
    size = max(-libmp.to_float(ends[0]), libmp.to_float(ends[1]))
    if size > function.reach:
        if function is exp and hi < -exp.reach:
            return Box((libmp.fzero, _TINY))
        raise NoValue
    if function.turns and hi - lo > 0.01:
        raise NoValue
    try:
        values = [function.compute(end) for end in ([lo] if ends[0] == ends[1] else [lo, hi])]
    except (ValueError, _MP.NoConvergence):  # as at a pole
        raise NoValue from None
    if not all(isinstance(v, _MP.mpf) and _MP.isnormal(v or 1) for v in values):
        raise NoValue
    least, most = min(values), max(values)
    # Near a zero of the function mpmath's error may be absolute, and exp has no zero.
    error = (most if function is exp else max(-least, most) + _MP.one) * _ERROR
    if function.turns:
        error += hi - lo
    return Box(((least - error)._mpf_, (most + error)._mpf_))


def power(base: Number, exponent: Number) -> Number:
    """The principal value, with 0⁰ = 1."""
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        return _whole_power(base, exponent.numerator)
    if not (side := sign(standard(base))):
        if isinstance(base, Dual) or sign(standard(exponent)) <= 0:
            raise NoValue
        return ZERO
    if side < 0:
        lo, hi = bounds(exponent)
        raise NotReal if math.ceil(lo) > hi else NoValue
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 2:
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        if root * root == base:
            return _whole_power(root, exponent.numerator)
    return exp(exponent * log(base))


def _whole_power(base: Number, n: int) -> Number:
    if abs(n) > 2**32:
        raise NoValue
    if n < 0:
        return _whole_power(ONE / base, -n)
    if n < 2:
        return base if n else ONE
    half = _whole_power(base, n // 2)
    return shortened(half * half * base if n % 2 else half * half)


def polygamma(order: int) -> Function:
    return Function(partial(_MP.psi, order), lambda x: polygamma(order + 1)(x), {}, lo=ZERO)


def _gamma(x: Number) -> Number:
    if has_sign(standard(x), 1):
        return exp(loggamma(x))
    return PI / (sin(PI * x) * exp(loggamma(1 - x)))


def _acot(x: Number) -> Number:
    return atan(ONE / x) if sign(x) else PI / 2


def _bell(x: Number) -> Number:
    return 2 * exp(-x * x) / power(PI, HALF)


def _lambert_slope(branch: int, x: Number) -> Number:
    w = LAMBERT[branch](x)
    return exp(-w) / (1 + w)


exp: Function = Function(_MP.exp, lambda x: exp(x), {0: 1}, reach=1e9)
log = Function(_MP.ln, lambda x: ONE / x, {1: 0}, lo=ZERO, reach=math.inf)
sin: Function = Function(_MP.sin, lambda x: cos(x), {0: 0}, turns=True)
cos: Function = Function(_MP.cos, lambda x: -sin(x), {0: 1}, turns=True)
sinh: Function = Function(_MP.sinh, lambda x: cosh(x), {0: 0}, reach=1e9)
cosh: Function = Function(_MP.cosh, sinh, {0: 1}, turns=True, reach=1e9)
tanh = Function(_MP.tanh, lambda x: power(cosh(x), -2 * ONE), {0: 0}, reach=1e9)
asin = Function(_MP.asin, lambda x: power(1 - x * x, -HALF), {0: 0}, -ONE, ONE)
acos = Function(_MP.acos, lambda x: -power(1 - x * x, -HALF), {1: 0}, -ONE, ONE)
atan = Function(_MP.atan, lambda x: ONE / (1 + x * x), {0: 0})
asinh = Function(_MP.asinh, lambda x: power(1 + x * x, -HALF), {0: 0})
acosh = Function(_MP.acosh, lambda x: power(x * x - 1, -HALF), {1: 0}, lo=ONE)
atanh = Function(_MP.atanh, lambda x: ONE / (1 - x * x), {0: 0}, -ONE, ONE)
loggamma = Function(_MP.loggamma, polygamma(0), {1: 0, 2: 0}, lo=ZERO, turns=True)
LAMBERT = {
    0: Function(_MP.lambertw, partial(_lambert_slope, 0), {0: 0}, -exp(-ONE)),
    -1: Function(partial(_MP.lambertw, k=-1), partial(_lambert_slope, -1), {}, -exp(-ONE), ZERO),
}

# Of one argument, by the name of SymPy's class.
FUNCTIONS: dict[str, Callable[[Number], Number]] = {
    "exp": exp,
    "log": log,
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "cot": lambda x: cos(x) / sin(x),
    "sec": lambda x: ONE / cos(x),
    "csc": lambda x: ONE / sin(x),
    "sinh": sinh,
    "cosh": cosh,
    "tanh": tanh,
    "coth": lambda x: ONE / tanh(x),
    "sech": lambda x: ONE / cosh(x),
    "csch": lambda x: ONE / sinh(x),
    "asin": asin,
    "acos": acos,
    "atan": atan,
    "acot": _acot,
    "asec": lambda x: acos(ONE / x),
    "acsc": lambda x: asin(ONE / x),
    "asinh": asinh,
    "acosh": acosh,
    "atanh": atanh,
    "acoth": lambda x: atanh(ONE / x),
    "asech": lambda x: acosh(ONE / x),
    "acsch": lambda x: asinh(ONE / x),
    "erf": Function(_MP.erf, _bell, {0: 0}, reach=1e9),
    "erfc": Function(_MP.erfc, lambda x: -_bell(x), {0: 1}, reach=1e9),
    "gamma": _gamma,
    "loggamma": loggamma,
    "LambertW": LAMBERT[0],
    "Abs": lambda x: x * sign(x),
    "re": lambda x: x,
    "conjugate": lambda x: x,
    "im": lambda x: ZERO,
}
