"""Sums over all pairs with more digits, each with an estimate of its error.

A result is an array of Python's integers in units of 2**-point(words). Its last axis holds the
value and the error, so that the results for blocks of points add up exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numba.core.cgutils import ir

from ..arrays import Array
from ..big import Big
from ..lanes import DOUBLE, Lanes, Slot
from ..real import no
from ..words import Word, routine
from . import sweep
from .expansion import number, words_of
from .extended import Extended
from .measures import POINT, Measure, whole
from .scales import ours
from .tiles import BLOCK_BYTES, HOLLOW, ROWS, SUMS, SYMMETRIC, Tile, each_tile

MOST_WORDS = 8  # beyond them, Python's integers serve
_FEW_PAIRS = 100  # these take less time on integers than a compilation does
_LANES, _VECTORS = DOUBLE.lanes, BLOCK_BYTES // 64
_DOUBTFUL = 2.0**-37  # a difference with this relative error is redone from its corners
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


def point(words: int) -> int:
    return POINT + 64 * words


def _load(at: Word, count: int) -> list[Lanes]:
    return [(at + 64 * k).vector(DOUBLE, _LANES) for k in range(count)]


def _store(at: Word, words: Sequence[Lanes]) -> None:
    for k, word in enumerate(words):
        (at + 64 * k).store(word)


class _Row:
    """One point of a tile against the points of the other block."""

    def __init__(self, tile: Tile, r: Word, words: int) -> None:
        self.tile, self.r, self.words = tile, r, words
        self.vectors, self.zero = (
            (tile.present + (_LANES - 1)) // _LANES,
            tile.vector(tile.y).like(0),
        )

    def own(self, channel: Word) -> Lanes:
        return (self.tile.x + channel * self.tile.job.stride + self.r * 8).scalar(DOUBLE, _LANES)

    def other(self, channel: Word, j: Word) -> Lanes:
        return self.tile.vector(self.tile.y + channel * self.tile.job.stride + j * 64)

    def counts(self, j: Word) -> Any:
        tile = self.tile
        places = self.zero.wrap(ir.VectorType(DOUBLE.scalar, _LANES)([*map(float, range(_LANES))]))
        own = (tile.asked(HOLLOW) * tile.diagonal).choose(tile.i + self.r - j * _LANES, -1)
        return no(self.other(tile.job.d, j).equals(0) | places.equals(own.number(DOUBLE, _LANES)))

    def square(self, out: Word, j: Word, starts: Sequence[Word], d: Word, parts: int) -> None:
        """Of the distance between the points in the channels from `starts` on."""
        square = number([self.zero], self.words).cell()
        for c in d.upto():
            gaps = [
                number([self.own(starts[0] + c + d * k)], self.words)
                - self.other(starts[1] + c + d * k, j)
                for k in range(parts)
            ]
            gap = sum(gaps[1:], gaps[0])
            square.set(gap.muladd(gap, square.get()))
        _store(out, words_of(square.get()))

    def add(self, out: int, words: int, term: Callable[[Word], tuple[Any, Lanes]]) -> None:
        """Add the weighted terms to this row's sum number `out`, and their errors to its error."""
        tile, job = self.tile, self.tile.job
        total, doubt = number([self.zero], words).cell(), Slot(self.zero)
        for j in self.vectors.upto():
            weight = number([self.other(job.d + k, j) for k in range(words)], words)
            (value, error), counts = term(j), self.counts(j)
            total.set(weight.muladd(value.where(counts, 0), total.get()))
            error = abs(value.rough).muladd(2.0 ** (1 - weight.bits), error)
            doubt.set(error.where(counts, 0).muladd(abs(weight.rough), doubt.get()))
        twice = tile.flag(tile.asked(SYMMETRIC) * tile.diagonal.equals(0))
        spill, first = job.d.reserve(64 * (words + 1)), out * (words + 1)
        _store(spill, [(x * 2).where(twice, x) for x in (*words_of(total.get()), doubt.get())])
        sums = [tile.left + job.stride * (2 * (first + k)) + self.r * 8 for k in range(words + 1)]
        for lane in Word(spill.builder, 8 * _LANES).upto(8):
            *old, doubted = (at.scalar(DOUBLE, _LANES) for at in sums)
            *new, more = ((spill + lane + 64 * k).scalar(DOUBLE, _LANES) for k in range(words + 1))
            found = [*words_of(number(old, words) + number(new, words)), doubted + more]
            for at, word in zip(sums, found, strict=True):
                (lone := job.d.reserve(64)).store(word)
                at.store(lone.vector(DOUBLE, 1))


def _each_row(words: int, address: Word, *blocks: Word) -> Iterator[_Row]:
    for tile in each_tile(DOUBLE, address, *blocks):
        for r in tile.height.at_most(ROWS).upto():
            yield _Row(tile, r, words)


def _read(at: Word, words: int, into: int) -> tuple[Any, Lanes]:
    *value, error = _load(at, words + 1)
    return number(value, into), error


