"""The ladder of stages that a result climbs until its error is within the bound.

A stage tries one form in one arithmetic: that of the data, then float64, then double words with
series cut at 72 bits, then double words in full. Each is a C function
stage(count, x, y, parameters, values, excesses) -> flags, compiled when an input first needs it.
The last runs in Python, on integers, with as many digits as it takes.

The parameters are doubles. Where they vary from entry to entry, each has `STRIDE` of them.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from functools import cache, partial
from math import isfinite, nan
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ..compiler.callbacks import FAILED
from ..numbers.double_word import FULL, REDUCED
from ..numbers.lanes import DOUBLE, Format
from ..numbers.tracked import Tracked, data_bits, with_bits
from .definition import Definition
from .regions import Bound, Form, Region, evaluate

DOUBT, OUTSIDE = 1, 2
FATAL = OUTSIDE | FAILED
STRIDE = 2048 + 8  # the most entries in a tile, and a line more to spread over the cache's sets
_EXACT_BITS = (128, 320, 1280, 2560, 8192)


class Rung(NamedTuple):
    bits: int
    form: int

    def forms(self, region: Region) -> Sequence[Form]:
        return (region.wide if self.bits > DOUBLE.bits else region.forms)[self.form :][:1]


def rungs(formula: Definition, format: Format) -> list[Rung]:
    """The compiled stages, in order."""
    most = max(len(forms) for r in formula.regions for forms in (r.forms, r.wide))
    every = (
        Rung(bits, k)
        for bits in sorted({format.bits, DOUBLE.bits, REDUCED, FULL})
        for k in range(most)
    )
    return [rung for rung in every if any(map(rung.forms, formula.regions))]


def view(address: int, count: int, dtype: np.dtype[Any]) -> Any:
    memory = (ctypes.c_char * (count * dtype.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), dtype)


def exact_value(
    formula: Definition, format: Format, data: Sequence[float], *parameters: float
) -> float:
    """One result, with more digits until its error is within the bound."""
    bound, forms = Bound(format, 1, formula.nonnegative), attrgetter("wide")

    def attempt(x: list[Tracked], a: list[Tracked]) -> tuple[Any, ...]:
        data_bits.set(format.bits)
        return evaluate(formula.regions, forms, bound, x, a)

    found = []
    longest = max((x.bit_length() for x in data if isinstance(x, int)), default=0)
    enough = [bits for bits in _EXACT_BITS if bits >= longest]  # to hold the inputs unrounded
    # More digits cannot settle what an infinite input gives.
    for bits in enough if all(map(isfinite, data)) else enough[:1]:
        value, excess = with_bits(bits, attempt, data, parameters)
        found.append(format.round(value))
        if excess <= 0:
            return found[-1]
    # There is no estimate after a division by an exact zero; a result that still moves is noise.
    return found[-1] if found[-1] == found[-2:][0] else nan


def exact(formula: Definition, format: Format, count: int, *at: int, varying: bool = False) -> int:
    *inputs, values, excesses = (view(a, count, format.dtype) for a in (*at[:2], *at[3:]))
    gap = STRIDE if varying else 1
    numbers = view(at[2], len(formula.parameters) * gap - varying * (gap - count), DOUBLE.dtype)
    value: Callable[..., float] = cache(partial(exact_value, formula, format))
    for i in np.flatnonzero(~(excesses <= 0)):
        parameters = numbers[i * varying :: gap].tolist()
        values[i] = value(tuple(float(x[i]) for x in inputs[: len(formula.arrays)]), *parameters)
        excesses[i] = 0
    return 0
