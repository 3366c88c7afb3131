# Written by bregkit; do not edit. Digest of the lines below: 08b68a6f32db97e3018a
# mypy: ignore-errors
"""Divergences and mutual information whose three means cancel, redone with ever more digits.

Each is a function of one of its means, of the Euclidean form E, and of a cross term B: the means
are that one, that one plus 2B + E, and that one plus B. E and B are summed directly.

The sums come in parts, one for each pair of blocks of points, that add up exactly. On NumPy arrays
there is one block; `bregkit.dask` makes a task of each part.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..numbers.big import Big
from ..numbers.lanes import DOUBLE
from . import precise, wide
from .definitions import Objective
from .expansion import WORD_BITS
from .extended import POLYNOMIALS
from .measures import Matching, Measure, groups, matched, merged
from .precise import MOST_WORDS, Function, Report
from .radial import Setting
from .tiles import EXCLUDE_DIAGONAL, SYMMETRIC

_EXACT = 8192  # bits, in which the sums are combined
_MOST_POINTS = 160  # for Python's integers, which take milliseconds a pair
_CORNER_WORDS = 4


class Rung(NamedTuple):
    """With `dipoles`, samples that are nearly equal go by differences over matched pairs."""

    words: int
    dipoles: bool = False


RUNGS = Rung(1), Rung(2, True), Rung(4), Rung(MOST_WORDS, True), Rung(MOST_WORDS), Rung(40)


def affordable(words: int, points: int) -> bool:
    return bool(words <= MOST_WORDS or points <= _MOST_POINTS)


class Space(NamedTuple):
    """Points of `parts` times `d` columns, no two more than 2ᵈᵒᵘᵇˡⁱⁿᵍˢ apart."""

    d: int
    parts: int
    doublings: int

    @staticmethod
    def around(points: Array, d: int) -> Space:
        halves = np.ptp(points.astype(float) / 2, 0).reshape(-1, d).sum(0)
        radius = math.hypot(*halves) or 2.0**-1074
        return Space(d, points.shape[1] // d, math.frexp(min(radius, 1e308))[1] + 1)


class Difference(NamedTuple):
    """A block of the sample x, and of x - y times both total weights, whole and as dipoles."""

    own: Measure
    whole: Measure
    matching: Matching

    @staticmethod
    def of(x: Measure, y: Measure, totals: Sequence[int], d: int) -> Difference:
        whole = merged(x.times(totals[1]), y.times(-totals[0]))
        return Difference(x, whole, matched(whole, d))

    @property
    def census(self) -> Array:
        return np.array([*census(self.whole)[:-1], self.matching.lone], object)


def census(*measures: Measure) -> Array:
    """The points, the sums of their weights' sizes and squares, and those that have no match."""
    weights = np.concatenate([m.weights for m in measures])
    return np.array([len(weights), abs(weights).sum(), weights @ weights, len(weights)], object)


def share(means: Sequence[Big], peak: float) -> float:
    """Of all points, those that are neighbours of one."""
    found = float(max(map(abs, means))) / abs(peak or math.inf)
    return found if 0 < found < 1 else 1.0


def conditionals(joint: Measure, columns: int) -> set[Any]:
    """Two at most of the distributions that the target has at the points in the first columns."""
    found: set[Any] = set()
    order, starts = groups(joint.points[:, :columns])
    for start, stop in pairwise([*starts, None]):
        targets, weights = (
            x[order[start:stop]] for x in (joint.points[:, columns:], joint.weights)
        )
        shares = weights // math.gcd(*weights)
        found.add(frozenset(zip(map(tuple, targets.tolist()), shares, strict=True)))
        if len(found) > 1:
            break
    return found


@dataclass(frozen=True)
class _Estimate:
    value: Big
    error: Big

    @staticmethod
    def of(value: Any, error: Any = 0) -> _Estimate:
        return _Estimate(*map(Big(0, 0, _EXACT).like, (value, error)))

    def __add__(self, other: _Estimate) -> _Estimate:
        return _Estimate(self.value + other.value, self.error + other.error)

    def __sub__(self, other: _Estimate) -> _Estimate:
        return _Estimate(self.value - other.value, self.error + other.error)

    def __mul__(self, other: _Estimate) -> _Estimate:
        error = self.error * (abs(other.value) + other.error) + other.error * abs(self.value)
        return _Estimate(self.value * other.value, error)


class _Kernel(NamedTuple):
    """offset + scale·function"""

    function: Function
    offset: _Estimate
    scale: _Estimate


