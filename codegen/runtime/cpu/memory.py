"""Moving `Lanes` to and from memory, and adding up rows."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..compiler.native import ADDRESS, apart, pointer
from ..numbers.lanes import Format, Lanes, Slot, intrinsic_call, splat


class Span:
    """`count` floats from `address` on. A last, partial vector touches nothing beyond them."""

    def __init__(self, builder: Any, format: Format, lanes: int, address: Any, count: Any) -> None:
        self.builder, self.format, self.lanes, self.count = builder, format, lanes, count
        self.start = pointer(builder, address, format.scalar)
        self.vector = ir.VectorType(format.scalar, lanes)

    def _at(self, index: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(self.start, [index]), self.vector.as_pointer())

    def present(self, index: Any) -> Any:
        builder, lanes = self.builder, self.lanes
        left = builder.trunc(builder.sub(self.count, index), cgutils.int32_t)
        positions = ir.VectorType(cgutils.int32_t, lanes)(list(range(lanes)))
        return builder.icmp_signed("<", positions, splat(builder, left, lanes))

    def _whole(self, index: Any) -> Any:
        end = self.builder.add(index, ADDRESS(self.lanes))
        return self.builder.if_else(self.builder.icmp_signed("<=", end, self.count), likely=True)

    def load_whole(self, index: Any) -> Lanes:
        return Lanes(self.builder, self.builder.load(self._at(index), align=1))

    def load_part(self, index: Any, filler: Any = None) -> Lanes:
        filler = filler or self.vector(None)
        args = (self._at(index), cgutils.int32_t(1), self.present(index), filler)
        return Lanes(
            self.builder, intrinsic_call(self.builder, "masked.load.{}.p0", self.vector, *args)
        )

    def load(self, index: Any) -> Lanes:
        """Lanes past the end repeat the first, so they raise no alarm of their own."""
        builder = self.builder
        cell = Slot(Lanes(builder, self.vector(None)))
        with self._whole(index) as (whole, part):
            with whole:
                cell.set(self.load_whole(index))
            with part:
                first = builder.load(builder.gep(self.start, [index]), align=1)
                cell.set(self.load_part(index, splat(builder, first, self.lanes)))
        result: Lanes = cell.get()
        return result

    def prefetch(self, index: Any, ahead: int = 512, level: int = 1) -> None:
        """Long chains of arithmetic fill the processor's window, so it cannot look ahead itself."""
        builder, word = self.builder, cgutils.int32_t
        later = builder.add(index, ADDRESS(ahead // self.format.dtype.itemsize))
        address = builder.bitcast(builder.gep(self.start, [later]), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(hint, [address, word(0), word(4 - level), word(1)])  # data to read

    def store_whole(self, index: Any, x: Lanes) -> None:
        self.builder.store(x.to(self.format).ir, self._at(index), align=1)

    def store_part(self, index: Any, x: Lanes) -> None:
        args = (x.to(self.format).ir, self._at(index), cgutils.int32_t(1), self.present(index))
        intrinsic_call(self.builder, "masked.store.{}.p0", ir.VoidType(), *args)

    def store(self, index: Any, x: Lanes) -> None:
        with self._whole(index) as (whole, part):
            with whole:
                self.store_whole(index, x)
            with part:
                self.store_part(index, x)


def steps(builder: Any, start: Any, stop: Any, step: int) -> Any:
    return cgutils.for_range_slice(builder, start, stop, ADDRESS(step))


def across(x: Lanes, combine: Callable[[Lanes, Lanes], Lanes] = Lanes.__add__) -> Any:
    """The lanes combined, by halves."""
    builder, count = x.builder, x.ir.type.count
    while count > 1:
        count //= 2
        x = combine(x.shuffled(range(count)), x.shuffled(range(count, 2 * count)))
    return builder.extract_element(x.ir, cgutils.int32_t(0))


def across_each(
    rows: list[Lanes], combine: Callable[[Lanes, Lanes], Lanes] = Lanes.__add__
) -> Lanes:
    """One vector, whose lane r combines the lanes of rows[r]."""

    def folded(a: Lanes, b: Lanes, count: int) -> Lanes:
        picks = (ir.VectorType(cgutils.int32_t, count)([*range(k, 2 * count, 2)]) for k in (0, 1))
        return combine(*(a.wrap(a.builder.shuffle_vector(a.ir, b.ir, pick)) for pick in picks))

    count = len(rows)
    while len(rows) > 1:
        rows = [folded(a, b, a.ir.type.count) for a, b in zip(rows[::2], rows[1::2], strict=True)]
    while (x := rows[0]).ir.type.count > count:
        rows = [folded(x, x, x.ir.type.count // 2)]
    return x


def sum_rows(format: Format, builder: Any, terms: Any, rows: Any, n: Any, out: Any) -> None:
    """Sum each row of n terms, mostly by pairs, in an order that depends on n alone."""
    lanes, group = 64 // format.dtype.itemsize, 8
    grouped, whole = (builder.and_(n, ADDRESS(-size)) for size in (group * lanes, lanes))
    row_bytes = builder.mul(n, ADDRESS(format.dtype.itemsize))
    with steps(builder, ADDRESS(0), rows, 1) as (row, _):
        span = Span(builder, format, lanes, builder.add(terms, builder.mul(row, row_bytes)), n)
        total = Slot(span.load_part(whole, span.vector(None)))
        with steps(builder, grouped, whole, lanes) as (i, _):
            total.set(total.get() + span.load_whole(i))
        with steps(builder, ADDRESS(0), grouped, group * lanes) as (i, _):
            parts = [span.load_whole(builder.add(i, ADDRESS(k * lanes))) for k in range(group)]
            while len(parts) > 1:
                parts = [a + b for a, b in zip(parts[::2], parts[1::2], strict=True)]
            total.set(total.get() + parts[0])
        builder.store(across(total.get()), builder.gep(pointer(builder, out, format.scalar), [row]))


def transposed(vectors: list[Lanes]) -> list[Lanes]:
    """As many vectors as each has lanes; each round interleaves two halves."""
    count, builder = len(vectors), vectors[0].builder
    half, kind = count // 2, ir.VectorType(cgutils.int32_t, count)
    zips = [kind([k + i // 2 + i % 2 * count for i in range(count)]) for k in (0, half)]
    for _ in range(half.bit_length()):
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [a.wrap(builder.shuffle_vector(a.ir, b.ir, z)) for a, b in pairs for z in zips]
    return vectors


def least(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_signed("<", a, b), a, b)


def copy(format: Format, lanes: int, builder: Any, rows: Any, n: Any, *sides: Any) -> Any:
    """Copy rows of n floats, by squares whose side is `lanes`. It is a whole function.

    The source, and then the target, is an address and three strides: of the rows from square to
    square, of the rows within a square, and of the columns.
    """
    size, zero = ADDRESS(format.dtype.itemsize), ADDRESS(0)
    swap = builder.icmp_signed("!=", sides[7], size)  # so that the target runs along the second
    line = partial(Span, builder, format, lanes)

    def ordered(a: Any, b: Any, swap: Any = swap) -> tuple[Any, Any]:
        return builder.select(swap, b, a), builder.select(swap, a, b)

    read, write = ordered(*sides[2:4]), ordered(*sides[6:])

    def moved(start: Any, k: Any, stride: Any) -> Any:
        return builder.add(start, builder.mul(k, stride))

    def squares(across: int = lanes) -> Iterator[tuple[Any, ...]]:
        """Down the rows first: where memory runs that way, each cache line is met once."""
        with steps(builder, zero, n, across) as (j, _), steps(builder, zero, rows, lanes) as (i, _):
            left = (
                least(builder, builder.sub(end, k), ADDRESS(side))
                for end, k, side in ((rows, i, lanes), (n, j, across))
            )
            starts = (moved(moved(x[0], i, x[1]), j, x[3]) for x in (sides[:4], sides[4:]))
            yield *starts, *ordered(*left)
        builder.ret(zero)

    def run_along(stride: Any, thinnest: int) -> Any:
        whole = (builder.icmp_signed("==", x, size) for x in (stride, write[1]))
        thick = builder.icmp_signed(">=", least(builder, rows, n), ADDRESS(thinnest))
        return builder.if_then(builder.and_(builder.and_(*whole), thick))

    with run_along(read[1], 1):
        for source, target, height, width in squares():
            with steps(builder, zero, height, 1) as (k, _):
                row = line(moved(source, k, read[0]), width).load_part(zero)
                line(moved(target, k, write[0]), width).store_part(zero, row)
    with run_along(read[0], lanes // 4 + 1):
        for source, target, height, width in squares():
            columns, cells = [], []
            for k in range(lanes):  # past the last column, that one is read again
                columns.append(line(source, height))
                cells.append(Slot(Lanes(builder, columns[k].vector(None))))
                line(moved(source, ADDRESS(32), read[1]), n).prefetch(zero, ahead=0, level=2)
                more = builder.icmp_signed("<", ADDRESS(k + 1), width)
                source = builder.select(more, builder.add(source, read[1]), source)
            with builder.if_else(builder.icmp_signed("==", height, ADDRESS(lanes))) as ways:
                for way, get in zip(ways, (Span.load_whole, Span.load_part), strict=True):
                    with way:  # a masked load is slow to miss the cache
                        for cell, column in zip(cells, columns, strict=True):
                            cell.set(get(column, zero))
            with ExitStack() as nested:
                for k, row in enumerate(transposed([cell.get() for cell in cells]), 1):
                    line(target, width).store_part(zero, row)
                    target, more = builder.add(target, write[0]), ADDRESS(k)
                    nested.enter_context(builder.if_then(builder.icmp_signed("<", more, height)))
    for source, target, height, width in squares(256):
        tall = builder.icmp_signed(">", height, width)  # the inner loop is the longer
        (outer, inner), *strides = (ordered(*x, tall) for x in ((height, width), read, write))
        with steps(builder, zero, outer, 1) as (i, _), steps(builder, zero, inner, 1) as (j, _):
            old, new = (
                pointer(builder, moved(moved(start, i, a), j, b), format.scalar)
                for start, (a, b) in zip((source, target), strides, strict=True)
            )
            builder.store(builder.load(old, align=1), new, align=1)
    builder.position_at_end(builder.append_basic_block("never"))
    return zero


def gather(format: Format, builder: Any, buffer: Any, source: Any, *shape: Any) -> None:
    """Copy strided rows into `buffer` with no gaps."""
    (rows, n, row, step), size = shape, ADDRESS(format.dtype.itemsize)
    line = builder.mul(n, size)
    apart(
        partial(copy, format, 8), builder, rows, n, source, row, row, step, buffer, line, line, size
    )
