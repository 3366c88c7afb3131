# Written by bregkit; do not edit. Digest of the lines below: 2e42833bf612b158b1a2
# mypy: ignore-errors
"""A kernel's scalar functions. Each combines a few means of k over pairs of points."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arguments.arrays import Array
from ..arguments.cotangents import Cotangents, Wanted
from ..numbers.big import Big
from ..numbers.lanes import DOUBLE, SINGLE
from . import brief, gradients
from .calls import Call, Progress, Target, Unfit
from .definitions import OBJECTIVES, Objective
from .gradients import COLUMNS, MOST_LOST, Move, PairSum
from .measures import POINT, measure, variety, whole
from .pullback import cotangent, picked, selection
from .radial import BITS, Kernel, Level, Setting
from .refinement import Difference, Refinement, Space, census, share
from .samples import Sample
from .scales import ONE, largest, logarithm, scaled
from .tiles import EXCLUDE_DIAGONAL, RIGHT


class Mean(NamedTuple):
    """A mean, below which it has lost digits, and its derivatives in each array and parameter."""

    value: Big
    floor: float
    moves: dict[int, list[Move]]


def _count(a: Sample, b: Sample, hollow: bool) -> Big:
    """The weight of all the pairs."""
    if not hollow or a.weights is None:
        return a.total * (b.total - int(hollow))
    u = whole(a.weights) if np.isfinite(a.weights).all() else None
    return a.total if u is None else Big(u.sum() ** 2 - u @ u, -2 * POINT, BITS)


def mean(
    call: Call,
    level: Level,
    slots: tuple[int, int],
    wanted: Sequence[bool],
    hollow: bool = False,
    target: Target | None = None,
    options: int = 0,
    count: Big | None = None,
) -> Mean:
    """The mean of k over two of the call's samples. `wanted` covers two arrays, then parameters.

    `count` is the weight of all the pairs, if these are only some of them.
    """
    a, b = (call.samples[slot] for slot in slots)
    hollow = hollow and a is b
    count, options = (
        _count(a, b, hollow) if count is None else count,
        options | EXCLUDE_DIAGONAL * hollow,
    )
    both = partial(call.both, level, a, b, shared=True, target=target)
    slope = "slope" if wanted[slots[0]] or wanted[slots[1]] else ""
    sums, moments = both("value", slope, options | RIGHT * wanted[slots[1]])
    moves: dict[int, list[Move]] = {slot: [] for slot in slots if wanted[slot]}
    sides = [*zip(slots, (a, b), strict=True)][: 1 + (slots[0] != slots[1])]
    for right, (slot, sample) in enumerate(sides):
        if wanted[slot]:
            pull = moments.moments(bool(right))[:, 0]
            pull = pull if sample.weights is None else sample.column * pull
            moves[slot].append((pull, moments.scale * call.length * (2 // len(sides)) / count))
    for k, want in enumerate(wanted[2:]):
        if want:
            change = both(f"value_by_{k}", "", options)[0].total
            moves[2 + k] = [(1.0, change * call.unit(k) / count)]
    return Mean(sums.total / count, call.floor(level, sums), moves)


def cancels(
    objective: Objective, means: list[Big], dtype: Any, neighbours: Callable[[], float]
) -> bool:
    """Whether means from float64 need more digits. Roundings average out over a point's
    neighbours, and an unbiased estimate is often near zero by chance."""
    excess: float = (
        objective.cancellation(means) - 8 - 8 * objective.hollow - 29 * (dtype == SINGLE.dtype)
    )
    return excess > 0 and excess > math.log2(max(1.0, neighbours()))


def _neighbours(call: Call, means: list[Big]) -> float:
    """Repeated points repeat their roundings, so they count once."""
    counts = (float(s.total * s.total) / np.square(s.column).sum() for s in call.samples)
    return float(min(*counts, *map(variety, call.points)) * share(means, call.setting.peak))


def _refined(call: Call, objective: Objective, means: list[Big], constant: Big) -> list[Big]:
    """The three means of a divergence, with as many digits as their combination needs."""
    x, y = (measure(p, s.weights) for p, s in zip(call.points, call.samples, strict=True))
    totals: list[Any] = [
        x.weights.sum(),
        y.weights.sum(),
        x.weights @ x.weights,
        y.weights @ y.weights,
    ]
    blocks = (x, y) if objective.hollow else Difference.of(x, y, totals, call.d)
    state = Refinement.of_divergence(
        *(objective, means, call.dtype, constant, call.setting),
        Space.around(np.vstack([x.points, y.points]), call.d),
        totals,
    ).counted(blocks.census if isinstance(blocks, Difference) else census(x, y))
    settings = [call.setting]
    return state.climbed(
        settings, lambda rung: state.part(rung, settings, blocks, blocks, 0, call.report)
    )


def _pair_sums(call: Call, objective: Objective, words: int) -> list[PairSum]:
    measures = [measure(p, s.weights) for p, s in zip(call.points, call.samples, strict=True)]

    def pair_sum(i: int, j: int) -> PairSum:
        (a, b), hollow = (measures[i], measures[j]), objective.hollow and i == j
        count = a.weights.sum() * b.weights.sum() - (a.weights @ a.weights if hollow else 0)
        return PairSum((a, b), (i, j), 1 / Big(count, 0, 64 * (words + 2)), (), hollow)

    return [pair_sum(*pair) for pair in objective.pairs]


def combined(moves: list[Move]) -> Move:
    """Their sum, with its factor kept apart."""
    top = max(abs(factor) * largest(part) for part, factor in moves)
    top = top if 0 < top < math.inf else ONE
    return reduce(iadd, (scaled(part, factor / top) for part, factor in moves)), top


def value_of(objective: Objective, means: list[Big], mass: Big | None, definite: bool) -> float:
    result = objective.of(means)
    if objective.logarithmic:
        value = logarithm(result * mass if mass is not None and len(means) == 1 else result)
    else:
        value = float(result if mass is None else result / mass)
    # Below zero, it is within its error of zero.
    return 0.0 if definite and objective.is_divergence and value < 0 else value


def weighed(
    objective: Objective, means: list[Big], moves: Sequence[Sequence[Move]], constant: Big
) -> list[Move]:
    """The objective's moves, from those of each mean. It has none if its samples are equal."""
    unequal = int(len(means) == 1 or means[0] is not means[1])
    return [
        (part, factor * c * unequal * (1 / v if objective.logarithmic else constant))
        for own, v, c in zip(moves, means, objective.coefficients, strict=True)
        for part, factor in own
    ]


