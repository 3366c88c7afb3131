"""Points and weights whose quadratic form is negative.

The points are a product of a few evenly spaced rows, one along each axis, and of the corners of a
regular simplex. Weights multiply and squared distances add, so the pairs at each distance can be
counted without listing the points. Where a continuous kernel fails, some such set shows it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import prod

from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.terms import (
    HALF,
    INFINITE,
    ZERO,
    Term,
    add,
    number,
    substitute,
)
from bregkit.symbolic.checker.problems import Fixed, Problem
from bregkit.symbolic.checker.scalar.definedness import beside, choose
from bregkit.symbolic.checker.scalar.limits import limit
from bregkit.symbolic.checker.scalar.signs import side
from bregkit.symbolic.checker.scalar.witnesses import (
    branch_at,
    exact_sign,
    parameters_of,
    undefined,
)
from bregkit.symbolic.checker.steps import Evidence, Step, require, step

MAX_AXES, MAX_ROW, MAX_SPAN, MAX_WEIGHT = 64, 16, 1024, 2**64


def pairs(row: Sequence[int], axes: int, corners: int = 1, edge: int = 1) -> dict[int, int]:
    """Σ wᵢwⱼ over the pairs at each squared distance, counted in squared spacings."""
    along = Counter[int]()
    for i, u in enumerate(row):
        for j, v in enumerate(row):
            along[(i - j) ** 2] += u * v
    total = Counter({0: corners, edge: corners * (corners - 1)})
    for _ in range(axes):
        before, total = total, Counter()
        for s, u in before.items():
            for t, v in along.items():
                total[s + t] += u * v
    return {s: weight for s, weight in sorted(total.items()) if weight}


def value(problem: Problem, point: Fixed, distance: Term) -> Term:
    at = point | {problem.domain.name: distance}
    return substitute(branch_at(problem.formula, at), at)


def _peak(problem: Problem, point: Fixed, proof: Evidence) -> tuple[Term, Step]:
    to = beside(Cell(), problem.domain.name, ZERO, 1, proof["width"])
    given = side(to.cell, proof)
    given.analytic(near := substitute(choose(problem.formula, point, given)[0], point))
    return limit(near, to, proof["limit"])


def indefinite(problem: Problem, witness: Evidence) -> Step:
    if "zero" not in witness:
        return undefined(problem, witness)
    point = parameters_of(problem, witness["at"])
    peak, why = _peak(problem, point, witness["zero"])
    if peak in INFINITE:
        text = "k has a pole at zero{point}, so a Gram matrix has no finite diagonal."
        return step(text, why, point=point)
    row, spacing = witness["row"], witness["spacing"]
    axes, corners, edge = sizes = [witness[key] for key in ("axes", "corners", "edge")]
    require(all(type(n) is int for n in (*row, *sizes)), "weights and sizes are whole numbers")
    is_few = len(row) <= MAX_ROW and 0 <= axes <= MAX_AXES and len(row) ** 2 * axes <= MAX_SPAN
    require(is_few, "there are too many points")
    require(all(abs(n) <= MAX_WEIGHT for n in (*row, *sizes)), "a weight or a size is too large")
    require(corners > 0 and edge > 0 and exact_sign(spacing) > 0, "a size is not positive")
    form = add(
        *(
            weight * (value(problem, point, spacing * number(s) ** HALF) if s else peak)
            for s, weight in pairs(row, axes, corners, edge).items()
        )
    )
    require(exact_sign(form) < 0, "the quadratic form is not negative")
    count, dimension = prod([len(row)] * axes) * corners, axes + corners - 1
    text = "Σ wᵢwⱼk(xᵢ - xⱼ) ≈ {approximately} < 0{point}, for "
    simplex = "the {corners} corners of a regular simplex of edge {side}"
    if (axes, corners) == (1, 1):
        text += "points {spacing} apart on a line, with the weights {row}."
    elif not axes:
        text += simplex + ", with equal weights."
    else:
        text += "{count} points in {dimension} dimensions: a grid of spacing {spacing}"
        text += " on {axes} axes, weighted by the product of {row} along each"
        text += f", copied to {simplex}." if corners > 1 else "."
    sizes_shown = {"count": count, "dimension": dimension, "axes": axes, "corners": corners}
    lengths = {"spacing": spacing, "side": spacing * number(edge) ** HALF}
    return step(
        text, why, approximately=form, point=point, row=tuple(row), **sizes_shown, **lengths
    )
