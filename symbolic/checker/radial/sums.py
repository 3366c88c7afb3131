"""The laws of a kernel that are about sums over samples, for symbolic N, M and d."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bregkit.symbolic.checker.laws import Derivation, Law, replayed
from bregkit.symbolic.checker.propositions import Part, Property
from bregkit.symbolic.checker.radial.gaussian import unit_mass
from bregkit.symbolic.checker.statements.table import CONVOLUTION, OF_KERNELS, Entry
from bregkit.symbolic.checker.steps import Evidence, step

_PROFILE = "Here f(r²) is k(r), or a positive multiple of it."
_DIAGONAL = " A sample's distance to itself never changes, so f may be taken as constant near 0."
# What a claim gives once it is integrated over z, by `unit_mass`.
_INTEGRALS = {
    CONVOLUTION: Property.CONVOLUTION,
    "the square of a density estimate": Property.SQUARED_ESTIMATE,
    "the divergences of two Gaussians": Property.TWO_GAUSSIANS,
}


def law(entry: Entry) -> Law:
    def check(problem: object, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        steps = replayed(entry, proof)
        if entry in OF_KERNELS.values():
            is_moving = entry is OF_KERNELS["information_force"]
            return Derivation([step(_PROFILE + _DIAGONAL * is_moving), *steps], is_general=True)
        first = [unit_mass()] if CONVOLUTION in entry.claims else []
        return Derivation([*first, *steps], is_general=bool(entry.premise))

    conclusion: tuple[Part, ...] = (
        *entry.claims,
        *(_INTEGRALS[c] for c in entry.claims if c in _INTEGRALS),
    )
    return Law(conclusion, (entry.premise,) if entry.premise else (), check)