def require_sound(means: list[Mean]) -> None:
    """Before the last level, a NaN or an infinity may be an overflow on the way."""
    arrays = [part for m in means for moves in m.moves.values() for part, _ in moves]
    numbers = [float(f) for m in means for k in m.moves if k > 1 for _, f in m.moves[k]]
    numbers += [abs(float(m.value)) for m in means]
    if not math.isfinite(sum(numbers) + sum(np.sum(part) for part in arrays)):
        raise Unfit


def needs_tails(objective: Objective, setting: Setting, constant: Big) -> bool:
    """Whether a mean that underflows may still show in the result."""
    return objective.logarithmic or not setting.loses_little(float(constant))


def evaluate(
    call: Call,
    objective: Objective,
    means_at: Callable[[Level], list[Mean]],
    wanted: Sequence[bool],
    mass: Big | None,
    definite: bool,
    refined: Callable[[list[Big], Big], list[Big]],
    pair_sums: Callable[[int], Sequence[PairSum]],
) -> tuple[Any, dict[int, Array]]:
    """The value and the gradients that are wanted. `mass` divides the kernel. `refined` gives the
    means more digits, and `pair_sums` says how to give their derivatives more."""
    constant, slots = ONE if mass is None else 1 / mass, np.flatnonzero(wanted).tolist()

    def derivatives(means: list[Mean], values: list[Big]) -> dict[int, Move]:
        moves = {slot: [m.moves.get(slot, ()) for m in means] for slot in slots}
        return {slot: combined(weighed(objective, values, moves[slot], constant)) for slot in slots}

    def cancelled(moves: dict[int, Move], room: float) -> list[int]:
        """`combined` leaves a sum as a share of its largest term, and ONE if it has none."""
        several = (slot for slot in slots if len(objective.pairs) > 1 and moves[slot][1] is not ONE)
        return [slot for slot in several if largest(moves[slot][0]) * room < 1]

    def attempt(level: Level) -> tuple[list[Mean], dict[int, Move]]:
        means = means_at(level)
        values = [m.value for m in means]
        if level[1]:
            return means, derivatives(means, values)
        require_sound(means)
        least = (min if objective.logarithmic else max)(abs(float(value)) for value in values)
        if least < max(m.floor for m in means) and needs_tails(objective, call.setting, constant):
            raise Unfit
        lost = objective.cancellation(values) if level[0] == SINGLE.dtype else 0
        if lost > 4 and lost > min(4 + math.log2(max(1.0, _neighbours(call, values))), 10):
            raise Unfit
        moves = derivatives(means, values)
        if level[0] == SINGLE.dtype and any(slot < 2 for slot in cancelled(moves, MOST_LOST)):
            raise Unfit
        return means, moves

    means, moves = call.climb(attempt)
    values = [m.value for m in means]
    neighbours = partial(_neighbours, call, values)
    if is_refined := cancels(objective, values, call.dtype, neighbours):
        values = refined(values, constant)
        moves = derivatives(means, values)
    room, doubtful = MOST_LOST * (1 if call.dtype == DOUBLE.dtype else 2**29), {}
    for slot in cancelled(moves, room):
        if slot < 2 and slot in cancelled(moves, room * max(1.0, neighbours()) ** 0.5):
            doubtful[slot] = ONE * 0
        elif slot > 1 and is_refined:
            # It may vanish altogether, as in an amplitude, so it gets the value's digits at most.
            doubtful[slot] = moves[slot][1] * objective.share(values)
    if is_refined and call.by_columns:
        doubtful[COLUMNS] = ONE * 0
    if doubtful and values[0] is not values[1]:
        moves |= gradients.refined(call, objective, pair_sums, constant, doubtful)
    if call.by_columns and COLUMNS in moves:
        call.by_columns(scaled(*moves[COLUMNS]))
    for slot in slots if mass is not None else ():
        if slot > 1:
            rate: Any = sum(objective.coefficients)
            rate = rate if objective.logarithmic else objective.of(values) * constant
            moves[slot] = combined([moves[slot], (-1.0, call.mass(slot - 1) / call.mass() * rate)])
    found = {slot: scaled(*moves[slot]) for slot in slots}
    return call.result(value_of(objective, values, mass, definite)), found


