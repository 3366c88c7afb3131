# Written by bregkit; do not edit. Digest of the lines below: bafec81974ad018b4d2c
# mypy: ignore-errors
"""The C functions by which a tile turns its distances into values of a kernel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from ..arguments.arrays import FORMATS
from ..compiler.native import TASK, array_of, as_floats, compiled, given
from ..cpu.board import ALONE
from ..cpu.pipeline import pipelined
from ..cpu.words import Word, lasting, routine
from ..formulas import driver
from ..formulas.formula import Formula
from ..formulas.regions import Region
from ..numbers.double_word import DoubleWord
from ..numbers.lanes import DOUBLE, Format, Lanes
from ..numbers.real import no
from ..numbers.tracked import Tracked, aligned, data_bits, working

_VECTORS = 2  # in one step of a quick stage: their chains of instructions overlap


class Profile(NamedTuple):
    """A function of r, as factor·exp(exponent).

    If it was found not to cancel, `quick` is its place among the results of the quick forms.
    Those cannot be evaluated at r = 0 if `limits` of the factor's last regions say so instead.
    """

    factor: Formula
    exponent: Formula
    quick: int | None = None
    limits: int = 0


def arguments(like: Any, parameters: Word, count: int) -> list[Tracked]:
    """Start a stage whose numbers are `like`; the parameters, in double words."""
    data_bits.set(like.rough.bits)
    working.set(like)
    lanes = like.rough.ir.type.count
    return [Tracked(DoubleWord((parameters + 8 * k).scalar(DOUBLE, lanes))) for k in range(count)]


def value_of(result: Any, like: Tracked, index: int = 0) -> Any:
    """A form's result with no error estimate; LLVM drops what only that needed."""
    return aligned(result[index] if isinstance(result, tuple) else result, like)[0].value


def quick(
    regions: Sequence[Region],
    profiles: Mapping[str, Profile],
    format: Format,
    names: Sequence[str],
    *words: Word,
) -> int:
    count, squares, parameters, *outs = words
    size, lanes = format.dtype.itemsize, _VECTORS * format.lanes
    numbers = arguments(
        squares.vector(format, lanes), parameters, len(profiles["value"].factor.parameters)
    )
    asked = [(name, out, k) for k, (name, out) in enumerate(zip(names, outs, strict=False)) if name]

    def at(start: Word, turn: Word) -> Word:
        return start + turn * (lanes * size)

    def body(loaded: Sequence[Lanes]) -> list[Lanes]:
        inputs, values = (s := Tracked(loaded[0]), *numbers), []
        pieces = [(piece.where(*inputs), piece.forms[0](*inputs)) for piece in regions]
        for name, _, moment in asked:
            profile = profiles[name]
            value = value_of(pieces[0][1], s, profile.quick or 0)
            for reached, results in pieces[1:]:
                value = value_of(results, s, profile.quick or 0).where(reached, value)
            for region in profile.factor.regions[::-1][: profile.limits]:
                limit = 0 if moment else region.forms[0](*inputs)  # a moment's other factor is 0
                value = value_of(limit, s).where(region.where(*inputs), value)
            values.append(value)
        return values

    def store(turn: Word, values: Sequence[Lanes]) -> None:
        for (_, out, _), value in zip(asked, values, strict=True):
            at(out, turn).store(value)

    def load(turn: Word) -> list[Lanes]:
        return [at(squares, turn).vector(format, lanes)]

    pipelined(count // lanes, load, body, store)
    return 0


def _equal(format: Format, count: Word, squares: Word, _: Word, out: Word, *__: Word) -> int:
    for at in (count * format.dtype.itemsize).upto(64):
        s: Lanes = (squares + at).vector(format, format.lanes)
        (out + at).store(s.like(0).where(no(s.equals(0)), 1))
    return 0


@cache
def same_label(dtype: np.dtype[Any]) -> int:
    """The source of the Kronecker delta."""
    stage = routine(partial(_equal, FORMATS[dtype]), "equal", dtype.name)
    return lasting(np.array([stage, 0]))


_COUNT: Any = None
_floats: Any = None


def climb(ladder: int, count: int, at: int, parameters: int, out: int, _: int) -> Any:
    x, values = numba.carray(_floats(at), count), numba.carray(_floats(out), count)
    numbers = to_fixed_tuple(numba.carray(as_floats(parameters), _COUNT), _COUNT)
    return driver.start(ladder, x, x, numbers, values, False, ALONE)


@cache
def climber(dtype: np.dtype[Any], count: int) -> int:
    function = given(climb, _COUNT=count, _floats=array_of(dtype))
    return lasting(compiled(function, TASK, dtype.name, count))
