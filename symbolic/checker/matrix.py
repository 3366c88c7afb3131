"""The checker's laws of a matrix potential: each is lifted from those of its scalar profiles.

A profile is F along a line of diagonal matrices. So a counterexample for a profile is one for F,
and the lemmas below, which docs/trust.md derives, give the converse.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bregkit.symbolic.checker.laws import Derivation, Law, about_sums
from bregkit.symbolic.checker.problems import MatrixProblem
from bregkit.symbolic.checker.propositions import Property
from bregkit.symbolic.checker.scalar.laws import LAWS as SCALAR
from bregkit.symbolic.checker.statements.gradients import (
    OF_ANY_POTENTIAL,
    PROPERNESS,
    STRICT_PROPERNESS,
)
from bregkit.symbolic.checker.statements.table import Entry
from bregkit.symbolic.checker.steps import Evidence, Step, step

_SPECTRAL = (
    "Here f is the first profile, p and q are the eigenvalues of P and Q, and W is the orthogonal "
    "matrix between their eigenvectors, by the spectral lemma."
)
_SPECTRAL_THEOREM = "the spectral lemma"
_POLYNOMIAL = step("F is a polynomial in the entries of the vector.")
_LEMMAS = {
    "spectral": [],
    "quadratic": [
        step(
            "Rayleigh's lemma: xᵀm(A)x ≥ m(a)‖x‖² for some eigenvalue a of A. So F is as convex, "
            "in every order, as it is in order one.",
            cites="Rayleigh's lemma",
        )
    ],
    "fraction": [
        step(
            "The fraction lemma: hᵀT⁻¹h lies rᵀT⁻¹r above its tangent at (k, S), where "
            "r = h - TS⁻¹k. So F is as convex in h as the second profile, and the sum is as convex "
            "as both.",
            cites="the fraction lemma",
        )
    ],
}
# What is replayed, for every order, of the step from φ to tr φ.
TRACES = {
    "convexity": Entry(("the divergence of two matrices",), "convexity"),
    "strict_convexity": Entry(("the divergence of two different matrices",), "strict_convexity"),
}
_WITNESSES = {
    "spectral": "These are the first entries of diagonal matrices whose other entries are equal.",
    "quadratic": "These are the first entries of vectors that are otherwise 0, and each matrix is "
    "that multiple of the identity.",
    "fraction": "These are the first entries of diagonal matrices beside the vector 0; or of "
    "vectors, beside the matrix ±I. The other entries are equal.",
}


def _against(scalar_law: str) -> Any:
    def check(problem: MatrixProblem, witness: Evidence) -> Step:
        rule = SCALAR[scalar_law].refute
        assert rule is not None
        found = rule(problem.profiles[witness["profile"]], witness)
        return Step(f"{found.text} {_WITNESSES[problem.form]}", found.values, found.reasons)

    return check


def _lifted(name: str, conclusion: Step | None = None) -> Law:
    """The scalar law of each profile, whose results are kept for the next law, and the lift."""
    law = SCALAR[name]

    def check(problem: MatrixProblem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        steps, results, is_analytic = [], [], True
        for k, (profile, part) in enumerate(zip(problem.profiles, proof["profiles"], strict=True)):
            found = law.check(profile, {premise: known[premise][k] for premise in known}, part)
            steps.append(step("For the profile {profile}:", *found.steps, profile=profile.formula))
            results.append(found.result)
            is_analytic &= Property.ANALYTIC in found.also
        if conclusion:
            last = (
                _POLYNOMIAL if (name, problem.form) == ("definedness", "quadratic") else conclusion
            )
            return Derivation([*steps, last], results, also=(Property.ANALYTIC,) * is_analytic)
        if problem.form != "quadratic":
            _, *lift = about_sums(TRACES[name]).check(problem, known, proof["trace"]).steps
            steps.append(step(_SPECTRAL, *lift, cites=_SPECTRAL_THEOREM))
        return Derivation([*steps, *_LEMMAS[problem.form]], results)

    return Law(law.conclusion, law.premises, check, _against(name))


LIFTED = {
    "definedness": _lifted(
        "definedness",
        step("tr f(X) is continuous where f is, and analytic where f is.", cites=_SPECTRAL_THEOREM),
    ),
    "convexity": _lifted("convexity"),
    "strict_convexity": _lifted("strict_convexity"),
    "inverse_mirror_map": _lifted(
        "inverse_mirror_map",
        step("⟨∇F(p), r⟩ - F(r) is a constant less D(r‖p), so it is greatest at r = p alone."),
    ),
}
GENERAL = {"properness": PROPERNESS, "strict_properness": STRICT_PROPERNESS, **OF_ANY_POTENTIAL}
_COORDINATES = step(
    "Take coordinates along a basis in which each matrix has trace one, so that the trace is "
    "their sum. Then F is a potential in n variables.",
    cites="the coordinates lemma",
)


def _general(name: str, entry: Entry) -> Law:
    law = about_sums(entry, preface=())

    def check(problem: MatrixProblem, known: Mapping[str, Any], proof: Evidence) -> Derivation:
        found = law.check(problem, known, proof)
        first = [] if problem.form == "quadratic" else [_COORDINATES]
        return found._replace(steps=[*first, *found.steps])

    if name.endswith("properness"):
        return Law((Property.DEFINED, *entry.claims), law.premises, check, _against(entry.premise))
    return Law(entry.claims, law.premises, check)


LAWS = LIFTED | {name: _general(name, entry) for name, entry in GENERAL.items()}
