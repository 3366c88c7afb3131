# Written by bregkit; do not edit. Digest of the lines below: e1bed1b53796ae3f8e06
# mypy: ignore-errors
"""One form of a function of rows, in one arithmetic, as a task for `board.run`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

from numba.core import cgutils

from ..compiler.native import pointer, written
from ..compiler.status_flags import left_the_range, uses_flags
from ..cpu.memory import Span, transposed
from ..cpu.words import Word, on_words, subroutine
from ..numbers.double_word import FULL, DoubleWord
from ..numbers.lanes import DOUBLE, VECTOR_BYTES, Format, Lanes
from ..numbers.real import Cell, Real, Truth, when
from ..numbers.tracked import Tracked, data_bits, working
from ..numbers.wide import Wide
from .blocks import JOB, OUTSIDE, RANGE, SHORT, Block
from .definition import RowDefinition
from .rows import Form, Row, several

UNBOUNDED = FULL + 1  # in place of a number of bits: double words with an exponent of their own
_RUN = 8  # terms that are added as floats, before their sum joins a double word


class Rung(NamedTuple):
    format: Format
    bits: int
    form: Form
    uses_flags: bool = False


class CompiledRow(Row):
    """`inputs` are the columns of a joint potential's arrays, or the arrays of a summed one."""

    def __init__(self, block: Block, number: Callable[[Lanes], Real], size: int, *args: Any):
        super().__init__(*args)
        self.block, self.number, self.size, self.builder = block, number, size, block.row.builder
        self.inputs: list[Any] = []
        self.outputs: list[Span] = []
        self.carries: dict[Cell, Cell] = {}
        self.ahead, self.position, self.stored = self.builder.block, block.row.like(0), False
        self.weight: Any = None
        self.signs: list[int] = []  # of the first inputs

    def _opened(self, address: Word, step: Word) -> Span:
        """A long row where it lies, or else space for the columns of short ones."""
        block, n = self.block, self.block.job.n
        start = block.along.choose(address + block.row * step, n.reserve(SHORT * VECTOR_BYTES))
        return Span(start, block.along.choose(n, n * block.lanes), block.format)

    def _squares(self) -> Iterator[tuple[Word, list[Word]]]:
        """For short rows, a loop over (first column, the places of the columns in their span)."""
        lanes = self.block.lanes
        for _ in self.block.along.equals(0).when():
            for column in self.block.job.n.upto(lanes):
                yield column, [column * lanes + k * lanes for k in range(lanes)]

    def open(self, arrays: int, results: int) -> None:
        block = self.block
        if self.size:
            self.inputs = [x for k in range(arrays) for x in block.entries(k, self.size)]
            return
        for source in map(block.source, range(arrays)):
            self.inputs.append(span := self._opened(*source))
            for column, places in self._squares():
                rows = block.spans(*source)
                for row in rows:
                    row.prefetch(column, ahead=2048)
                columns = transposed([row.load_part(column) for row in rows])
                for place, x in zip(places, columns, strict=True):
                    span.store_whole(place, x)
        self.outputs = [self._opened(*self._target(k)) for k in range(results)]

    def _target(self, k: int) -> tuple[Word, Word]:
        """The address of the k-th result of each entry, and the step from row to row."""
        job, step = self.block.job, self.block.job.n * self.block.size
        return job.out + job.rows * k * step, step

    def close(self) -> None:
        for k, span in enumerate(self.outputs):
            for column, places in self._squares():
                rows = transposed([*map(span.load_whole, places)])
                for target, x in zip(self.block.spans(*self._target(k)), rows, strict=True):
                    target.store_part(column, x)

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
        for position in count.upto(self.block.lanes):
            self.position = position
            yield position
        self.before(lambda: self.builder.branch(loop))

    def entries(self) -> Iterator[tuple[Any, Sequence[Tracked]]]:
        for i in self.positions():
            for span in () if self.checked else self.inputs:
                span.prefetch(i)
                span.prefetch(i, ahead=4096, level=2)
            yield i, self._tracked([span[i] for span in self.inputs])

    def before(self, make: Callable[[], Any]) -> Any:
        with self.builder.goto_block(self.ahead):
            return make()

    def once(self, x: Tracked) -> Tracked:
        """The first loop leaves the value where the results will go; later ones load it."""
        if not isinstance(x.value, Lanes):
            return x
        if not self.stored:
            self.outputs[0][self.position] = x.value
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
            span[position] = self.weighed(value)

    def counted(self, position: Any, terms: Sequence[Real]) -> Sequence[Real]:
        span, cells = self.inputs[0], [x.cell() for x in terms]
        for _ in (position + span.lanes > span.count).when(likely=False):
            for cell in cells:
                cell.set(cell.get().where(span.present(position), 0))
        return [cell.get() for cell in cells]

    def add(self, position: Any, cells: Sequence[Cell], terms: Sequence[Real]) -> None:
        super().add(position, cells, terms)
        if isinstance(zero := terms[0], Lanes):
            last = (_RUN - 1) * self.block.lanes
            for cell in cells:
                self.carries[cell] = self.before(DoubleWord(zero.like(0)).cell)
            for _ in (position & last).equals(last).when():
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


