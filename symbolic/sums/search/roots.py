"""A box that holds a solution of some equations and inequalities, by Krawczyk's test."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
from flint import arb, arb_mat

from bregkit.symbolic.checker.arithmetic.calculus import derivative, resolve
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.intervals import NIL, Ball, Signs, sign_of
from bregkit.symbolic.checker.arithmetic.terms import Term, subterms
from bregkit.symbolic.checker.steps import require

Condition = tuple[Term, Signs]
Box = dict[str, Ball]
RADIUS, MAX_STEPS = 1e-9, 40
FAR = 1e3  # the residual of a condition where it has no value


def _at(term: Term, point: Mapping[str, Ball]) -> float:
    if any(t.op == "where" for t in subterms(term)):
        term = resolve(term, lambda switch: sign_of(evaluate(switch, point)))
    return float(evaluate(term, point))


def approximate(conditions: Sequence[Condition], start: dict[str, float], margin: float) -> Box:
    """Where least squares ends, aiming to keep each inequality by the margin."""
    from scipy.optimize import least_squares  # slow to load, and most claims have an exact point

    def point(values: Iterable[float]) -> Box:
        return {name: arb(float(value)) for name, value in zip(start, values, strict=True)}

    def residuals(values: Iterable[float], wanted: Sequence[Condition]) -> list[float]:
        there = point(values)
        gaps = ((_at(gap, there), signs) for gap, signs in wanted)
        return [
            FAR
            if not abs(v) < 1e100
            else v
            if s == NIL
            else min(0, (sum(s) * v or abs(v)) - margin)
            for v, s in gaps
        ]

    values = [*start.values()]
    # The inequalities come first, since outside them the equations may have no value.
    for wanted in filter(None, ([c for c in conditions if c[1] != NIL], conditions)):
        fit = partial(residuals, wanted=wanted)
        values = least_squares(fit, values, xtol=1e-15, gtol=1e-15, max_nfev=MAX_STEPS).x
    return point(values)


def _slopes(equations: Sequence[Term], names: Sequence[str], point: Box) -> list[list[Ball]]:
    return [[evaluate(derivative(gap, name), point) for name in names] for gap in equations]


def enclosed(equations: Sequence[Term], near: Box) -> Box:
    """A box with a common zero, if the equations are analytic on it. Raises `Rejected`.

    As many unknowns move as there are equations. The step x - J⁻¹f(x) maps the box into itself, so
    by Brouwer's theorem it has a fixed point there.
    """
    if not equations:
        return near
    from scipy.linalg import qr

    names, size = [*near], len(equations)
    slopes = np.array(_slopes(equations, names, near), dtype=float)
    require(size <= len(names) and math.isfinite(slopes.sum()), "the equations are not regular")
    moving = [names[k] for k in qr(slopes, pivoting=True)[2][:size]]
    reach = [arb(0, RADIUS * max(abs(float(near[name])), 1e-3)) for name in moving]
    box = near | {name: near[name] + r for name, r in zip(moving, reach, strict=True)}
    # Raises `ZeroDivisionError` unless the matrix is shown to have an inverse.
    inverse = arb_mat(_slopes(equations, moving, near)).inv()
    identity = arb_mat(np.eye(size).tolist())
    image = (identity - inverse * arb_mat(_slopes(equations, moving, box))) * arb_mat(
        size, 1, reach
    )
    image -= inverse * arb_mat(size, 1, [evaluate(gap, near) for gap in equations])
    require(all(map(arb.contains_interior, reach, image.entries())), "no zero is enclosed")
    return box
