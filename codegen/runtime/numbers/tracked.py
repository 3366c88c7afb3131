"""Numbers that carry a running estimate of their rounding error.

An emitted formula is plain arithmetic. Run on `Tracked` numbers, it also yields the test that
says whether its result can be kept. The estimate has two parts, both in units of one rounding:
`rel`, known before the code runs, and `abs`, computed beside the value where terms may cancel
or underflow. A formula in which nothing cancels thus pays almost nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

from ..compiler.status_flags import uses_flags
from .big import Big
from .double_word import DoubleWord
from .lanes import Lanes
from .real import Real, Truth, no, when

T = TypeVar("T")
Operand: TypeAlias = "Tracked | Fraction | float"
Size: TypeAlias = Any  # a rough `Real`, or a float where it is known before the code runs

# Constants are worked out to this many bits, then rounded where they meet a variable.
constant_bits = ContextVar("constant_bits", default=192)
# The precision in which the inputs arrived, and the result leaves.
data_bits = ContextVar("data_bits", default=53)
# A number in the arithmetic of the stage that is being compiled.
working: ContextVar[Real] = ContextVar("working")


def combined(*errors: float) -> float:
    """Independent roundings: this norm follows the worst of 10⁷ draws; their sum is far above."""
    return math.pow(sum(e ** (4 / 3) for e in errors), 0.75)


def _is_zero(size: Size) -> bool:
    return not isinstance(size, Real) and size == 0


def accumulate(total: Size, a: Size, b: Size) -> Size:
    """total + a·b, with no instruction for what is known to be zero or one."""
    if _is_zero(a) or _is_zero(b):
        return total
    a, b = (a, b) if isinstance(a, Real) else (b, a)
    if not isinstance(a, Real):
        return total + a * b
    if not isinstance(b, Real):
        if b == 1:
            return a if _is_zero(total) else a + total
        b = max(b, _least_factor(a))
    return a * b if _is_zero(total) else a.muladd(b, total)


def _least_factor(x: Real) -> float:
    """Errors below this are rounded up: many processors take 100 cycles over a subnormal."""
    return x.tiny and x.tiny * 4.0**x.bits


@dataclass(frozen=True, eq=False)
class Tracked:
    value: Real
    rel: float = 0.0
    abs: Size = 0.0
    valid: Truth = True  # false where the estimate itself cannot be trusted
    low: Lanes | None = None  # what was lost in rounding a constant or a parameter
    constant: float | None = None
    finite: bool = False  # known not to have overflowed, where it is valid
    sign: int = 0  # 1 if the value is known not to be negative, -1 if not to be positive

    @property
    def size(self) -> Size:
        if self.constant is not None:
            return abs(self.constant)
        return self.value.rough if self.sign > 0 else abs(self.value.rough)

    @property
    def error(self) -> Size:
        return accumulate(self.abs, self.rel, self.size) if self.rel else self.abs

    @property
    def exact(self) -> bool:
        return not self.rel and _is_zero(self.abs)

    def in_value(self, error: Size) -> Size:
        """An error in units of one rounding, as a plain number."""
        bits = self.value.bits
        return error * (Fraction(1, 1 << bits) if isinstance(error, Real) else 2.0**-bits)

    def within_reach(self, error: Size, nearness: Size) -> Truth:
        """Whether first order will do: the error is below a quarter of the way to a singularity."""
        return self.valid & (accumulate(0.0, error, nearness) <= 1 << (self.value.bits - 2))

    def mapped(self, value: Real, rel: float, slope: Size, nearness: Size = 1.0) -> Tracked:
        """f(x), computed as `value` within `rel`, where |f'| <= slope out to 1/nearness."""
        error = self.error
        valid = self.within_reach(error, nearness)
        return Tracked(value, rel, accumulate(value.tiny, error, slope), valid)

    def relative_abs(self) -> tuple[Size, Truth]:
        """`abs` relative to the value, for functions that are singular at zero."""
        size = self.size
        if uses_flags.get() and _is_zero(self.abs):
            return 0.0, self.valid
        if isinstance(size, Lanes) and not isinstance(self.abs, Real):
            # All that `abs` stands for is underflow, so it is enough to see that there was none.
            least = 16 * self.abs or size.format.tiny * 2.0 ** (1 - size.bits)
            return 0.0, self.valid & (self.exact or size.within(least, math.inf))
        if _is_zero(self.abs):
            return 0.0, self.valid & (size < math.inf)
        ratio = accumulate(0.0, self.value.rough.inverse_size(), self.abs)
        return ratio, self.within_reach(ratio, 1.0)

    def with_room_for_a_remainder(self) -> Tracked:
        """Double words divide and take roots through a remainder, which must not underflow."""
        if not isinstance(self.value, DoubleWord):
            return self
        size = self.value.like(self.size)
        return replace(self, valid=self.valid & ((size > self.value.tiny) | size.equals(0)))

    def rounded_like(self, other: Tracked) -> Tracked:
        """A constant or a function of the parameters, in the coarser arithmetic of `other`."""
        fine, value = self.value, other.value.like(self.value)
        shrink = 2.0 ** (value.bits - fine.bits)
        low, constant = None, None
        inherited: Size
        if isinstance(fine, Big):
            constant = float(fine)
            format, sign = value.rough.format, -1 if constant < 0 else 1  # type: ignore[attr-defined]
            if self.exact and fine.equals(format.round(fine)):
                return Tracked(value, constant=constant, sign=sign)
            tiny = format.tiny * 2.0 ** (value.bits - format.bits)
            inherited = float(self.error) * shrink
            if inherited < abs(constant) * 2.0**-value.bits:
                inherited = 0.0
            inherited += tiny * (abs(constant) < tiny * 2.0**value.bits)
            if isinstance(value, Lanes):
                low = value.like(fine - format.round(fine))
            return Tracked(value, 1.0, inherited, self.valid, low, constant, sign=sign)
        fine = DoubleWord(fine, None, fine.bits) if isinstance(fine, Lanes) else fine
        assert isinstance(fine, DoubleWord) and isinstance(value, Lanes)
        if self.exact and fine.lo is None and value.bits == fine.hi.bits:
            return Tracked(value, sign=self.sign)
        low = value.like(fine.hi - fine.hi.like(value) + fine.low)
        inherited = accumulate(value.tiny, self.abs, shrink)
        if isinstance(inherited, Real):
            # Rounded up to what a second word may lose, or its products with data would underflow.
            least = abs(value).muladd(2.0 ** (2 - value.bits), _least_factor(value))
            inherited = value.like(inherited) + least
        return Tracked(value, 1.0, inherited, self.valid, low, sign=self.sign)

    def __neg__(self) -> Tracked:
        low = None if self.low is None else -self.low
        return replace(self, value=-self.value, low=low, sign=-self.sign)

    def __abs__(self) -> Tracked:
        return replace(self, value=abs(self.value), low=None, sign=1)

    def __add__(self, other: Operand) -> Tracked:
        a, b = aligned(self, other)
        value, valid = a.value + b.value, a.valid & b.valid
        sign = a.sign if a.sign == b.sign else 0
        for x, c in ((a, b), (b, a)):
            if x.exact and c.low is not None and not sign:  # x - 0.7 keeps its digits near 0.7
                lost = accumulate(c.abs, c.size, 2.0 ** (6 - value.bits))
                return Tracked(value + c.low, combined(1, 1), lost, valid)
        if isinstance(value, Big) and a.exact and b.exact and _sums_exactly(a.value, b.value):
            return Tracked(value, sign=sign)
        error = accumulate(a.abs, b.abs, 1)
        if sign and abs(a.rel - b.rel) <= 3:  # nothing cancels, and weights would gain little
            return Tracked(value, max(a.rel, b.rel) + 1, error, valid, sign=sign)
        for x in (a, b):
            error = accumulate(error, x.rel, x.size) if x.rel else error
        return Tracked(value, 1.0, error, valid, sign=sign)

    def __mul__(self, other: Operand) -> Tracked:
        a, b = aligned(self, other)
        value, valid = a.value * b.value, a.valid & b.valid
        if a.constant is not None:
            a, b = b, a
        factor = abs(b.constant or 0.0)
        scaling = b.exact and math.frexp(factor)[0] == 0.5
        rel = a.rel if scaling else combined(2 * a.rel, 1) if a is b else combined(a.rel, b.rel, 1)
        # A subnormal times a whole number is exact.
        error = 0.0 if b.exact and factor.is_integer() and factor else value.tiny
        if not _is_zero(a.abs):
            static = not isinstance(a.abs, Real) or not isinstance(b.abs, Real)
            error = accumulate(error, a.abs, b.size if static else b.size + b.in_value(b.abs))
        if not _is_zero(b.abs):
            error = accumulate(error, b.abs, a.size)
        if not rel and _is_zero(error):  # doubling can overflow, so it is not an exact input
            rel = 2.0**-8
        return Tracked(value, rel, error, valid, sign=1 if a is b else a.sign * b.sign)

    def __truediv__(self, other: Operand) -> Tracked:
        a, b = aligned(self, other)
        value, sign = a.value / b.value, a.sign * b.sign
        a = a.with_room_for_a_remainder()
        if b.constant is not None and _is_zero(b.abs) and b.constant:
            error = accumulate(value.tiny, a.abs, 1 / abs(b.constant))
            scaling = b.exact and math.frexp(abs(b.constant))[0] == 0.5
            rel = combined(a.rel, b.rel, not scaling)
            return Tracked(value, rel, error, a.valid & b.valid, sign=sign)
        ratio, valid = b.relative_abs()
        error = value.tiny
        if not _is_zero(a.abs):
            error = accumulate(error, a.abs, b.value.rough.inverse_size())
            error = accumulate(error, error, b.in_value(ratio))
        if not _is_zero(ratio):
            error = accumulate(error, ratio, abs(value.rough))
        return Tracked(value, combined(a.rel, b.rel, 1), error, a.valid & valid, sign=sign)

    def __sub__(self, other: Operand) -> Tracked:
        return self + -lift(other)

    def __rsub__(self, other: Operand) -> Tracked:
        return -self + other

    def __rtruediv__(self, other: Operand) -> Tracked:
        return lift(other) / self

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, n: int) -> Tracked:
        if n == 1:
            return self
        half = self ** (n // 2)
        return half * half * self if n % 2 else half * half

    def __lt__(self, other: Operand) -> Truth:
        a, b = aligned(self, other)
        if a.low is None and b.low is None:
            return a.value < b.value
        return DoubleWord(a.value, a.low) < DoubleWord(b.value, b.low)  # type: ignore[arg-type]

    def __eq__(self, other: Operand) -> Truth:  # type: ignore[override]
        a, b = aligned(self, other)
        if a.low is None and b.low is None:
            return a.value.equals(b.value)
        return DoubleWord(a.value, a.low).equals(DoubleWord(b.value, b.low))  # type: ignore[arg-type]

    def __ne__(self, other: Operand) -> Truth:  # type: ignore[override]
        return (self < other) | (self > other)

    def __gt__(self, other: Operand) -> Truth:
        return lift(other) < self

    def __le__(self, other: Operand) -> Truth:
        return (self < other) | (self == other)

    def __ge__(self, other: Operand) -> Truth:
        return lift(other) <= self


@dataclass(frozen=True, eq=False)
class Anchored(Tracked):
    """One of two points, whose distance is known better than their values tell.

    One has its `distance` from the other, which has none.
    """

    distance: Tracked | None = None

    @staticmethod
    def at(x: Tracked, distance: Tracked | None, sign: int = 0) -> Anchored:
        return Anchored(x.value, x.rel, x.abs, x.valid, sign=sign or x.sign, distance=distance)

    @property
    def plain(self) -> Tracked:
        return Tracked(self.value, self.rel, self.abs, self.valid, sign=self.sign)

    def __neg__(self) -> Tracked:
        return -self.plain

    def __abs__(self) -> Tracked:
        return abs(self.plain)

    def __sub__(self, other: Operand) -> Tracked:
        return distance(self, other) or self.plain - other

    def __eq__(self, other: Operand) -> Truth:  # type: ignore[override]
        return self.plain == other if (h := distance(self, other)) is None else h == 0

    # Python asks a subclass first, so the inherited two would call each other for ever.
    def __gt__(self, other: Operand) -> Truth:
        return self.plain > other

    def __ge__(self, other: Operand) -> Truth:
        return self.plain >= other


def distance(x: Operand, y: Operand) -> Tracked | None:
    """x - y, if they are the two `Anchored` points."""
    if not (isinstance(x, Anchored) and isinstance(y, Anchored)) or x.distance is y.distance:
        return None
    return x.distance or -y.distance  # type: ignore[operator]


def _sums_exactly(a: Any, b: Any) -> bool:
    top = max(x.m.bit_length() + x.e for x in (a, b))
    bottom = min(x.e + (x.m & -x.m).bit_length() for x in (a, b))
    return bool(top - bottom + 2 <= a.bits)


def lift(x: Operand) -> Tracked:
    if isinstance(x, Tracked):
        return x
    value = Big(0, 0, constant_bits.get()).like(x)
    exact = isinstance(x, float) or value.fraction() == x
    return Tracked(value, 0.0 if exact else 1.0, sign=-1 if x < 0 else 1)


def with_bits(bits: int, work: Callable[..., T], *rows: Iterable[Any]) -> T:
    """`work` on each row as a list of exact `Big` numbers. They and its constants have `bits`."""

    def run() -> T:
        constant_bits.set(bits)
        return work(*([Tracked(Big(0, 0, bits).like(x)) for x in row] for row in rows))

    return copy_context().run(run)


def aligned(a: Operand, b: Operand) -> tuple[Tracked, Tracked]:
    """Both in the coarser of their arithmetics: constants, then parameters, then data."""
    a, b = lift(a), lift(b)
    if a.value.bits > b.value.bits:
        return a.rounded_like(b), b
    if b.value.bits > a.value.bits:
        return a, b.rounded_like(a)
    return a, b


def select(mask: Truth, yes: Operand, otherwise: Operand) -> Tracked:
    if isinstance(mask, bool):
        return lift(yes if mask else otherwise)
    a, b = aligned(yes, otherwise)
    if isinstance(a.value, Big):  # two constants, chosen by the data or the parameters
        host = Tracked(working.get())
        a, b = a.rounded_like(host), b.rounded_like(host)
    error = a.abs
    if isinstance(a.abs, Real) or isinstance(b.abs, Real) or a.abs != b.abs:
        error = a.value.rough.like(a.abs).where(mask, b.abs)
    rel = min(a.rel, b.rel) if abs(a.rel - b.rel) > 1 else max(a.rel, b.rel)
    for x, chosen in ((a, mask), (b, no(mask))):
        if x.rel > rel:
            error = accumulate(error, x.rel - rel, x.value.rough.like(x.size).where(chosen, 0))
    valid = a.valid if a.valid is b.valid else (mask & a.valid) | (no(mask) & b.valid)
    return Tracked(a.value.where(mask, b.value), rel, error, valid)


def branch(
    like: Tracked, mask: Truth, yes: Callable[[], Tracked], otherwise: Callable[[], Tracked]
) -> Tracked:
    """`select` that skips a side which no lane takes. The result is in the arithmetic of `like`."""
    if isinstance(mask, bool):
        return yes() if mask else otherwise()
    return first_of(like, (mask, yes), (True, otherwise))


def first_of(like: Tracked, *cases: tuple[Truth, Callable[[], Tracked]]) -> Tracked:
    """In each lane, the result of the first case whose mask holds there."""
    value, error, left = like.value.cell(), like.value.rough.cell(), True
    for mask, side in cases:
        for _ in when(taken := left & mask):
            result = aligned(side(), like)[0]
            value.update(taken, result.value)
            error.update(taken, like.value.rough.like(result.error).where(result.valid, math.inf))
        left = left & no(mask)
    return Tracked(value.get(), 0.0, error.get())
