"""A table of divergences from one matrix product, with the entries that cancel done directly.

The product is our own, so that each entry is tested while it is in a register, and so that no
threads of BLAS spin beside the pool's.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from ..arguments.arrays import FORMATS, Array
from ..arguments.results import space_for
from ..compiler.native import pointer
from ..numbers.lanes import DOUBLE, SINGLE, Format, Lanes, Slot
from .memory import Span, across_each
from .pool import share
from .words import Word, in_registers, routine

ROWS, PANEL = 8, 128  # a tile has this many rows, of this many bytes
SHARED = 1 << 19  # from this many multiplications on, threads pay
_RUN = 256  # terms that are added one after another
_BAND, _COLUMNS = 64, 4096  # of a task
_CACHED = 1 << 18  # bytes of the right factor that all rows of a band use in turn
_TOLERANCE = {DOUBLE: 1e-10, SINGLE: 1e-5}
_DEEP = 32  # in shorter rows, too many entries cancel for a product in float32
_AT_ONCE = 1 << 18  # numbers in the pairs of one direct call
_FIELDS = ["x", "centre", "ends", "y", "out", "marks", "m", "n", "d", "depth"]


def panels(rows: Array, count: int) -> Array:
    """[panel, k, row in the panel], for `count` rows side by side; the last is filled with 0."""
    whole, rest = divmod(len(rows), count)
    shape = whole + bool(rest), rows.shape[1], count
    space = np.empty(np.prod(shape) + 16, rows.dtype)
    packed = space[-space.ctypes.data % 64 // rows.itemsize :][: len(space) - 16].reshape(shape)
    packed[:whole] = rows[: whole * count].reshape(whole, count, rows.shape[1]).mT
    packed[whole:] = 0
    packed[whole:, :, :rest] = rows[whole * count :].T
    return packed


def product(zero: Lanes, rows: list[Word], panel: Word, depth: Word) -> list[Lanes]:
    """Each row times a panel, which has a vector like `zero` for each of the row's entries."""
    format, lanes = zero.format, zero.ir.type.count
    size = format.dtype.itemsize

    def run(first: Word) -> list[Lanes]:
        def term(k: Word, r: int, total: Lanes) -> Lanes:
            y = (panel + (first + k) * (lanes * size)).vector(format, lanes)
            return (rows[r] + (first + k) * size).scalar(format, lanes).muladd(y, total)

        return in_registers([zero] * len(rows), (depth - first).at_most(_RUN), term)

    totals = [*map(Slot, run(depth * 0))]
    for first in depth.upto(_RUN, _RUN):
        for total, more in zip(totals, run(first), strict=True):
            total.set(total.get() + more)
    return [total.get() for total in totals]


def differences(out: Word, format: Format, count: Word, *sources: tuple[Word, Format]) -> Lanes:
    """Store one source, less another if there is one; the squares, not yet summed across lanes.

    Up to 64 bytes beyond the end are overwritten.
    """
    lanes = format.lanes
    spans = [Span(start, count, kind, lanes) for start, kind in sources]
    squares = Slot(out.vector(format, lanes).like(0))

    def put(k: Word, *values: Lanes) -> None:
        first, *second = (value.to(DOUBLE) for value in values)
        value = (first - second[0] if second else first).to(format)
        (out + k * format.dtype.itemsize).store(value)
        squares.set(value.muladd(value, squares.get()))

    for k in (whole := count & -lanes).upto(lanes):
        put(k, *(span.load_whole(k) for span in spans))
    for _ in (whole < count).when():
        put(whole, *(span.load_part(whole) for span in spans))
    result: Lanes = squares.get()
    return result


def _tile(format: Format, result: Format, job: Any, x: Word, i: Word, j: Word) -> Word:
    """Whether any entry is marked. Each row of x and y ends with an addend, an offset and a scale;
    an entry must exceed the offsets plus the product of the scales."""
    size, builder = format.dtype.itemsize, i.builder
    lanes, stride = PANEL // size, (job.depth + 3) * size
    rows = [(i + r).at_most(job.m - 1) for r in range(ROWS)]
    starts, panel, marked = [x + row * stride for row in rows], job.y + j * stride, i * 0
    totals = product(panel.vector(format, lanes).like(0), starts, panel, job.depth)
    other, offset, scale = (
        (panel + (job.depth + k) * PANEL).vector(format, lanes) for k in range(3)
    )
    for row, start, total in zip(rows, starts, totals, strict=True):
        own, b, a = ((start + (job.depth + k) * size).scalar(format, lanes) for k in range(3))
        value = total + (own + other)
        out = job.out + row * job.n * result.dtype.itemsize
        Span(out, job.n, result, lanes)[j] = value
        sure = builder.bitcast((a.muladd(scale, b + offset) < value).ir, ir.IntType(lanes))
        at = job.marks + (row * (job.n + 31 & -32) + j) // 8
        builder.store(marks := builder.not_(sure), pointer(builder, at.ir, marks.type))
        marked = marked + marks
    return marked


