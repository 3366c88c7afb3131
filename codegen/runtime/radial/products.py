"""One block of points against another by matrix products, for points in many dimensions.

About a centre, |x - y|² = |x|² + |y|² - 2⟨x, y⟩ and Σⱼ gⱼ·(x - yⱼ) = x·Σⱼ gⱼ - Σⱼ gⱼ·yⱼ. Their
errors are a few roundings of |x|² + |y|² and of |x| + |y|. A pair is *close* if those far exceed
its distance, and it then goes by its differences in both sums.

All between the distances and the moments is left to `tiles`, so this serves every kernel and job.
The coordinates stay in rows, and the sweep packs only the weights and targets.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..cpu.memory import Span, across_each, transposed
from ..cpu.pool import POOL
from ..cpu.tables import PANEL, product
from ..cpu.words import Word, routine, subroutine
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import DOUBLE, Format, Lanes, Slot
from ..numbers.real import no
from .samples import Sample, in_parts
from .tiles import (
    DOT,
    FIELDS,
    MOMENTS,
    RIGHT,
    ROWS,
    RUN,
    SIDE,
    SYMMETRIC,
    Tile,
    largest_square,
    root,
)

LEAST_DIMENSION = 48
_MOST_LOST = 3  # by this factor, |x|² + |y|² may exceed the square of a distance
_VOTERS = 15  # points whose median is the centre: no outlier moves it
_RECORD = "scratch room x y extras centre zero d left right left_low right_low".split()  # noqa: SIM905

# The scratch space holds these tables, each of SIDE rows of SIDE numbers. `close` has 1 for a
# close pair. A row of `lists` has the count of a point's close pairs, and then their places.
_TABLES = "distances dots close slopes turned turned_close left right panels".split()  # noqa: SIM905
_LIST = (SIDE + 2) * 8


def suits(a: Sample, b: Sample, d: int, dtype: np.dtype[Any]) -> bool:
    """Taking off the centre must not overflow."""
    huge = FORMATS[dtype].huge / 4
    return d >= LEAST_DIMENSION and not (a.largest > huge or b.largest > huge)


class Rows:
    """The arrays of one sweep. It has moments on no side, on the left, or on both."""

    def __init__(
        self, a: Sample, b: Sample, extras: Array | None, d: int, dtype: np.dtype[Any], sides: int
    ) -> None:
        x = np.ascontiguousarray(a.x, dtype)
        y = x if a is b else np.ascontiguousarray(b.x, dtype)
        if extras is not None:
            extras = np.ascontiguousarray(
                in_parts(extras, None) if x.shape[1] > d else extras, dtype
            )
        voters = y[:: -(-len(y) // _VOTERS)]
        centre = np.nan_to_num(np.sort(voters.T)[:, len(voters) // 2])
        # Sums of float32 are kept in float64, and those of float64 in two words.
        lanes, columns = PANEL // dtype.itemsize, max(a.columns, b.columns)
        shapes = [(dtype.itemsize // 4, len(s), columns, -(-d // lanes) * lanes) for s in (x, y)]
        self.sums, self.d = [*map(np.zeros, shapes[:sides])], d
        room = SIDE * (len(_TABLES) * SIDE * dtype.itemsize + _LIST + 64)
        scratch = np.empty(min(POOL.size, -(-max(len(x), len(y)) // SIDE)) * room + 64, np.uint8)
        outs = [*self.sums, None, None][:2]
        words = [None if sums is None else sums[k] for k in (0, -1) for sums in outs]
        self.alive = scratch, x, y, extras, centre, np.zeros_like(centre), *words
        first, *rest = (0 if array is None else array.ctypes.data for array in self.alive)
        self.record = np.array([first + 63 & -64, room, *rest[:5], d, *rest[5:]], np.int64)

    def moments(self) -> list[Array]:
        """Each side's, as (point, column of weights, coordinate)."""
        for high, *low in self.sums:
            if low:
                np.add(high, low[0], high, where=np.isfinite(low[0]))
        return [sums[0, ..., : self.d] for sums in self.sums]


