"""Runs a ladder of stages over strided rows, in tiles that stay in the first-level cache.

Rows are cut into tiles by their length alone, and the sums of a row's tiles are added in order.
So a row's result has the same bits on any number of threads, in any layout and in any batch.
"""

from functools import cache, partial
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, register_jitable

from ..compiler import native
from ..compiler.native import ADDRESS, TASK, as_words, call, compiled, fetch, on_stack, operation
from ..cpu import board
from ..cpu.board import ALONE
from ..cpu.memory import gather, sum_rows
from ..cpu.words import on_words
from ..numbers.lanes import DOUBLE, Format
from .stages import DOUBT, FATAL, STRIDE

TILE = 1024  # the longest run of a row that is summed at once
_TILE_BYTES = 8 * TILE
_TILES_A_CLAIM = 8
_PART = 16
UNFIT = 8  # the flag for arrays that are empty or differ in shape

_FIELDS = "claim ladder parameters out reduce rows n x x_row x_step y y_row y_step"
_as_job, _new_job = native.job_of(_FIELDS.split())
_buffer = on_stack(_TILE_BYTES)
_large_buffer = on_stack(_TILE_BYTES * _TILES_A_CLAIM)

# These depend on the format: `for_format` gives them their values.
_SIZE: Any = None
_floats: Any = None
_sum_rows: Any = None
_gather: Any = None
# If the parameters vary, a job has the address, the row stride and the step of each of them.
_VARYING = 0  # how many they are
_columns: Any = None
_gather_doubles = operation(types.none, on_words(partial(gather, DOUBLE)))


def for_format(function: Any, format: Format, varying: int = 0) -> Any:
    return native.given(
        function,
        _VARYING=varying,
        _columns=on_stack(8 * STRIDE * varying),
        _SIZE=format.dtype.itemsize,
        _floats=native.array_of(format.dtype),
        _sum_rows=operation(types.none, on_words(partial(sum_rows, format))),
        _gather=operation(types.none, on_words(partial(gather, format))),
    )


@register_jitable(forceinline=True)
def _tiling(rows: int, n: int, size: int) -> Any:
    """The rows in a tile, and the number of tiles down and across."""
    height = 1 if n > TILE else _TILE_BYTES // size // n
    return height, (rows + height - 1) // height, (n + TILE - 1) // TILE


