"""The laws that are about no declared potential, and users' claims, as the checker's tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bregkit.symbolic.checker.arithmetic.terms import ONE, Term, rebuild, subterms
from bregkit.symbolic.checker.laws import Derivation, Law
from bregkit.symbolic.checker.problems import Problem
from bregkit.symbolic.checker.propositions import Property
from bregkit.symbolic.checker.radial import sums
from bregkit.symbolic.checker.statements.table import OF_GAUSSIANS
from bregkit.symbolic.checker.steps import Evidence, step
from bregkit.symbolic.checker.sums import ends, library, witness
from bregkit.symbolic.checker.sums.claims import Claim, Relation

CLAIM = "claim"
BY_CONTINUITY = Property.BY_CONTINUITY.value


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


def _as_power(term: Term) -> Term:
    """Roots of numbers as powers, which are the same but have no value at zero."""
    base, exponent = term.args if term.op == "pow" else (term, ONE)
    has_sum = any(t.op == "sum" for t in subterms(base))
    if base.op == "sqrt" and (exponent.integer or 0) % 2 and not has_sum:
        return _as_power(base.args[0]) ** (exponent / 2)
    return rebuild(term, [*map(_as_power, term.args)]) if term.args else term


def with_powers(claim: Claim) -> Claim:
    """A claim that implies this one, as a proof of it also shows that no such root is of zero."""
    then = (Relation(_as_power(a), kind, _as_power(b)) for a, kind, b in claim.conclusions)
    return replace(claim, conclusions=tuple(then))


def table_of(claim: Claim) -> dict[str, Law]:
    def check(problem: Problem, known: Mapping[str, Any], evidence: Evidence) -> Derivation:
        shown = with_powers(claim) if evidence.get("powers") else claim
        if evidence["interior"]:
            first = step(f"{BY_CONTINUITY} So it is enough to show the claim inside.")
            steps = [first, *library.own(ends.interior(shown), evidence)]
            return Derivation(steps, claim, also=(Property.BY_CONTINUITY,))
        return Derivation(library.own(shown, evidence), claim)

    return {CLAIM: Law((claim,), (), check, lambda _, at: witness.counterexample(claim, at))}
