"""The table of a kernel's laws."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from bregkit.symbolic.checker import laws
from bregkit.symbolic.checker.arithmetic.terms import Term, variable
from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.problem import Problem
from bregkit.symbolic.checker.radial import gaussian, gram, integral, monotone, sums
from bregkit.symbolic.checker.statements.table import OF_GAUSSIANS, OF_KERNELS
from bregkit.symbolic.checker.steps import Evidence, Rejected, require, step
from bregkit.symbolic.checker.theorem import replaying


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
    require(not any(curve.is_part for curve in curves), "the kernel is known only as a maximum")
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
        "The integral of |k| is finite exactly in the dimensions found, which may be none. "
        "In those, k/mass integrates to one unless the mass is zero.",
        ("definedness",),
        _normalization,
        integral.absent,
    ),
    "positive_definiteness": Law(
        "k(0) is finite, and Σ wᵢwⱼk(xᵢ - xⱼ) ≥ 0 for all points and weights, in every dimension.",
        ("definedness",),
        _positive_definite,
        gram.indefinite,
    ),
    **{name: sums.law(entry) for name, entry in OF_KERNELS.items()},
}
# V₂(w) is the Bregman divergence of any two sets of weights that differ by w.
LAWS["divergence_sign"] = replace(LAWS["divergence_sign"], refute=gram.indefinite)

GAUSSIAN_LAWS = LAWS | {
    "gaussian": Law(
        "k is a positive multiple of exp(-r²/2h²), for some h.",
        (),
        lambda problem, known, proof: Derivation(gaussian.recognise(problem)),
    ),
    **{name: sums.law(entry._replace(premise="gaussian")) for name, entry in OF_GAUSSIANS.items()},
}


@lru_cache(maxsize=256)
def table(problem: Profile) -> dict[str, Law]:
    """Only a Gaussian is asked for the laws of Gaussians."""
    try:
        with replaying():
            gaussian.recognise(problem)
    except Rejected:
        return LAWS
    return GAUSSIAN_LAWS
