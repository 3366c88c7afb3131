# Written by bregkit; do not edit. Digest of the lines below: 1bd154e74af1cb8805a5
# mypy: ignore-errors
"""Moving `Lanes` to and from memory, and adding up rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..compiler.native import external, pointer
from ..numbers.lanes import Format, Lanes, Mask, Slot, intrinsic_call, splat
from .words import Word, subroutine

_INT = cgutils.int32_t


class Span:
    """`count` floats from `start` on. A last, partial vector touches nothing beyond them."""

    def __init__(self, start: Word, count: Word | int, format: Format, lanes: int = 0) -> None:
        self.builder, self.format, self.lanes = start.builder, format, lanes or format.lanes
        self.start, self.count = pointer(self.builder, start.ir, format.scalar), start.like(count)
        self.vector = ir.VectorType(format.scalar, self.lanes)

    def entry(self, index: Word | int) -> Any:
        """The pointer to one float."""
        return self.builder.gep(self.start, [self.count.like(index).ir])

    def _at(self, index: Word | int) -> Any:
        return self.builder.bitcast(self.entry(index), self.vector.as_pointer())

    def present(self, index: Word | int) -> Mask:
        """Which lanes of the vector at `index` lie before the end."""
        return (self.count - index).leading(self.lanes)

    def _whole(self, index: Word) -> Any:
        return self.builder.if_else((index + self.lanes <= self.count).truth, likely=True)

    def load_whole(self, index: Word | int) -> Lanes:
        return Lanes(self.builder, self.builder.load(self._at(index), align=1))

    def load_part(self, index: Word | int, filler: Any = None, mask: Mask | None = None) -> Lanes:
        """Lanes past the end, or else those outside `mask`, are 0 unless there is a `filler`."""
        mask = self.present(index) if mask is None else mask
        args = self._at(index), _INT(1), mask.ir, filler or self.vector(None)
        return Lanes(
            self.builder, intrinsic_call(self.builder, "masked.load.{}.p0", self.vector, *args)
        )

    def __getitem__(self, index: Word) -> Lanes:
        """Lanes past the end repeat the first, so they raise no alarm of their own."""
        return self.padded(index, repeat=True)

    def padded(self, index: Word, repeat: bool = False) -> Lanes:
        """Lanes past the end are 0, unless they `repeat` the first."""
        builder = self.builder
        cell = Slot(Lanes(builder, self.vector(None)))
        with self._whole(index) as (whole, part):
            with whole:
                cell.set(self.load_whole(index))
            with part:
                first = builder.load(self.entry(index), align=1)
                cell.set(
                    self.load_part(index, splat(builder, first, self.lanes) if repeat else None)
                )
        result: Lanes = cell.get()
        return result

    def prefetch(self, index: Word | int, ahead: int = 512, level: int = 1) -> None:
        """Long chains of arithmetic fill the processor's window, so it cannot look ahead itself."""
        later = self.entry(index + ahead // self.format.dtype.itemsize)
        hint = self.builder.bitcast(later, cgutils.voidptr_t), _INT(0), _INT(4 - level), _INT(1)
        external(self.builder, "llvm.prefetch.p0", ir.VoidType(), *hint)  # of data, to be read

    def store_whole(self, index: Word | int, x: Lanes) -> None:
        self.builder.store(x.to(self.format).ir, self._at(index), align=1)

    def store_part(self, index: Word | int, x: Lanes, mask: Mask | None = None) -> None:
        mask = self.present(index) if mask is None else mask
        args = x.to(self.format).ir, self._at(index), _INT(1), mask.ir
        intrinsic_call(self.builder, "masked.store.{}.p0", ir.VoidType(), *args)

    def __setitem__(self, index: Word, x: Lanes) -> None:
        with self._whole(index) as (whole, part):
            with whole:
                self.store_whole(index, x)
            with part:
                self.store_part(index, x)


def across(x: Lanes, combine: Callable[[Lanes, Lanes], Lanes] = Lanes.__add__) -> Any:
    """The lanes combined, by halves."""
    builder, count = x.builder, x.ir.type.count
    while count > 1:
        count //= 2
        x = combine(x.shuffled(range(count)), x.shuffled(range(count, 2 * count)))
    return builder.extract_element(x.ir, _INT(0))


def across_each(
    rows: list[Lanes], combine: Callable[[Lanes, Lanes], Lanes] = Lanes.__add__
) -> Lanes:
    """One vector, whose lane r combines the lanes of rows[r]."""

    def folded(a: Lanes, b: Lanes, count: int) -> Lanes:
        return combine(*(a.shuffled(range(k, 2 * count, 2), b) for k in (0, 1)))

    count = len(rows)
    while len(rows) > 1:
        rows = [folded(a, b, a.ir.type.count) for a, b in zip(rows[::2], rows[1::2], strict=True)]
    while (x := rows[0]).ir.type.count > count:
        rows = [folded(x, x, x.ir.type.count // 2)]
    return x


def sum_rows(format: Format, terms: Word, rows: Word, n: Word, out: Word) -> None:
    """Sum each row of n terms, mostly by pairs, in an order that depends on n alone."""
    lanes, group = format.lanes, 8
    grouped, whole = n & -group * lanes, n & -lanes
    for row in rows.upto():
        span = Span(terms + row * (n * format.dtype.itemsize), n, format)
        total = Slot(span.load_part(whole))
        for i in whole.upto(lanes, grouped):
            total.set(total.get() + span.load_whole(i))
        for i in grouped.upto(group * lanes):
            parts = [span.load_whole(i + k * lanes) for k in range(group)]
            while len(parts) > 1:
                parts = [a + b for a, b in zip(parts[::2], parts[1::2], strict=True)]
            total.set(total.get() + parts[0])
        out.builder.store(across(total.get()), Span(out, rows, format).entry(row))


def transposed(vectors: list[Lanes]) -> list[Lanes]:
    """As many vectors as each has lanes; each round interleaves two halves."""
    count, half = len(vectors), len(vectors) // 2
    zips = [[k + i // 2 + i % 2 * count for i in range(count)] for k in (0, half)]
    for _ in range(half.bit_length()):
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [a.shuffled(picks, b) for a, b in pairs for picks in zips]
    return vectors


def copy(format: Format, lanes: int, rows: Word, n: Word, *sides: Word) -> None:
    """Copy rows of n floats, by squares whose side is `lanes`. It is a whole function.

    The source, and then the target, is an address and three strides: of the rows from square to
    square, of the rows within a square, and of the columns.
    """
    size, builder, line = (
        format.dtype.itemsize,
        n.builder,
        partial(Span, format=format, lanes=lanes),
    )
    swap = sides[7].equals(size).equals(0)  # so that the target runs along the second

    def ordered(a: Word, b: Word, swap: Word = swap) -> tuple[Word, Word]:
        return swap.choose(b, a), swap.choose(a, b)

    read, write = ordered(*sides[2:4]), ordered(*sides[6:])

    def squares(case: Word, across: int = lanes) -> Iterator[tuple[Word, ...]]:
        """Down the rows first: where memory runs that way, each cache line is met once."""
        for _ in case.when():
            for j in n.upto(across):
                for i in rows.upto(lanes):
                    starts = (x[0] + i * x[1] + j * x[3] for x in (sides[:4], sides[4:]))
                    yield *starts, *ordered((rows - i).at_most(lanes), (n - j).at_most(across))
            n.like(0).exit()

    def runs_along(stride: Word, thinnest: int) -> Word:
        return stride.equals(size) & write[1].equals(size) & (rows.at_most(n) >= thinnest)

    for source, target, height, width in squares(runs_along(read[1], 1)):
        for i in height.upto():
            row = line(source + i * read[0], width).load_part(0)
            line(target + i * write[0], width).store_part(0, row)
    for source, target, height, width in squares(runs_along(read[0], lanes // 4 + 1)):
        columns, cells = [], []
        for k in range(lanes):  # past the last column, that one is read again
            columns.append(line(source, height))
            cells.append(Slot(Lanes(builder, columns[k].vector(None))))
            line(source + read[1] * 32, n).prefetch(0, ahead=0, level=2)
            source = (width > k + 1).choose(source + read[1], source)
        with builder.if_else(height.equals(lanes).truth) as ways:
            for way, get in zip(ways, (Span.load_whole, Span.load_part), strict=True):
                with way:  # a masked load is slow to miss the cache
                    for cell, column in zip(cells, columns, strict=True):
                        cell.set(get(column, 0))
        with ExitStack() as nested:
            for k, row in enumerate(transposed([cell.get() for cell in cells]), 1):
                line(target, width).store_part(0, row)
                target = target + write[0]
                nested.enter_context(builder.if_then((height > k).truth))
    for source, target, height, width in squares(n.like(1), 256):
        tall = height > width  # the inner loop is the longer
        (outer, inner), (a, b), (c, d) = (ordered(*x, tall) for x in ((height, width), read, write))
        for i in outer.upto():
            for j in inner.upto():
                (target + i * c + j * d).store((source + i * a + j * b).vector(format, 1))


def gather(format: Format, buffer: Word, source: Word, *shape: Word) -> None:
    """Copy strided rows into `buffer` with no gaps."""
    (rows, n, row, step), size = shape, buffer.like(format.dtype.itemsize)
    target = buffer, n * size, n * size, size
    subroutine(partial(copy, format, 8))(rows, n, source, row, row, step, *target)
