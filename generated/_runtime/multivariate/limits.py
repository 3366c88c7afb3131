# Written by bregkit; do not edit. Digest of the lines below: 976825ae1a56590f92d2
# mypy: ignore-errors
"""Results where a formula fails, as limits from compiled code at points just inside the domain.

That is on the boundary, at a row of zeros or of masks, and at a kink. All the entries on the
boundary move alike, which picks one limit where that depends on the path.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, nan
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..formulas.formula import Given
from ..numbers.lanes import DOUBLE
from .extrapolation import POINTS, extrapolated
from .space import Space

# Zero is approached at 2**-(first + k·step). Long steps serve the powers that fade slowly.
_DEPTHS = (64, 24), (250, 250)
_ULPS = 2.0**24, 2.0**-8  # any other number: from so many ulps away, then by this ratio
LEAST_GAIN = 2.0**-10  # rounding errors must not hide the law that the results follow


class Function(Protocol):
    """What a limit needs of a `formula.RowFormula`."""

    space: Space
    points: int
    ulps: float

    def briefly(self, xs: Sequence[Array], given: Given, gain: float) -> tuple[Array, Array]: ...


class _Path(NamedTuple):
    """The k-th point is start + step·ratioᵏ. A column stands for rows whose entries are equal."""

    start: Array
    step: Any = None
    ratio: Any = None

    def at(self, k: int, n: int) -> Array:
        point = self.start if self.step is None else self.start + self.step * self.ratio**k
        return np.broadcast_to(point, (len(point), n))

    def only(self, rows: Array) -> _Path:
        return _Path(*(x[rows] if np.ndim(x) else x for x in self))


def _narrowed(x: Array) -> Array:
    return x[:, :1] if x[0, 0] == x[0, -1] and (x == x[:, :1]).all() else x


def _scales(points: Sequence[Array], given: Given) -> tuple[Array, Array]:
    """For each row, powers of two below and above the sizes of its finite numbers but zero."""
    sizes = [1.0, *(abs(a) for a in given if a)]
    least, most = np.full((len(points[0]), 1), min(sizes)), np.full((len(points[0]), 1), max(sizes))
    for size in map(abs, points):
        size[(size == 0) | (size == inf)] = 1
        least = np.fmin(least, size.min(1, keepdims=True))
        most = np.fmax(most, size.max(1, keepdims=True))
    return np.ldexp(0.5, np.frexp(least)[1]), np.ldexp(1.0, np.frexp(most)[1])


def _path(
    space: Space, x: Array, ends: Array, scales: Sequence[Array], depths: Sequence[int], apart: bool
) -> _Path:
    """If `apart`, the entries inside the domain move too, and each variable by its own amount."""
    lo, hi = ends
    moving = (x <= lo) | (x >= hi) | (x == 0) | apart
    if not moving.any():
        return _Path(x)
    (least, most), (first, stride), start = scales, depths, x.clip(lo, hi)
    step = moving * least * 2.0**-first
    ratio: Any = 2.0**-stride
    if (others := moving & (start != 0)).any():
        # Floats come no nearer than an ulp, which may be large beside a row's smallest number.
        ulps = np.where(least > 2.0**-40, np.spacing(abs(start)) * _ULPS[0], nan)
        masked = start == -inf
        step = np.where(masked, -most * 2.0**first, np.where(others, ulps, step))
        ratio = np.where(masked, 1 / ratio, np.where(others, _ULPS[1], ratio))
        start = np.where(masked, 0, start)
    if apart and space.size:
        step = step * np.arange(1, space.size + 1)
    return _Path(start, np.negative(step, out=step, where=(x >= hi) & (x > lo)), ratio)


def _along(
    formula: Function, paths: Sequence[_Path], n: int, given: Given, gain: float
) -> tuple[Array, Array]:
    """The limits, with NaN where none is found; and the rows at which the formula still fails."""
    rows, history = np.arange(len(paths[0].start)), list[Array]()
    tolerance = formula.ulps * 2.0**-DOUBLE.bits / gain
    for k in range(POINTS):
        values, left = formula.briefly([path.at(k, n) for path in paths], given, gain)
        if not k:
            limits, failing = np.full(values.shape, nan), ~np.isfinite(values).all((1, 2))
        values[left] = nan
        history.append(values)
        going: Any = ~np.isnan(values).any((1, 2))
        if k:
            limits[rows] = found = extrapolated(history, tolerance)
            going &= np.isnan(found).any((1, 2))
        if not going.all():
            rows, history = rows[going], [x[going] for x in history]
            paths = [path.only(going) for path in paths]
        if not len(rows):
            break
    return limits, np.asarray(failing)


def approach(
    formula: Function,
    result: Array,
    xs: Sequence[Array],
    rows: Array,
    given: Given,
    gain: float,
    kinks: bool = False,
) -> Array:
    """Put the limits of these rows into `result`; the rows that are left."""
    if not len(rows):
        return rows
    gain = max(gain * 2.0 ** (FORMATS[result.dtype].bits - DOUBLE.bits), LEAST_GAIN)
    space, count = formula.space, formula.points
    failing = np.zeros(len(result), bool)
    for depths, apart in [(_DEPTHS[0], False), *[(_DEPTHS[0], True)] * kinks, (_DEPTHS[1], False)]:
        if not len(taken := rows[failing[rows] == apart]):
            continue
        tables = [x if len(taken) == len(x) else x[taken] for x in xs]
        if all(x[0, 0] == x[-1, 0] and (x == x[0]).all() for x in tables):
            tables = [x[:1] for x in tables]
        ends = [space.row_ends(x, given) for x in tables[:count]]
        tables = [(x if space.size else _narrowed(x)).astype(float, copy=False) for x in tables]
        scales = _scales(tables[:count], given[: len(space.parameters)])
        paths = [
            _path(space, *pair, scales, depths, apart) for pair in zip(tables, ends, strict=False)
        ]
        paths += map(_Path, tables[count:])
        limits, fails = _along(formula, paths, xs[0].shape[1], given, gain)
        failing[taken] |= fails
        found = np.broadcast_to(~np.isnan(limits).any((1, 2)), len(taken))
        result[taken[found]] = limits if len(limits) == 1 else limits[found]
        rows = np.setdiff1d(rows, taken[found], assume_unique=True)
    return rows
