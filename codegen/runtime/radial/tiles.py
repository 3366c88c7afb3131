"""One block of points against another, a tile of 8 rows at a time.

A tile stays in the first-level cache through three passes: distances, the kernel's function of
them, and the sums that the job asks for. Only the middle pass depends on the kernel, and it is
called by address, so this code is compiled once for each float type.

Points are packed by column: a block holds one channel for each coordinate, then for each extra
number, then for each column of weights. Sums are packed the same way, each in two words.

Integers that no float holds come in two `parts`: the channels of the nearest floats are followed by
as many for the remainders, which count among the extra numbers. A target's do the same.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import inf, log
from operator import sub
from typing import Any

from ..cpu.memory import Span, across_each
from ..cpu.words import Word, in_registers, routine
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import DOUBLE, Format, Lanes, Slot
from ..numbers.real import no
from . import unbounded

ROWS, BLOCK_BYTES = 8, 2048
RUN = 64  # coordinates whose terms are added one after another
SIDE = 128  # the points in a block of a job that goes by matrix products

# What the caller says of a job, and then what the scheduler works out.
ASKED = "task options source parameters d target target_parameters extras columns shift matrix rows"
FIELDS = f"{ASKED} m n stride x y left right round first".split()

# Options. With f the function and δᵢⱼ = xᵢ - yⱼ, the left sums are Σⱼ vⱼ·fᵢⱼ and its moments
# Σⱼ vⱼ·fᵢⱼ·δᵢⱼ; the right ones run over i, with the weights u and with -δ.
SUMS, MOMENTS, RIGHT = 1, 2, 4
SYMMETRIC = 8  # x is y: each pair of blocks is visited once
EXCLUDE_DIAGONAL = 16  # leave out i = j
APART = 32  # leave out coincident points where f is infinite
STORE = 64  # write f to the matrix
TOP = 128  # in place of the sums, find each row's largest exponent
MATRIX, DOT = 256, 512  # multiply f by the matrix, or by ⟨extrasᵢ, δᵢⱼ⟩
CLASSES = 1024  # the extra number is a sorted label, and f is 0 between classes
DISTINCT = 2048  # with APART, leave out all coincident points


def largest_square(format: Format) -> float:
    """Beyond this and its inverse, a sum of squares may have overflowed or underflowed."""
    return 2.0 ** (format.bias * 3 // 5)


def root(square: Lanes, again: Callable[[Lanes], Lanes]) -> Lanes:
    """A distance. Where its square is out of range, `again(scale)` gives that of scaled gaps."""
    big, one, found = largest_square(square.format), square.like(1), Slot(square)
    scale = (one / big).where(square > big, (one * big).where(square < 1 / big, 1))
    for _ in no(scale.equals(1)).when():
        found.set(again(scale))
    distance: Lanes = found.get().sqrt() / scale
    return distance


class Tile:
    """Rows i to i + 8 of block I against block J."""

    def __init__(self, format: Format, job: Any, blocks: Sequence[Word], i: Word, parts: int):
        self.parts = parts
        self.format, self.job, self.size, self.lanes = (
            format,
            job,
            format.dtype.itemsize,
            format.lanes,
        )
        row, column = (block * self.side() for block in blocks)
        self.row, self.column = row + i, column
        self.height = (job.m - self.row).at_most(ROWS)
        self.present = (job.n - column).at_most(self.side())
        self.width = (self.present * self.size + 127) & -128  # in bytes, as are all offsets
        self.filled = self.asked(RIGHT).choose(ROWS, self.height)  # other rows reach no result
        self.count = (self.present + (2 * self.lanes - 1) & -2 * self.lanes) * self.filled
        self.diagonal = self.asked(SYMMETRIC).choose(blocks[0].equals(blocks[1]), 0)
        self.weights = (job.d + job.extras) * job.stride
        packed = self.weights + job.columns * job.stride
        self.x, self.y = job.x + blocks[0] * packed + i * self.size, job.y + blocks[1] * packed
        self.each = self.asked(SUMS) + self.asked(MOMENTS).choose(job.d, 0)
        summed = self.each * job.columns * job.stride * 2
        self.left = job.left + blocks[0] * summed + i * self.size
        self.right, self.i = job.right + blocks[1] * summed, i

    def side(self) -> int:
        return BLOCK_BYTES // self.size

    def asked(self, option: int) -> Word:
        word: Word = self.job.options & option
        return word

    def vector(self, at: Word) -> Lanes:
        return at.vector(self.format, self.lanes)

    def scalars(self, at: Word, count: int = 0) -> list[Lanes]:
        return [(at + r * self.size).scalar(self.format, count or self.lanes) for r in range(ROWS)]

    def rows(self, tile: Word, j: Word) -> list[Word]:
        return [tile + self.width * r + j for r in range(ROWS)]

    def entries(self, rows: Word | int = ROWS) -> Iterator[tuple[Word, Word, Word]]:
        """(row, offset in the row, offset in the tile) of each vector."""
        for r in Word(self.i.builder, rows).upto():
            for j in self.width.upto(64):
                yield r, j, r * self.width + j

    def gap(self, channel: Word, d: Word, r: Word | int, j: Word, lanes: int) -> Lanes:
        """δ in one of d coordinates, from row r to the points from the offset j on."""
        places = [channel, channel + d * self.job.stride][: self.parts]
        gaps: list[Lanes] = [
            (self.x + at + r * self.size).scalar(self.format, lanes)
            - (self.y + at + j).vector(self.format, lanes)
            for at in places
        ]
        return sum(gaps[1:], gaps[0])

    def products(self, out: Word, first: Word, d: Word, term: Callable[..., Lanes]) -> None:
        """out = Σ term(δ, ...) over d channels, 8 rows by 2 vectors at a time in registers."""
        lanes = 2 * self.lanes

        def run(j: Word, start: Word) -> Iterator[tuple[Word, Lanes]]:
            def added(c: Word, r: int, total: Lanes) -> Lanes:
                channel = (first + start + c) * self.job.stride
                return term(self.gap(channel, d, r, j, lanes), total, channel, r)

            zeros = [self.y.vector(self.format, lanes).like(0)] * ROWS
            totals = in_registers(zeros, (d - start).at_most(RUN), added)
            return zip(self.rows(out, j), totals, strict=True)

        for j in self.width.upto(128):
            for at, total in run(j, d * 0):
                at.store(total)
        for start in d.upto(RUN, RUN):
            for j in self.width.upto(128):
                for at, total in run(j, start):
                    at.store(at.vector(self.format, lanes) + total)

    def distances(self, s: Word, second: Word, roots: Word) -> None:
        """Of the points or of their targets. They are squared, unless `roots` are asked for."""
        job = self.job
        first = second.choose(job.d * self.parts, 0)
        d = second.choose((job.d + job.extras - first) // self.parts, job.d)

        def scaled(r: Word, j: Word, scale: Lanes) -> Any:
            square = Slot(scale.like(0))
            for c in d.upto():
                gap = self.gap((first + c) * job.stride, d, r, j, self.lanes) * scale
                square.set(gap.muladd(gap, square.get()))
            return square.get()

        self.products(s, first, d, lambda gap, total, *_: gap.muladd(gap, total))
        for _ in roots.when():
            for r, j, at in self.entries():
                (s + at).store(root(self.vector(s + at), partial(scaled, r, j)))

    def dots(self, out: Word) -> None:
        """⟨extrasᵢ, δᵢⱼ⟩"""
        job = self.job

        def term(gap: Lanes, total: Lanes, channel: Word, r: int) -> Lanes:
            extra = self.x + channel + job.d * self.parts * job.stride + r * self.size
            return gap.muladd(extra.scalar(self.format, 2 * self.lanes), total)

        self.products(out, job.d * 0, job.d, term)

    def fill(self, second: Word, spare: Word, f: Word, g: Word) -> None:
        """The functions for the sums and for the moments, of the points or of their targets.

        A source is a quick stage and a zero, or a caller of ladders, two ladders and, at the
        last level, what redoes a factor on integers.
        """
        job = self.job
        source = second.choose(job.target, job.source)
        parameters = second.choose(job.target_parameters, job.parameters)
        s = source.word(1).choose(spare, f)
        self.distances(s, second, source.word(1))
        for _ in source.word(1).equals(0).when():
            source.word().call(self.count, s, parameters, f, g)
        for _ in source.word(1).when():
            for k, out in ((1, f), (2, g)):
                flags = source.word().call(source.word(k), self.count, s, parameters, out)
                for _ in flags.when():
                    s.builder.ret(flags.ir)
            self.exponentiate(source.word(3), parameters, second.choose(0, job.shift), s, f, g)

    def counted(self, j: Word) -> Any:
        """A point with no weight must not turn an infinity into NaN."""
        weight = self.vector(self.y + self.weights + j)
        return no(weight.equals(0)) | no(self.flag(self.job.columns.equals(1)))

    def flag(self, word: Word) -> Any:
        return word.number(self.format, self.lanes) > 0

    def exponentiate(self, redo: Word, given: Word, shift: Word, s: Word, f: Word, g: Word) -> None:
        """factor·exp(exponent - shift), in place of both; for TOP, about its logarithm in g."""
        top_only = self.flag(self.asked(TOP))
        for r, j, at in self.entries(self.filled):
            distance, exponent = self.vector(s + at), self.vector(g + at)
            value, size = Slot(exponent), Slot(exponent)
            for _ in redo.equals(0).when():
                value.set(unbounded.product(self.vector(f + at), exponent))
            for _ in redo.when() if self.format is DOUBLE else ():
                m, k = unbounded.split(redo, given, s + at, f + at, exponent)
                power = DoubleWord(unbounded.ranked(exponent, distance)).cell()
                for part in shift.choose(16, 0).upto(8):
                    top = shift + (self.row + r).at_most(self.job.m - 1) * 16 + part
                    power.set(power.get() - top.scalar(DOUBLE, self.lanes))
                size.set(k.muladd(log(2), power.get().hi))
                value.set(m.where(top_only, unbounded.joined(m, k, power.get())))
            term = value.get().where(self.counted(j), 0)
            kept = (abs(term) < inf) & no(self.flag(self.asked(DISTINCT)))
            tame = term.where(no(distance.equals(0)) | kept, 0)
            (f + at).store(tame.where(self.flag(self.asked(APART)), term))
            (g + at).store(size.get().where(top_only, tame))

    def in_matrix(self) -> Iterator[tuple[Span, Word, Word]]:
        for r in self.height.upto():
            start = self.job.matrix + ((self.row + r) * self.job.n + self.column) * self.size
            span = Span(start, self.present, self.format)
            for j in self.present.upto(self.lanes):
                yield span, j, r * self.width + j * self.size

    def add(self, at: Word, x: Lanes) -> None:
        low, count = at + self.job.stride, x.ir.type.count
        total = DoubleWord(at.vector(self.format, count)) + x
        at.store(total.hi)
        low.store(low.vector(self.format, count) + total.low)

    def accumulate(self, f: Word, column: Word, out: Word, channel: Word | None) -> None:
        """One sum for each row, and one for each column if asked; a moment in `channel`."""
        weights, out = self.weights + column * self.job.stride, out * self.job.stride * 2
        both = self.diagonal.choose(0, self.asked(RIGHT))
        u = self.scalars(self.x + weights)
        places = [] if channel is None else [channel, channel + self.job.d * self.job.stride]
        x = [self.scalars(self.x + at) for at in places[: self.parts]]
        totals = [Slot(u[0].like(0)) for _ in range(ROWS)]
        for j in self.width.upto(64):
            terms, v = [*map(self.vector, self.rows(f, j))], self.vector(self.y + weights + j)
            if channel is not None:
                y = [self.vector(self.y + at + j) for at in places[: self.parts]]
                gaps = ([*map(sub, own, y)] for own in zip(*x, strict=True))
                terms = [t * sum(gap[1:], gap[0]) for t, gap in zip(terms, gaps, strict=True)]
            for total, term in zip(totals, terms, strict=True):
                total.set(term.muladd(v, total.get()))
            for _ in both.when():
                down = terms[0] * u[0]
                for term, weight in zip(terms[1:], u[1:], strict=True):
                    down = term.muladd(weight, down)
                self.add(self.right + out + j, down if channel is None else -down)
        sums = across_each([total.get() for total in totals])
        # With no right sums, only the total of a symmetric job means anything.
        twice = self.asked(SYMMETRIC | RIGHT).equals(SYMMETRIC) * self.diagonal.equals(0)
        self.add(self.left + out, sums.wrap(f.builder.select(twice.truth, (sums * 2).ir, sums.ir)))

    def tops(self, f: Word, g: Word) -> None:
        highest = [Slot(self.vector(g).like(-inf)) for _ in range(ROWS)]
        for j in self.width.upto(64):
            for top, a, b in zip(highest, self.rows(f, j), self.rows(g, j), strict=True):
                top.update(no(self.vector(a).equals(0)), top.get().at_least(self.vector(b)))
        found = across_each([top.get() for top in highest], Lanes.at_least)
        self.left.store(found.at_least(self.left.vector(self.format, ROWS)))

    def run(self, spare: Word, f: Word, g: Word, factor: Word, unused: Word) -> None:
        job = self.job
        for second in job.target.choose(2, 1).upto():
            self.fill(second, spare, second.choose(factor, f), second.choose(unused, g))
        for _ in self.asked(DOT).when():
            self.dots(factor)
        for _ in self.asked(MATRIX).when():
            for *_, at in self.entries():
                (factor + at).store(self.vector(f).like(0))
            for span, j, at in self.in_matrix():
                (factor + at).store(span[j])
        for _ in (job.target + self.asked(DOT | MATRIX)).when():
            for k in self.asked(MOMENTS).choose(2, 1).upto():
                for at in (self.width * ROWS).upto(64):
                    place = k.choose(g, f) + at
                    place.store(self.vector(place) * self.vector(factor + at))
        for _ in (self.asked(EXCLUDE_DIAGONAL) * self.diagonal).when():
            for r in Word(f.builder, ROWS).upto():
                at = f + r * self.width + (self.i + r) * self.size
                at.store(at.vector(self.format, 1).like(0))
        for _ in self.asked(STORE).when():
            for span, j, at in self.in_matrix():
                span[j] = self.vector(f + at)
        for _ in self.asked(TOP).when():
            self.tops(f, g)
        for column in self.asked(TOP).choose(0, job.columns).upto():
            for _ in self.asked(SUMS).when():
                self.accumulate(f, column, column * self.each, None)
            for c in self.asked(MOMENTS).choose(job.d, 0).upto():
                out = column * self.each + self.asked(SUMS) + c
                self.accumulate(g, column, out, c * job.stride)


def each_tile(format: Format, address: Word, *blocks: Word, parts: int = 1) -> Iterator[Tile]:
    job = address.fields(FIELDS)
    side = BLOCK_BYTES // format.dtype.itemsize
    for i in (job.m - blocks[0] * side).at_most(side).upto(ROWS):
        yield Tile(format, job, blocks[:2], i, parts)


def _write(format: Format, parts: int, address: Word, *blocks: Word) -> int:
    buffers = [address.reserve(ROWS * BLOCK_BYTES) for _ in range(5)]
    for tile in each_tile(format, address, *blocks, parts=parts):
        tile.run(*buffers)
    return 0


@cache
def task(format: Format, parts: int = 1) -> int:
    """task(job, I, J) -> the flags of a ladder that stopped, or 0."""
    return routine(partial(_write, format, parts), "task", format.bits, parts)