class Points:
    """The rows of a block. Beyond the last, that one is repeated."""

    def __init__(self, start: Word, pitch: Word, block: Word, total: Word) -> None:
        self.first, self.pitch = block * SIDE, pitch
        self.start, self.count = start + self.first * pitch, (total - self.first).at_most(SIDE)

    def __getitem__(self, i: Word) -> Word:
        return self.start + i.at_most(self.count - 1) * self.pitch


def _transpose(format: Format, source: Word, target: Word, pitch: Word, *shape: Word) -> None:
    """Rows and columns of a table, in whole squares, to rows that are `pitch` bytes apart."""
    size = format.dtype.itemsize
    lanes = 32 // size
    for j in shape[1].upto(lanes):
        for i in shape[0].upto(lanes):
            rows = [source + ((i + r) * SIDE + j) * size for r in range(lanes)]
            for c, column in enumerate(transposed([at.vector(format, lanes) for at in rows])):
                (target + (j + c) * pitch + i * size).store(column)


class Block:
    """Block I against block J."""

    def __init__(self, format: Format, parts: int, job: Any, blocks: Sequence[Word], scratch: Word):
        self.format, self.parts, self.job, self.blocks = format, parts, job, blocks
        self.size = format.dtype.itemsize
        self.lanes, self.pitch = PANEL // self.size, SIDE * self.size
        self.given = given = job.rows.fields(_RECORD)
        self.tables = {name: scratch + k * SIDE * self.pitch for k, name in enumerate(_TABLES)}
        self.lists = scratch + len(_TABLES) * SIDE * self.pitch
        self.norms = self.lists + SIDE * _LIST
        self.x, self.y = self.points(given.x, 0), self.points(given.y, 1)
        self.zero = scratch.vector(format, self.lanes).like(0)
        self.diagonal = (job.options & SYMMETRIC).choose(blocks[0].equals(blocks[1]), 0)
        self.transpose = subroutine(partial(_transpose, format))

    def points(self, start: Word, side: int) -> Points:
        pitch = self.given.d * (self.parts * self.size)
        return Points(start, pitch, self.blocks[side], (self.job.m, self.job.n)[side])

    def whole(self, points: Points) -> Word:
        """Their count, filled up to whole panels."""
        return points.count + (self.lanes - 1) & -self.lanes

    def at(self, table: str, i: Word, j: Word | int = 0) -> Word:
        return self.tables[table] + i * self.pitch + j * self.size

    def vector(self, at: Word) -> Lanes:
        return at.vector(self.format, self.lanes)

    def scalar(self, at: Word) -> Lanes:
        return at.scalar(self.format, self.lanes)

    def words(self, row: Word, k: Word, whole: bool = False) -> list[Lanes]:
        """Each part of the coordinates from k on, and 0 beyond the last."""
        d, found = self.given.d, []
        for part in range(self.parts):
            span = Span(row + d * (part * self.size), d, self.format, self.lanes)
            found.append(span.load_whole(k) if whole else span.padded(k))
        return found

    def prefetch(self, row: Word, ahead: int, size: int = PANEL) -> None:
        """Rows are far apart, so the processor cannot tell what comes next."""
        for line in range(0, size, 64):
            Span(row, 0, self.format).prefetch(0, ahead + line, level=2)

    def inner(self, first: tuple[Word, Word], second: tuple[Word, Word], scale: Any = None) -> Any:
        """⟨a - b, c - d⟩ for two pairs of rows, in one lane. `scale` multiplies the differences."""
        d, total = self.given.d, Slot(self.zero)
        factor = None if scale is None else scale.shuffled([0] * self.lanes)

        def term(k: Word, whole: bool, total: Lanes) -> Lanes:
            gaps = [_gap(*(self.words(row, k, whole) for row in pair)) for pair in (first, second)]
            a, b = gaps if factor is None else (gap * factor for gap in gaps)
            return a.muladd(b, total)

        for start in (end := d & -self.lanes).upto(16 * self.lanes):
            run = Slot(self.zero)
            for k in (start + 16 * self.lanes).at_most(end).upto(self.lanes, start):
                run.set(term(k, True, run.get()))
            total.set(total.get() + run.get())
        for _ in (end < d).when():
            total.set(term(end, False, total.get()))
        return across_each([total.get()])

    def pack(self, table: str, points: Points, centre: Word, first: Word, depth: Word) -> None:
        for k in depth.upto(self.lanes):
            origin = self.words(centre, first + k)
            for i in self.whole(points).upto():
                self.prefetch(points[i] + (first + k) * self.size, RUN * self.size)
                self.at(table, i, k).store(_gap(self.words(points[i], first + k), origin))

    def multiply(self, out: Word, left: Points, centre: Word) -> None:
        """⟨left - centre, y⟩ for all pairs, with y about its own centre."""
        d, panel = self.given.d, self.tables["panels"]
        mirrored = centre.equals(self.given.centre) & self.diagonal
        packed = mirrored.choose(self.tables["right"], self.tables["left"])
        for first in d.upto(RUN):
            depth = (d - first).at_most(RUN)
            for _ in mirrored.equals(0).when():
                self.pack("left", left, centre, first, depth)
            self.pack("right", self.y, self.given.centre, first, depth)
            for j in self.y.count.upto(self.lanes):
                self.transpose(self.at("right", j), panel, *map(j.like, (PANEL, self.lanes)), depth)
                for i in left.count.at_most(mirrored.choose(j + self.lanes, SIDE)).upto(ROWS):
                    rows = [packed + (i + r) * self.pitch for r in range(ROWS)]
                    for r, total in enumerate(product(self.zero, rows, panel, depth)):
                        at = out + (i + r) * self.pitch + j * self.size
                        at.store(total + self.vector(at).where(first.mask(self.lanes), 0))
        for j in mirrored.choose(self.y.count, 0).upto(self.lanes):
            shape = j.like(self.pitch), j, j.like(self.lanes)
            self.transpose(out + j * self.size, out + j * self.pitch, *shape)

    def entries(self) -> Iterator[tuple[Word, Word]]:
        """Each vector of the pairs that the tiles read."""
        for i in (self.x.count + (ROWS - 1) & -ROWS).upto():
            for j in self.y.count.upto(self.lanes):
                yield i, j

    def close_ones(self, close: Word) -> Iterator[Word]:
        """The lanes that are marked in the vector at this address."""
        for _ in (self.vector(close) > 0).when():
            for lane in close.like(self.lanes).upto():
                for _ in ((close + lane * self.size).vector(self.format, 1) > 0).when():
                    yield lane

    def measure(self) -> None:
        """Fill `distances` as `Tile.distances` would, `close`, and if asked `dots`."""
        given, tables, roots = self.given, self.tables, self.job.source.word(1)
        extras, dots = self.points(given.extras, 0), self.job.options & DOT
        for second in dots.choose(2, 1).upto():
            left = self.points(second.choose(given.extras, given.x), 0)
            out = second.choose(tables["dots"], tables["distances"])
            self.multiply(out, left, second.choose(given.zero, given.centre))
        own, other = self.norms, self.norms + self.pitch
        for points, start in (self.x, own), (self.y, other):
            for i in self.whole(points).upto():
                offset = points[i], given.centre
                (start + i * self.size).store(self.inner(offset, offset))
        big, rooted = largest_square(self.format), roots.mask(self.lanes)
        for i, j in self.entries():
            norms = self.scalar(own + i * self.size) + self.vector(other + j * self.size)
            square = self.vector(at := self.at("distances", i, j)).muladd(-2, norms)
            sound = (square * _MOST_LOST >= norms) & (square < self.format.huge)
            sound = sound & (no(rooted) | square.within(1 / big, big))
            self.at("close", i, j).store(self.zero.where(sound, 1))
            at.store(square)
            for _ in roots.when():
                at.store(square.sqrt())
            for lane in self.close_ones(self.at("close", i, j)):
                pair = self.x[i], self.y[j + lane]
                (at + lane * self.size).store(square := self.inner(pair, pair))
                for _ in roots.when():
                    (at + lane * self.size).store(root(square, partial(self.inner, pair, pair)))
        for _ in dots.when():
            for i in self.whole(self.x).upto():
                along = self.inner((extras[i], given.zero), (self.x[i], given.centre))
                (own + i * self.size).store(along)
            for i, j in self.entries():
                at = self.at("dots", i, j)
                at.store(self.scalar(own + i * self.size) - self.vector(at))
                for lane in self.close_ones(self.at("close", i, j)):
                    along = self.inner((extras[i], given.zero), (self.x[i], self.y[j + lane]))
                    (at + lane * self.size).store(along)

    def weigh(self, slopes: Word, close: Word, weights: Word, own: Points, other: Points) -> Word:
        """Weighted slopes go to `left`, or for close pairs to `right` and `lists`. The sums of the
        rows of `left` go to `norms`. Returns whether any pair is close."""
        any_close = slopes.like(0).cell()
        for i in own.count.upto():
            total, count, places = Slot(self.zero), i.like(0).cell(), self.lists + i * _LIST
            for j in other.count.upto(self.lanes):
                at, present = i * self.pitch + j * self.size, (other.count - j).leading(self.lanes)
                term = self.vector(slopes + at) * self.vector(weights + j * self.size)
                is_close = present & (self.vector(close + at) > 0)
                self.at("left", i, j).store(far := term.where(present & no(is_close), 0))
                total.set(total.get() + far)
                for _ in is_close.when():
                    self.at("right", i, j).store(term)
                    for lane in (other.count - j).at_most(self.lanes).upto():
                        (places + (count.get() + 1) * 8).put(j + lane)
                        mark = (close + at + lane * self.size).vector(self.format, 1) > 0
                        count.set(count.get() + mark.any())
            places.put(count.get())
            any_close.set(any_close.get() | count.get())
            (self.norms + i * self.size).store(across_each([total.get()]))
        found: Word = any_close.get()
        return found

    def pull(self, own: Points, other: Points, any_close: Word, add: Callable[..., None]) -> None:
        """add(i, k, Σⱼ gᵢⱼ·(ownᵢ - otherⱼ) from coordinate k on), for the g that `weigh` left."""
        panel, results = self.tables["panels"], self.norms + self.pitch
        copies = [panel + (1 + part) * SIDE * PANEL for part in range(self.parts)]
        for k in self.given.d.upto(self.lanes):
            origin = self.words(self.given.centre, k)
            for j in other.count.upto():
                self.prefetch(other[j] + k * self.size, PANEL)
                (panel + j * PANEL).store(_gap(words := self.words(other[j], k), origin))
                for _ in any_close.when():
                    for copy, word in zip(copies, words, strict=True):
                        (copy + j * PANEL).store(word)
            for first in own.count.upto(ROWS):
                rows = [self.at("left", (first + r).at_most(own.count - 1)) for r in range(ROWS)]
                for r, total in enumerate(product(self.zero, rows, panel, other.count)):
                    (results + r * PANEL).store(total)
                for i in (first + ROWS).at_most(own.count).upto(1, first):
                    self.prefetch(own[i] + k * self.size, PANEL)
                    point, places = self.words(own[i], k), self.lists + i * _LIST
                    far = -self.vector(results + (i - first) * PANEL)
                    far = _gap(point, origin).muladd(self.scalar(self.norms + i * self.size), far)
                    near = Slot(self.zero)
                    for n in places.word().upto():
                        j = places.word(n + 1)
                        gap = _gap(point, [self.vector(copy + j * PANEL) for copy in copies])
                        near.set(gap.muladd(self.scalar(self.at("right", i, j)), near.get()))
                    add(i, k, far + near.get())

    def add(self, right: Word, first: Word, column: Word, i: Word, k: Word, x: Lanes) -> None:
        given, width = self.given, self.given.d + (self.lanes - 1) & -self.lanes
        offset = (((first + i) * self.job.columns + column) * width + k) * 8
        high = right.choose(given.right, given.left) + offset
        self.prefetch(high, 8 * self.lanes, 8 * self.lanes)
        if self.format is not DOUBLE:
            high.store(high.vector(DOUBLE, self.lanes) + x.to(DOUBLE))
            return
        low = right.choose(given.right_low, given.left_low) + offset
        self.prefetch(low, PANEL)
        total = DoubleWord(self.vector(high)) + x
        high.store(total.hi)
        low.store(self.vector(low) + total.low)

    def moments(self) -> None:
        job, tables, (i, j) = self.job, self.tables, self.blocks
        for right in self.diagonal.choose(0, job.options & RIGHT).choose(2, 1).upto():
            sides = (self.given.x, i, job.m, job.x), (self.given.y, j, job.n, job.y)
            first, second = (
                [right.choose(b, a) for a, b in zip(*pair, strict=True)]
                for pair in (sides, sides[::-1])
            )
            own, other = (Points(s[0], self.x.pitch, s[1], s[2]) for s in (first, second))
            sources = []
            for table, turned in ("slopes", "turned"), ("close", "turned_close"):
                for _ in right.when():
                    shape = i.like(self.pitch), self.x.count, self.y.count
                    self.transpose(tables[table], tables[turned], *shape)
                sources.append(right.choose(tables[turned], tables[table]))
            for column in job.columns.upto():
                channel = second[1] * (job.extras + job.columns) + job.extras + column
                weights = second[3] + channel * job.stride
                any_close = self.weigh(sources[0], sources[1], weights, own, other)
                self.pull(own, other, any_close, partial(self.add, right, own.first, column))


