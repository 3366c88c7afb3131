# Written by bregkit; do not edit. Digest of the lines below: efc3b0efad86af522e46
# mypy: ignore-errors
"""Runs a slow stage on the doubtful entries alone, so that none of its lanes is idle."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils

from ..compiler.native import ADDRESS, pointer, reserve
from ..numbers.lanes import Format
from .memory import least, steps

_RUN = 512  # entries that are packed at once


def packed(stage: Callable[..., None], format: Format, builder: Any, *at: Any) -> None:
    """Write calls of stage(count, x, y, parameters, values, excesses), which skips good lanes."""
    count, x, y, parameters, values, excesses = at
    size, zero = ADDRESS(format.dtype.itemsize), ADDRESS(0)
    places, *copies = (reserve(builder, 8 * _RUN) for _ in range(5))

    def entry(address: Any, i: Any, kind: Any = format.scalar) -> Any:
        return builder.gep(pointer(builder, address, kind), [i])

    def copy(source: Any, target: Any) -> None:
        builder.store(builder.load(source, align=1), target, align=1)

    with steps(builder, zero, count, _RUN) as (start, _):
        arrays = [builder.add(a, builder.mul(start, size)) for a in (x, y, values, excesses)]
        run = least(builder, builder.sub(count, start), ADDRESS(_RUN))
        found = cgutils.alloca_once_value(builder, zero)
        with steps(builder, zero, run, 1) as (i, _):  # with no branch, as none could be predicted
            builder.store(i, entry(places, k := builder.load(found), ADDRESS))
            excess = builder.load(entry(arrays[3], i), align=1)
            doubtful = builder.fcmp_unordered(">", excess, format.scalar(0))
            builder.store(builder.add(k, builder.zext(doubtful, ADDRESS)), found)
        kept = builder.load(found)
        few = builder.icmp_signed("<", builder.mul(kept, ADDRESS(8)), builder.mul(run, ADDRESS(7)))
        moved = builder.select(few, kept, zero)
        with steps(builder, zero, moved, 1) as (k, _):
            for array, dense in zip(arrays, copies, strict=True):
                copy(entry(array, builder.load(entry(places, k, ADDRESS))), entry(dense, k))
        a, b, *results = (builder.select(few, *pair) for pair in zip(copies, arrays, strict=True))
        stage(builder.select(few, kept, run), a, b, parameters, *results)
        with steps(builder, zero, moved, 1) as (k, _):
            for array, dense in zip(arrays[2:], copies[2:], strict=True):
                copy(entry(dense, k), entry(array, builder.load(entry(places, k, ADDRESS))))
