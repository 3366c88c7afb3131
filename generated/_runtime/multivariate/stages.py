# Written by bregkit; do not edit. Digest of the lines below: 65c64f3a24bbcafb991f
# mypy: ignore-errors
"""One form of a function of rows, in one arithmetic, as a C function stage(job, first, stop).

Short rows are transposed, so that each lane has a row of its own. A long row fills all the lanes,
which are joined after each sum. The length alone decides, so a row has the same bits in any batch.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from numba import types
from numba.core import cgutils
from numba.core.cgutils import ir

from ..lanes import DOUBLE, VECTOR_BYTES, Format, Lanes, Mask, intrinsic_call, splat
from ..memory import Span, steps, transposed
from ..native import ADDRESS, apart, compiled, given, operation, pointer, reserve
from ..pair import FULL, Pair
from ..real import Cell, Real, Truth, no
from ..tracked import Tracked, data_bits, working
from .rows import Form, Row
from .wide import Wide

if TYPE_CHECKING:
    from .formula import RowFormula

SHORT = 64
DOUBT, STRAY = 1, 2  # a row's status: its error is over the bound; it is not inside the domain
JOB = "work claimed flags stage rows n numbers out status x0 x1 x2 step0 step1 step2".split()  # noqa: SIM905
UNBOUNDED = FULL + 1  # in place of a number of bits: double words with an exponent of their own
_RUN = 8  # terms that are added as floats, before their sum joins a double word


def _shuffled(a: Lanes, b: Lanes, picks: Sequence[int]) -> Lanes:
    mask = ir.VectorType(cgutils.int32_t, len(picks))([*picks])
    return a.wrap(a.builder.shuffle_vector(a.ir, b.ir, mask))


def _swapped(x: Any, distance: int) -> Any:
    if isinstance(x, Wide):
        return Wide(_swapped(x.m, distance), _swapped(x.k, distance))
    if isinstance(x, Pair):
        return Pair(_swapped(x.hi, distance), _swapped(x.low, distance), x.bits)
    return _shuffled(x, x, [k ^ distance for k in range(x.format.lanes)])


class _Block:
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
        return [_shuffled(x, x, range(j, self.lanes * n, n)) for j in range(n)]

    def deliver(self, values: list[Lanes]) -> None:
        """Each row's results, side by side."""
        builder, width, lanes = self.builder, len(values), self.lanes
        while len(values) > 1:
            pairs = zip(values[::2], [*values[1::2], values[0]], strict=False)
            values = [_shuffled(a, b, range(2 * a.ir.type.count)) for a, b in pairs]
        picks = [k % width * lanes + k // width for k in range(lanes * width)]
        rows = builder.add(builder.sub(self.last, self.row), ADDRESS(1))
        start = self.offset(self.job["out"], self.row, ADDRESS(width * self.size))
        span = Span(builder, self.format, lanes * width, start, builder.mul(rows, ADDRESS(width)))
        span.store(ADDRESS(0), _shuffled(values[0], values[0], picks))

    def report(self, good: Mask, within: Mask, flags: Any) -> None:
        builder, byte = self.builder, cgutils.int8_t
        for _ in no(good & within).when(likely=False):
            builder.store(ADDRESS(DOUBT), flags)
            with steps(builder, ADDRESS(0), ADDRESS(self.lanes), 1) as (lane, _):
                at = pointer(builder, builder.add(self.job["status"], self.lane_row(lane)), byte)
                status = builder.load(at)
                for mask, code in ((good, DOUBT), (within, STRAY)):
                    fine = builder.extract_element(mask.ir, lane)
                    status = builder.or_(status, builder.select(fine, byte(0), byte(code)))
                builder.store(status, at)


class _CompiledRow(Row):
    def __init__(self, block: _Block, number: Callable[[Lanes], Real], *args: Any) -> None:
        super().__init__(*args)
        self.block, self.number, self.builder = block, number, block.builder
        self.inputs: list[Span] = []
        self.outputs: list[Span] = []
        self.carries: dict[Cell, Cell] = {}
        self.ahead = self.builder.block

    def _opened(self, address: Any, step: Any) -> Span:
        """A long row where it lies, or else room for the columns of short ones."""
        block, builder, n = self.block, self.builder, self.block.job["n"]
        start = builder.select(
            block.along,
            block.offset(address, block.row, step),
            reserve(builder, SHORT * VECTOR_BYTES),
        )
        columns = builder.mul(n, ADDRESS(block.format.lanes))
        return block.span(start, builder.select(block.along, n, columns))

    def _squares(self, span: Span) -> Iterator[tuple[Any, list[Any]]]:
        """For short rows, a loop over (first column, the places of the columns in `span`)."""
        block, builder, lanes = self.block, self.builder, self.block.format.lanes
        with (
            builder.if_then(builder.not_(block.along)),
            steps(builder, ADDRESS(0), block.job["n"], lanes) as (column, _),
        ):
            first = builder.gep(span.start, [builder.mul(column, ADDRESS(lanes))])
            first = builder.bitcast(first, span.vector.as_pointer())
            yield column, [builder.gep(first, [ADDRESS(k)]) for k in range(lanes)]

    def open(self, arrays: int, planes: int) -> None:
        block, builder, job = self.block, self.builder, self.block.job
        for k in range(arrays):
            source = job[f"x{k}"], job[f"step{k}"]
            self.inputs.append(self._opened(*source))
            for column, places in self._squares(self.inputs[-1]):
                rows = block.spans(*source, job["n"])
                for row in rows:
                    row.prefetch(column, ahead=2048)
                columns = block.load(rows, column)
                for place, x in zip(places, columns, strict=True):
                    builder.store(x.ir, place)
        self.outputs = [self._opened(*self._plane(k)) for k in range(planes)]

    def _plane(self, k: int) -> tuple[Any, Any]:
        job, builder = self.block.job, self.builder
        step = builder.mul(job["n"], ADDRESS(self.block.size))
        return self.block.offset(job["out"], builder.mul(job["rows"], ADDRESS(k)), step), step

    def close(self) -> None:
        for k, span in enumerate(self.outputs):
            for column, places in self._squares(span):
                columns = [Lanes(self.builder, self.builder.load(place)) for place in places]
                spans = self.block.spans(*self._plane(k), self.block.job["n"])
                self.block.store(spans, column, columns)

    def entries(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        # The block ahead of the loop stays open until the loop is written.
        self.ahead, count = self.builder.block, self.inputs[0].count
        self.builder.position_at_end(loop := self.builder.append_basic_block("entries"))
        with steps(self.builder, ADDRESS(0), count, self.block.format.lanes) as (i, _):
            for span in () if self.checked else self.inputs:
                span.prefetch(i)
                span.prefetch(i, ahead=4096, level=2)
            yield i, [Tracked(self.number(span.load(i))) for span in self.inputs]
        self.before(lambda: self.builder.branch(loop))

    def before(self, make: Callable[[], Any]) -> Any:
        with self.builder.goto_block(self.ahead):
            return make()

    def store(self, position: Any, values: Sequence[Real]) -> None:
        for span, value in zip(self.outputs, values, strict=True):
            span.store(position, floated(value))

    def counted(self, position: Any) -> Truth:
        return Mask(self.builder, self.inputs[0].present(position))

    def add(self, position: Any, cell: Cell, term: Real) -> None:
        cell.set(cell.get() + term)
        if isinstance(term, Lanes):
            builder, lanes = self.builder, self.block.format.lanes
            carry = self.carries[cell] = self.before(Pair(term.like(0)).cell)
            last = ADDRESS((_RUN - 1) * lanes)
            with builder.if_then(builder.icmp_signed("==", builder.and_(position, last), last)):
                carry.set(_carried(carry.get(), cell.get()))
                cell.set(term.like(0))

    def joined(self, cell: Cell, combine: Callable[[Any, Any], Any]) -> Any:
        if carry := self.carries.get(cell):
            total = _carried(carry.get(), cell.get())
            cell.set(total.hi + total.low)
        with self.builder.if_then(self.block.along):
            x, distance = cell.get(), self.block.format.lanes
            while distance := distance // 2:
                x = combine(x, _swapped(x, distance))
            cell.set(x)
        return cell.get()


def _carried(total: Pair, term: Lanes) -> Pair:
    new = Pair(total.hi) + Pair(term)
    return Pair(new.hi, total.low + new.low)


def floated(x: Any) -> Lanes:
    result: Lanes = x.floats() if isinstance(x, Wide) else x
    return result


def _write(
    formula: RowFormula, format: Format, bits: int, form: Form, builder: Any, *at: Any
) -> Any:
    address, first, stop = at
    words, space = pointer(builder, address), formula.space
    job = {name: builder.load(builder.gep(words, [ADDRESS(k)])) for k, name in enumerate(JOB)}
    lanes = format.lanes
    if space.size:
        job["n"] = ADDRESS(min(space.size, SHORT))

    def number(x: Lanes) -> Real:
        return x if bits == format.bits else Pair(x, None, bits) if bits <= FULL else Wide.of(x)

    numbers = pointer(builder, job["numbers"], DOUBLE.scalar)
    gain, *given = (
        Lanes(builder, splat(builder, builder.load(builder.gep(numbers, [ADDRESS(k)])), lanes))
        for k in range(2 + len(space.parameters))
    )
    parameters = [Tracked(Pair(x) if bits == format.bits else number(x)) for x in given]
    parameters, gain = parameters[bool(space.size) :], gain.to(format)
    like, flags = number(gain.like(0)), cgutils.alloca_once_value(builder, ADDRESS(0))
    data_bits.set(format.bits)
    working.set(like)

    def inside(*entries: Tracked) -> Truth:
        width, mask = space.size or 1, True
        for k in range(formula.points):
            mask = mask & space.inside(*entries[k * width : (k + 1) * width], *parameters)
        return mask

    along = builder.icmp_signed(">", job["n"], ADDRESS(SHORT))
    height = builder.select(along, ADDRESS(1), ADDRESS(lanes))
    with cgutils.for_range_slice(builder, first, stop, height) as (top, _):
        block, bound = _Block(builder, format, job, top, stop), formula.bound(format)
        row = _CompiledRow(block, number, like, bound, gain, inside)
        if space.size:
            columns = (x for k in range(formula.arrays) for x in block.entries(k, space.size))
            entries = [Tracked(number(x)) for x in columns]
            row.within.set(row.true & inside(*entries))
            returned = form(*entries, *parameters)
        else:
            row.open(formula.arrays, formula.results * formula.each)
            returned = form(row, *parameters)
            row.close()
        if returned:
            block.deliver([*map(floated, row.results(returned))])
        block.report(row.good.get(), row.within.get(), flags)
    return builder.load(flags)


_body: Any = None


def stage(job: int, first: int, stop: int) -> Any:
    return _body(job, first, stop)


def native(formula: RowFormula, format: Format, bits: int, form: Form) -> Any:
    body = operation(types.int64, partial(apart, partial(_write, formula, format, bits, form)))
    key = formula.space.digest, formula.name, form.__name__, format.bits, bits
    return compiled(given(stage, _body=body), types.int64(*[types.int64] * 3), *key)
