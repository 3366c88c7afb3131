"""Looking at a term at many points of a cell, to drop false claims before trying to prove them."""

from __future__ import annotations

import random
from fractions import Fraction
from functools import lru_cache

from flint import ctx

from bregkit.symbolic.checker.arithmetic.cells import Cell, enclosed_signs
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import NONZERO, Ball, Signs, sign_of
from bregkit.symbolic.checker.arithmetic.terms import Term, number

PROBE_PRECISION = 256
_NEAR = [Fraction(1, n) for n in (4, 10**9, 3, 12, 6, 100, 30, 10**3, 10**5, 10**15)]
_NEAR += [Fraction(k, 29) for k in (13, 11, 6, 4)]
SHARES = [Fraction(1, 2)] + [share for near in _NEAR for share in (near, 1 - near)]
_LANDMARKS = [Fraction(s * k, 20) for k in (1, 3, 7, 12, 17, 25, 34, 50, 84, 150) for s in (1, -1)]


@lru_cache(maxsize=64)
def grid(dimension: int) -> list[tuple[Fraction, ...]]:
    """Shares of the way along each range, crowded toward the ends."""
    if dimension < 2:
        return [(share,) for share in SHARES] if dimension else [()]
    shuffled = random.Random(dimension)
    columns = [shuffled.sample(SHARES * 3, 3 * len(SHARES)) for _ in range(dimension)]
    return list(zip(*columns, strict=True))


@lru_cache(maxsize=512)
def points(cell: Cell) -> list[dict[str, Ball]]:
    found = []
    with ctx.workprec(PROBE_PRECISION):
        for shares in grid(len(cell.names)):
            point: dict[str, Ball] = {}
            for r, share in zip(cell.ranges, shares, strict=True):
                point[r.name] = evaluate(r.at(share), point)
            found.append(point)
        # A wide range is also probed on the scale of one, where most formulas have their features.
        for i, value in enumerate(_LANDMARKS if cell.names else []):
            point, (name, lo, hi) = found[i % len(found)], cell.ranges[-1]
            if evaluate(lo, point) < (ball := evaluate(number(value), {})) < evaluate(hi, point):
                found.append(point | {name: ball})
    return found


def observed(term: Term, cell: Cell) -> Signs:
    """Signs that the term certainly takes. It stops looking once it has seen both."""
    return _observed(term, cell.around(term))


@lru_cache(maxsize=16384)
def _observed(term: Term, cell: Cell) -> Signs:
    if len(possible := enclosed_signs(term, cell)) == 1:
        return possible
    seen = set()
    with ctx.workprec(PROBE_PRECISION):
        for point in points(cell):
            value = evaluate(term, point)
            if sign_of(value) or value.is_zero():
                seen.add(sign_of(value))
            if seen >= NONZERO:
                break
    return frozenset(seen)


def direction(term: Term, cell: Cell) -> int:
    """The one nonzero sign that the term was seen to take, or 0."""
    return sum(observed(term, cell))


@lru_cache(maxsize=16384)
def shape(term: Term, cell: Cell) -> object:
    """The same for terms that differ by a constant factor, and hardly ever otherwise."""
    with ctx.workprec(PROBE_PRECISION):
        first, *others = (evaluate(term, point) for point in points(cell)[21:25] or [{}])
        ratios = [value / first for value in others]
    is_clear = ratios and all(ratio.rel_accuracy_bits() > 64 for ratio in ratios)
    return (cell, *(ratio.str(15, radius=False) for ratio in ratios)) if is_clear else (cell, term)
