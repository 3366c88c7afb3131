"""Constants and polynomial coefficients, derived in exact arithmetic for any precision."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import count
from math import comb
from typing import NamedTuple

_GUARD = 32


def _arctan_of_inverse(n: int, bits: int, sign: int) -> Fraction:
    """atan(1/n) for sign = -1, atanh(1/n) for sign = 1."""
    one = 1 << (bits + _GUARD)
    total, power, k = 0, one // n, 0
    while power:
        total += sign**k * (power // (2 * k + 1))
        power //= n * n
        k += 1
    return Fraction(total, one)


@cache
def ln2(bits: int) -> Fraction:
    return 2 * _arctan_of_inverse(3, bits, 1)


@cache
def pi(bits: int) -> Fraction:
    return 16 * _arctan_of_inverse(5, bits, -1) - 4 * _arctan_of_inverse(239, bits, -1)


@cache
def bernoulli(n: int) -> list[Fraction]:
    """B₂, B₄, ..., B₂ₙ, from the tangent numbers."""
    t = [1]
    for k in range(1, n):
        t.append(k * t[-1])
    for k in range(1, n):
        for j in range(k, n):
            t[j] = (j - k) * t[j - 1] + (j - k + 2) * t[j]
    return [Fraction((-1) ** (k - 1) * 2 * k * t[k - 1], 16**k - 4**k) for k in range(1, n + 1)]


class Series(NamedTuple):
    """Σ coefficient(k)·xᵏ on [lo, hi]. An error in it reaches the result `weight` times."""

    coefficient: Callable[[int], Fraction]
    lo: float
    hi: float
    weight: float = 1.0

    @property
    def radius(self) -> Fraction:
        return Fraction(max(-self.lo, self.hi)).limit_denominator(1 << 12)


@cache
def taylor(series: Series, bits: int) -> tuple[Fraction, ...]:
    """The coefficients of all terms that reach 2**-bits."""
    terms: list[Fraction] = []
    size, radius = Fraction(series.weight) * 2 ** (bits + 2), series.radius
    for k in count():
        terms.append(series.coefficient(k))
        if abs(terms[k]) * size < 1:
            break
        size *= radius
    return tuple(terms)


@cache
def economised(series: Series, bits: int) -> tuple[Fraction, ...]:
    """Nearly the shortest polynomial within a third of a rounding, by Chebyshev economisation."""
    terms = list(taylor(series, bits + 8))
    lo, hi = (Fraction(end).limit_denominator(1 << 12) for end in (series.lo, series.hi))
    budget = Fraction(1, 3 * 2**bits) / Fraction(series.weight)
    while True:
        n = len(terms) - 1
        budget -= abs(terms[n]) * 2 * ((hi - lo) / 4) ** n
        if budget < 0 or n == 1:
            return tuple(terms)
        # The Chebyshev polynomial of [lo, hi] in powers of x - lo, then of x.
        chebyshev = [Fraction(0)] * (n + 1)
        for j in range(n, -1, -1):
            chebyshev = [
                b - lo * a for a, b in zip(chebyshev, [Fraction(0), *chebyshev], strict=False)
            ]
            chebyshev[0] += Fraction(2 * n * comb(n + j, 2 * j), n + j) * ((lo - hi) / 4) ** (n - j)
        terms = [c - terms[n] * t for c, t in zip(terms[:n], chebyshev, strict=False)]
