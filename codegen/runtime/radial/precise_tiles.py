"""The tasks of `precise`: one block of points against another, in several words.

A job's `source` points to four words for each function: the addresses of its values and of its
parameters, its dimension, and the address of its differences. The weights come in as many words
as the sums, and each sum is followed by its error.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import Any

from llvmlite import ir

from ..cpu.words import Word, routine
from ..numbers.lanes import DOUBLE, Lanes, Slot
from ..numbers.real import no
from .expansion import number, words_of
from .tiles import BLOCK_BYTES, EXCLUDE_DIAGONAL, ROWS, SYMMETRIC, Tile, each_tile

_LANES, _VECTORS = DOUBLE.lanes, BLOCK_BYTES // 64
_DOUBTFUL = 2.0**-37  # a difference with this relative error is redone from its corners


def _load(at: Word, count: int) -> list[Lanes]:
    return [(at + 64 * k).vector(DOUBLE, _LANES) for k in range(count)]


def _store(at: Word, words: Sequence[Lanes]) -> None:
    for k, word in enumerate(words):
        (at + 64 * k).store(word)


class _Row:
    """One point of a tile against the points of the other block."""

    def __init__(self, tile: Tile, r: Word, words: int) -> None:
        self.tile, self.r, self.words = tile, r, words
        self.vectors, self.zero = (
            (tile.present + (_LANES - 1)) // _LANES,
            tile.vector(tile.y).like(0),
        )

    def own(self, channel: Word) -> Lanes:
        at: Word = self.tile.x + channel * self.tile.job.stride + self.r * 8
        return at.scalar(DOUBLE, _LANES)

    def other(self, channel: Word, j: Word) -> Lanes:
        return self.tile.vector(self.tile.y + channel * self.tile.job.stride + j * 64)

    def counts(self, j: Word) -> Any:
        tile = self.tile
        places = self.zero.wrap(ir.VectorType(DOUBLE.scalar, _LANES)([*map(float, range(_LANES))]))
        own = (tile.asked(EXCLUDE_DIAGONAL) * tile.diagonal).choose(
            tile.i + self.r - j * _LANES, -1
        )
        return no(self.other(tile.job.d, j).equals(0) | places.equals(own.number(DOUBLE, _LANES)))

    def gap(self, c: Word, j: Word, starts: Sequence[Word], d: Word, parts: int) -> Any:
        """In one coordinate, between the points in the channels from `starts` on."""
        gaps = [
            number([self.own(starts[0] + c + d * k)], self.words)
            - self.other(starts[1] + c + d * k, j)
            for k in range(parts)
        ]
        return sum(gaps[1:], gaps[0])

    def square(self, out: Word, j: Word, starts: Sequence[Word], d: Word, parts: int) -> None:
        square = number([self.zero], self.words).cell()
        for c in d.upto():
            gap = self.gap(c, j, starts, d, parts)
            square.set(gap.muladd(gap, square.get()))
        _store(out, words_of(square.get()))

    def add(self, out: Word | int, words: int, term: Callable[[Word], tuple[Any, Lanes]]) -> None:
        """Add the weighted terms to this row's sum number `out`, and their errors to its error."""
        tile, job = self.tile, self.tile.job
        total, doubt = number([self.zero], words).cell(), Slot(self.zero)
        for j in self.vectors.upto():
            weight = number([self.other(job.d + k, j) for k in range(words)], words)
            (value, error), counts = term(j), self.counts(j)
            total.set(weight.muladd(value.where(counts, 0), total.get()))
            error = abs(value.rough).muladd(2.0 ** (1 - weight.bits), error)
            doubt.set(error.where(counts, 0).muladd(abs(weight.rough), doubt.get()))
        twice = tile.flag(tile.asked(SYMMETRIC) * tile.diagonal.equals(0))
        spill, first = job.d.reserve(64 * (words + 1)), out * (words + 1)
        _store(spill, [(x * 2).where(twice, x) for x in (*words_of(total.get()), doubt.get())])
        sums = [tile.left + job.stride * ((first + k) * 2) + self.r * 8 for k in range(words + 1)]
        for lane in Word(spill.builder, 8 * _LANES).upto(8):
            *old, doubted = (at.scalar(DOUBLE, _LANES) for at in sums)
            *new, more = ((spill + lane + 64 * k).scalar(DOUBLE, _LANES) for k in range(words + 1))
            found = [*words_of(number(old, words) + number(new, words)), doubted + more]
            for at, word in zip(sums, found, strict=True):
                (lone := job.d.reserve(64)).store(word)
                at.store(lone.vector(DOUBLE, 1))


def _each_row(words: int, address: Word, *blocks: Word) -> Iterator[_Row]:
    for tile in each_tile(DOUBLE, address, *blocks):
        for r in tile.height.at_most(ROWS).upto():
            yield _Row(tile, r, words)


def _read(at: Word, words: int, into: int) -> tuple[Any, Lanes]:
    *value, error = _load(at, words + 1)
    return number(value, into), error


