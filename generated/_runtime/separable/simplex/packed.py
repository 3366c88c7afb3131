# Written by bregkit; do not edit. Digest of the lines below: 4c4f4443226b521049ab
# mypy: ignore-errors
"""Long rows of which few entries count: those are packed, and the rows then go side by side.

What is done once for a row, such as a sum across lanes or one of Newton's steps, takes longer than
a few entries do. Side by side, a bundle of rows shares it. The plan's `inner` task does the work,
on a packed bundle as on a whole row, and its result must be zero at the entries that were dropped.
Whether a row is packed depends on that row alone.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from math import inf
from typing import Any

from llvmlite import ir

from ...compiler.native import pointer
from ...cpu.memory import transposed
from ...cpu.words import Word
from ...numbers.lanes import VECTOR_BYTES, Bits, Lanes, Mask, Slot
from ...numbers.real import no
from ..bands import BUFFERS, JOB, LONGEST_PACKED, MASKED, MOST_PACKED, SHORT, packed_space
from ..bundles import At
from ..tasks import Task
from .threshold import BOUND, LEVEL, ROUGH, TOP, least_in_support

_SAMPLE = SHORT  # entries
_PLACE, _BYTE = ir.IntType(16), ir.IntType(8)
_PLACES = ir.VectorType(_PLACE, 8)


def _table(builder: Any) -> Any:
    """For each byte, the places of its ones."""
    name = "places of ones"
    if name not in builder.module.globals:
        rows = ([k for k in range(8) if byte >> k & 1] for byte in range(256))
        kind = ir.ArrayType(ir.VectorType(_BYTE, 8), 256)
        table = ir.GlobalVariable(builder.module, kind, name)
        table.linkage, table.global_constant = "internal", True
        table.initializer = kind([kind.element((row + [0] * 8)[:8]) for row in rows])
    return builder.module.globals[name]


class _Band:
    """As many rows as a vector has lanes, or fewer. `bundle` is the task's view of them, packed."""

    def __init__(self, task: Task, places: Word, first: Word, height: Word) -> None:
        self.task, self.height, job = task, height, task.job
        self.lanes, self.size = task.format.lanes, task.format.dtype.itemsize
        self.strides = [places.word(4 + k) for k in range(4)]
        self.starts = [places.word(k) + first * self.strides[k] for k in range(4)]
        self.flags, self.most = task.flags, task.field("packed")
        own = job.reserve(JOB.itemsize)
        for k in range(JOB.itemsize // 8):
            (own + 8 * k).put(job.word(k))
        self.job, space = own, packed_space(self.most)
        self.set(wide=0, count=_SAMPLE * self.lanes, space=space)
        self.bundle = Task(task.format, own, task.scratch + task.field("packing"))
        self.arrays = [self.bundle.buffers[0] + space * (BUFFERS + k) for k in range(3)]
        # The places of the entries that count, row after row; and each row's start and count.
        self.kept = job.reserve(2 * (self.lanes * MOST_PACKED + LONGEST_PACKED + self.lanes))
        self.ranges = job.reserve(16 * self.lanes)
        self.longest = job.like(1).cell()

    def set(self, **fields: Word | int) -> None:
        assert JOB.fields
        for name, value in fields.items():
            (self.job + JOB.fields[name][1]).put(value)

    def row(self, array: int, r: Word) -> Word:
        return self.starts[array] + r * self.strides[array]

    def _note(self, end: Word, first: Slot, byte: Word) -> Word:
        """Append the places of eight entries' ones. No branch, as none could be predicted."""
        builder, start = end.builder, first.get()
        ones = builder.load(builder.gep(_table(builder), [end.like(0).ir, byte.ir]))
        places = builder.add(builder.zext(ones, _PLACES), start.ir)
        builder.store(places, pointer(builder, end.ir, _PLACES), align=2)
        first.set(start + 8)
        return end + end.like(builder.ctpop(byte.ir)) * 2

    def sift(
        self, counts: Callable[[Word, Lanes], Mask], visit: Callable[[Word, At], None]
    ) -> None:
        """Find the entries of the first array for which `counts(row, eight entries)` holds.

        A row with too many has a count of -1. `visit` is for other work on each vector.
        """
        rows, builder, end = self.task.rows, self.task.builder, self.kept.cell()
        for r in self.height.upto():
            begin, first = end.get(), Slot(Bits(rows.like(0), _PLACES(None)))
            for at in rows.each():
                visit(r, at)
                x = at[self.row(0, r)]
                for k in range(0, self.lanes, 8):
                    wanted = counts(r, x.shuffled(range(k, k + 8)))
                    if at.present is not True:
                        wanted &= (rows.count - at.index - k).leading(8)
                    end.set(self._note(end.get(), first, r.like(builder.bitcast(wanted.ir, _BYTE))))
            count = (end.get() - begin) // 2
            fits = count <= self.most
            (self.ranges + r * 16).put(begin)
            (self.ranges + r * 16 + 8).put(fits.choose(count, -1))
            end.set(fits.choose(end.get(), begin))
            self.longest.set(
                (fits & (count > self.longest.get())).choose(count, self.longest.get())
            )

    def _entries(self, r: Word) -> Iterator[tuple[Word, Word]]:
        """For each that counts: its offset in its own row, and in the bundle."""
        builder, begin = r.builder, self.ranges.word(r * 2)
        for j in self.ranges.word(r * 2 + 1).upto():
            place = r.like(builder.load(pointer(builder, (begin + j * 2).ir, _PLACE)))
            yield place * self.size, j * VECTOR_BYTES + r * self.size

    def _move(self, source: Word, target: Word) -> None:
        builder, kind = source.builder, self.task.format.scalar
        value = builder.load(pointer(builder, source.ir, kind), align=1)
        builder.store(value, pointer(builder, target.ir, kind), align=1)

    def _call(self, job: Word, scratch: Word, *arrays: Word) -> None:
        places = job.reserve(64)
        for k, word in enumerate([*arrays, *[job.like(0)] * 4]):
            (places + 8 * k).put(word)
        flags = self.task.field("inner").call(job, scratch, places, 1)
        for _ in (flags & ~MASKED).when(likely=False):
            flags.exit()
        self.flags.set(self.flags.get() | flags)

    def run(self, fillers: list[float], reduces: bool = False) -> None:
        """Pack an array for each filler. A row that gets NaN is done again as a whole."""
        task, (*inputs, results), rows = self.task, self.arrays, self.bundle.rows
        self.set(count=self.longest.get() * self.lanes)
        for j in self.longest.get().upto():
            for array, filler in zip(inputs, fillers, strict=False):
                # An idle lane's row must not be wholly masked.
                At(rows, j * self.lanes)[array] = rows.like(filler).where(
                    (j > 0).mask(self.lanes), 0
                )
        for r in self.height.upto():
            for own, packed in self._entries(r):
                for k in range(len(fillers)):
                    self._move(self.row(k, r) + own, inputs[k] + packed)
        self._call(self.job, self.bundle.scratch, *inputs, inputs[1], results)
        for r in self.height.upto():
            first = (results + r * self.size).scalar(task.format, 1)
            is_done = (self.ranges.word(r * 2 + 1) >= 0) & r.like(first.equals(first).any())
            for _ in is_done.when():
                for own, packed in [(r.like(0), r * self.size)] if reduces else self._entries(r):
                    self._move(results + packed, self.row(3, r) + own)
            for _ in is_done.equals(0).when():
                self._call(task.job, task.scratch, *(self.row(k, r) for k in range(4)))


def _bands(task: Task, places: Word, count: Word, longest: int = LONGEST_PACKED) -> Iterator[_Band]:
    for _ in (task.field("packed").equals(0) | (task.rows.count > longest)).when():
        task.field("inner").call(task.job, task.scratch, places, count).exit()
    for first in count.upto(task.format.lanes):
        yield _Band(task, places, first, (count - first).at_most(task.format.lanes))


def _sample(band: _Band, target: Word) -> Lanes:
    """Each row's largest entry. The maxima of disjoint parts of the rows go to `target`."""
    lanes, rows = band.lanes, band.task.rows
    parts, grouped = _SAMPLE // lanes, rows.count & -_SAMPLE
    spare, packed = band.arrays[1], band.bundle.rows
    for r in rows.count.like(lanes).upto():
        tops, theta = [rows.slot(-inf) for _ in range(parts)], band.row(0, r)
        for _ in (r < band.height).when():
            for i in grouped.upto(_SAMPLE):
                for k, top in enumerate(tops):
                    top.set(top.get().at_least(At(rows, i + k * lanes)[theta]))
                    At(rows, i + k * lanes)[band.row(3, r)] = 0
            for _ in (grouped < rows.count).when():
                for k, top in enumerate(tops):
                    at = rows.part(grouped + k * lanes)
                    top.update(at.present, top.get().at_least(at[theta]))
                    at[band.row(3, r)] = 0
        for k, top in enumerate(tops):
            At(packed, (r + k * lanes) * lanes)[spare] = top.get()
    largest = rows.slot(-inf)
    for start in rows.count.like(_SAMPLE * lanes).upto(lanes * lanes):
        places = [At(packed, start + r * lanes) for r in range(lanes)]
        vectors = transposed([at[spare] for at in places])
        largest.set(reduce(Lanes.at_least, vectors, largest.get()))
        for at, vector in zip(places, vectors, strict=True):
            at[target] = vector
    found: Lanes = largest.get()
    return found


def _is_large(band: _Band, least: Word, r: Word, x: Lanes) -> Any:
    return no(x < (least + r * band.size).scalar(x.format, 8))


def _fetch_next(band: _Band, r: Word, at: At) -> None:
    at.prefetch(band.row(0, r + band.lanes))


def _prepare(band: _Band, reduces: bool, r: Word, at: At) -> None:
    at.prefetch(band.row(1, r))
    if not reduces:
        at[band.row(3, r)] = 0


def over_large_scores(task: Task, places: Word, count: Word, *_: Any) -> None:
    """For a sparse map. The level of a sample of large scores is too high for their whole row."""
    for band in _bands(task, places, count):
        bundle, sample = band.bundle, band.arrays[0]
        first, cells, top = bundle.first, bundle.cells, _sample(band, sample)
        is_usual, ceiling = abs(top) < inf, task["ceiling"]
        for _ in no(is_usual).when(likely=False):
            for at in bundle.rows.each():
                at[sample] = at[sample].where(is_usual, 0)
        first[cells[TOP]], first[cells[BOUND]] = top.where(is_usual, 0), ceiling
        first[cells[LEVEL]] = ceiling.where(ceiling < inf, 0)
        bundle.call("rough", sample, bundle.rows.count, ROUGH)
        least, start = (task.job.reserve(VECTOR_BYTES) for _ in range(2))
        first[least] = least_in_support(task, top, first[cells[BOUND]]).where(is_usual, -inf)
        first[start] = first[cells[LEVEL]]
        band.set(start=start)

        band.sift(partial(_is_large, band, least), partial(_fetch_next, band))
        band.run([-inf])


def over_all_scores(task: Task, places: Word, count: Word, *_: Any) -> None:
    """For top-k, where every score may count, but much is done once for each row."""
    for band in _bands(task, places, count, MOST_PACKED // 2):
        band.sift(lambda _, x: x.equals(x) | True, partial(_fetch_next, band))
        band.run([0])


def over_nonzeros(task: Task, places: Word, count: Word, _: Any, __: Any, reduces: bool) -> None:
    """For a task of two arrays, in which an entry counts unless it is zero in the first."""
    for band in _bands(task, places, count):
        band.sift(lambda _, x: no(x.equals(0)), partial(_prepare, band, reduces))
        band.run([0, 0], reduces)
