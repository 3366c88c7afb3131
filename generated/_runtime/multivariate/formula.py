# Written by bregkit; do not edit. Digest of the lines below: b26351086948442ca3ea
# mypy: ignore-errors
"""One function of whole rows, and the ladder of its stages.

Each stage gets only the rows that no earlier one has settled.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product, starmap
from math import inf, nan
from typing import Any, ClassVar

import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from ..arguments.arrays import FORMATS, Array
from ..arguments.results import space_for
from ..compiler.native import entry_point, job_of
from ..compiler.status_flags import range_flags
from ..cpu import board
from ..cpu.board import ALONE
from ..cpu.pool import POOL
from ..formulas.driver import any_array
from ..formulas.formula import SHARED, Given
from ..numbers.double_word import FULL, REDUCED
from ..numbers.lanes import DOUBLE, Format
from ..numbers.real import Real
from ..numbers.tracked import Tracked
from . import stages
from .blocks import DOUBT, JOB, OUTSIDE, RANGE, SHORT
from .definition import RowDefinition
from .exact import MOST_BITS, exactly
from .limits import LEAST_GAIN, approach
from .rows import Form
from .space import Outside
from .stages import Rung

_as_job, _new_job = job_of(JOB)
_CLAIM = 8192  # entries
_NO_SCRATCH = np.empty((POOL.size, 0), np.uint8)


@register_jitable
def start(stage: int, xs: Any, numbers: Any, out: Any, status: Any, scratch: Any, team: int) -> Any:
    """Run a stage on four tables; whether any row's status was set. Each thread has its scratch."""
    address, (rows, n) = _new_job(), xs[0].shape
    job = _as_job(address)
    job.rows, job.n, job.height = rows, n, rows
    job.numbers, job.out, job.status = numbers.ctypes.data, out.ctypes.data, status.ctypes.data
    job.x0, job.x1, job.x2 = xs[0].ctypes.data, xs[1].ctypes.data, xs[2].ctypes.data
    job.step0, job.step1, job.step2 = xs[0].strides[0], xs[1].strides[0], xs[2].strides[0]
    job.x3, job.step3, count = xs[3].ctypes.data, xs[3].strides[0], 1
    if team != ALONE:
        job.height = (_CLAIM // n + 15) // 16 * 16 if n <= SHORT else _CLAIM // n + 1
        count = (rows + job.height - 1) // job.height
    space, size = np.int64(scratch.ctypes.data), scratch.shape[1]
    return board.run(team, stage, address, count, space, size, 0)


@cache
def _entry(format: Format) -> Any:
    word, tables, byte = types.int64, types.UniTuple(any_array(format, 2), 4), types.uint8
    results = any_array(format, 3), byte[::1]
    arguments = word, tables, types.float64[::1], *results, byte[:, ::1], word
    return entry_point(start, arguments)


def flagged(status: Any) -> Array:
    return np.arange(0) if status is None else np.flatnonzero(status != 0)  # faster on booleans


@dataclass(eq=False)
class RowFormula(RowDefinition):
    """A definition, with its compiled stages."""

    code: dict[Rung, Any] = field(default_factory=dict)
    openings: dict[Any, Rung] = field(default_factory=dict)  # the first rung, for each type
    effort: ClassVar[int] = 0  # an entry takes about 2**effort times the usual work

    def rungs(self, format: Format) -> Iterator[Rung]:
        yield from [Rung(format, format.bits, self.forms[0], True)] * bool(range_flags())
        for precision in dict.fromkeys((format, DOUBLE)):
            yield from (Rung(precision, precision.bits, form) for form in self.forms)
        wide = self.wide or self.forms
        yield from [Rung(DOUBLE, REDUCED, wide[0])] * (self.divergence or self.each)
        yield from starmap(Rung, product([DOUBLE], (FULL, stages.UNBOUNDED), wide))

    def write(
        self, row: stages.CompiledRow, form: Form, parameters: Sequence[Tracked]
    ) -> Sequence[Real]:
        """The work of a stage on the rows that share the lanes."""
        row.normwise = self.normwise
        for holds in row.apply(self.provided, parameters) if self.provided else ():
            row.within.set(row.within.get() & holds)
        return row.results(row.apply(form, parameters))

    def opening(self, dtype: Any) -> Rung:
        if dtype not in self.openings:
            self.openings[dtype] = next(self.rungs(FORMATS[dtype]))
        return self.openings[dtype]

    def stage(self, rung: Rung) -> int:
        if rung not in self.code:
            with global_compiler_lock:
                if rung not in self.code:
                    self.code[rung] = stages.native(self, self.write, rung)
        return int(self.code[rung].address)

    def address(self, format: Format) -> int:
        """That of the first stage."""
        return self.stage(self.opening(format.dtype))

    def scratch(self, rows: int, n: int) -> Array:
        return _NO_SCRATCH

    def run(
        self, rung: Rung, xs: Sequence[Array], given: Given, gain: float, weights: Any = None
    ) -> tuple[Array, Any]:
        """The results as (row, result, entry), and each row's status unless all are good."""
        (rows, n), dtype = xs[0].shape, rung.format.dtype
        xs = [
            x if x.dtype is dtype and x.strides[1] == x.itemsize else np.ascontiguousarray(x, dtype)
            for x in xs
        ]
        shape = (self.results, rows, n) if self.each else (rows, self.results, 1)
        out, status = space_for(shape, dtype), np.zeros(rows, np.uint8)
        shared = rows * n >= SHARED >> self.effort + 4 * (rung.bits > DOUBLE.bits)
        team = POOL.team() if shared else ALONE
        numbers = np.array((gain, weights is not None, n, *given), float)
        last = xs[-1] if weights is None else np.ascontiguousarray(weights, dtype)
        tables = *(*xs, xs[0], xs[0])[:3], last
        flags = _entry(rung.format)(
            self.stage(rung), tables, numbers, out, status, self.scratch(rows, n), team
        )
        if flags:
            POOL.raise_error()
        return out.swapaxes(0, 1) if self.each else out, status if flags else None

    def _shaped(self, result: Array) -> Array:
        result = result if self.each else result[..., 0]
        return result[:, 0] if self.results == 1 else result

    def _climb(
        self,
        result: Array,
        xs: Sequence[Array],
        left: Array,
        status: Array,
        given: Given,
        gain: float,
        rungs: Sequence[Rung] | None = None,
    ) -> Array:
        """Take the rows `left` through `rungs`, or all after the first; those that remain."""
        if not len(left):
            return left
        first, *later = self.rungs(format := FORMATS[xs[0].dtype])
        for rung in later if rungs is None else rungs:
            # The first form again, with the full estimate, is only for rows that left the range.
            taken = status[left] >= RANGE if rung[:3] == first[:3] else np.ones(len(left), bool)
            if len(rows := left[taken]):
                part = xs if len(rows) == len(result) else [x.take(rows, 0) for x in xs]
                scale = 2.0 ** (format.bits - rung.format.bits)
                result[rows], again = self.run(rung, part, given, gain * scale)
                taken[taken] = True if again is None else again == 0
                left = left[~taken]
            if not len(left):
                break
        return left

    def first(
        self, *xs: Array, given: Given, gain: float = 1.0, weights: Any = None
    ) -> tuple[Array, Array]:
        """The first stage alone, times a column of `weights`; and the rows that it has left."""
        result, status = self.run(self.opening(xs[0].dtype), xs, given, gain, weights)
        return self._shaped(result), flagged(status)

    def attempt(self, *xs: Array, given: Given) -> tuple[Array, Array]:
        """All the compiled stages; and the rows that they have left."""
        result, status = self.run(self.opening(xs[0].dtype), xs, given, 1.0)
        if len(left := flagged(status)):
            usual = (status[left] & OUTSIDE == 0) & np.isfinite([x[left] for x in xs]).all((0, 2))
            rows = self._unmasked(result, xs[0], left[usual])
            rows = self._unmasked(result, xs[0], self._climb(result, xs, rows, status, given, 1.0))
            left = np.union1d(left[~usual], rows)
        return self._shaped(result), left

    def _unmasked(self, result: Array, theta: Array, rows: Array) -> Array:
        """Without the rows that fail only as a zero maps to -inf. Not every stage shows that."""
        if not (self.space.bottomless and self.each) or self.points:
            return rows
        ends = np.isneginf(result[rows]).any((1, 2)) & ~theta[rows].all(1)
        return np.asarray(rows[~(ends & (result[rows] < np.inf).all((1, 2)))])

    def briefly(self, xs: Sequence[Array], given: Given, gain: float) -> tuple[Array, Array]:
        """In float64, without the stages that take long to compile and would not help.

        The results are as `run` gives them; and the rows that are left.
        """
        result, *left = self.outcomes(xs, given, gain)
        return result, np.concatenate(left)

    def outcomes(self, xs: Sequence[Array], given: Given, gain: float) -> tuple[Array, ...]:
        """As `briefly`, with the rows that have no result apart from those with too few digits."""
        result, status = self.run(self.opening(DOUBLE.dtype), xs, given, gain)
        if status is None:
            return result, flagged(status), flagged(status)
        xs = [np.ascontiguousarray(x) for x in xs]
        strays, left = (np.flatnonzero(status & OUTSIDE), flagged(status * (status & OUTSIDE == 0)))

        def climb(rows: Array, bits: int, count: int | None = None) -> Array:
            rungs = [rung for rung in [*self.rungs(DOUBLE)][1:] if rung.bits == bits][:count]
            return self._climb(result, xs, rows, status, given, gain, rungs)

        left = climb(left, DOUBLE.bits)
        finite = np.isfinite(result[left]).all((1, 2))
        cancelled, failed = climb(left[finite], FULL), climb(left[~finite], stages.UNBOUNDED, 1)
        # Double words may underflow, as in the midpoint of two subnormals, or overflow into NaN.
        tiny = np.any([(abs(x[cancelled]) < DOUBLE.tiny) & (x[cancelled] != 0) for x in xs], (0, 2))
        beyond = tiny | np.isnan(result[cancelled]).any((1, 2))
        cancelled = np.union1d(cancelled[~beyond], climb(cancelled[beyond], stages.UNBOUNDED, 1))
        return result, np.concatenate([strays, failed]), cancelled

    def __call__(self, *xs: Array, given: Given, gain: float = 1.0, strict: bool = True) -> Array:
        """For tables of one type. The bound is divided by `gain`.

        Unless `strict`, a row that is not inside the domain gives NaN, and no row goes to integers.
        """
        result, status = self.run(self.opening(xs[0].dtype), xs, given, gain)
        if status is not None:
            with np.errstate(all="ignore"):
                left = flagged(status)
                left, ends = self._unusual(
                    result, xs, left, status[left] & OUTSIDE > 0, given, strict
                )
                # Usually, rounding is all that is wrong; only the status flags can tell.
                if strict and self.points and (status.max() > DOUBT or not range_flags()):
                    ends = approach(self, result, xs, ends, given, gain)
                    self._exactly(result, xs, ends, given, gain, boundary=True)
                    singular = self._is_singular(result, xs, left, status)
                    rest = approach(self, result, xs, left[singular], given, gain)
                    left = np.sort(np.concatenate([left[~singular], rest]))
                left = self._climb(result, xs, left, status, given, gain)
                if strict and len(left):
                    failing = ~np.isfinite(result[left]).all((1, 2))
                    rest = approach(self, result, xs, left[failing], given, gain, kinks=True)
                    self._exactly(result, xs, np.concatenate([left[~failing], rest]), given, gain)
        return self._shaped(result)

    def _is_singular(self, result: Array, xs: Sequence[Array], rows: Array, status: Array) -> Array:
        """Which rows have failed at a point of zeros or of masks, where more digits seldom help."""
        infinite = ~np.isfinite(result[rows]).all((1, 2))
        singular = np.zeros(len(rows), bool)
        for x in xs[: self.points]:
            if self.space.size:
                singular |= infinite & ~x[rows].all(1)
            some = np.flatnonzero((x[rows, 0] == 0) | (x[rows, 0] == -inf))
            singular[some] |= (x[rows[some]] == x[rows[some], :1]).all(1)
        return np.asarray(singular & (infinite | (status[rows] >= RANGE)))

    def _unusual(
        self,
        result: Array,
        xs: Sequence[Array],
        rows: Array,
        stray: Array,
        given: Given,
        strict: bool,
    ) -> tuple[Array, Array]:
        """Settle the rows that need no more work; the others, inside and on the boundary."""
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
        for x in xs[: self.apexes]:
            zero = (stray | ~settled) & ~x[rows].any(1)
            result[rows[zero]], settled[zero], stray[zero] = 0, True, False
        return rows[~settled], rows[stray]

    def _exactly(
        self,
        result: Array,
        xs: Sequence[Array],
        rows: Array,
        given: Given,
        gain: float,
        boundary: bool = False,
    ) -> None:
        scaled = max(gain, LEAST_GAIN) * 2.0 ** (FORMATS[result.dtype].bits - DOUBLE.bits)
        settled = cache(partial(exactly, self, given, max(scaled, 2.0**-20), boundary))
        for i in rows:
            found = settled(*(tuple(x[i].tolist()) for x in xs))
            if found is None and gain >= 1:
                where = " and ".join(np.array2string(x[i], threshold=8) for x in xs)
                raise ValueError(
                    f"the {self.name} at {where} cannot be found: it has no limit there, or more "
                    f"than {MOST_BITS} bits cancel"
                )
            result[i] = nan if found is None else found