def values(words: int, parts: tuple[int, ...], moments: bool, address: Word, *blocks: Word) -> int:
    """Each row's sum of each function and, if they are two, of their product; or the moments of
    the last of these in the first function's coordinates."""
    size, summed = 64 * (words + 1), max(words, 2)
    squares, *found = (address.reserve(size * _VECTORS) for _ in range(1 + len(parts)))

    def term(k: int, j: Word) -> tuple[Any, Lanes]:
        return _read(found[k] + j * size, words, summed)

    def both(j: Word) -> tuple[Any, Lanes]:
        (a, a_error), (b, b_error) = term(0, j), term(1, j)
        return a * b, a_error.muladd(abs(b.rough) + b_error, b_error * abs(a.rough))

    def moment(row: _Row, c: Word, d: Word, j: Word) -> tuple[Any, Lanes]:
        value, error = both(j) if parts[1:] else term(0, j)
        gap = row.gap(c, j, (c * 0, c * 0), d, parts[0])
        apart = no(gap.rough.equals(0))  # a slope is infinite at a cusp
        return (value * gap).where(apart, 0), (error * abs(gap.rough)).where(apart, 0)

    for row in _each_row(words, address, *blocks):
        start = address * 0
        for k, count in enumerate(parts):
            own = (row.tile.job.source + 32 * k).fields(["values", "parameters", "d"])
            for j in row.vectors.upto():
                row.square(squares + j * (64 * words), j, (start, start), own.d, count)
            own.values.call(row.vectors, squares, own.parameters, found[k])
            if not moments:
                row.add(k, summed, partial(term, k))
            start = start + own.d * count
        if moments:
            d = row.tile.job.source.word(2)
            for c in d.upto():
                row.add(c, summed, partial(moment, row, c, d))
        elif parts[1:]:
            row.add(2, summed, both)
    return 0


def _steps(row: _Row, j: Word, d: Word, parts: int) -> list[Lanes]:
    """The squared distance between two dipoles' first points, its differences, and their errors."""
    totals = [Slot(row.zero) for _ in range(7)]
    for c in d.upto():
        x, y = (
            [[read(c + d * (end * parts + k)) for k in range(parts)] for end in (0, 1)]
            for read in (row.own, partial(row.other, j=j))
        )
        gap, u, v = (
            sum((p - q for p, q in zip(a[1:], b[1:], strict=True)), a[0] - b[0])
            for a, b in ((x[0], y[0]), (x[1], x[0]), (y[1], y[0]))
        )
        factors = (gap, gap), (gap, u), (gap, v), (u, u), (v, v), (u, v), (abs(u), abs(v))
        for total, (a, b) in zip(totals, factors, strict=True):
            total.set(a.muladd(b, total.get()))
    square, along_u, along_v, uu, vv, uv, size = (total.get() for total in totals)
    r, u, v = square.sqrt(), uu.sqrt(), vv.sqrt()
    errors = [2 * u * (r + r + u), 2 * v * (r + r + v), 4 * size]
    return [square, along_u.muladd(2, uu), along_v.muladd(-2, vv), -2 * uv, *errors]


def dipoles(words: int, parts: int, order: int, address: Word, *blocks: Word) -> int:
    """Each row's sum of second differences, or of first ones from its own first point."""
    steps, found = address.reserve(64 * 7 * _VECTORS), address.reserve(128 * _VECTORS)
    squares, corners = (address.reserve(4 * 64 * (words + 1)) for _ in range(2))
    ends = [*product(range(order), range(2))]

    def term(j: Word) -> tuple[Any, Lanes]:
        value, error = map(Slot, _load(found + j * 128, 2))
        doubtful = no(error.get() <= abs(value.get()) * _DOUBTFUL) & row.counts(j)
        doubtful = doubtful & no(error.get() < DOUBLE.tiny)
        for _ in doubtful.when(likely=False):
            for k, pair in enumerate(ends):
                starts = [own.d * (parts * end) for end in pair]
                row.square(squares + 64 * words * k, j, starts, own.d, parts)
            own.values.call(len(ends), squares, own.parameters, corners)
            total, doubt = number([row.zero], words), row.zero
            for k, pair in enumerate(ends):
                corner, more = _read(corners + 64 * (words + 1) * k, words, words)
                total, doubt = (
                    corner + total if sum(pair) % 2 == order % 2 else total - corner,
                    doubt + more,
                )
            nearest = sum(total.words[-2::-1], total.words[-1])
            doubt = abs(nearest).muladd(2.0**-52, doubt + doubt)
            better = doubtful & no(error.get() <= doubt)
            value.update(better, nearest)
            error.update(better, doubt)
        return number([value.get()], 2), error.get()

    for row in _each_row(words, address, *blocks):
        own = row.tile.job.source.fields(["values", "parameters", "d", "steps"])
        for j in row.vectors.upto():
            _store(steps + j * (64 * 7), _steps(row, j, own.d, parts))
        own.steps.call(row.vectors, steps, own.parameters, found)
        row.add(0, 2, term)
    return 0


@cache
def task(write: Callable[..., int], *known: Any) -> int:
    return routine(partial(write, *known), "precise", write.__name__, known)
