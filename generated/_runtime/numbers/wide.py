# Written by bregkit; do not edit. Digest of the lines below: ebca1de3e066c3771323
# mypy: ignore-errors
"""Floats or double words with an exponent of their own, so that nothing overflows on the way."""

from __future__ import annotations

from fractions import Fraction
from math import inf
from typing import Any

from .big import Big
from .double_word import DoubleWord
from .lanes import DOUBLE, Lanes
from .real import Cell, Cells, Number, Real, Truth
from .series import Series

_FAR = 2.0**1000  # the exponent of zero is minus this
_REACH = 1100  # beyond this exponent no float is left


def _times(m: Any, k: Lanes) -> Any:
    """m·2ᵏ for any integer k."""
    return m.ldexp(k.at_least(-_REACH).at_most(_REACH))


class Wide(Real):
    """m·2ᵏ, with m near 1, or else zero, infinite or NaN. k is a whole float."""

    tiny = 0.0
    format = DOUBLE

    def __init__(self, m: Any, k: Lanes) -> None:
        self.m, self.k, self.bits = m, k, m.bits

    @staticmethod
    def of(x: Lanes) -> Wide:
        return _normal(DoubleWord(x), x.like(0))

    def floats(self) -> Lanes:
        result: Lanes = _times(self.m.rough, self.k)
        return result

    @property
    def rough(self) -> Wide:
        return self if isinstance(self.m, Lanes) else Wide(self.m.hi, self.k)

    def like(self, value: Number) -> Wide:
        m, k = self.m, self.k
        if isinstance(value, Wide):
            return Wide(m.like(value.m), value.k)
        if isinstance(value, Lanes):
            return _normal(m.like(value), k.like(0))
        x = value if isinstance(value, Big) else Big(0, 0, 2 * self.bits).like(value)
        if not x.m:
            return Wide(m.like(x.special), k.like(_FAR if x.special else -_FAR))
        size = x.m.bit_length()
        return Wide(m.like(Fraction(x.m, 1 << size)), k.like(x.e + size))

    def _finite(self, m: Any, rough: Lanes) -> Any:
        """Double words turn an infinity into NaN."""
        return m if isinstance(m, Lanes) else m.where(abs(rough) < inf, rough)

    def __add__(self, other: Number) -> Wide:
        b = self.like(other)
        k = self.k.at_least(b.k)
        x, y = _times(self.m, self.k - k), _times(b.m, b.k - k)
        return _normal(self._finite(x + y, x.rough + y.rough), k)

    def __mul__(self, other: Number) -> Wide:
        b = self.like(other)
        return _normal(self._finite(self.m * b.m, self.m.rough * b.m.rough), self.k + b.k)

    def __truediv__(self, other: Number) -> Wide:
        b = self.like(other)
        return _normal(self._finite(self.m / b.m, self.m.rough / b.m.rough), self.k - b.k)

    def __neg__(self) -> Wide:
        return Wide(-self.m, self.k)

    def __abs__(self) -> Wide:
        return Wide(abs(self.m), self.k)

    def _beside(self, other: Number) -> tuple[Any, Any]:
        b = self.like(other)
        return self.m, _times(b.m, (b.k - self.k).at_least(-8).at_most(8))

    def __lt__(self, other: Number) -> Truth:
        a, b = self._beside(other)
        return a < b

    def equals(self, other: Number) -> Truth:
        a, b = self._beside(other)
        return a.equals(b)

    def where(self, mask: Truth, other: Number) -> Wide:
        b = self.like(other)
        return Wide(self.m.where(mask, b.m), self.k.where(mask, b.k))

    def sqrt(self) -> Wide:
        half = (self.k * 0.5).nearest()
        return _normal(self.m.ldexp(self.k - half - half).sqrt(), half)

    def nearest(self) -> Wide:
        return self.like(self.floats().nearest())

    def ldexp(self, k: Real) -> Wide:
        return _normal(self.m, self.k + self.like(k).floats())

    def frexp(self) -> tuple[Wide, Wide]:
        m, k = self.m.frexp()
        return Wide(m, k.like(0)), self.rough.like(self.k + k)

    def polynomial(self, series: Series) -> Wide:
        return _normal(_times(self.m, self.k).polynomial(series), self.k.like(0))

    def cell(self) -> Cell:
        return Cells(self, lambda x: (x.m, x.k), Wide)


def _normal(m: Any, k: Lanes) -> Wide:
    size = abs(m.rough)
    shift = size.frexp()[1]
    usual = (size > 0) & (size < inf)
    k = (k + shift).where(usual, k.like(-_FAR).where(size.equals(0), _FAR))
    return Wide(m.ldexp(-shift).where(usual, m.rough), k)
