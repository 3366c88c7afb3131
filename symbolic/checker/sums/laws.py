"""The laws that are about no declared potential, and users' claims, as the checker's tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bregkit.symbolic.checker.laws import Derivation, Law, about_sums
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.radial import sums
from bregkit.symbolic.checker.statements.table import GENERAL, OF_GAUSSIANS
from bregkit.symbolic.checker.steps import Evidence, step
from bregkit.symbolic.checker.sums import ends, library, witness
from bregkit.symbolic.checker.sums.claims import Claim

CLAIM = "claim"
GENERAL_LAWS = {name: about_sums(entry) for name, entry in GENERAL.items()}
GENERAL_LAWS |= {name: sums.law(entry) for name, entry in OF_GAUSSIANS.items()}
BY_CONTINUITY = "Where a side has no value at a closed end, its limit from inside is meant."


def table_of(claim: Claim) -> dict[str, Law]:
    def check(problem: Problem, known: Mapping[str, Any], evidence: Evidence) -> Derivation:
        if evidence["interior"]:
            first = step(f"{BY_CONTINUITY} So it is enough to show the claim inside.")
            return Derivation([first, *library.own(ends.interior(claim), evidence)], claim)
        return Derivation(library.own(claim, evidence), claim)

    return {CLAIM: Law((claim,), (), check, lambda _, at: witness.counterexample(claim, at))}
