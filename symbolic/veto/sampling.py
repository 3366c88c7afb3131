"""Seeded points of the typed ranges: their ends, simple values, and where a formula switches."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, product
from math import prod
from random import Random
from typing import Any, NamedTuple

import sympy as sp

from bregkit.symbolic.veto.arithmetic import (
    HALF,
    ONE,
    ZERO,
    NoValue,
    Number,
    bounds,
    has_sign,
    hull,
    sign,
)
from bregkit.symbolic.veto.evaluator import Evaluator, Expr, Key, Point, name_of

MAX_CORNERS = 16
_SIMPLE = [Fraction(k, 2) for k in (0, 2, -2, 1, 4, -1, 6, -4)]
_NEAR = Fraction(1, 2**12)


class Range(NamedTuple):
    """An interval whose ends are numbers. An infinite end is None."""

    lo: Number | None
    hi: Number | None
    left_open: bool = True
    right_open: bool = True

    @classmethod
    def of(cls, interval: Any, evaluator: Evaluator, point: Point) -> Range:
        ends = interval.start, interval.end
        lo, hi = (None if end.is_infinite else evaluator.value(end, point) for end in ends)
        return cls(lo, hi, bool(interval.left_open), bool(interval.right_open))

    @property
    def interior(self) -> Range:
        return Range(self.lo, self.hi)

    @property
    def closed_ends(self) -> list[Number]:
        ends = (self.lo, self.left_open), (self.hi, self.right_open)
        return [end for end, is_open in ends if end is not None and not is_open]

    def _margins(self, x: Number) -> Iterator[tuple[Number, bool]]:
        if self.lo is not None:
            yield x - self.lo, self.left_open
        if self.hi is not None:
            yield self.hi - x, self.right_open

    def holds(self, x: Number) -> bool:
        """Whether x is certainly in it."""
        return all(has_sign(m, *((1,) if is_open else (0, 1))) for m, is_open in self._margins(x))

    def misses(self, x: Number) -> bool:
        """Whether x is certainly outside it."""
        return any(has_sign(m, *((-1, 0) if is_open else (-1,))) for m, is_open in self._margins(x))

    def at(self, share: Fraction) -> Fraction:
        """A point inside it, which rises with a share between 0 and 1."""
        lo = None if self.lo is None else bounds(self.lo)[1]
        hi = None if self.hi is None else bounds(self.hi)[0]
        if lo is not None and hi is not None:
            if lo >= hi:
                raise NoValue
            return lo + (hi - lo) * share
        odds = Fraction(share.numerator, share.denominator - share.numerator)
        if lo is None:
            return odds - 1 / odds if hi is None else hi - 1 / odds
        return lo + odds

    def inside(self, rng: Random) -> Fraction:
        if rng.random() < 0.3:
            return rng.choice(landmarks(self))
        return self.at(Fraction(rng.randint(1, 96), 97))

    def draw(self, rng: Random) -> Number:
        ends = self.closed_ends
        return rng.choice(ends) if ends and rng.random() < 0.3 else self.inside(rng)


@lru_cache(maxsize=256)
def landmarks(extent: Range) -> tuple[Fraction, ...]:
    """The middle, a point near each end, and the simple numbers inside."""
    simple = [x for x in _SIMPLE if extent.interior.holds(x)]
    return tuple(dict.fromkeys([extent.at(HALF), *simple, extent.at(_NEAR), extent.at(1 - _NEAR)]))


def linear_root(f: Callable[[Fraction], Number], a: Fraction, b: Fraction) -> Fraction:
    """Where f is exactly zero, if one step of the secant method from a and b finds that."""
    at_a, at_b = f(a), f(b)
    root = a - at_a * (b - a) / (at_b - at_a)
    if not isinstance(root, Fraction) or sign(f(root)):
        raise NoValue
    return root


def switches(formula: Expr) -> list[tuple[Expr, Expr]]:
    """The pairs of parts at whose equality the formula may change its branch."""
    found: list[tuple[Expr, Expr]] = []
    for node in sp.preorder_traversal(formula):
        if getattr(node, "is_Relational", False):
            found.append(node.args)
        elif isinstance(node, sp.Max | sp.Min):
            found += pairwise(node.args)
        elif isinstance(node, sp.Abs):
            found.append((node.args[0], sp.S.Zero))
    return list(dict.fromkeys(found))


def _gap(
    sides: tuple[Expr, Expr], key: Key, point: Point, evaluator: Evaluator
) -> Callable[[Fraction], Number]:
    def gap(x: Fraction) -> Number:
        left, right = (evaluator.value(side, point | {key: x}) for side in sides)
        return left - right

    return gap


def knots(
    formula: Expr, key: Key, extent: Range, point: Point, evaluator: Evaluator
) -> list[Fraction]:
    """The values of one variable inside its range at which a linear switch is exactly zero."""
    found = []
    for sides in switches(formula):
        with suppress(ArithmeticError):
            gap = _gap(sides, key, point, evaluator)
            found.append(linear_root(gap, extent.at(ONE / 3), extent.at(HALF)))
    return [x for x in found if extent.interior.holds(x)]


def _roots(formula: Expr, key: Key, extent: Range, evaluator: Evaluator) -> Iterator[Point]:
    """Values of one parameter at which a switch that is a polynomial in it alone changes sign."""
    for sides in switches(formula):
        symbols = sides[0].free_symbols | sides[1].free_symbols
        if {*map(name_of, symbols)} != {key} or not all(s.is_polynomial() for s in sides):
            continue
        gap = _gap(sides, key, {}, evaluator)
        for lo, hi in pairwise(sorted(landmarks(extent))):
            with suppress(ArithmeticError):
                if (first := sign(gap(lo))) * sign(gap(hi)) < 0:
                    for _ in range(40):
                        middle = (lo + hi) / 2
                        lo, hi = (middle, hi) if sign(gap(middle)) == first else (lo, middle)
                    yield {key: hull(lo, hi), sides: ZERO}


def settings(
    ranges: Mapping[Key, Any], formula: Expr, evaluator: Evaluator, rng: Random
) -> Iterator[Point]:
    """Values of the parameters: a random one, corners, special values, then more random ones."""
    extents = {key: Range.of(interval, evaluator, {}) for key, interval in ranges.items()}

    def drawn() -> Point:
        return {key: extent.inside(rng) for key, extent in extents.items()}

    yield drawn()
    ends = [extent.closed_ends or [extent.at(HALF)] for extent in extents.values()]
    if prod(map(len, ends)) <= MAX_CORNERS:
        corners = [list(corner) for corner in product(*ends)]
    else:
        corners = [[rng.choice(pair) for pair in ends] for _ in range(MAX_CORNERS)]
    for corner in corners:
        yield dict(zip(extents, corner, strict=True))
    for key, extent in extents.items():
        for value in [*extent.closed_ends, *knots(formula, key, extent, {}, evaluator)]:
            yield drawn() | {key: value}
        for root in _roots(formula, key, extent, evaluator):
            yield drawn() | root
    for key, extent in extents.items():
        for value in landmarks(extent):
            yield drawn() | {key: value}
    for _ in range(4 * len(extents)):
        yield {key: extent.draw(rng) for key, extent in extents.items()}


def distribution(size: int, rng: Random, least: int = 1) -> list[Number]:
    """A point of the simplex. With `least` 0 it may lie on the boundary."""
    weights = [rng.choice([least, least, 1, 2, 3, 5, 8, 40]) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return [Fraction(weight, sum(weights)) for weight in weights]
