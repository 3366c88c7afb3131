"""The laws of a separable potential. `search.laws` has the searches for their evidence."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bregkit.symbolic.checker.laws import Derivation, Law, Rule, about_sums
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.propositions import Inverse, Property
from bregkit.symbolic.checker.scalar import convexity, definedness, scores, witnesses
from bregkit.symbolic.checker.scalar.inverse import THETA, round_trip
from bregkit.symbolic.checker.statements.table import (
    OF_POTENTIALS,
    PROPERNESS,
    STRICT_PROPERNESS,
    Entry,
)
from bregkit.symbolic.checker.steps import Evidence, Step, require, step


def _defined(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    curves, steps = definedness.curves(problem, proof)
    is_analytic = all(len(curve.arcs) == 1 and not curve.is_part for curve in curves)
    return Derivation(steps, curves, also=(Property.ANALYTIC,) * is_analytic)


def _each_curve(premise: str, rule: Callable[[definedness.Curve, Evidence], Step]) -> Rule:
    def check(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        curves = known[premise]
        return Derivation([rule(*pair) for pair in zip(curves, proof, strict=True)], curves)

    return check


def _properness(entry: Entry, strict: bool) -> Law:
    """Of the score that F's tangent planes give, or of the one that was declared."""
    law = about_sums(entry)

    def check(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        if not problem.score:
            return law.check(problem, known, proof)
        first = scores.given_back(problem, proof["score"])
        return Derivation([first, *law.check(problem, known, proof["planes"]).steps])

    def refute(problem: Problem, witness: Evidence) -> Step:
        return (scores.lie if problem.score else witnesses.tangent)(problem, witness, strict)

    return Law((Property.DEFINED, *law.conclusion), law.premises, check, refute)


def _inverse(problem: Problem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    curves, steps, forms = known["strict_convexity"], [], []
    unique = "F′ increases strictly, so θp - F(p) is greatest at the one point where F′(p) = θ."
    for curve, own in zip(curves, proof, strict=True):
        require(not (curve.is_part and any(own)), "the inverse of a part is not that of a maximum")
        trips = [(arc, *round_trip(arc, p)) for arc, p in zip(curve.arcs, own, strict=True) if p]
        forms += [Inverse(arc.cell, (*curve.fixed.items(),), THETA, g) for arc, g, _ in trips]
        reasons = (why for *_, why in trips)
        steps.append(step("{case}", step(unique), *reasons, case=(curve.cell, curve.fixed)))
    return Derivation(steps, curves, is_general=not forms, also=tuple(forms))


_below, _touching = (partial(witnesses.tangent, strict=strict) for strict in (False, True))

LAWS = {
    "definedness": Law((Property.DEFINED,), (), _defined, witnesses.undefined),
    "convexity": Law(
        (Property.CONVEX,), ("definedness",), _each_curve("definedness", convexity.convex), _below
    ),
    "strict_convexity": Law(
        (Property.STRICTLY_CONVEX,),
        ("convexity",),
        _each_curve("convexity", convexity.strictly_convex),
        _touching,
    ),
    "properness": _properness(PROPERNESS, strict=False),
    "strict_properness": _properness(STRICT_PROPERNESS, strict=True),
    "inverse_mirror_map": Law(
        (Property.DEFINED, Property.INVERTIBLE), ("strict_convexity",), _inverse, _touching
    ),
    **{name: about_sums(entry) for name, entry in OF_POTENTIALS.items()},
}
