"""How φ's derivatives change with x or a parameter: what the vector-Jacobian products need."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

import sympy as sp

from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds.separable.functions import ULPS, Separable
from bregkit.codegen.stabilise.places import Point, Sheet, rows
from bregkit.codegen.stabilise.rewrites import slope
from bregkit.codegen.stabilise.selection import Option
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.limits import NoLimit, limit

Quantity = Callable[[tuple[Expr, ...]], Expr]  # from φ, φ' and φ''


def changes_on_stretches(
    primal: Separable, sheet: Sheet, by: Sequence[Expr], of: Quantity
) -> list[Expr]:
    """One for each stretch. Where a symbol is fixed, the limit from a sheet where it is not."""
    fixed = {s: v for s, v in sheet.ranges.items() if not isinstance(v, sp.Interval)}
    if not any(s in by or value.has(*by) for s, value in fixed.items()):
        return [reduce(slope, by, of(stretch.values)) for stretch in sheet.stretches]
    general = primal.sheets[0]
    if len(general.stretches) != len(sheet.stretches) or general is sheet:
        raise NoLimit
    changes = []
    for stretch, own in zip(general.stretches, sheet.stretches, strict=True):
        change, free = reduce(slope, by, of(stretch.values)), dict(primal.potential.params)
        for s, value in reversed(fixed.items()):
            side = -1 if value == free.pop(s).end else 1
            ranges = free | {primal.x: sp.Interval.open(own.lo, own.hi)}
            change = limit(change, s, value, side, ranges)
        changes.append(change)
    return changes


def derivative(primal: Separable, name: str, of: Quantity, *by: Expr) -> Kernel:
    """The quantity's derivative in each symbol in turn. It is NaN where no limit is found."""
    x, p = primal.x, primal.p

    def options(sheet: Sheet, points: bool) -> Iterator[Option]:
        try:
            changes = changes_on_stretches(primal, sheet, by, of)
        except NoLimit:
            changes = [sp.nan] * len(sheet.stretches)
        for place in sheet.points if points else sheet.stretches:
            k = next((k for k, s in enumerate(sheet.stretches) if s.lo == place.lo), -1)
            change = changes[k]
            if isinstance(place, Point) and change.has(x):
                try:
                    sides = [
                        limit(change, x, place.lo, 1 if k >= 0 else -1, case.ranges)
                        for case in sheet.cases
                        if primal.meets(place, case)
                    ]
                    change = sides[0]
                except NoLimit:
                    change = sp.nan
            for when, (value,) in rows(sheet.ranges, change.xreplace({x: p})):
                plain = primal.option(sheet, sp.S.Zero, (p, place))
                forms = {"plain": value}
                moves = [p * slope(value, p)] if value.has(p) else []
                yield replace(
                    plain, where=sp.And(plain.where, when), forms=forms, sensitivities=moves
                )

    every = (
        o for points in (False, True) for sheet in primal.sheets for o in options(sheet, points)
    )
    return primal.stabiliser.kernel(name, [p], every, primal.domain, ULPS)


def has_moving_knots(primal: Separable) -> bool:
    return any(place.rests and place.lo.free_symbols for place in primal.sheets[0].points)


def drift(primal: Separable, name: str, *by: Expr) -> Kernel:
    """At a kink or an end, the derivative of its position in each parameter in turn; else 0."""
    general, options = primal.sheets[0], []
    for sheet, place in primal.resting_places():
        change = sp.S.Zero
        if isinstance(place, Point) and place.rests:
            fixed = {s: v for s, v in sheet.ranges.items() if not isinstance(v, sp.Interval)}
            same = (own.lo for own in general.points if own.lo.xreplace(fixed) == place.lo)
            change = reduce(slope, by, next(same, place.lo))
        options.append(primal.option(sheet, change, (primal.p, place)))
    return primal.stabiliser.kernel(name, [primal.p], options, primal.domain, ULPS)
