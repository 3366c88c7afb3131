# Written by bregkit; do not edit. Digest of the lines below: caacd7870389f77edc10
# mypy: ignore-errors
"""One function of whole rows: the ladder of its stages, and the driver that runs one on threads.

Each stage gets only the rows that no earlier one has settled.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, product
from math import inf, isfinite, nan
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from ..arrays import FORMATS, Array
from ..big import Big
from ..driver import ALONE, any_array
from ..formula import SHARED
from ..lanes import DOUBLE, Format
from ..native import call, compiled, fetch, fetch_add, fetch_or, on_stack, viewed_as
from ..pair import FULL
from ..pool import POOL, close, post
from ..regions import Bound
from ..tracked import Tracked, constant_bits, data_bits
from . import stages
from .rows import ExactRow, Form
from .space import Given, Outside, Space
from .stages import JOB, SHORT, STRAY, UNBOUNDED

_JOB = np.dtype([(name, np.int64) for name in JOB])
_CLAIMED, _FLAGS = 8, 16
_as_job, _new_job = viewed_as(numba.from_dtype(_JOB)), on_stack(_JOB.itemsize)
_BRIEF = 72  # bits: double words with shorter series, enough where a divergence just misses
_CLAIM = 8192  # entries
_EXACT_BITS = (128, 320, 1280, 2560)
_DEPTHS = (100, 200, 400)  # a limit is approached at distances 2**-depth


def work(address: int, board: int) -> Any:
    """Claim and finish rows of a job until none is left. Workers pass no board."""
    job = _as_job(address)
    height = (_CLAIM // job.n + 15) // 16 * 16 if job.n <= SHORT else _CLAIM // job.n + 1
    posted = board > 0 and post(board, address)
    while True:
        first = fetch_add(address + _CLAIMED, height)
        if first >= job.rows:
            break
        stop = first + height if first + height < job.rows else job.rows
        fetch_or(address + _FLAGS, call(job.stage, address, first, stop))
    if posted:
        close(board)
    return fetch(address + _FLAGS)


@register_jitable
def start(worker: int, stage: int, xs: Any, numbers: Any, out: Any, status: Any, board: int) -> Any:
    """Run a stage on three tables; whether any row's status was set."""
    address = _new_job()
    job = _as_job(address)
    job.work, job.claimed, job.flags, job.stage = worker, 0, 0, stage
    job.rows, job.n = xs[0].shape
    job.numbers, job.out, job.status = numbers.ctypes.data, out.ctypes.data, status.ctypes.data
    job.x0, job.x1, job.x2 = xs[0].ctypes.data, xs[1].ctypes.data, xs[2].ctypes.data
    job.step0, job.step1, job.step2 = xs[0].strides[0], xs[1].strides[0], xs[2].strides[0]
    return call(worker, address, board)


@cache
def worker() -> Any:
    return compiled(work, types.int64(types.int64, types.int64))


@cache
def _entry(format: Format) -> Any:
    """`start` for Python. It skips numba's dispatch, so the caller vouches for the types."""
    word, tables = types.int64, types.UniTuple(any_array(format, 2), 3)
    arguments = (
        word,
        word,
        tables,
        types.float64[::1],
        any_array(format, 3),
        types.uint8[::1],
        word,
    )
    return compiled(start, arguments, entry=True).overloads[arguments].entry_point


