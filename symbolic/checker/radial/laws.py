"""The table of a kernel's laws."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from bregkit.symbolic.checker.arithmetic.terms import Term, add
from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.problems import Profile
from bregkit.symbolic.checker.propositions import Integral, Property
from bregkit.symbolic.checker.radial import gaussian, gram, integral, monotone, sums
from bregkit.symbolic.checker.scalar.laws import LAWS as SCALAR
from bregkit.symbolic.checker.statements.table import OF_GAUSSIANS, OF_KERNELS
from bregkit.symbolic.checker.steps import Evidence, Rejected, replaying, require, step


def _normalization(problem: Profile, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    curves, d = known["definedness"], problem.dimension
    text = (
        "In polar coordinates, the mass of k in {d} dimensions is {area} times the integral of "
        "{r}^({d} - 1)·k over {r} > 0. Where it is finite and not zero, k/mass integrates to one."
    )
    polar = step(
        text, d=d, area=integral.sphere(d), r=problem.domain.name, cites="polar coordinates"
    )
    require(not any(curve.is_part for curve in curves), "the kernel is known only as a maximum")
    found = [integral.mass(curve, d, p) for curve, p in zip(curves, proof, strict=True)]
    masses = [mass for mass, _ in found]
    parts = tuple(_integral(mass, d) for mass in masses)
    return Derivation([polar, *(why for _, why in found)], masses, also=parts)


def _integral(mass: integral.Mass, d: Term) -> Integral:
    margins = tuple(dict.fromkeys(m for moment in mass.moments for m in moment.margins))
    values = [moment.value for moment in mass.moments if moment.value is not None]
    total = integral.sphere(d) * add(*values) if len(values) == len(mass.moments) else None
    where = mass.curve.cell, (*mass.curve.fixed.items(),)
    return Integral(*where, d, None if integral.NEVER in margins else margins, total)


def _positive_definite(problem: Profile, known: Mapping[str, Any], proof: Evidence) -> Derivation:
    cases = zip(known["definedness"], proof, strict=True)
    text = (
        "By Schoenberg's theorem it is enough that k is completely monotone in {r}², "
        "with a finite limit at zero."
    )
    first = step(text, r=problem.domain.name, cites="Schoenberg's theorem")
    return Derivation([first, *(monotone.positive_definite(*case) for case in cases)])


LAWS = {
    "definedness": replace(SCALAR["definedness"], conclusion=(Property.PIECEWISE_ANALYTIC,)),
    "normalization": Law(
        (Property.PIECEWISE_ANALYTIC, Property.NORMALIZED),
        ("definedness",),
        _normalization,
        integral.absent,
    ),
    "positive_definiteness": Law(
        (Property.POSITIVE_DEFINITE,), ("definedness",), _positive_definite, gram.indefinite
    ),
    **{name: sums.law(entry) for name, entry in OF_KERNELS.items()},
}
# V₂(w) is the Bregman divergence of any two sets of weights that differ by w.
LAWS["divergence_sign"] = replace(
    LAWS["divergence_sign"],
    conclusion=(Property.POSITIVE_DEFINITE, *LAWS["divergence_sign"].conclusion),
    refute=gram.indefinite,
)

GAUSSIAN_LAWS = LAWS | {
    "gaussian": Law(
        (Property.GAUSSIAN,),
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
