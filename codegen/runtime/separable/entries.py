"""A formula at each entry, and in the same pass what is done with it while it is in the cache."""

from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..arguments.parameters import varies
from ..arguments.results import space_for
from ..formulas.driver import TILE
from ..formulas.formula import Formula, Given
from ..numbers.real import no
from .bands import MASKED, NUMBER, ROW, UNUSED
from .plans import Plan
from .tasks import Task


def _weigh(task: Task, x: Any, y: Any, v: Any, out: Any, shared: bool, inspects: bool) -> None:
    """If `shared`, v has one number for each stretch of a row; the job's step is their length."""
    rows, (values, excesses, *_) = task.rows, task.buffers
    size, length = task.format.dtype.itemsize, task.field("step")
    length = (rows.wide & (length > 0)).choose(length, rows.count)
    # One stretch is scaled in place. Many would wait for each other's masked stores.
    values, place = (length < rows.count).choose(values, out), v.cell()
    task.climb("own", rows, x, y, values, excesses)
    lost = rows.slot(False)
    for start in rows.count.upto(length):
        one = rows.shared(place.get()) if shared else None
        place.set(place.get() + size)
        found, target = values + start * size, out + start * size
        for at in replace(rows, count=length).each():
            weight, value = one or at[v], at[found]
            is_infinite = abs(value).equals(inf)
            at[target] = (weight * value).where(no(weight.equals(0) & is_infinite), 0)
            if inspects:
                lost.set(lost.get() | is_infinite)
    _flag(task, lost)


def _flag(task: Task, lost: Any) -> None:
    for _ in lost.get().when(likely=False):
        task.flag(MASKED)


def _inspect(task: Task, x: Any, y: Any, _: Any, out: Any) -> None:
    rows, lost = task.rows, task.rows.slot(False)
    task.climb("own", rows, x, y, out, task.buffers[0])
    for at in rows.each():
        lost.set(lost.get() | abs(at[out]).equals(inf))
    _flag(task, lost)


@lru_cache(maxsize=1024)
def _plan(formula: Formula, dtype: Any, given: Given, task: Any, y: int, v: int) -> Plan:
    return Plan(FORMATS[dtype], task, (ROW, y, v, ROW), {"own": formula}, given, {}, {})


def _run(work: Plan, x: Array, y: Array, v: Array, by_row: bool) -> tuple[Array, int]:
    """Rows matter only if v has a number for each; so they are joined or cut to suit the cache."""
    out, n, flags = space_for(x.shape, x.dtype), x.shape[-1] if x.ndim else 1, 0
    if not x.size:
        return out, 0
    short = n < TILE // 4 and x.flags.c_contiguous and y.flags.c_contiguous
    n = x.size if short and not by_row else n
    shape = 1, x.size // n, n
    v = v.reshape(1, -1, 1 if by_row else n) if v.ndim else _everywhere(v)
    whole = [x.reshape(shape), y.reshape(shape), v, out.reshape(shape)]
    if n > 2 * TILE:
        end, whole = n - n % TILE, [np.broadcast_to(a, shape) for a in whole]
        flags = work.fill([a[0, :, :end].reshape(-1, end // TILE, TILE) for a in whole], 0)
        whole = [a[..., end:] for a in whole]
    elif short and by_row and (end := shape[1] - shape[1] % (TILE // n)):
        joined = (
            np.ascontiguousarray(a[0, :end]).reshape(1, end // (TILE // n), -1) for a in whole
        )
        flags, whole = work.fill([*joined], n), [a[:, end:] for a in whole]
    flags |= whole[0].size and work.fill(whole, 0)
    if flags & ~MASKED:
        formula = work.ladders["own"].formula
        formula.refuse(formula.arrays, (x, y), tuple(work.parameters.tolist()))
    return out, flags


def _everywhere(v: Array) -> Array:
    """A job takes its shape from x, and only the strides from v."""
    return np.ndarray((1, 1, 1), v.dtype, v, 0, (0, 0, 0))


def weighed(formula: Formula, given: Given, v: Array, x: Array, y: Array | None = None) -> Array:
    """v·f(x, y), where a weight of zero wins over an infinite value; v broadcasts against x."""
    return weighed_and_inspected(formula, given, v, x, y, False)[0]


def weighed_and_inspected(
    formula: Formula,
    given: Given,
    v: Array,
    x: Array,
    y: Array | None = None,
    inspects: bool = True,
) -> tuple[Array, bool]:
    """Also whether f is infinite anywhere, if it `inspects`; that takes up to a tenth longer."""
    if varies(given):  # no task loads parameters for each entry
        values = formula.apply((x,) if y is None else (x, y), given, -1, False)
        found = np.asarray(v * values, x.dtype)
        np.copyto(found, 0, where=(v == 0) & (is_infinite := np.isinf(values)))
        return found, bool(is_infinite.any())
    if v.size and (v.size == 1 or not any(v.strides)):
        v = np.array(v.flat[0])
    by_row = v.ndim > 0 and v.shape[-1] == 1 < x.shape[-1]
    if v.ndim and v.shape != (shape := (*x.shape[:-1], 1) if by_row else x.shape):
        v = np.broadcast_to(v, shape)
    shared = by_row or not v.ndim
    task = _weigh, shared, inspects
    work = _plan(
        formula, x.dtype, given, task, UNUSED if y is None else ROW, NUMBER if shared else ROW
    )
    found, flags = _run(work, x, x if y is None else y, v, by_row)
    return found, bool(flags)


def inspected(formula: Formula, given: Given, x: Array, y: Array) -> tuple[Array, bool]:
    """f(x, y), and whether any of it is infinite."""
    work = _plan(formula, x.dtype, given, (_inspect,), ROW * (len(formula.arrays) - 1), UNUSED)
    result, flags = _run(work, x, y, np.zeros((), x.dtype), False)
    return result, bool(flags)