# What a stage does with the rows that share the lanes, given a form and the parameters.
Work = Callable[[CompiledRow, Form, Sequence[Tracked]], Sequence[Real]]


def _rows(formula: RowDefinition, work: Work, rung: Rung, *at: Word) -> Any:
    """Whether any row from `first` up to `stop` has got a status."""
    (address, first, stop, scratch), (format, bits, form, flagged) = at, rung
    space, lanes = formula.space, format.lanes
    uses_flags.set(flagged)
    job = address.fields(JOB)
    job.scratch, job.n = scratch, scratch.like(min(space.size, SHORT)) if space.size else job.n

    def number(x: Lanes) -> Real:
        return (
            x if bits == format.bits else DoubleWord(x, None, bits) if bits <= FULL else Wide.of(x)
        )

    count = 3 + len(space.parameters) + formula.extras
    gain, weighted, *given = ((job.numbers + 8 * k).scalar(DOUBLE, lanes) for k in range(count))
    signs = [1, *(int(a.least >= 0) for a in space.parameters), *[0] * formula.extras]
    parameters = [
        Tracked(DoubleWord(x) if bits == format.bits else number(x), sign=sign)
        for x, sign in zip(given, signs, strict=True)
    ]
    own = parameters[bool(space.size) : 1 + len(space.parameters)]
    parameters, gain = parameters[bool(space.size) :], gain.to(format)
    like, flags = number(gain.like(0)), scratch.like(0).cell()
    data_bits.set(format.bits)
    working.set(like)

    def inside(*entries: Tracked) -> Truth:
        width, mask = space.size or 1, True
        for k in range(formula.points):
            point = (Tracked(x.value) for x in entries[k * width : (k + 1) * width])
            mask = mask & space.inside(*point, *own)
        return mask

    for top in stop.upto((job.n > SHORT).choose(1, lanes), first):
        block = Block(format, job, top, stop)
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
        block.report(row.good.get(), row.within.get(), row.in_range.get(), flags)
    return flags.get()


def _task(formula: RowDefinition, work: Work, rung: Rung, *at: Word) -> Any:
    (address, task, scratch, *_), builder, byte = at, at[0].builder, cgutils.int8_t
    job = address.fields(JOB)
    stop = ((first := task * job.height) + job.height).at_most(job.rows)
    rows = subroutine(partial(copy_context().run, _rows, formula, work, rung))
    flags = rows(address, first, stop, scratch).cell()
    if not rung.uses_flags:
        return flags.get()
    with builder.if_then(left_the_range(builder), likely=False):
        rows(address, first, stop, scratch)  # it may have been earlier code
        # One by one, so that a row's fate does not depend on its neighbours.
        for row in stop.like(left_the_range(builder)).choose(stop, first).upto(1, first):
            status = pointer(builder, (job.status + row).ir, byte)
            for _ in (row.like(builder.load(status)) < OUTSIDE).when():
                rows(address, row, row + 1, scratch)
                with builder.if_then(left_the_range(builder)):
                    builder.store(byte(RANGE), status)
                    flags.set(row.like(RANGE))
    return flags.get()


def native(formula: RowDefinition, work: Work, rung: Rung) -> Any:
    key = (
        formula.space.digest,
        formula.name,
        rung.form.__name__,
        rung.format.bits,
        rung.bits,
        rung.uses_flags,
    )
    return written(on_words(partial(_task, formula, work, rung)), 6, *key)
