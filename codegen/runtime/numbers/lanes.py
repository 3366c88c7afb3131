"""Vectors of floats inside a numba intrinsic: each Python operator writes one LLVM instruction.

The vectors have a fixed length and name no instruction set; LLVM splits them into the
registers that the machine has.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from math import inf, nan, sqrt
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from ..compiler.status_flags import uses_flags
from .real import Cell, Number, Real, Truth, no
from .series import Series, economised

VECTOR_BYTES = 64


@dataclass(frozen=True, eq=False)
class Format:
    """An IEEE 754 binary format."""

    dtype: np.dtype[Any]
    scalar: Any
    bits: int
    bias: int

    @property
    def tiny(self) -> float:
        return 2.0 ** (1 - self.bias)

    @property
    def huge(self) -> float:
        return float(np.finfo(self.dtype).max)

    @property
    def lanes(self) -> int:
        return VECTOR_BYTES // self.dtype.itemsize

    def round(self, value: Any) -> float:
        with np.errstate(over="ignore"):
            return float(self.dtype.type(float(value)))

    def pattern(self, value: float) -> int:
        return int(np.array(value, self.dtype).view(f"i{self.dtype.itemsize}"))


SINGLE = Format(np.dtype(np.float32), ir.FloatType(), 24, 127)
DOUBLE = Format(np.dtype(np.float64), ir.DoubleType(), 53, 1023)


def intrinsic_call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call `llvm.NAME`; `{}` in the name stands for the first vector's type."""
    vector = next(t for t in (result, *(a.type for a in args)) if isinstance(t, ir.VectorType))
    name = name.format(f"v{vector.count}{vector.element.intrinsic_name}")
    signature = ir.FunctionType(result, [a.type for a in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, args)


def splat(builder: Any, scalar: Any, count: int) -> Any:
    vector = ir.VectorType(scalar.type, count)(ir.Undefined)
    first = builder.insert_element(vector, scalar, cgutils.int32_t(0))
    zeros = ir.VectorType(cgutils.int32_t, count)([0] * count)
    return builder.shuffle_vector(first, vector, zeros)


def _constant(vector: Any, text: object) -> Any:
    """One value in every lane; far less text for LLVM to parse than llvmlite's own spelling."""
    constant = ir.FormattedConstant(vector.element, f"splat ({vector.element} {text})")
    constant.type = vector
    return constant


class Slot(Cell):
    """A `Cell` on the stack; LLVM turns it back into a register."""

    def __init__(self, value: Any) -> None:
        self.first = value
        self.address = cgutils.alloca_once(value.builder, value.ir.type)
        self.set(value)

    def get(self) -> Any:
        return self.first.wrap(self.first.builder.load(self.address))

    def set(self, value: Any) -> None:
        self.first.builder.store(value.ir, self.address)


class Mask:
    """One bool a lane. Where it holds, the numbers in `positive` are above zero."""

    def __init__(self, builder: Any, value: Any, positive: Set[Lanes] = frozenset()) -> None:
        self.builder, self.ir, self.positive = builder, value, positive

    def wrap(self, value: Any) -> Mask:
        return Mask(self.builder, value)

    def cell(self) -> Cell:
        return Slot(self)

    def _raw(self, other: Truth) -> Any:
        return other.ir if isinstance(other, Mask) else _constant(self.ir.type, int(other))

    def __and__(self, other: Truth) -> Mask:
        positive = self.positive | getattr(other, "positive", self.positive)
        return Mask(self.builder, self.builder.and_(self.ir, self._raw(other)), positive)

    def __or__(self, other: Truth) -> Mask:
        positive = self.positive & getattr(other, "positive", frozenset())
        return Mask(self.builder, self.builder.or_(self.ir, self._raw(other)), positive)

    def __xor__(self, other: Truth) -> Mask:
        return self.wrap(self.builder.xor(self.ir, self._raw(other)))

    __rand__, __ror__ = __and__, __or__

    def __bool__(self) -> bool:
        raise TypeError("a mask has one truth a lane: use when() or where()")

    def any(self) -> Any:
        return intrinsic_call(self.builder, "vector.reduce.or.{}", cgutils.bool_t, self.ir)

    def when(self, likely: bool | None = None) -> Iterator[None]:
        with self.builder.if_then(self.any(), likely):
            yield

    def repeat(self, condition: Callable[[], Mask]) -> Iterator[None]:
        body, end = (self.builder.append_basic_block(name) for name in ("repeat", "done"))
        self.builder.cbranch(self.any(), body, end)
        self.builder.position_at_end(body)
        yield
        self.builder.cbranch(condition().any(), body, end)
        self.builder.position_at_end(end)


class Bits:
    """The bit patterns of `Lanes`, as signed integers."""

    def __init__(self, of: Lanes, value: Any) -> None:
        self.of, self.builder, self.ir = of, of.builder, value

    def wrap(self, value: Any) -> Bits:
        return Bits(self.of, value)

    def _raw(self, other: Bits | int) -> Any:
        return other.ir if isinstance(other, Bits) else _constant(self.ir.type, other)

    def __add__(self, other: Bits | int) -> Bits:
        return self.wrap(self.builder.add(self.ir, self._raw(other)))

    def __sub__(self, other: Bits | int) -> Bits:
        return self.wrap(self.builder.sub(self.ir, self._raw(other)))

    def __rsub__(self, other: int) -> Bits:
        return self.wrap(self.builder.sub(self._raw(other), self.ir))

    def __lshift__(self, count: int) -> Bits:
        return self.wrap(self.builder.shl(self.ir, self._raw(count)))

    def below(self, bound: int) -> Mask:
        """0 <= x < bound."""
        return Mask(self.builder, self.builder.icmp_unsigned("<", self.ir, self._raw(bound)))

    def exponent(self) -> tuple[Bits, Lanes]:
        """The bits above the significand: in place, and as a number."""
        shift = self.of.bits - 1
        field = self.wrap(self.builder.and_(self.ir, self._raw(-1 << shift)))
        k = self.builder.ashr(self.ir, self._raw(shift))
        return field, self.of.wrap(self.builder.sitofp(k, self.of.ir.type))

    def floats(self) -> Lanes:
        return self.of.wrap(self.builder.bitcast(self.ir, self.of.ir.type))


class Lanes(Real):
    has_library = False  # whether `_call` has exp, expm1, log, log1p and pow

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.ir = builder, value
        self.format = DOUBLE if value.type.element == DOUBLE.scalar else SINGLE
        self.bits, self.tiny = self.format.bits, 0.0 if uses_flags.get() else self.format.tiny

    def wrap(self, value: Any) -> Lanes:
        return type(self)(self.builder, value)

    def to(self, format: Format) -> Lanes:
        if format is self.format:
            return self
        convert = self.builder.fpext if format is DOUBLE else self.builder.fptrunc
        return self.wrap(convert(self.ir, ir.VectorType(format.scalar, self.ir.type.count)))

    def like(self, value: Number) -> Lanes:
        if isinstance(value, Real) and isinstance(value.rough, Lanes):
            return value.rough.to(self.format)
        text = "0x" + struct.pack(">d", self.format.round(value)).hex()
        return self.wrap(_constant(self.ir.type, text))

    def _call(self, name: str, *others: Number) -> Lanes:
        args = (self.like(other).ir for other in others)
        return self.wrap(intrinsic_call(self.builder, name + ".{}", self.ir.type, self.ir, *args))

    def _compare(self, operator: str, other: Number) -> Mask:
        return Mask(self.builder, self.builder.fcmp_ordered(operator, self.ir, self.like(other).ir))

    def __add__(self, other: Number) -> Lanes:
        return self.wrap(self.builder.fadd(self.ir, self.like(other).ir))

    def __sub__(self, other: Number) -> Lanes:
        return self.wrap(self.builder.fsub(self.ir, self.like(other).ir))

    def __mul__(self, other: Number) -> Lanes:
        return self.wrap(self.builder.fmul(self.ir, self.like(other).ir))

    def __truediv__(self, other: Number) -> Lanes:
        return self.wrap(self.builder.fdiv(self.ir, self.like(other).ir))

    def __neg__(self) -> Lanes:
        return self.wrap(self.builder.fneg(self.ir))

    def __abs__(self) -> Lanes:
        return self._call("fabs")

    def __lt__(self, other: Number) -> Mask:
        return self._compare("<", other)

    def __le__(self, other: Number) -> Mask:
        return self._compare("<=", other)

    def equals(self, other: Number) -> Mask:
        return self._compare("==", other)

    def where(self, mask: Truth, other: Number) -> Lanes:
        if isinstance(mask, bool):
            return self if mask else self.like(other)
        return self.wrap(self.builder.select(mask.ir, self.ir, self.like(other).ir))

    def muladd(self, factor: Number, term: Number) -> Lanes:
        """Fused where the machine can."""
        return self._call("fmuladd", factor, term)

    def fma(self, factor: Number, term: Number) -> Lanes:
        """Rounded once on every machine."""
        return self._call("fma", factor, term)

    def two_product(self, other: Lanes) -> tuple[Lanes, Lanes]:
        """The rounded product, and what it has lost."""
        product = self * other
        return product, self.fma(other, -product)

    def sqrt(self) -> Lanes:
        return self._call("sqrt")

    def nearest(self) -> Lanes:
        return self._call("rint")

    def pattern(self) -> Bits:
        integers = ir.VectorType(ir.IntType(8 * self.format.dtype.itemsize), self.ir.type.count)
        return Bits(self, self.builder.bitcast(self.ir, integers))

    def within(self, lo: float, hi: float) -> Mask:
        """0 < lo <= x < hi, in one comparison."""
        start, stop = self.format.pattern(lo), self.format.pattern(hi)
        return Mask(self.builder, (self.pattern() - start).below(stop - start).ir, {self})

    def ordinary(self) -> Truth:
        """Positive, clear of the subnormals, and small enough to multiply by any logarithm."""
        return self.within(2 * self.format.tiny, 2.0**-10 / self.format.tiny)

    def doubled(self, k: Real, more: int = 0) -> Lanes:
        """x·2ⁿ for n = k + more in the normal range: the sum leaves n + bias in the lowest bits."""
        shift, bias = self.bits - 1, self.format.bias + more
        return self * ((self.like(k) + (2.0**shift + bias)).pattern() << shift).floats()

    def ldexp(self, k: Real) -> Lanes:
        """In two steps, to reach both ends of the range."""
        half = (k * 0.5).nearest()
        return self.doubled(half).doubled(k - half)

    def _split(self) -> tuple[Lanes, Lanes]:
        field, k = (self.pattern() - self.format.pattern(sqrt(0.5))).exponent()
        return (self.pattern() - field).floats(), k

    def brought_near(self, target: Lanes) -> tuple[Lanes, Lanes, Truth]:
        """x·2ᵏ within a factor 1.5 of `target`; k; and where that holds if both are ordinary."""
        # A float's bit pattern is nearly its logarithm, short of the subnormals.
        field, k = (target.pattern() - self.pattern() + (1 << (self.bits - 2))).exponent()
        return (self.pattern() + field).floats(), k, True

    def frexp(self) -> tuple[Lanes, Lanes]:
        subnormal = self < self.format.tiny
        m, k = (self * 2.0**self.bits).where(subnormal, self)._split()
        return m, (k - self.bits).where(subnormal, k)

    def polynomial(self, series: Series) -> Lanes:
        """Estrin's scheme: few instructions wait for each other. It rounds the leading term
        several times, so where that term weighs much it is added last."""
        terms, power = [self.like(c) for c in economised(series, self.bits)], self
        first = terms.pop(0) if series.weight > 0.2 else None
        while len(terms) > 1:
            pairs = [b.muladd(power, a) for a, b in zip(terms[::2], terms[1::2], strict=False)]
            terms, power = pairs + terms[2 * len(pairs) :], power * power
            # In float32 a higher power would often underflow, and raise the processor's flag.
            while self.format is SINGLE and len(terms) > 1:
                terms[-2:] = [terms[-1].muladd(power, terms[-2])]
        return terms[0] if first is None else terms[0].muladd(self, first)

    def inverse_size(self) -> Lanes:
        """Up to an eighth more than 1/|x|, with no division; +inf outside the normal range."""
        size = abs(self)
        inverse = (2 * self.format.pattern(1.0) - size.pattern()).floats()
        return inverse.where(size.within(self.format.tiny, 1 / self.format.tiny), inf)

    def patched(self, mask: Truth, rare: Callable[[], Lanes]) -> Lanes:
        if mask is False or uses_flags.get():  # a NaN sends the lane on to the full estimate
            return self.where(no(mask), nan)
        cell = Slot(self)
        for _ in mask.when(likely=False):
            cell.update(mask, rare())
        result: Lanes = cell.get()
        return result

    def first(self, mask: Mask) -> Lanes:
        """The first lane in which `mask` holds, in every lane."""
        builder, count = self.builder, self.ir.type.count
        lane = builder.cttz(builder.bitcast(mask.ir, ir.IntType(count)), cgutils.true_bit)
        return self.wrap(splat(builder, builder.extract_element(self.ir, lane), count))

    def shuffled(self, picks: Sequence[int], more: Lanes | None = None) -> Lanes:
        """A vector of the lanes with these indices. The lanes of `more` follow this vector's."""
        indices = ir.VectorType(cgutils.int32_t, len(picks))([*picks])
        return self.wrap(self.builder.shuffle_vector(self.ir, (more or self).ir, indices))

    def as_usual(self) -> Usual:
        return Usual(self.builder, self.ir)

    def cell(self) -> Cell:
        return Slot(self)


class Ordinary(Lanes):
    """Lanes that have passed `ordinary`. What is made from them has not."""

    def wrap(self, value: Any) -> Lanes:
        return Lanes(self.builder, value)

    def ordinary(self) -> Truth:
        return True


class Usual(Lanes):
    """Lanes known to be far from both ends of the range, which saves about a third of the work."""

    ldexp = Lanes.doubled
    frexp = Lanes._split
