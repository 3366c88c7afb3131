"""Floats of any precision and unbounded exponent, on Python's integers."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from .real import Number, Real, Truth
from .series import Series, taylor


class Big(Real):
    """m·2ᵉ. Infinities and NaN keep a float in `special`, and follow the rules of floats."""

    __slots__ = ("bits", "e", "m", "special")
    tiny = 0.0

    def __init__(self, m: int, e: int, bits: int, special: float = 0.0) -> None:
        extra = m.bit_length() - bits
        if extra > 0:
            m, e = ((m >> (extra - 1)) + 1) >> 1, e + extra
        self.m, self.e, self.bits, self.special = m, e if m else 0, bits, special

    def like(self, value: Number) -> Big:
        if isinstance(value, Big):
            return (
                value
                if value.bits == self.bits
                else Big(value.m, value.e, self.bits, value.special)
            )
        assert not isinstance(value, Real)
        if isinstance(value, float) and not math.isfinite(value):
            return Big(0, 0, self.bits, value)
        n, d = value.as_integer_ratio()
        if d & (d - 1) == 0:
            return Big(n, 1 - d.bit_length(), self.bits)
        shift = self.bits + 2 + d.bit_length()
        return Big((n << shift) // d, -shift, self.bits)

    @property
    def _size(self) -> int:
        return self.m.bit_length() + self.e

    @property
    def _unit(self) -> float:
        """A float that stands for this number beside an infinity."""
        return self.special or float((self.m > 0) - (self.m < 0))

    def fraction(self) -> Fraction:
        return self.m * Fraction(2) ** self.e if self._size > -4096 else Fraction(0)

    def __float__(self) -> float:
        if self.special or self._size < -1080:
            return self.special
        try:
            if self._size > 1030:
                raise OverflowError
            return float(self.m << self.e) if self.e >= 0 else self.m / (1 << -self.e)
        except OverflowError:
            return self._unit * math.inf

    def __add__(self, other: Number) -> Big:
        b = self.like(other)
        if self.special or b.special:
            return self.like(self.special + b.special)
        if not self.m or not b.m:
            return self if self.m else b
        gap = self._size - b._size
        if abs(gap) > self.bits + 2:
            return self if gap > 0 else b
        e = min(self.e, b.e)
        return Big((self.m << (self.e - e)) + (b.m << (b.e - e)), e, self.bits)

    def __mul__(self, other: Number) -> Big:
        b = self.like(other)
        if self.special or b.special:
            return self.like(self._unit * b._unit)
        return Big(self.m * b.m, self.e + b.e, self.bits)

    def __truediv__(self, other: Number) -> Big:
        b = self.like(other)
        if self.special or not b.m:
            return self.like(self._unit * (1 / b._unit if b._unit else math.inf))
        shift = self.bits + 2 + b.m.bit_length()
        return Big((self.m << shift) // b.m, self.e - b.e - shift, self.bits)

    def __neg__(self) -> Big:
        return Big(-self.m, self.e, self.bits, -self.special)

    def __abs__(self) -> Big:
        return Big(abs(self.m), self.e, self.bits, abs(self.special))

    def __lt__(self, other: Number) -> bool:
        return (self - other)._unit < 0

    def equals(self, other: Number) -> bool:
        b = self.like(other)
        return self.special == b.special and (bool(b.special) or not (self - b).m)

    def where(self, mask: Truth, other: Number) -> Big:
        return self if mask else self.like(other)

    def patched(self, mask: Truth, rare: Callable[[], Big]) -> Big:
        return rare() if mask else self

    def sqrt(self) -> Big:
        if self.special or self.m < 0:
            return self if self.special > 0 else self.like(math.nan)
        shift = 2 * self.bits + 4 + self.e % 2
        return Big(math.isqrt(self.m << shift), (self.e - shift) // 2, self.bits)

    def _fixed(self, point: int) -> int:
        """floor(x·2**point)"""
        shift = self.e + point
        return self.m << shift if shift >= 0 else self.m >> min(-shift, self.bits + 2)

    def nearest(self) -> Big:
        return self if self.e >= 0 else Big((self._fixed(1) + 1) >> 1, 0, self.bits)

    def ldexp(self, k: Real) -> Big:
        k = self.like(k)
        return k if k.special else Big(self.m, self.e + k._fixed(0), self.bits, self.special)

    def frexp(self) -> tuple[Big, Big]:
        m = Big(abs(self.m), -self.m.bit_length(), self.bits)
        m, k = (m, self._size) if m > 0.7071 else (m * 2, self._size - 1)
        return m, self.like(k)

    def polynomial(self, series: Series) -> Big:
        if self.special or self._size > 2:
            return self.like(math.nan)
        point = self.bits + 16
        x, total = self._fixed(point), 0
        for c in _fixed_terms(series, point):
            total = (total * x >> point) + c
        return Big(total, -point, self.bits)


@cache
def _fixed_terms(series: Series, point: int) -> list[int]:
    return [(c.numerator << point) // c.denominator for c in reversed(taylor(series, point - 14))]