def _values(words: int, parts: tuple[int, ...], address: Word, *blocks: Word) -> int:
    """Each row's sum of each function and, if they are two, of their product."""
    size, summed = 64 * (words + 1), max(words, 2)
    squares, *found = (address.reserve(size * _VECTORS) for _ in range(1 + len(parts)))

    def term(k: int, j: Word) -> tuple[Any, Lanes]:
        return _read(found[k] + j * size, words, summed)

    def both(j: Word) -> tuple[Any, Lanes]:
        (a, a_error), (b, b_error) = term(0, j), term(1, j)
        return a * b, a_error.muladd(abs(b.rough) + b_error, b_error * abs(a.rough))

    for row in _each_row(words, address, *blocks):
        start = address * 0
        for k, count in enumerate(parts):
            own = (row.tile.job.source + 32 * k).fields(["values", "parameters", "d"])
            for j in row.vectors.upto():
                row.square(squares + j * (64 * words), j, (start, start), own.d, count)
            own.values.call(row.vectors, squares, own.parameters, found[k])
            row.add(k, summed, partial(term, k))
            start = start + own.d * count
        if parts[1:]:
            row.add(2, summed, both)
    return 0


def _steps(row: _Row, j: Word, d: Word, parts: int) -> list[Lanes]:
    """The squared distance between two dipoles' first points, its differences, and their errors."""
    totals = [Slot(row.zero) for _ in range(7)]
    for c in d.upto():
        x, y = (
            [[read(c + d * (end * parts + k)) for k in range(parts)] for end in (0, 1)]
            for read in (row.own, partial(row.other, j=j))
        )
        gap, u, v = (
            sum((p - q for p, q in zip(a[1:], b[1:], strict=True)), a[0] - b[0])
            for a, b in ((x[0], y[0]), (x[1], x[0]), (y[1], y[0]))
        )
        factors = (gap, gap), (gap, u), (gap, v), (u, u), (v, v), (u, v), (abs(u), abs(v))
        for total, (a, b) in zip(totals, factors, strict=True):
            total.set(a.muladd(b, total.get()))
    square, along_u, along_v, uu, vv, uv, size = (total.get() for total in totals)
    r, u, v = square.sqrt(), uu.sqrt(), vv.sqrt()
    errors = [2 * u * (r + r + u), 2 * v * (r + r + v), 4 * size]
    return [square, along_u.muladd(2, uu), along_v.muladd(-2, vv), -2 * uv, *errors]


def _dipoles(words: int, parts: int, order: int, address: Word, *blocks: Word) -> int:
    """Each row's sum of second differences, or of first ones from its own first point."""
    steps, found = address.reserve(64 * 7 * _VECTORS), address.reserve(128 * _VECTORS)
    squares, corners = (address.reserve(4 * 64 * (words + 1)) for _ in range(2))
    ends = [*product(range(order), range(2))]

    def term(j: Word) -> tuple[Any, Lanes]:
        value, error = map(Slot, _load(found + j * 128, 2))
        doubtful = no(error.get() <= abs(value.get()) * _DOUBTFUL) & row.counts(j)
        doubtful = doubtful & no(error.get() < DOUBLE.tiny)
        for _ in doubtful.when(likely=False):
            for k, pair in enumerate(ends):
                starts = [own.d * (parts * end) for end in pair]
                row.square(squares + 64 * words * k, j, starts, own.d, parts)
            own.values.call(len(ends), squares, own.parameters, corners)
            total, doubt = number([row.zero], words), row.zero
            for k, pair in enumerate(ends):
                corner, more = _read(corners + 64 * (words + 1) * k, words, words)
                total, doubt = (
                    corner + total if sum(pair) % 2 == order % 2 else total - corner,
                    doubt + more,
                )
            nearest = sum(total.words[-2::-1], total.words[-1])
            doubt = abs(nearest).muladd(2.0**-52, doubt + doubt)
            better = doubtful & no(error.get() <= doubt)
            value.update(better, nearest)
            error.update(better, doubt)
        return number([value.get()], 2), error.get()

    for row in _each_row(words, address, *blocks):
        own = row.tile.job.source.fields(["values", "parameters", "d", "steps"])
        for j in row.vectors.upto():
            _store(steps + j * (64 * 7), _steps(row, j, own.d, parts))
        own.steps.call(row.vectors, steps, own.parameters, found)
        row.add(0, 2, term)
    return 0


@cache
def _task(write: Callable[..., int], *known: Any) -> int:
    return routine(partial(write, *known), "precise", write.__name__, known)


def _in_words(weights: Array, count: int) -> tuple[Array, int]:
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