def work(address: int, k: int, _: int, __: int, ___: int, ____: int) -> Any:
    """The task for the k-th claim of a job's tiles."""
    job = _as_job(address)
    n, ladder = job.n, as_words(job.ladder)
    terms, excesses, sums = _buffer(), _buffer(), _buffer()
    if not _VARYING and job.rows == 1 and n <= TILE and job.x_step == job.y_step == _SIZE:
        # For one short row, planning the tiles would take longer than the formula.
        values = terms if job.reduce else job.out
        if not call(ladder[1], n, job.x, job.y, job.parameters, values, excesses):
            if job.reduce:
                _sum_rows(terms, 1, n, job.out)
            return 0
    height, bands, pieces = _tiling(job.rows, n, _SIZE)
    totals, doubts = _floats(sums), _floats(excesses)
    # Rows with gaps are copied. Where memory runs down the columns, a claim's tiles are copied
    # together, so that each cache line is read once.
    downwards = 0 < job.x_row < job.x_step or 0 < job.y_row < job.y_step
    span, abutting = height * (_TILES_A_CLAIM if downwards else 1), height == 1 or job.rows == 1
    x_gaps = job.x_step != _SIZE or not (abutting or job.x_row == n * _SIZE)
    same = job.y == job.x and job.y_row == job.x_row and job.y_step == job.x_step
    y_gaps = not same and (job.y_step != _SIZE or not (abutting or job.y_row == n * _SIZE))
    x_copy, y_copy, held_row, held_piece = _large_buffer(), _large_buffer(), 0, -1
    numbers = _columns() if _VARYING else job.parameters
    for tile in range(k * job.claim, min((k + 1) * job.claim, bands * pieces)):
        band, piece = (
            (tile % bands, tile // bands) if downwards else (tile // pieces, tile % pieces)
        )
        row, column = band * height, piece * TILE
        rows = height if row + height <= job.rows else job.rows - row
        width = TILE if column + TILE <= n else n - column
        x = job.x + row * job.x_row + column * job.x_step
        y = job.y + row * job.y_row + column * job.y_step
        if piece != held_piece or row >= held_row + span:
            ahead, again = span if row + span <= job.rows else job.rows - row, piece == held_piece
            if x_gaps and not (again and job.x_row == 0):  # a broadcast row is there already
                _gather(x_copy, x, ahead, width, job.x_row, job.x_step)
            if y_gaps and not (again and job.y_row == 0):
                _gather(y_copy, y, ahead, width, job.y_row, job.y_step)
            held_row, held_piece = row, piece
        x = x_copy + (row - held_row) * width * _SIZE if x_gaps else x
        y = y_copy + (row - held_row) * width * _SIZE if y_gaps else x if same else y
        for j in range(_VARYING):
            own = as_words(job.parameters + 24 * j)
            source = own[0] + row * own[1] + column * own[2]
            _gather_doubles(numbers + 8 * STRIDE * j, source, rows, width, own[1], own[2])

        values = terms if job.reduce else job.out + (row * n + column) * _SIZE
        flags = call(ladder[1], rows * width, x, y, numbers, values, excesses)
        # A long row climbs the ladder a part at a time, and stops as soon as its sum is good.
        in_parts = job.reduce and width >= 4 * _PART
        group = 1 if in_parts else rows
        count = group * width
        step = _PART * (1 + width // (8 * _PART)) if in_parts else count
        for first in range(0, rows if flags == DOUBT else 0, group):
            rung, done, flags = 1, count, DOUBT
            while flags <= DOUBT:
                if job.reduce:
                    _sum_rows(excesses + first * width * _SIZE, group, width, sums)
                    flags = 0
                    for r in range(group):
                        flags |= not totals[r] <= 0
                    for r in range(group * flags):
                        if totals[r] <= 0:  # later stages leave a good row alone
                            for i in range(width):
                                doubts[r * width + i] = 0
                if not flags:
                    break
                if done >= count:
                    rung, done = rung + 1, 0
                at, size = (
                    (first * width + done) * _SIZE,
                    step if done + step < count else count - done,
                )
                these = numbers + 8 * (first * width + done) if _VARYING else numbers
                flags = call(ladder[rung], size, x + at, y + at, these, values + at, excesses + at)
                done += step
            if flags:
                break
        if flags > DOUBT:
            return flags
        if job.reduce:
            _sum_rows(terms, rows, width, job.out + (row * pieces + piece) * _SIZE)
    return 0


@cache
def worker(format: Format, varying: int = 0) -> Any:
    return compiled(for_format(work, format, varying), TASK, format.bits, varying)


@intrinsic
def as_doubles(_: Any, numbers: Any) -> Any:
    """The address of a tuple's numbers as doubles. An integer is an address already."""
    for kind in () if numbers == types.int64 else numbers:
        if isinstance(kind, types.Array) and kind.ndim:  # numba's cast would take its first entry
            raise TypingError("inside njit code, a parameter is one number and not an array")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if numbers == types.int64:
            return args[0]
        given = zip(cgutils.unpack_tuple(builder, args[0], len(numbers)), numbers, strict=True)
        values = [context.cast(builder, value, kind, types.float64) for value, kind in given]
        array = cgutils.pack_array(builder, values, DOUBLE.scalar)
        return builder.ptrtoint(cgutils.alloca_once_value(builder, array), ADDRESS)

    return types.int64(numbers), generate


def start(ladder: int, x: Any, y: Any, parameters: Any, out: Any, reduce: bool, team: int) -> Any:
    """Run a job on arrays of one or two dimensions; the flags, or 0 if `out` holds the result.

    A lone row serves for all. With `reduce`, `out` has one sum for each tile of each row.
    """
    xs, ys = (x.shape[0], y.shape[0]) if x.ndim == 2 else (1, 1)
    if (xs != ys and xs != 1 and ys != 1) or x.shape[-1] != y.shape[-1] or not x.size * ys:
        return UNFIT
    address = _new_job()
    job = _as_job(address)
    job.ladder, job.claim, claims = ladder, 1 << 62, 1
    job.parameters, job.out, job.reduce = as_doubles(parameters), out.ctypes.data, reduce
    job.rows, job.n = ys if xs == 1 else xs, x.shape[-1]
    job.x, job.x_row, job.x_step = x.ctypes.data, x.strides[0] * (xs > 1), x.strides[-1]
    job.y, job.y_row, job.y_step = y.ctypes.data, y.strides[0] * (ys > 1), y.strides[-1]
    if team != ALONE:
        _, bands, pieces = _tiling(job.rows, job.n, x.itemsize)
        job.claim = _TILES_A_CLAIM * (2 if bands * pieces >= 256 else 1)
        claims = (bands * pieces + job.claim - 1) // job.claim
    return board.run(team, fetch(ladder), address, claims, 0, 0, FATAL)


register_jitable(start)


def any_array(format: Format, ndim: int) -> Any:
    return types.Array(numba.from_dtype(format.dtype), ndim, "A", readonly=True)


@cache
def entry(format: Format, ndim: int, parameters: int | None) -> Any:
    """`start` for Python. It takes so many `parameters` as a tuple, or with None an address."""
    rows = any_array(format, ndim)
    numbers = types.int64 if parameters is None else types.Tuple([types.float64] * parameters)
    arguments = (types.int64, rows, rows, numbers, any_array(format, 1), types.boolean, types.int64)
    return native.entry_point(start, arguments)