@dataclass(eq=False)
class RowFormula:
    """The first `points` of its `arrays` lie in the domain.

    It has several `results` for a row, or for `each` entry. A `divergence` is never negative, and
    is 0 at equal points. `wide` are the forms for more digits than a float has.
    """

    name: str
    space: Space
    arrays: int
    forms: Sequence[Form]
    wide: Sequence[Form] = ()
    points: int = 1
    results: int = 1
    each: bool = False
    ulps: float = 8
    divergence: bool = False
    code: dict[tuple[Format, int, Form], Any] = field(default_factory=dict)

    def bound(self, format: Format) -> Bound:
        return Bound(format, self.ulps, self.divergence)

    def rungs(self, format: Format) -> Iterator[tuple[Format, int, Form]]:
        for precision in dict.fromkeys((format, DOUBLE)):
            yield from ((precision, precision.bits, form) for form in self.forms)
        wide = self.wide or self.forms
        yield from [(DOUBLE, _BRIEF, wide[0])] * self.divergence
        yield from product([DOUBLE], (FULL, UNBOUNDED), wide)

    def stage(self, rung: tuple[Format, int, Form]) -> int:
        if rung not in self.code:
            with global_compiler_lock:
                if rung not in self.code:
                    self.code[rung] = stages.native(self, *rung)
        return int(self.code[rung].address)

    def _run(self, rung: Any, xs: Sequence[Array], given: Given, gain: float) -> tuple[Array, Any]:
        """The results as (row, result, entry), and each row's status unless all are good."""
        (rows, n), dtype = xs[0].shape, rung[0].dtype
        xs = [
            x if x.dtype is dtype and x.strides[1] == x.itemsize else np.ascontiguousarray(x, dtype)
            for x in xs
        ]
        shape = (self.results, rows, n) if self.each else (rows, self.results, 1)
        out, status = np.empty(shape, dtype), np.zeros(rows, np.uint8)
        board = POOL.wake() if rows * n >= SHARED >> 4 * (rung[1] > DOUBLE.bits) else ALONE
        numbers, tables = np.array((gain, n, *given), float), (*xs, xs[0], xs[0])[:3]
        flags = _entry(rung[0])(
            worker().address, self.stage(rung), tables, numbers, out, status, board
        )
        return out.swapaxes(0, 1) if self.each else out, status if flags else None

    def __call__(self, *xs: Array, given: Given, gain: float = 1.0, strict: bool = True) -> Array:
        """For tables of one type. The bound is divided by `gain`.

        Unless `strict`, a row that is not inside the domain gives NaN, and no row goes to integers.
        """
        format = FORMATS[xs[0].dtype]
        rungs = self.rungs(format)
        result, status = self._run(next(rungs), xs, given, gain)
        if status is not None:
            with np.errstate(all="ignore"):
                left = np.flatnonzero(status != 0)  # many times faster on booleans
                if self.points:
                    left = self._unusual(result, xs, left, status[left] >= STRAY, given, strict)
                else:  # a closed inverse, which its caller checks; a zero may map to -inf
                    left = left[~(np.isneginf(result[left]).any((1, 2)) & ~xs[0][left].all(1))]
                for rung in rungs:
                    if not len(left):
                        break
                    part = xs if len(left) == len(result) else [x.take(left, 0) for x in xs]
                    scale = 2.0 ** (format.bits - rung[0].bits)
                    result[left], status = self._run(rung, part, given, gain * scale)
                    left = left[:0] if status is None else left[status != 0]
                self._exactly(result, xs, left if self.points and strict else left[:0], given, gain)
        result = result if self.each else result[..., 0]
        return result[:, 0] if self.results == 1 else result

    def _unusual(
        self,
        result: Array,
        xs: Sequence[Array],
        rows: Array,
        stray: Array,
        given: Given,
        strict: bool,
    ) -> Array:
        """Settle those of the doubtful rows that need no more digits; the others."""
        points, settled = xs[: self.points], stray.copy()
        if stray.any():
            strays = [x[rows[stray]] for x in points]
            if strict and any(self.space.outside(x, given).any() for x in strays):
                raise Outside
            result[rows[stray]] = nan
            stray[stray] = strict & ~np.isnan(strays).any((0, 2))  # these lie on the boundary
        for x in xs[self.points :]:
            settled |= ~np.isfinite(x[rows]).all(1)
            result[rows[missing := np.isnan(x[rows]).any(1)]] = nan
            stray &= ~missing
        if self.divergence:
            same = np.flatnonzero((xs[0][rows, -1] == xs[1][rows, -1]) & (stray | ~settled))
            same = same[(xs[0][rows[same]] == xs[1][rows[same]]).all(1)]
            result[rows[same]], settled[same], stray[same] = 0, True, False
        self._exactly(result, xs, rows[stray], given, 1.0, boundary=True)
        return rows[~settled]

    def _exactly(
        self,
        result: Array,
        xs: Sequence[Array],
        rows: Array,
        given: Given,
        gain: float,
        boundary: bool = False,
    ) -> None:
        @cache
        def settled(*row: tuple[float, ...]) -> Any:
            tries = () if boundary else self._attempts(row, given, gain, 0)
            found = next(iter(tries), None)
            return self._limit(row, given, gain) if found is None else _floats(found)

        gain *= 2.0 ** (FORMATS[result.dtype].bits - DOUBLE.bits)
        for i in rows:
            result[i] = settled(*(tuple(x[i].tolist()) for x in xs))

    def _attempts(self, row: Any, given: Given, gain: float, depth: int) -> Iterator[Any]:
        """Results within the bound, in integers. With a `depth`, from just inside the domain."""

        def attempt(bits: int, form: Form) -> Any:
            constant_bits.set(bits)
            data_bits.set(DOUBLE.bits)
            kind = Big(0, 0, bits)
            numbers = [Tracked(kind.like(a) + Big(bool(depth), -depth, bits)) for a in given]
            columns = [[Tracked(kind.like(v)) for v in values] for values in row]
            for point in columns[: self.points] if depth else ():
                _move_inside(self.space, point, numbers, depth)
            exact = ExactRow(columns, self.bound(DOUBLE), gain)
            first = (
                [*chain(*columns)] if self.space.size else (exact, Tracked(kind.like(len(row[0]))))
            )
            values = exact.results(form(*first, *numbers))
            found = np.array([values] if values else exact.stored, object).T
            return found if exact.good.get() else None

        for bits in _EXACT_BITS:
            for form in (self.wide or self.forms) if bits > depth + 64 else ():
                if (found := copy_context().run(attempt, bits, form)) is not None:
                    yield found
                elif bits >= 1280 and not depth and not all(map(isfinite, chain(*row))):
                    return

    def _limit(self, row: Any, given: Given, gain: float) -> Any:
        """At the boundary, or where the formula is 0/0: from three points that close in on it."""
        found = []
        for depth in _DEPTHS:
            found.append(next(self._attempts(row, given, gain, depth), None))
            if found[-1] is None:
                return nan
        return np.vectorize(_approached, [float])(*found)


