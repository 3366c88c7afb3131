# Written by bregkit; do not edit. Digest of the lines below: a735fe4e2cbf1592f5e1
# mypy: ignore-errors
"""Cuts the Cholesky factorisations of a batch into tasks for the pool."""

from functools import cache, partial
from typing import Any

import numpy as np
from numba import types

from ..arguments.arrays import FORMATS, Array
from ..compiler.native import compiled
from ..cpu.board import wait
from ..cpu.pool import POOL, share
from ..cpu.tables import SHARED
from ..cpu.words import Word, lasting, routine
from ..numbers.lanes import Format
from .cholesky import Panel, Parts
from .stacks import ENTRY, WIDTH

_STACKED = 32  # the largest order at which the lanes hold different matrices
_ALONE = 160  # and at which one thread takes a whole matrix, however few there are
_FIELDS = "p p_step q q_step out count d n numbers parts slots span common waiter board"
_PIVOTS, _INVERSE, _PAIR = range(3)  # what is asked


def _write(
    format: Format, wide: bool, asked: int, address: Word, task: Word, scratch: Word, *_: Word
) -> int:
    """A unit is a matrix or a stack. Its steps are to factor each panel, then to solve for each.

    A task is `span` units; or, if threads work on one matrix in a `common` space, one step.
    """
    job, width = address.fields(_FIELDS.split()), WIDTH if wide else 1
    panels = (job.n + (width - 1)) // width
    factored, space = panels + job.d.at_most(1), scratch + (job.n + WIDTH) * ENTRY
    first, steps = task * job.span, factored if asked == _PIVOTS else factored + panels
    units = job.common.choose(1, (first + job.span).at_most(job.slots))
    for unit in units.upto(1, job.common.choose(0, first)):
        for step in job.common.choose(task + 1, steps).upto(1, job.common.choose(task, 0)):
            c = (step < factored).choose(step, step - factored)
            panel = Panel(format, wide, job, unit, job.common.choose(job.common, space), c)
            for _ in (step < factored).when():
                panel.factor(asked == _PAIR)
                if asked != _PAIR:
                    panel.pivots(asked == _PIVOTS)
            for _ in (factored < step + 1).when() if asked != _PIVOTS else ():
                (panel.solve if asked == _PAIR else panel.invert)(scratch)
    return 0


@cache
def _task(format: Format, wide: bool, asked: int) -> int:
    return routine(partial(_write, format, wide, asked), "cholesky", format.bits, wide, asked)


@cache
def _waiter() -> int:
    return lasting(compiled(wait, types.int64(*[types.int64] * 3)))


def factored(
    p: Array | None, q: Array, n: int, sign: float, skew: float, out: Array | None
) -> Parts:
    """Rows hold d entries of h, where d is n or 0, and then those of sign·P or sign·Q. One row
    serves for all. `skew` is the largest (Xᵢⱼ - Xⱼᵢ)²/XᵢᵢXⱼⱼ that is allowed.

    With no P, it is the divergence of Q from its own diagonal, and `out` may take Q⁻¹.
    """
    rows = [np.ascontiguousarray(x).reshape(len(x), -1) for x in (q if p is None else p, q)]
    count, d, wide = max(map(len, rows)), q[0].size - n * n, n > _STACKED
    asked = _PAIR if p is not None else _PIVOTS if out is None else _INVERSE
    task, width = _task(FORMATS[q.dtype], wide, asked), WIDTH if wide else 1
    panels, own = -(-n // width), (n + WIDTH) * ENTRY
    size = (1 + 3 * (panels + 1) * width * (panels + 4) // 2) * ENTRY
    numbers, strides = np.array([sign, skew]), [x.strides[0] * (len(x) > 1) for x in rows]

    def run(k: int, count: int, slots: int, tasks: int, scratch: int, *how: int) -> Array:
        parts = np.zeros((len(Parts._fields), slots, WIDTH))
        fields: list[Any] = []
        for x, stride in zip(rows, strides, strict=True):
            fields += x.ctypes.data + k * stride, stride
        inverse = 0 if out is None else out.ctypes.data + 8 * k * n * n
        fields += inverse, count, d, n, numbers, parts, slots, *how
        share(task, tasks, fields, scratch, alone=count * (n + 8) ** 3 < SHARED)
        return parts

    if n <= _ALONE or count >= 8:
        units, span = count if wide else -(-count // WIDTH), 4096 // (n + 2) ** 3 + 1
        parts = run(0, count, units, -(-units // span), own + size, span, 0, 0, 0)
        return Parts(*parts.sum(-1) if wide else parts.reshape(len(parts), -1)[:, :count])
    space, found = np.empty(size + 64, np.uint8), []
    start, steps = -space.ctypes.data % 64, panels + bool(d) + panels * (asked != _PIVOTS)
    for k in range(count):
        space[start : start + 8] = 0
        how = 1, space.ctypes.data + start, _waiter(), POOL.address
        found.append(run(k, 1, panels + 1, steps, own, *how).sum((1, 2)))
    return Parts(*np.transpose(found))
