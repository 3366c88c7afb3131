# Written by bregkit; do not edit. Digest of the lines below: 5c8970f497fbfc409ed8
# mypy: ignore-errors
"""Moving `Lanes` to and from memory, and adding up rows."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils
from numba.core.cgutils import ir

from .lanes import Format, Lanes, Slot, intrinsic_call, splat
from .native import ADDRESS, pointer

_SIDE = 8  # of the squares in which a matrix is transposed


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

    def load_part(self, index: Any, filler: Any) -> Lanes:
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

    def store(self, index: Any, x: Lanes) -> None:
        builder, value = self.builder, x.to(self.format).ir
        with self._whole(index) as (whole, part):
            with whole:
                self.store_whole(index, x)
            with part:
                args = (value, self._at(index), cgutils.int32_t(1), self.present(index))
                intrinsic_call(builder, "masked.store.{}.p0", ir.VoidType(), *args)


def steps(builder: Any, start: Any, stop: Any, step: int) -> Any:
    return cgutils.for_range_slice(builder, start, stop, ADDRESS(step))


def across(x: Lanes, combine: Callable[[Lanes, Lanes], Lanes] = Lanes.__add__) -> Any:
    """The lanes combined, by halves."""
    builder, count = x.builder, x.ir.type.count
    while count > 1:
        count //= 2
        picks = (ir.VectorType(cgutils.int32_t, count)([*range(k, k + count)]) for k in (0, count))
        x = combine(*(x.wrap(builder.shuffle_vector(x.ir, x.ir, pick)) for pick in picks))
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


def gather(format: Format, builder: Any, buffer: Any, source: Any, *shape: Any) -> None:
    """Copy strided rows into `buffer` with no gaps."""
    rows, n, row_stride, step = shape
    side, size = ADDRESS(_SIDE), ADDRESS(format.dtype.itemsize)
    large = builder.and_(*(builder.icmp_signed(">=", count, side) for count in (rows, n)))
    with builder.if_else(builder.and_(large, builder.icmp_signed("==", row_stride, size))) as ways:
        for way, copy in zip(ways, (_copy_squares, _copy_entries), strict=True):
            with way:
                copy(format, builder, buffer, source, rows, n, row_stride, step)


def _copy_squares(format: Format, builder: Any, buffer: Any, source: Any, *shape: Any) -> None:
    """Where memory runs down the columns. The last square overlaps the one before it."""
    rows, n, _, step = shape

    def clamped(i: Any, count: Any) -> Any:
        last = builder.sub(count, ADDRESS(_SIDE))
        return builder.select(builder.icmp_signed("<", i, last), i, last)

    with (
        steps(builder, ADDRESS(0), n, _SIDE) as (j, _),
        steps(builder, ADDRESS(0), rows, _SIDE) as (i, _),
    ):
        i, j, columns = clamped(i, rows), clamped(j, n), []
        for k in range(_SIDE):
            start = builder.add(source, builder.mul(builder.add(j, ADDRESS(k)), step))
            columns.append(Span(builder, format, _SIDE, start, rows).load_whole(i))
            later = builder.add(start, builder.mul(step, ADDRESS(4 * _SIDE)))
            Span(builder, format, _SIDE, later, rows).prefetch(i, ahead=0, level=2)
        for k, row in enumerate(transposed(columns)):
            index = builder.add(builder.mul(builder.add(i, ADDRESS(k)), n), j)
            Span(builder, format, _SIDE, buffer, n).store_whole(index, row)


def _copy_entries(format: Format, builder: Any, buffer: Any, source: Any, *shape: Any) -> None:
    """One at a time, in the order in which memory runs."""
    rows, n, row_stride, step = shape
    downwards = builder.icmp_unsigned(
        "<", builder.sub(row_stride, ADDRESS(1)), builder.sub(step, ADDRESS(1))
    )
    # (count, bytes between entries in the source, entries between them in the buffer)
    across, down = (n, step, ADDRESS(1)), (rows, row_stride, n)
    inner = [builder.select(downwards, a, b) for a, b in zip(down, across, strict=True)]
    outer = [builder.select(downwards, b, a) for a, b in zip(down, across, strict=True)]
    with (
        steps(builder, ADDRESS(0), outer[0], 1) as (i, _),
        steps(builder, ADDRESS(0), inner[0], 1) as (j, _),
    ):
        offset, index = (
            builder.add(builder.mul(i, outer[k]), builder.mul(j, inner[k])) for k in (1, 2)
        )
        value = builder.load(pointer(builder, builder.add(source, offset), format.scalar), align=1)
        builder.store(value, builder.gep(pointer(builder, buffer, format.scalar), [index]))
