"""φ' as a formula in u = log p, for entries of the simplex that underflow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter

import sympy as sp

from bregkit.codegen.ir.program import Kernel
from bregkit.codegen.kinds.separable.levels import Levels, cap_of
from bregkit.codegen.kinds.separable.sensitivity import changes_on_stretches
from bregkit.codegen.stabilise.places import Sheet, rows
from bregkit.codegen.stabilise.rewrites import polished, slope
from bregkit.codegen.stabilise.selection import Option
from bregkit.codegen.stabilise.underflow import HELD, at_exponential, held, rate_in_logarithm
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.limits import NoLimit


def _options(
    levels: Levels, sheet: Sheet, when: Expr, values: Sequence[Expr], order: int = 0
) -> Iterator[Option]:
    """`values` has a formula in x for each stretch; `order` derivatives are taken in u."""
    x, u, side = levels.primal.x, levels.primal.theta, levels.primal.g
    for end in range(1 + any(s.brim.is_infinite for s in levels.slopes)):
        cap = cap_of(sheet) if end else sp.S.One
        for stretch, value in zip(sheet.stretches, values, strict=True):
            lo, hi = (cap - stretch.hi, cap - stretch.lo) if end else (stretch.lo, stretch.hi)
            if hi.is_extended_nonpositive or (lo - cap).is_extended_nonnegative:
                continue
            above = lo.is_extended_nonpositive or sp.Ge(sp.exp(u), lo, evaluate=False)
            below = (hi - cap).is_extended_nonnegative or sp.Lt(sp.exp(u), hi, evaluate=False)
            for own, (expr,) in rows(sheet.ranges, value):
                expr = at_exponential(expr.xreplace({x: cap - x}) if end else expr, x, u)
                for _ in range(order):
                    expr = rate_in_logarithm(expr, u, slope)
                where = sp.And(when, own, stretch.when, above, below, sp.Eq(side, end))
                moves = [held(u * slope(expr, u), u)] if expr.has(u) else []
                yield Option(where, {"plain": held(polished(polished(expr, u), HELD), u)}, moves)


def derivative(levels: Levels, name: str, order: int, *by: Expr) -> Kernel:
    """Of this order in u, and in each of these parameters. It is NaN where no limit is found."""
    primal = levels.primal

    def changes(sheet: Sheet) -> list[Expr]:
        try:
            return changes_on_stretches(primal, sheet, by, itemgetter(1))
        except NoLimit:
            return [sp.nan] * len(sheet.stretches)

    found = (_options(levels, sheet, sheet.when, changes(sheet), order) for sheet in primal.sheets)
    return levels.ascent.kernel(name, [primal.theta, primal.g], [*chain.from_iterable(found)])


def kernels(levels: Levels) -> Iterator[Kernel]:
    """The runtime's `Tail`. The second input is the end: 0, or 1 where u = log(cap - p)."""
    primal, edge = levels.primal, levels.primal.extras[-1]

    def slopes(sheet: Sheet, origin: Expr) -> list[Expr]:
        return [stretch.values[1] - origin for stretch in sheet.stretches]

    lifts = [
        option
        for s in levels.slopes
        for _, origin in s.origins
        for option in _options(levels, s.sheet, s.told(origin, edge), slopes(s.sheet, origin))
    ]
    yield levels.ascent.kernel("tail_slope", [primal.theta, primal.g], lifts, edge)
    yield derivative(levels, "tail_rate", 1)
    for k, a in enumerate(primal.potential.params):
        yield derivative(levels, f"tail_slope_by_{k}", 0, a)
