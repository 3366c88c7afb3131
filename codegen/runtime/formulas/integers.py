"""A formula at integers that float64 would round, such as times in nanoseconds.

Any 64-bit integer is the sum of two floats, so the stages in double words can take it exactly.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..numbers.double_word import FULL
from ..numbers.lanes import DOUBLE
from . import loops
from .definition import Definition
from .stages import Rung, exact_value, rungs

_RUN = 1 << 16  # entries between two looks at signals


def double_words(x: Array) -> Array:
    """The rounded numbers, and then what the rounding left out."""
    if x.dtype == object:
        return np.array([x, [k - int(float(k)) if type(k) is int else 0 for k in x]], float)
    if x.dtype.kind == "f" or x.dtype.itemsize < 8:
        return np.stack([x, np.zeros(len(x))], dtype=float)
    tail = x & 0xFFFF
    head, tail = (x - tail).astype(float), tail.astype(float)
    high = head + tail
    return np.stack([high, tail - (high - head)])


@cache
def _stage(formula: Definition, rung: Rung) -> Any:
    return loops.native_on_double_words(formula, rung)


def _values(formula: Definition, arrays: Sequence[Array], given: Sequence[float]) -> Array:
    values, excesses = (np.full(len(arrays[0]), np.nan) for _ in range(2))
    words = [*map(double_words, arrays)]
    if all((abs(low) < 2**DOUBLE.bits).all() for _, low in words):  # or two words are too few
        buffers = words[0], words[-1], np.array(given, float), values, excesses
        for rung in rungs(formula, DOUBLE):
            if rung.bits == FULL and not (excesses <= 0).all():
                _stage(formula, rung).ctypes(len(values), *(x.ctypes.data for x in buffers))
    for i in np.flatnonzero(~(excesses <= 0)):
        values[i] = exact_value(formula, DOUBLE, [x.item(i) for x in arrays], *given)
    return values


def evaluate(formula: Definition, arrays: Sequence[Array], given: Sequence[float]) -> Array:
    """The result at each entry of arrays that broadcast, and are known to be in the domain."""
    arrays = np.broadcast_arrays(*arrays)
    result = np.empty(arrays[0].shape)
    for start in range(0, result.size, _RUN):
        run = slice(start, start + _RUN)
        result.reshape(-1)[run] = _values(formula, [x.flat[run] for x in arrays], given)
    return result