def _solve(
    name: str, call: Call, wanted: Sequence[bool], normalize: bool
) -> tuple[Any, dict[int, Array]]:
    objective = OBJECTIVES[name]
    if objective.hollow:
        for label, sample in zip(call.names, call.samples, strict=True):
            if np.count_nonzero(sample.column) < 2:
                raise ValueError(f"the unbiased estimate needs two samples in {label}, or more")
    sizes = [len(sample.x) for sample in call.samples]
    call.planned = sum(sizes[a] * sizes[b] for a, b in objective.pairs)
    mass = call.mass() if normalize and not objective.scale_free else None

    def means_at(level: Level) -> list[Mean]:
        return [mean(call, level, pair, wanted, objective.hollow) for pair in objective.pairs]

    more = partial(_refined, call, objective), partial(_pair_sums, call, objective)
    return evaluate(call, objective, means_at, wanted, mass, call.kernel.definite, *more)


def _call(kernel: Kernel, parameters: Any, arrays: Any, weights: Any, **options: Any) -> Call:
    names = ["weights"] if len(arrays) == 1 else ["x_weights", "y_weights"]
    named = dict(zip("XY", arrays, strict=False))
    return Call(kernel.at(parameters), named, [*zip(names, weights, strict=True)], **options)


def scalar(
    name: str,
    kernel: Kernel,
    parameters: Sequence[Any],
    arrays: Sequence[ArrayLike],
    weights: Sequence[ArrayLike | None],
    grad: bool,
    progress: Progress | None,
    normalize: bool = False,
) -> Any:
    if weights[0] is None is weights[-1] and progress is None:
        found = brief.attempt(name, kernel, parameters, arrays[0], arrays[-1], normalize, grad)
        if found is not None:
            return found
    with np.errstate(all="ignore"):
        call = _call(kernel, parameters, arrays, weights, progress=progress)
        value, found = _solve(name, call, (bool(grad), False), normalize)
        return (value, call.result(found[0], 0)) if grad else value


@np.errstate(all="ignore")
def scalar_vjp(
    name: str,
    kernel: Kernel,
    parameters: Sequence[Any],
    arrays: Sequence[ArrayLike],
    given: ArrayLike,
    weights: Sequence[ArrayLike | None],
    wanted: Wanted,
    normalize: bool = False,
) -> Cotangents:
    call, v = _call(kernel, parameters, arrays, weights, cotangents=True), cotangent(given, ())
    slots = [*range(len(arrays)), *range(2, 2 + len(parameters))]
    want = selection(wanted, len(slots))
    padded = [*want[: len(arrays)], *[False] * (2 - len(arrays)), *want[len(arrays) :]]
    found = _solve(name, call, padded, normalize)[1]
    return picked(
        want,
        [call.result(v * found[k], k if k < 2 else None) if k in found else None for k in slots],
    )
