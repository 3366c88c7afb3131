# Written by bregkit; do not edit. Digest of the lines below: 77ebc33e32e34ceb251f
# mypy: ignore-errors
"""Finite differences of a formula, carried through its steps as derivatives would be.

With two steps p and q, a number holds f, f(p) - f, f(q) - f and the second difference
f(p, q) - f(p) - f(q) + f. Each rule is exact on paper and subtracts no nearly equal values, so
small steps lose no digits. Comparisons look at f alone: the caller must keep the steps from
crossing a kink.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import inf
from operator import add
from typing import Any, TypeAlias

from ..math.functions import sqrt
from ..numbers.big import Big
from ..numbers.lanes import Lanes
from ..numbers.real import Cell, Cells, Number, Real, Truth
from ..numbers.series import Series, taylor
from ..numbers.tracked import Tracked, accumulate, aligned, select

Part: TypeAlias = Any  # `Tracked` floats, or None for a difference that is known to be zero
_ROOM = 1.125  # a step may leave the range of a series by this factor


def _sum(*terms: Part) -> Part:
    present = [term for term in terms if term is not None]
    return reduce(add, present) if present else None


def _times(a: Part, b: Part) -> Part:
    return None if a is None or b is None else a * b


def _over(a: Part, b: Part) -> Part:
    return None if a is None else a / b


def _minus(a: Part) -> Part:
    return None if a is None else -a


def _crossed(a: Sequence[Part], b: Sequence[Part]) -> Part:
    """What the value and the first differences of a add to the second difference of a·b."""
    return _sum(_times(a[0], b[3]), _times(a[1], _sum(b[2], b[3])), _times(a[2], _sum(b[1], b[3])))


class Differences(Real):
    """`parts` are f, its difference in p, that in q, and the second difference."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts: list[Part] = [*parts, None, None, None][:4]
        self.bits, self.tiny = self.rough.bits, self.rough.tiny

    @property
    def rough(self) -> Lanes:
        value: Lanes = self.parts[0].value
        return value

    @property
    def corners(self) -> list[Tracked]:
        """f, f(p), f(q) and f(p, q)"""
        f, by_p, by_q, _ = self.parts
        return [f, _sum(f, by_p), _sum(f, by_q), _sum(*self.parts)]

    def like(self, value: Number) -> Differences:
        if isinstance(value, Differences):
            return value
        given: Any = Tracked(value) if isinstance(value, Lanes | Big) else value
        return Differences([aligned(given, self.parts[0])[0]])

    def __add__(self, other: Number) -> Differences:
        return Differences([*map(_sum, self.parts, self.like(other).parts)])

    def __neg__(self) -> Differences:
        return Differences([*map(_minus, self.parts)])

    def __mul__(self, other: Number) -> Differences:
        a, b, ends = self.parts, self.like(other).parts, self.like(other).corners
        firsts = (_sum(_times(a[k], ends[k]), _times(a[0], b[k])) for k in (1, 2))
        return Differences([a[0] * b[0], *firsts, _sum(_times(a[3], ends[3]), _crossed(a, b))])

    def __truediv__(self, other: Number) -> Differences:
        a, b, ends = self.parts, self.like(other).parts, self.like(other).corners
        c = [a[0] / b[0]]
        c += [_over(_sum(a[k], _minus(_times(c[0], b[k]))), ends[k]) for k in (1, 2)]
        return Differences([*c, _over(_sum(a[3], _minus(_crossed(c, b))), ends[3])])

    def sqrt(self) -> Differences:
        a, roots = self.parts, [*map(sqrt, self.corners)]
        by_p, by_q = (_over(a[k], roots[0] + roots[k]) for k in (1, 2))
        rest = _sum(a[3], _times(_times(by_p, by_q), -2))
        return Differences(
            [roots[0], by_p, by_q, _over(rest, _sum(roots[0], roots[3], by_p, by_q))]
        )

    def __lt__(self, other: Number) -> Truth:
        return self.rough < self.like(other).rough

    def equals(self, other: Number) -> Truth:
        return self.rough.equals(self.like(other).rough)

    def filled(self) -> list[Tracked]:
        return [Tracked(self.rough.like(0)) if x is None else x for x in self.parts]

    def where(self, mask: Truth, other: Number) -> Differences:
        b = self.like(other)
        given = zip(self.parts, b.parts, self.filled(), b.filled(), strict=True)
        return Differences([None if x is None is y else select(mask, u, v) for x, y, u, v in given])

    def nearest(self) -> Differences:
        return self.like(self.rough.nearest())

    def ldexp(self, k: Real) -> Differences:
        return self * self.rough.like(1).ldexp(k.rough)

    def frexp(self) -> tuple[Differences, Lanes]:
        k = self.rough.frexp()[1]
        return self.ldexp(-k), k

    def polynomial(self, series: Series) -> Differences:
        """From divided differences, which Horner's scheme gives beside the value."""
        series = series._replace(lo=series.lo * _ROOM, hi=series.hi * _ROOM)
        ends: list[Any] = [end.value for end in self.corners]
        terms = taylor(series, self.bits + 12)  # differences magnify the terms that are left out
        value: Any
        divided: list[Any]
        value, *divided = (self.rough.like(c) for c in (terms[-1], 0, 0, 0, 0))
        for c in reversed(terms[:-1]):
            by_p, by_q, after_p, after_q = divided
            divided = [
                by_p.muladd(ends[1], value),
                by_q.muladd(ends[2], value),
                after_p.muladd(ends[3], by_p),
                after_q.muladd(ends[3], by_q),
            ]
            value = value.muladd(ends[0], c)
        last = self.corners[3]
        valid = last.valid
        for end in ends:
            valid = valid & (abs(end) <= series.radius)
        # The slope of each of these is at most twice its size, in all our series.
        value, by_p, by_q, after_p, after_q = (
            Tracked(x, 2.0, accumulate(0.0, last.error, abs(x + x)), valid)
            for x in (value, *divided)
        )
        _, p, q, both = self.parts
        last_slope = _sum(by_q, _times(after_q, _sum(p, q, both)))
        bend = _sum(_times(after_q, q), _times(after_p, _sum(q, both)))
        second = _sum(_times(last_slope, both), _times(p, bend))
        return Differences([value, _times(by_p, p), _times(by_q, q), second])

    def cell(self) -> Cell:
        def split(x: Differences) -> list[Real]:
            errors = (x.rough.like(part.error).where(part.valid, inf) for part in x.filled())
            return [*(part.value for part in x.filled()), *errors]

        def join(*words: Lanes) -> Differences:
            return Differences([Tracked(words[k], 0.0, words[k + 4]) for k in range(4)])

        return Cells(self, split, join)
