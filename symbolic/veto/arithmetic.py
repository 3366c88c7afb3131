"""Numbers whose sign is either certain or refused: fractions, intervals and dual numbers."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from mpmath import libmp

PRECISION = 256
MAX_BITS = 2048  # of a fraction; a longer one becomes an interval
ZERO, ONE, HALF = Fraction(0), Fraction(1), Fraction(1, 2)

Number: TypeAlias = "Fraction | Box | Dual"


class NoValue(ArithmeticError):
    """A sample says nothing: it is singular, out of reach, or too close to call."""


class NotReal(NoValue):
    """A part of the formula is certainly not real."""


class NoBranch(NoValue):
    """No condition of a Piecewise holds."""


class Operators:
    """The operators that follow from a sum, a product and a reciprocal."""

    def __add__(self, other: Number | int) -> Number:
        raise NotImplementedError

    def __mul__(self, other: Number | int) -> Number:
        raise NotImplementedError

    def reciprocal(self) -> Number:
        raise NotImplementedError

    def __radd__(self, other: Number | int) -> Number:
        return self + other

    def __rmul__(self, other: Number | int) -> Number:
        return self * other

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number | int) -> Number:
        return self + -other

    def __rsub__(self, other: Number | int) -> Number:
        return -self + other

    def __truediv__(self, other: Number | int) -> Number:
        return self * (ONE / other)

    def __rtruediv__(self, other: Number | int) -> Number:
        return self.reciprocal() * other


@dataclass(frozen=True)
class Box(Operators):
    """A closed interval that holds the number. The ends are mpmath's raw floats."""

    ends: tuple[Any, Any]

    def __add__(self, other: Number | int) -> Number:
        if isinstance(other, Dual):
            return other + self
        return Box(libmp.mpi_add(self.ends, boxed(other).ends, PRECISION))

    def __mul__(self, other: Number | int) -> Number:
        if isinstance(other, Dual):
            return other * self
        if other == 0:
            return ZERO
        return Box(libmp.mpi_mul(self.ends, boxed(other).ends, PRECISION))

    def __neg__(self) -> Number:
        return Box(libmp.mpi_neg(self.ends))

    def reciprocal(self) -> Number:
        if not sign(self):
            raise NoValue
        return Box(libmp.mpi_div((libmp.fone, libmp.fone), self.ends, PRECISION))


@dataclass(frozen=True)
class Dual(Operators):
    """value + slope·ε for a vanishing ε > 0. Each level of nesting has an ε of its own."""

    value: Number
    slope: Number
    level: int = 0

    def _parts(self, other: Number | int) -> tuple[Number | int, Number]:
        if isinstance(other, Dual) and other.level == self.level:
            return other.value, other.slope
        return other, ZERO

    def __add__(self, other: Number | int) -> Number:
        if isinstance(other, Dual) and other.level > self.level:
            return other + self
        value, slope = self._parts(other)
        return Dual(self.value + value, self.slope + slope, self.level)

    def __mul__(self, other: Number | int) -> Number:
        if isinstance(other, Dual) and other.level > self.level:
            return other * self
        value, slope = self._parts(other)
        return Dual(self.value * value, self.slope * value + self.value * slope, self.level)

    def reciprocal(self) -> Number:
        value = ONE / self.value
        return Dual(value, -self.slope * value * value, self.level)


def boxed(x: Fraction | Box | int) -> Box:
    return x if isinstance(x, Box) else _around(x.numerator, x.denominator)


@lru_cache(maxsize=4096)
def _around(numerator: int, denominator: int) -> Box:
    lo, hi = (libmp.from_rational(numerator, denominator, PRECISION, way) for way in "fc")
    return Box((lo, hi))


def hull(lo: Fraction, hi: Fraction) -> Box:
    return Box((boxed(lo).ends[0], boxed(hi).ends[1]))


def shortened(x: Number) -> Number:
    if isinstance(x, Box):
        return x
    if isinstance(x, Dual):
        return Dual(shortened(x.value), shortened(x.slope), x.level)
    return boxed(x) if max(abs(x.numerator), x.denominator).bit_length() > MAX_BITS else x


def standard(x: Number) -> Fraction | Box:
    """Without its ε."""
    return standard(x.value) if isinstance(x, Dual) else x


def sign(x: Number) -> int:
    """Raises `NoValue` unless it is certain."""
    if isinstance(x, Fraction):
        return (x.numerator > 0) - (x.numerator < 0)
    if isinstance(x, Dual):
        if found := sign(x.value) or sign(x.slope):
            return found
        raise NoValue  # it depends on a higher derivative
    lo, hi = map(libmp.mpf_sign, x.ends)
    if lo != hi:
        raise NoValue
    return int(lo)


def has_sign(x: Number, *signs: int) -> bool:
    """Whether it certainly has one of these signs."""
    with suppress(NoValue):
        return sign(x) in signs
    return False


def whole(x: Number) -> int:
    if not isinstance(x, Fraction) or x.denominator != 1:
        raise NoValue
    return x.numerator


def bounds(x: Number) -> tuple[Fraction, Fraction]:
    """Fractions at or below it, and at or above it."""
    if isinstance(x := standard(x), Fraction):
        return x, x
    if any(abs(exponent) > 4 * MAX_BITS for _, _, exponent, _ in x.ends):
        raise NoValue
    lo, hi = (Fraction(*map(int, libmp.to_rational(end))) for end in x.ends)
    return lo, hi


def text(x: Number) -> str:
    x = standard(x)
    if isinstance(x, Fraction) and len(exact := str(x)) <= 12:
        return exact
    return str(libmp.to_str(boxed(x).ends[1], 12))
