"""The table of a kernel's laws."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bregkit.symbolic.checker import laws, witnesses
from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.steps import Evidence, step
from bregkit.symbolic.problem import Problem
from bregkit.symbolic.radial.checker import gram, integral, monotone
from bregkit.symbolic.terms import Term, variable


class Profile(Problem):
    """A kernel as a function of the distance. At zero it takes its limit."""

    symbol, may_jump = "k", True

    def fresh(self, name: str) -> str:
        return self.fresh(f"{name}_") if name == self.domain.name else super().fresh(name)

    @property
    def dimension(self) -> Term:
        return variable(self.fresh("d"))


def _normalization(problem: Profile, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    curves, d = known["definedness"], problem.dimension
    text = (
        "In polar coordinates, the mass of k in {d} dimensions is {area} times the integral of "
        "{r}^({d} - 1)·k over {r} > 0. Where it is finite and not zero, k/mass integrates to one."
    )
    polar = step(text, d=d, area=integral.sphere(d), r=problem.domain.name)
    if any(curve.is_part for curve in curves):
        return Derivation([polar, step("The integral is left to quadrature.")], [])
    found = [integral.mass(curve, d, p) for curve, p in zip(curves, proof, strict=True)]
    return Derivation([polar, *(why for _, why in found)], [mass for mass, _ in found])


def _positive_definite(problem: Profile, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    cases = zip(known["definedness"], proof, strict=True)
    text = (
        "By Schoenberg's theorem it is enough that k is completely monotone in {r}², "
        "with a finite limit at zero."
    )
    first = step(text, r=problem.domain.name)
    return Derivation([first, *(monotone.positive_definite(*case) for case in cases)])


LAWS = {
    "definedness": replace(
        laws.LAWS["definedness"],
        statement="k is real and finite at every positive distance, and piecewise analytic.",
    ),
    "normalization": Law(
        "In each dimension where k has a finite mass that is not zero, k/mass integrates to one.",
        ("definedness",),
        _normalization,
        witnesses.undefined,
    ),
    "positive_definiteness": Law(
        "Σ wᵢwⱼk(xᵢ - xⱼ) ≥ 0 for all points and weights, in every dimension.",
        ("definedness",),
        _positive_definite,
        gram.indefinite,
    ),
}
