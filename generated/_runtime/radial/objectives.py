# Written by bregkit; do not edit. Digest of the lines below: 4e7a9e2f7da182d0cb48
# mypy: ignore-errors
"""A kernel's scalar functions. Each combines a few means of k over pairs of points."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..big import Big
from ..cotangents import Cotangents, Wanted
from ..lanes import SINGLE
from ..pair import FULL
from . import brief, precise
from .calls import Call, Progress, Target, Unfit
from .definitions import OBJECTIVES, Objective
from .pullback import cotangent, picked, selection
from .radial import Kernel, Level
from .samples import Sample
from .scales import ONE, logarithm, scaled
from .tiles import HOLLOW, RIGHT

Move = tuple[Any, Big]  # an array or a float, times a number of any size
_FIRST_BITS = 192
_KEPT = 46  # the bits of a result that settle it, on the way through ever more digits


class Mean(NamedTuple):
    """A mean, below which it has lost digits, and its derivatives in each array and parameter."""

    value: Big
    floor: float
    moves: dict[int, list[Move]]


def _count(a: Sample, b: Sample, hollow: bool, like: Big = ONE) -> Big:
    """The weight of all the pairs."""
    if not hollow and like is ONE:
        return a.total * b.total
    if a.weights is None is b.weights:
        return like.like(len(a.x) * (len(b.x) - hollow))
    u, v = precise.exact_weights(a), precise.exact_weights(b)
    return like.like(sum(u) * sum(v) - hollow * sum(w * w for w in u))


def mean(
    call: Call,
    level: Level,
    slots: tuple[int, int],
    wanted: Sequence[bool],
    hollow: bool = False,
    target: Target | None = None,
    options: int = 0,
) -> Mean:
    """The mean of k over two of the call's samples. `wanted` covers two arrays, then parameters."""
    a, b = (call.samples[slot] for slot in slots)
    hollow = hollow and a is b
    count, options = _count(a, b, hollow), options | HOLLOW * hollow
    both = partial(call.both, level, a, b, shared=True, target=target)
    slope = "slope" if wanted[slots[0]] or wanted[slots[1]] else ""
    sums, moments = both("value", slope, options | RIGHT * wanted[slots[1]])
    moves: dict[int, list[Move]] = {slot: [] for slot in slots if wanted[slot]}
    for right, (slot, sample) in enumerate(zip(slots, (a, b), strict=True)):
        if wanted[slot]:
            pull = sample.column * moments.moments(bool(right))[:, 0]
            moves[slot].append((pull, moments.scale * call.length / count))
    for k, want in enumerate(wanted[2:]):
        if want:
            change = both(f"value_by_{k}", "", options)[0].total
            moves[2 + k] = [(1.0, change * call.unit(k) / count)]
    return Mean(sums.total / count, call.floor(level, sums), moves)


def _refined(call: Call, objective: Objective, means: list[Big]) -> list[Big]:
    """The three means of a divergence, with as many digits as their combination needs."""
    (x, y), best = call.samples, means
    if objective.hollow:
        pairs, spread = [(x, x), (y, y), (x, y)], 1.0
    else:  # with D = x - y, they are ⟨x, x⟩ and what ⟨D, D⟩ and ⟨x, D⟩ add to it
        gap, times = precise.difference(x, y)
        pairs = [(gap, gap), (x, gap)][: 1 + objective.logarithmic]
        spread = float(abs(gap.column).sum() / times)
        if not spread:
            return [means[0]] * 3
    bits, size = FULL, sum(len(a.x) * len(b.x) / (1 + (a is b)) for a, b in pairs)
    while bits == FULL or (size * bits <= precise.MOST_PAIRS * _FIRST_BITS and bits < 5000):
        one = Big(1, 0, 2 * bits + 128)
        found = [
            one.like(precise.total(call, a, b, bits, objective.hollow and a is b)) for a, b in pairs
        ]
        if objective.hollow:
            new = [t / _count(a, b, a is b, one) for t, (a, b) in zip(found, pairs, strict=True)]
        else:
            own, mixed = one.like(means[0]), found[-1] / times / x.total * objective.logarithmic
            new = [own, own - 2 * mixed + found[0] / (times * times), own - mixed]
        lost = objective.cancellation(new) + 2 * math.log2(min(spread, 1))
        best = best if math.isnan(lost) else new
        if lost + _KEPT <= bits + 2:
            break
        bits = _FIRST_BITS if bits == FULL else 3 * bits
    return best


