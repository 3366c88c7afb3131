"""A kernel's functions with a result for each query, and its Gram matrix.

All come from Sᵢ = Σⱼ wⱼ·f(rᵢⱼ) and Pᵢ = Σⱼ wⱼ·k'(rᵢⱼ)/rᵢⱼ·(yᵢ - xⱼ), where f is k or k'/r.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arguments.arrays import Array, floats
from ..arguments.cotangents import Cotangents, Wanted, fitted
from ..arguments.results import space_for
from ..numbers.big import Big
from . import brief
from .calls import Call, Progress, Unfit, require_finite
from .definitions import AT_QUERIES
from .pullback import Pullback, cotangent, picked, selection
from .radial import Kernel, Level, Setting
from .samples import Sample, by_rows, require_one
from .scales import ONE, logarithm, scaled
from .tiles import MATRIX, RIGHT, STORE

_COLUMNS = 128  # of a matrix of weights, in one sweep


class _Rows(NamedTuple):
    """S·exp(-shifts[0]) and P·exp(-shifts[1]), and the levels from the last that a row needed."""

    sums: Array
    moments: Array
    shifts: Array
    levels: Sequence[Level]


def _rows(call: Call, name: str, constant: Big) -> _Rows:
    (y, x), (f, g) = call.samples, AT_QUERIES[name]
    m, levels = len(y.x), call.levels
    sums, moments, shifts = np.zeros(m), np.zeros((m, call.d * bool(g))), np.zeros((2, m, 2))
    pending = np.arange(m)
    for k, level in enumerate(call.levels):
        if not len(pending):
            break
        with suppress(Unfit):
            rows: Any = pending if len(pending) < m else slice(None)
            mirrored = call.same and len(pending) == m and not level[1]
            queries = x if mirrored else Sample(y.x[rows])
            first, second = call.both(level, queries, x, f, g, RIGHT * mirrored)
            found = [first.sums()] if f else []
            found += [second.moments()[:, 0]] if g else []
            sums[rows], levels = found[0][:, 0], call.levels[k:]
            if g:
                moments[rows] = found[-1]
            if level[1]:
                shifts[:, rows] = first.shift, second.shift
            floor = call.floor(level, first) * float(x.total)
            if (least := first.least) < floor and call.setting.spares(
                name, float(constant * call.length)
            ):
                floor = 0
            if least >= floor and (second is first or second.least >= 0):
                break
            sizes = [abs(part).max(1) for part in found]
            pending = pending[~((sizes[0] >= floor) & np.isfinite(sum(sizes)))]
    return _Rows(sums, moments, shifts, levels)


def _evaluate(call: Call, name: str, normalize: bool) -> tuple[_Rows, Big, Array]:
    constant = 1 / call.mass() if normalize else ONE
    rows = _rows(call, name, constant)
    constant /= call.samples[1].total
    sums, moments, shifts, levels = rows
    far = shifts if levels[0][1] else (None, None)
    if name == "field":
        values = scaled(sums, constant, far[0])
    elif name == "force":
        values = scaled(moments, constant * call.length, far[1])
    elif name == "log_field":
        field = scaled(sums, constant, far[0])
        normal = (field > np.finfo(float).tiny) & (field < np.inf)
        values = np.log(field)
        values[~normal] = np.log(sums[~normal]) + logarithm(constant) + shifts[0, ~normal].sum(1)
        values[shifts[0, :, 0] < -(2.0**1023)] = -np.inf  # such a shift stands for an overflow
    elif name == "score":
        gap = None if far[0] is None else shifts[1] - shifts[0]
        values = scaled(moments / sums[:, None], call.length, gap)
    else:  # where nothing pulls, the point stays
        values = scaled(np.where(moments == 0, 0, moments / -sums[:, None]), 1 / call.length)
    return rows, constant, values


def partial_sums(
    name: str, setting: Setting, y: Array, x: Array, shares: Array, normalize: bool
) -> list[tuple[Array, Array, Big]]:
    """S and P for samples x with these shares of a larger whole, as (values, shifts, factor)."""
    weights = None if (shares == shares[0]).all() else shares
    call = Call(setting, {"Y": y, "X": x}, [("weights", weights)], queries=1)
    constant = 1 / call.mass() if normalize else ONE
    sums, moments, shifts, _ = _rows(call, name, constant)
    constant = constant * float(shares.sum()) / call.samples[1].total
    rounded = shifts.sum(2)
    lost = (shifts[..., 0] - rounded) + shifts[..., 1]  # the ratio, at least, must not lose it
    moments = scaled(moments, ONE, (lost[1] - lost[0])[:, None])
    unit = call.length * call.length if name == "mean_shift" else ONE
    return [(sums, rounded[0], constant * unit), (moments, rounded[1], constant * call.length)]


def at_queries(
    name: str,
    kernel: Kernel,
    parameters: Sequence[Any],
    arrays: tuple[ArrayLike, ArrayLike],
    weights: ArrayLike | None,
    progress: Progress | None,
    normalize: bool = False,
) -> Any:
    y, x = arrays
    if weights is None is progress:
        found = brief.attempt(name, kernel, parameters, y, x, normalize, False)
        if found is not None:
            return found
    with np.errstate(all="ignore"):
        call = Call(kernel.at(parameters), {"Y": y, "X": x}, [("weights", weights)], progress, 1)
        values = _evaluate(call, name, normalize)[2]
        return call.result(values, 0 if values.ndim == 2 else None)


@np.errstate(all="ignore")
def at_queries_vjp(
    name: str,
    kernel: Kernel,
    parameters: Sequence[Any],
    arrays: tuple[ArrayLike, ArrayLike],
    given: ArrayLike,
    weights: ArrayLike | None,
    wanted: Wanted,
    normalize: bool = False,
) -> Cotangents:
    named = dict(zip("YX", arrays, strict=True))
    call = Call(kernel.at(parameters), named, [("weights", weights)], queries=1, cotangents=True)
    want = selection(wanted, 2 + len(parameters))
    (sums, moments, shifts, levels), constant, values = _evaluate(call, name, normalize)
    v = cotangent(given, call.shapes[0] if values.ndim == 2 else values.shape)
    v = v.reshape(len(v), 1) if v.ndim == 1 else v
    share = np.where((sums == 0) | np.isinf(sums), 0, 1 / sums)[:, None]

    def attempt(level: Level) -> Pullback:
        pullback, none = Pullback(call, level, want), 0 * shifts[0]
        if not len(v):
            return pullback
        if name == "field":
            pullback.add("value", v, none, constant)
        elif name == "force":
            pullback.add_moments(v, none, constant * call.length)
        elif name == "log_field":
            pullback.add("value", v * share, -shifts[0], ONE)
        else:  # the ratio P/S
            factor = call.length if name == "score" else -1 / call.length
            along = (v * moments * share).sum(1, keepdims=True) * share
            pullback.add_moments(v * share, -shifts[0], factor)
            pullback.add(AT_QUERIES[name][0], along, (shifts[1] - shifts[0]) - shifts[0], -factor)
        return pullback

    pullback = call.climb(attempt, levels)
    pulled = v.sum() if name == "log_field" else (v * values.reshape(v.shape)).sum()
    for k in np.flatnonzero(want[2:]).tolist() if normalize else ():
        pullback.totals[2 + k] -= float(call.mass(k + 1) / call.mass() * float(pulled))
    return picked(want, pullback.cotangents())


def _gram_call(kernel: Kernel, parameters: Any, x: Any, y: Any, **options: Any) -> Call:
    return Call(kernel.at(parameters), {"X": x, "Y": y}, [], **options)


def gram(
    kernel: Kernel, parameters: Sequence[Any], x: ArrayLike, y: ArrayLike, progress: Progress | None
) -> Any:
    if progress is None:
        found = brief.attempt("gram", kernel, parameters, x, y, False, False)
        if found is not None:
            return found
    with np.errstate(all="ignore"):
        return _stored(_gram_call(kernel, parameters, x, y, progress=progress))


def _stored(call: Call) -> Array:
    a, b = call.samples

    def attempt(level: Level) -> Array:
        out = space_for((len(a.x), len(b.x)), level[0])
        require_finite(level, call.run(level, a, b, "value", options=STORE, matrix=out).sums())
        return out.astype(call.dtype, copy=False)

    return call.climb(attempt)


@np.errstate(all="ignore")
def gram_vjp(
    kernel: Kernel, parameters: Any, x: ArrayLike, y: ArrayLike, given: ArrayLike, wanted: Wanted
) -> Cotangents:
    call = _gram_call(kernel, parameters, x, y, cotangents=True)
    want = selection(wanted, 2 + len(parameters))
    a, b = call.samples
    v = fitted(floats(("v",), (given,), exact=False)[1][0], (len(a.x), len(b.x)))

    def attempt(level: Level) -> list[Any]:
        pullback = Pullback(call, level, want)
        pullback.add("value", a.column, None, ONE, MATRIX, matrix=np.ascontiguousarray(v, level[0]))
        return pullback.cotangents()

    return picked(want, call.climb(attempt))


def _matrix(call: Call, given: ArrayLike) -> Array:
    w, n = floats(("W",), (given,), exact=False)[1][0], len(call.samples[1].x)
    require_one("W", w.ndim - 2)
    if w.ndim not in (1, 2) or len(w) != n:
        raise ValueError(f"W has shape {w.shape}; it needs a row for each of the {n} points of Y")
    return w


def _times(call: Call, a: Sample, b: Sample, w: Array) -> Array:
    """The Gram matrix of a and b, times w."""
    columns = w.reshape(len(w), -1)
    out = np.empty((len(a.x), columns.shape[1]), call.dtype)
    for start in range(0, columns.shape[1], _COLUMNS):
        part = slice(start, start + _COLUMNS)

        def attempt(level: Level, weighted: Sample = Sample(b.x, columns[:, part])) -> Array:  # noqa: B008
            left = weighted if call.same else a
            sums = call.run(level, left, weighted, "value", options=RIGHT * call.same).sums()
            require_finite(level, sums)
            return sums

        out[:, part] = call.climb(attempt)
    return out.reshape(len(a.x), *w.shape[1:])


@np.errstate(all="ignore")
def gram_matmul(
    kernel: Kernel, parameters: Any, x: ArrayLike, y: ArrayLike, w: ArrayLike, progress: Any
) -> Any:
    call = _gram_call(kernel, parameters, x, y, progress=progress)
    (a, b), matrix = call.samples, _matrix(call, by_rows({"Y": y, "W": w})[1])
    call.planned = len(a.x) * len(b.x) * -(-matrix.size // len(matrix) // _COLUMNS)
    return _times(call, a, b, matrix)


@np.errstate(all="ignore")
def gram_matmul_vjp(
    kernel: Kernel, parameters: Any, x: Any, y: Any, w: Any, given: Any, wanted: Wanted
) -> Cotangents:
    call = _gram_call(kernel, parameters, x, y, cotangents=True)
    want = selection(wanted, 3 + len(parameters))
    (a, b), matrix = call.samples, _matrix(call, by_rows({"Y": y, "W": w}, "W")[1])
    v = cotangent(given, (len(a.x), *matrix.shape[1:]))
    transposed = _times(call, b, a, v) if want[2] else None

    def attempt(level: Level) -> list[Any]:
        pullback = Pullback(call, level, want[:2] + want[3:])
        for u, b.weights in zip(*(m.reshape(len(m), -1).T for m in (v, matrix)), strict=True):
            pullback.add("value", u[:, None], None, ONE)
        return pullback.cotangents()

    first, second, *rest = call.climb(attempt)
    return picked(want, [first, second, transposed, *rest])
