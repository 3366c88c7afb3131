# Written by bregkit; do not edit. Digest of the lines below: 0af4eb7ac648a08d2433
# mypy: ignore-errors
"""Double-word arithmetic: a number is the unevaluated sum of two floats.

Nothing here branches, so LLVM can lift work on the parameters alone out of a loop.
"""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from math import isfinite
from typing import Any

from .big import Big
from .lanes import Lanes, Mask
from .real import Cell, Cells, Number, Real, Truth
from .series import Series, economised

FULL = 102  # the bits that two doubles keep through one operation
REDUCED = 72  # with shorter series: enough where a float just misses


class DoubleWord(Real):
    """hi + lo, with `lo` None where it is known to be zero. Series stop at `bits`."""

    def __init__(self, hi: Lanes, lo: Lanes | None = None, bits: int = FULL) -> None:
        self.hi, self.lo, self.bits = hi, lo, bits
        self.tiny = hi.tiny * 2.0 ** (bits - hi.bits)
        self.loose = self  # the same sum, with words that may overlap: it is ready sooner

    @property
    def rough(self) -> Lanes:
        return self.hi

    @property
    def low(self) -> Lanes:
        return self.hi.like(0) if self.lo is None else self.lo

    def like(self, value: Number) -> DoubleWord:
        if isinstance(value, DoubleWord):
            return DoubleWord(value.hi, value.lo, self.bits)
        if isinstance(value, Lanes):
            return DoubleWord(value, None, self.bits)
        hi = self.hi.format.round(value)
        exact: Any = value.fraction() if isinstance(value, Big) else value
        lo = Fraction(exact) - Fraction(hi) if isfinite(hi) else 0
        return DoubleWord(self.hi.like(hi), self.hi.like(lo) if lo else None, self.bits)

    def _renormalised(self, hi: Lanes, lo: Lanes) -> DoubleWord:
        total = hi + lo
        return DoubleWord(total, lo - (total - hi), self.bits)

    def _product(self, hi: Lanes, lo: Lanes) -> DoubleWord:
        """Nothing has cancelled, so with bits to spare the next step need not wait."""
        result = self._renormalised(hi, lo)
        if self.bits < 1.5 * hi.bits:
            result.loose = DoubleWord(hi, lo, self.bits)
        return result

    def _operands(self, other: Number) -> tuple[DoubleWord, DoubleWord]:
        if isinstance(other, DoubleWord) and other.bits == self.bits:
            return self.loose, other.loose
        return self.loose, self.like(other)

    def __add__(self, other: Number) -> DoubleWord:
        a, b = self._operands(other)
        total = a.hi + b.hi
        part = total - a.hi
        error = (a.hi - (total - part)) + (b.hi - part)
        lows = [lo for lo in (a.lo, b.lo) if lo is not None]
        if not lows:
            return DoubleWord(total, error, self.bits)
        return self._renormalised(total, error + sum(lows[1:], lows[0]))

    def __mul__(self, other: Number) -> DoubleWord:
        a, b = self._operands(other)
        product, error = a.hi.two_product(b.hi)
        if a.lo is not None:
            error = a.lo.muladd(b.hi, error)
        if b.lo is not None:
            error = b.lo.muladd(a.hi, error)
        return self._product(product, error)

    def __truediv__(self, other: Number) -> DoubleWord:
        a, b = self._operands(other)
        quotient = a.hi / b.hi
        rest = (-quotient).fma(b.hi, a.hi)
        if a.lo is not None:
            rest = rest + a.lo
        if b.lo is not None:
            rest = (-quotient).muladd(b.lo, rest)
        return self._product(quotient, rest / b.hi)

    def __neg__(self) -> DoubleWord:
        return DoubleWord(-self.hi, None if self.lo is None else -self.lo, self.bits)

    def __lt__(self, other: Number) -> Truth:
        b = self.like(other)
        if self.lo is None and b.lo is None:
            return self.hi < b.hi
        return (self.hi < b.hi) | (self.hi.equals(b.hi) & (self.low < b.low))

    def equals(self, other: Number) -> Mask:
        b = self.like(other)
        return self.hi.equals(b.hi) & self.low.equals(b.low)

    def where(self, mask: Truth, other: Number) -> DoubleWord:
        b = self.like(other)
        lo = None if self.lo is None and b.lo is None else self.low.where(mask, b.low)
        return DoubleWord(self.hi.where(mask, b.hi), lo, self.bits)

    def sqrt(self) -> DoubleWord:
        root = self.hi.sqrt()
        rest = (-root).fma(root, self.hi) + self.low
        return self._renormalised(root, (rest / (root + root)).where(root > 0, 0))

    def nearest(self) -> DoubleWord:
        return self.like(self.hi.nearest())

    def ldexp(self, k: Real) -> DoubleWord:
        lo = None if self.lo is None else self.lo.ldexp(k)
        return DoubleWord(self.hi.ldexp(k), lo, self.bits)

    def frexp(self) -> tuple[DoubleWord, Lanes]:
        m, k = self.hi.frexp()
        return DoubleWord(m, None if self.lo is None else self.lo.ldexp(-k), self.bits), k

    def polynomial(self, series: Series) -> DoubleWord:
        terms = list(economised(series, self.bits))
        # The high-order terms are small enough for single words.
        small = Fraction(2) ** (self.hi.bits - self.bits - 2) / Fraction(series.weight)
        top = self.hi.like(terms.pop())
        while terms and abs(terms[-1]) * series.radius ** (len(terms) - 1) < small:
            top = top.muladd(self.hi, terms.pop())
        x, lost = self.loose, None
        for c in map(self.like, reversed(terms)):
            # In each of our series, total is within a factor 2 of c, so c - total is exact.
            total = top.fma(x.hi, c.hi)
            error = top.fma(x.hi, c.hi - total) + c.low
            error = error if x.lo is None else x.lo.muladd(top, error)
            top, lost = total, error if lost is None else lost.muladd(x.hi, error)
        return self.like(top) if lost is None else self._product(top, lost)

    def cell(self) -> Cell:
        return Cells(self, lambda x: (x.hi, x.low), partial(DoubleWord, bits=self.bits))
