"""`Lanes` that record their operations on a tape: a lane is an entry of an array.

No branch is skipped unless its condition is a constant. Frameworks promise no fused multiply-add,
so none is assumed, and their own exp, log and pow are used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from math import inf
from typing import Any

from ..numbers.double_word import DoubleWord
from ..numbers.lanes import DOUBLE, SINGLE, Format, Lanes, Mask
from ..numbers.real import Cell, Number, Real, Truth
from .tape import Node, Tape

FORMATS = {"float32": SINGLE, "float64": DOUBLE}


class TracedMask(Mask):
    def __init__(self, tape: Tape, node: Node, positive: Set[Lanes] = frozenset()) -> None:
        self.builder, self.ir, self.positive = tape, node, positive

    def wrap(self, value: Any) -> TracedMask:
        return TracedMask(self.builder, value)

    def cell(self) -> Cell:
        self.builder.cells.append(cell := Cell(self))
        return cell

    def _joined(self, op: str, other: Truth, positive: Set[Lanes]) -> TracedMask:
        node = other.ir if isinstance(other, Mask) else self.builder.constant(other, "bool")
        return TracedMask(self.builder, self.builder.apply(op, self.ir, node), positive)

    def __and__(self, other: Truth) -> TracedMask:
        return self._joined("&", other, self.positive | getattr(other, "positive", self.positive))

    def __or__(self, other: Truth) -> TracedMask:
        return self._joined("|", other, self.positive & getattr(other, "positive", frozenset()))

    def __xor__(self, other: Truth) -> TracedMask:
        if other is True:
            return TracedMask(self.builder, self.builder.apply("logical_not", self.ir))
        return self._joined("^", other, frozenset())

    __rand__, __ror__ = __and__, __or__

    def when(self, likely: bool | None = None) -> Iterator[None]:
        if self.ir.value is None or self.ir.value:
            yield

    def repeat(self, condition: Callable[[], Mask]) -> Iterator[None]:
        tape, number = self.builder, len(self.builder.loops)
        tape.loops.append(variables := [])
        cells, inside = [*tape.cells], frozenset([number])

        def variable(start: Node) -> Any:
            return tape.add(
                Node("same", (start,), start.dtype, None, start.each, start.loops | inside)
            )

        going, starts = variable(self.ir), [cell.get() for cell in cells]
        stand_ins = [x.wrap(variable(x.ir)) for x in starts]
        for cell, x in zip(cells, stand_ins, strict=True):
            cell.set(x)
        yield
        changed = [k for k, cell in enumerate(cells) if cell.get() is not stand_ins[k]]
        variables += [going, *(stand_ins[k].ir for k in changed)]
        args = (
            *(x.args[0] for x in variables),
            condition().ir,
            *(cells[k].get().ir for k in changed),
        )
        for x in variables:
            x.op = "variable"
        each, loops = (
            any(x.each for x in args),
            frozenset().union(*(x.loops for x in args)) - inside,
        )
        loop = tape.add(Node("loop", args, "", None, each, loops, number))
        for cell, x in zip(cells, starts, strict=True):
            cell.set(x)
        for j, k in enumerate(changed, 1):
            result = Node("result", (loop,), variables[j].dtype, None, each, loops, j)
            cells[k].set(starts[k].wrap(tape.add(result)))


class Traced(Lanes):
    has_library = True

    def __init__(self, tape: Tape, node: Node) -> None:
        self.builder, self.ir, self.format = tape, node, FORMATS[node.dtype]
        self.bits, self.tiny = self.format.bits, self.format.tiny

    @property
    def known(self) -> float | None:
        return float(self.ir.value) if self.ir.op == "constant" else None

    def apply(self, name: str, *others: Number) -> Traced:
        return Traced(
            self.builder, self.builder.apply(name, self.ir, *(self.like(x).ir for x in others))
        )

    _call = apply

    def to(self, format: Format) -> Traced:
        if format is self.format:
            return self
        return Traced(self.builder, self.builder.apply("astype", self.ir, dtype=format.dtype.name))

    def like(self, value: Number) -> Any:
        if isinstance(value, Real) and isinstance(value.rough, Traced):
            return value.rough.to(self.format)
        return Traced(self.builder, self.builder.constant(float(value), self.ir.dtype))  # type: ignore[arg-type]

    def _compare(self, operator: str, other: Number) -> TracedMask:
        return TracedMask(self.builder, self.builder.apply(operator, self.ir, self.like(other).ir))

    def __add__(self, other: Number) -> Traced:
        return self.apply("+", other)

    def __sub__(self, other: Number) -> Traced:
        return self.apply("-", other)

    def __mul__(self, other: Number) -> Traced:
        return self.apply("*", other)

    def __truediv__(self, other: Number) -> Traced:
        return self.apply("/", other)

    def __pow__(self, other: Number) -> Traced:
        return self.apply("pow", other)

    def __rpow__(self, other: Number) -> Traced:
        return self.like(other).apply("pow", self)  # type: ignore[no-any-return]

    def __neg__(self) -> Traced:
        return self.apply("negative")

    def __abs__(self) -> Traced:
        return self.apply("abs")

    def where(self, mask: Truth, other: Number) -> Any:
        if isinstance(mask, bool):
            return self if mask else self.like(other)
        return self.wrap(self.builder.apply("where", mask.ir, self.ir, self.like(other).ir))

    def muladd(self, factor: Number, term: Number) -> Traced:
        return self * factor + term

    fma = muladd

    def _halves(self) -> tuple[Traced, Traced]:
        """Two terms, so short that their products are exact."""
        (m, k), scale = abs(self).frexp(), 2.0 ** ((self.bits - 1) // 2)
        size = ((m * scale).nearest() / scale).ldexp(k)
        high: Any = size.where(self > 0, (-size).where(self < 0, 0))
        return high, self - high

    def two_product(self, other: Any) -> tuple[Lanes, Lanes]:
        """No product here is rounded, so it does not matter if a compiler fuses one with a sum."""
        first, *rest = (DoubleWord(x * y) for x in self._halves() for y in other._halves())
        total = sum(rest, first)
        return total.hi, total.low

    def nearest(self) -> Traced:
        return self.apply("round")

    def within(self, lo: float, hi: float) -> TracedMask:
        """A device that flushes subnormal numbers would read such a bound as zero."""
        above = self > 0 if lo < self.tiny else self >= lo
        return TracedMask(self.builder, (above & (self < hi)).ir, {self})

    def doubled(self, k: Real, more: int = 0) -> Any:
        return self * self.like(k + more if more else k).apply("power_of_two")

    def _split(self) -> tuple[Lanes, Lanes]:
        return self.ldexp(-(k := self.apply("exponent"))), k

    def brought_near(self, target: Lanes) -> tuple[Lanes, Lanes, Truth]:
        ratio = self.like(target) / self
        k = ratio.apply("exponent")
        return self.doubled(k), k, ratio.ordinary()

    def inverse_size(self) -> Any:
        return (1 / (size := abs(self))).where(size >= self.tiny, inf)

    def patched(self, mask: Truth, rare: Callable[[], Any]) -> Any:
        """`rare` is right in every lane, and no lane could skip it."""
        return rare()

    def as_usual(self) -> Any:
        return self

    def cell(self) -> Cell:
        self.builder.cells.append(cell := Cell(self))
        return cell

    def sum(self) -> Traced:
        """Of each row."""
        return self.apply("sum")

    def max(self) -> Traced:
        return self.apply("max") if self.ir.each else self

    def min(self) -> Traced:
        return -(-self).max()
