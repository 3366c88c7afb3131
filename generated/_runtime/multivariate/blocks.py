# Written by bregkit; do not edit. Digest of the lines below: 4ea44e65741612c53fca
# mypy: ignore-errors
"""How rows get into the lanes and out again.

Short rows are transposed, so that each lane has a row of its own. A long row fills all the lanes,
which are joined after each sum. The length alone decides, so a row has the same bits in any batch.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..compiler.native import ADDRESS, pointer, reserve
from ..cpu.memory import Span, steps, transposed
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import Format, Lanes, Mask, intrinsic_call, splat
from ..numbers.real import Cell, no
from ..numbers.wide import Wide

SHORT = 64
# A row's status: its error is over the bound; it is not inside the domain; it is not tame.
DOUBT, STRAY, WILD = 1, 2, 4
# The words of a job. The last of its four arrays has a weight for each row.
JOB = "rows n height numbers out status x0 x1 x2 x3 step0 step1 step2 step3".split()  # noqa: SIM905


def shuffled(a: Lanes, b: Lanes, picks: Sequence[int]) -> Lanes:
    mask = ir.VectorType(cgutils.int32_t, len(picks))([*picks])
    return a.wrap(a.builder.shuffle_vector(a.ir, b.ir, mask))


def swapped(x: Any, distance: int) -> Any:
    if isinstance(x, Wide):
        return Wide(swapped(x.m, distance), swapped(x.k, distance))
    if isinstance(x, DoubleWord):
        return DoubleWord(swapped(x.hi, distance), swapped(x.low, distance), x.bits)
    return shuffled(x, x, [k ^ distance for k in range(x.format.lanes)])


class Block:
    """The rows that share the lanes: consecutive ones, or one long row."""

    def __init__(self, builder: Any, format: Format, job: dict[str, Any], row: Any, stop: Any):
        self.builder, self.format, self.job, self.row = builder, format, job, row
        self.along = builder.icmp_signed(">", job["n"], ADDRESS(SHORT))
        self.last = builder.select(self.along, row, builder.sub(stop, ADDRESS(1)))
        self.size, self.lanes = format.dtype.itemsize, format.lanes

    def lane_row(self, lane: Any) -> Any:
        """Lanes past the last row repeat it."""
        row = self.builder.add(self.row, lane)
        return self.builder.select(self.builder.icmp_signed("<", row, self.last), row, self.last)

    def offset(self, address: Any, index: Any, step: Any) -> Any:
        return self.builder.add(address, self.builder.mul(index, step))

    def span(self, address: Any, count: Any) -> Span:
        return Span(self.builder, self.format, self.format.lanes, address, count)

    def spans(self, address: Any, step: Any, width: Any) -> list[Span]:
        rows = (self.lane_row(ADDRESS(k)) for k in range(self.format.lanes))
        return [self.span(self.offset(address, row, step), width) for row in rows]

    def load(self, spans: list[Span], column: Any) -> list[Lanes]:
        return transposed([span.load_part(column, span.vector(None)) for span in spans])

    def store(self, spans: list[Span], column: Any, columns: list[Lanes]) -> None:
        for span, x in zip(spans, transposed(columns), strict=True):
            address = self.builder.bitcast(
                self.builder.gep(span.start, [column]), x.ir.type.as_pointer()
            )
            args = (x.ir, address, cgutils.int32_t(1), span.present(column))
            intrinsic_call(self.builder, "masked.store.{}.p0", ir.VoidType(), *args)

    def entries(self, k: int, n: int) -> list[Lanes]:
        """The columns of the k-th array, whose rows have a known length."""
        builder, width = self.builder, ADDRESS(n * self.size)
        source, step = self.job[f"x{k}"], self.job[f"step{k}"]
        whole = builder.icmp_signed("<=", builder.add(self.row, ADDRESS(self.lanes - 1)), self.last)
        plain = builder.and_(whole, builder.icmp_signed("==", step, width))
        copy = reserve(builder, self.lanes * n * self.size)
        with (
            builder.if_then(builder.not_(plain), likely=False),
            steps(builder, ADDRESS(0), ADDRESS(self.lanes), 1) as (lane, _),
        ):
            places = self.offset(copy, lane, width), self.offset(source, self.lane_row(lane), step)
            target, row = (Span(builder, self.format, n, at, ADDRESS(n)) for at in places)
            target.store(ADDRESS(0), row.load_whole(ADDRESS(0)))
        start = builder.select(plain, self.offset(source, self.row, step), copy)
        span = Span(builder, self.format, self.lanes * n, start, None)
        for line in range(0, self.lanes * n, self.format.lanes):
            span.prefetch(ADDRESS(line), ahead=2048)
        x = span.load_whole(ADDRESS(0))
        return [shuffled(x, x, range(j, self.lanes * n, n)) for j in range(n)]

    def joined(self, cell: Cell, combine: Callable[[Any, Any], Any]) -> Any:
        """What a loop has gathered in `cell`; a long row's lanes are combined."""
        with self.builder.if_then(self.along):
            x, distance = cell.get(), self.lanes
            while distance := distance // 2:
                x = combine(x, swapped(x, distance))
            cell.set(x)
        return cell.get()

    def deliver(self, values: list[Lanes]) -> None:
        """Each row's results, side by side."""
        builder, width, lanes = self.builder, len(values), self.lanes
        while len(values) > 1:
            pairs = zip(values[::2], [*values[1::2], values[0]], strict=False)
            values = [shuffled(a, b, range(2 * a.ir.type.count)) for a, b in pairs]
        picks = [k % width * lanes + k // width for k in range(lanes * width)]
        rows = builder.add(builder.sub(self.last, self.row), ADDRESS(1))
        start = self.offset(self.job["out"], self.row, ADDRESS(width * self.size))
        span = Span(builder, self.format, lanes * width, start, builder.mul(rows, ADDRESS(width)))
        span.store(ADDRESS(0), shuffled(values[0], values[0], picks))

    def report(self, good: Mask, within: Mask, tame: Mask, flags: Any) -> None:
        builder, codes = self.builder, ir.VectorType(cgutils.int8_t, self.lanes)
        for _ in no(good & within).when(likely=False):
            builder.store(ADDRESS(DOUBT), flags)
            status = codes(None)
            for mask, code in ((no(good), DOUBT), (no(within), STRAY), (no(tame), WILD)):
                rows = builder.select(self.along, splat(builder, mask.any(), self.lanes), mask.ir)
                status = builder.or_(status, builder.select(rows, codes(code), codes(None)))
            count = builder.add(builder.sub(self.last, self.row), ADDRESS(1))
            at = pointer(builder, builder.add(self.job["status"], self.row), codes)
            args = status, at, cgutils.int32_t(1), self.span(ADDRESS(0), count).present(ADDRESS(0))
            intrinsic_call(builder, "masked.store.{}.p0", ir.VoidType(), *args)
