"""Gradients whose three means cancel, redone on the rungs of `refinement`.

Each mean is a sum of aᵢ·bⱼ·k(rᵢⱼ) with exact weights. Its derivative in a parameter is the same sum
of another profile, and those in the points are the moments of the slope. `precise` gives them as
integers with an error, so nothing is lost where the means meet.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..numbers.big import Big
from . import precise
from .calls import Call
from .definitions import Objective
from .measures import POINT, Measure, whole
from .precise import Function
from .radial import BITS
from .refinement import RUNGS, affordable
from .scales import ONE
from .tiles import EXCLUDE_DIAGONAL, SYMMETRIC

# Slots 0 and 1 are the arrays, and the parameters follow. This one is the logarithm of a factor
# that multiplies a column of both arrays.
COLUMNS = -1
MOST_LOST = 2.0**8  # by this factor, a gradient in floats may be smaller than that of one mean
Move = tuple[Any, Big]  # an array or a float, times a number of any size


class PairSum(NamedTuple):
    """A mean, as `factor` times the sum over two measures on the arrays in `slots`.

    A `target` multiplies k. Its coordinates follow those of the points.
    """

    measures: tuple[Measure, Measure]
    slots: tuple[int, int]
    factor: Big
    target: Sequence[Function] = ()
    exclude_diagonal: bool = False


def _rows(
    call: Call, mean: PairSum, profile: str, words: int, side: int = 0, moments: bool = False
) -> Array:
    """The terms of each point of one side, as (value, error) on the last axis."""
    (a, b), own = mean.measures[:: 1 - 2 * side], call.function(profile)
    options = (SYMMETRIC | EXCLUDE_DIAGONAL * mean.exclude_diagonal) * (a is b and not moments)
    if not mean.target:
        a, b = (Measure(m.points[:, : own.d * own.parts], m.weights) for m in (a, b))
    found = precise.rows([own, *mean.target], a, b, words, call.report, options, moments=moments)
    return (found if moments else found[:, -1:]) * _with_size(a.weights)[:, None]


def _with_size(x: Array) -> Array:
    """What multiplies a value, and what multiplies its error."""
    return np.stack([x, abs(x)], -1)


def _derivatives(call: Call, mean: PairSum, slot: int, words: int) -> list[Move]:
    """Of the sum alone, in units of the rung's fixed point."""
    if slot > 1:
        return [(_rows(call, mean, f"value_by_{slot - 2}", words).sum(0), call.unit(slot - 2))]
    (a, b), moves = mean.measures, []
    for side in range(1 + (a is not b)):
        if slot in (COLUMNS, mean.slots[side]):
            pull, unit = _rows(call, mean, "slope", words, side, True), call.length * (1 + (a is b))
            if slot == COLUMNS:  # a common shift changes nothing, so one point is the origin
                cut = call.points[0].shape[1]
                offsets = whole(mean.measures[side].points[:, :cut]) - whole(a.points[0, :cut])
                offsets = offsets.reshape(len(pull), -1, call.d).sum(1)
                pull, unit = (pull * _with_size(offsets)).sum(0), unit * Big(1, -POINT, BITS)
            moves.append((pull, unit))
    return moves


def _rate(call: Call, mean: PairSum, logarithmic: bool, words: int) -> tuple[Big, Big]:
    """What multiplies the derivative of a sum in that of the mean or of its logarithm, and the
    relative error of that."""
    unit = Big(1, -precise.point(words), 64 * (words + 2))
    if not logarithmic:
        return unit * mean.factor, unit.like(0)
    total, error = map(unit.like, _rows(call, mean, "value", words).sum((0, 1)))
    return 1 / total, error / abs(total)


def _added(parts: Sequence[tuple[Array, Big, Big]]) -> tuple[Move, Big]:
    """The sum of integers times factors that have relative errors, and its largest error."""
    low = min(factor.e for _, factor, _ in parts)
    value = error = np.zeros(1, object)
    doubt = ONE * 0
    for found, factor, relative in parts:
        times = factor.m << factor.e - low
        value, error = value + found[..., 0] * times, error + found[..., 1] * abs(times)
        doubt += abs(factor) * relative * abs(found[..., 0]).max()
    value[abs(value) <= error] = 0  # symmetry makes some entries vanish exactly
    top = abs(value).max()
    move = (value / (top or 1)).astype(float), Big(top, low, BITS)
    return move, doubt + Big(error.max(), low, BITS)


def refined(
    call: Call,
    objective: Objective,
    sums: Callable[[int], Sequence[PairSum]],
    constant: Big,
    doubtful: Mapping[int, Big],
) -> dict[int, Move]:
    """The derivatives in the `doubtful` slots, unless no rung does better than the floats did.

    Each slot comes with a size below which it needs no digits of its own. `sums` gives the three
    means for a number of words.
    """
    format, best, pending = FORMATS[call.dtype], {}, [*doubtful]
    constant = ONE if objective.logarithmic else constant
    tolerance, underflow = 2.0 ** -min(42, format.bits), format.tiny * 2.0 ** (14 - format.bits)
    for words in sorted({rung.words for rung in RUNGS} - {1}):
        if not pending or not affordable(words, sum(map(len, call.points))):
            break
        means = sums(words)
        rates = [_rate(call, mean, objective.logarithmic, words) for mean in means]
        for slot in [*pending]:
            parts = [
                (found, rate * unit * c, relative)
                for mean, c, (rate, relative) in zip(
                    means, objective.coefficients, rates, strict=True
                )
                for found, unit in _derivatives(call, mean, slot, words)
            ]
            (values, size), error = _added(parts)
            terms = max(abs(factor) * abs(found[..., 0]).max() for found, factor, _ in parts)
            size, error, terms = (x * constant for x in (size, error, terms))
            if error <= max(size, doubtful[slot]) * tolerance or error <= underflow:
                pending.remove(slot)
            if slot not in pending or error <= terms * 2.0**-53:
                best[slot] = _placed(call, slot, values), size
    return best


def _placed(call: Call, slot: int, values: Array) -> Array:
    """In the slot's shape. A measure has no row for a point without weight."""
    if slot not in (0, 1):
        return values if slot == COLUMNS else values.reshape(())
    counted = call.samples[slot].column[:, 0] != 0
    rows = np.zeros((len(counted), call.d))
    rows[counted] = values
    return rows