def _gap(a: Sequence[Lanes], b: Sequence[Lanes]) -> Lanes:
    first, *rest = (x - y for x, y in zip(a, b, strict=True))
    return sum(rest, first)


class _Tile(Tile):
    """It reads its distances from the block's tables."""

    def __init__(self, block: Block, i: Word) -> None:
        super().__init__(block.format, block.job, block.blocks, i, block.parts)
        self.block = block

    def side(self) -> int:
        return SIDE

    def places(self, table: str, tile: Word) -> Iterator[tuple[Word, Word]]:
        for r, j, at in self.entries():
            yield self.block.at(table, self.i + r) + j, tile + at

    def distances(self, s: Word, second: Word, roots: Word) -> None:
        for _ in second.when():
            super().distances(s, second, roots)
        for _ in second.equals(0).when():
            for source, target in self.places("distances", s):
                target.store(self.vector(source))

    def dots(self, out: Word) -> None:
        for source, target in self.places("dots", out):
            target.store(self.vector(source))


def _write(format: Format, parts: int, address: Word, *words: Word) -> int:
    def block(address: Word, i: Word, j: Word, scratch: Word) -> Block:
        return Block(format, parts, address.fields(FIELDS), (i, j), scratch)

    # Apart, the three steps take less time to compile.
    arguments = address, *words[:3]
    subroutine(lambda *given: block(*given).measure())(*arguments)
    own = block(*arguments)
    buffers = [address.reserve(ROWS * own.pitch) for _ in range(5)]
    for i in own.x.count.upto(ROWS):
        (tile := _Tile(own, i)).run(*buffers)
        for _ in tile.asked(MOMENTS).when():
            for target, source in tile.places("slopes", buffers[2]):
                target.store(tile.vector(source))
    for _ in (own.job.options & MOMENTS).when():
        subroutine(lambda *given: block(*given).moments())(*arguments)
    return 0


@cache
def task(format: Format, parts: int = 1) -> int:
    """task(job, I, J, scratch) -> the flags of a ladder that stopped, or 0."""
    return routine(partial(_write, format, parts), "products", format.bits, parts)
