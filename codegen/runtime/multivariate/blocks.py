"""How rows get into the lanes and out again.

Short rows are transposed, so that each lane has a row of its own. A long row fills all the lanes,
which are joined after each sum. The length alone decides, so a row has the same bits in any batch.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..compiler.native import pointer
from ..cpu.memory import Span
from ..cpu.words import Word
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import Format, Lanes, Mask, intrinsic_call, splat
from ..numbers.real import Cell, no
from ..numbers.wide import Wide

SHORT = 64
# A row's status: its error is over the bound; it is not inside the domain; a step left the floats.
DOUBT, OUTSIDE, RANGE = 1, 2, 4
# The words of a job. The last of its four arrays may be a weight for each row.
JOB = "rows n height numbers out status x0 x1 x2 x3 step0 step1 step2 step3".split()  # noqa: SIM905


def swapped(x: Any, distance: int) -> Any:
    if isinstance(x, Wide):
        return Wide(swapped(x.m, distance), swapped(x.k, distance))
    if isinstance(x, DoubleWord):
        return DoubleWord(swapped(x.hi, distance), swapped(x.low, distance), x.bits)
    return x.shuffled([k ^ distance for k in range(x.format.lanes)])


class Block:
    """The rows that share the lanes: consecutive ones, or one long row."""

    def __init__(self, format: Format, job: Any, row: Word, stop: Word) -> None:
        self.format, self.job, self.row, self.along = format, job, row, job.n > SHORT
        self.last: Word = self.along.choose(row, stop - 1)
        self.size, self.lanes = format.dtype.itemsize, format.lanes

    def source(self, k: int) -> tuple[Word, Word]:
        """The address of the k-th array, and the step from row to row."""
        return getattr(self.job, f"x{k}"), getattr(self.job, f"step{k}")

    def lane_row(self, lane: Word | int) -> Word:
        """Lanes past the last row repeat it."""
        return (self.row + lane).at_most(self.last)

    def spans(self, address: Word, step: Word) -> list[Span]:
        """The row of each lane."""
        rows = map(self.lane_row, range(self.lanes))
        return [Span(address + row * step, self.job.n, self.format) for row in rows]

    def entries(self, k: int, n: int) -> list[Lanes]:
        """The columns of the k-th array, whose rows have a known length."""
        (source, step), width, count = self.source(k), n * self.size, self.lanes * n
        plain = (self.row + (self.lanes - 1) <= self.last) & step.equals(width)
        copy = source.reserve(self.lanes * width)
        for _ in plain.equals(0).when(likely=False):
            for lane in source.like(self.lanes).upto():
                row = (source + self.lane_row(lane) * step).vector(self.format, n)
                (copy + lane * width).store(row)
        span = Span(plain.choose(source + self.row * step, copy), count, self.format, count)
        for line in range(0, count, self.lanes):
            span.prefetch(line, ahead=2048)
        x = span.load_whole(0)
        return [x.shuffled(range(j, count, n)) for j in range(n)]

    def joined(self, cell: Cell, combine: Callable[[Any, Any], Any]) -> Any:
        """What a loop has gathered in `cell`; a long row's lanes are combined."""
        for _ in self.along.when():
            x, distance = cell.get(), self.lanes
            while distance := distance // 2:
                x = combine(x, swapped(x, distance))
            cell.set(x)
        return cell.get()

    def deliver(self, values: list[Lanes]) -> None:
        """Each row's results, side by side."""
        width, lanes = len(values), self.lanes
        while len(values) > 1:
            pairs = zip(values[::2], [*values[1::2], values[0]], strict=False)
            values = [a.shuffled(range(2 * a.ir.type.count), b) for a, b in pairs]
        picks = [k % width * lanes + k // width for k in range(lanes * width)]
        start, rows = self.job.out + self.row * (width * self.size), self.last - self.row + 1
        Span(start, rows * width, self.format, lanes * width)[start.like(0)] = values[0].shuffled(
            picks
        )

    def report(self, good: Mask, within: Mask, in_range: Mask, flags: Cell) -> None:
        builder, codes = good.builder, ir.VectorType(cgutils.int8_t, self.lanes)
        for _ in no(good & within).when(likely=False):
            flags.set(self.row.like(DOUBT))
            status = codes(None)
            for mask, code in (
                (no(good), DOUBT),
                (no(within), OUTSIDE),
                (no(in_range), RANGE),
            ):
                rows = builder.select(
                    self.along.truth, splat(builder, mask.any(), self.lanes), mask.ir
                )
                status = builder.or_(status, builder.select(rows, codes(code), codes(None)))
            at = pointer(builder, (self.job.status + self.row).ir, codes)
            args = status, at, cgutils.int32_t(1), (self.last - self.row + 1).leading(self.lanes).ir
            intrinsic_call(builder, "masked.store.{}.p0", ir.VoidType(), *args)