@dataclass(frozen=True)
class Refinement:
    """How far the means have come. It holds no kernel, so that it can travel between tasks.

    `totals` are those of the samples' weights, and for the unbiased estimate also of their
    squares. `constant` multiplies the result. `peak` is k(0).
    """

    objective: Objective
    means: list[Big]
    dtype: np.dtype[Any]
    constant: Big
    spaces: Sequence[Space]
    totals: Sequence[int]
    peak: float
    strict: bool = False  # the result cannot be 0 unless the samples are equal
    census: Any = None
    settled: bool = False

    @staticmethod
    def of_divergence(
        objective: Objective, means: list[Big], dtype: Any, constant: Big, setting: Setting,
        space: Space, totals: Sequence[int],
    ) -> Refinement:  # fmt: skip
        strict = setting.kernel.definite and not objective.hollow
        return Refinement(objective, means, dtype, constant, [space], totals, setting.peak, strict)

    @staticmethod
    def needless(objective: Objective, means: list[Big]) -> Refinement:
        return Refinement(objective, means, DOUBLE.dtype, means[0], (), (), 0, settled=True)

    def counted(self, census: Any) -> Refinement:
        """If no point is left, the two measures are one, and so are their means."""
        if self.settled or census[0]:
            return replace(self, census=census)
        return replace(self, means=self.means[:1] * 3, settled=True)

    @property
    def close(self) -> bool:
        """Whether the samples are nearly equal, and large enough to be worth a compilation."""
        return bool(self.census[3] * 8 <= self.census[0] > 10)

    def is_wide(self, rung: Rung, settings: Sequence[Setting | None]) -> bool:
        """Whether this rung sums a polynomial in place of a kernel."""
        return any(k.function.entries in POLYNOMIALS for k in self._kernels(rung, settings))

    def takes(self, rung: Rung, settings: Sequence[Setting | None]) -> bool:
        if self.settled:
            return False
        if rung.words == 1:  # floats gain nothing on the first pass, unless a constant is gone
            return not self.close and (self.is_wide(rung, settings) or not self.means)
        return affordable(rung.words, self.census[0]) and (
            self.close or rung != Rung(MOST_WORDS, True)
        )

    def _kernels(self, rung: Rung, settings: Sequence[Setting | None]) -> list[_Kernel]:
        """A setting of None stands for classes."""
        words = max(rung.words, _CORNER_WORDS * (rung.dipoles and self.close))
        found, plain = [], (_Estimate.of(0), _Estimate.of(1))
        for setting, (d, parts, doublings) in zip(settings, self.spaces, strict=True):
            fit = setting and words <= MOST_WORDS and wide.fitted(setting, doublings)
            if fit and abs(fit.fall) * fit.error < abs(fit.peak) * 2.0 ** (-4 - WORD_BITS * words):
                # Unlike roundings, the fit's errors do not average out.
                given = [fit.power, fit.error * self.census[0], *fit.coefficients]
                function = Function(POLYNOMIALS[fit.power != 1], given, -doublings, d, parts)
                found.append(_Kernel(function, _Estimate.of(fit.peak), _Estimate.of(fit.fall)))
            else:
                found.append(_Kernel(Function.of(setting, d, parts), *plain))
        return found

    def part(self, rung: Rung, settings: Any, a: Any, b: Any, side: int, report: Report) -> Array:
        """Of a divergence. `side` is 1 if b is a later block than a, and -1 if an earlier one."""
        sums = self._of_samples if self.objective.hollow else self._of_differences
        return sums(rung, settings, a, b, side, report)

    def _of_differences(
        self, rung: Rung, settings: Any, a: Difference, b: Difference, side: int, report: Report
    ) -> Array:
        """The parts of E and of -B."""
        [(f, _, _)], found = self._kernels(rung, settings), np.zeros((2, 2), object)
        options = SYMMETRIC * (side == 0)

        def total(x: Measure, y: Measure, words: int, options: int = 0, order: int = 0) -> Array:
            shift = precise.point(max(rung.words, _CORNER_WORDS)) - precise.point(words)
            return precise.total(f, x, y, words, report, options, order) << shift

        if not (rung.dipoles and self.close):
            if side >= 0:
                found[0] = total(a.whole, b.whole, rung.words, options) * (1 + side)
            if self.objective.logarithmic:
                found[1] = total(a.own, b.whole, rung.words)
            return found
        (first, left, _), (second, right, _) = a.matching, b.matching
        corners, exact = max(rung.words, _CORNER_WORDS), side == 0 and rung.words > _CORNER_WORDS
        if side >= 0:
            found[0] = total(first, second, corners, options | EXCLUDE_DIAGONAL * exact, 2) * (
                1 + side
            )
        if exact:  # these terms alone take as many digits as the steps are small
            found[0] += precise.diagonal(f, first, corners)
        words = corners if self.census[3] else rung.words
        if len(left.points):  # with D = dipoles + rest, what is left is ⟨rest, 2D - rest⟩
            found[0] += total(left, merged(b.whole.times(2), right.times(-1)), words)
        if self.objective.logarithmic:
            still = Measure(np.tile(a.own.points, 2), a.own.weights)
            found[1] = total(still, second, corners, order=1) + total(a.own, right, words)
        return found

    def _of_samples(
        self, rung: Rung, settings: Any, a: Any, b: Any, side: int, report: Report
    ) -> Array:
        """For blocks of both samples, the parts of the three sums of the unbiased estimate."""
        [(f, _, _)], found = self._kernels(rung, settings), np.zeros((3, 2), object)
        for k in (0, 1) if side >= 0 else ():
            options = 0 if side else SYMMETRIC | EXCLUDE_DIAGONAL
            found[k] = precise.total(f, a[k], b[k], rung.words, report, options) * (1 + side)
        found[2] = precise.total(f, a[0], b[1], rung.words, report)
        return found << precise.point(max(rung.words, _CORNER_WORDS)) - precise.point(rung.words)

    def of_rows(self, rung: Rung, settings: Any, a: Measure, b: Measure, report: Report) -> Array:
        """For mutual information, the parts of the row sums of K, L and K⊙L."""
        functions = [kernel.function for kernel in self._kernels(rung, settings)]
        return precise.rows(functions, a, b, rung.words, report)

    @staticmethod
    def over_rows(a: Measure, rows: Array) -> Array:
        """From whole row sums, the parts of their totals and of that of K's times L's."""
        (k, k_error), (t, t_error) = rows[:, 0].T, rows[:, 1].T
        crossed = np.stack([k * t, k_error * (abs(t) + t_error) + t_error * abs(k)], 1)
        return precise.weighed(a.weights, np.concatenate([rows, crossed[:, None]], 1))

    def _forms(self, rung: Rung, kernels: list[_Kernel], found: Array) -> list[_Estimate]:
        """The mean that the others are measured from, E and B."""

        def mean(k: int, count: int, point: int) -> _Estimate:
            return _Estimate(*(Big(x, -point, _EXACT) / count for x in found[k]))

        if len(kernels) == 2:
            [w], point = self.totals, precise.point(rung.words)
            k, t, joint = (mean(k, w * w, point) for k in range(3))
            cross, (first, second) = mean(3, w**3, 2 * point) - k * t, kernels
            own = (first.offset + first.scale * k) * (second.offset + second.scale * t)
            scale = first.scale * second.scale
            return [own, (joint - k * t - cross - cross) * scale, cross * scale]
        (u, v, *squares), scale = self.totals, kernels[0].scale
        own, point = _Estimate.of(self.means[0]), precise.point(max(rung.words, _CORNER_WORDS))
        if self.objective.hollow:
            x, y, mixed = map(
                mean, range(3), (u * u - squares[0], v * v - squares[1], u * v), [point] * 3
            )
            return [own, (x + y - mixed - mixed) * scale, _Estimate.of(0)]
        return [own, mean(0, (u * v) ** 2, point) * scale, mean(1, -u * u * v, point) * scale]

    def judged(self, rung: Rung, settings: Any, found: Array) -> Refinement:
        """After a rung, from the sum of its parts."""
        kernels, format = self._kernels(rung, settings), FORMATS[self.dtype]
        own, euclidean, cross = self._forms(rung, kernels, found)
        # Each is a new object, since the same one twice stands for equal samples.
        means = [(own.value + x) * 1 for x in (0, 2 * cross.value + euclidean.value, cross.value)]
        means = [means[1], means[0], means[2]] if len(kernels) == 2 else means
        result, unit = euclidean, 1 / own.value.like(self.constant)
        if self.objective.logarithmic:
            result, unit = euclidean * own - cross * cross, means[2] * means[2]
        count, size, squares, _ = self.census
        neighbours = size * size / squares * share(means, self.peak)
        error = result.error / max(1.0, neighbours)  # roundings average out
        floor = unit * format.tiny * 2.0 ** (14 - format.bits)
        if error <= abs(result.value) * 2.0 ** -min(46, format.bits + 4) or error <= floor:
            return replace(self, means=means, settled=True)
        # Counts, and polynomials of whole numbers, can cancel altogether.
        last = rung == RUNGS[-1] or (rung == RUNGS[-2] and count > _MOST_POINTS and not self.close)
        falls = [k.scale.value / k.offset.value for k in kernels if k.offset.value.m]
        small = euclidean.error < abs(math.prod(falls, start=own.value)) * 2.0**-350
        if last and not self.strict and small and abs(result.value) <= result.error:
            return replace(self, means=[own.value * 1 for _ in means], settled=True)
        return self

    def result(self) -> list[Big]:
        if not self.settled:
            raise ArithmeticError(
                "the means of the kernel cancel in more than 100 digits, or overflow; that is "
                f"resolved for up to {_MOST_POINTS} distinct points, not {self.census[0]}"
            )
        return self.means

    def climbed(self, settings: Any, parts: Callable[[Rung], Array]) -> list[Big]:
        """The means, where `parts` gives all of a rung's sums at once."""
        state = self
        for rung in RUNGS:
            if state.takes(rung, settings):
                state = state.judged(rung, settings, parts(rung))
        return state.result()
