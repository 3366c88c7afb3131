"""The round trip: that a closed form g has g(F'(x)) = x on an arc."""

from __future__ import annotations

from bregkit.symbolic.checker.arithmetic.algebra import Algebra
from bregkit.symbolic.checker.arithmetic.cells import sign_at
from bregkit.symbolic.checker.arithmetic.intervals import POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import Term, substitute, variable, where
from bregkit.symbolic.checker.scalar.convexity import curvature, slope
from bregkit.symbolic.checker.scalar.definedness import Arc
from bregkit.symbolic.checker.scalar.signs import show, side
from bregkit.symbolic.checker.steps import Evidence, Step, require, step

THETA = variable("θ′")  # no identifier, so no declared symbol


def round_trip(arc: Arc, proof: Evidence) -> tuple[Term, Step]:
    """The inverse of F' on the arc, in THETA."""
    extent, (x, lo, hi) = arc.cell.ranges[-1], arc.cell.ranges[-1]
    if "at" in proof:
        at = proof["at"]
        side(arc.cell.before(x), proof).inside(at, extent)
        arcs = [Arc(arc.cell.with_range(x, *ends), arc.formula) for ends in ((lo, at), (at, hi))]
        # F' is one-to-one on each side, so one point shows which way it goes.
        require(all(a.cell.sign_at_sample(curvature(a)) > 0 for a in arcs), "F' does not increase")
        (left, first), (right, second) = map(round_trip, arcs, (proof["below"], proof["above"]))
        joined = where(THETA - substitute(slope(arc), {x: at}), left, at, right)
        return joined, step("On each side of {x} = {at}:", first, second, x=x, at=at)
    inverse, given = proof["inverse"], side(arc.cell, proof)
    require(x not in inverse.variables, f"the inverse still has {x} in it")
    trip = substitute(inverse, {THETA.name: slope(arc)})
    if "rising" not in proof:
        given.equal(variable(x), trip)
    else:
        # Near the sample, g(θ) lies on the arc and has slope θ. As F' is one-to-one, the
        # analytic function g(F'(x)) is x there, and so everywhere.
        given.analytic(trip)
        given.steps.append(show(curvature(arc), arc.cell, POSITIVE, proof["rising"]))
        point = arc.cell.sample | {THETA.name: substitute(slope(arc), arc.cell.sample)}
        margins = (substitute(margin, {x: inverse}) for margin in extent.margins)
        require(all(sign_at(m, point) > 0 for m in margins), "the inverse leaves the arc")
        back = substitute(slope(arc), {x: inverse}) - THETA
        require(Algebra(lambda t: sign_at(t, point)).is_zero(back), "F'(g(θ)) is not θ")
    text = "With θ = {slope}, {inverse} is {x}{cell}."
    return inverse, step(text, given.aside, slope=slope(arc), inverse=inverse, x=x, cell=arc.cell)
