# Written by bregkit; do not edit. Digest of the lines below: 7d4c69dbaef7151cf230
# mypy: ignore-errors
"""Sums over all pairs with more digits, each with an estimate of its error.

A result is an array of Python's integers in units of 2**-point(words). Its last axis holds the
value and the error, so that the results for blocks of points add up exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from ..arguments.arrays import Array
from ..numbers.big import Big
from ..numbers.lanes import DOUBLE
from . import sweep
from .extended import DELTA, Extended
from .measures import POINT, Measure, whole
from .precise_tiles import dipoles, task, values
from .radial import Setting
from .scales import ours
from .tiles import EXCLUDE_DIAGONAL, SUMS, SYMMETRIC

MOST_WORDS = 8  # beyond them, Python's integers serve
_LITTLE_WORK = 1000  # pairs times coordinates: milliseconds on integers, so not worth compiling
_UNDERFLOW = 2.0**-1066  # what a term may lose to it

Report = Callable[[int, int], object]  # the pairs that are done, and all of one sum


class Function(NamedTuple):
    """A function of the distance between points that are first multiplied by 2ᵈᵒᵘᵇˡⁱⁿᵍˢ.

    A point takes `parts` times `d` columns: two parts add up to integers that no float holds.
    """

    entries: Extended
    parameters: Sequence[float]
    doublings: int
    d: int
    parts: int

    @staticmethod
    def of(setting: Setting | None, d: int, parts: int, profile: str = "value") -> Function:
        """A setting of None stands for classes."""
        if setting is None:
            return Function(DELTA, (), 0, d, parts)
        entries = setting.kernel.extended[profile]
        return Function(entries, setting.values, setting.doublings, d, parts)


def point(words: int) -> int:
    return POINT + 64 * words


def in_words(weights: Array, count: int) -> tuple[Array, int]:
    """Integers as sums of floats below 1, and the power of two that those lack."""
    rest = weights.tolist()
    top, words = max(map(abs, rest)).bit_length(), np.zeros((len(rest), count))
    for column in words.T:
        shifts = [max(w.bit_length() - 52, 0) for w in rest]
        heads = [w >> shift for w, shift in zip(rest, shifts, strict=True)]
        column[:] = np.ldexp(np.array(heads, float), np.array(shifts) - top)
        if not any(rest := [w - (h << s) for w, h, s in zip(rest, heads, shifts, strict=True)]):
            break
    return words, top


def _scaled(functions: Sequence[Function], points: Array) -> Array:
    doublings = [f.doublings for f in functions for _ in range(f.d * f.parts)]
    return np.ldexp(points, np.resize(doublings, points.shape[1]))  # type: ignore[no-any-return]


def _outputs(functions: Sequence[Function], moments: bool) -> int:
    return functions[0].d if moments else 2 * len(functions) - 1


def _compiled(
    functions: Sequence[Function], a: Measure, b: Measure, words: int, order: int, options: int,
    moments: bool, report: Report,
) -> Array:  # fmt: skip
    parts, (m, d) = tuple(f.parts for f in functions), a.points.shape
    summed, outs = 2 if order else max(words, 2), _outputs(functions, moments)
    work = task(dipoles, words, *parts, order) if order else task(values, words, parts, moments)
    given = [np.array([*f.parameters, 0.0]) for f in functions]
    sources = np.array(
        [
            [f.entries.values(words), x.ctypes.data, f.d, order and f.entries.steps(order)]
            for f, x in zip(functions, given, strict=True)
        ]
    )
    weights, top = in_words(b.weights, summed)
    y = np.hstack([_scaled(functions, b.points), weights])
    x = y if options & SYMMETRIC else _scaled(functions, a.points)
    columns, pairs = outs * (summed + 1), m * len(y)
    asked = sweep.entry(DOUBLE.dtype)[1], work, options | SUMS, sources.ctypes.data, 0, d
    space = sweep.in_slices(
        (*asked, 0, 0, 0, columns, 0, 0, 0),
        *(x, y, summed**2 * (64 + 4 * d)),
        lambda _, share: report(int(share * pairs), pairs),
    )
    found = space[sweep.HEAD :][: m * columns].reshape(m, outs, summed + 1)
    found[..., -1] += _UNDERFLOW * abs(weights[:, 0]).sum()
    return _exactly(found, top, words)


def _exactly(found: Array, top: int, words: int) -> Array:
    """From the words of each sum and its error, for weights that lack 2ᵗᵒᵖ."""
    sound = np.asarray(np.isfinite(found).all(-1))
    sums, errors = np.where(sound[..., None], found[..., :-1], 0), found[..., -1]
    exact: Array = np.stack([whole(sums).sum(-1), whole(np.where(sound, errors, DOUBLE.huge))], -1)
    return exact << top + point(words) - POINT


def _gaps(f: Function, x: Sequence[Big], y: Sequence[Big]) -> list[Big]:
    gaps, zero = [p - q for p, q in zip(x, y, strict=True)], x[0] * 0
    return [sum(gaps[c :: f.d], zero) * Big(1, f.doublings, zero.bits) for c in range(f.d)]


def _term(f: Function, x: Sequence[Big], y: Sequence[Big]) -> tuple[Big, Big]:
    """f and its error at the distance between two points."""
    square = sum((gap * gap for gap in _gaps(f, x, y)), x[0] * 0)
    value, error = f.entries.exactly(f.parameters, square)
    return ours(value), ours(error)


def _fixed(value: Big, error: Big, words: int) -> Array:
    if not abs(value) + error < inf:
        value, error = value.like(0), value.like(DOUBLE.huge)
    shifts = ((x.m, x.e + point(words)) for x in (value, error))
    fixed, doubt = (m << k if k > 0 else m >> -k for m, k in shifts)
    return np.array([fixed, doubt + 1], object)


def _big_rows(points: Array, bits: int) -> list[list[Big]]:
    return [[*map(Big(0, 0, bits).like, row)] for row in points.tolist()]


def _on_integers(
    functions: Sequence[Function], a: Measure, b: Measure, words: int, options: int, moments: bool,
    report: Report,
) -> Array:  # fmt: skip
    xs, ys = (_big_rows(s.points, 64 * (words + 1)) for s in (a, b))
    found = np.zeros((len(xs), _outputs(functions, moments), 2), object)
    cut = functions[0].d * functions[0].parts
    for i, x in enumerate(xs):
        for j, y in enumerate(
            ys[: i + (not options & EXCLUDE_DIAGONAL)] if options & SYMMETRIC else ys
        ):
            spans = zip(functions, (slice(cut), slice(cut, None)), strict=False)
            terms = [_term(f, x[span], y[span]) for f, span in spans]
            if terms[1:]:
                (p, p_error), (q, q_error) = terms
                terms.append((p * q, p_error * (abs(q) + q_error) + q_error * abs(p)))
            if moments:
                (p, error), gaps = terms[-1], _gaps(functions[0], x[:cut], y[:cut])
                terms = [(p * gap, error * abs(gap)) if gap.m else (gap, gap) for gap in gaps]
            weight = b.weights[j] * (1 + bool(options & SYMMETRIC and i != j))
            found[i] += [_fixed(*term, words) * [weight, abs(weight)] for term in terms]
        report((i + 1) * len(ys), len(xs) * len(ys))
    return found


def rows(
    functions: Sequence[Function], a: Measure, b: Measure, words: int, report: Report,
    options: int = 0, order: int = 0, moments: bool = False,
) -> Array:  # fmt: skip
    """Σⱼ wⱼ·f(rᵢⱼ) at [i, f], for each function and then, if they are two, for their product.

    With `order`, b holds dipoles. So does a, but at order 1 only their first points count. With
    the option SYMMETRIC, only the weighted total of the rows means anything. With `moments`, the
    result at [i, c] is the last of those sums with each term times δᵢⱼ in the coordinate c.
    """
    pairs = len(a.points) * len(b.points)
    report(0, pairs)
    if not pairs:
        return np.zeros((len(a.points), _outputs(functions, moments), 2), object)
    if not order and (words > MOST_WORDS or pairs * (a.points.shape[1] + 8) <= _LITTLE_WORK):
        return _on_integers(functions, a, b, words, options, moments, report)
    return _compiled(functions, a, b, words, order, options, moments, report)


def from_floats(sums: Array, top: int) -> Array:
    """Rows as one word gives them, from sums with the weights of `in_words`."""
    return _exactly(np.stack([sums, abs(sums) * 2.0**-DOUBLE.bits], -1), top, 1)


def weighed(weights: Array, found: Array) -> Array:
    """The weighted sum of rows of values and errors."""
    return np.stack([weights @ found[..., 0], abs(weights) @ found[..., 1]], -1, dtype=object)


def total(
    f: Function,
    a: Measure,
    b: Measure,
    words: int,
    report: Report,
    options: int = 0,
    order: int = 0,
) -> Array:
    """Σᵢⱼ uᵢ·wⱼ·f(rᵢⱼ)"""
    found: Array = weighed(a.weights, rows([f], a, b, words, report, options, order))[0]
    return found


def diagonal(f: Function, given: Measure, words: int) -> Array:
    """Each dipole against itself, on integers with all the bits that a float's range spans."""
    found = np.zeros(2, object)
    for ends, weight in zip(_big_rows(given.points, 1280), given.weights, strict=True):
        x, y = ends[: len(ends) // 2], ends[len(ends) // 2 :]
        (peak, first), (there, second) = _term(f, x, x), _term(f, x, y)
        found += _fixed(peak - there, first + second, words) * (2 * weight * weight)
    return found
