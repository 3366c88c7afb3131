"""Convexity and strict convexity of continuous, piecewise analytic curves."""

from __future__ import annotations

from itertools import pairwise

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, substitute
from bregkit.symbolic.checker.scalar.definedness import Arc, Curve, meeting
from bregkit.symbolic.checker.scalar.limits import limit
from bregkit.symbolic.checker.scalar.signs import show, side
from bregkit.symbolic.checker.steps import Evidence, Step, require, step


def slope(arc: Arc) -> Term:
    return derivative(arc.formula, arc.cell.names[-1])


def curvature(arc: Arc) -> Term:
    return derivative(slope(arc), arc.cell.names[-1])


def _on(arc: Arc, text: str, *reasons: Step, **values: object) -> Step:
    return step(text, *reasons, cell=Cell(arc.cell.ranges[-1:]), term=curvature(arc), **values)


def convex(curve: Curve, proof: Evidence) -> Step:
    """F'' ≥ 0 on each arc, and the slope does not drop at any knot."""
    steps = [
        _on(arc, "F″ = {term} ≥ 0{cell}.", show(curvature(arc), arc.cell, NONNEGATIVE, p))
        for arc, p in zip(curve.arcs, proof["arcs"], strict=True)
    ]
    for pair, kink in zip(pairwise(curve.arcs), proof["knots"], strict=True):
        ways = meeting(*pair)
        (before, first), (after, second) = (
            limit(slope(arc), to, p) for arc, to, p in zip(pair, ways, kink["limits"], strict=True)
        )
        require(before not in INFINITE and after not in INFINITE, "a slope is infinite")
        rise = show(after - before, curve.cell, NONNEGATIVE, kink["rise"])
        text = "The slope does not drop at {x} = {knot}."
        steps.append(step(text, first, second, rise, x=ways[0].name, knot=ways[0].end))
    return step("{case}", *steps, case=(curve.cell, curve.fixed))


def strictly_convex(curve: Curve, proof: Evidence) -> Step:
    """For a convex curve: an analytic F'' that is positive somewhere vanishes on no interval."""
    steps = []
    for arc, p in zip(curve.arcs, proof, strict=True):
        if "at" in p:
            x, given = arc.cell.ranges[-1], side(curve.cell, p)
            given.inside(p["at"], x)
            why = show(
                substitute(curvature(arc), {x.name: p["at"]}), curve.cell, POSITIVE, p["then"]
            )
            text = "F″ is analytic{cell} and positive at {x} = {at}, so its zeros are isolated."
            steps.append(_on(arc, text, why, given.aside, x=x.name, at=p["at"]))
        else:
            why = show(curvature(arc), arc.cell, POSITIVE, p["then"])
            steps.append(_on(arc, "F″ = {term} > 0{cell}.", why))
    return step("{case}", *steps, case=(curve.cell, curve.fixed))
