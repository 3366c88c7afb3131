"""The laws that are about no declared potential, and users' claims, as the checker's tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.radial import sums
from bregkit.symbolic.checker.statements.table import OF_GAUSSIANS
from bregkit.symbolic.checker.steps import Evidence, step
from bregkit.symbolic.checker.sums import ends, library, witness
from bregkit.symbolic.checker.sums.claims import Claim

CLAIM = "claim"
BY_CONTINUITY = "Where a side has no value at a closed end, its limit from inside is meant."


@dataclass(frozen=True)
class General:
    """Laws about no declaration. They may say anything, as each claim is proved before its use."""

    claims: tuple[tuple[str, Claim], ...]  # by name, beside the checker's own
    laws: tuple[tuple[str, tuple[str, ...]], ...]  # each with the names of its claims


def general_table(problem: General) -> dict[str, Law]:
    claims = dict(problem.claims) | library.CLAIMS
    if any(type(claim) is not Claim for claim in claims.values()):
        raise TypeError("a general law is made of claims")

    def check(names: tuple[str, ...], _: General, known: object, proof: Evidence) -> Derivation:
        return Derivation(library.replayed(names, proof, "", claims))

    laws = {
        law: Law(tuple(claims[name] for name in names), (), partial(check, names))
        for law, names in problem.laws
    }
    return laws | {name: sums.law(entry) for name, entry in OF_GAUSSIANS.items()}


def table_of(claim: Claim) -> dict[str, Law]:
    def check(problem: Problem, known: Mapping[str, Any], evidence: Evidence) -> Derivation:
        if evidence["interior"]:
            first = step(f"{BY_CONTINUITY} So it is enough to show the claim inside.")
            return Derivation([first, *library.own(ends.interior(claim), evidence)], claim)
        return Derivation(library.own(claim, evidence), claim)

    return {CLAIM: Law((claim,), (), check, lambda _, at: witness.counterexample(claim, at))}
