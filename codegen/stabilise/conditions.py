"""Conditions on the parameters: whether they can hold, and how to say them briefly."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from bregkit.symbolic.checker.readers.translate import Expr


def _cuts(when: Expr, symbol: Expr) -> set[Expr]:
    return {side for test in when.atoms(Relational) for side in test.args if side != symbol}


def _samples(cuts: Iterable[Expr]) -> list[Expr]:
    """Each cut, and a value in each gap: between two cuts a condition cannot change."""
    marks = sorted(number for number in cuts if number.is_finite) or [sp.S.Zero]
    gaps = [*((a + b) / 2 for a, b in pairwise(marks)), marks[-1] + 1]
    return [marks[0] - 1, *(value for pair in zip(marks, gaps, strict=True) for value in pair)]


def possible(when: Expr, ranges: Mapping[Expr, Any]) -> bool:
    """False only if no parameters in `ranges` meet `when`."""
    if len(when.free_symbols) != 1:
        return when is not sp.false
    [symbol] = when.free_symbols
    return _possible(when, symbol, ranges[symbol])


@lru_cache(maxsize=1024)
def _possible(when: Expr, symbol: Expr, extent: Any) -> bool:
    ends = {extent.start, extent.end} if isinstance(extent, sp.Interval) else {extent}
    if any(number.free_symbols for number in _cuts(when, symbol) | ends):
        return True
    values = _samples(_cuts(when, symbol) | ends)
    inside = [v for v in values if extent.contains(v)] if len(ends) > 1 else ends
    return any(when.xreplace({symbol: value}) is not sp.false for value in inside)


@lru_cache(maxsize=1024)
def _as_intervals(when: Expr) -> Expr:
    """A condition that compares one parameter with fractions, as the fewest intervals."""
    symbol = min(when.free_symbols, key=str, default=None)
    if len(when.free_symbols) != 1 or not all(cut.is_Rational for cut in _cuts(when, symbol)):
        return when
    values, runs = _samples(_cuts(when, symbol)), []
    for holds, run in groupby(range(len(values)), lambda k: when.xreplace({symbol: values[k]})):
        lo, hi = min(places := [*run]), max(places)  # the cuts are at the odd places
        above = symbol >= values[lo] if lo % 2 else not lo or symbol > values[lo - 1]
        is_last = hi == len(values) - 1
        below = symbol <= values[hi] if hi % 2 else is_last or symbol < values[hi + 1]
        is_point = lo == hi and lo % 2
        runs.append(sp.And(holds, sp.Eq(symbol, values[lo]) if is_point else sp.And(above, below)))
    return sp.Or(*runs)


def union(wheres: Iterable[Expr], parameters: Sequence[Expr]) -> Expr:
    """Or, with what the conditions share said once."""
    settings: dict[frozenset[Expr], list[Expr]] = {}
    for where in wheres:
        parts = set(sp.And.make_args(where))
        own = {part for part in parts if part.free_symbols <= set(parameters)}
        settings.setdefault(frozenset(parts - own), []).append(sp.And(*own))
    each = [
        {*on_data, *sp.And.make_args(_as_intervals(sp.Or(*whens)))}
        for on_data, whens in settings.items()
    ]
    shared = set.intersection(*each)
    return sp.And(*shared, sp.Or(*(sp.And(*(parts - shared)) for parts in each)))
