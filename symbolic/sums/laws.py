"""The laws that are about no declared potential, and users' claims, as the checker's tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.arithmetic.terms import INFINITY, MINUS_INFINITY, ZERO
from bregkit.symbolic.checker.laws import Derivation, Law, about_sums
from bregkit.symbolic.checker.problem import Problem
from bregkit.symbolic.checker.radial import sums
from bregkit.symbolic.checker.readers.claims import read
from bregkit.symbolic.checker.statements.table import GENERAL, OF_GAUSSIANS
from bregkit.symbolic.checker.steps import Evidence, step
from bregkit.symbolic.checker.sums import ends, library, witness
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.notation import Shown
from bregkit.symbolic.checker.theorem import Theorem

CLAIM = "claim"
NO_POTENTIAL = Problem(ZERO, Range("x", MINUS_INFINITY, INFINITY))  # no rule here reads it
GENERAL_LAWS = {name: about_sums(entry) for name, entry in GENERAL.items()}
GENERAL_LAWS |= {name: sums.law(entry) for name, entry in OF_GAUSSIANS.items()}
BY_CONTINUITY = "Where a side has no value at a closed end, its limit from inside is meant."


def statement(claim: Claim) -> str:
    given = f"If {claim.assumed}, then " if claim.assumed else ""
    return f"{given}{Shown(*claim.conclusions)}."


def table_of(claim: Claim) -> dict[str, Law]:
    def check(problem: Problem, known: Mapping[str, Any], evidence: Evidence) -> Derivation:
        if evidence["interior"]:
            first = step(f"{BY_CONTINUITY} So it is enough to show the claim inside.")
            return Derivation([first, *library.own(ends.interior(claim), evidence)], claim)
        return Derivation(library.own(claim, evidence), claim)

    return {
        CLAIM: Law(statement(claim), (), check, lambda _, at: witness.counterexample(claim, at))
    }


def verify_laws(text: str) -> dict[str, Theorem]:
    """Replay a certificate of general laws, with no search. Raises `ValueError` at a fault."""
    return certificate.replay(NO_POTENTIAL, text, GENERAL_LAWS)


def verify_claim(text: str, claim: object, domain: object = None, given: object = ()) -> Theorem:
    """Replay a certificate of the claim, with no search. `.holds` is False for a refutation."""
    return certificate.replay(NO_POTENTIAL, text, table_of(read(claim, domain, given)))[CLAIM]
