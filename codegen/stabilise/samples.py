"""Random floats in an interval, by the kinds of input that break formulas."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from random import Random
from typing import Any

import sympy as sp
from flint import arb, ctx

from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.expressions import evaluator


def _size(random: Random, least: int, most: int) -> float:
    """Uniform over the bit patterns from 2**least to 2**most."""
    return math.ldexp(1 + random.random(), random.randrange(least, most))


def point(random: Random, lo: float, hi: float, least: int, most: int) -> float:
    """A float inside (lo, hi), between 2**least and 2**most from an end or from zero."""
    for _ in range(20):
        anchors = [(lo, 1), (hi, -1), *([(0, 1), (0, -1)] if lo < 0 < hi else [])]
        anchor, side = random.choice([pair for pair in anchors if math.isfinite(pair[0])])
        x = anchor + side * _size(random, least, most) * min(1, (hi - lo) / 2)
        if lo < x < hi:
            return x
    return (
        lo + (hi - lo) * random.uniform(0.02, 0.98)
        if hi - lo < math.inf
        else point(random, lo, hi, most, most + 8)
    )


def neighbour(random: Random, x: float, lo: float, hi: float, least: int, most: int) -> float:
    """A float inside (lo, hi), at a relative distance between 2**least and 2**most from x."""
    step = _size(random, least, most) * min(abs(x) or 1, x - lo, hi - x)
    y = x + random.choice((-step, step))
    return y if lo < y < hi else x


def parameters(
    random: Random, ranges: Mapping[Expr, Any], least: int, most: int
) -> dict[Expr, float]:
    """A value for each parameter, from its interval or its one value."""
    values: dict[Expr, float] = {}
    for symbol, extent in ranges.items():
        if isinstance(extent, sp.Interval):
            lo, hi = (number(end, values) for end in (extent.start, extent.end))
            values[symbol] = point(random, lo, hi, least, most)
        else:
            values[symbol] = number(extent, values)
    return values


def number(expr: Expr, values: Mapping[Expr, float]) -> float:
    """NaN where it is not real, as off the branch that it is for."""
    if expr.is_infinite:
        return float(expr)
    with ctx.workprec(96), suppress(ArithmeticError, ValueError):
        return float(evaluator(expr, [*values])(*map(arb, values.values())))
    return math.nan
