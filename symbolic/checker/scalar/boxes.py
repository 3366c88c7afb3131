"""Signs by subdivision: interval arithmetic on each of many boxes that cover a cell."""

from __future__ import annotations

from flint import ctx

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import PRECISION, Cell
from bregkit.symbolic.checker.arithmetic.enclosure import enclose, evaluate
from bregkit.symbolic.checker.arithmetic.intervals import Ball, Signs, Span
from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.steps import Evidence, require

Box = dict[str, Span]


def halves(box: Box, name: str, at: Term) -> tuple[Box, Box]:
    span, cut = box[name], evaluate(at, {}).mid()
    require(span.lo < cut < span.hi, "a cut lies outside its box")
    return (
        box | {name: span._replace(hi=cut, hi_open=False)},
        box | {name: span._replace(lo=cut, lo_open=False)},
    )


def centre(box: Box, cell: Cell) -> dict[str, Ball] | None:
    """The box's midpoint, if the cell is itself a box and holds that point."""
    if any(r.lo.variables or r.hi.variables for r in cell.ranges):
        return None
    point = {name: ((span.lo + span.hi) / 2).mid() for name, span in box.items()}
    inside = all(evaluate(lo, {}) < point[name] < evaluate(hi, {}) for name, lo, hi in cell.ranges)
    return point if inside and all(box[n].lo <= c <= box[n].hi for n, c in point.items()) else None


def _mean_value(term: Term, box: Box, point: dict[str, Ball], order: int) -> Span:
    """f(x) = f(c) + ∇f(ξ)·(x - c), with the gradient enclosed the same way."""
    plain = enclose(term, box)
    if not order or not term.variables:
        return plain
    total = Span.around(evaluate(term, point))
    for name, span in box.items():
        slope = _mean_value(derivative(term, name), box, point, order - 1)
        total = total.plus(slope.times(span.plus(Span.around(-point[name]))))
    return total.meet(plain)


def holds_on(term: Term, cell: Cell, box: Box, wanted: Signs) -> bool:
    if enclose(term, box).signs <= wanted:
        return True
    point, order = centre(box, cell), 2 if len(box) == 1 else 1
    return point is not None and _mean_value(term, box, point, order).signs <= wanted


def cover(term: Term, cell: Cell, wanted: Signs, cuts: Evidence) -> int:
    """Follow `cuts`, depth first: [name, point] halves a box, null settles it. Counts the boxes."""
    pending, settled = [cell.box], 0
    with ctx.workprec(PRECISION):
        for cut in cuts:
            box = pending.pop()
            if cut is None:
                require(holds_on(term, cell, box, wanted), "a box does not have the claimed sign")
                settled += 1
            else:
                pending += reversed(halves(box, *cut))
    require(not pending, "the boxes do not cover the cell")
    return settled