def _averaged(call: Call, means: list[Big]) -> float:
    """Roundings average out over a point's neighbours: log₂ of how many it has."""
    points = min(float(s.total * s.total) / np.square(s.column).sum() for s in call.samples)
    share = float(max(map(abs, means))) / abs(call.setting.peak or math.inf)
    return math.log2(max(1.0, points * (share if 0 < share < 1 else 1)))


def _gathered(moves: list[Move]) -> Array:
    """The sum, scaled only at the end."""
    top = max(abs(factor) * float(np.abs(part).max()) for part, factor in moves)
    top = top if 0 < top < math.inf else ONE
    return scaled(sum(scaled(part, factor / top) for part, factor in moves), top)


def evaluate(
    call: Call,
    objective: Objective,
    means_at: Callable[[Level], list[Mean]],
    wanted: Sequence[bool],
    mass: Big | None,
    definite: bool,
    refined: Callable[[list[Big]], list[Big]] = list,
) -> tuple[Any, dict[int, Array]]:
    """The value and the gradients that are wanted. `mass` divides the kernel, and `refined` gives
    the means more digits."""
    constant = ONE if mass is None else 1 / mass

    def attempt(level: Level) -> tuple[list[Mean], float]:
        means = means_at(level)
        values = [m.value for m in means]
        lost = objective.cancellation(values)
        if level[1]:
            return means, lost
        sizes = [abs(float(value)) for value in values]
        least = min(sizes) if objective.logarithmic else max(sizes)
        underflowed = least < max(m.floor for m in means)
        underflowed = underflowed and (objective.logarithmic or constant > 1 << 12)
        arrays = [part for m in means for moves in m.moves.values() for part, _ in moves]
        numbers = [float(f) for m in means for k in m.moves if k > 1 for _, f in m.moves[k]]
        finite = math.isfinite(sum(sizes) + sum(numbers) + sum(np.sum(part) for part in arrays))
        cancelled = level[0] == SINGLE.dtype and lost > min(4 + _averaged(call, values), 10)
        if underflowed or cancelled or not finite:
            raise Unfit
        return means, lost

    means, lost = call.climb(attempt)
    values = [m.value for m in means]
    # An unbiased estimate is often near zero by chance.
    bearable = 8 + 8 * objective.hollow + 29 * (call.dtype == SINGLE.dtype)
    if lost > bearable and lost > bearable + _averaged(call, values):
        values = refined(values)
    result = objective.of(values)
    if objective.logarithmic:
        value = logarithm(result * mass if mass is not None and len(values) == 1 else result)
    else:
        result *= constant
        value = float(result)
    if definite and objective.is_divergence and value < 0:  # it is within its error of zero
        value = 0.0
    gradients = {}
    for slot in np.flatnonzero(wanted).tolist():
        moves = [
            (part, factor * c * (1 / v if objective.logarithmic else constant))
            for m, v, c in zip(means, values, objective.coefficients, strict=True)
            for part, factor in m.moves.get(slot, ())
        ]
        if slot > 1 and mass is not None:
            rate = sum(objective.coefficients) if objective.logarithmic else result
            moves.append((-1.0, call.mass(slot - 1) / call.mass() * rate))
        equal = len(values) > 1 and values[0] is values[1]  # the samples are one measure
        gradients[slot] = _gathered(moves) * (not equal)
    return call.result(value), gradients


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

    refined = partial(_refined, call, objective)
    return evaluate(call, objective, means_at, wanted, mass, call.kernel.definite, refined)


def _call(kernel: Kernel, parameters: Any, arrays: Any, weights: Any, progress: Any = None) -> Call:
    names = ["weights"] if len(arrays) == 1 else ["x_weights", "y_weights"]
    named = dict(zip("XY", arrays, strict=False))
    return Call(kernel.at(parameters), named, [*zip(names, weights, strict=True)], progress)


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
        call = _call(kernel, parameters, arrays, weights, progress)
        value, gradients = _solve(name, call, (bool(grad), False), normalize)
        return (value, call.result(gradients[0], 0)) if grad else value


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
    call, v = _call(kernel, parameters, arrays, weights), cotangent(given, ())
    slots = [*range(len(arrays)), *range(2, 2 + len(parameters))]
    want = selection(wanted, len(slots))
    padded = [*want[: len(arrays)], *[False] * (2 - len(arrays)), *want[len(arrays) :]]
    found = _solve(name, call, padded, normalize)[1]
    return picked(
        want,
        [call.result(v * found[k], k if k < 2 else None) if k in found else None for k in slots],
    )
