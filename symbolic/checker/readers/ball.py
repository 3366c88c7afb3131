"""SymPy's intervals as the checker's cells, and the signs of an expression on them."""

from __future__ import annotations

from collections.abc import Mapping
from graphlib import TopologicalSorter
from typing import Any

import sympy as sp
from flint import ctx

from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Cell, Range
from bregkit.symbolic.checker.arithmetic.enclosure import enclose
from bregkit.symbolic.checker.arithmetic.intervals import LINE, Signs, Span
from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.readers.translate import Expr, to_term


def signs(expr: Expr, ranges: Mapping[Expr, Any]) -> Signs:
    """The signs that interval arithmetic allows `expr`, wherever in `ranges` it is analytic.

    A range is an interval or a single value.
    """
    box: dict[str, Span] = {}
    with ctx.workprec(PRECISION):
        for symbol, r in _in_order(ranges):
            is_range = isinstance(r, sp.Interval)
            ends = (r.start, r.end) if is_range else (r, r)
            lo, hi = (LINE if end.is_infinite else enclose(to_term(end), box) for end in ends)
            lo_open, hi_open = (
                (bool(r.left_open), bool(r.right_open)) if is_range else (False, False)
            )
            box[symbol.name] = Span(lo.lo, hi.hi, lo.lo_open or lo_open, hi.hi_open or hi_open)
        return enclose(to_term(expr), box).signs


def _in_order(ranges: Mapping[Expr, Any]) -> list[tuple[Expr, Any]]:
    """Each range after those that its ends depend on."""
    needs = {symbol: sorted(sp.sympify(r).free_symbols, key=str) for symbol, r in ranges.items()}
    order = [*TopologicalSorter(needs).static_order()]
    return [(symbol, sp.sympify(ranges[symbol])) for symbol in order]


def range_of(symbol: Expr, extent: Any) -> Range:
    return Range(symbol.name, to_term(extent.start), to_term(extent.end))


def interior(ranges: Mapping[Expr, Any]) -> Cell:
    """The open cell inside the intervals among `ranges`."""
    return Cell(
        tuple(
            range_of(symbol, extent)
            for symbol, extent in _in_order(ranges)
            if isinstance(extent, sp.Interval)
        )
    )


def closed_ends(ranges: Mapping[Expr, Any]) -> tuple[tuple[str, Term], ...]:
    """Each end that belongs to its interval, with its symbol's name."""
    return tuple(
        (symbol.name, to_term(end))
        for symbol, r in ranges.items()
        for end, is_open in ((r.start, r.left_open), (r.end, r.right_open))
        if not is_open
    )