def _write(formats: tuple[Format, ...], address: Word, task: Word, scratch: Word, *_: Word) -> Word:
    """A band of rows is taken about its centre, and then meets some columns."""
    (source, format, result), job = formats, address.fields(_FIELDS)
    size, bands = format.dtype.itemsize, (job.m + _BAND - 1) // _BAND
    top, left = (task - task // bands * bands) * _BAND, task // bands * _COLUMNS
    bottom, right = (top + _BAND).at_most(job.m), (left + _COLUMNS).at_most(job.n)
    lanes, stride, more = PANEL // size, (job.depth + 3) * size, job.depth - job.d + 2
    x, marked = scratch - top * stride, address.reserve(8)
    for i in bottom.upto(1, top):
        row, given = x + i * stride, job.x + i * job.d * source.dtype.itemsize
        squares = differences(row, format, job.d, (given, source), (job.centre, DOUBLE))
        differences(row + job.d * size, format, more, (job.ends + i * more * size, format))
        square = across_each([squares])
        (row + stride - size).store((square * 4).sqrt() * 0.5 + format.tiny**0.5)  # as in `length`
    step = (Word(task.builder, _CACHED) // (stride * lanes) + 1) * lanes
    marked.put(0)
    for first in right.upto(step, left):
        for i in bottom.upto(ROWS, top):
            for j in (first + step).at_most(right).upto(lanes, first):
                marked.put(marked.word() + _tile(format, result, job, x, i, j))
    return marked.word()


@cache
def _task(*formats: Format) -> int:
    return routine(partial(_write, formats), "table", *(format.bits for format in formats))


class Side(NamedTuple):
    """Errors are in units of float64's rounding."""

    rows: Array
    centre: Any
    addend: Array
    error: Array  # of the addend
    noise: Any = 0.0  # the length of a row's error; only the right side may have one
    walls: Array | None = None  # an entry is infinite if its two rows are true in one column


def length(rows: Array) -> Any:
    """At least the norm, also where its square underflows. It overflows before a product of two
    rows can."""
    return np.sqrt(4 * np.vecdot(rows, rows)) / 2 + FORMATS[rows.dtype].tiny ** 0.5


def _marked(left: Side, right: Side, format: Format, D: Array) -> tuple[Array, Array] | None:
    """Fill D. If any entry is in doubt: a bit for each, and where the bytes are not 0."""
    (m, n), result, d = D.shape, FORMATS[D.dtype], left.rows.shape[1]
    own = (4 + (min(d, _RUN) + d // _RUN) ** 0.5) / 2**format.bits / _TOLERANCE[result]
    inherited = 2**-DOUBLE.bits / _TOLERANCE[result]
    depth = d + (0 if left.walls is None else left.walls.shape[1])
    ends, y = np.empty((m, depth - d + 2), format.dtype), np.empty((n, depth + 3), format.dtype)
    for side, columns in (left, ends), (right, y[:, d:-1]):
        if side.walls is not None:
            columns[:, :-2] = side.walls * (2 * format.huge**0.5)  # the product of two overflows
        offset = own * (size := abs(side.addend)) + inherited * side.error + format.tiny / own
        columns[:, -2], columns[:, -1] = (
            side.addend,
            np.where(size < format.huge / 4, offset, np.inf),
        )
    y[:, -1] = (
        own * length(np.subtract(right.centre, right.rows, y[:, :d])) + inherited * right.noise
    )
    y = panels(y, PANEL // y.itemsize)
    y[-1, -2, n - (len(y) - 1) * y.shape[2] :] = -np.inf  # the filling is never in doubt
    x, marks = np.ascontiguousarray(left.rows), np.zeros((m, -(-n // 32) * 4), np.uint8)
    fields = x, np.zeros(d) + left.centre, ends, y, D, marks, m, n, d, depth
    task, count = _task(FORMATS[x.dtype], format, result), -(-m // _BAND) * -(-n // _COLUMNS)
    scratch, alone = min(m, _BAND) * (depth + 3) * y.itemsize + 64, D.size * (depth + 16) < SHARED
    any_doubt = share(task, count, fields, scratch, alone)
    return (marks, np.flatnonzero(marks != 0)) if any_doubt else None


def all_pairs(
    sides: Callable[[Format], tuple[Side, Side]],
    direct: Callable[[Array, Array], Array],
    shape: tuple[int, ...],
    dtype: Any = np.float64,
) -> Array:
    """The two addends less ⟨x, y⟩, for the rows x on the left and y on the right, each about its
    centre. `direct(i, j)` gives the entries that do not stand clear of their noise.

    `shape` is that of the table and then the length of a row. `sides` is told the product's format.
    """
    D, (_, n, d) = space_for(shape[:2], dtype), shape
    if not D.size:
        return D
    format = FORMATS[D.dtype] if d >= _DEEP else DOUBLE
    found = _marked(*sides(format), format, D)
    if found and format is SINGLE and len(found[1]) > D.size // 64 + max(shape[:2]):
        found = _marked(*sides(DOUBLE), DOUBLE, D)
    if found:
        (marks, places), step, size = found, _AT_ONCE // 8, _AT_ONCE // d + 1
        for start in range(0, len(places), step):
            some = places[start : start + step]
            bits = np.flatnonzero(np.unpackbits(marks.ravel()[some], bitorder="little").view(bool))
            i, j = np.divmod(some[bits >> 3] * 8 + (bits & 7), 8 * marks.shape[1])
            i, j = i[j < n], j[j < n]
            for k in range(0, len(i), size):
                pairs = i[k : k + size], j[k : k + size]
                D[pairs] = direct(*pairs)
    return D
