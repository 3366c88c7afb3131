"""One call of a kernel's function: its samples, checked, and the sweeps over their pairs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..arguments.arrays import FORMATS, Array, floats, real
from ..numbers.big import Big
from ..numbers.lanes import DOUBLE
from . import products, sweep, tiles
from .precise import Function
from .radial import BITS, LEVELS, Kernel, Level, Setting
from .samples import (
    Rescaled,
    Sample,
    as_rows,
    by_columns,
    by_rows,
    checked_weights,
    in_parts,
    remainders,
    require_one,
)
from .scales import ONE, ours, power_of_e
from .sweep import FLAGS, HEAD, LARGEST, LEAST, SMALLEST, TOTAL, TOTAL_LOW
from .tiles import APART, CLASSES, DISTINCT, MOMENTS, RIGHT, SUMS, SYMMETRIC, TOP

Progress = Callable[[int, int], object]
T = TypeVar("T")


class Unfit(Exception):
    """The points need a later level."""


def limits(kernel: Kernel, dtype: np.dtype[Any]) -> tuple[float, float]:
    """The sizes of coordinates whose differences have normal squares. Only a cusp has a least."""
    reach = 2.0 ** (FORMATS[dtype].bias * 3 // 10)
    return bool(kernel.profiles["slope"].limits or kernel.profiles["value"].limits) / reach, reach


def request(
    setting: Setting,
    level: Level,
    sums: str,
    moments: str,
    options: int,
    d: int,
    more: tuple[int, ...] = (0, 0, 0, 1, 0, 0, 0),
    parts: int = 1,
) -> tuple[int, ...]:
    """What `sweep` is asked; `more` are the last fields of `tiles.ASKED`."""
    route = products if more[-1] else tiles
    work, task = sweep.entry(level[0])[1], route.task(FORMATS[level[0]], parts)
    options |= bool(sums) * SUMS | bool(moments) * MOMENTS
    source = setting.kernel.source(level, sums, moments)
    return work, task, options, source, setting.address, d, *more


def require_finite(level: Level, *arrays: Array) -> None:
    """Before the last level, a NaN or an infinity may be an overflow on the way."""
    if not level[1] and not all(np.isfinite(array).all() for array in arrays):
        raise Unfit


class Sums(NamedTuple):
    """What a sweep found: arrays of (point, column of weights, sum or moment), times exp(shift)."""

    space: Array
    shape: tuple[int, int, int, int]  # the points on the left and on the right, columns, d
    options: int
    shift: Array | None
    sides: Sequence[Array] = ()  # the left and right moments, if they are not in `space`

    @property
    def scale(self) -> Big:
        """exp(shift), if all rows share it."""
        return ONE if self.shift is None else power_of_e(self.shift[0].sum().item())

    @property
    def total(self) -> Big:
        high, low = self.space[TOTAL : TOTAL_LOW + 1].tolist()
        return (ONE.like(high) + float(low)) * self.scale

    @property
    def least(self) -> float:
        """The size of the smallest first sum of a point, or NaN if any sum is not finite."""
        is_whole = self.options & SUMS or not self.sides
        size = self.space[LEAST] if is_whole else abs(self.sides[0][:, 0, 0]).min()
        return float(size + sum(0 * side.sum() for side in self.sides))

    def _side(self, right: bool) -> Array:
        (m, n, columns, d), options = self.shape, self.options
        each = (options & SUMS) + bool(options & MOMENTS) * d
        start, count = (m, n) if right else (0, m)
        part = self.space[HEAD + start * columns * each :][: count * columns * each]
        return part.reshape(count, columns, each)

    def sums(self, right: bool = False) -> Array:
        return self._both(self._side, right)[..., 0]

    def moments(self, right: bool = False) -> Array:
        if self.sides:
            return self._both(self.sides.__getitem__, right)
        return self._both(self._side, right)[..., -self.shape[3] :]

    def _both(self, side: Callable[[bool], Array], right: bool) -> Array:
        if self.options & SYMMETRIC and self.options & RIGHT:
            return side(False) + side(True)
        return side(right)


class Target(NamedTuple):
    """A second kernel, of other coordinates of the same points, that multiplies the first."""

    points: Array
    source: Callable[[Level], int]
    parameters: int = 0
    others: Array | None = None  # those of the second sample, if it is not the first


class Call:
    def __init__(
        self,
        setting: Setting,
        arrays: dict[str, ArrayLike],
        weights: Sequence[tuple[str, ArrayLike | None]],
        progress: Progress | None = None,
        queries: int = 0,
        cotangents: bool = False,
    ) -> None:
        """`weights` belong to the last arrays; the first `queries` arrays may be empty."""
        names, values = tuple(arrays), [*arrays.values()]
        values[-1] = by_columns(names, values[0], values[-1], cotangents)
        exact = [*map(real, names, values)]
        format, given = floats(names, exact, exact=False)
        self.dtype, self.shapes = format.dtype, [x.shape for x in given]
        self.kernel, self.names, self.progress = setting.kernel, names, progress
        self.done = self.planned = self.before = 0
        for name, x in zip(names, given, strict=True):
            require_one(name, x.ndim - 2)
        points = as_rows(dict(zip(names, given, strict=True)), queries)
        self.d: int = points[0].shape[1]
        rests = [
            value.rest if isinstance(value, Rescaled) else remainders(name, x)
            for name, value, x in zip(names, values, exact, strict=True)
        ]
        self.by_columns = values[0].by_columns if isinstance(values[0], Rescaled) else None
        self.parts = 1 + any(rest is not None for rest in rests)
        self.points = points = [*map(in_parts, points, rests)] if self.parts == 2 else points
        if setting.doublings:
            moved = [np.ldexp(x.astype(float), setting.doublings) for x in points]
            back = (np.ldexp(x, -setting.doublings) for x in moved)
            if all(
                np.array_equal(*pair, equal_nan=True) for pair in zip(back, points, strict=True)
            ):
                points = moved
            else:
                setting = type(setting)(self.kernel, setting.given, rescale=False)
        self.setting, self.samples = setting, [*map(Sample, points)]
        for k, (name, w) in enumerate(weights, len(names) - len(weights)):
            if w is not None:
                w = by_rows({names[k]: values[k], name: w})[1]
                self.samples[k].weights = checked_weights(name, w, len(points[k]))
        self.same = len(given) == 2 and given[0] is given[1]
        self.levels = LEVELS[max(setting.first, format is DOUBLE) :]
        self.length = Big(1, setting.doublings, BITS)  # of a unit, in the points as they are held

    def mass(self, order: int = 0) -> Big:
        return ours(self.setting.mass(self.d, order))

    def function(self, profile: str) -> Function:
        return Function.of(self.setting, self.d, self.points[0].shape[1] // self.d, profile)

    def unit(self, parameter: int) -> Big:
        return Big(1, self.setting.own_doublings[parameter], BITS)

    def floor(self, level: Level, found: Sums) -> float:
        """Below this, a mean has lost digits to underflow, or its moments have."""
        if level[1] or not self.kernel.fades:
            return 0.0
        format, extent = FORMATS[level[0]], max(1.0, 2 * found.space[LARGEST].item())
        return format.tiny * 2.0**format.bits * min(extent, limits(self.kernel, level[0])[1]) ** 2

    def _refuse_infinities(self) -> None:
        for name, x, shape in zip(self.names, self.points, self.shapes, strict=True):
            for index in np.argwhere(np.isinf(x))[:1]:
                place = ", ".join(map(str, index[: len(shape)]))
                raise ValueError(f"{name}[{place}] = {x[*index]} is not a finite number")

    def run(
        self,
        level: Level,
        a: Sample,
        b: Sample,
        sums: str = "",
        moments: str = "",
        options: int = 0,
        *,
        shift: Array | None = None,
        extras: Array | None = None,
        target: Target | None = None,
        matrix: Array | None = None,
    ) -> Sums:
        """One sweep of a against b. Two different profiles must both be quick."""
        (dtype, careful), kernel = level, self.kernel
        options |= (a is b) * SYMMETRIC
        options &= ~(CLASSES * (self.parts == 2))  # the remainders are where it looks for labels
        columns, (least, reach) = max(a.columns, b.columns), limits(kernel, dtype)
        rows, packed, d = None, (a, b), self.d
        if products.suits(a, b, d, dtype):
            sides = bool(moments) * (1 + bool(options & RIGHT))
            rows = products.Rows(a, b, extras, d, dtype, sides)
            packed, d, extras = (
                (Sample(a.x[:, :0], a.weights), Sample(b.x[:, :0], b.weights)),
                0,
                None,
            )
        extras = target.points if target else extras
        x = packed[0].table(dtype, extras)
        others = target.others if target else None if extras is None else np.zeros((len(b.x), d))
        y = x if a is b else packed[1].table(dtype, others)
        count = packed[0].x.shape[1] - d + (0 if extras is None else extras.shape[1])
        record = None if rows is None else rows.record
        addresses = (0 if array is None else array.ctypes.data for array in (shift, matrix, record))
        second = (target.source(level), target.parameters) if target else (0, 0)
        more = (*second, count, columns, *addresses)
        asked = request(self.setting, level, sums, moments, options, d, more, self.parts)
        pairs = len(x) * len(y)
        self.before = self.done
        span = self.setting.horizon(level, sums, moments) / self.d**0.5

        def between(space: Array, share: float) -> None:
            if rows:  # the sweep has not seen the coordinates
                space[LARGEST] = np.max([space[LARGEST], a.largest, b.largest])
            if rows and least:
                space[SMALLEST] = min(space[SMALLEST], a.smallest(self.d), b.smallest(self.d))
            if not space[LARGEST] < reach or space[SMALLEST] < least:
                self._refuse_infinities()
                harmless = space[SMALLEST] >= least and space[LARGEST] > 0  # and not NaN
                if not careful and not (harmless and self.setting.vanishes(reach)):
                    raise Unfit
            if 2 * space[LARGEST] > span and np.ptp(np.vstack([a.x, b.x]), 0).max() > span:
                raise Unfit
            if space[FLAGS]:
                raise kernel.failure()
            self.report(int(share * pairs), pairs)

        slow = careful or not kernel.is_quick(sums, moments)
        cost = (512 if slow else 24) + self.d + columns * (1 + 3 * self.d * bool(moments))
        space = sweep.in_slices(asked, x, y, cost, between)
        found = rows.moments() if rows else []
        return Sums(space, (len(x), len(y), columns, d), asked[2], shift, found)

    def report(self, done: int, pairs: int) -> None:
        """Of one sum over pairs, which starts where none are done."""
        self.before = self.before if done else self.done
        self.done, self.planned = self.before + done, max(self.planned, self.before + pairs)
        if self.progress is not None:
            self.progress(self.done, self.planned)

    def shift(
        self, level: Level, a: Sample, b: Sample, sums: str, moments: str, options: int = 0,
        shared: bool = False,
    ) -> Array | None:  # fmt: skip
        """For each row of a, or for all together, two whole numbers whose sum is about the
        logarithm of its largest term. Coincident points add nothing to a moment."""
        if not level[1]:
            return None
        shift, options = np.zeros((len(a.x), 2)), options & ~RIGHT | TOP
        name, options = sums or moments, options | (APART | DISTINCT) * (not sums)
        for part in shift.T:
            tops = self.run(level, a, b, name, options=options, shift=shift).sums()[:, 0]
            tops = tops.max() if shared else tops
            part[:] = np.where(tops == -np.inf, 0, np.rint(tops))
            if not (abs(part) > 2.0**52).any():  # or rounding has left some of it over
                break
        return shift

    def both(
        self,
        level: Level,
        a: Sample,
        b: Sample,
        sums: str,
        moments: str,
        options: int = 0,
        shared: bool = False,
        target: Target | None = None,
    ) -> tuple[Sums, Sums]:
        """The sums of one profile and the moments of another; in one sweep if they are quick."""
        fused = not level[1] and self.kernel.is_quick(sums, moments)
        together = fused or sums == moments or not (sums and moments)
        found = [
            self.run(
                *(level, a, b, f, g, options),
                shift=self.shift(level, a, b, f, g, options, shared),
                target=target,
            )
            for f, g in ([(sums, moments)] if together else [(sums, ""), ("", moments)])
        ]
        return found[0], found[-1]

    def climb(self, attempt: Callable[[Level], T], levels: Sequence[Level] = ()) -> T:
        """The result at the first level that the attempt finds fit."""
        *early, last = levels or self.levels
        for level in early:
            with suppress(Unfit):
                return attempt(level)
        return attempt(last)

    def result(self, value: Any, like: int | None = None) -> Any:
        """In the type of the inputs, and in the shape of the input `like`."""
        if not isinstance(value, np.ndarray):
            return self.dtype.type(float(value))
        value = value.astype(self.dtype, order="C")
        return value if like is None else value.reshape(self.shapes[like])
