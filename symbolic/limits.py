"""One-sided limits of analytic expressions with parameters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.terms import TooLarge, substitute
from bregkit.symbolic.checker.readers.ball import interior
from bregkit.symbolic.checker.readers.translate import Expr, Unsupported, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search import series
from bregkit.symbolic.search.regions import Region, Tree, explore
from bregkit.symbolic.search.series import NoLimit

__all__ = ["NoLimit", "limit"]


def limit(expr: Expr, x: Expr, point: Expr, side: int, ranges: Mapping[Expr, Any]) -> Expr:
    """The limit as x nears `point` from above (`side` 1) or below (-1).

    `ranges` gives each other symbol an interval or a value. The result is finite, infinite, or a
    Piecewise in those symbols.
    """
    ranges = {symbol: sp.sympify(extent) for symbol, extent in ranges.items() if symbol != x}
    values = {s: v for s, v in ranges.items() if not isinstance(v, sp.Interval)}
    ranges = {s: r.subs(values) for s, r in ranges.items() if s not in values}
    expr, point = sp.sympify(expr).subs(values), sp.sympify(point).subs(values)

    def job(region: Region) -> Expr:
        term, at = (substitute(to_term(e), region.fixed) for e in (expr, point))
        return series.limit(term, x.name, at, side, region.cell)

    try:
        result = _join(explore(Region(interior(ranges)), job))
    except TooLarge as error:
        raise NoLimit(f"no limit was found at {x} = {point}, as {error}") from error
    except (Unsupported, ZeroDivisionError) as error:
        raise NoLimit(f"no limit of {expr} was found at {x} = {point}") from error
    for symbol, extent in ranges.items():
        for end, is_open in ((extent.start, extent.left_open), (extent.end, extent.right_open)):
            if not is_open and symbol in expr.free_symbols | point.free_symbols:
                special = limit(expr, x, point, side, ranges | {symbol: end})
                if not _agree(result, special, symbol, end):
                    result = sp.Piecewise((special, sp.Eq(symbol, end)), (result, True))
    return result


def _agree(general: Expr, special: Expr, symbol: Expr, value: Expr) -> bool:
    there = general.subs(symbol, value)
    return bool(there == special or sp.expand(there - special) == 0)


def _join(tree: Tree[Expr]) -> Expr:
    if not tree.parts:
        value: Expr = tree.result
        return min(value, series.cancelled(value), key=sp.count_ops) if value.args else value
    symbol, cut = sp.Symbol(tree.name), to_sympy(tree.at)
    below, at, above = map(_join, tree.parts)
    if _agree(above, at, symbol, cut):
        return above if below == above else sp.Piecewise((below, symbol < cut), (above, True))
    if _agree(below, at, symbol, cut):
        return sp.Piecewise((below, symbol <= cut), (above, True))
    return sp.Piecewise((below, symbol < cut), (at, symbol <= cut), (above, True))