def _floats(values: Array) -> Array:
    return np.asarray(np.vectorize(float, [float])(values))


def _move_inside(space: Space, point: list[Tracked], numbers: list[Tracked], depth: int) -> None:
    """Put entries that are on the boundary just inside it; zeros much nearer, for slow powers."""
    ends = space.exact_ends(point, numbers)
    for i, x in enumerate(point):
        kind, value = x.value, float(x.value)  # type: ignore[arg-type]
        lo, hi = space.exact_ends(point, numbers)[2 * i : 2 * i + 2] if space.size else ends
        step = Big(1, -depth * (1 if value else 8), kind.bits)
        if value == -inf:
            point[i] = Tracked(Big(-depth * 64, 0, kind.bits))
        elif value <= float(lo) or value >= float(hi):
            point[i] = Tracked(step + lo if value <= float(lo) else -step + hi)
        elif not value:
            point[i] = Tracked(step)


def _approached(far: Big, near: Big, nearest: Big) -> float:
    first, second = near - far, nearest - near
    if not abs(second) > abs(nearest) * 2.0**-40:
        return float(nearest)
    if abs(second) > abs(first) * 0.9:
        return inf if second > 0 else -inf
    return 0.0 if abs(nearest) < abs(near) * 0.6 else float(nearest)
