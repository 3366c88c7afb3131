"""One form of a function of rows, in one arithmetic, as a task for `board.run`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

from numba.core import cgutils

from ..compiler.native import ADDRESS, apart, pointer, reserve, written
from ..compiler.status_flags import left_the_range, watched
from ..cpu.memory import Span, steps
from ..numbers.double_word import FULL, DoubleWord
from ..numbers.lanes import DOUBLE, VECTOR_BYTES, Format, Lanes, Mask, splat
from ..numbers.real import Cell, Real, Truth, when
from ..numbers.tracked import Tracked, data_bits, working
from ..numbers.wide import Wide
from .blocks import JOB, SHORT, STRAY, WILD, Block
from .definition import RowDefinition
from .rows import Form, Row, several

UNBOUNDED = FULL + 1  # in place of a number of bits: double words with an exponent of their own
_RUN = 8  # terms that are added as floats, before their sum joins a double word


class Rung(NamedTuple):
    format: Format
    bits: int
    form: Form
    watched: bool = False


class CompiledRow(Row):
    """`inputs` are the columns of a joint potential's arrays, or the arrays of a summed one."""

    def __init__(self, block: Block, number: Callable[[Lanes], Real], size: int, *args: Any):
        super().__init__(*args)
        self.block, self.number, self.size, self.builder = block, number, size, block.builder
        self.inputs: list[Any] = []
        self.outputs: list[Span] = []
        self.carries: dict[Cell, Cell] = {}
        self.ahead, self.position, self.stored = self.builder.block, ADDRESS(0), False
        self.weight: Any = None
        self.signs: list[int] = []  # of the first inputs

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
        if self.size:
            self.inputs = [x for k in range(arrays) for x in block.entries(k, self.size)]
            return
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

    def _tracked(self, values: Sequence[Lanes]) -> list[Tracked]:
        pairs = zip(values, chain(self.signs, repeat(0)), strict=False)
        return [Tracked(self.number(x), sign=sign) for x, sign in pairs]

    def apply(self, form: Form, parameters: Sequence[Tracked]) -> tuple[Any, ...]:
        if not self.size:
            return several(form(self, *parameters))
        entries = self._tracked(self.inputs)
        self.within.set(self.within.get() & self.inside(*entries))
        return several(form(*entries, *parameters))

    def positions(self) -> Iterator[Any]:
        # The block ahead of the loop stays open until the loop is written.
        self.ahead, count = self.builder.block, self.inputs[0].count
        self.builder.position_at_end(loop := self.builder.append_basic_block("entries"))
        with steps(self.builder, ADDRESS(0), count, self.block.lanes) as (self.position, _):
            yield self.position
        self.before(lambda: self.builder.branch(loop))

    def entries(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        for i in self.positions():
            for span in () if self.checked else self.inputs:
                span.prefetch(i)
                span.prefetch(i, ahead=4096, level=2)
            yield i, self._tracked([span.load(i) for span in self.inputs])

    def before(self, make: Callable[[], Any]) -> Any:
        with self.builder.goto_block(self.ahead):
            return make()

    def once(self, x: Tracked) -> Tracked:
        """The first loop leaves the value where the results will go; later ones load it."""
        if not isinstance(x.value, Lanes):
            return x
        if not self.stored:
            self.outputs[0].store(self.position, x.value)
            self.stored = True
            return x
        # Its error estimate must use the loaded value too, or the work would still be done.
        builder, made, span = self.builder, x.value.ir, self.outputs[0]
        with builder.goto_block(made.parent):
            builder.position_after(made)
            loaded = span.load_part(self.position, made.type([1.0] * span.lanes))
        blocks = builder.function.blocks
        for block in blocks[blocks.index(made.parent) :]:
            for instruction in block.instructions:
                instruction.replace_usage(made, loaded.ir)
        return replace(x, value=loaded, abs=loaded if x.abs is x.value else x.abs)

    def weighed(self, value: Any) -> Lanes:
        """A weight of zero wins over an infinite value."""
        result: Lanes = value.floats() if isinstance(value, Wide) else value
        if self.weight is None:
            return result
        return result.like(0).where(self.weight.equals(0), result * self.weight)

    def store(self, position: Any, values: Sequence[Real]) -> None:
        for span, value in zip(self.outputs, values, strict=True):
            span.store(position, self.weighed(value))

    def counted(self, position: Any, terms: Sequence[Real]) -> Sequence[Real]:
        builder, span, cells = self.builder, self.inputs[0], [x.cell() for x in terms]
        end = builder.add(position, ADDRESS(span.lanes))
        with builder.if_then(builder.icmp_signed(">", end, span.count), likely=False):
            for cell in cells:
                cell.set(cell.get().where(Mask(builder, span.present(position)), 0))
        return [cell.get() for cell in cells]

    def add(self, position: Any, cells: Sequence[Cell], terms: Sequence[Real]) -> None:
        super().add(position, cells, terms)
        if isinstance(zero := terms[0], Lanes):
            builder, last = self.builder, ADDRESS((_RUN - 1) * self.block.lanes)
            for cell in cells:
                self.carries[cell] = self.before(DoubleWord(zero.like(0)).cell)
            with builder.if_then(builder.icmp_signed("==", builder.and_(position, last), last)):
                for cell in cells:
                    self.carries[cell].set(_carried(self.carries[cell].get(), cell.get()))
                    cell.set(zero.like(0))

    def joined(self, cell: Cell, combine: Callable[[Any, Any], Any]) -> Any:
        if carry := self.carries.get(cell):
            total = _carried(carry.get(), cell.get())
            cell.set(total.hi + total.low)
        return self.block.joined(cell, combine)


def _carried(total: DoubleWord, term: Lanes) -> DoubleWord:
    new = DoubleWord(total.hi) + DoubleWord(term)
    return DoubleWord(new.hi, total.low + new.low)


def _job(builder: Any, address: Any) -> dict[str, Any]:
    words = pointer(builder, address)
    return {name: builder.load(builder.gep(words, [ADDRESS(k)])) for k, name in enumerate(JOB)}


# What a stage does with the rows that share the lanes, given a form and the parameters.
Work = Callable[[CompiledRow, Form, Sequence[Tracked]], Sequence[Real]]


def _rows(formula: RowDefinition, work: Work, rung: Rung, builder: Any, *at: Any) -> Any:
    """Whether any row from `first` up to `stop` has got a status."""
    (address, first, stop, room), (format, bits, form, watching) = at, rung
    space, lanes = formula.space, format.lanes
    watched.set(watching)
    job = _job(builder, address)
    job |= {"room": room} | ({"n": ADDRESS(min(space.size, SHORT))} if space.size else {})

    def number(x: Lanes) -> Real:
        return (
            x if bits == format.bits else DoubleWord(x, None, bits) if bits <= FULL else Wide.of(x)
        )

    numbers = pointer(builder, job["numbers"], DOUBLE.scalar)
    gain, weighted, *given = (
        Lanes(builder, splat(builder, builder.load(builder.gep(numbers, [ADDRESS(k)])), lanes))
        for k in range(3 + len(space.parameters) + formula.extras)
    )
    signs = [1, *(int(a.least >= 0) for a in space.parameters), *[0] * formula.extras]
    parameters = [
        Tracked(DoubleWord(x) if bits == format.bits else number(x), sign=sign)
        for x, sign in zip(given, signs, strict=True)
    ]
    own = parameters[bool(space.size) : 1 + len(space.parameters)]
    parameters, gain = parameters[bool(space.size) :], gain.to(format)
    like, flags = number(gain.like(0)), cgutils.alloca_once_value(builder, ADDRESS(0))
    data_bits.set(format.bits)
    working.set(like)

    def inside(*entries: Tracked) -> Truth:
        width, mask = space.size or 1, True
        for k in range(formula.points):
            point = (Tracked(x.value) for x in entries[k * width : (k + 1) * width])
            mask = mask & space.inside(*point, *own)
        return mask

    along = builder.icmp_signed(">", job["n"], ADDRESS(SHORT))
    height = builder.select(along, ADDRESS(1), ADDRESS(lanes))
    with cgutils.for_range_slice(builder, first, stop, height) as (top, _):
        block = Block(builder, format, job, top, stop)
        row = CompiledRow(block, number, space.size, like, formula.bound(format), gain, inside)
        row.length, row.signs = like.rough.like(given[0]), space.signs() * formula.points
        row.open(formula.arrays, formula.results * formula.each)
        if formula.weighable and bits == format.bits:
            weight = gain.like(1).cell()
            for _ in when(weighted > 0):
                weight.set(*block.entries(3, 1))
            row.weight = weight.get()
        if results := work(row, form, parameters):
            block.deliver([*map(row.weighed, results)])
        row.close()
        block.report(row.good.get(), row.within.get(), row.tame.get(), flags)
    return builder.load(flags)


def _task(formula: RowDefinition, work: Work, rung: Rung, builder: Any, *at: Any) -> Any:
    (address, task, room, *_), flags = at, cgutils.alloca_once(builder, ADDRESS)
    job = _job(builder, address)
    stop = builder.add(first := builder.mul(task, job["height"]), job["height"])
    stop = builder.select(builder.icmp_signed("<", stop, job["rows"]), stop, job["rows"])

    def write(*args: Any) -> Any:
        return copy_context().run(_rows, formula, work, rung, *args)

    builder.store(found := apart(write, builder, address, first, stop, room), flags)
    if not rung.watched:
        return found
    with builder.if_then(left_the_range(builder), likely=False):
        builder.call(found.callee, [address, first, stop, room])  # it may have been earlier code
        with builder.if_then(left_the_range(builder)), steps(builder, first, stop, 1) as (row, _):
            # One by one, so that a row's fate does not depend on its neighbours.
            status = pointer(builder, builder.add(job["status"], row), cgutils.int8_t)
            with builder.if_then(
                builder.icmp_signed("<", builder.load(status), cgutils.int8_t(STRAY))
            ):
                builder.call(found.callee, [address, row, builder.add(row, ADDRESS(1)), room])
                with builder.if_then(left_the_range(builder)):
                    builder.store(cgutils.int8_t(WILD), status)
                    builder.store(ADDRESS(WILD), flags)
    return builder.load(flags)


def native(formula: RowDefinition, work: Work, rung: Rung) -> Any:
    key = (
        formula.space.digest,
        formula.name,
        rung.form.__name__,
        rung.format.bits,
        rung.bits,
        rung.watched,
    )
    return written(partial(_task, formula, work, rung), 6, *key)