def _compiled(
    functions: Sequence[Function], a: Measure, b: Measure, words: int, order: int, options: int,
    report: Report,
) -> Array:  # fmt: skip
    parts, (m, d) = tuple(f.parts for f in functions), a.points.shape
    summed, outs = 2 if order else max(words, 2), 2 * len(functions) - 1
    task = _task(_dipoles, words, *parts, order) if order else _task(_values, words, parts)
    given = [np.array([*f.parameters, 0.0]) for f in functions]
    sources = np.array(
        [
            [f.entries.values(words), x.ctypes.data, f.d, order and f.entries.steps(order)]
            for f, x in zip(functions, given, strict=True)
        ]
    )
    weights, top = _in_words(b.weights, summed)
    y = np.hstack([_scaled(functions, b.points), weights])
    x = y if options & SYMMETRIC else _scaled(functions, a.points)
    columns, pairs = outs * (summed + 1), m * len(y)
    asked = sweep.entry(DOUBLE.dtype)[1], task, options | SUMS, sources.ctypes.data, 0, d
    space = sweep.in_slices(
        (*asked, 0, 0, 0, columns, 0, 0),
        *(x, y, summed**2 * (64 + 4 * d)),
        lambda _, share: report(int(share * pairs), pairs),
    )
    found = space[sweep.HEAD :][: m * columns].reshape(m, outs, summed + 1)
    sound = np.isfinite(found).all(2)
    found[~sound] = 0
    errors = np.where(sound, found[..., -1] + _UNDERFLOW * abs(weights[:, 0]).sum(), DOUBLE.huge)
    return np.stack([whole(found[..., :-1]).sum(2), whole(errors)], 2) << top + point(words) - POINT


def _term(f: Function, x: Sequence[Big], y: Sequence[Big]) -> tuple[Big, Big]:
    """f and its error at the distance between two points."""
    gaps, zero = [p - q for p, q in zip(x, y, strict=True)], x[0] * 0
    whole_gaps = (sum(gaps[c :: f.d], zero) for c in range(f.d))
    square = sum((gap * gap for gap in whole_gaps), zero) * Big(1, 2 * f.doublings, zero.bits)
    value, error = f.entries.exactly(f.parameters, square)
    return ours(value), ours(error)


def _fixed(value: Big, error: Big, words: int) -> Array:
    if not abs(value) + error < inf:
        value, error = value.like(0), value.like(DOUBLE.huge)
    value, error = (
        x.m << k if (k := x.e + point(words)) > 0 else x.m >> -k for x in (value, error)
    )
    return np.array([value, error + 1], object)


def _big_rows(points: Array, bits: int) -> list[list[Big]]:
    return [[*map(Big(0, 0, bits).like, row)] for row in points.tolist()]


def _on_integers(
    functions: Sequence[Function], a: Measure, b: Measure, words: int, options: int, report: Report
) -> Array:
    xs, ys = (_big_rows(s.points, 64 * (words + 1)) for s in (a, b))
    found, cut = (
        np.zeros((len(xs), 2 * len(functions) - 1, 2), object),
        functions[0].d * functions[0].parts,
    )
    for i, x in enumerate(xs):
        for j, y in enumerate(ys[: i + (not options & HOLLOW)] if options & SYMMETRIC else ys):
            spans = zip(functions, (slice(cut), slice(cut, None)), strict=False)
            terms = [_term(f, x[span], y[span]) for f, span in spans]
            for (p, p_error), (q, q_error) in zip(terms[:1], terms[1:2], strict=False):
                terms.append((p * q, p_error * (abs(q) + q_error) + q_error * abs(p)))
            weight = b.weights[j] * (1 + bool(options & SYMMETRIC and i != j))
            found[i] += [_fixed(*term, words) * [weight, abs(weight)] for term in terms]
        report((i + 1) * len(ys), len(xs) * len(ys))
    return found


def rows(
    functions: Sequence[Function], a: Measure, b: Measure, words: int, report: Report,
    options: int = 0, order: int = 0,
) -> Array:  # fmt: skip
    """Σⱼ wⱼ·f(rᵢⱼ) at [i, f], for each function and then, if they are two, for their product.

    With `order`, b holds dipoles. So does a, but at order 1 only their first points count. With
    the option SYMMETRIC, only the weighted total of the rows means anything.
    """
    pairs = len(a.points) * len(b.points)
    report(0, pairs)
    if not pairs:
        return np.zeros((len(a.points), 2 * len(functions) - 1, 2), object)
    if not order and (words > MOST_WORDS or pairs <= _FEW_PAIRS):
        return _on_integers(functions, a, b, words, options, report)
    return _compiled(functions, a, b, words, order, options, report)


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


def diagonal(f: Function, dipoles: Measure, words: int) -> Array:
    """Each dipole against itself, on integers with all the bits that a float's range spans."""
    found = np.zeros(2, object)
    for ends, weight in zip(_big_rows(dipoles.points, 1280), dipoles.weights, strict=True):
        x, y = ends[: len(ends) // 2], ends[len(ends) // 2 :]
        (peak, first), (there, second) = _term(f, x, x), _term(f, x, y)
        found += _fixed(peak - there, first + second, words) * (2 * weight * weight)
    return found
